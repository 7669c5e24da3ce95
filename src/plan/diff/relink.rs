//! Points rows at the row that takes another's place.
//!
//! RouterOS links by id. If the VLAN `uplink` is replaced by a bond called `uplink`, an address on it
//! still points at the VLAN, and must be written again although it reads the same.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::renames::Renames;
use crate::base::text::{Name, Text};
use crate::catalog::{CERTIFICATES, Field, Menu, MenuTrait};
use crate::model::{Fields, Id, Model, Row, Table, label};
use crate::plan::{Step, Verb};

/// Adds the steps for interfaces and certificates that are replaced under their name.
///
/// The user of an interface that `may_write` refuses gets none, and then stops the removal in rehearsal. The user of a
/// certificate always gets one: that is what a renewal is for.
pub fn successors(
    steps: &mut Vec<Step>,
    model: &Model,
    renames: &Renames,
    may_write: impl Fn(&Menu, &Fields) -> bool,
) {
    let mut links = links_to_replaced(steps, model, |menu| menu.is(MenuTrait::Interface));
    links.extend(links_to_replaced(steps, model, |menu| {
        menu.path == CERTIFICATES
    }));
    if links.is_empty() {
        return;
    }
    let mut steps_by_row: HashMap<(&Name, Id), Vec<&Step>> = HashMap::default();
    for step in steps.iter().filter(|step| step.writes()) {
        steps_by_row
            .entry((&step.menu.path, step.row.id))
            .or_default()
            .push(step);
    }
    let mut relinks = Vec::new();
    let mut seen = HashSet::default();
    for (table, row, field) in links {
        let (menu, name) = (table.menu(), &field.name);
        let mut own_steps = steps_by_row
            .get(&(&menu.path, row.id))
            .into_iter()
            .flatten();
        if row.fields.is_routers_own() || own_steps.any(|step| step.lets_go_of(name)) {
            continue;
        }
        let is_certificate = field.refers_to(CERTIFICATES);
        let renamed = renames.view(menu, row);
        if let Some(text) = renamed.fields.get(name)
            && (is_certificate || may_write(menu, &renamed.fields))
            && seen.insert((&menu.path, row.id, name))
        {
            let update = Step::update(
                menu,
                row,
                Fields::from([(name.clone(), text.clone())]),
                Vec::new(),
            );
            let referent = if is_certificate {
                "certificate"
            } else {
                "interface"
            };
            relinks.push(update.with_note(format!("to follow the {referent} that is replaced")));
        }
    }
    steps.append(&mut relinks);
}

/// The rows that name a row which one step removes and whose name another step takes, in menus that share their names.
fn links_to_replaced<'a>(
    steps: &[Step],
    model: &'a Model,
    is_among: fn(&Menu) -> bool,
) -> Vec<(&'a Table, &'a Arc<Row>, &'a Field)> {
    let candidates = steps.iter().filter(|step| is_among(&step.menu));
    let taken: HashSet<&Text> = candidates
        .clone()
        .filter_map(|step| step.names().1)
        .collect();
    let mut links = Vec::new();
    for step in candidates.filter(|step| step.verb == Verb::Remove) {
        if let (Some(name), _) = step.names()
            && taken.contains(name)
        {
            links.extend(model.referrers(&step.menu, name));
        }
    }
    links
}

/// Adds the steps for rows that show a dead link, such as `interface=*1A`, to a row that an undo brings back.
/// `links` gives the name of each such row by its old id.
pub fn restored(steps: &mut Vec<Step>, model: &Model, links: &Renames) {
    if links.is_empty() {
        return;
    }
    for table in model.tables() {
        for row in table.rows().filter(|row| !row.fields.is_routers_own()) {
            let Some(mut fields) = links.applied(table.menu(), &row.fields) else {
                continue;
            };
            fields.retain(|name, text| row.fields.get(name) != Some(text));
            let note = format!("relinks `{}`", label(table.menu(), &row.fields));
            steps.push(Step::update(table.menu(), row, fields, Vec::new()).with_note(note));
        }
    }
}
