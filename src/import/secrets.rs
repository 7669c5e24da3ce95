//! The environment variables that stand for secrets in an import, which is likely to be committed.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;
use sha2::{Digest, Sha256};

use crate::base::text::{Name, Text};
use crate::catalog::{Field, Menu, Trait, Type};
use crate::desired::expr::{ESCAPED_OPEN, OPEN};
use crate::desired::is_hidden;
use crate::model::{Fields, MASK};
use crate::rsc::scanner;
use crate::yaml::Item;

/// `text` with the parts marked that an import replaces. A script gets LF for CRLF.
///
/// While a variable is not set, the planner finds the router's part by the same rule.
pub fn with_likely_secrets(menu: &Menu, name: &str, text: &Text) -> Text {
    let text = text.exposed();
    if menu.is_script(name) {
        let script = Text::from(text.as_bytes().replace("\r\n", "\n"));
        return script.hiding(scanner::find(script.as_bytes()));
    }
    let marked = menu.conceal(name, &text);
    if is_prose(menu, name) {
        marked.hiding(scanner::find_in_prose(text.as_bytes()))
    } else {
        marked
    }
}

/// Whether a field holds free text, such as a comment. A name is none, since other rows may refer to it.
pub fn is_prose(menu: &Menu, name: &str) -> bool {
    let is_name = name == "name" || menu.key.iter().any(|key| key == name);
    let is_free = |field: &Field| field.kind == Type::String && field.defines.is_none();
    !is_name && menu.field(name).is_some_and(is_free)
}

/// As [`with_likely_secrets`], and with what is marked in `text` already, such as a secret that the files have elsewhere.
pub fn with_all_secrets(menu: &Menu, name: &str, text: &Text) -> Text {
    let likely = with_likely_secrets(menu, name, text);
    if !menu.is_script(name) {
        return likely.hiding(text.secret_ranges().iter().cloned());
    }
    // A word that holds a secret may be its successor, as `winter2` is of `winter`.
    let script = likely.as_bytes();
    let mut words = Vec::new();
    for part in text.secret_parts() {
        let part = part.replace("\r\n", "\n");
        for at in script.find_iter(&part) {
            let after = &script[at + part.len()..];
            let start = script[..at]
                .rfind_byteset(" \t\n\"'\\/?&@,;[({=:$")
                .map_or(0, |it| it + 1);
            words.push(
                start..at + part.len() + after.find_byteset(WORD_ENDS).unwrap_or(after.len()),
            );
        }
    }
    likely.hiding(words)
}

/// What ends a secret that is in no quotes of its own.
pub const WORD_ENDS: &str = " \t\n\"'\\/?&@,;])}";

/// A secret that an import has replaced by a variable.
#[derive(Debug)]
pub struct LeftOut {
    pub variable: String,
    /// `None` if the router or the export does not show it.
    pub value: Option<Text>,
}

/// Hands out names such as `EDGE_01_PPPOE_CLIENT_ISP_PASSWORD`, each once.
pub struct Variables {
    /// Stands for the router, so that the imports of several can share one environment.
    prefix: String,
    taken: HashSet<String>,
    pub left_out: Vec<LeftOut>,
}

/// `text` as upper-case words with `_` between them.
fn upper_snake_case(text: &str) -> String {
    let words: Vec<_> = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("_").to_ascii_uppercase()
}

/// The stretches of `text` that could be the name of a variable.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// Whether `text` is the one spelling, such as `edge-1`, that its upper-case words stand for without a mark.
fn survives_in_a_name(text: &str) -> bool {
    upper_snake_case(text)
        .to_ascii_lowercase()
        .replace('_', "-")
        == text
}

/// What stands for a row in the names of its variables. It depends on that row alone: were rows numbered, a new one
/// would get the variable, and so the password, of one that was removed.
fn words_for(menu: &Menu, row: &Fields) -> Vec<String> {
    let by_name = ["name".into()];
    let key: &[Name] = if row.has("name") { &by_name } else { &menu.key };
    let values = key
        .iter()
        .filter_map(|name| Some(menu.conceal(name, row.get(name)?)));
    let mut words: Vec<String> = values
        .filter(|it| !it.has_secret())
        .map(|it| it.to_string())
        .collect();
    let mut telling: Vec<(&Name, &Text)> = row.settings(menu).collect();
    if words.is_empty() {
        telling.retain(|(name, _)| *name != "disabled" && !menu.field_is(name, Trait::Generated));
    } else {
        let is_part_of_key = key.iter().all(|name| menu.key.contains(name));
        telling
            .retain(|(name, _)| key.contains(name) || (is_part_of_key && menu.key.contains(name)));
    }
    let is_told = match &words[..] {
        [] => row.is_stock(menu),
        [word] => survives_in_a_name(word) && telling.len() <= 1,
        _ => false,
    };
    if !is_told {
        telling.sort_unstable();
        let mut digest = Sha256::new();
        // A digest of a secret could be searched for it.
        for (name, text) in telling {
            if !text.has_secret()
                && !is_hidden(menu, name)
                && !with_likely_secrets(menu, name, text).has_secret()
            {
                digest.update(
                    [
                        name.as_bytes(),
                        b"=",
                        row.canonical(menu, name).as_bytes(),
                        b"\0",
                    ]
                    .concat(),
                );
            }
        }
        words.push(hex::encode(&digest.finalize()[..4]));
    }
    words
}

fn prefix_of(router: &str) -> String {
    let mut prefix = upper_snake_case(router);
    // `edge-1`, `edge_1` and `Edge.1` are three routers, so all but the first get a mark.
    if !survives_in_a_name(router) {
        prefix = upper_snake_case(&format!(
            "{prefix} {}",
            hex::encode(&Sha256::digest(router)[..2])
        ));
    }
    // A shell takes no name that starts with a digit, and a state none of mikromcp's own.
    if prefix.starts_with(|c: char| c.is_ascii_digit()) || prefix.starts_with("MIKROMCP") {
        prefix.insert_str(0, "ROUTER_");
    }
    prefix
}

