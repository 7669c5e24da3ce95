//! The items of `expect` as written, before their expressions are evaluated.

use super::reader::{Reader, invalid, misshapen, unknown_key};
use crate::desired::Claim;
use crate::desired::expr::Tree;
use crate::error::Span;
use crate::yaml::{Entry, Node};

const KEYS: [&str; 9] = [
    "name", "from", "to", "allow", "deny", "only", "family", "$if", "$each",
];
const EXAMPLE: &str = "Write it as in `- {from: guest, to: mgmt, deny: all}`.";

/// The value of one key, which may hold expressions.
pub struct Part {
    pub tree: Tree,
    pub place: Span,
}

pub struct ExpectationForm {
    pub place: Span,
    pub name: Option<Part>,
    pub from: Part,
    pub to: Part,
    /// At least one.
    pub claims: Vec<(Claim, Part)>,
    pub family: Option<Part>,
    pub condition: Option<Tree>,
    pub each: Option<Tree>,
}

impl Reader {
    /// The value of the top-level key `expect`.
    pub fn expectations(&mut self, entry: &Entry) -> Vec<ExpectationForm> {
        let Some(items) = entry.node.as_list() else {
            self.problems.push(misshapen(entry, "a list", EXAMPLE));
            return Vec::new();
        };
        items
            .iter()
            .filter_map(|item| self.expectation(item))
            .collect()
    }

    fn expectation(&mut self, node: &Node) -> Option<ExpectationForm> {
        let Some(entries) = node.as_map() else {
            let message = format!("an expectation is a mapping, not {}", node.kind());
            return self.keep(Err(invalid(&node.place, message, EXAMPLE)));
        };
        let find = |key: &str| entries.iter().find(|entry| entry.key == key);
        let known_problems = self.problems.len();
        self.keep(node.check_filled())?;
        for entry in entries {
            if !KEYS.contains(&entry.key.as_str()) {
                self.problems.push(unknown_key(entry, &KEYS));
            }
        }
        let mut part = |key: &str| {
            let node = &find(key)?.node;
            let parsed = Tree::parse(node, &mut self.compiler);
            Some(Part {
                tree: self.keep(parsed)?,
                place: node.place.clone(),
            })
        };
        let (name, from, to, family) = (part("name"), part("from"), part("to"), part("family"));
        let mut claims = Vec::new();
        for claim in [Claim::Allow, Claim::Deny, Claim::Only] {
            claims.extend(part(claim.key()).map(|services| (claim, services)));
        }
        let condition = find("$if").and_then(|entry| self.computed(entry));
        let each = find("$each").and_then(|entry| self.computed(entry));
        if self.problems.len() > known_problems {
            return None;
        }
        let (Some(from), Some(to), false) = (from, to, claims.is_empty()) else {
            let message =
                "an expectation needs `from`, `to`, and one of `allow`, `deny` and `only`";
            return self.keep(Err(invalid(&node.place, message, EXAMPLE)));
        };
        Some(ExpectationForm {
            place: node.place.clone(),
            name,
            from,
            to,
            claims,
            family,
            condition,
            each,
        })
    }
}
