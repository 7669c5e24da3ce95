//! Whether two declarations are of one row, and whether they agree.

use crate::base::text::{Name, Text};
use crate::catalog::{Kind, Menu, MenuTrait};
use crate::desired::{Declared, DesiredRow, Wanted};
use crate::error::Span;
use crate::model::{Fields, UniqueKeys, identity};

/// The fields that say which row `row` is; `None` if only its whole content does.
pub fn key_fields(menu: &Menu, row: &Fields) -> Option<Vec<Name>> {
    let factory_field = identity::factory_field(menu, row);
    if factory_field == Some("default-name") {
        return Some(vec!["default-name".into()]);
    }
    // Several stock rows of one menu can say `default`, so a key is the better guide.
    let is_declared = |name: &Name| row.get(name).is_some();
    if menu.key.iter().any(is_declared) {
        return Some(menu.key.clone());
    }
    if let Some(key) = menu
        .other_keys
        .iter()
        .find(|key| key.first().is_some_and(is_declared))
    {
        return Some(key.clone());
    }
    if let Some(field) = factory_field {
        return Some(vec![field.into()]);
    }
    (menu.is(MenuTrait::Inspected) && row.get("name").is_some()).then(|| vec!["name".into()])
}

pub fn has_key(menu: &Menu, row: &DesiredRow) -> bool {
    key_fields(menu, &row.values()).is_some()
}

/// Equal for declarations of the same row. `None` where an optional secret that is not set hides that.
pub fn identity_of(menu: &Menu, row: &DesiredRow) -> Option<Text> {
    let values = row.values();
    let names = key_fields(menu, &values).unwrap_or_else(|| {
        let mut names: Vec<Name> = row.fields.iter().map(|field| field.name.clone()).collect();
        names.sort_unstable();
        names
    });
    let mut bytes = identity::of_fields(menu, &values, &names);
    for name in &names {
        let source = menu.source_of(name).map_or(name, |field| &field.name);
        if row
            .get(source)
            .is_some_and(|field| matches!(field.value, Wanted::Withheld { .. }))
        {
            return None;
        }
        // `name: a` and `comment: a` are different rows.
        bytes.extend_from_slice(name.as_bytes());
        bytes.push(0);
    }
    Some(bytes.into())
}

/// Whether the router could not hold both of two rows that have the same identity.
pub fn must_be_one(menu: &Menu, first: &DesiredRow, second: &DesiredRow) -> bool {
    let values = second.values();
    if menu.kind == Kind::Fixed || identity::factory_field(menu, &values).is_some() {
        return true;
    }
    if key_fields(menu, &values).is_none() {
        return false;
    }
    let held = UniqueKeys::for_row(menu, &first.values()).holds;
    UniqueKeys::for_row(menu, &values).needs.iter().any(|key| {
        let is_certain =
            key.scope != menu.path || menu.unique.get(key.rule).is_some_and(|rule| !rule.guessed);
        is_certain && held.contains(key)
    })
}

/// The first thing that two declarations both give, and give differently.
pub struct Disagreement<'a> {
    pub about: &'a str,
    pub earlier: &'a Span,
    pub later: &'a Span,
}

pub fn disagreement<'a>(
    menu: &Menu,
    earlier: &'a DesiredRow,
    later: &'a DesiredRow,
) -> Option<Disagreement<'a>> {
    for field in &later.fields {
        if let Some(other) = earlier.get(&field.name)
            && !agree(menu, field, other)
        {
            return Some(Disagreement {
                about: &field.name,
                earlier: &other.value_place,
                later: &field.value_place,
            });
        }
    }
    if let (Some(one), Some(other)) = (&earlier.issuance, &later.issuance)
        && one != other
    {
        return Some(Disagreement {
            about: if later.import().is_some() {
                "$import"
            } else {
                "$sign"
            },
            earlier: &earlier.place,
            later: &later.place,
        });
    }
    let selectors = [
        ("$was", &earlier.was, &later.was),
        ("$before", &earlier.before, &later.before),
        ("$after", &earlier.after, &later.after),
    ];
    for (about, earlier, later) in selectors {
        if let (Some(earlier), Some(later)) = (earlier, later)
            && !later.says_the_same(earlier)
        {
            return Some(Disagreement {
                about,
                earlier: &earlier.place,
                later: &later.place,
            });
        }
    }
    None
}

fn agree(menu: &Menu, one: &Declared, other: &Declared) -> bool {
    match (&one.value, &other.value) {
        (Wanted::Text(a), Wanted::Text(b)) => {
            menu.canonical(&one.name, a) == menu.canonical(&one.name, b)
        }
        (a, b) => a == b,
    }
}

/// Later fields win; the row keeps its place in the list.
pub fn absorb(kept: &mut DesiredRow, later: DesiredRow) {
    kept.merged_from.push(later.place);
    kept.keep.extend(later.keep);
    for field in later.fields {
        match kept
            .fields
            .iter_mut()
            .find(|known| known.name == field.name)
        {
            Some(known) => {
                kept.restated.push(field.name.clone());
                // Repeating a secret's value in the clear does not lift its marks.
                if field.secret || !known.secret || known.value != field.value {
                    *known = field;
                }
            }
            None => kept.fields.push(field),
        }
    }
    kept.replaces |= later.replaces;
    if later.issuance.is_some() {
        kept.issuance = later.issuance;
    }
    if later.was.is_some() || later.is_new {
        kept.was = later.was;
        kept.is_new = later.is_new;
    }
    if later.before.is_some() || later.after.is_some() {
        kept.before = later.before;
        kept.after = later.after;
    }
}
