//! Versions, which compare part by part: 7.9 is older than 7.15, though as a number it is greater.
//!
//! `router.version` and `x | version` give a [`VersionValue`]. It stays one in a var, a list or an argument, and makes
//! a version of whatever it is compared with. Anywhere else it acts as its text.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Object, ObjectRepr};

use super::fault;
use super::value::render;
use crate::catalog::Version;
use crate::error::Result;

#[derive(Debug)]
pub struct VersionValue {
    text: String,
}

impl Object for VersionValue {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        !self.text.is_empty()
    }

    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// A router's version. A bare `7` stands for some 7.x that is not known.
pub fn of_router(text: &str) -> Value {
    Value::from_object(VersionValue {
        text: text.to_owned(),
    })
}

/// The filter `version`.
pub fn convert(value: &Value) -> Result<Value> {
    if is_vague(value) {
        return Ok(value.clone());
    }
    let Version {
        major,
        minor,
        patch,
    } = parse(value)?;
    Ok(Value::from_object(VersionValue {
        text: format!("{major}.{minor}.{patch}"),
    }))
}

pub fn text_of(value: &Value) -> Option<&str> {
    Some(&value.downcast_object_ref::<VersionValue>()?.text)
}

pub fn is_version(value: &Value) -> bool {
    text_of(value).is_some()
}

fn is_vague(value: &Value) -> bool {
    text_of(value).is_some_and(|text| !text.contains('.'))
}

pub fn parse(value: &Value) -> Result<Version> {
    render(value)?.parse().map_err(|_| {
        let remedy = "With no router or export at hand, `router.version` is the `rosVersion` in routers.yaml.";
        fault("expected a version such as 7.20", remedy)
    })
}

pub fn compare(left: &Value, right: &Value) -> Result<Ordering> {
    let (left_version, right_version) = (parse(left)?, parse(right)?);
    let is_same_major = left_version.major == right_version.major;
    if is_same_major && left_version != right_version && (is_vague(left) || is_vague(right)) {
        let remedy =
            "Give the router's `rosVersion` in routers.yaml with its release, as in \"7.20\".";
        return Err(fault(
            "the version has only one part, so it could be either older or newer",
            remedy,
        ));
    }
    Ok(left_version.cmp(&right_version))
}
