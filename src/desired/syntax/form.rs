//! Rows and selectors as written, before their expressions are evaluated.

use std::sync::OnceLock;

use super::issuance::{CERTIFICATE_KEYS, IssuanceForm};
use super::reader::{Reader, flag, invalid, misshapen, unknown_key};
use super::secret::Secret;
use crate::base::text::{Name, Text};
use crate::catalog::{Menu, Trait};
use crate::desired::KeptField;
use crate::desired::expr::{Template, Tree, has_expression};
use crate::error::{Result, Span, suggest};
use crate::yaml::{Entry, Node, Value};

pub fn row_keys(is_settings: bool) -> &'static [&'static str] {
    if is_settings {
        &["$if", "$override", "$keep"]
    } else {
        &[
            "$if",
            "$override",
            "$keep",
            "$each",
            "$absent",
            "$was",
            "$before",
            "$after",
            "$replace",
        ]
    }
}

/// A key that is more than a name, such as a pasted `password=x comment="a: b"`. It may hold a secret.
pub fn is_phrase(key: &str) -> bool {
    key.contains([' ', '=', ':'])
}

/// `password: [Zq7]` or `comment: [WAN]`, where the brackets were meant as a part of the text.
fn is_bracketed_text(entry: &Entry, menu: &Menu) -> bool {
    let (Some(items), Some(field)) = (entry.node.as_list(), menu.field(&entry.key)) else {
        return false;
    };
    if field.is(Trait::Secret) {
        !field.is_multiple()
    } else {
        entry.key == "comment" && items.len() == 1
    }
}

pub struct RowForm {
    pub place: Span,
    pub fields: Vec<FieldForm>,
    /// Most rows have none.
    pub directives: Option<Box<Directives>>,
    /// Worked out once for the fleet. `None` if it can differ from router to router.
    pub identity: Option<OnceLock<Option<Text>>>,
}

#[derive(Default)]
pub struct Directives {
    pub each: Option<(Span, Tree)>,
    pub condition: Option<Tree>,
    pub absent: Option<Tree>,
    pub overrides: bool,
    pub keep: Vec<KeptField>,
    pub was: Option<SelectorForm>,
    /// `$was: null`.
    pub is_new: bool,
    pub before: Option<SelectorForm>,
    pub after: Option<SelectorForm>,
    pub replaces: bool,
    pub issuance: Option<IssuanceForm>,
}

pub struct SelectorForm {
    pub place: Span,
    pub terms: Vec<FieldForm>,
}

pub struct FieldForm {
    pub name: Name,
    pub name_place: Span,
    pub value_place: Span,
    pub given: Given,
}

pub enum Given {
    Text(Template),
    Unset,
    List(Vec<Given>),
    Secret(Box<Secret>),
}

impl Reader {
    pub fn row(&mut self, node: &Node, menu: &Menu, is_settings: bool) -> Option<RowForm> {
        let Some(entries) = node.as_map() else {
            let message = format!("a row is a mapping of fields, not {}", node.kind());
            return self.keep(Err(invalid(
                &node.place,
                message,
                "Write it as in `- {name: lan, mtu: 1500}`.",
            )));
        };
        let known = self.problems.len();
        let (mut fields, mut directives) = (Vec::with_capacity(entries.len()), None);
        for entry in entries {
            if entry.key.starts_with('$') {
                let keys = row_keys(is_settings);
                self.directive(
                    entry,
                    keys,
                    directives.get_or_insert_with(Box::default),
                    menu,
                );
            } else if is_bracketed_text(entry, menu) {
                let message = format!(
                    "YAML reads this `{}` as a list, and drops its brackets",
                    entry.key
                );
                self.problems.push(invalid(
                    &entry.place,
                    message,
                    "Put the whole value in quotes.",
                ));
            } else {
                fields.extend(self.field(entry, menu));
            }
        }
        // Half a row would only cause further, misleading problems.
        if self.problems.len() > known {
            return None;
        }
        if fields.is_empty() && !is_settings {
            return self.keep(Err(invalid(
                &node.place,
                "the row has no fields",
                "Give it some, or remove it.",
            )));
        }
        let is_fixed = |field: &FieldForm| !matches!(field.given, Given::Secret(_));
        let identity = (fields.iter().all(is_fixed) && !has_expression(node)).then(OnceLock::new);
        Some(RowForm {
            place: node.place.clone(),
            fields,
            directives,
            identity,
        })
    }

    fn directive(
        &mut self,
        entry: &Entry,
        keys: &[&str],
        directives: &mut Directives,
        menu: &Menu,
    ) {
        let node = &entry.node;
        match entry.key.as_str() {
            key if CERTIFICATE_KEYS.contains(&key) && directives.issuance.is_some() => {
                let message = "a certificate is either imported or signed";
                self.problems.push(invalid(
                    &entry.place,
                    message,
                    "Remove `$import` or `$sign`.",
                ));
            }
            key if CERTIFICATE_KEYS.contains(&key) => {
                let issuance = self.issuance(entry, menu);
                directives.issuance = self.keep(issuance);
            }
            key if !keys.contains(&key) => self.problems.push(unknown_key(entry, keys)),
            "$each" => {
                directives.each = self.computed(entry).map(|tree| (node.place.clone(), tree))
            }
            "$if" => directives.condition = self.computed(entry),
            "$absent" => directives.absent = self.computed(entry),
            "$override" => directives.overrides = self.keep(flag(entry)).unwrap_or_default(),
            "$keep" => directives.keep = self.kept_fields(entry),
            "$replace" => directives.replaces = self.keep(flag(entry)).unwrap_or_default(),
            "$was" if matches!(node.value, Value::Null) => directives.is_new = true,
            "$was" => directives.was = self.selector(node, entry, menu),
            "$before" => directives.before = self.selector(node, entry, menu),
            _ => directives.after = self.selector(node, entry, menu),
        }
    }

