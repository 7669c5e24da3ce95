//! New rules that no packet would reach.
//!
//! A *catch-all* is a rule that ends the chain for every packet, or for all but those of some
//! interfaces, as `action=drop in-interface-list=!LAN` does. A new rule behind it is *shadowed*.

use foldhash::{HashMap, HashSet};

use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, Trait};
use crate::error::{Warning, WarningCode, suggest};
use crate::lockout;
use crate::model::{Fields, Id, Model, Table, identity, label};
use crate::plan::report::messages::{MOST_OF_A_KIND, selector_term};
use crate::plan::{Step, Verb};

pub fn unreachable(steps: &[Step], after: &Model) -> Vec<Warning> {
    let new: HashMap<Id, &Step> = steps
        .iter()
        .filter(|step| step.verb == Verb::Create && step.writes() && step.menu.holds_chains())
        .map(|step| (step.row.id, step))
        .collect();
    let mut warnings = Vec::new();
    if new.is_empty() {
        return warnings;
    }
    for table in after.tables() {
        if table.menu().holds_chains() && table.menu().field("action").is_some() {
            warnings.extend(unentered(table, &new));
            warnings.extend(shadowed(table, &new, after));
        }
    }
    warnings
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

/// Behind a rule that takes everything, or everything from some interfaces.
fn shadowed(table: &Table, new: &HashMap<Id, &Step>, after: &Model) -> Vec<Warning> {
    let menu = table.menu();
    let mut warnings = Vec::new();
    let mut catch_alls: HashMap<&[u8], &Fields> = HashMap::default();
    let live = table
        .rows()
        .enumerate()
        .filter(|(_, row)| !row.id.is_planned());
    let last_live: HashMap<&[u8], usize> = live
        .map(|(position, row)| (identity::chain(menu, &row.fields), position))
        .collect();
    for (position, row) in table
        .rows()
        .enumerate()
        .filter(|(_, row)| row.fields.is_enabled() && !row.fields.is_true("dynamic"))
    {
        let chain = identity::chain(menu, &row.fields);
        let is_shadowed =
            |catch_all: &Fields| match (is_by_interface(catch_all), is_by_interface(&row.fields)) {
                (false, _) => true,
                (true, _) if row.fields.canonical(menu, "action") != "accept" => false,
                (true, false) => last_live.get(chain).is_none_or(|last| *last < position),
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
                let selector = if warnings.len() < MOST_OF_A_KIND {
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
                catch_alls.insert(chain, &row.fields);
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
    if catch_all.has("in-interface") {
        return false;
    }
    let spared = catch_all.str("in-interface-list").strip_prefix('!');
    let (Some(list), Some(interface)) = (spared, rule.get("in-interface")) else {
        return false;
    };
    lockout::is_listed(after, interface.as_bytes(), list.as_bytes()) == Some(false)
}

fn is_catch_all(menu: &Menu, rule: &Fields, may_name_interfaces: bool) -> bool {
    let action = rule.canonical(menu, "action");
    let is_drop = ["drop", "reject", "tarpit"]
        .iter()
        .any(|word| action == *word);
    let narrows = |name: &Name| {
        menu.field(name).is_some_and(|field| {
            field.identifies_rule() && field.name != "action" && field.name != "reject-with"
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
