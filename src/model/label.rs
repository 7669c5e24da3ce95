//! What a row is called in plans and messages.

use super::Fields;
use crate::base::text::Name;
use crate::catalog::{Kind, Menu, MenuTrait, Trait};
use crate::rsc::scanner;

/// A row as an operator would name it: `lan`, `192.0.2.1/24 on lan`, `input: drop invalid`.
pub fn label(menu: &Menu, row: &Fields) -> String {
    const LONGEST: usize = 100;
    if menu.kind == Kind::Settings {
        return String::new();
    }
    let mut label = by_name(menu, row).unwrap_or_else(|| by_key(menu, row));
    if label.is_empty() && !menu.is(MenuTrait::Inspected) {
        label = by_content(menu, row);
    }
    if label.len() > LONGEST {
        label.truncate(label.floor_char_boundary(LONGEST));
        label.push_str("...");
    }
    label
}

/// A value that is there, with its secrets hidden.
fn shown(menu: &Menu, row: &Fields, name: &str) -> Option<String> {
    let text = row.get(name).filter(|text| !text.is_empty())?;
    let mut text = menu.conceal(name, text);
    // A rule goes by its comment, and people note passwords there.
    if name == "comment" {
        text = text.hiding(scanner::find_in_prose(text.as_bytes()));
    }
    Some(text.to_string())
}

/// Where the key has many fields, as for a DNS record, the name alone would not tell rows apart.
fn by_name(menu: &Menu, row: &Fields) -> Option<String> {
    if menu.key.len() > 2 {
        return None;
    }
    shown(menu, row, "name").or_else(|| shown(menu, row, "default-name"))
}

/// `192.0.2.1/24 on lan`.
fn by_key(menu: &Menu, row: &Fields) -> String {
    let mut label = String::new();
    for (number, name) in menu.key.iter().enumerate() {
        // The first field counts even at its default, as the `0.0.0.0/0` of a default route does.
        let is_telling =
            number == 0 || menu.is_identity(name) || row.settings(menu).any(|(set, _)| set == name);
        if is_telling && let Some(value) = shown(menu, row, name) {
            label.push_str(match name.as_str() {
                _ if label.is_empty() => "",
                "interface" | "server" | "bridge" => " on ",
                "list" | "routing-table" => " in ",
                "gateway" => " via ",
                _ => " ",
            });
            label.push_str(&value);
        }
    }
    label
}

/// `input: allow ssh` for a rule with a comment, and `input: accept dst-port=22` for one without.
fn by_content(menu: &Menu, row: &Fields) -> String {
    let content = shown(menu, row, "comment").unwrap_or_else(|| action_and_settings(menu, row));
    match menu
        .group
        .as_ref()
        .and_then(|group| shown(menu, row, group))
    {
        Some(chain) => format!("{chain}: {content}"),
        None => content,
    }
}

fn action_and_settings(menu: &Menu, row: &Fields) -> String {
    let mut names: Vec<&Name> = row.settings(menu).map(|(name, _)| name).collect();
    names.retain(|name| {
        menu.field(name)
            .is_some_and(|field| field.is_content() && !field.is(Trait::Private))
    });
    names.retain(|name| Some(*name) != menu.group.as_ref() && *name != "action");
    names.sort_unstable();
    let action = shown(menu, row, "action").or_else(|| menu.field("action")?.default.clone());
    let mut words = Vec::from_iter(action);
    for name in names {
        if let Some(value) = shown(menu, row, name) {
            words.push(format!("{name}={value}"));
        }
    }
    words.join(" ")
}

/// ``/ip/address `192.0.2.1/24 on lan` ``, or the path alone for settings.
pub fn title(menu: &Menu, label: &str) -> String {
    if label.is_empty() {
        menu.path.to_string()
    } else {
        format!("{} `{label}`", menu.path)
    }
}
