//! The operators, on values that are mostly text.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::access::part as part_of;
use super::budget::Budget;
use super::compare::{equal, order};
use super::fault::fault;
use super::index;
use super::memo::remembered;
use super::opaque::version_text;
use super::value::{List, check_count, check_length, integer, items, kind, list, number, render};
use crate::error::Result;

/// An operator that needs both its operands. `and` and `or` do not, and are compiled apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Eq,
    Ne,
    Lt,
    Lte,
    Gt,
    Gte,
    In,
    Concat,
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Rem,
    Pow,
}

pub fn apply(op: Op, left: &Value, right: &Value, budget: &Budget) -> Result<Value> {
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

fn contains(whole: &Value, part: &Value, budget: &Budget) -> Result<bool> {
    if let Some(list) = List::inside(whole) {
        return index::holds(list, part, budget);
    }
    budget.read(part)?;
    if let Some(text) = whole.as_str().or(version_text(whole)) {
        budget.read(whole)?;
        return Ok(text.contains(&render(part)?));
    }
    if whole.kind() == ValueKind::Map {
        return Ok(!part_of(whole, part)?.is_undefined());
    }
    Err(fault(
        format!("`in` cannot look into {}", kind(whole)),
        "Give it a list, a mapping or text.",
    ))
}

fn calculate(op: Op, left: &Value, right: &Value) -> Result<Value> {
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
