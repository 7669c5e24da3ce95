//! Files on our own machine: those that users hand us, and those that only their owner may read.

pub mod input;
pub mod private;
