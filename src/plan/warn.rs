//! Warnings about plans that would work, but perhaps not as meant.

use foldhash::{HashMap, HashSet};

use super::matching::{Match, Matching};
use super::needs::SCHEDULER;
use super::{GUARD_NAME, Plan, Snapshot, Step, Verb, identity};
use crate::catalog::{Field, Menu, Target, Trait, Type};
use crate::error::{Warning, suggest};
use crate::model::{Fields, Id, Model, label};
use crate::text::{Name, Text};

/// More of one kind would bury the others.
const MOST_OF_A_KIND: usize = 20;

pub(super) fn attach(plan: &mut Plan, snapshot: &Snapshot, after: &Model) {
    let mut warnings = dangling_names(&plan.steps, after);
    warnings.extend(shadowed_rules(&plan.steps, after));
    plan.has_pending_guard =
        snapshot.model.table(SCHEDULER).is_some_and(|table| table.named(GUARD_NAME.as_bytes()).is_some());
    if plan.has_pending_guard {
        let message =
            "another apply has armed the guard and not confirmed it, so some of what this plan saw may be reverted";
        warnings.push(Warning::new(
            "GUARD_PENDING",
            message,
            "If that apply is dead, the next one lets the guard run first and plans again.",
        ));
    }
    if snapshot.is_offline() {
        let message = "planned against an export: lock-outs, secrets, users, certificates, dynamic rows and untouched ports are not known";
        warnings.push(Warning::new("OFFLINE", message, "`apply` plans again against the router."));
    }
    plan.warnings.append(&mut warnings);

    let mut counts: indexmap::IndexMap<Name, usize> = indexmap::IndexMap::new();
    plan.warnings.retain(|warning| {
        let count = counts.entry(warning.code.clone()).or_default();
        *count += 1;
        *count <= MOST_OF_A_KIND
    });
    for (code, count) in counts.into_iter().filter(|(_, count)| *count > MOST_OF_A_KIND) {
        plan.warnings.push(Warning::new(&code, format!("and {} more of this kind", count - MOST_OF_A_KIND), ""));
    }
}

/// Address lists, chains and marks are named as plain text, so RouterOS takes any typo.
fn dangling_names(steps: &[Step], after: &Model) -> Vec<Warning> {
    let mut known: HashMap<&Target, HashSet<&[u8]>> = HashMap::default();
    let mut warnings = Vec::new();
    for step in steps {
        for (field, text) in step
            .written()
            .filter(|(name, _)| !step.is_secret(name))
            .filter_map(|(name, text)| Some((step.menu.field(name)?, text)))
        {
            if !field.is(Trait::Soft)
                || field.kind != Type::Ref
                || field.refers.iter().any(|target| !after.knows(&target.menu))
            {
                continue;
            }
            for target in &field.refers {
                known.entry(target).or_insert_with(|| names_in(after, target));
            }
            let candidates = || field.refers.iter().filter_map(|target| known.get(target));
            for name in
                field.names(text).filter(|name| !candidates().any(|names| names.contains(name))).take(MOST_OF_A_KIND)
            {
                let name = Text::from(name);
                let message =
                    format!("{} names `{name}` in `{}`, and nothing static defines it", step.title(), field.name);
                // Later ones are only counted.
                let searched = if warnings.len() < MOST_OF_A_KIND { 1000 } else { 0 };
                let mut others: Vec<&str> =
                    candidates().flatten().take(searched).filter_map(|name| std::str::from_utf8(name).ok()).collect();
                others.sort_unstable();
                let hint = suggest(&name.lossy(), others, "That is fine if the router or a script fills it.");
                let place = step
                    .declared
                    .iter()
                    .find(|declared| declared.name == field.name)
                    .map(|declared| &declared.value_place);
                warnings.push(Warning::new("UNKNOWN_NAME", message, hint).at(place));
            }
        }
    }
    warnings
}

fn names_in<'a>(model: &'a Model, target: &Target) -> HashSet<&'a [u8]> {
    let mut names: HashSet<&[u8]> =
        model.rows(&target.menu).filter_map(|row| row.fields.get(&target.field)).map(Text::as_bytes).collect();
    for table in model.tables() {
        for field in table.menu().fields.values().filter(|field| field.defines.as_ref() == Some(target)) {
            names.extend(table.rows().filter_map(|row| row.fields.get(&field.name)).flat_map(Text::items));
        }
    }
    names
}

