//! Tests that cross several layers and need more than the public names. `tests/main.rs` lists the others.

mod docs;
mod every_menu;
mod fuzz;
mod guard_in_every_menu;
mod odd_habits;
mod own_in_every_menu;
mod pull;
mod quoting;
mod rig;
mod styles;
