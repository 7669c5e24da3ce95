//! Plans and applies in the shapes that the tools return. Steps hold no secret by the time they get here.

use std::fmt::Write;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::data::quoting_router;
use super::reply::{MOST_FINDINGS, PAGE_BYTES, Reply, abridged, located, merged, plain};
use super::steps::StepCall;
use super::wording::{advice, error_json};
use crate::apply::{Report, State, Status};
use crate::base::text::{Name, Printable, Text};
use crate::engine::without_secrets;
use crate::error::{Error, Warning, WarningCode};
use crate::live::CheckStatus;
use crate::model::Fields;
use crate::plan::{Difference, Prediction, Step, Verb};
use crate::render;

/// How many steps of a state are listed where the caller cannot page.
const MOST_STEPS: usize = 100;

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
pub fn sentence(report: &Report, index: usize) -> String {
    let Some(step) = report.plan.steps.get(index) else {
        return String::new();
    };
    let title = step.title();
    if let Some(error) = report
        .outcomes
        .get(index)
        .and_then(|outcome| outcome.error.as_ref())
    {
        return format!("{title} failed with {}: {error}.", error.code);
    }
    if let Some(error) = &step.error {
        return format!(
            "{title} would fail with {}: {}. {}",
            error.code,
            located(error),
            advice(error)
        );
    }
    let state = report
        .outcomes
        .get(index)
        .map_or(State::Skipped, |outcome| outcome.state);
    let (would, did) = match step.verb {
        Verb::Create => ("Would create", "Created"),
        Verb::Update => ("Would update", "Updated"),
        Verb::Move => ("Would move", "Moved"),
        Verb::Remove => ("Would remove", "Removed"),
    };
    let verb = match (state, step.prediction()) {
        (State::Done, _) => did,
        (State::Undone, _) => return format!("{title} was written, and undone."),
        (State::Failed | State::Unknown, _) => {
            return format!("{title} was sent, and not confirmed.");
        }
        (State::Skipped, Prediction::AlreadyExists) => return format!("{title} already exists."),
        (State::Skipped, Prediction::AlreadyRemoved) => {
            return format!("{title} is already absent.");
        }
        (State::Skipped, Prediction::NoChange) => return format!("{title} needs no change."),
        (State::Skipped, Prediction::DryRun | Prediction::WouldFail) => would,
    };
    let mut details = Vec::new();
    if step.verb != Verb::Remove {
        details.extend(step.view.diff.iter().map(difference));
    }
    details.extend(step.view.note.clone());
    if step.irreversible {
        details.push("cannot be undone".to_owned());
    }
    if step.is_cut_over() {
        details.push("part of the cut-over".to_owned());
    }
    if details.is_empty() {
        format!("{verb} {title}.")
    } else {
        format!("{verb} {title} ({}).", details.join(", "))
    }
}

