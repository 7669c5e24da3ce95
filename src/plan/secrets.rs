//! Keeps secret values out of what a plan says.
//!
//! The catalog knows the sensitive fields. A value from `{env:}` or `{file:}` is secret in any
//! field, and so also where its row is only mentioned: as an anchor, a candidate or a cause.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::{Goal, Plan, Snapshot, Step, Verb};
use crate::desired::Desired;
use crate::error::{Error, Origin};
use crate::text::{HIDDEN, Name, Text};

/// Values to strike from messages.
#[derive(Default)]
pub(super) struct Secrets {
    /// Longest first.
    spellings: Vec<String>,
    /// Tells in one pass which of them a text holds. Most plans have no message, and never build it.
    finder: OnceCell<Option<AhoCorasick>>,
}

/// Tells the steps which of their fields hold a marked value, and returns all such values.
pub(super) fn mark(desired: &Desired, steps: &mut [Step], snapshot: &Snapshot) -> Secrets {
    let mut values: HashSet<Text> = HashSet::default();
    let mut fields: HashMap<&Name, Arc<[Name]>> = HashMap::default();
    for (declared, menu) in
        desired.menus.values().filter_map(|declared| Some((declared, snapshot.menu(&declared.path)?)))
    {
        let marked = || {
            declared
                .rows
                .iter()
                .flat_map(|row| &row.fields)
                .filter(|field| field.secret && !menu.is_secret(&field.name))
        };
        for (name, text) in marked().filter_map(|field| Some((&field.name, field.text()?))) {
            values.extend(
                menu.field(name).and_then(|field| field.read_back(text).ok()).into_iter().chain([text.clone()]),
            );
        }
        fields.insert(
            &declared.path,
            marked().map(|field| field.name.clone()).collect::<indexmap::IndexSet<_>>().into_iter().collect(),
        );
    }
    for step in steps.iter_mut().filter(|_| !values.is_empty()) {
        step.nearby_secrets = fields.get(&step.menu.path).cloned().unwrap_or_default();
        // Elsewhere an equal value is chance, unless it names the row that has the secret.
        let could_hold = |name: &Name| {
            step.nearby_secrets.contains(name) || step.menu.field(name).is_some_and(|field| !field.refers.is_empty())
        };
        let rows = step.old.iter().chain(&step.new).flat_map(|row| row.fields.iter());
        // A row that goes may hold the former value.
        let may_be_former = |name: &Name| step.verb == Verb::Remove && step.nearby_secrets.contains(name);
        let holding: Vec<Name> = rows
            .filter(|(name, text)| values.contains(*text) && could_hold(name) || may_be_former(name))
            .map(|(name, _)| name.clone())
            .collect();
        step.secrets.extend(holding);
    }
    Secrets::of(values.iter())
}

/// Without the `sensitive` policy an empty secret may be a hidden one, and an undo would leave an account open.
pub(super) fn mark_unseen(steps: &mut [Step], goal: &Goal, snapshot: &Snapshot) {
    // An undo takes away only what the apply wrote.
    if !matches!(goal, Goal::Undo(_)) && snapshot.policies().is_some_and(|held| !held.contains(&"sensitive")) {
        steps.iter_mut().for_each(|step| step.irreversible |= step.may_lose_unseen_secret());
    }
}

impl Secrets {
    pub fn of<'a>(values: impl Iterator<Item = &'a Text>) -> Self {
        let mut spellings: Vec<String> = values
            .filter(|text| !text.is_empty())
            .flat_map(|text| [text.lossy().into_owned(), text.to_string()])
            .collect();
        spellings.sort_unstable_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        Self { spellings, finder: OnceCell::new() }
    }

    /// The spellings that may be in `text`, by number.
    fn suspects(&self, text: &str) -> BTreeSet<usize> {
        /// So few are quicker to try one by one.
        const FEW: usize = 16;
        let build = || Some(&self.spellings).filter(|all| all.len() > FEW).and_then(|all| AhoCorasick::new(all).ok());
        match self.finder.get_or_init(build) {
            Some(finder) => finder.find_overlapping_iter(text).map(|found| found.pattern().as_usize()).collect(),
            None => (0..self.spellings.len()).collect(),
        }
    }

    fn scrub(&self, text: &mut String) {
        for secret in self.suspects(text).into_iter().map(|at| &self.spellings[at]) {
            // A short secret inside a longer word is chance, and striking it there would give it away.
            let is_word_end = |c: Option<char>| secret.len() >= 8 || c.is_none_or(|c| !c.is_alphanumeric());
            let found = text.match_indices(secret).map(|(at, _)| at..at + secret.len());
            let found: Vec<_> = found
                .filter(|span| {
                    is_word_end(text[..span.start].chars().next_back()) && is_word_end(text[span.end..].chars().next())
                })
                .collect();
            found.into_iter().rev().for_each(|span| text.replace_range(span, HIDDEN));
        }
    }

    fn scrub_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.scrub(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_json(item)),
            Value::Object(map) => map.values_mut().for_each(|item| self.scrub_json(item)),
            _ => {}
        }
    }

    pub fn scrub_error(&self, error: &mut Error) {
        self.scrub(&mut error.message);
        self.scrub(&mut error.remedy);
        error.details.values_mut().for_each(|value| self.scrub_json(value));
        if let Origin::Http { body: Some(body), .. } = &mut error.origin {
            self.scrub_json(body);
        }
        error.others.iter_mut().for_each(|other| self.scrub_error(other));
    }

    pub fn scrub_plan(&self, plan: &mut Plan) {
        let errors = plan.steps.iter_mut().filter_map(|step| step.error.as_mut());
        errors.chain(&mut plan.problems).for_each(|error| self.scrub_error(error));
        plan.warnings
            .iter_mut()
            .flat_map(|warning| [&mut warning.message, &mut warning.hint])
            .for_each(|text| self.scrub(text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_secrets_and_many_are_struck_alike() {
        for count in [0, 100] {
            let others = (0..count).map(|number| format!("other-{number}"));
            let values: Vec<Text> =
                ["ab", "horse", "horse battery"].map(String::from).into_iter().chain(others).map(Text::from).collect();
            let mut text = "`horse battery`, ab, abc, horse".to_owned();
            Secrets::of(values.iter()).scrub(&mut text);
            assert_eq!(text, format!("`{HIDDEN}`, {HIDDEN}, abc, {HIDDEN}"));
        }
    }
}
