//! What a row is called in plans and messages.

use std::fmt::Write;

use super::Fields;
use crate::base::text::Name;
use crate::catalog::{Kind, Menu, MenuTrait, Trait};

/// A row as an operator would name it: `lan`, `192.0.2.1/24 on lan`, `input: drop invalid`.
pub fn label(menu: &Menu, row: &Fields) -> String {
    const LONGEST: usize = 100;
    let show = |name: &str| {
        row.get(name)
            .filter(|text| !text.is_empty())
            .map(|text| menu.conceal(name, text).to_string())
    };
    if menu.kind == Kind::Settings {
        return String::new();
    }
    let mut label = if menu.key.len() > 2 {
        None
    } else {
        show("name").or_else(|| show("default-name"))
    }
    .unwrap_or_default();
    let is_named = !label.is_empty();
    // The first field counts even at its default, as the `0.0.0.0/0` of a default route does.
    let is_telling = |name: &Name| {
        menu.key.first() == Some(name)
            || menu.is_identity(name)
            || row.settings(menu).any(|(set, _)| set == name)
    };
    for (name, value) in menu
        .key
        .iter()
        .filter(|name| !is_named && is_telling(name))
        .filter_map(|name| Some((name, show(name)?)))
    {
        let joint = match name.as_str() {
            _ if label.is_empty() => "",
            "interface" | "server" | "bridge" => " on ",
            "list" | "routing-table" => " in ",
            "gateway" => " via ",
            _ => " ",
        };
        let _ = write!(label, "{joint}{value}");
    }
    if label.is_empty() && !menu.is(MenuTrait::Inspected) {
        let mut rest: Vec<&Name> = row
            .settings(menu)
            .map(|(name, _)| name)
            .filter(|name| {
                menu.field(name)
                    .is_some_and(|field| field.is_content() && !field.is(Trait::Private))
            })
            .collect();
        rest.sort_unstable();
        let rest = rest
            .into_iter()
            .filter(|name| Some(*name) != menu.group.as_ref() && *name != "action")
            .filter_map(|name| Some(format!("{name}={}", show(name)?)));
        let action = show("action").or_else(|| menu.field("action")?.default.clone());
        let content = show("comment")
            .unwrap_or_else(|| action.into_iter().chain(rest).collect::<Vec<_>>().join(" "));
        label = menu
            .group
            .as_ref()
            .and_then(|group| show(group))
            .map_or_else(|| content.clone(), |chain| format!("{chain}: {content}"));
    }
    if label.len() > LONGEST {
        label.truncate(label.floor_char_boundary(LONGEST));
        label.push_str("...");
    }
    label
}

/// ``/ip/address `192.0.2.1/24 on lan` ``, or the path alone for settings.
pub fn title(menu: &Menu, label: &str) -> String {
    if label.is_empty() {
        menu.path.to_string()
    } else {
        format!("{} `{label}`", menu.path)
    }
}
