//! The items of `checks` as written, before their expressions are evaluated.

use super::form::SelectorForm;
use super::menu::{menu_or_unknown, menu_path};
use super::reader::{Reader, flag, invalid, misshapen, unknown_key};
use crate::desired::expr::{Template, Tree};
use crate::error::{Result, Span, suggest};
use crate::yaml::{Entry, Node};

/// The key that says what kind of check it is, and the keys that only that kind takes.
const KINDS: [(&str, &[&str]); 4] = [
    ("standard", &[]),
    ("ping", &["from"]),
    ("resolve", &[]),
    ("menu", &["where", "expect", "count"]),
];
const COMMON_KEYS: [&str; 4] = ["name", "within", "$if", "$each"];
const KINDS_OF_CHECK: &str =
    "A check is `standard`, or a mapping with one of `ping`, `resolve` and `menu`.";

/// A single value that may hold expressions.
pub struct Setting {
    pub template: Template,
    pub place: Span,
}

pub struct CheckForm {
    pub place: Span,
    pub test: TestForm,
    pub name: Option<Setting>,
    pub within: Option<Setting>,
    pub condition: Option<Tree>,
    pub each: Option<Tree>,
}

pub enum TestForm {
    Standard,
    Ping {
        target: Setting,
        from: Option<Setting>,
    },
    Resolve(Setting),
    Rows {
        menu: Setting,
        pick: Option<SelectorForm>,
        expect: Option<SelectorForm>,
        count: Option<Setting>,
    },
}

fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    entries.iter().find(|entry| entry.key == key)
}

/// The entry that says what kind of check this is. Every other key must go with it.
fn kind_of<'a>(node: &Node, entries: &'a [Entry]) -> Result<&'a Entry> {
    let mut known = COMMON_KEYS.to_vec();
    let mut kind: Option<&Entry> = None;
    for (key, own_keys) in KINDS {
        let Some(entry) = find(entries, key) else {
            continue;
        };
        if let Some(Entry { key: other, .. }) = kind {
            let message = format!("one check cannot have both `{other}` and `{key}`");
            let remedy = "Make two checks of it, each with its own `-`.";
            return Err(invalid(&entry.place, message, remedy));
        }
        kind = Some(entry);
        known.push(key);
        known.extend(own_keys);
    }
    if kind.is_none() {
        for (key, own_keys) in KINDS {
            known.push(key);
            known.extend(own_keys);
        }
    }
    let mut keys = entries.iter();
    if let Some(stray) = keys.find(|entry| !known.contains(&entry.key.as_str())) {
        return Err(unknown_key(stray, &known));
    }
    kind.ok_or_else(|| {
        let message = "this check does not say what to look at";
        invalid(&node.place, message, KINDS_OF_CHECK)
    })
}

impl Reader {
    /// The value of the top-level key `checks`.
    pub fn checks(&mut self, entry: &Entry) -> Vec<CheckForm> {
        let Some(items) = entry.node.as_list() else {
            let remedy = "Start each check with `- `, or write `[standard]`.";
            self.problems.push(misshapen(entry, "a list", remedy));
            return Vec::new();
        };
        let mut checks = Vec::new();
        for item in items {
            let known_problems = self.problems.len();
            let check = self.check(item);
            if self.problems.len() == known_problems {
                checks.extend(check);
            }
        }
        checks
    }

    fn check(&mut self, node: &Node) -> Option<CheckForm> {
        let entries = node.as_map().unwrap_or_default();
        let test = if node.as_str() == Some("standard") {
            TestForm::Standard
        } else if node.as_map().is_some() {
            let kind = self.keep(kind_of(node, entries))?;
            self.test(kind, entries)?
        } else {
            let typed = node.as_str().unwrap_or_default();
            let remedy = suggest(typed, ["standard"], KINDS_OF_CHECK);
            return self.keep(Err(invalid(&node.place, "this is not a check", remedy)));
        };
        Some(CheckForm {
            place: node.place.clone(),
            test,
            name: self.setting(entries, "name"),
            within: self.setting(entries, "within"),
            condition: find(entries, "$if").and_then(|entry| self.computed(entry)),
            each: find(entries, "$each").and_then(|entry| self.computed(entry)),
        })
    }

    fn test(&mut self, kind: &Entry, entries: &[Entry]) -> Option<TestForm> {
        Some(match kind.key.as_str() {
            "standard" => {
                if !self.keep(flag(kind))? {
                    let message = "`standard: false` does not switch a check off";
                    let remedy = "Remove this check, or give it an `$if`.";
                    return self.keep(Err(invalid(&kind.place, message, remedy)));
                }
                TestForm::Standard
            }
            "ping" => TestForm::Ping {
                target: self.setting(entries, "ping")?,
                from: self.setting(entries, "from"),
            },
            "resolve" => TestForm::Resolve(self.setting(entries, "resolve")?),
            _ => {
                let menu = menu_or_unknown(&menu_path(kind.node.as_str().unwrap_or_default()));
                let mut selector = |key| {
                    let entry = find(entries, key)?;
                    self.selector(&entry.node, entry, &menu)
                };
                let (pick, expect) = (selector("where"), selector("expect"));
                TestForm::Rows {
                    menu: self.setting(entries, "menu")?,
                    pick,
                    expect,
                    count: self.setting(entries, "count"),
                }
            }
        })
    }

    fn setting(&mut self, entries: &[Entry], key: &str) -> Option<Setting> {
        let entry = find(entries, key)?;
        let place = entry.node.place.clone();
        let template = match entry.node.as_str() {
            Some(text) => Template::parse(text, &place, &mut self.compiler),
            None => Err(misshapen(
                entry,
                "a single value",
                "Write it after the colon. For several, write a check for each.",
            )),
        };
        Some(Setting {
            template: self.keep(template)?,
            place,
        })
    }
}
