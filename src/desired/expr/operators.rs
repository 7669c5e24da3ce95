//! Comparison and arithmetic on values that are mostly text.

use std::cmp::Ordering;

use minijinja::Value;
use minijinja::machinery::ast::BinOpKind as Op;
use minijinja::value::ValueKind;

use super::budget::Budget;
use super::memo::remembered;
use super::value::{
    List, check_count, check_length, integer, items, kind, list, number, render, weight,
};
use super::version::{self, is_version};
use super::{fault, index};
use crate::error::Result;
use crate::yaml;

pub fn apply(op: &Op, left: &Value, right: &Value, budget: &Budget) -> Result<Value> {
    Ok(match op {
        Op::Eq => equal(left, right, budget)?.into(),
        Op::Ne => (!equal(left, right, budget)?).into(),
        Op::Lt => order(left, right, budget)?.is_lt().into(),
        Op::Lte => order(left, right, budget)?.is_le().into(),
        Op::Gt => order(left, right, budget)?.is_gt().into(),
        Op::Gte => order(left, right, budget)?.is_ge().into(),
        Op::In => contains(right, left, budget)?.into(),
        Op::Concat => {
            budget.read(left)?;
            budget.read(right)?;
            let joined = render(left)? + &render(right)?;
            check_length(joined.len())?;
            let joined = Value::from(joined);
            budget.make(&joined)?;
            joined
        }
        Op::Add if let (Some(first), Some(second)) = (items(left), items(right)) => {
            let longer = if first.len() < second.len() {
                right
            } else {
                left
            };
            remembered(longer, "+", &[left.clone(), right.clone()], || {
                check_count(first.len() + second.len())?;
                budget.make_items(first.len() + second.len())?;
                list([first, second].concat())
            })?
        }
        _ => calculate(op, left, right)?,
    })
}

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
fn order(left: &Value, right: &Value, budget: &Budget) -> Result<Ordering> {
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

fn contains(whole: &Value, part: &Value, budget: &Budget) -> Result<bool> {
    if let Some(list) = List::of(whole) {
        return index::holds(list, part, budget);
    }
    budget.read(part)?;
    if let Some(text) = whole.as_str().or(version::text_of(whole)) {
        budget.read(whole)?;
        return Ok(text.contains(&render(part)?));
    }
    if whole.kind() == ValueKind::Map {
        return Ok(!index(whole, part)?.is_undefined());
    }
    Err(fault(
        format!("`in` cannot look into {}", kind(whole)),
        "Give it a list, a mapping or text.",
    ))
}

/// `item.a.b` for the path `a.b`, and `item` itself for an empty path. It may be undefined.
pub fn follow(item: &Value, path: &str) -> Result<Value> {
    let mut found = item.clone();
    for part in path.split('.').filter(|part| !part.is_empty()) {
        found = index(&found, &part.into())?;
        if found.is_undefined() {
            break;
        }
    }
    Ok(found)
}

/// `whole[key]`, which may be undefined.
pub fn index(whole: &Value, key: &Value) -> Result<Value> {
    if let Some(text) = version::text_of(whole) {
        return index(&text.into(), key);
    }
    let key = match whole.kind() {
        ValueKind::Map if key.as_str().is_none() => render(key)?.into(),
        ValueKind::Map => key.clone(),
        _ => number(key).unwrap_or_else(|| key.clone()),
    };
    Ok(whole.get_item(&key).unwrap_or_default())
}

/// `whole[start:stop]`, of a list or of text.
pub fn slice(
    whole: &Value,
    start: Option<&Value>,
    stop: Option<&Value>,
    budget: &Budget,
) -> Result<Value> {
    fn cut<'a, T>(all: &'a [T], start: Option<&Value>, stop: Option<&Value>) -> Result<&'a [T]> {
        let bound = |given: Option<&Value>, otherwise| {
            let Some(at) = given.map(integer).transpose()? else {
                return Ok::<_, crate::error::Error>(otherwise);
            };
            let distance = usize::try_from(at.unsigned_abs())
                .unwrap_or(usize::MAX)
                .min(all.len());
            Ok(if at < 0 {
                all.len() - distance
            } else {
                distance
            })
        };
        Ok(all
            .get(bound(start, 0)?..bound(stop, all.len())?)
            .unwrap_or_default())
    }
    let bounds = [start, stop].map(|bound| bound.cloned().unwrap_or_default());
    remembered(whole, "[:]", &bounds, || {
        let part = match items(whole) {
            Some(items) => List::value(cut(items, start, stop)?.to_vec()),
            None => {
                budget.make(whole)?;
                String::from_iter(cut(
                    &render(whole)?.chars().collect::<Vec<_>>(),
                    start,
                    stop,
                )?)
                .into()
            }
        };
        budget.make(&part)?;
        Ok(part)
    })
}

fn calculate(op: &Op, left: &Value, right: &Value) -> Result<Value> {
    let operand = |value| {
        let message = || format!("cannot calculate with {} that is not a number", kind(value));
        number(value).ok_or_else(|| fault(message(), "Check the value. To join text, use `~`."))
    };
    let (left, right) = (operand(left)?, operand(right)?);
    let result = match (integer(&left), integer(&right)) {
        (Ok(a), Ok(b)) if !matches!(op, Op::Div) || a.checked_rem(b) == Some(0) => match op {
            Op::Add => a.checked_add(b),
            Op::Sub => a.checked_sub(b),
            Op::Mul => a.checked_mul(b),
            Op::Rem => a.checked_rem_euclid(b),
            Op::Pow => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
            _ => a.checked_div_euclid(b),
        }
        .map(Value::from),
        _ => {
            let [a, b] = [left, right].map(|number| f64::try_from(number).unwrap_or(f64::NAN));
            let result = match op {
                Op::Add => a + b,
                Op::Sub => a - b,
                Op::Mul => a * b,
                Op::Rem => a.rem_euclid(b),
                Op::Pow => a.powf(b),
                Op::FloorDiv => a.div_euclid(b),
                _ => a / b,
            };
            result.is_finite().then(|| result.into())
        }
    };
    result.ok_or_else(|| {
        fault(
            "the calculation divides by zero or overflows",
            "Check its operands.",
        )
    })
}
