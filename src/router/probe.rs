//! Probes: commands that change nothing, but make the router do something and take their time, such as `ping`.
//!
//! Each is bounded when it is made. REST answers only once a command has ended, gives up on it after 60 s, and until
//! then keeps that user's other requests waiting, even if the client has gone. For that reason too, none is sent twice.

use std::net::IpAddr;
use std::time::Duration;

use super::request::Command;
use crate::base::text::Text;
use crate::config::address_of;
use crate::error::Result;
use crate::model::{Fields, Id};

/// What a router may take to find out an address: the default of `query-total-timeout`.
const LOOKUP: Duration = Duration::from_secs(10);

/// One bounded command. It cannot be cloned and sending consumes it, so it is never retried.
pub(crate) struct Probe {
    pub(super) command: Result<Command>,
    /// The longest that the router works on it.
    pub(super) lasts: Duration,
}

/// What the router answered to a probe.
pub(crate) struct Probed {
    pub rows: Vec<Fields>,
    /// What the command returned.
    pub value: Option<Text>,
}

fn lookup_time(target: &str) -> Duration {
    if address_of(target).is_some() {
        Duration::ZERO
    } else {
        LOOKUP
    }
}

impl Probe {
    const MOST_PINGS: u64 = 10;
    pub const MOST_HOPS: u8 = 20;

    fn new(menu: &str, verb: &str, arguments: Fields, lasts: Duration) -> Self {
        let mut command = Command::new(menu, verb, arguments);
        if let Ok(command) = &mut command {
            command.is_probe = true;
        }
        Self { command, lasts }
    }

    /// One packet a second. `target` is an address or a name.
    pub fn ping(target: &str, from: Option<IpAddr>, count: u64) -> Self {
        let count = count.clamp(1, Self::MOST_PINGS);
        let mut arguments = Fields::from([("address", target), ("count", &count.to_string())]);
        if let Some(from) = from {
            arguments.set("src-address", from.to_string());
        }
        let lasts = Duration::from_secs(count) + lookup_time(target);
        Self::new("", "ping", arguments, lasts)
    }

    /// One packet to each hop, with a second for each.
    pub fn traceroute(target: &str, from: Option<IpAddr>) -> Self {
        let mut arguments = Fields::from([("address", target), ("count", "1"), ("timeout", "1s")]);
        arguments.set("max-hops", Self::MOST_HOPS.to_string());
        if let Some(from) = from {
            arguments.set("src-address", from.to_string());
        }
        let lasts = Duration::from_secs(Self::MOST_HOPS.into()) + lookup_time(target);
        Self::new("/tool", "traceroute", arguments, lasts)
    }

    /// The rates of an interface at this moment.
    pub fn traffic(interface: &Text) -> Self {
        let arguments = [("interface", interface.clone()), ("once", Text::default())];
        Self::new(
            "/interface",
            "monitor-traffic",
            arguments.into(),
            Duration::from_secs(2),
        )
    }

    /// The link of one interface of `menu`.
    pub fn monitor(menu: &str, id: Id) -> Self {
        let arguments = [("numbers", Text::from(id)), ("once", Text::default())];
        Self::new(menu, "monitor", arguments.into(), Duration::from_secs(2))
    }

    /// The flows through an interface. In less than two seconds the router finds none.
    pub fn torch(interface: &Text, seconds: u64) -> Self {
        let seconds = seconds.clamp(2, 10);
        // It tells flows apart only by what is named here.
        let mut arguments = Fields::from([
            ("src-address", "0.0.0.0/0"),
            ("dst-address", "0.0.0.0/0"),
            ("ip-protocol", "any"),
            ("port", "any"),
        ]);
        arguments.set("interface", interface.clone());
        arguments.set("duration", format!("{seconds}s"));
        Self::new("/tool", "torch", arguments, Duration::from_secs(seconds))
    }

    /// Asks the router's own resolver, which answers from its cache if it can.
    pub fn resolve(name: &str) -> Self {
        Self::new("", "resolve", [("domain-name", name)].into(), LOOKUP)
    }
}
