//! The tools that list routers and past applies.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;

use super::call::Call;
use super::outcome::status_text;
use super::reply::Reply;
use crate::apply::journal::Header;
use crate::config::RouterConfig;
use crate::error::{Error, Result};

impl Call {
    pub fn list_routers(&self) -> Reply {
        let engine = &self.server.engine;
        let default = engine.routers.resolve_id(None, &engine.environment).ok();
        let tags = self.texts("tags");
        let is_listed = |router: &&RouterConfig| {
            let has_tag = router.tags.iter().any(|tag| tags.contains(&tag.as_str()));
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
            let mut marks = String::new();
            if is_default {
                marks += ", default";
            }
            if engine.is_lab() {
                marks += ", simulated";
            }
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
        let asked = self.given("routerId");
        if let Some(id) = asked {
            self.access_request().admit(&self.server.engine, id, &[])?;
        }
        let engine = Arc::clone(&self.server.engine);
        let history = tokio::task::spawn_blocking(move || engine.journals.history()).await;
        let mut all = history.map_err(|_| Error::internal("the history could not be read"))?;
        all.retain(|entry| {
            let header = &entry.header;
            // A simulated router may bear a real one's id.
            header.simulated == self.server.engine.is_lab()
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
                undoes,
                ..
            } = &entry.header;
            let run = entry.header.run_id.as_ref();
            let run = run.map_or_else(String::new, |id| format!(" (part of {id})"));
            let undone = undoes
                .as_ref()
                .map_or_else(String::new, |id| format!("; undoes {id}"));
            let _ = writeln!(
                text,
                "{journal_id}: {} on {router_id} by {identity}, in {}{run}{undone}",
                status_text(entry.status, undoes.is_some()),
                menus.join(", ")
            );
        }
        Ok(Reply::new(text, json!({"changes": page})).paged(offset, page.len(), all.len()))
    }
}