/// New rules that land behind one that takes everything, or everything from some interfaces.
fn shadowed_rules(steps: &[Step], after: &Model) -> Vec<Warning> {
    let new: HashMap<Id, &Step> = steps
        .iter()
        .filter(|step| step.verb == Verb::Create && step.op.is_some() && step.menu.holds_rules())
        .map(|step| (step.id, step))
        .collect();
    let mut warnings = Vec::new();
    for table in after
        .tables()
        .filter(|table| !new.is_empty() && table.menu().holds_chains() && table.menu().field("action").is_some())
    {
        let menu = table.menu();
        let mut catch_alls: HashMap<&[u8], &Fields> = HashMap::default();
        for row in table.rows().filter(|row| row.fields.is_enabled() && !row.fields.is_true("dynamic")) {
            let chain = identity::chain(menu, &row.fields);
            let is_by_interface = |fields: &Fields| fields.has("in-interface") || fields.has("in-interface-list");
            match (new.get(&row.id), catch_alls.get(chain)) {
                (Some(step), Some(catch_all))
                    if !is_by_interface(catch_all)
                        || !is_by_interface(&row.fields)
                            && row.fields.meaning(menu, "action") == "accept"
                            && table.after(row.id).all(|later| {
                                later.id.is_planned() || identity::chain(menu, &later.fields) != chain
                            }) =>
                {
                    let message = format!(
                        "{} would sit behind `{}`, which takes its packets first",
                        step.title(),
                        label(menu, catch_all)
                    );
                    let hint = format!("To put it in front, add `$before: {}`.", selector_for(menu, catch_all));
                    warnings.push(Warning::new("BEHIND_CATCH_ALL", message, hint).at(&step.source));
                }
                _ if is_catch_all(menu, &row.fields, !row.id.is_planned()) => _ = catch_alls.insert(chain, &row.fields),
                _ => {}
            }
        }
    }
    warnings
}

fn is_catch_all(menu: &Menu, rule: &Fields, may_name_interfaces: bool) -> bool {
    let action = rule.meaning(menu, "action");
    let is_drop = ["drop", "reject", "tarpit"].iter().any(|word| action == *word);
    let narrows = |name: &Name| {
        menu.field(name)
            .is_some_and(|field| field.is_matcher() && field.name != "action" && field.name != "reject-with")
    };
    let is_broad = |name: &Name, text: &Text| {
        is_drop && may_name_interfaces && name.starts_with("in-interface") && text.as_bytes().starts_with(b"!")
    };
    (is_drop || action == "accept" || action == "return" || action == "masquerade")
        && rule.settings(menu).all(|(name, text)| !narrows(name) || is_broad(name, text))
}

fn selector_for(menu: &Menu, rule: &Fields) -> String {
    let term = |name: &str, text: &Text| format!("{name}: {}", serde_json::Value::from(text.lossy()));
    let terms: Vec<String> = match rule.get("comment") {
        Some(comment) => vec![term("comment", comment)],
        None => rule
            .iter()
            .filter(|(name, _)| *name == "action" || menu.field_is(name, Trait::Negatable))
            .map(|(name, text)| term(name, text))
            .collect(),
    };
    format!("{{{}}}", terms.join(", "))
}

/// New rows that differ in one field from a row that stays unmanaged, or only in name from one that goes.
pub(super) fn lookalikes(matching: &Matching, is_removed: &[bool], warnings: &mut Vec<Warning>) {
    const MOST_COMPARISONS: usize = 50_000;
    let menu = matching.menu;
    let new: Vec<usize> =
        (0..matching.wanted.len()).filter(|at| matches!(matching.matches[*at], Match::None)).collect();
    let is_named = menu.key == ["name"];
    let is_left = |at: &usize| {
        !matching.live[*at].is_taken && !matching.live[*at].row.fields.is_stock(menu) && (is_named || !is_removed[*at])
    };
    let left: Vec<usize> = (0..matching.live.len()).filter(is_left).collect();
    if new.len() * left.len() > MOST_COMPARISONS {
        return;
    }
    for at in new {
        let (row, wanted) = (&matching.declared.rows[at], &matching.wanted[at]);
        let difference = |live: &Fields| {
            let content = |name: &&Name| menu.field(name).is_some_and(Field::is_content);
            let extra = live.settings(menu).map(|(name, _)| name).filter(|name| {
                menu.holds_rules() && wanted.get(name).is_none() && menu.field(name).is_some_and(Field::is_matcher)
            });
            let (same, other): (Vec<&Name>, Vec<&Name>) = wanted
                .iter()
                .map(|(name, _)| name)
                .filter(content)
                .chain(extra)
                .partition(|name| wanted.meaning(menu, name) == live.meaning(menu, name));
            let &[name] = &other[..] else { return None };
            // Two entries of one list, or two ports of one bridge, share a field without being alike.
            let shares_identity = menu.key.first().is_some_and(|first| same.contains(&first))
                && menu.key.first().is_some_and(|first| menu.field(first).is_some_and(|field| field.kind != Type::Ref));
            let is_alike = if menu.key.is_empty() {
                same.len() >= 2 + usize::from(menu.group.is_some()) && Some(name) != menu.group.as_ref()
            } else {
                shares_identity || is_named && name == "name" && !same.is_empty()
            };
            is_alike.then(|| name.clone())
        };
        let Some((old, name)) = left
            .iter()
            .find_map(|at| Some((*at, difference(&matching.live[*at].row.fields)?)))
            .filter(|_| !row.fields.iter().any(|field| field.secret && !menu.is_secret(&field.name)))
        else {
            continue;
        };
        let live = &matching.live[old].row.fields;
        let fate = if is_removed[old] { "is removed" } else { "stays" };
        let message = format!(
            "the new {} `{}` differs only in `{name}` from `{}`, which {fate}",
            menu.path,
            label(menu, wanted),
            label(menu, live)
        );
        let was = live.get(&name).map_or("null".into(), |text| serde_json::Value::from(text.lossy()).to_string());
        warnings.push(
            Warning::new("SIMILAR_ROW", message, format!("To change that row instead, add `$was: {{{name}: {was}}}`."))
                .at(&row.place),
        );
    }
}
