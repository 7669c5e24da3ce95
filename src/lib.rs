//! A plan/apply engine for MikroTik RouterOS 7.
//!
//! Modules are listed from the bottom up: each imports only those before it.
//! `docs/architecture.md` follows one run through them.

pub mod text;

pub mod rsc;

mod scanner;

pub mod private;

mod cipher;

mod mutex;

pub mod error;

pub mod input;

pub mod yaml;

pub mod config;

pub mod catalog;

pub mod model;

pub mod desired;

pub mod plan;

pub mod router;

pub mod survey;

pub mod apply;

pub mod engine;

pub mod render;

pub mod lab;

pub mod mcp;

pub mod cli;
