//! The query words of `print`, which run on a stack of truth values.
//!
//! `?type=ether ?type=vlan ?#|` pushes two values, and replaces them by their "or".

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::base::text::{Name, Text};
use crate::catalog::scalar;
use crate::lab::command::Trap;
use crate::model::Id;

enum Word {
    Has(Name),
    Lacks(Name),
    Compare(Name, Ordering, Text),
    Not,
    And,
    Or,
    /// Pushes a copy of the value this far below the top.
    Copy(usize),
    /// Leaves only the value this far below the top.
    Keep(usize),
}

pub(super) struct Query(Vec<Word>);

impl Query {
    pub fn parse(texts: &[Text]) -> Result<Self, Trap> {
        let name = |bytes: &[u8]| Name::from(String::from_utf8_lossy(bytes));
        let mut words = Vec::new();
        for text in texts {
            let (ordering, rest) = match text.as_bytes() {
                [b'#', operations @ ..] => {
                    Self::parse_operations(operations, &mut words)?;
                    continue;
                }
                [b'-', rest @ ..] => {
                    words.push(Word::Lacks(name(rest)));
                    continue;
                }
                [b'<', rest @ ..] => (Ordering::Less, rest),
                [b'>', rest @ ..] => (Ordering::Greater, rest),
                [b'=', rest @ ..] | rest => (Ordering::Equal, rest),
            };
            words.push(match bstr::ByteSlice::split_once_str(rest, "=") {
                Some((field, value)) => Word::Compare(name(field), ordering, value.into()),
                None => Word::Has(name(rest)),
            });
        }
        Ok(Self(words))
    }

    fn parse_operations(operations: &[u8], words: &mut Vec<Word>) -> Result<(), Trap> {
        let mut index: Option<usize> = None;
        for byte in operations {
            if byte.is_ascii_digit() {
                index = Some(
                    index
                        .unwrap_or(0)
                        .saturating_mul(10)
                        .saturating_add(usize::from(byte - b'0')),
                );
                continue;
            }
            let follows_index = index.is_some();
            if let Some(depth) = index.take() {
                words.push(Word::Copy(depth));
            }
            words.push(match byte {
                b'!' => Word::Not,
                b'&' => Word::And,
                b'|' => Word::Or,
                b'.' if follows_index => continue,
                b'.' => Word::Copy(0),
                _ => return Err(Trap::says("invalid query")),
            });
        }
        words.extend(index.map(Word::Keep));
        Ok(())
    }

    /// The ids, if the query is just "any of these ids".
    pub fn ids(&self) -> Option<BTreeSet<Id>> {
        let mut ids = BTreeSet::new();
        let mut depth = 0;
        for word in &self.0 {
            match word {
                Word::Compare(name, Ordering::Equal, id) if name == ".id" => {
                    ids.insert(Id::parse(id.as_bytes())?);
                    depth += 1;
                }
                Word::Or if depth > 1 => depth -= 1,
                _ => return None,
            }
        }
        (depth == 1).then_some(ids)
    }

    pub fn matches(&self, value: impl Fn(&str) -> Option<Text>) -> bool {
        // Below what was pushed, the stack holds `true` without end.
        let mut stack: Vec<bool> = Vec::new();
        for word in &self.0 {
            let below =
                |stack: &[bool], depth| stack.iter().rev().nth(depth).is_none_or(|truth| *truth);
            let mut pop = || stack.pop().unwrap_or(true);
            let truth = match word {
                Word::Has(name) => value(name).is_some(),
                Word::Lacks(name) => value(name).is_none(),
                Word::Compare(name, wanted, text) => {
                    value(name).is_some_and(|live| holds(&live, *wanted, text))
                }
                Word::Not => !pop(),
                Word::And => pop() & pop(),
                Word::Or => pop() | pop(),
                Word::Copy(depth) => below(&stack, *depth),
                Word::Keep(depth) => below(&std::mem::take(&mut stack), *depth),
            };
            stack.push(truth);
        }
        stack.iter().all(|truth| *truth)
    }
}

/// Equality is literal, except that a boolean may be asked for as `yes` or `no`.
fn holds(live: &Text, wanted: Ordering, text: &Text) -> bool {
    if wanted == Ordering::Equal {
        return live == text
            || (live == "true" && text == "yes")
            || (live == "false" && text == "no");
    }
    let number = |text: &Text| {
        scalar::integer(text.as_str()?).or(Id::parse(text.as_bytes()).map(|id| id.0.into()))
    };
    number(live)
        .zip(number(text))
        .map_or_else(|| live.cmp(text), |(left, right)| left.cmp(&right))
        == wanted
}
