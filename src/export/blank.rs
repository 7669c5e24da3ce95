//! The blank router on which an export is replayed. The export has the last word on which menus and fields exist.

use std::sync::Arc;

use indexmap::IndexMap;

use super::instruction::{Instruction, Verb};
use super::notes::Notes;
use crate::catalog::{self, INTERFACES, Kind, Menu, MenuTrait, Version};
use crate::model::Model;

/// The menus that `instructions` use, as a blank router has them.
pub fn model_for(
    instructions: &[Instruction],
    version: Version,
    is_verbose: bool,
    notes: &mut Notes,
) -> Model {
    let mut menus: IndexMap<&str, Arc<Menu>> = IndexMap::new();
    for instruction in instructions {
        // It takes the catalog to know which rows come with a menu, and to tell choices from defaults.
        let needs_catalog =
            instruction.pick.is_some() || (is_verbose && instruction.verb == Verb::Set);
        if needs_catalog && catalog::menu(&instruction.path).is_none() {
            continue;
        }
        let menu = menus
            .entry(&instruction.path)
            .or_insert_with(|| menu_for(instruction, version, notes));
        learn_fields(menu, instruction, version, notes);
    }
    let mut model = Model::new(version);
    if menus.values().any(|menu| menu.is(MenuTrait::Interface))
        && let Some(shared) = catalog::menu(INTERFACES)
    {
        model.insert_blank(shared);
    }
    for menu in menus.values() {
        model.insert_blank(menu);
    }
    model
}

/// Takes out the read-only fields that some releases export, such as `dynamic=no`. No router takes them back.
pub fn drop_state(instruction: &mut Instruction, notes: &mut Notes) {
    let Some(menu) = catalog::menu(&instruction.path) else {
        return;
    };
    let Instruction {
        fields,
        place,
        path,
        ..
    } = instruction;
    fields.retain(|name, text| {
        let says_nothing = text.is_empty() || text == "no";
        // `dynamic=yes` stays, since it marks the row as the router's own.
        if name == "dynamic" {
            return !says_nothing;
        }
        let is_state = menu.knows(name) && menu.field(name).is_none() && !menu.is_identity(name);
        if is_state && !says_nothing {
            notes.read_only(place, path, name);
        }
        !is_state
    });
}

/// The catalog's menu, or else one that takes this instruction.
fn menu_for(instruction: &Instruction, version: Version, notes: &mut Notes) -> Arc<Menu> {
    let Instruction {
        place, path, verb, ..
    } = instruction;
    if let Some(menu) = catalog::menu_in(path, version) {
        return menu;
    }
    notes.doubt(
        place,
        format!("the catalog lacks `{path}`, so it is taken as it stands"),
    );
    let kind = if *verb == Verb::Add {
        Kind::List
    } else {
        Kind::Settings
    };
    Arc::new(Menu::inspected(path, kind))
}

fn learn_fields(
    menu: &mut Arc<Menu>,
    instruction: &Instruction,
    version: Version,
    notes: &mut Notes,
) {
    let Instruction {
        place,
        path,
        fields,
        ..
    } = instruction;
    for (name, _) in fields.iter() {
        let field = menu.field(name);
        if field.is_some_and(|field| field.exists_in(version)) || menu.is_identity(name) {
            continue;
        }
        if field.is_none() && !menu.is(MenuTrait::Inspected) {
            notes.doubt(
                place,
                format!("the catalog lacks `{name}` of `{path}`, so it is taken as it stands"),
            );
        }
        Arc::make_mut(menu).learn_field(name);
    }
}