impl Variables {
    pub fn new(router: Option<&str>) -> Self {
        Self {
            prefix: router.map(prefix_of).unwrap_or_default(),
            taken: HashSet::default(),
            left_out: Vec::new(),
        }
    }

    pub fn reserve_those_in(&mut self, text: &str) {
        let ours = words(text).filter(|word| word.starts_with(&self.prefix));
        self.taken.extend(ours.map(String::from));
    }

    pub fn is_empty(&self) -> bool {
        self.taken.is_empty()
    }

    /// Not from the row's label: people set these variables, so their names must not follow its wording.
    fn name(&mut self, menu: &Menu, row: &Fields, field: &Field, value: Option<&Text>) -> String {
        let area = menu
            .path
            .trim_start_matches("/interface/")
            .trim_start_matches("/ip/")
            .trim_start_matches("/system/");
        let mut words = vec![self.prefix.clone(), area.to_owned()];
        words.extend(words_for(menu, row));
        words.push(field.name.to_string());
        let stem = upper_snake_case(&words.join(" "));
        let stem = stem.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let mut name = stem.to_owned();
        let mut number = 1;
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        self.left_out.push(LeftOut {
            variable: name.clone(),
            value: value.filter(|value| **value != MASK).map(Text::as_secret),
        });
        name
    }

    /// A reference for the whole value. It plans empty while its variable is not set.
    pub fn for_whole(&mut self, menu: &Menu, row: &Fields, field: &Field) -> Item {
        Item::Map(vec![
            (
                "env".into(),
                Item::Text(self.name(menu, row, field, row.get(&field.name))),
            ),
            ("optional".into(), "true".into()),
        ])
    }

    /// `text` with a variable for each of its secret parts, and the names of those. A secret that occurs twice has one.
    /// A part that is among the `given` gets that expression instead.
    /// `None` if the text is not UTF-8, since `{hex:}` cannot hold an expression.
    pub fn for_parts(
        &mut self,
        menu: &Menu,
        row: &Fields,
        field: &Field,
        text: &Text,
        given: &[(Range<usize>, String)],
    ) -> Option<(Item, Vec<String>)> {
        let whole = text.as_str()?;
        let mut written = String::new();
        let mut copied = 0;
        let mut names = indexmap::IndexMap::new();
        for range in text.secret_ranges() {
            let before = whole.get(copied..range.start)?.replace(OPEN, ESCAPED_OPEN);
            // A `$` right before the expression would escape it.
            let kept = before.trim_end_matches('$');
            written.push_str(kept);
            if kept.len() < before.len() {
                written.push_str(&format!("{OPEN} \"{}\" }}}}", &before[kept.len()..]));
            }
            let part = whole.get(range.clone())?;
            let here = given.iter().find(|(place, _)| place == range);
            let elsewhere = || {
                given
                    .iter()
                    .find(|(place, _)| whole.get(place.clone()) == Some(part))
            };
            let expression = if let Some((_, expression)) = here.or_else(elsewhere) {
                expression.clone()
            } else {
                let name = names.entry(part).or_insert_with(|| {
                    self.name(menu, row, field, Some(&text.slice(range.clone())))
                });
                format!("env(\"{name}\", optional=true)")
            };
            written.push_str(&format!("{OPEN} {expression} }}}}"));
            copied = range.end;
        }
        written.push_str(&whole.get(copied..)?.replace(OPEN, ESCAPED_OPEN));
        Some((Item::Text(written), names.into_values().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_depends_on_its_row_alone() {
        let mut names = Vec::new();
        for (path, field, by, values) in [
            (
                "/ppp/secret",
                "password",
                "name",
                &["a-b", "a_b", "a.b", "A-B", "Иван", "Анна"][..],
            ),
            ("/radius", "secret", "address", &["192.0.2.1", "192.0.2.2"]),
            (
                "/snmp/community",
                "name",
                "addresses",
                &["192.0.2.0/24", "10.0.0.0/8"],
            ),
        ] {
            let menu = crate::catalog::menu(path).unwrap();
            for value in values {
                let name = |secret| {
                    let row = Fields::from([(by, *value), (field, secret)]);
                    Variables::new(Some("r1")).name(menu, &row, menu.field(field).unwrap(), None)
                };
                assert_eq!(name("one"), name("two"));
                assert!(!names.contains(&name("one")), "{value}");
                names.push(name("one"));
            }
        }
        let in_cp1251 = |name: &[u8]| {
            words_for(
                crate::catalog::menu("/ppp/secret").unwrap(),
                &Fields::from([("name", name)]),
            )
        };
        assert_ne!(in_cp1251(b"\xC8").last(), in_cp1251(b"\xC0").last());
        // People have set these, so they must never change.
        insta::assert_snapshot!(names.join("\n"), @"
        R1_PPP_SECRET_A_B_PASSWORD
        R1_PPP_SECRET_A_B_79B78655_PASSWORD
        R1_PPP_SECRET_A_B_ED5B80F7_PASSWORD
        R1_PPP_SECRET_A_B_5F2CAED1_PASSWORD
        R1_PPP_SECRET_B670A1F8_PASSWORD
        R1_PPP_SECRET_06377130_PASSWORD
        R1_RADIUS_CF92F48E_SECRET
        R1_RADIUS_C843F8DC_SECRET
        R1_SNMP_COMMUNITY_78091EC2_NAME
        R1_SNMP_COMMUNITY_83734A34_NAME
        ");
    }
}
