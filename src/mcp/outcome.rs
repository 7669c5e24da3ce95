//! Plans and applies in the shapes that the tools return. Steps hold no secret by the time they get here.

use std::fmt::Write;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::reply::{MOST_FINDINGS, PAGE_BYTES, Reply, abridged, located, merged};
use super::steps::Step as Asked;
use crate::apply::{Report, State, Status};
use crate::base::text::{Name, Text};
use crate::engine::without_secrets;
use crate::error::{Warning, WarningCode};
use crate::model::Fields;
use crate::plan::{Difference, Step, Verb};

/// How many steps of a state are listed where the caller cannot page.
pub const MOST_STEPS: usize = 100;

/// Booleans and whole numbers as such, where that loses nothing.
pub fn typed(text: &Text) -> Value {
    match text.as_str() {
        Some(word @ ("true" | "false")) => (word == "true").into(),
        Some(word) => match word.parse::<i64>() {
            Ok(number) if number.unsigned_abs() < 1 << 53 && number.to_string() == word => {
                number.into()
            }
            _ => word.into(),
        },
        None => json!(text),
    }
}

fn record(fields: &Fields) -> Value {
    fields
        .iter()
        .map(|(name, text)| (name.as_str(), typed(text)))
        .collect()
}

fn difference(
    Difference {
        property,
        before,
        after,
    }: &Difference,
) -> String {
    match (before, after) {
        (Some(before), Some(after)) => format!("{property}: {before} -> {after}"),
        (None, Some(after)) => format!("{property}={after}"),
        (Some(before), None) => format!("{property} was {before}"),
        (None, None) => property.to_string(),
    }
}

/// What a step did or would do, in one sentence.
pub fn sentence(report: &Report, at: usize) -> String {
    let Some(step) = report.plan.steps.get(at) else {
        return String::new();
    };
    let title = step.title();
    if let Some(error) = report
        .outcomes
        .get(at)
        .and_then(|outcome| outcome.error.as_ref())
    {
        return format!("{title} failed with {}: {error}.", error.code);
    }
    if let Some(error) = &step.error {
        return format!(
            "{title} would fail with {}: {}. {}",
            error.code,
            located(error),
            error.advice()
        );
    }
    let verb = match (report.action(at), step.verb) {
        ("already_exists", _) => return format!("{title} already exists."),
        ("already_removed", _) => return format!("{title} is already absent."),
        ("no_change", _) => return format!("{title} needs no change."),
        ("rolled_back", _) => return format!("{title} was written, and undone."),
        ("would_fail", _) => return format!("{title} was sent, and not confirmed."),
        ("dry_run", Verb::Create) => "Would create",
        ("dry_run", Verb::Update) => "Would update",
        ("dry_run", Verb::Move) => "Would move",
        ("dry_run", Verb::Remove) => "Would remove",
        (_, Verb::Create) => "Created",
        (_, Verb::Update) => "Updated",
        (_, Verb::Move) => "Moved",
        (_, Verb::Remove) => "Removed",
    };
    let fields = step
        .view
        .diff
        .iter()
        .filter(|_| step.verb != Verb::Remove)
        .map(difference);
    let irreversible = step.irreversible.then(|| "cannot be undone".to_owned());
    let details: Vec<String> = fields
        .chain(step.view.note.clone())
        .chain(irreversible)
        .collect();
    if details.is_empty() {
        format!("{verb} {title}.")
    } else {
        format!("{verb} {title} ({}).", details.join(", "))
    }
}

/// The `action` of a step with its diff, its error or the row that was already there.
pub fn verdict(asked: &Asked, report: &Report, at: usize) -> Value {
    let mut verdict = json!({"action": report.action(at)});
    let Some(step) = report.plan.steps.get(at) else {
        return verdict;
    };
    match (&step.error, step.record(), &asked.tool.record) {
        (Some(error), ..) => {
            verdict["error"] = error.code.as_str().into();
            verdict["errorDetails"] = error.to_json();
        }
        (None, Some(row), Some(key)) if !step.is_change() => verdict[key] = record(&row),
        (None, ..) if step.is_change() => verdict["diff"] = json!(step.view.diff),
        _ => {}
    }
    if let Some(id) = step.record().and_then(|row| row.get(".id").cloned()) {
        verdict["id"] = json!(id);
    }
    if step.irreversible {
        verdict["irreversible"] = true.into();
    }
    verdict
}

/// One of the `steps` of `plan_changes`.
pub fn previewed(asked: &Asked, report: &Report, at: usize) -> Value {
    let step = report.plan.steps.get(at);
    let menu = step
        .map_or(&asked.request.menu, |step| &step.menu.path)
        .trim_start_matches('/');
    let rows: Vec<Value> = step.and_then(Step::record).iter().map(record).collect();
    json!({
        "stepIndex": at, "tool": asked.tool.name, "params": without_secrets(&asked.params.clone().into()),
        "currentState": {menu: rows}, "dryRunResult": sentence(report, at), "structuredDryRun": verdict(asked, report, at),
    })
}

