//! `check_router_health`: whether a router answers, and what is wrong with it. Of a fleet, only the ailing are listed.

use std::sync::Arc;

use serde_json::{Value, json};

use super::call::Call;
use super::data::RouterData;
use super::outcome::typed;
use super::reply::Reply;
use super::wording::explained;
use crate::base::text::Printable;
use crate::base::words::count;
use crate::error::{Code, Error, Result};
use crate::live::Ailment;

/// Said beside `healthy: true`, which would otherwise be taken for "the internet works".
const CAVEAT: &str = "No packet was sent, so nothing is known of DNS, the firewall, or what lies beyond the gateway.";

fn unreachable(router_id: &str, error: &Error) -> Value {
    let mut data = json!({
        "routerId": router_id, "healthy": false, "reachable": false,
        "error": explained(error), "code": error.code.as_str(),
    });
    if matches!(error.code, Code::CircuitOpen | Code::CircuitProbeInFlight) {
        data["retryAfterMs"] = json!(error.retry_after().unwrap_or_default().as_millis());
    }
    data
}

/// A line for each thing that is wrong with one router.
fn add_lines(health: &Value, lines: &mut RouterData) {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let id = text(&health["routerId"]);
    if let Some(error) = health.get("error") {
        lines.line(&format!("{id}: {}: {}", text(&health["code"]), text(error)));
    }
    for problem in health["problems"].as_array().into_iter().flatten() {
        let (code, message) = (text(&problem["code"]), text(&problem["message"]));
        lines.line(&format!("{id}: {code}: {message}"));
    }
}

impl Call {
    pub async fn check_router_health(&self) -> Result<Reply> {
        let ids = self.chosen_routers()?;
        let ([id], false) = (&ids[..], self.names_fleet()) else {
            return Ok(self.health_of_fleet(&ids).await);
        };
        let mut data = self.health_of(id).await?;
        if data["healthy"] == true {
            data["caveat"] = CAVEAT.into();
        }
        let verdict = if data["healthy"] == true {
            "healthy"
        } else {
            "not healthy"
        };
        let text = format!("{} is {verdict}.", Printable(id));
        let mut lines = RouterData::default();
        lines.line(&data.to_string());
        Ok(lines.append_to(Reply::new(text, data)))
    }

    async fn health_of_fleet(&self, ids: &[String]) -> Reply {
        let call = Arc::new(self.clone());
        let fleet = self.fleet(ids.len());
        let results = fleet.each(ids, |_, id| {
            let call = Arc::clone(&call);
            async move { call.unless_cancelled(call.health_of(&id)).await }
        });
        let mut ailing = Vec::new();
        for (id, result) in results.await {
            let health = result.unwrap_or_else(|error| unreachable(&id, &error));
            if health["healthy"] != true {
                ailing.push(health);
            }
        }
        let (offset, limit) = self.page();
        let page: Vec<&Value> = ailing.iter().skip(offset).take(limit).collect();
        let mut lines = RouterData::default();
        for health in &page {
            add_lines(health, &mut lines);
        }
        let text = format!(
            "{} of {} healthy. {CAVEAT}",
            ids.len() - ailing.len(),
            count(ids.len(), "router")
        );
        let data = json!({
            "healthy": ailing.is_empty(), "checked": ids.len(), "routers": page, "caveat": CAVEAT,
        });
        let reply = lines.append_to(Reply::new(text, data));
        reply.paged(offset, page.len(), ailing.len())
    }

    async fn health_of(&self, router_id: &str) -> Result<Value> {
        let engine = &self.server.engine;
        let probe = engine.probe(router_id).await?;
        let latency = json!(probe.latency.as_millis());
        let resources = match probe.resources {
            Ok(resources) => resources,
            Err(error) => {
                engine.forget_refused_logins([&error]);
                let mut data = unreachable(router_id, &error);
                data["latencyMs"] = latency;
                return Ok(data);
            }
        };
        let health = engine.health(router_id).await?;
        let mut data = json!({
            "routerId": router_id, "healthy": health.problems.is_empty(), "reachable": true, "latencyMs": latency,
            "rosVersion": resources.str("version"), "uptime": resources.str("uptime"),
        });
        for (key, field) in [
            ("cpuLoad", "cpu-load"),
            ("freeMemory", "free-memory"),
            ("totalMemory", "total-memory"),
        ] {
            if let Some(number) = resources.get(field).map(typed).filter(Value::is_number) {
                data[key] = number;
            }
        }
        data["problems"] = self.ailments_json(&health.problems);
        if !health.notes.is_empty() {
            data["notes"] = self.ailments_json(&health.notes);
        }
        Ok(data)
    }

    /// A caller who may not read the menu learns only what kind of thing is wrong.
    fn ailments_json(&self, ailments: &[Ailment]) -> Value {
        let readable = self.identity.readable_menus();
        let mut all = Vec::new();
        for ailment in ailments {
            let message = readable.quote(ailment.menu, ailment.message.clone());
            all.push(json!({"code": ailment.code, "message": message}));
        }
        all.into()
    }
}
