//! Integration tests, as one binary so that they link once.

mod access;
mod cli;
mod common;
mod config;
mod desired;
mod engine;
mod expressions;
mod files;
mod fleet;
mod fuzz;
mod hardware;
mod import;
mod import_secrets;
mod lab;
mod layers;
mod mcp;
mod names;
mod pipeline;
mod router;
mod secrets;
