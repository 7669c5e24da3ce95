//! Accepts connections, lets the router admit or ignore them, and hands them to their protocol.

use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;

use super::device::Link;
use super::server::{Connection, Server, wait_until};
use super::{api, rest, tls};
use crate::lockout::Reach;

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
        wait_until(self.after_round_trips(handshakes)).await;
        if !link.service.is_tls() {
            return speak(Either::Left(stream), connection).await;
        }
        let served = self.device().served(link.service);
        if let Some(acceptor) = served.and_then(tls::acceptor)
            && let Ok(stream) = acceptor.accept(stream).await
        {
            speak(Either::Right(stream), connection).await;
        }
    }
}

async fn speak(stream: Either<TcpStream, TlsStream<TcpStream>>, connection: Connection) {
    if connection.link.service.is_rest() {
        rest::speak(stream, connection).await
    } else {
        api::speak(stream, connection).await
    }
}
