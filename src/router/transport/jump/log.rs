//! What a master says on its standard error.
//!
//! When the bastion cannot reach a router, that takes two lines, and only the second names the router:
//!
//! ```text
//! channel 3: open failed: connect failed: Connection refused
//! debug1: channel 3: free: direct-tcpip: listening port -2 for 10.8.0.1 port 443, connect from ...
//! ```
//!
//! They only improve a message. If another ssh words them otherwise, the error is that the connection was closed.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::base::mutex::lock;

/// The reason for giving up comes last, after any banner of the server.
const LINES_KEPT: usize = 3;

#[derive(Default)]
pub(super) struct Log {
    heard: Mutex<Heard>,
    has_ended: AtomicBool,
}

#[derive(Default)]
struct Heard {
    last_lines: VecDeque<String>,
    /// The reasons of failed channels whose second line is yet to come, by their numbers.
    failed_channels: HashMap<String, String>,
    /// The latest failure for each `HOST port PORT`.
    refusals: HashMap<String, (String, Instant)>,
}

impl Log {
    pub fn read(&self, line: &str) {
        let mut heard = lock(&self.heard);
        let line = line.trim();
        let about_channel = line
            .trim_start_matches("debug1: ")
            .strip_prefix("channel ")
            .and_then(|rest| rest.split_once(": "));
        match about_channel {
            Some((channel, event)) => heard.note(channel, event),
            None if line.is_empty()
                || line.starts_with("debug")
                || line.starts_with("OpenSSH_") => {}
            None => {
                if heard.last_lines.len() == LINES_KEPT {
                    heard.last_lines.pop_front();
                }
                heard.last_lines.push_back(line.to_owned());
            }
        }
    }

    pub fn end(&self) {
        self.has_ended.store(true, Ordering::Release);
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Acquire)
    }

    /// Why ssh has ended, in its own words.
    pub fn last_words(&self) -> String {
        let lines = Vec::from(lock(&self.heard).last_lines.clone());
        if lines.is_empty() {
            "`ssh` ended without saying why".into()
        } else {
            lines.join(" ")
        }
    }

    pub fn refusal(&self, host: &str, port: u16, since: Instant) -> Option<String> {
        let heard = lock(&self.heard);
        let (reason, when) = heard.refusals.get(&format!("{host} port {port}"))?;
        (*when >= since).then(|| reason.clone())
    }
}

impl Heard {
    fn note(&mut self, channel: &str, event: &str) {
        if let Some(reason) = event.strip_prefix("open failed: ") {
            self.failed_channels
                .insert(channel.to_owned(), reason.to_owned());
        } else if event.starts_with("free: ")
            && let Some(reason) = self.failed_channels.remove(channel)
            && let Some((_, rest)) = event.split_once(" for ")
            && let Some((target, _)) = rest.split_once(',')
        {
            self.refusals
                .insert(target.to_owned(), (reason, Instant::now()));
        }
    }
}
