//! RouterOS links by id. So when another row takes a row's place and name, those that name it must be written again.

use foldhash::{HashMap, HashSet};

use super::renames::Renames;
use crate::base::text::{Name, Text};
use crate::catalog::{Menu, MenuTrait};
use crate::model::{Fields, Id, Model, label};
use crate::plan::{Step, Verb};

/// For interfaces that are replaced under their name. A row that `may_write` refuses stops the removal in rehearsal.
pub(crate) fn successors(
    steps: &mut Vec<Step>,
    model: &Model,
    renames: &Renames,
    may_write: impl Fn(&Menu, &Fields) -> bool,
) {
    let interfaces = || {
        steps
            .iter()
            .filter(|step| step.menu.is(MenuTrait::Interface))
    };
    let taken: HashSet<&Text> = interfaces().filter_map(|step| step.names().1).collect();
    let removals = interfaces().filter(|step| step.verb == Verb::Remove);
    let replaced = removals.filter_map(|step| Some((step, *taken.get(step.names().0?)?)));
    let links: Vec<_> = replaced
        .flat_map(|(step, name)| model.referrers(&step.menu, name))
        .collect();
    let mut own: HashMap<(&Name, Id), Vec<&Step>> = HashMap::default();
    for step in steps
        .iter()
        .filter(|step| !links.is_empty() && step.writes())
    {
        own.entry((&step.menu.path, step.row.id))
            .or_default()
            .push(step);
    }
    let (mut relinks, mut seen) = (Vec::new(), HashSet::default());
    for (table, row, field) in links {
        let (menu, name) = (table.menu(), &field.name);
        let own = own
            .get(&(&menu.path, row.id))
            .map_or(&[][..], Vec::as_slice);
        let renamed = renames.view(menu, row);
        if let Some(text) = renamed.fields.get(name)
            && !row.fields.is_routers_own()
            && !own.iter().any(|step| step.lets_go_of(name))
            && may_write(menu, &renamed.fields)
            && seen.insert((&menu.path, row.id, name))
        {
            let update = Step::update(
                menu,
                row,
                Fields::from([(name.clone(), text.clone())]),
                Vec::new(),
            );
            relinks.push(update.with_note("to follow the interface that is replaced"));
        }
    }
    steps.append(&mut relinks);
}

/// For rows that show a dead link. `links` gives the name of each row that comes back, by its old id.
pub(crate) fn restored(steps: &mut Vec<Step>, model: &Model, links: &Renames) {
    for table in model.tables().filter(|_| !links.is_empty()) {
        for (row, linked) in table
            .rows()
            .filter(|row| !row.fields.is_routers_own())
            .filter_map(|row| Some((row, links.applied(table.menu(), &row.fields)?)))
        {
            let fields = linked
                .into_iter()
                .filter(|(name, text)| row.fields.get(name) != Some(text))
                .collect();
            let note = Some(format!("relinks `{}`", label(table.menu(), &row.fields)));
            let mut step = Step::update(table.menu(), row, fields, Vec::new());
            step.view.note = note;
            steps.push(step);
        }
    }
}
