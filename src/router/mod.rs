//! Talking to a router.

pub mod api;
pub mod json;
