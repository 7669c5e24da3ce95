//! The step for a declared row that the router does not have.

use super::matching::Matching;
use super::position::DeclaredIdx;
use crate::base::text::{Name, Text};
use crate::catalog::{Menu, Version};
use crate::desired::{Declared, DesiredRow, Wanted};
use crate::error::{Code, Error};
use crate::model::Id;
use crate::plan::Step;
use crate::plan::check::against_catalog;
use crate::plan::edit::Edit;
use crate::plan::report::messages::listed;

/// The step has no id yet.
pub fn step(matching: &Matching, declared: DeclaredIdx, version: Version) -> Step {
    let (menu, row) = (matching.menu, matching.row(declared));
    let mut fields = Edit::for_new_row(menu, matching.wanted[declared].iter());
    // A declared row is meant to work, but a new PPPoE client, say, starts disabled.
    if fields.canonical(menu, "disabled") == "true" && !fields.has("disabled") {
        fields.set("disabled", "no");
    }
    let mut step = Step::create(menu, Id::NONE, fields);

    let factory_identity = row
        .fields
        .iter()
        .find(|field| menu.is_identity(&field.name));
    if factory_identity.is_some() || !menu.takes_new_rows() {
        return step.failing(no_such_row(matching, row, factory_identity));
    }
    if let Some(error) = empty_name(menu, row) {
        return step.failing(error);
    }
    let mut problems: Vec<Error> = row
        .fields
        .iter()
        .filter_map(|field| missing_secret(menu, field))
        .collect();
    // A field with no value is not sent, so rehearsal would not notice a typo in its name.
    for field in row.fields.iter().filter(|field| field.text().is_none()) {
        problems.extend(against_catalog::unknown_field(menu, field, Some(version)));
    }
    step.error = Error::all(problems).err();
    step
}

fn empty_name(menu: &Menu, row: &DesiredRow) -> Option<Error> {
    let name = row.get("name")?;
    if menu.key != ["name"] || !name.text()?.is_empty() {
        return None;
    }
    let remedy = "Give the row a name, or no later plan could find it.";
    Some(against_catalog::bad_value(menu, "name", name.text(), remedy).at(&name.value_place))
}

/// An optional secret can be left to the router only if the router has the row.
fn missing_secret(menu: &Menu, field: &Declared) -> Option<Error> {
    let Wanted::Withheld { variable, .. } = &field.value else {
        return None;
    };
    let message = format!(
        "a new row in {} needs its `{}`, but `{variable}` is not set",
        menu.path, field.name
    );
    let remedy = format!("Set `{variable}`, or remove the field.");
    Some(Error::new(Code::MissingSecret, message, remedy).at(&field.value_place))
}

/// The refusal for a row that can only be changed, such as a port, and is not there.
fn no_such_row(
    matching: &Matching,
    row: &DesiredRow,
    factory_identity: Option<&Declared>,
) -> Error {
    let menu = matching.menu;
    let naming_field = factory_identity.or_else(|| row.get("name"));
    let Some((field, wanted)) = naming_field.and_then(|field| Some((field, field.text()?))) else {
        let key = menu.key.first().map_or("$was", Name::as_str);
        let message = format!(
            "{} takes no new rows, and none of its rows fits this one",
            menu.path
        );
        return Error::new(
            Code::RowNotFound,
            message,
            format!("Say which row you mean, by `{key}`."),
        )
        .at(&row.place);
    };
    let present = matching
        .live
        .values()
        .filter_map(|live| live.row.fields.get(&field.name));
    let present: Vec<String> = present.map(Text::to_string).collect();
    let remedy = if present.is_empty() {
        "This router has none.".to_owned()
    } else {
        format!("It has {}.", listed(&present, present.len()))
    };
    let message = format!(
        "{} has no row with `{}={wanted}`, and none can be added",
        menu.path, field.name
    );
    Error::new(Code::RowNotFound, message, remedy).at(&field.value_place)
}
