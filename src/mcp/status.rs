//! `read_status` and `read_log`: a router as it is now.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::call::Call;
use super::data::RouterData;
use super::reply::{MOST_FINDINGS, PAGE_BYTES, Reply};
use super::wording::explained;
use crate::base::text::{Name, Printable, Text};
use crate::base::words::count;
use crate::desired::{Condition, menu_path};
use crate::engine::fleet::Progress;
use crate::engine::status::Reading;
use crate::error::{Code, Error, Result};
use crate::live::{self, LogFilter, Question};

/// One entry of `where`. A number or a boolean is taken as it is written.
///
/// What no row could meet is refused, since "0 rows" would pass for an answer.
fn condition(name: &str, value: &Value) -> Result<Condition> {
    let refusal = |why: &str, remedy: &str| {
        let message = format!("`{}` in `where` {why}", Printable(name));
        Error::new(Code::InvalidValue, message, remedy)
    };
    let values = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    if values.is_empty() || values.iter().any(|it| it.is_array() || it.is_object()) {
        let remedy = "Give a text, a number, a boolean or null, or a list of one or more of those.";
        return Err(refusal("is no value", remedy));
    }
    let mut any_of = Vec::new();
    for value in values {
        any_of.push(match value {
            Value::Null => None,
            Value::String(text) if is_broken_comparison(name, text) => {
                let remedy = "`<` and `>` take a number, a rate, a time or a release, as in `<1h`. In a text that starts so, write `?` for the sign.";
                return Err(refusal("is no comparison", remedy));
            }
            Value::String(text) => Some(Text::from(text.as_str())),
            other => Some(other.to_string().into()),
        });
    }
    Ok(Condition::new(name.into(), any_of))
}

fn is_broken_comparison(name: &str, text: &str) -> bool {
    // As `<pppoe-anna>` and `<pppoe-*`.
    let is_dynamic_name = text.starts_with('<') && text.contains(['>', '*', '?']);
    text.starts_with(['<', '>'])
        && !is_dynamic_name
        && !Condition::new(name.into(), vec![Some(text.into())]).is_comparison()
}

/// The rows of all readings are counted through as one list.
struct Page {
    /// How many rows are still to be passed over.
    skip: usize,
    limit: usize,
    returned: usize,
    bytes: usize,
    failures: usize,
    data: RouterData,
}

impl Page {
    /// Adds the readings that this page has rows of, and returns the result's data.
    fn fill(&mut self, readings: &[Reading], is_fleet: bool) -> Value {
        let is_first = self.skip == 0;
        let mut results = Vec::new();
        let mut without_rows: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for reading in readings {
            let has_remark = reading.error.is_some() || !reading.warnings.is_empty();
            // Routers that have no rows are named on the first page alone.
            let is_elsewhere = match reading.rows.len() {
                0 => !is_first,
                rows => self.skip >= rows || self.is_full(),
            };
            if is_fleet && is_elsewhere {
                self.skip = self.skip.saturating_sub(reading.rows.len());
            } else if is_fleet && reading.total == 0 && !has_remark {
                let ids = without_rows.entry(&reading.menu).or_default();
                ids.push(&reading.router_id);
            } else {
                results.push(self.add(reading));
            }
        }
        for (menu, ids) in &without_rows {
            self.data
                .line(&format!("{menu}: 0 rows on {}", ids.join(", ")));
        }
        let mut data = json!({"results": results});
        if !without_rows.is_empty() {
            data["withoutRows"] = json!(without_rows);
        }
        data
    }

    /// Adds one reading to the text, and returns it as data.
    fn add(&mut self, reading: &Reading) -> Value {
        let Reading {
            router_id, menu, ..
        } = reading;
        let mut entry = json!({"routerId": router_id, "menu": menu});
        if let Some(error) = &reading.error {
            let mut line = format!("{router_id} {menu}: {}", error.code);
            entry["code"] = error.code.as_str().into();
            self.failures += 1;
            // When a whole fleet is cut off, the first few say why.
            if self.failures <= MOST_FINDINGS {
                let words = explained(error);
                line += &format!(": {words}");
                entry["error"] = words.into();
            }
            self.data.line(&line);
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
            conditions.push(condition(name, value)?);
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
        let fleet = self.fleet(ids.len()).sending_only(questions.len());
        let reading = fleet.status(&ids, questions, is_count, &progress);
        let readings = self.unless_cancelled(async { Ok(reading.await) }).await?;
        let errors: Vec<&Error> = readings.iter().flat_map(|it| &it.error).collect();
        self.server
            .engine
            .forget_refused_logins(errors.iter().copied());
        if errors.len() == readings.len() {
            Error::all(errors.iter().copied().cloned())?;
        }

        let (offset, limit) = self.page();
        let mut page = Page {
            skip: offset,
            limit,
            returned: 0,
            bytes: 0,
            failures: 0,
            data: RouterData::default(),
        };
        let data = page.fill(&readings, ids.len() > 1);
        let total = readings.iter().map(|reading| reading.total).sum();
        let mut text = format!("{} in all.", count(total, "row"));
        if !errors.is_empty() {
            text += &format!(
                " {} of {} failed.",
                errors.len(),
                count(readings.len(), "read")
            );
        }
        let reply = page.data.append_to(Reply::new(text, data));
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
}