    /// The value of a key such as `$if`, which is an expression with or without `${{ }}`.
    pub(super) fn computed(&mut self, entry: &Entry) -> Option<Tree> {
        let tree = match &entry.node.value {
            Value::Scalar(_) => Tree::parse_expression(&entry.node, &mut self.compiler),
            Value::List(_) if entry.key == "$each" || entry.key == "each" => {
                Tree::parse(&entry.node, &mut self.compiler)
            }
            _ => Err(misshapen(
                entry,
                "an expression",
                "Write one, in quotes if it starts with a bracket.",
            )),
        };
        self.keep(tree)
    }

    /// `node` is the value of `entry`, or one of its items.
    pub fn selector(&mut self, node: &Node, entry: &Entry, menu: &Menu) -> Option<SelectorForm> {
        let Some(entries) = node.as_map().filter(|entries| !entries.is_empty()) else {
            let message = format!("`{}` needs the fields that pick out rows", entry.key);
            return self.keep(Err(invalid(
                &entry.place,
                message,
                "Write them as in `{name: lan}`.",
            )));
        };
        let terms: Vec<_> = entries
            .iter()
            .map(|entry| self.field(entry, menu))
            .collect();
        Some(SelectorForm {
            place: node.place.clone(),
            terms: terms.into_iter().collect::<Option<_>>()?,
        })
    }

    fn field(&mut self, entry: &Entry, menu: &Menu) -> Option<FieldForm> {
        let Entry {
            key: name,
            place,
            node,
        } = entry;
        let given = match node.value {
            Value::Bare if menu.field(name).is_some() => {
                let remedy = "Give it a value, `null` to unset it, or `\"\"` for empty text.";
                Err(invalid(
                    place,
                    format!("`{name}` has nothing after it"),
                    remedy,
                ))
            }
            // It may be the tail of a secret with a comma in it, so it is not repeated.
            Value::Bare => {
                let remedy = "Inside `{ }` a comma ends a value, so write `[80, 443]` or use quotes. A `:` needs a space after it.";
                Err(invalid(
                    place,
                    "YAML reads this as a key with nothing after it",
                    remedy,
                ))
            }
            _ if is_phrase(name) => {
                let usual = "Write each field as `name: value`. `mikromcp import` converts console commands.";
                let remedy = suggest(name, menu.fields.keys().map(Name::as_str), usual);
                Err(invalid(
                    place,
                    "YAML reads this as the name of a field",
                    remedy,
                ))
            }
            _ => self.given(node),
        };
        let given = self.keep(given)?;
        Some(FieldForm {
            name: name.clone(),
            name_place: place.clone(),
            value_place: node.place.clone(),
            given,
        })
    }

    fn given(&mut self, node: &Node) -> Result<Given> {
        Ok(match &node.value {
            Value::Bare => {
                return Err(invalid(
                    &node.place,
                    "an item of the list is empty",
                    "Remove its `-`.",
                ));
            }
            Value::Null => Given::Unset,
            Value::Scalar(text) => {
                Given::Text(Template::parse(text, &node.place, &mut self.compiler)?)
            }
            Value::List(items) => Given::List(
                items
                    .iter()
                    .map(|item| self.given(item))
                    .collect::<Result<_>>()?,
            ),
            Value::Map(entries) => self.reference(node, entries)?,
        })
    }

    /// A secret, or `{hex:}`.
    fn reference(&mut self, node: &Node, entries: &[Entry]) -> Result<Given> {
        if let Some(secret) = self.secret(node)? {
            return Ok(Given::Secret(Box::new(secret)));
        }
        let Some(main) = entries.iter().find(|entry| entry.key == "hex") else {
            let otherwise = "Only `{env: NAME}`, `{file: path}`, `{secret: \"source:key\"}` and `{hex: C4EE}` can stand here. \
                             Quote text that has braces, and write a sub-property as `security.passphrase`.";
            let remedy = suggest(
                entries.first().map_or("", |entry| &entry.key),
                ["env", "file", "secret", "hex"],
                otherwise,
            );
            return Err(invalid(&node.place, "a mapping cannot be a value", remedy));
        };
        if let Some(stray) = entries.iter().find(|entry| entry.key != "hex") {
            return Err(unknown_key(stray, &["hex"]));
        }
        let text = main
            .node
            .as_str()
            .ok_or_else(|| misshapen(main, "a single value", "Write it after the colon."))?;
        let remedy = "Write two digits from 0 to F for each byte.";
        let bytes = hex::decode(text)
            .map_err(|_| invalid(&main.node.place, "this is not hexadecimal", remedy))?;
        Ok(Given::Text(Template::Fixed(bytes.into())))
    }
}
