//! Interfaces that are replaced by one of another type under the same name.
//!
//! RouterOS links by id, so each row that names the old one must be written again, with the same text.

use foldhash::{HashMap, HashSet};

use super::{Step, Verb};
use crate::catalog::{Menu, MenuTrait};
use crate::model::{Fields, Id, Model};
use crate::text::{Name, Text};

/// Adds those writes, for the rows that `may_write` allows. Any other row stops the removal in rehearsal.
pub(super) fn relink(steps: &mut Vec<Step>, model: &Model, may_write: impl Fn(&Menu, &Fields) -> bool) {
    let interfaces = || steps.iter().filter(|step| step.menu.is(MenuTrait::Interface));
    let taken: HashSet<&Text> = interfaces().filter_map(|step| step.names().1).collect();
    let removals = interfaces().filter(|step| step.verb == Verb::Remove);
    let replaced = removals.filter_map(|step| Some((step, *taken.get(step.names().0?)?)));
    let links: Vec<_> = replaced.flat_map(|(step, name)| model.referrers(&step.menu, name)).collect();
    let mut own: HashMap<(&Name, Id), Vec<&Step>> = HashMap::default();
    for step in steps.iter().filter(|step| !links.is_empty() && step.op.is_some()) {
        own.entry((&step.menu.path, step.id)).or_default().push(step);
    }
    let (mut relinks, mut seen) = (Vec::new(), HashSet::default());
    for (table, row, field) in links {
        let (menu, name) = (table.menu(), &field.name);
        let own = own.get(&(&menu.path, row.id)).map_or(&[][..], Vec::as_slice);
        let lets_go = |step: &&Step| step.verb == Verb::Remove || step.changed().any(|changed| changed == name);
        if let Some(text) = row.fields.get(name)
            && !row.fields.is_routers_own()
            && !own.iter().any(lets_go)
            && may_write(menu, &row.fields)
            && seen.insert((&menu.path, row.id, name))
        {
            let update = Step::update(menu, row, Fields::from([(name.clone(), text.clone())]), Vec::new());
            relinks.push(Step { note: Some("to follow the interface that is replaced".into()), ..update });
        }
    }
    steps.append(&mut relinks);
}
