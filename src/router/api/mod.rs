//! The binary API.

mod codec;

pub use codec::Codec;
