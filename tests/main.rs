//! Integration tests, as one binary so that they link once.

mod access;
mod config;
mod desired;
mod import;
mod engine;
mod lab;
mod router;
