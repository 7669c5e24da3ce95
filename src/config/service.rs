//! The four ways in that a router offers us: REST or the binary API, with TLS or without.

use super::router::Transport;

/// A row of `/ip/service` that we can log in through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Service {
    Www,
    WwwSsl,
    Api,
    ApiSsl,
}

impl Service {
    pub const ALL: [Self; 4] = [Self::Www, Self::WwwSsl, Self::Api, Self::ApiSsl];

    pub fn new(transport: Transport, is_tls: bool) -> Self {
        match (transport, is_tls) {
            (Transport::Rest, false) => Self::Www,
            (Transport::Rest, true) => Self::WwwSsl,
            (Transport::Api, false) => Self::Api,
            (Transport::Api, true) => Self::ApiSsl,
        }
    }

    /// The `name` of its row.
    pub fn name(self) -> &'static str {
        match self {
            Self::Www => "www",
            Self::WwwSsl => "www-ssl",
            Self::Api => "api",
            Self::ApiSsl => "api-ssl",
        }
    }

    pub fn is_tls(self) -> bool {
        matches!(self, Self::WwwSsl | Self::ApiSsl)
    }

    pub fn is_rest(self) -> bool {
        matches!(self, Self::Www | Self::WwwSsl)
    }
}

impl std::fmt::Display for Service {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
