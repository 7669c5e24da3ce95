//! Where a router listens, and how to open a connection to it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::stream::{FuturesUnordered, StreamExt};
use rustls::ClientConfig;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_util::either::Either;

use super::jump::{Bastions, Tunnel};
use super::tls;
use crate::base::words::with_port;
use crate::config::{Environment, Login, RouterConfig, Service, Tls, Transport};
use crate::error::{Code, Error, NetworkStage, Result};
use crate::router::failure::Failure;

/// A connection left alone for longer is not used again: a NAT on the way may have forgotten it.
pub(crate) const MAX_IDLE: Duration = Duration::from_secs(30);

/// How long the router's network stack may take to acknowledge a connection, or what is sent on one.
const MAX_SILENCE: Duration = Duration::from_secs(10);

/// A TCP connection, or the near end of a tunnel.
pub(crate) trait Socket: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Socket for T {}

pub(crate) type Stream = Either<Box<dyn Socket>, TlsStream<Box<dyn Socket>>>;

#[derive(Clone)]
pub(crate) struct Peer {
    pub id: String,
    pub host: String,
    pub port: u16,
    /// For a router behind a jump host.
    pub tunnel: Option<Tunnel>,
    pub transport: Transport,
    pub tls: Option<Arc<ClientConfig>>,
    pub login: Login,
}

/// Less than the whole timeout, so that a write which could not connect is known not to have left.
pub(crate) fn connect_timeout(timeout: Duration) -> Duration {
    (timeout / 4 * 3).min(MAX_SILENCE)
}

/// The first of a name's addresses that answers. Each gets a head start on the next, so that an IPv6 address without a
/// working route does not use up the time of an IPv4 one.
async fn connect_to_first(addresses: &[SocketAddr]) -> std::io::Result<TcpStream> {
    const HEAD_START: Duration = Duration::from_millis(300);
    let mut attempts = FuturesUnordered::new();
    let mut untried = addresses.iter();
    let mut failure = std::io::ErrorKind::AddrNotAvailable.into();
    loop {
        attempts.extend(untried.next().map(TcpStream::connect));
        match tokio::time::timeout(HEAD_START, attempts.next()).await {
            Ok(Some(Ok(tcp))) => return Ok(tcp),
            Ok(Some(Err(cause))) => failure = cause,
            Ok(None) => return Err(failure),
            Err(_) => {}
        }
    }
}

impl Peer {
    pub fn service(&self) -> Service {
        Service::new(self.transport, self.tls.is_some())
    }

    pub fn address(&self) -> String {
        with_port(&self.host, self.port)
    }

    /// Behind a jump host, makes sure that the tunnel is up. That is no part of a request's timeout.
    pub async fn open_tunnel(&self) -> Result<(), Failure> {
        match &self.tunnel {
            Some(tunnel) => tunnel
                .open()
                .await
                .map_err(|reason| self.jump_failed(tunnel.jump(), &reason)),
            None => Ok(()),
        }
    }

    /// Behind a jump host, a router that cannot be reached looks like one that has closed the connection.
    /// This tells the two apart, for a request that was started at the moment `since`.
    pub async fn explain(&self, failure: Failure, since: Instant) -> Failure {
        let is_cut = matches!(
            failure.error.code,
            Code::ConnectionReset | Code::ConnectionAborted | Code::BrokenPipe | Code::NetworkError
        );
        if is_cut
            && let Some(tunnel) = &self.tunnel
            && let Some(reason) = tunnel.refusal(since).await
        {
            // The failed connection may have been that of another request.
            return Failure {
                may_have_run: failure.may_have_run,
                ..self.not_forwarded(tunnel.jump(), &reason)
            };
        }
        failure
    }

