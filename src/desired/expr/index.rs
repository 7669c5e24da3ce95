//! Finds the items of a list that equal a value, without going through the list.
//!
//! This is what keeps `in`, a join with a second file, and each router's share of a feed linear.

use std::sync::Arc;

use minijinja::Value;

use super::access::follow;
use super::budget::Budget;
use super::cache::{Index, Key};
use super::compare::equal;
use super::opaque::is_version;
use super::value::{List, number};
use crate::base::mutex::lock;
use crate::error::Result;
use crate::yaml;

impl Key {
    /// `None` for what has to be compared one by one: a version, or an attribute that is missing.
    fn for_value(value: &Value) -> Option<Self> {
        if value.is_undefined() || is_version(value) {
            return None;
        }
        let of_number = |number: f64| Self::Number((number + 0.0).to_bits()); // Adding zero makes 0 of -0.
        if let Some(number) = number(value) {
            return number.to_string().parse().ok().map(of_number);
        }
        let truth = match value.as_str() {
            Some(text) => yaml::truth(text),
            None => bool::try_from(value.clone()).ok(),
        };
        Some(match (truth, value.as_str()) {
            (Some(truth), _) => of_number(truth.into()),
            (None, Some(text)) => Self::Text(text.into()),
            (None, None) => Self::Other,
        })
    }
}

fn build(list: &List, path: &str) -> Result<Option<Arc<Index>>> {
    let mut index = Index::default();
    for (position, item) in list.items.iter().enumerate() {
        let Some(key) = Key::for_value(&follow(item, path)?) else {
            return Ok(None);
        };
        index.entry(key).or_default().push(position);
    }
    Ok(Some(Arc::new(index)))
}

fn index_of(list: &List, path: &str, budget: &Budget) -> Result<Option<Arc<Index>>> {
    let mut indexes = lock(&list.indexes().0);
    if let Some(known) = indexes.get(path) {
        return Ok(known.clone());
    }
    // An entry is as large as a few items, and its key is a copy of the text.
    budget.make_items(list.items.len().saturating_mul(3))?;
    budget.take_steps(list.weight)?;
    let index = build(list, path)?;
    indexes.insert(path.into(), index.clone());
    Ok(index)
}

/// The positions of the items whose attribute `path` equals one of `wanted`, in order. An empty path means the item
/// itself. `None` if the list has to be searched after all.
pub fn positions(
    list: &List,
    path: &str,
    wanted: &[Value],
    budget: &Budget,
) -> Result<Option<Vec<usize>>> {
    let Some(index) = index_of(list, path, budget)? else {
        return Ok(None);
    };
    let mut found = Vec::new();
    for value in wanted {
        budget.read(value)?;
        let Some(key) = Key::for_value(value) else {
            return Ok(None);
        };
        for &position in index.get(&key).into_iter().flatten() {
            if equal(&follow(&list.items[position], path)?, value, budget)? {
                found.push(position);
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    Ok(Some(found))
}

/// `wanted in list`.
pub fn holds(list: &List, wanted: &Value, budget: &Budget) -> Result<bool> {
    /// A list as short as this is often written in the expression itself, and so is new each time.
    const SHORT: usize = 8;
    let any_equals = |candidates: &mut dyn Iterator<Item = &Value>| {
        for item in candidates {
            if equal(item, wanted, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    };
    budget.read(wanted)?;
    if list.items.len() > SHORT
        && let Some(key) = Key::for_value(wanted)
        && let Some(index) = index_of(list, "", budget)?
    {
        return any_equals(
            &mut index
                .get(&key)
                .into_iter()
                .flatten()
                .map(|&position| &list.items[position]),
        );
    }
    any_equals(&mut list.items.iter())
}
