//! What a reader sees of a plan: each step (`view`) and why it would fail (`messages`), without a secret in either (`secrets`).

pub mod messages;
pub mod secrets;
pub mod view;
