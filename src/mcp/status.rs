//! `read_status`, `read_log` and `check_router_health`: a router as it is now.

use std::sync::Arc;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::call::Call;
use super::data::RouterData;
use super::outcome::typed;
use super::reply::{PAGE_BYTES, Reply};
use super::wording::advice;
use crate::base::text::{Name, Text};
use crate::base::words::count;
use crate::desired::{Condition, menu_path};
use crate::engine::fleet::Progress;
use crate::engine::status::Reading;
use crate::error::{Code, Error, Result};
use crate::live::{self, Ailment, LogFilter, Question};

/// One value of `where`. A number or a boolean is taken as it is written.
fn choice(value: &Value) -> Option<Text> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.as_str().into()),
        other => Some(other.to_string().into()),
    }
}

/// The rows of all readings are counted through as one list.
struct Page {
    /// How many rows are still to be passed over.
    skip: usize,
    limit: usize,
    returned: usize,
    bytes: usize,
    data: RouterData,
}

impl Page {
    /// Adds one reading to the text, and returns it as data.
    fn add(&mut self, reading: &Reading) -> Value {
        let Reading {
            router_id, menu, ..
        } = reading;
        let mut entry = json!({"routerId": router_id, "menu": menu});
        if let Some(error) = &reading.error {
            let words = format!("{error}. {}", advice(error));
            self.data
                .line(&format!("{router_id} {menu}: {}: {words}", error.code));
            entry["code"] = error.code.as_str().into();
            entry["error"] = words.into();
            return entry;
        }
        self.data.line(&format!(
            "{router_id} {menu}: {}",
            count(reading.total, "row")
        ));
        entry["total"] = reading.total.into();
        for warning in &reading.warnings {
            self.data.line(&format!("Note: {}.", warning.message));
            entry["warning"] = warning.message.as_str().into();
        }
        let skipped = self.skip.min(reading.rows.len());
        self.skip -= skipped;
        let mut rows = Vec::new();
        for row in &reading.rows[skipped..] {
            if self.is_full() {
                break;
            }
            self.returned += 1;
            self.bytes += self.data.row(row);
            rows.push(row);
        }
        if !reading.rows.is_empty() || reading.total == 0 {
            entry["rows"] = json!(rows);
        }
        entry
    }

    fn is_full(&self) -> bool {
        self.returned >= self.limit || self.bytes >= PAGE_BYTES / 2
    }
}

impl Call {
    fn questions(&self) -> Result<Vec<Question>> {
        let mut conditions = Vec::new();
        for (name, value) in self.arguments["where"].as_object().into_iter().flatten() {
            let choices = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            conditions.push(Condition::new(
                name.into(),
                choices.iter().map(choice).collect(),
            ));
        }
        let fields: IndexSet<Name> = self.texts("fields").into_iter().map(Name::from).collect();
        let paths: IndexSet<Name> = self.texts("menus").into_iter().map(menu_path).collect();
        let mut questions = Vec::new();
        for path in paths {
            self.identity.check_menu(&path)?;
            let question = Question {
                conditions: conditions.clone(),
                fields: fields.iter().cloned().collect(),
                ..Question::about(live::menu(&path))
            };
            question.check()?;
            questions.push(question);
        }
        Ok(questions)
    }

    pub async fn read_status(&self) -> Result<Reply> {
        let ids = self.chosen_routers()?;
        let questions = self.questions()?;
        let is_count = self.arguments["countOnly"] == true;
        let progress: Progress = Arc::new(|_, _| {});
        let fleet = self.fleet(ids.len());
        let reading = fleet.status(&ids, questions, is_count, &progress);
        let readings = self.unless_cancelled(async { Ok(reading.await) }).await?;
        let errors: Vec<&Error> = readings.iter().flat_map(|it| &it.error).collect();
        if errors.len() == readings.len() {
            Error::all(errors.iter().copied().cloned())?;
        }

        let (offset, limit) = self.page();
        let mut page = Page {
            skip: offset,
            limit,
            returned: 0,
            bytes: 0,
            data: RouterData::default(),
        };
        let mut results = Vec::new();
        for reading in &readings {
            // Of a fleet, a page names the routers that it has rows of. The first also names those that have none.
            let is_elsewhere = match reading.rows.len() {
                0 => offset > 0,
                rows => page.skip >= rows || page.is_full(),
            };
            if is_elsewhere && ids.len() > 1 {
                page.skip = page.skip.saturating_sub(reading.rows.len());
            } else {
                results.push(page.add(reading));
            }
        }
        let total = readings.iter().map(|reading| reading.total).sum();
        let mut text = format!("{} in all.", count(total, "row"));
        if !errors.is_empty() {
            text += &format!(
                " {} of {} failed.",
                errors.len(),
                count(readings.len(), "read")
            );
        }
        let reply = page
            .data
            .append_to(Reply::new(text, json!({"results": results})));
        if is_count {
            return Ok(reply.with(json!({"total": total, "returned": 0})));
        }
        Ok(reply.paged(offset, page.returned, total))
    }

