//! State files, from the disk to the rows that one router should have.

mod checks;
mod expressions;
mod modules;
mod resolving;