/// Numbered from 1.
pub fn numbered(sentences: impl Iterator<Item = (usize, String)>) -> String {
    sentences
        .map(|(at, sentence)| format!("{}. {sentence}\n", at + 1))
        .collect()
}

/// The steps to show of a plan that may be huge.
fn window(report: &Report, offset: usize, limit: usize) -> Vec<(usize, String)> {
    let mut bytes = 0;
    let sentences = (offset..report.plan.steps.len())
        .take(limit)
        .map(|at| (at, sentence(report, at)));
    sentences
        .take_while(|(_, sentence)| {
            bytes += sentence.len();
            bytes - sentence.len() < PAGE_BYTES
        })
        .collect()
}

/// Some steps of a plan, as the command line's JSON has them, and how many are left out.
pub fn listed(report: &Report, offset: usize, limit: usize) -> Reply {
    let shown = window(report, offset, limit);
    let steps: Vec<Value> = shown
        .iter()
        .filter_map(|(at, _)| Some(json!(report.step_json(*at, report.plan.steps.get(*at)?))))
        .collect();
    let omitted = report.plan.steps.len() - shown.len();
    let mut reply = Reply::new(numbered(shown.into_iter()), json!({"steps": steps}));
    if omitted > 0 {
        reply.data["omittedSteps"] = omitted.into();
        let _ = writeln!(
            reply.text,
            "{omitted} of {} steps are not shown.",
            report.plan.steps.len()
        );
    }
    reply
}

fn warnings(report: &Report) -> Vec<Warning> {
    // Those of the apply come first: they say what was left on the router.
    let all = || report.warnings.iter().chain(&report.plan.warnings);
    let omitted = all().count().saturating_sub(MOST_FINDINGS);
    let rest = (omitted > 0).then(|| {
        Warning::new(
            WarningCode::MoreWarnings,
            format!("{omitted} more are not shown"),
            "",
        )
    });
    all().take(MOST_FINDINGS).cloned().chain(rest).collect()
}

fn warning_line(warning: &Warning) -> String {
    format!("{}: {}. {}", warning.code, warning.message, warning.hint)
        .trim_end()
        .to_owned()
}

/// Adds what every plan and apply says besides its steps.
pub fn summed_up(mut reply: Reply, report: &Report) -> Reply {
    let (summary, warnings) = (report.plan.summary(), warnings(report));
    warnings
        .iter()
        .for_each(|warning| _ = writeln!(reply.text, "Warning {}", warning_line(warning)));
    let counts = [
        (summary.steps.create, "create"),
        (summary.steps.update, "update"),
        (summary.steps.moves, "move"),
        (summary.steps.remove, "remove"),
        (summary.steps.would_fail, "would fail"),
        (summary.unchanged, "unchanged"),
        (summary.unmanaged, "unmanaged"),
    ];
    let counts: String = counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(n, what)| format!(", {what} {n}"))
        .collect();
    reply.text = format!(
        "{}: {}{counts}\n{}",
        report.router_id, report.status, reply.text
    );
    let head = json!({"routerId": report.router_id, "summary": summary});
    Reply {
        data: merged(head, reply.data),
        ..reply
    }
    .with(json!({"warnings": warnings}))
}

/// Says why a plan cannot be applied, even if the step at fault is on another page.
pub fn with_obstacle(mut reply: Reply, report: &Report) -> Reply {
    if let Some(error) = report.failure().map(abridged) {
        let (message, others) = (located(&error), super::reply::others(&error));
        let _ = writeln!(
            reply.text,
            "It cannot be applied. {}: {message}. {}{others}",
            error.code,
            error.advice()
        );
        reply.data["error"] = error.to_json();
    }
    reply
}

/// The first step that failed, or would have; else the first that was not reached.
fn failed_step(report: &Report) -> usize {
    let steps = || report.plan.steps.iter().zip(&report.outcomes);
    steps()
        .position(|(step, outcome)| step.error.is_some() || outcome.error.is_some())
        .or_else(|| {
            steps().position(|(step, outcome)| step.is_change() && outcome.state != State::Done)
        })
        .unwrap_or_default()
}

