//! Equality and order of values that are mostly text.

use std::cmp::Ordering;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::budget::Budget;
use super::fault::fault;
use super::opaque::is_version;
use super::value::{items, kind, number, weight};
use super::version;
use crate::error::Result;
use crate::yaml;

/// Text equals the number, the truth value or the version that it spells. Two texts must be the same text.
pub fn equal(left: &Value, right: &Value, budget: &Budget) -> Result<bool> {
    if let (Some(left), Some(right)) = (items(left), items(right)) {
        budget.take_steps(1)?;
        if left.len() != right.len() {
            return Ok(false);
        }
        for (left, right) in left.iter().zip(right) {
            if !equal(left, right, budget)? {
                return Ok(false);
            }
        }
        return Ok(true);
    }
    if is_version(left) || is_version(right) {
        budget.read(left)?;
        budget.read(right)?;
        let are_versions = version::parse(left).is_ok() && version::parse(right).is_ok();
        return Ok(are_versions && version::compare(left, right)?.is_eq());
    }
    budget.take_steps(weight(left).min(weight(right)))?;
    Ok(left == right || spells(left, right) || spells(right, left))
}

fn spells(text: &Value, other: &Value) -> bool {
    match (text.as_str(), other.kind()) {
        (Some(_), ValueKind::Number) => number(text).is_some_and(|number| number == *other),
        (Some(text), ValueKind::Bool) => yaml::truth(text) == Some(other.is_true()),
        _ => false,
    }
}

/// Numbers by size; versions and IPv4 addresses part by part; other text by its bytes.
pub fn order(left: &Value, right: &Value, budget: &Budget) -> Result<Ordering> {
    budget.read(left)?;
    budget.read(right)?;
    if is_version(left) || is_version(right) {
        return version::compare(left, right);
    }
    if let (Some(left), Some(right)) = (number(left), number(right)) {
        return Ok(left.cmp(&right));
    }
    match (
        dotted_parts(left),
        dotted_parts(right),
        left.as_str(),
        right.as_str(),
    ) {
        (Some(mut left), Some(mut right), ..) => {
            let length = left.len().max(right.len());
            left.resize(length, 0);
            right.resize(length, 0);
            Ok(left.cmp(&right))
        }
        (.., Some(left), Some(right)) => Ok(left.cmp(right)),
        _ => Err(fault(
            format!("cannot compare {} with {}", kind(left), kind(right)),
            "Check that both are numbers.",
        )),
    }
}

/// The four numbers of `10.0.0.9`.
fn dotted_parts(value: &Value) -> Option<Vec<u64>> {
    if value.as_object().is_some() {
        return None;
    }
    value
        .to_string()
        .split('.')
        .map(|part| part.parse().ok())
        .collect()
}
