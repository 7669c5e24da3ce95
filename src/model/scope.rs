//! How much of a menu has been read.
//!
//! A plan reads as little as it can: one address list of many, or the routes without the million
//! that BGP brought. So a row that a table lacks may be on the router all the same. Whoever concludes
//! something from the lack of a row must first ask for the menu's [`Completeness`].

use std::collections::BTreeSet;
use std::net::IpAddr;

use crate::base::text::{Name, Text};
use crate::catalog::{Menu, Trait};

/// What a model knows of the rows of one menu.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Completeness<'a> {
    /// Nothing: the router may have any rows there.
    Unread,
    /// The router has no such menu.
    Absent,
    /// The rows in this scope, and nothing of the others.
    Partial(&'a ReadScope),
    /// Every row. Only now does an empty table mean an empty menu.
    Whole,
}

/// How much of a menu is read. The default is its static rows, whole.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadScope {
    /// Only rows where this field has one of these values.
    pub only: Option<(Name, BTreeSet<Text>)>,
    /// The dynamic rows too.
    pub all_dynamic: bool,
    /// Also the dynamic rows whose prefix holds one of these addresses.
    pub covering: BTreeSet<IpAddr>,
    /// Only the fields that say what an interface is.
    pub brief: bool,
}

impl ReadScope {
    /// Every row, with every field.
    pub fn everything() -> Self {
        Self {
            all_dynamic: true,
            ..Self::default()
        }
    }

    /// The rows, static or dynamic, where `field` has one of `values`.
    pub fn only(field: &str, values: impl IntoIterator<Item = Text>) -> Self {
        Self {
            only: Some((field.into(), values.into_iter().collect())),
            ..Self::everything()
        }
    }

    /// Whether nothing is left out.
    pub fn is_whole(&self) -> bool {
        self.only.is_none() && self.all_dynamic && !self.brief
    }

    /// A scope that takes in all that either does.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let only = match (&self.only, &other.only) {
            (Some((field, ours)), Some((same, theirs))) if field == same => {
                Some((field.clone(), ours | theirs))
            }
            _ => None,
        };
        let all_dynamic = self.all_dynamic || other.all_dynamic;
        let covering = if all_dynamic {
            BTreeSet::new()
        } else {
            &self.covering | &other.covering
        };
        Self {
            only,
            all_dynamic,
            covering,
            brief: self.brief && other.brief,
        }
    }

    /// The `.proplist`; empty for every field.
    pub fn fields(&self) -> Vec<Name> {
        if !self.brief {
            return Vec::new();
        }
        [
            "name",
            "default-name",
            "type",
            "disabled",
            "dynamic",
            "running",
            "comment",
        ]
        .map(Name::from)
        .into()
    }

    /// The query words that select these rows on the router. They work on a stack: `#!` negates the
    /// last condition, and `#|` joins the last two with "or".
    pub fn filter(&self, menu: &Menu) -> Vec<Text> {
        let mut words: Vec<Text> = Vec::new();
        if !self.all_dynamic && menu.state.iter().any(|name| name == "dynamic") {
            // `dynamic=false` would hide the rows that have no such field.
            words.extend(["dynamic=true".into(), "#!".into()]);
            for prefix in self.covering_prefixes(menu) {
                words.extend([prefix, "#|".into()]);
            }
        }
        if let Some((field, values)) = &self.only {
            for (number, value) in values.iter().enumerate() {
                words.push(equals(field, value));
                if number > 0 {
                    words.push("#|".into());
                }
            }
        }
        words
    }

    /// The query words for the rows of this scope that are not in the narrower one that has been `read`.
    /// `None` if that has left out no row.
    pub fn filter_beyond(&self, read: &Self, menu: &Menu) -> Option<Vec<Text>> {
        let known = read.filter(menu);
        // The words leave one condition on the stack for `only`, and one for the dynamic rows.
        let joins = known.iter().filter(|word| *word == "#|").count();
        let tests = known
            .iter()
            .filter(|word| !word.as_bytes().starts_with(b"#"));
        let further_conditions = tests.count().checked_sub(joins + 1)?;
        let mut words = self.filter(menu);
        words.extend(known);
        words.extend(std::iter::repeat_n("#&".into(), further_conditions));
        words.push("#!".into());
        Some(words)
    }

    /// A query cannot ask whether a prefix holds an address, so it lists every prefix that does.
    fn covering_prefixes(&self, menu: &Menu) -> BTreeSet<Text> {
        let mut conditions = BTreeSet::new();
        let Some(field) = menu.fields.values().find(|field| field.is(Trait::Masked)) else {
            return conditions;
        };
        for address in &self.covering {
            for length in 0..=128 {
                if let Ok(net) = ipnet::IpNet::new(*address, length)
                    && let Ok(prefix) = field.read_back(&net.to_string().into())
                {
                    conditions.insert(equals(&field.name, &prefix));
                }
            }
        }
        conditions
    }
}

fn equals(field: &str, value: &Text) -> Text {
    [field.as_bytes(), b"=", value.as_bytes()].concat().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::{self, Version};
    use crate::model::{Model, Table};

    #[test]
    fn a_table_without_rows_is_an_empty_menu_only_if_it_was_read_whole() {
        const PATH: &str = "/ip/firewall/address-list";
        let empty = || Table::new(catalog::menu(PATH).unwrap().clone(), []);
        let mut model = Model::new(Version::CATALOG);
        assert_eq!(model.completeness(PATH), Completeness::Unread);

        let one_list = ReadScope::only("list", ["admins".into()]);
        let brief = ReadScope {
            brief: true,
            ..ReadScope::everything()
        };
        for scope in [one_list, brief, ReadScope::default()] {
            model.insert(empty().read_in(Some(scope.clone())));
            assert_eq!(model.completeness(PATH), Completeness::Partial(&scope));
            assert!(!model.has_all_rows(PATH));
        }

        model.insert(empty().read_in(None));
        assert_eq!(model.completeness(PATH), Completeness::Unread);
        assert!(!model.has_all_rows(PATH));

        model.insert(empty());
        assert_eq!(model.completeness(PATH), Completeness::Whole);
        assert!(model.has_all_rows(PATH));

        model.insert_absent(PATH);
        assert_eq!(model.completeness(PATH), Completeness::Absent);
        assert!(model.has_all_rows(PATH));
    }
}
