//! A plan/apply engine for MikroTik RouterOS 7.
//!
//! Modules are listed from the bottom up: each imports only those before it.
//! `docs/architecture.md` follows one run through them.

pub mod text;

pub mod script;

pub mod private;

pub mod error;

pub mod yaml;

mod cipher;
pub mod config;

pub mod catalog;

pub mod model;

pub mod desired;

mod mutex;
pub mod plan;

pub mod router;

pub mod survey;

pub mod apply;

pub mod engine;

pub mod render;

pub mod lab;

pub mod mcp;

pub mod cli;
