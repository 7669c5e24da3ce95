//! The environment variables that stand for secrets in an import, which is likely to be committed.

use bstr::ByteSlice;
use foldhash::HashSet;
use sha2::{Digest, Sha256};

use crate::base::text::Text;
use crate::catalog::{Field, Menu, Type};
use crate::desired::expr::{ESCAPED_OPEN, OPEN};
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
    // Other rows may refer to a name, so it stays whole.
    let is_name = name == "name" || menu.key.iter().any(|key| key == name);
    let is_free_text = menu
        .field(name)
        .is_some_and(|field| field.kind == Type::String && field.defines.is_none());
    if is_free_text && !is_name {
        marked.hiding(scanner::find_in_prose(text.as_bytes()))
    } else {
        marked
    }
}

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

fn prefix_of(router: &str) -> String {
    let mut prefix = upper_snake_case(router);
    // `edge-1`, `edge_1` and `Edge.1` are three routers, so all but the first get a mark.
    if prefix.to_ascii_lowercase().replace('_', "-") != router {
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

    pub fn release_those_in(&mut self, text: &str) {
        for word in words(text) {
            self.taken.remove(word);
        }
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
        let key = if row.has("name") {
            vec!["name".into()]
        } else {
            menu.key.clone()
        };
        for name in &key {
            match row.get(name) {
                Some(text) if !menu.conceal(name, text).has_secret() => {
                    words.push(text.to_string())
                }
                _ => {}
            }
        }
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
    /// `None` if the text is not UTF-8, since `{hex:}` cannot hold an expression.
    pub fn for_parts(
        &mut self,
        menu: &Menu,
        row: &Fields,
        field: &Field,
        text: &Text,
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
            let name = names
                .entry(whole.get(range.clone())?)
                .or_insert_with(|| self.name(menu, row, field, Some(&text.slice(range.clone()))));
            written.push_str(&format!("{OPEN} env(\"{name}\", optional=true) }}}}"));
            copied = range.end;
        }
        written.push_str(&whole.get(copied..)?.replace(OPEN, ESCAPED_OPEN));
        Some((Item::Text(written), names.into_values().collect()))
    }
}
