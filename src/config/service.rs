//! The four ways in that a router offers us: REST or the binary API, with TLS or without.

use super::router::Transport;

/// A row of `/ip/service` that we can log in through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Service {
    /// REST in the clear.
    #[value(help = None)]
    Www,
    /// REST over TLS.
    #[value(help = None)]
    WwwSsl,
    /// The binary API in the clear.
    #[value(help = None)]
    Api,
    /// The binary API over TLS.
    #[value(help = None)]
    ApiSsl,
}

impl Service {
    /// Every service.
    pub const ALL: [Self; 4] = [Self::Www, Self::WwwSsl, Self::Api, Self::ApiSsl];

    pub(crate) fn new(transport: Transport, is_tls: bool) -> Self {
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

    /// The port that it has unless someone changes it.
    pub(crate) fn usual_port(self) -> u16 {
        match self {
            Self::Www => 80,
            Self::WwwSsl => 443,
            Self::Api => 8728,
            Self::ApiSsl => 8729,
        }
    }

    /// Whether it is encrypted.
    pub fn is_tls(self) -> bool {
        matches!(self, Self::WwwSsl | Self::ApiSsl)
    }

    /// Whether it speaks REST, and not the binary API.
    pub fn is_rest(self) -> bool {
        matches!(self, Self::Www | Self::WwwSsl)
    }
}

impl std::fmt::Display for Service {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
