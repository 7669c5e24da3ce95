//! The tests that follow `is`, and the filters that pick items by a test.

use minijinja::{Value, tests};

use super::access::follow;
use super::budget::Budget;
use super::fault::{fault, known};
use super::index;
use super::opaque::is_version;
use super::operators::{self, Op};
use super::value::{List, integer, is_true, lacks_attribute, list, number, render};
use crate::error::Result;

pub const FILTERS: [&str; 4] = ["reject", "rejectattr", "select", "selectattr"];

const TESTS: [&str; 28] = [
    "defined",
    "undefined",
    "==",
    "eq",
    "equalto",
    "!=",
    "ne",
    "<",
    "lt",
    "<=",
    "le",
    ">",
    "gt",
    ">=",
    "ge",
    "in",
    "contains",
    "true",
    "false",
    "none",
    "string",
    "mapping",
    "sequence",
    "number",
    "even",
    "odd",
    "startingwith",
    "endingwith",
];

pub fn find_test(name: &str) -> Result<&'static str> {
    known("test", name, &TESTS)
}

fn comparison(test: &str) -> Option<Op> {
    Some(match test {
        "==" | "eq" | "equalto" => Op::Eq,
        "!=" | "ne" => Op::Ne,
        "<" | "lt" => Op::Lt,
        "<=" | "le" => Op::Lte,
        ">" | "gt" => Op::Gt,
        ">=" | "ge" => Op::Gte,
        "in" => Op::In,
        _ => return None,
    })
}

/// `value is name(arguments)`.
pub fn test(name: &str, value: &Value, arguments: &[Value], budget: &Budget) -> Result<bool> {
    budget.take_steps(1)?;
    let wrong_arguments = || {
        fault(
            format!("the test `{name}` has the wrong arguments"),
            "Check how many it takes.",
        )
    };
    if arguments.iter().any(Value::is_kwargs) {
        return Err(wrong_arguments());
    }
    Ok(match (name, arguments) {
        ("defined", []) => !value.is_undefined(),
        ("undefined", []) => value.is_undefined(),
        // A mistyped attribute must not quietly select nothing.
        _ if value.is_undefined() => return Err(lacks_attribute()),
        (_, [other]) if let Some(op) = comparison(name) => {
            operators::apply(op, value, other, budget)?.is_true()
        }
        ("contains", [part]) => operators::apply(Op::In, part, value, budget)?.is_true(),
        ("true", []) => is_true(value),
        ("false", []) => !is_true(value),
        ("none", []) => value.is_none(),
        ("string", []) => tests::is_string(value) || is_version(value),
        ("mapping", []) => tests::is_mapping(value),
        ("sequence", []) => tests::is_sequence(value),
        ("number", []) => number(value).is_some(),
        ("even", []) => integer(value)? % 2 == 0,
        ("odd", []) => integer(value)? % 2 != 0,
        ("startingwith" | "endingwith", [part]) => {
            budget.read(value)?;
            budget.read(part)?;
            let (text, part) = (render(value)?, render(part)?);
            if name == "startingwith" {
                text.starts_with(&part)
            } else {
                text.ends_with(&part)
            }
        }
        _ => return Err(wrong_arguments()),
    })
}

/// One of [`FILTERS`].
pub fn apply(name: &str, operand: &List, arguments: &[Value], budget: &Budget) -> Result<Value> {
    let keeps_matches = name.starts_with("select");
    let (path, arguments) = match arguments {
        _ if !name.ends_with("attr") => (String::new(), arguments),
        [path, rest @ ..] if !path.is_kwargs() => (render(path)?, rest),
        _ => {
            return Err(fault(
                format!("`{name}` needs the name of an attribute"),
                "Give it as the first argument.",
            ));
        }
    };
    let (test_name, arguments) = match arguments {
        [] => ("true", arguments),
        [test_name, rest @ ..] => (find_test(&render(test_name)?)?, rest),
    };
    let wanted = match (keeps_matches, comparison(test_name), arguments) {
        (true, Some(Op::Eq), [_]) | (false, Some(Op::Ne), [_]) => Some(arguments),
        (true, Some(Op::In), [choices]) => {
            List::inside(choices).map(|choices| choices.items.as_slice())
        }
        _ => None,
    };
    if let Some(wanted) = wanted
        && wanted.len() < operand.items.len()
        && let Some(positions) = index::positions(operand, &path, wanted, budget)?
    {
        return list(
            positions
                .into_iter()
                .map(|position| operand.items[position].clone())
                .collect(),
        );
    }
    let mut kept = Vec::new();
    for item in &operand.items {
        if test(test_name, &follow(item, &path)?, arguments, budget)? == keeps_matches {
            kept.push(item.clone());
        }
    }
    list(kept)
}
