//! The command line, through the real binary, with a file for each subject.

mod checks;
mod commands;
mod cut_over;
mod deep;
mod devices;
mod environment;
mod feeds;
mod fleet;
mod formats;
mod get;
mod input_files;
mod interrupted;
mod journals;
#[cfg(unix)]
mod jump;
mod manual;
mod names;
mod parts;
mod pull;
mod recovery;
mod runs;
mod saved;
mod setup;
mod stored;
mod timeouts;
mod trace;
mod traffic;
mod versions;
