//! The filters that put things in order. MiniJinja's would put the text `100` before `20`, and list order is rule order.

use minijinja::Value;
use minijinja::value::Kwargs;

use super::access::follow;
use super::fault::fault;
use super::opaque::is_version;
use super::value::{List, is_true, items, kind, list, number, render};
use super::version;
use crate::base::text::Printable;
use crate::error::Result;

pub const FILTERS: [&str; 4] = ["dictsort", "max", "min", "sort"];
const MAX_SORT_KEYS: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Order {
    minds_case: bool,
    descends: bool,
}

/// One of [`FILTERS`]. It is undefined for the `min` or `max` of nothing.
pub fn apply(name: &str, operand: &Value, arguments: &[Value]) -> Result<Value> {
    let known = [
        "reverse",
        "case_sensitive",
        if name == "dictsort" {
            "by"
        } else {
            "attribute"
        },
    ];
    let is_known = |given: &Value| {
        Kwargs::try_from(given.clone())
            .is_ok_and(|named| named.args().all(|argument| known.contains(&argument)))
    };
    if !arguments.iter().all(is_known) {
        let remedy = format!("It takes `{}=`.", known.join("=`, `"));
        return Err(fault(format!("`{name}` has the wrong arguments"), remedy));
    }
    let is_set = |flag| named(arguments, flag).is_some_and(|value| is_true(&value));
    let by = named(arguments, known[2])
        .as_ref()
        .map(render)
        .transpose()?;
    let (all, paths) = match (name, by.as_deref()) {
        ("dictsort", None | Some("key")) => (entries(operand)?, "0"),
        ("dictsort", Some("value")) => (entries(operand)?, "1"),
        ("dictsort", _) => {
            return Err(fault(
                "`dictsort` cannot sort by that",
                "Write `by=\"value\"`, or leave it out.",
            ));
        }
        (_, paths) => (
            items(operand).unwrap_or_default().to_vec(),
            paths.unwrap_or_default(),
        ),
    };
    let order = Order {
        minds_case: is_set("case_sensitive"),
        descends: is_set("reverse") != (name == "max"),
    };
    let sorted = sort(all, paths, order)?;
    if matches!(name, "min" | "max") {
        Ok(sorted.into_iter().next().unwrap_or_default())
    } else {
        list(sorted)
    }
}

/// `paths` has commas between its attributes, and is empty for the items themselves.
pub fn sort(
    all: Vec<Value>,
    paths: &str,
    Order {
        minds_case,
        descends,
    }: Order,
) -> Result<Vec<Value>> {
    if paths.split(',').count() > MAX_SORT_KEYS {
        return Err(fault(
            format!("a list can be sorted by at most {MAX_SORT_KEYS} attributes"),
            "Name fewer.",
        ));
    }
    let mut ranks = vec![Vec::new(); all.len()];
    for path in paths.split(',') {
        let keys = all
            .iter()
            .map(|item| attribute(item, path.trim()))
            .collect::<Result<Vec<_>>>()?;
        let are_versions = keys.iter().any(is_version);
        for (key, ranks) in keys.iter().zip(&mut ranks) {
            ranks.push(if are_versions {
                rank_version(key)?
            } else {
                rank(key, minds_case)
            });
        }
    }
    let mut all: Vec<_> = ranks.into_iter().zip(all).collect();
    all.sort_by(|(left, _), (right, _)| {
        if descends {
            right.cmp(left)
        } else {
            left.cmp(right)
        }
    });
    Ok(all.into_iter().map(|(_, item)| item).collect())
}

/// The named argument `name`.
pub fn named(arguments: &[Value], name: &str) -> Option<Value> {
    let named = arguments.last().filter(|last| last.is_kwargs())?;
    named
        .get_attr(name)
        .ok()
        .filter(|value| !value.is_undefined())
}

/// `item.a.b` for the path `a.b`.
pub fn attribute(item: &Value, path: &str) -> Result<Value> {
    let found = follow(item, path)?;
    if found.is_undefined() {
        return Err(fault(
            format!("an item of the list has no `{}`", Printable(path)),
            "Check its spelling.",
        ));
    }
    Ok(found)
}

fn entries(mapping: &Value) -> Result<Vec<Value>> {
    if items(mapping).is_none()
        && let Some(pairs) = mapping
            .as_object()
            .and_then(|object| object.try_iter_pairs())
    {
        return Ok(pairs
            .map(|(key, value)| List::value(vec![key, value]))
            .collect());
    }
    Err(fault(
        format!("`dictsort` cannot sort {}", kind(mapping)),
        "Give it a mapping.",
    ))
}

fn rank_version(value: &Value) -> Result<Value> {
    let version = version::parse(value)?;
    Ok(vec![version.major, version.minor, version.patch].into())
}

/// Numbers go by size, before any other text.
fn rank(value: &Value, minds_case: bool) -> Value {
    match (number(value), value.as_str(), items(value)) {
        (Some(number), ..) => number,
        (_, Some(text), _) if !minds_case => text.to_lowercase().into(),
        (.., Some(items)) => items
            .iter()
            .map(|item| rank(item, minds_case))
            .collect::<Vec<_>>()
            .into(),
        _ => value.clone(),
    }
}
