//! Accepts connections, lets the router admit or ignore them, and hands them to their protocol.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustls::pki_types::PrivatePkcs8KeyDer;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;
use tokio_rustls::TlsAcceptor;

use super::device::Link;
use super::server::{Connection, Server, wait_until};
use super::{api, rest};
use crate::config::Fingerprint;
use crate::lockout::Reach;

/// One self-signed certificate serves every lab of a process.
pub(super) static TLS: LazyLock<Option<(TlsAcceptor, Fingerprint)>> = LazyLock::new(|| {
    let made = rcgen::generate_simple_self_signed(["localhost".into(), "127.0.0.1".into()]).ok()?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    )
    .with_protocol_versions(&[&rustls::version::TLS12])
    .and_then(|builder| {
        builder
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key.into())
    });
    Some((
        Arc::new(config.ok()?).into(),
        Sha256::digest(made.cert.der()).into(),
    ))
});

impl Server {
    pub async fn listen(self: Arc<Self>, listener: TcpListener, link: Link) {
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    self.spawn(Arc::clone(&self).converse(stream, peer.port(), link))
                }
                // Out of file descriptors, most likely: some will be freed.
                Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    }

    async fn converse(self: Arc<Self>, mut stream: TcpStream, client_port: u16, link: Link) {
        let admitted = {
            let mut device = self.device();
            device.counters.connections += 1;
            match device.admits(link, true) {
                Reach::Pass => Ok(device.open(link, client_port)),
                verdict => Err(verdict),
            }
        };
        let connection = match admitted {
            Ok(row) => Connection {
                server: Arc::clone(&self),
                link,
                login: None,
                row,
            },
            // The kernel has already shaken hands, so silence is as near as we get to a lost SYN.
            Err(Reach::Dropped) => {
                return drop(tokio::io::copy(&mut stream, &mut tokio::io::sink()).await);
            }
            Err(_) => return,
        };
        let _ = stream.set_nodelay(true);
        let handshakes = if link.service.is_tls() { 3 } else { 1 };
        wait_until(Instant::now() + self.round_trip() * handshakes).await;
        if !link.service.is_tls() {
            speak(stream, connection).await;
        } else if let Some((acceptor, _)) = TLS.as_ref()
            && let Ok(stream) = acceptor.accept(stream).await
        {
            speak(stream, connection).await;
        }
    }
}

async fn speak(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    connection: Connection,
) {
    if connection.link.service.is_rest() {
        rest::speak(stream, connection).await
    } else {
        api::speak(stream, connection).await
    }
}
