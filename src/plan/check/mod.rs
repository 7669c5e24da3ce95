//! Mistakes in the files, and warnings about plans that would work but perhaps not as meant.

pub mod against_catalog;
pub mod lints;
pub mod shape;
pub mod unverifiable;
pub mod validate;
