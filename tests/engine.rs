//! The engine against a lab router, over real sockets.

mod every_menu;
mod everyday;
mod guard;
mod guard_in_every_menu;
mod identity;
mod kinds;
mod leftovers;
mod matching;
mod pitfalls;
mod properties;
mod rig;
mod safety;
mod sweep;
