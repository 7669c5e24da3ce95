//! The tools that list routers and past applies, and the health check.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};

use super::call::Call;
use super::outcome::typed;
use super::reply::Reply;
use crate::apply::journal::Header;
use crate::config::RouterConfig;
use crate::error::{Code, Error, Result};
use crate::router::Query;

impl Call {
    pub fn list_routers(&self) -> Reply {
        let engine = &self.server.engine;
        let default = engine.routers.resolve_id(None, &engine.environment).ok();
        let tags = self.arguments["tags"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let is_listed = |router: &&RouterConfig| {
            let has_tag = router
                .tags
                .iter()
                .any(|tag| tags.iter().any(|wanted| wanted == tag));
            self.identity.allows_router(&router.id) && (tags.is_empty() || has_tag)
        };
        let all: Vec<&RouterConfig> = engine.routers.iter().filter(is_listed).collect();
        let (offset, limit) = self.page();
        let mut text = String::from(if all.is_empty() {
            "No router fits."
        } else {
            ""
        });
        let mut routers = Vec::new();
        for RouterConfig {
            id,
            host,
            port,
            device_type,
            tls,
            tags,
            ros_version,
            ..
        } in all.iter().skip(offset).take(limit)
        {
            let is_default = default == Some(id);
            let marks = [
                (is_default, ", default"),
                (self.server.is_simulated(), ", simulated"),
            ];
            let marks: String = marks
                .iter()
                .filter(|(holds, _)| *holds)
                .map(|(_, mark)| *mark)
                .collect();
            let _ = writeln!(
                text,
                "{id}: {host} port {port}, version {ros_version}, tags [{}]{marks}",
                tags.join(", ")
            );
            routers.push(json!({
                "id": id, "host": host, "port": port, "deviceType": device_type, "tlsEnabled": tls.is_some(),
                "tags": tags, "rosVersion": ros_version, "isDefault": is_default,
            }));
        }
        Reply::new(text, json!({"routers": routers})).paged(offset, routers.len(), all.len())
    }

    pub async fn list_changes(&self) -> Result<Reply> {
        self.identity.check_tool(self.tool.name())?;
        let asked = self.text("routerId").filter(|id| !id.is_empty());
        asked
            .map(|id| self.attempt().admit(&self.server.engine, id, &[]))
            .transpose()?;
        let engine = Arc::clone(&self.server.engine);
        let history = tokio::task::spawn_blocking(move || engine.journals.history()).await;
        let mut all = history.map_err(|_| Error::internal("the history could not be read"))?;
        all.retain(|entry| {
            let header = &entry.header;
            // A simulated router may bear a real one's id.
            header.simulated == self.server.is_simulated()
                && asked.is_none_or(|id| id == header.router_id)
                && self.identity.allows_router(&header.router_id)
                && header
                    .menus
                    .iter()
                    .all(|menu| self.identity.allows_menu(menu))
        });
        let (offset, limit) = self.page();
        let page: Vec<_> = all.iter().skip(offset).take(limit).collect();
        let mut text = String::from(if all.is_empty() {
            "No apply is on record."
        } else {
            ""
        });
        for entry in &page {
            let Header {
                journal_id,
                router_id,
                identity,
                menus,
                ..
            } = &entry.header;
            let _ = writeln!(
                text,
                "{journal_id}: {} on {router_id} by {identity}, in {}",
                entry.status,
                menus.join(", ")
            );
        }
        Ok(Reply::new(text, json!({"changes": page})).paged(offset, page.len(), all.len()))
    }

    pub async fn check_router_health(&self, router_id: &str) -> Result<Reply> {
        let (client, started) = (self.server.engine.client(router_id)?, Instant::now());
        let answer = client
            .probing()
            .read(&Query::all("/system/resource"))
            .await
            .and_then(|rows| {
                rows.into_iter()
                    .flatten()
                    .find(|row| row.fields.has("version"))
                    .ok_or_else(|| {
                        let message = format!("{router_id} did not say which RouterOS it runs");
                        Error::new(
                            Code::ResponseParseError,
                            message,
                            "Check that the host and port are the router's.",
                        )
                    })
            });
        let mut data = json!({"routerId": router_id, "healthy": answer.is_ok(), "latencyMs": started.elapsed().as_millis()});
        match answer {
            Ok(row) => {
                (data["rosVersion"], data["uptime"]) = (
                    row.fields.str("version").into(),
                    row.fields.str("uptime").into(),
                );
                for (key, field) in [
                    ("cpuLoad", "cpu-load"),
                    ("freeMemory", "free-memory"),
                    ("totalMemory", "total-memory"),
                ] {
                    if let Some(number) = row.fields.get(field).map(typed).filter(Value::is_number)
                    {
                        data[key] = number;
                    }
                }
            }
            // The router was not asked, so nothing is known of its health.
            Err(error) if matches!(error.code, Code::CircuitOpen | Code::CircuitProbeInFlight) => {
                return Err(error);
            }
            Err(error) => {
                (data["error"], data["code"]) = (
                    format!("{error}. {}", error.advice()).into(),
                    error.code.as_str().into(),
                );
            }
        }
        Ok(Reply::new(data.to_string(), data))
    }
}