    async fn dial(&self) -> Result<Box<dyn Socket>, Failure> {
        let failed = |cause: std::io::Error| self.broken(&cause, NetworkStage::Connect);
        #[cfg(unix)]
        if let Some(tunnel) = &self.tunnel {
            let near_end = tokio::net::UnixStream::connect(tunnel.socket()).await;
            return Ok(Box::new(near_end.map_err(failed)?));
        }
        let found = tokio::net::lookup_host((self.host.as_str(), self.port)).await;
        let addresses: Vec<_> = found.map_err(|_| self.unresolved())?.collect();
        let tcp = connect_to_first(&addresses).await.map_err(failed)?;
        tcp.set_nodelay(true).map_err(failed)?;
        // After a plain close the kernel keeps resending a write that we gave up on, or that we were killed over,
        // and it could land after its undo.
        tcp.set_zero_linger().map_err(failed)?;
        // Linux can tell a dead link from a slow router, which saves a request waiting out its whole timeout.
        #[cfg(target_os = "linux")]
        if self.transport == Transport::Rest {
            let socket = socket2::SockRef::from(&tcp);
            let pause = Duration::from_secs(15);
            let probes = socket2::TcpKeepalive::new()
                .with_time(pause)
                .with_interval(pause);
            socket.set_tcp_keepalive(&probes).map_err(failed)?;
            socket
                .set_tcp_user_timeout(Some(MAX_SILENCE))
                .map_err(failed)?;
        }
        Ok(Box::new(tcp))
    }

    pub async fn connect(&self, timeout: Duration) -> Result<Stream, Failure> {
        let failed = |cause: std::io::Error| self.broken(&cause, NetworkStage::Connect);
        let connect = async {
            let socket = self.dial().await?;
            let Some(config) = &self.tls else {
                return Ok(Either::Left(socket));
            };
            let name = self
                .host
                .clone()
                .try_into()
                .map_err(|_| self.unresolved())?;
            TlsConnector::from(Arc::clone(config))
                .connect(name, socket)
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
pub async fn peer_fingerprint(
    router: &RouterConfig,
    environment: &Environment,
    timeout: Duration,
) -> Result<String> {
    let (host, port) = (router.host.as_str(), router.port);
    let bastions = Bastions::default();
    let unchecked = Tls {
        reject_unauthorized: false,
        ca: None,
        fingerprint: None,
    };
    let peer = Peer {
        id: host.into(),
        host: host.into(),
        port,
        tunnel: bastions.tunnel_to(router, environment)?,
        transport: router.transport,
        tls: Some(tls::config(&unchecked, host)?),
        login: Login {
            user: String::new(),
            password: String::new(),
        },
    };
    peer.open_tunnel().await.map_err(|failure| failure.error)?;
    let started = Instant::now();
    let stream = match peer.connect(timeout).await {
        Ok(stream) => stream,
        Err(failure) => return Err(peer.explain(failure, started).await.error),
    };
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

#[cfg(test)]
mod tests {
    use tokio::net::TcpSocket;

    use super::*;

    #[tokio::test]
    async fn an_address_that_refuses_or_is_silent_gives_way_to_the_next() {
        let bound = || {
            let socket = TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
            (socket.local_addr().unwrap(), socket)
        };
        let [(refusing, _unheard), (silent, full), (open, listening)] = [bound(), bound(), bound()];
        let _listeners = (full.listen(0).unwrap(), listening.listen(8).unwrap());
        // With its queue full, Linux drops further attempts without a word.
        let _queued = TcpStream::connect(silent).await.unwrap();

        let tcp = connect_to_first(&[refusing, open]).await.unwrap();
        assert_eq!(tcp.peer_addr().unwrap(), open);
        if cfg!(target_os = "linux") {
            let tcp = connect_to_first(&[silent, open]).await.unwrap();
            assert_eq!(tcp.peer_addr().unwrap(), open);
        }
        let refusal = connect_to_first(&[refusing]).await.unwrap_err();
        assert_eq!(refusal.kind(), std::io::ErrorKind::ConnectionRefused);
    }
}
