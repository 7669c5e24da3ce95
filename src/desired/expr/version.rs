//! Versions, which compare part by part: 7.9 is older than 7.15, though as a number it is greater.
//!
//! `router.version` and `x | version` give a version. It stays one in a var, a list or an argument, and makes
//! a version of whatever it is compared with. Anywhere else it acts as its text.

use std::cmp::Ordering;

use minijinja::Value;

use super::fault::fault;
use super::opaque;
use super::value::render;
use crate::catalog::Version;
use crate::error::Result;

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
    Ok(opaque::version(&format!("{major}.{minor}.{patch}")))
}

fn is_vague(value: &Value) -> bool {
    opaque::version_text(value).is_some_and(|text| !text.contains('.'))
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
