//! Integration tests, as one binary so that they link once.

mod access;
mod config;
mod desired;
mod lab;
mod router;
