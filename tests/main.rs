//! Integration tests, as one binary so that they link once.

mod access;
mod config;
mod desired;
mod engine;
mod import;
mod lab;
mod router;
