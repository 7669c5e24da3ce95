//! Where a router listens, and how to open a connection to it.

use std::net::Ipv6Addr;
use std::sync::Arc;
use std::time::Duration;

use rustls::ClientConfig;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_util::either::Either;

use super::tls;
use crate::config::{Login, Service, Tls, Transport};
use crate::error::{Error, NetworkStage, Result};
use crate::router::failure::Failure;

/// A connection left alone for longer is not used again: a NAT on the way may have forgotten it.
pub(crate) const MAX_IDLE: Duration = Duration::from_secs(30);

/// How long the router's network stack may take to acknowledge a connection, or what is sent on one.
pub(crate) const MAX_SILENCE: Duration = Duration::from_secs(10);

pub(crate) type Stream = Either<TcpStream, TlsStream<TcpStream>>;

#[derive(Clone)]
pub(crate) struct Peer {
    pub id: String,
    pub host: String,
    pub port: u16,
    pub transport: Transport,
    pub tls: Option<Arc<ClientConfig>>,
    pub login: Login,
}

/// Less than the whole timeout, so that a write which could not connect is known not to have left.
pub(crate) fn connect_timeout(timeout: Duration) -> Duration {
    (timeout / 4 * 3).min(MAX_SILENCE)
}

impl Peer {
    pub fn service(&self) -> Service {
        Service::new(self.transport, self.tls.is_some())
    }

    pub fn address(&self) -> String {
        match self.host.parse::<Ipv6Addr>() {
            Ok(host) => format!("[{host}]:{}", self.port),
            Err(_) => format!("{}:{}", self.host, self.port),
        }
    }

    pub async fn connect(&self, timeout: Duration) -> Result<Stream, Failure> {
        let failed = |cause: std::io::Error| self.broken(&cause, NetworkStage::Connect);
        let connect = async {
            let found = tokio::net::lookup_host((self.host.as_str(), self.port)).await;
            let addresses: Vec<_> = found.map_err(|_| self.unresolved())?.collect();
            let tcp = TcpStream::connect(&addresses[..]).await.map_err(failed)?;
            tcp.set_nodelay(true).map_err(failed)?;
            // After a plain close the kernel keeps resending a write that we gave up on, or that we were killed over,
            // and it could land after its undo.
            tcp.set_zero_linger().map_err(failed)?;
            let Some(config) = &self.tls else {
                return Ok(Either::Left(tcp));
            };
            let name = self
                .host
                .clone()
                .try_into()
                .map_err(|_| self.unresolved())?;
            TlsConnector::from(Arc::clone(config))
                .connect(name, tcp)
                .await
                .map(Either::Right)
                .map_err(failed)
        };
        tokio::time::timeout(timeout, connect)
            .await
            .map_err(|_| self.timed_out(None))?
    }
}

/// The SHA-256 of the certificate that a TLS service shows, spelled as RouterOS does. Nothing is checked or sent.
pub async fn peer_fingerprint(host: &str, port: u16, timeout: Duration) -> Result<String> {
    let unchecked = Tls {
        reject_unauthorized: false,
        ca: None,
        fingerprint: None,
    };
    let peer = Peer {
        id: host.into(),
        host: host.into(),
        port,
        transport: if port == 8729 {
            Transport::Api
        } else {
            Transport::Rest
        },
        tls: Some(tls::config(&unchecked, host)?),
        login: Login {
            user: String::new(),
            password: String::new(),
        },
    };
    let stream = peer
        .connect(timeout)
        .await
        .map_err(|failure| failure.error)?;
    let Either::Right(stream) = stream else {
        return Err(Error::internal("a TLS connection has no TLS"));
    };
    let leaf = stream
        .get_ref()
        .1
        .peer_certificates()
        .and_then(<[_]>::first);
    leaf.map(|leaf| hex::encode(tls::fingerprint(leaf)))
        .ok_or_else(|| Error::internal("a handshake had no certificate"))
}
