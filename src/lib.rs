//! A plan/apply engine for MikroTik RouterOS 7.
//!
//! Modules are listed from the bottom up: each imports only those before it.
//! `docs/architecture.md` follows one run through them.

pub mod base;

pub mod error;

pub mod files;

pub mod rsc;

pub mod yaml;

pub mod config;

pub mod catalog;

pub mod model;

pub mod lockout;

pub mod desired;

pub mod export;

pub mod import;

pub mod plan;

pub mod router;

pub mod apply;

pub mod engine;

pub mod render;

pub mod lab;

pub mod mcp;

pub mod cli;

#[cfg(test)]
mod fuzz;

#[cfg(test)]
mod hardware;