/// The `action` of a step with its diff, its error or the row that was already there.
pub fn verdict(asked: &StepCall, report: &Report, index: usize) -> Value {
    let mut verdict = json!({"action": report.action(index)});
    let Some(step) = report.plan.steps.get(index) else {
        return verdict;
    };
    match (&step.error, step.record(), &asked.tool.record) {
        (Some(error), ..) => {
            verdict["error"] = error.code.as_str().into();
            verdict["errorDetails"] = error_json(error);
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
pub fn previewed(asked: &StepCall, report: &Report, index: usize) -> Value {
    let step = report.plan.steps.get(index);
    let menu = step
        .map_or(&asked.request.menu, |step| &step.menu.path)
        .trim_start_matches('/');
    let rows: Vec<Value> = step.and_then(Step::record).iter().map(record).collect();
    json!({
        "stepIndex": index, "tool": asked.tool.name, "params": without_secrets(&asked.params.clone().into()),
        "currentState": {menu: rows}, "dryRunResult": sentence(report, index), "structuredDryRun": verdict(asked, report, index),
    })
}

/// Numbered from 1.
pub fn numbered(sentences: impl Iterator<Item = (usize, String)>) -> String {
    sentences
        .map(|(index, sentence)| format!("{}. {sentence}\n", index + 1))
        .collect()
}

/// Which steps of a plan that may be huge are listed.
#[derive(Clone, Copy)]
pub enum Choice {
    /// From this offset, at most so many.
    Page(usize, usize),
    /// Some of each verb in each menu. Whoever confirms cannot turn a page, and a long list must not crowd out a new user.
    EachKind,
}

impl Choice {
    pub const FIRST: Self = Self::Page(0, MOST_STEPS);

    /// The indices of the steps, those that matter most first.
    fn indices(self, steps: &[Step]) -> Vec<usize> {
        if let Self::Page(offset, limit) = self {
            return (offset..steps.len()).take(limit).collect();
        }
        let mut counts: IndexMap<_, usize> = IndexMap::new();
        let mut ranked = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let kind = (step.is_change(), &step.menu.path, step.verb);
            let seen = counts.entry(kind).or_default();
            ranked.push((!step.is_change(), *seen, index));
            *seen += 1;
        }
        ranked.sort_unstable();
        ranked.truncate(MOST_STEPS);
        ranked.into_iter().map(|(.., index)| index).collect()
    }
}

/// ` Their changes: 20 in /ip/pool, 1 in /user.`, of steps that are not shown.
pub fn tally<'a>(steps: impl Iterator<Item = &'a Step>) -> String {
    let mut counts: IndexMap<&Name, usize> = IndexMap::new();
    for step in steps.filter(|step| step.is_change()) {
        *counts.entry(&step.menu.path).or_default() += 1;
    }
    let mut parts = Vec::new();
    for (menu, count) in counts {
        parts.push(format!("{count} in {}", Printable(menu)));
    }
    if parts.is_empty() {
        return String::new();
    }
    format!(" Their changes: {}.", parts.join(", "))
}

/// The sentences of the chosen steps that fit on a page, in the order of the plan.
fn window(report: &Report, choice: Choice) -> Vec<(usize, String)> {
    let mut shown = Vec::new();
    let mut bytes = 0;
    for index in choice.indices(&report.plan.steps) {
        if bytes >= PAGE_BYTES {
            break;
        }
        let sentence = sentence(report, index);
        bytes += sentence.len();
        shown.push((index, sentence));
    }
    shown.sort_unstable();
    shown
}

/// A step as the command line's JSON has it, but for the words of its remedy.
fn step_json(report: &Report, index: usize) -> Option<Value> {
    let step = report.plan.steps.get(index)?;
    let mut json = json!(report.step_json(index, step));
    let of_apply = report
        .outcomes
        .get(index)
        .and_then(|outcome| outcome.error.as_ref());
    if let Some(error) = of_apply.or(step.error.as_ref()) {
        json["error"] = error_json(error);
    }
    Some(json)
}

/// Some steps of a plan, as the command line's JSON has them, and how many are left out.
pub fn listed(report: &Report, choice: Choice) -> Reply {
    let shown = window(report, choice);
    let steps: Vec<Value> = shown
        .iter()
        .filter_map(|(index, _)| step_json(report, *index))
        .collect();
    let omitted = report.plan.steps.len() - shown.len();
    let is_omitted = |index| shown.binary_search_by_key(&index, |(it, _)| *it).is_err();
    let all = report.plan.steps.iter().enumerate();
    let rest = tally(all.filter_map(|(index, step)| is_omitted(index).then_some(step)));
    let has_free_text = |index: usize| {
        let live = report.plan.steps[index].row.old.as_ref();
        live.is_some_and(|row| row.fields.has("comment") || row.fields.has("host-name"))
    };
    let quotes_router = shown.iter().any(|(index, _)| has_free_text(*index));
    let mut reply = Reply::new(numbered(shown.into_iter()), json!({"steps": steps}));
    if omitted > 0 {
        reply.data["omittedSteps"] = omitted.into();
        let _ = writeln!(
            reply.text,
            "{omitted} of {} steps are not shown.{rest}",
            report.plan.steps.len()
        );
    }
    if quotes_router {
        return quoting_router(reply);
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

/// Adds what is to be said of a plan's steps as a whole.
pub fn with_remarks(mut reply: Reply, report: &Report) -> Reply {
    if report.outcomes.is_empty()
        && let Some(pause) = crate::render::text::cut_over(&report.plan)
    {
        let _ = writeln!(reply.text, "{pause}");
    }
    let plan = &report.plan;
    reply.text += &plain(&render::traffic::section(plan, false));
    if let Some(lines) = plan.traffic.as_ref().filter(|_| plan.affects_traffic) {
        reply.data["traffic"] = json!(render::traffic::shown(lines, false).0);
    }
    if plan.proved > 0 {
        let _ = writeln!(
            reply.text,
            "{}",
            render::traffic::proved(plan.proved).trim()
        );
        reply.data["expectationsProved"] = plan.proved.into();
    }
    for check in report.checks.iter().take(MOST_FINDINGS) {
        let how = match check.status {
            CheckStatus::Passed => "passed",
            CheckStatus::Failed => "failed",
            CheckStatus::Skipped if report.outcomes.is_empty() => {
                "must pass, or the apply is undone"
            }
            CheckStatus::Skipped => "was not decided",
        };
        if report.plan.has_changes() {
            let _ = writeln!(reply.text, "The check `{}` {how}.", check.name);
        }
    }
    if !report.checks.is_empty() {
        reply.data["checks"] = json!(report.checks[..report.checks.len().min(MOST_FINDINGS)]);
    }
    let warnings = warnings(report);
    for warning in &warnings {
        let _ = writeln!(reply.text, "Warning {}", warning_line(warning));
    }
    reply.with(json!({"warnings": warnings}))
}

/// The status as the data has it, unless it is that of a rollback, where `rolled_back` would mean the opposite.
pub fn status_text(status: Status, is_rollback: bool) -> String {
    match status {
        Status::Applied | Status::RolledBack if is_rollback => render::words(status, true),
        _ => status.to_string(),
    }
}

/// Adds what every plan and apply of one router says besides its steps.
pub fn summed_up(reply: Reply, report: &Report) -> Reply {
    let mut reply = with_remarks(reply, report);
    let summary = report.plan.summary();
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
        report.router_id,
        status_text(report.status, report.is_rollback),
        reply.text
    );
    let head = json!({"routerId": report.router_id, "summary": summary});
    Reply {
        data: merged(head, reply.data),
        ..reply
    }
}

/// Says why a plan cannot be applied, even if the step at fault is on another page.
pub fn with_obstacle(mut reply: Reply, error: Error) -> Reply {
    let error = abridged(error);
    let message = located(&error);
    let others = super::reply::others(&error);
    let _ = writeln!(
        reply.text,
        "It cannot be applied. {}: {message}. {}{others}",
        error.code,
        advice(&error)
    );
    reply.data["error"] = error_json(&error);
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
    let mut changes = report.plan.steps.iter().filter(|step| step.is_change());
    let is_for_good = changes.all(|step| step.irreversible);
    let note = match (report.status, &report.journal_id) {
        (Status::RolledBack, _) => "What was written has been undone.".to_owned(),
        (_, Some(_)) if is_for_good => "What was written cannot be undone.".to_owned(),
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
    steps: &[StepCall],
    preview: Option<&Report>,
    report: &Report,
    keys: &[Option<Text>],
) -> Reply {
    let failed = (!report.is_success()).then(|| failed_step(report));
    let mut done = Vec::new();
    let mut text = String::new();
    let mut real_steps = 0;
    let mut failed_index = None;
    for (index, step) in steps.iter().enumerate() {
        // `index` counts the caller's steps, and `position` those of the report that has this one.
        let (source, position) = match preview {
            Some(preview) if step.is_dry_run() => (preview, index),
            _ => {
                let position = real_steps;
                real_steps += 1;
                if failed == Some(position) {
                    failed_index = Some(index);
                }
                (report, position)
            }
        };
        // A write that was taken, but does not read back, is no success.
        let is_written = source
            .outcomes
            .get(position)
            .is_some_and(|outcome| outcome.state == State::Done && outcome.error.is_none());
        let is_idle = source.outcomes.is_empty()
            || source
                .plan
                .steps
                .get(position)
                .is_some_and(|step| !step.is_change());
        let is_done = is_written || (is_idle && failed_index.is_none());
        let sentence = sentence(source, position);
        if is_done || failed_index == Some(index) {
            let _ = writeln!(text, "{}. {sentence}", index + 1);
        }
        if is_done {
            let entry = json!({
                "stepIndex": index, "tool": step.tool.name, "status": "success", "action": source.action(position),
                "journalId": source.step_journal_id(position), "result": sentence,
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

pub fn nothing_to_undo(journal_id: &str) -> Reply {
    let data = json!({"action": "no_snapshot", "journalId": journal_id});
    Reply::new("That wrote nothing, so there is nothing to undo.", data)
}

/// What a rollback does in one menu.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Restore<'a> {
    path: &'a str,
    to_create: Vec<Value>,
    to_remove: Vec<String>,
    to_update: Vec<Value>,
    warnings: Vec<String>,
}

impl Restore<'_> {
    fn add(&mut self, step: &Step) {
        let id = step
            .record()
            .map(|row| row.str(".id").to_owned())
            .unwrap_or_default();
        let mut data = json!({});
        for field in &step.view.diff {
            data[field.property.as_str()] = field.after.as_ref().map_or(Value::Null, typed);
        }
        match step.verb {
            _ if !step.is_change() => {}
            Verb::Create => self.to_create.push(data),
            Verb::Remove => self.to_remove.push(id),
            Verb::Update => self.to_update.push(json!({"currentId": id, "data": data})),
            Verb::Move => self
                .to_update
                .push(json!({"currentId": id, "data": data, "place": step.view.note})),
        }
        if step.irreversible {
            self.warnings.push(format!(
                "{} cannot be redone by another rollback",
                step.title()
            ));
        }
    }
}

/// The plan of a rollback, menu by menu.
pub fn restored(report: &Report) -> Reply {
    let mut reply = summed_up(listed(report, Choice::FIRST), report);
    let shown = reply.data["steps"].as_array().map_or(0, Vec::len);
    if let Some(data) = reply.data.as_object_mut() {
        data.shift_remove("steps");
    }
    let mut menus: IndexMap<&Name, Restore> = IndexMap::new();
    for step in report.plan.steps.iter().take(shown) {
        let restore = menus.entry(&step.menu.path).or_default();
        restore.path = step.menu.path.trim_start_matches('/');
        restore.add(step);
    }
    let warnings: Vec<String> = warnings(report).iter().map(warning_line).collect();
    reply.with(json!({"restorePlans": Vec::from_iter(menus.into_values()), "warnings": warnings}))
}