/// Adds how an apply ended. `reply` holds its `steps`.
pub fn concluded(mut reply: Reply, report: &Report) -> Reply {
    let note = match (report.status, &report.journal_id) {
        (Status::RolledBack, _) => "What was written has been undone.".to_owned(),
        (_, Some(id)) => {
            format!("To undo what was written, call `rollback_change` with `journalId` `{id}`.")
        }
        (_, None) => "Nothing was written.".to_owned(),
    };
    reply.text.push_str(&note);
    reply.data["note"] = note.into();
    if let Some(id) = &report.journal_id {
        reply.data["journalId"] = id.as_str().into();
    }
    match report.failure() {
        None => reply.with(json!({"status": "success"})),
        Some(error) => {
            let blank = json!({"status": "failed", "failedStep": failed_step(report), "completedSteps": []});
            Reply {
                data: merged(blank, reply.data),
                ..reply
            }
            .with(json!({"outcome": report.status}))
            .failed(error)
        }
    }
}

pub fn with_public_key(mut entry: Value, key: Option<&Text>, text: &mut String) -> Value {
    if let Some(key) = key {
        entry["publicKey"] = json!(key);
        let _ = writeln!(text, "Its public key is {key}");
    }
    entry
}

/// The caller's steps after an apply. `report` has no place for the dry ones, which `preview` answers.
pub fn finished(
    steps: &[Asked],
    preview: Option<&Report>,
    report: &Report,
    keys: &[Option<Text>],
) -> Reply {
    let failed = (!report.is_success()).then(|| failed_step(report));
    let (mut done, mut text, mut next, mut failed_index) = (Vec::new(), String::new(), 0, None);
    for (index, step) in steps.iter().enumerate() {
        let (source, at) = match preview.filter(|_| step.is_dry_run()) {
            Some(preview) => (preview, index),
            None => {
                next += 1;
                failed_index = failed_index.or((failed == Some(next - 1)).then_some(index));
                (report, next - 1)
            }
        };
        // A write that was taken, but does not read back, is no success.
        let is_written = source
            .outcomes
            .get(at)
            .is_some_and(|it| it.state == State::Done && it.error.is_none());
        let is_idle = source.outcomes.is_empty()
            || source
                .plan
                .steps
                .get(at)
                .is_some_and(|step| !step.is_change());
        let (sentence, is_done) = (
            sentence(source, at),
            is_written || is_idle && failed_index.is_none(),
        );
        if is_done || failed_index == Some(index) {
            let _ = writeln!(text, "{}. {sentence}", index + 1);
        }
        if is_done {
            let entry = json!({
                "stepIndex": index, "tool": step.tool.name, "status": "success", "action": source.action(at),
                "journalId": source.step_journal_id(at), "result": sentence,
            });
            done.push(with_public_key(
                entry,
                keys.get(index).and_then(Option::as_ref),
                &mut text,
            ));
        }
    }
    match failed {
        None => Reply::new(text, json!({"steps": done})),
        Some(_) => Reply::new(
            text,
            json!({"failedStep": failed_index.unwrap_or_default(), "completedSteps": done}),
        ),
    }
}

/// The plan of a rollback, menu by menu.
pub fn restored(report: &Report) -> Reply {
    let mut menus: IndexMap<&Name, Value> = IndexMap::new();
    let mut reply = summed_up(listed(report, 0, MOST_STEPS), report);
    let shown = reply
        .data
        .as_object_mut()
        .and_then(|data| data.shift_remove("steps"));
    for step in report
        .plan
        .steps
        .iter()
        .take(shown.as_ref().and_then(Value::as_array).map_or(0, Vec::len))
    {
        let path = step.menu.path.trim_start_matches('/');
        let blank = || json!({"path": path, "toCreate": [], "toRemove": [], "toUpdate": [], "warnings": []});
        let restore = menus.entry(&step.menu.path).or_insert_with(blank);
        let mut add = |key: &str, item: Value| {
            restore[key]
                .as_array_mut()
                .into_iter()
                .for_each(|list| list.push(item.clone()))
        };
        let id = step
            .record()
            .map(|row| row.str(".id").to_owned())
            .unwrap_or_default();
        let data: Value = step
            .view
            .diff
            .iter()
            .map(|field| {
                (
                    field.property.as_str(),
                    field.after.as_ref().map_or(Value::Null, typed),
                )
            })
            .collect();
        match step.verb {
            _ if !step.is_change() => {}
            Verb::Create => add("toCreate", data),
            Verb::Remove => add("toRemove", id.into()),
            Verb::Update => add("toUpdate", json!({"currentId": id, "data": data})),
            Verb::Move => add(
                "toUpdate",
                json!({"currentId": id, "data": data, "place": step.view.note}),
            ),
        }
        if step.irreversible {
            add(
                "warnings",
                format!("{} cannot be redone by another rollback", step.title()).into(),
            );
        }
    }
    let warnings: Vec<String> = warnings(report).iter().map(warning_line).collect();
    reply.with(json!({"restorePlans": Vec::from_iter(menus.into_values()), "warnings": warnings}))
}
