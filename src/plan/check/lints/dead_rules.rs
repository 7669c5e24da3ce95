//! New rules that no packet would reach.

use foldhash::{HashMap, HashSet};

use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, Trait};
use crate::error::{Warning, WarningCode, suggest};
use crate::lockout;
use crate::model::{Fields, Id, Model, Table, identity, label};
use crate::plan::report::messages::selector_term;
use crate::plan::{Step, Verb};

pub fn unreachable(steps: &[Step], after: &Model) -> Vec<Warning> {
    let new: HashMap<Id, &Step> = steps
        .iter()
        .filter(|step| step.verb == Verb::Create && step.writes() && step.menu.holds_chains())
        .map(|step| (step.row.id, step))
        .collect();
    let has_actions =
        |table: &&Table| table.menu().holds_chains() && table.menu().field("action").is_some();
    let tables = after
        .tables()
        .filter(|table| !new.is_empty() && has_actions(table));
    tables
        .flat_map(|table| [unentered(table, &new), shadowed(table, &new, after)].concat())
        .collect()
}

/// A chain is plain text, so a mistyped one is a new chain that nothing jumps to.
fn unentered(table: &Table, new: &HashMap<Id, &Step>) -> Vec<Warning> {
    let menu = table.menu();
    let built_in = menu
        .group
        .as_ref()
        .and_then(|chain| menu.field(chain))
        .map_or(&[][..], |chain| &chain.words);
    let jumps = table.rows().filter_map(|row| row.fields.get("jump-target"));
    let mut entered: HashSet<&[u8]> = jumps.map(Text::as_bytes).collect();
    entered.extend(built_in.iter().map(|chain| chain.as_bytes()));
    entered.extend(
        table
            .rows()
            .filter(|row| !row.id.is_planned())
            .map(|row| identity::chain(menu, &row.fields)),
    );
    let firsts = table
        .rows()
        .filter(|row| !built_in.is_empty() && entered.insert(identity::chain(menu, &row.fields)));
    let warning = |step: &&Step, chain: &Text| {
        let message = format!(
            "{} starts the chain `{chain}`, which no rule jumps to",
            step.title()
        );
        let hint = suggest(
            &chain.to_string(),
            built_in.iter().map(Name::as_str),
            "That is fine if the router enters it.",
        );
        Warning::new(WarningCode::UnknownName, message, hint).at(step.source())
    };
    firsts
        .filter_map(|row| {
            Some(warning(
                new.get(&row.id)?,
                row.fields.get(menu.group.as_ref()?)?,
            ))
        })
        .collect()
}

/// Behind a rule that takes everything, or everything from some interfaces.
fn shadowed(table: &Table, new: &HashMap<Id, &Step>, after: &Model) -> Vec<Warning> {
    let (menu, mut warnings) = (table.menu(), Vec::new());
    let mut catch_alls: HashMap<&[u8], &Fields> = HashMap::default();
    let live = table
        .rows()
        .enumerate()
        .filter(|(_, row)| !row.id.is_planned());
    let last_live: HashMap<&[u8], usize> = live
        .map(|(at, row)| (identity::chain(menu, &row.fields), at))
        .collect();
    for (at, row) in table
        .rows()
        .enumerate()
        .filter(|(_, row)| row.fields.is_enabled() && !row.fields.is_true("dynamic"))
    {
        let chain = identity::chain(menu, &row.fields);
        let is_shadowed =
            |catch_all: &Fields| match (is_by_interface(catch_all), is_by_interface(&row.fields)) {
                (false, _) => true,
                (true, _) if row.fields.canonical(menu, "action") != "accept" => false,
                (true, false) => last_live.get(chain).is_none_or(|last| *last < at),
                (true, true) => catches_interface(catch_all, &row.fields, after),
            };
        match (new.get(&row.id), catch_alls.get(chain)) {
            (Some(step), Some(catch_all)) if is_shadowed(catch_all) => {
                let message = format!(
                    "{} would sit behind `{}`, which takes its packets first",
                    step.title(),
                    label(menu, catch_all)
                );
                // Only the first few are shown, and each search reads the whole chain.
                let selector = if warnings.len() < super::MOST_OF_A_KIND {
                    selector_for(table, catch_all)
                } else {
                    String::new()
                };
                let hint = format!("To put it in front, add `$before: {{{selector}}}`.");
                warnings.push(
                    Warning::new(WarningCode::BehindCatchAll, message, hint).at(step.source()),
                );
            }
            _ if is_catch_all(menu, &row.fields, !row.id.is_planned()) => {
                _ = catch_alls.insert(chain, &row.fields)
            }
            _ => {}
        }
    }
    warnings
}

fn is_by_interface(rule: &Fields) -> bool {
    rule.has("in-interface") || rule.has("in-interface-list")
}

/// Whether a rule for all but one interface list takes the packets of the one interface that `rule` is for.
fn catches_interface(catch_all: &Fields, rule: &Fields, after: &Model) -> bool {
    let spared = catch_all
        .str("in-interface-list")
        .strip_prefix('!')
        .filter(|_| !catch_all.has("in-interface"));
    spared
        .zip(rule.get("in-interface"))
        .is_some_and(|(list, interface)| {
            lockout::is_listed(after, interface.as_bytes(), list.as_bytes()) == Some(false)
        })
}

fn is_catch_all(menu: &Menu, rule: &Fields, may_name_interfaces: bool) -> bool {
    let action = rule.canonical(menu, "action");
    let is_drop = ["drop", "reject", "tarpit"]
        .iter()
        .any(|word| action == *word);
    let narrows = |name: &Name| {
        menu.field(name).is_some_and(|field| {
            field.is_matcher() && field.name != "action" && field.name != "reject-with"
        })
    };
    let is_broad = |name: &Name, text: &Text| {
        is_drop
            && may_name_interfaces
            && name.starts_with("in-interface")
            && text.as_bytes().starts_with(b"!")
    };
    (is_drop || action == "accept" || action == "return" || action == "masquerade")
        && rule
            .settings(menu)
            .all(|(name, text)| !narrows(name) || is_broad(name, text))
}

/// The terms that tell `rule` from the others of its chain.
fn selector_for(table: &Table, rule: &Fields) -> String {
    let menu = table.menu();
    let is_telling = |name: &&Name| match rule.has("comment") {
        true => *name == "comment",
        false => *name == "action" || menu.field_is(name, Trait::Negatable),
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
