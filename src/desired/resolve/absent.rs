//! The `$absent` rows of one menu. Each later row is held against them, so they are kept by value.

use foldhash::HashMap;

use crate::base::text::{Name, Text};
use crate::catalog::Menu;
use crate::desired::{DesiredRow, Selector};

/// Each is known by its number, in the order in which they came.
#[derive(Default)]
pub struct AbsentRows {
    /// `None` for one that a later row has overridden.
    selectors: Vec<Option<Selector>>,
    /// By a field and a value that a row must have to match them.
    by_value: HashMap<Name, HashMap<Text, Vec<usize>>>,
    /// Those that name no plain value, and so must be tried on every row.
    by_glob: Vec<usize>,
}

/// A field in which `selector` takes only plain values, with those. The address tells more than the list.
pub fn plain_term<'s>(menu: &Menu, selector: &'s Selector) -> Option<(&'s Name, Vec<&'s Text>)> {
    let terms = selector
        .terms
        .iter()
        .filter_map(|term| Some((&term.name, term.literals()?)));
    terms.min_by_key(|(name, _)| menu.group.as_ref() == Some(name))
}

impl AbsentRows {
    /// Whether there has never been one.
    pub fn is_empty(&self) -> bool {
        self.selectors.is_empty()
    }

    pub fn add(&mut self, menu: &Menu, selector: Selector) {
        let number = self.selectors.len();
        match plain_term(menu, &selector) {
            Some((name, values)) => {
                let by_value = self.by_value.entry(name.clone()).or_default();
                for value in values {
                    let meaning = menu.canonical(name, value);
                    by_value.entry(meaning).or_default().push(number);
                }
            }
            None => self.by_glob.push(number),
        }
        self.selectors.push(Some(selector));
    }

    pub fn get(&self, number: usize) -> Option<&Selector> {
        self.selectors[number].as_ref()
    }

    /// The numbers of those that `row` contradicts.
    pub fn fitting(&self, menu: &Menu, row: &DesiredRow) -> Vec<usize> {
        if self.is_empty() {
            return Vec::new();
        }
        let values = row.values();
        let mut candidates = self.by_glob.clone();
        for (name, by_value) in &self.by_value {
            if let Some(numbers) = by_value.get(&values.canonical(menu, name)) {
                candidates.extend(numbers);
            }
        }
        candidates.sort_unstable();
        candidates.retain(|number| {
            self.get(*number)
                .is_some_and(|it| it.matches(menu, &values))
        });
        candidates
    }

    pub fn withdraw(&mut self, numbers: &[usize]) {
        for &number in numbers {
            self.selectors[number] = None;
        }
    }

    /// Those that still stand.
    pub fn into_selectors(self) -> Vec<Selector> {
        self.selectors.into_iter().flatten().collect()
    }
}
