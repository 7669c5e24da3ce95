//! The engine against a lab router, over real sockets, with a file for each subject. `rig` and `states` are what they share.

mod certificates;
mod checks;
mod concurrency;
mod cut_over;
mod examples;
mod failures;
mod guard_lifetime;
mod guard_rows;
mod guard_script;
mod lockout;
mod many_routes;
mod matching;
mod own;
mod ownership;
mod properties;
mod references;
mod requests;
pub mod rig;
mod rollback;
mod rule_order;
mod scripts_out;
mod secrets;
mod states;
mod sweep;
mod unknown_habits;
mod values;
mod write_only;
