//! The one grammar of `scope`, `ignore`, `$was`, `$before`, `$after` and `$absent`.

use wildmatch::WildMatch;

use crate::catalog::Menu;
use crate::error::Place;
use crate::model::Fields;
use crate::text::{Name, Text};

/// Every term must hold.
#[derive(Debug, Clone)]
pub struct Selector {
    pub place: Place,
    pub terms: Vec<Term>,
}

#[derive(Debug, Clone)]
pub struct Term {
    pub name: Name,
    pub place: Place,
    /// `None` matches a row where the field is unset.
    pub any_of: Vec<Option<Pattern>>,
}

#[derive(Debug, Clone)]
pub struct Pattern {
    pub text: Text,
    meaning: Text,
    glob: Option<WildMatch>,
}

impl Term {
    /// `menu` is `None` if the catalog lacks it; values then match as typed.
    pub fn new(menu: Option<&Menu>, name: Name, place: Place, any_of: impl IntoIterator<Item = Option<Text>>) -> Self {
        let pattern = |text: Text| Pattern {
            meaning: menu.map_or_else(|| text.clone(), |menu| menu.meaning(&name, &text)),
            glob: text.as_str().filter(|text| text.contains(['*', '?'])).map(WildMatch::new),
            text,
        };
        let any_of = any_of.into_iter().map(|text| text.map(pattern)).collect();
        Self { name, place, any_of }
    }

    pub fn matches(&self, menu: &Menu, row: &Fields) -> bool {
        let (text, meaning) = (row.get(&self.name), row.meaning(menu, &self.name));
        self.any_of.iter().any(|pattern| match pattern {
            None => {
                text.is_none_or(|text| menu.field(&self.name).map_or(text.is_empty(), |field| field.is_as_absent(text)))
            }
            Some(Pattern { meaning: wanted, glob, text: typed }) => {
                let shown = text.unwrap_or(&meaning);
                *wanted == meaning
                    || typed == shown
                    || glob.as_ref().is_some_and(|glob| !shown.is_empty() && glob.matches(&shown.lossy()))
            }
        })
    }

    /// The values that it takes, if none is a glob or `null`.
    pub fn literals(&self) -> Option<Vec<&Text>> {
        self.any_of
            .iter()
            .map(|pattern| pattern.as_ref().filter(|pattern| pattern.glob.is_none()).map(|pattern| &pattern.text))
            .collect()
    }
}

impl Selector {
    pub fn matches(&self, menu: &Menu, row: &Fields) -> bool {
        self.terms.iter().all(|term| term.matches(menu, row))
    }

    /// Held to a block's scope, in the fields that it does not name itself.
    pub(super) fn within(mut self, scope: Option<&Self>) -> Self {
        let terms = scope.iter().flat_map(|scope| &scope.terms).filter(|term| self.term(&term.name).is_none());
        let terms: Vec<Term> = terms.cloned().collect();
        self.terms.extend(terms);
        self
    }

    pub(super) fn says_the_same(&self, other: &Self) -> bool {
        let meanings = |term: &Term| -> Vec<_> {
            term.any_of.iter().map(|pattern| pattern.as_ref().map(|pattern| pattern.meaning.clone())).collect()
        };
        self.terms.len() == other.terms.len()
            && self.terms.iter().all(|term| other.term(&term.name).map(meanings) == Some(meanings(term)))
    }

    pub fn term(&self, name: &str) -> Option<&Term> {
        self.terms.iter().find(|term| term.name == name)
    }
}
