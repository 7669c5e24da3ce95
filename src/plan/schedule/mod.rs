//! When each step runs.

pub mod graph;
