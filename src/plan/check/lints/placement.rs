//! New rules that were probably meant for another place: in a mistyped chain, or at the end of the right one.
//!
//! A rule that no packet reaches at all is a finding of `traffic`, and is not warned of again here.

use foldhash::{HashMap, HashSet};

use crate::base::text::{Name, Text};
use crate::catalog::{Field, Trait};
use crate::error::{Warning, WarningCode, suggest};
use crate::model::{Fields, Id, Model, Table, identity, label};
use crate::plan::report::messages::{MOST_OF_A_KIND, selector_term};
use crate::plan::{Plan, Step, Verb};

/// Only the first few warnings are shown, and each hint reads a whole chain.
pub const MOST_HINTS: usize = MOST_OF_A_KIND;

pub fn misplaced(plan: &Plan, after: &Model) -> Vec<Warning> {
    let mut new: HashMap<Id, &Step> = HashMap::default();
    for step in &plan.steps {
        if step.verb == Verb::Create && step.writes() && step.menu.holds_chains() {
            new.insert(step.row.id, step);
        }
    }
    for id in &plan.dead_rules {
        new.remove(id);
    }
    let mut warnings = Vec::new();
    if new.is_empty() {
        return warnings;
    }
    for table in after.tables() {
        if table.menu().holds_chains() && table.menu().field("action").is_some() {
            warnings.extend(unentered(table, &new));
            warnings.extend(appended(table, &new));
        }
    }
    warnings
}

/// What puts a new rule in front of `rule`.
pub fn hint(table: &Table, rule: &Fields) -> String {
    let selector = selector_for(table, rule);
    format!("To put it in front, add `$before: {{{selector}}}`.")
}

/// A chain is plain text, so a mistyped one is a new chain that nothing jumps to.
fn unentered(table: &Table, new: &HashMap<Id, &Step>) -> Vec<Warning> {
    let menu = table.menu();
    let mut warnings = Vec::new();
    let field = menu.group.as_ref().and_then(|chain| menu.field(chain));
    let Some(field) = field.filter(|field| !field.words.is_empty()) else {
        return warnings;
    };
    let built_in = field.words.iter().map(Name::as_str);
    let mut entered: HashSet<&[u8]> = built_in.clone().map(str::as_bytes).collect();
    // The hotspot set-up adds a rule there, which only marks the place of its dynamic rules.
    entered.insert(b"unused-hs-chain");
    for row in table.rows() {
        entered.extend(row.fields.get("jump-target").map(Text::as_bytes));
        if !row.id.is_planned() {
            entered.insert(identity::chain(menu, &row.fields));
        }
    }
    for row in table.rows() {
        let starts_chain = entered.insert(identity::chain(menu, &row.fields));
        if starts_chain
            && let (Some(step), Some(chain)) = (new.get(&row.id), row.fields.get(&field.name))
        {
            let message = format!(
                "{} starts the chain `{chain}`, which no rule jumps to",
                step.title()
            );
            let hint = suggest(
                &chain.to_string(),
                built_in.clone(),
                "That is fine if the router enters it.",
            );
            warnings.push(Warning::new(WarningCode::UnknownName, message, hint).at(step.source()));
        }
    }
    warnings
}

/// A chain accepts what is left at its end anyway. So an `accept` that is appended to the factory's input chain still
/// matches packets from the LAN, but does nothing for those that the last drop has taken, which it was written for.
fn appended(table: &Table, new: &HashMap<Id, &Step>) -> Vec<Warning> {
    let menu = table.menu();
    let is_accept = |rule: &Fields| rule.canonical(menu, "action") == "accept";
    let mut tails: HashMap<&[u8], (&Fields, Vec<&Step>)> = HashMap::default();
    for row in table.rows().filter(|row| row.fields.is_enabled()) {
        let chain = identity::chain(menu, &row.fields);
        let is_for_all = !row.fields.has("in-interface") && !row.fields.has("in-interface-list");
        if !row.id.is_planned() && drops_all_but_some_interfaces(table, &row.fields) {
            tails.insert(chain, (&row.fields, Vec::new()));
        } else if !is_accept(&row.fields) || !row.id.is_planned() {
            tails.remove(chain);
        } else if let (Some(step), Some((_, steps))) = (new.get(&row.id), tails.get_mut(chain))
            && is_for_all
        {
            steps.push(step);
        }
    }
    let mut tails: Vec<_> = tails.into_iter().collect();
    tails.sort_by_key(|(chain, _)| *chain);
    let mut warnings = Vec::new();
    for (_, (drop, steps)) in tails
        .into_iter()
        .filter(|(_, (_, steps))| !steps.is_empty())
    {
        let hint = hint(table, drop);
        for step in steps {
            let message = format!(
                "{} would sit behind `{}`, which takes its packets first",
                step.title(),
                label(menu, drop)
            );
            let warning = Warning::new(WarningCode::BehindCatchAll, message, &hint);
            warnings.push(warning.at(step.source()));
        }
    }
    warnings
}

/// Such as `action=drop in-interface-list=!LAN`, or a drop with no condition at all.
fn drops_all_but_some_interfaces(table: &Table, rule: &Fields) -> bool {
    let menu = table.menu();
    let narrows = |(name, text): (&Name, &Text)| {
        let is_broad = name.starts_with("in-interface") && text.as_bytes().starts_with(b"!");
        let is_condition = menu.field(name).is_some_and(Field::identifies_rule);
        is_condition && !is_broad && name != "action" && name != "reject-with"
    };
    matches!(rule.str("action"), "drop" | "reject" | "tarpit") && !rule.settings(menu).any(narrows)
}

/// The terms that tell `rule` from the others of its chain.
fn selector_for(table: &Table, rule: &Fields) -> String {
    let menu = table.menu();
    let is_telling = |name: &&Name| {
        if rule.has("comment") {
            *name == "comment"
        } else {
            *name == "action" || menu.field_is(name, Trait::Negatable)
        }
    };
    let mut names: Vec<&Name> = rule
        .iter()
        .map(|(name, _)| name)
        .filter(is_telling)
        .collect();
    let others = table
        .rows()
        .map(|row| &row.fields)
        .filter(|row| identity::chain(menu, row) == identity::chain(menu, rule));
    for other in others {
        let differs = |name: &&Name| other.canonical(menu, name) != rule.canonical(menu, name);
        if !names.iter().any(differs) {
            let mut settings = other
                .settings(menu)
                .chain(rule.settings(menu))
                .map(|(name, _)| name);
            names.extend(
                settings
                    .find(|name| differs(name) && menu.field(name).is_some_and(Field::is_content)),
            );
        }
    }
    names
        .into_iter()
        .map(|name| selector_term(name, rule.get(name)))
        .collect::<Vec<_>>()
        .join(", ")
}
