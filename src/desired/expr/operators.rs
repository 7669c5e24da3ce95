//! Comparison and arithmetic on values that are mostly text.

use std::cmp::Ordering;

use minijinja::Value;
use minijinja::machinery::ast::BinOpKind as Op;
use minijinja::value::ValueKind;

use super::fault;
use super::value::{List, check_length, integer, items, kind, list, number, render};
use crate::error::Result;
use crate::yaml;

pub fn apply(op: &Op, left: &Value, right: &Value) -> Result<Value> {
    Ok(match op {
        Op::Eq => equal(left, right).into(),
        Op::Ne => (!equal(left, right)).into(),
        Op::Lt => order(left, right)?.is_lt().into(),
        Op::Lte => order(left, right)?.is_le().into(),
        Op::Gt => order(left, right)?.is_gt().into(),
        Op::Gte => order(left, right)?.is_ge().into(),
        Op::In => contains(right, left)?.into(),
        Op::Concat => {
            let joined = render(left)? + &render(right)?;
            check_length(joined.len())?;
            joined.into()
        }
        Op::Add if let (Some(left), Some(right)) = (items(left), items(right)) => list([left, right].concat())?,
        _ => calculate(op, left, right)?,
    })
}

/// Text equals the number or the truth value that it spells. Two texts must be the same text.
fn equal(left: &Value, right: &Value) -> bool {
    let spells = |text: &Value, other: &Value| match (text.as_str(), other.kind()) {
        (Some(_), ValueKind::Number) => number(text).is_some_and(|number| number == *other),
        (Some(text), ValueKind::Bool) => yaml::truth(text) == Some(other.is_true()),
        _ => false,
    };
    match (items(left), items(right)) {
        (Some(left), Some(right)) => left.len() == right.len() && left.iter().zip(&right).all(|(a, b)| equal(a, b)),
        _ => left == right || spells(left, right) || spells(right, left),
    }
}

/// Numbers by size; versions and IPv4 addresses part by part; other text by its bytes.
fn order(left: &Value, right: &Value) -> Result<Ordering> {
    if let (Some(left), Some(right)) = (number(left), number(right)) {
        return Ok(left.cmp(&right));
    }
    let parts =
        |value: &Value| value.to_string().split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>();
    match (parts(left), parts(right), left.as_str(), right.as_str()) {
        (Some(mut left), Some(mut right), ..) => {
            let length = left.len().max(right.len());
            left.resize(length, 0);
            right.resize(length, 0);
            Ok(left.cmp(&right))
        }
        (.., Some(left), Some(right)) => Ok(left.cmp(right)),
        _ => Err(fault(format!("cannot compare {} with {}", kind(left), kind(right)), "Check that both are numbers.")),
    }
}

fn contains(whole: &Value, part: &Value) -> Result<bool> {
    if let Some(holds) = List::holds_text(whole, part) {
        return Ok(holds);
    }
    match (items(whole), whole.as_str()) {
        (Some(items), _) => Ok(items.iter().any(|item| equal(item, part))),
        (_, Some(text)) => Ok(text.contains(&render(part)?)),
        _ if whole.kind() == ValueKind::Map => Ok(!index(whole, part)?.is_undefined()),
        _ => Err(fault(format!("`in` cannot look into {}", kind(whole)), "Give it a list, a mapping or text.")),
    }
}

/// `whole[key]`, which may be undefined.
pub fn index(whole: &Value, key: &Value) -> Result<Value> {
    let key = match whole.kind() {
        ValueKind::Map if key.as_str().is_none() => render(key)?.into(),
        ValueKind::Map => key.clone(),
        _ => number(key).unwrap_or_else(|| key.clone()),
    };
    Ok(whole.get_item(&key).unwrap_or_default())
}

/// `whole[start:stop]`, of a list or of text.
pub fn slice(whole: &Value, start: Option<&Value>, stop: Option<&Value>) -> Result<Value> {
    fn cut<'a, T>(all: &'a [T], start: Option<&Value>, stop: Option<&Value>) -> Result<&'a [T]> {
        let bound = |given: Option<&Value>, otherwise| {
            let Some(at) = given.map(integer).transpose()? else { return Ok::<_, crate::error::Error>(otherwise) };
            let distance = usize::try_from(at.unsigned_abs()).unwrap_or(usize::MAX).min(all.len());
            Ok(if at < 0 { all.len() - distance } else { distance })
        };
        Ok(all.get(bound(start, 0)?..bound(stop, all.len())?).unwrap_or_default())
    }
    Ok(match items(whole) {
        Some(items) => cut(&items, start, stop)?.to_vec().into(),
        None => String::from_iter(cut(&render(whole)?.chars().collect::<Vec<_>>(), start, stop)?).into(),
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
    result.ok_or_else(|| fault("the calculation divides by zero or overflows", "Check its operands."))
}