    pub async fn read_log(&self, router_id: &str) -> Result<Reply> {
        self.identity.check_menu(live::LOG)?;
        let filter = LogFilter {
            since: self.text("since"),
            until: self.text("until"),
            topics: self.texts("topics"),
            contains: self.text("contains"),
        };
        let log = filter.read(&self.server.engine.client(router_id)?).await?;
        let (offset, limit) = self.page();
        let mut data = RouterData::default();
        let mut lines = Vec::new();
        let mut bytes = 0;
        for line in log.lines.iter().skip(offset).take(limit) {
            if bytes >= PAGE_BYTES / 2 {
                break;
            }
            let shown = format!("{} {} {}", line.time, line.topics, line.message);
            bytes += shown.len();
            data.line(&shown);
            lines.push(line);
        }
        let mut text = format!("{}, newest first.", count(log.lines.len(), "line"));
        if let Some(now) = &log.now {
            text += &format!(" The router's time is {now}.");
        }
        if let Some(oldest) = &log.oldest {
            text += &format!(" Its log goes back to {oldest}.");
        }
        let result =
            json!({"routerId": router_id, "now": log.now, "oldest": log.oldest, "lines": lines});
        let reply = data.append_to(Reply::new(text, result));
        Ok(reply.paged(offset, lines.len(), log.lines.len()))
    }

    /// A caller who may not read the menu learns only what kind of thing is wrong.
    fn ailments_json(&self, ailments: &[Ailment]) -> Value {
        let mut all = Vec::new();
        for Ailment {
            code,
            message,
            menu,
        } in ailments
        {
            if self.identity.allows_menu(menu) {
                all.push(json!({"code": code, "message": message}));
            } else {
                all.push(
                    json!({"code": code, "message": format!("see {menu}, which you may not read")}),
                );
            }
        }
        all.into()
    }

    pub async fn check_router_health(&self, router_id: &str) -> Result<Reply> {
        let engine = &self.server.engine;
        let probe = engine.probe(router_id).await?;
        let mut data = json!({
            "routerId": router_id, "healthy": false, "reachable": probe.resources.is_ok(),
            "latencyMs": probe.latency.as_millis(),
        });
        let resources = match probe.resources {
            Ok(resources) => resources,
            Err(error) => {
                data["error"] = format!("{error}. {}", advice(&error)).into();
                data["code"] = error.code.as_str().into();
                if matches!(error.code, Code::CircuitOpen | Code::CircuitProbeInFlight) {
                    data["retryAfterMs"] =
                        json!(error.retry_after().unwrap_or_default().as_millis());
                }
                return Ok(Reply::new(data.to_string(), data));
            }
        };
        data["rosVersion"] = resources.str("version").into();
        data["uptime"] = resources.str("uptime").into();
        for (key, field) in [
            ("cpuLoad", "cpu-load"),
            ("freeMemory", "free-memory"),
            ("totalMemory", "total-memory"),
        ] {
            if let Some(number) = resources.get(field).map(typed).filter(Value::is_number) {
                data[key] = number;
            }
        }
        let health = engine.health(router_id).await?;
        data["healthy"] = health.problems.is_empty().into();
        data["problems"] = self.ailments_json(&health.problems);
        if !health.notes.is_empty() {
            data["notes"] = self.ailments_json(&health.notes);
        }
        Ok(Reply::new(data.to_string(), data))
    }
}
