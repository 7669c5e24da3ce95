//! What kind of router to simulate, and how it is reached.

use std::path::PathBuf;
use std::time::Duration;

use crate::catalog::{Kind, Version};
pub use crate::config::Service;
use crate::lockout::Arrival;

/// What kind of router to simulate, and how it is reached.
#[derive(Clone)]
pub struct Options {
    /// What it starts with.
    pub preset: Preset,
    /// The release that it claims to run, and whose fields it has.
    pub version: Version,
    /// The factory names of the Ethernet ports. The first one has a DHCP server behind it.
    pub ports: Vec<String>,
    /// Installed beyond the base system, such as `container`.
    pub packages: Vec<String>,
    /// It has the menus of every package and board, as it must to stand in for a router of which those are not known.
    pub has_every_menu: bool,
    /// Whether it allows the scheduler.
    pub device_mode: DeviceMode,
    /// Menus and fields beyond the catalog.
    pub extras: Vec<Extra>,
    /// YAML or JSON, laid over the preset as by [`Lab::seed`](super::Lab::seed).
    pub seed: String,
    /// The password of `admin`.
    pub password: String,
    /// The loopback port of each service; 0 takes any free one.
    pub listen: Vec<(Service, u16)>,
    /// Where the client is plugged in. `None` is the preset's usual place.
    pub arrival: Option<Arrival>,
    /// What a client sees when it is locked out.
    pub lockout: Lockout,
    /// Whether the client shows in `/ip/arp` and `/interface/bridge/host`.
    pub learns_client: bool,
    /// How slow it is.
    pub latency: Latency,
    /// Runs pipelined API commands in an order drawn from this seed.
    pub reorder: Option<u64>,
    /// Fields drawn from this seed read back respelled, completed or not at all, in ways that the catalog does not know.
    pub odd_habits: Option<u64>,
    /// Keeps the router between runs. Once the file exists, it takes the place of `preset` and `seed`.
    pub state_file: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            preset: Preset::default(),
            version: Version::CATALOG,
            ports: (1..=5).map(|number| format!("ether{number}")).collect(),
            packages: Vec::new(),
            has_every_menu: false,
            device_mode: DeviceMode::default(),
            extras: Vec::new(),
            seed: String::new(),
            password: "lab".into(),
            listen: vec![(Service::Www, 0), (Service::Api, 0)],
            arrival: None,
            lockout: Lockout::default(),
            learns_client: true,
            latency: Latency::default(),
            reorder: None,
            odd_habits: None,
            state_file: None,
        }
    }
}

/// The configuration that a lab starts with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Preset {
    /// A fresh CHR: a DHCP client on the first port, and nothing else
    #[default]
    Blank,
    /// A home router as it ships: bridge, DHCP, NAT and firewall
    Factory,
}

/// As in `/system/device-mode`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceMode {
    /// Everything that we use is allowed.
    #[value(help = None)]
    #[default]
    Advanced,
    /// No scheduler
    Home,
    /// Advanced, but flagged as tampered with: no new scheduler entries
    Flagged,
}

/// What a client that is locked out sees.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Lockout {
    /// Silence where packets are dropped, a closed connection where they are refused
    #[default]
    Silent,
    /// Always a closed connection, so that nothing waits for a timeout
    Closed,
    /// It is answered anyway
    Never,
}

/// A menu, or fields of a known menu, that the catalog lacks: a newer RouterOS.
#[derive(Debug, Clone, Default)]
pub struct Extra {
    /// Its path.
    pub menu: String,
    /// Used only for a menu that the catalog lacks.
    pub kind: Kind,
    /// Its further fields, which take any text.
    pub fields: Vec<String>,
}

/// Round trips overlap. The other costs queue, as on a router that does one thing at a time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Latency {
    /// Of the network.
    pub round_trip: Duration,
    /// The router's time for any request.
    pub per_request: Duration,
    /// Its further time for each row that it writes.
    pub per_row_written: Duration,
    /// Its further time for each row of a reply.
    pub per_row_read: Duration,
}
