//! What a router does with traffic, in the operator's own names. Pure: the questions are put to `flow`.
//!
//! | Question | File |
//! |---|---|
//! | Does an expectation hold? | `expect`, with `ends` |
//! | What does a plan open, close or redirect? | `changes`, with `difference`, `reasons` and `ports` |
//! | Who reaches what? | `reach` |
//! | What looks like a mistake? | `findings`, with `suspicious` |
//!
//! A *view* is one model with the fate of every new connection worked out. A *zone* is an interface that hosts live
//! behind. Answers are first found for each pair of zones, as *pieces*; `lines` then joins the pieces that read alike,
//! and `pair` and `words` say a set of packets briefly.

mod changes;
mod difference;
mod ends;
mod expect;
mod findings;
mod lines;
mod pair;
mod ports;
mod reach;
mod reasons;
mod suspicious;
mod view;
mod words;
mod zones;

pub use changes::changes;
pub use expect::{is_breached, judge};
pub use findings::{Finding, findings, folded};
pub use lines::{Change, Line};
pub use reach::{Audit, audit};
pub use suspicious::{DHCP_MENUS, suspicious_addresses};
pub use view::{Places, View};
