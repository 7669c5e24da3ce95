//! Values that YAML reads without complaint, but only in part.
//!
//! | Typed | YAML reads | Because |
//! |---|---|---|
//! | `password: &Zq7 Secret` | `Secret` | `&Zq7` is an anchor |
//! | `comment: Port #1` | `Port` | ` #` starts a comment |
//! | `password: >` | empty text | `>` and `\|` start a block of lines |
//!
//! Each is refused where it is more likely a slip than YAML that was meant.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::tree::{Node, Value, truth};
use crate::base::text::sounds_secret;
use crate::error::{Code, Error};

/// Keys whose values are prose or scripts, where a `#` is an ordinary character.
const FREE_TEXT: [&str; 7] = [
    "comment",
    "note",
    "description",
    "ssid",
    "source",
    "script",
    "on-event",
];

/// The problems of `documents`, which were read from `text`, in file order.
pub fn find(text: &str, documents: &[Node]) -> Vec<Error> {
    let mut search = Search {
        text,
        aliases: OnceCell::new(),
        problems: BTreeMap::new(),
    };
    for document in documents {
        search.node("", document, false);
    }
    search.problems.into_values().collect()
}

struct Search<'a> {
    text: &'a str,
    /// Every word that follows a `*`.
    aliases: OnceCell<HashSet<&'a str>>,
    /// By offset, since an alias repeats the values of its anchor.
    problems: BTreeMap<usize, Error>,
}

impl Search<'_> {
    /// `keeps_anchors` holds below an `x-` key, which exists for anchors, whether or not they are in use yet.
    fn node(&mut self, key: &str, node: &Node, keeps_anchors: bool) {
        match &node.value {
            Value::List(items) => {
                for item in items {
                    self.node(key, item, keeps_anchors);
                }
            }
            Value::Map(entries) => {
                for entry in entries {
                    self.node(
                        &entry.key,
                        &entry.node,
                        keeps_anchors || entry.key.starts_with("x-"),
                    );
                }
            }
            Value::Scalar(value) => self.scalar(key, value, node, keeps_anchors),
            Value::Null => self.scalar(key, "null", node, keeps_anchors),
            Value::Bare => {}
        }
    }

    fn scalar(&mut self, key: &str, value: &str, node: &Node, keeps_anchors: bool) {
        let span = node.place.bytes();
        let before = &self.text[..span.start];
        let typed = &self.text[span.clone()];
        let after = &self.text[span.end..];
        let (message, remedy) = if !keeps_anchors
            && anchor_at_end(before).is_some_and(|name| !self.is_aliased(name))
        {
            (
                "YAML reads the `&` word before this value as an anchor, and no alias uses it",
                "If it is part of the value, put the whole value in quotes. Otherwise remove it.",
            )
        } else if typed == value && is_cut_by_comment(key, value, after) {
            (
                "YAML reads the `#` after this value as the start of a comment",
                "If it is part of the value, put the whole value in quotes. Otherwise put a space after the `#`.",
            )
        } else if value.is_empty() && typed.starts_with(['|', '>']) {
            (
                "YAML reads this value as the start of a block of lines, and none follow",
                "Put the value in quotes, or indent the lines below it. Empty text is written `\"\"`.",
            )
        } else {
            return;
        };
        self.problems.insert(
            span.start,
            Error::new(Code::InvalidSyntax, message, remedy).at(&node.place),
        );
    }

    fn is_aliased(&self, anchor: &str) -> bool {
        let aliases = self.aliases.get_or_init(|| {
            let after_stars = self.text.split('*').skip(1);
            after_stars
                .filter_map(|rest| rest.split(|c| !is_in_anchor(c)).next())
                .collect()
        });
        aliases.contains(anchor)
    }
}

fn is_in_anchor(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// `Zq7` for `password: &Zq7 `.
fn anchor_at_end(before: &str) -> Option<&str> {
    // The place of a quoted value may start inside its quotes.
    let before = before
        .strip_suffix(['"', '\''])
        .unwrap_or(before)
        .trim_end_matches([' ', '\t']);
    // Unlike `&a- x`, the dash of a list stands alone, so no `&` comes before it.
    let head = before.trim_end_matches(is_in_anchor);
    let name = &before[head.len()..];
    let head = head.strip_suffix('&')?;
    let starts_a_word = head.is_empty() || head.ends_with([' ', '\t', '\n', '\r', '[', ',', ':']);
    (starts_a_word && !name.is_empty()).then_some(name)
}

/// People write comments as `mtu: 1500 # jumbo`, and now and then as `mtu: 1500 #jumbo`. So a `#` is taken for a part
/// of the value only if a word clings to it, and either that is a number or the value is free text or a secret.
fn is_cut_by_comment(key: &str, value: &str, after: &str) -> bool {
    let Some(next) = after
        .strip_prefix(" #")
        .and_then(|comment| comment.chars().next())
    else {
        return false;
    };
    if next.is_whitespace() || truth(value).is_some() {
        return false;
    }
    let ends_in_a_word = value.ends_with(char::is_alphabetic);
    (next.is_ascii_digit() && ends_in_a_word)
        || FREE_TEXT.contains(&key)
        || sounds_secret(&key.to_lowercase())
}

#[cfg(test)]
mod tests {
    use crate::yaml::{parse, source};

    fn problems(text: &str) -> Vec<String> {
        parse(&source("a.yaml", text))
            .problems
            .iter()
            .map(|problem| problem.message.clone())
            .collect()
    }

    #[test]
    fn a_value_that_yaml_would_read_in_part_is_refused() {
        for (text, sign) in [
            ("password: &Zq7 Secret", "`&`"),
            ("- {name: a, password: &Zq7 Secret}", "`&`"),
            ("password: &Zq7 'Secret'", "`&`"),
            ("password: &Zq7 \"Se\\tcret\"", "`&`"),
            ("password: &Zq7 null", "`&`"),
            ("password: &Zq7- Secret\n  goes on", "`&`"),
            ("names: [a, &D b]", "`&`"),
            ("a: &one 1\nb: &on 2\nc: *one", "`&`"),
            ("password: Zq7 #Secret", "`#`"),
            ("comment: uplink #two", "`#`"),
            ("name: Port #1", "`#`"),
            ("password: >", "block"),
            ("password: |-\nname: a", "block"),
            ("source: |\nname: a", "block"),
        ] {
            let found = problems(text);
            assert!(
                found.len() == 1 && found[0].contains(sign),
                "{text}: {found:?}"
            );
        }
    }

    #[test]
    fn yaml_that_was_meant_is_left_alone() {
        for text in [
            "a: &mtu 1500\nb: *mtu",
            "a: &s \"x\\ty\"\nb: [*s, *s]",
            "x-later: {mtu: &mtu 1500}",
            "a: &unused {b: 1}",
            "a: &unused\n  - b",
            "comment: R&D lab",
            "comment: R &D lab",
            "comment: '&Zq7 Secret'",
            "comment: uplink # to the core",
            "comment: uplink  #aligned",
            "comment: 'uplink' #note",
            "mtu: 1500 #jumbo",
            "mtu: 1500 #9000",
            "passthrough: no #last",
            "password: a#b",
            "a: ''\nb: |\n  x",
        ] {
            assert_eq!(problems(text), [""; 0], "{text}");
        }
    }
}
