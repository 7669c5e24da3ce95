//! The parts of a value: `whole[key]`, `item.a.b` and `whole[start:stop]`.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::budget::Budget;
use super::memo::remembered;
use super::opaque;
use super::value::{List, integer, items, number, render};
use crate::error::Result;

/// `item.a.b` for the path `a.b`, and `item` itself for an empty path. It may be undefined.
pub fn follow(item: &Value, path: &str) -> Result<Value> {
    let mut found = item.clone();
    for name in path.split('.').filter(|name| !name.is_empty()) {
        found = part(&found, &name.into())?;
        if found.is_undefined() {
            break;
        }
    }
    Ok(found)
}

/// `whole[key]`, which may be undefined.
pub fn part(whole: &Value, key: &Value) -> Result<Value> {
    if let Some(text) = opaque::version_text(whole) {
        return part(&text.into(), key);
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
    let bounds = [start, stop].map(|bound| bound.cloned().unwrap_or_default());
    remembered(whole, "[:]", &bounds, || {
        let part = match items(whole) {
            Some(items) => List::value(cut(items, start, stop)?.to_vec()),
            None => {
                budget.make(whole)?;
                let letters: Vec<char> = render(whole)?.chars().collect();
                String::from_iter(cut(&letters, start, stop)?).into()
            }
        };
        budget.make(&part)?;
        Ok(part)
    })
}

fn cut<'a, T>(all: &'a [T], start: Option<&Value>, stop: Option<&Value>) -> Result<&'a [T]> {
    let start = start.map_or(Ok(0), |start| position(start, all.len()))?;
    let stop = stop.map_or(Ok(all.len()), |stop| position(stop, all.len()))?;
    Ok(all.get(start..stop).unwrap_or_default())
}

/// A negative bound counts from the end.
fn position(bound: &Value, length: usize) -> Result<usize> {
    let bound = integer(bound)?;
    let distance = usize::try_from(bound.unsigned_abs())
        .unwrap_or(usize::MAX)
        .min(length);
    Ok(if bound < 0 {
        length - distance
    } else {
        distance
    })
}
