//! What real routers are known to take and to show, replayed against a lab router, with a file for each subject.
//! `router` is what they share.

mod completed;
mod doubt;
mod exports;
mod import;
mod menus;
mod policies;
mod releases;
mod router;
mod spellings;
