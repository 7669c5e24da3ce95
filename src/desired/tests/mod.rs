//! State files, from the disk to the rows that one router should have.

mod expressions;
mod modules;
mod resolving;
