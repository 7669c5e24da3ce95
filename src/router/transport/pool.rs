//! The HTTP connections to one router, each with one request at a time.
//!
//! A general client opens a further connection whenever the last one is not back in its pool yet, and RouterOS takes only
//! 20. Here a connection is back before its request ends, so there are never more of them than requests.
//! Nothing here follows a redirect or asks a proxy: the one would send a write again, and the other would see the login.

use std::pin::pin;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, Connection, SendRequest};
use hyper::http::response::Parts;
use hyper_util::rt::TokioIo;

use super::peer::{MAX_IDLE, Peer, Stream, connect_timeout};
use super::receipt::{Held, Receipt};
use crate::base::mutex::lock;
use crate::error::NetworkStage;
use crate::router::failure::Failure;

type Body = Full<Bytes>;
pub(super) type Request = hyper::Request<Body>;

/// A connection that waits for a request.
struct Idle {
    sender: SendRequest<Body>,
    since: Instant,
}

impl Idle {
    fn is_fresh(&self) -> bool {
        self.since.elapsed() < MAX_IDLE
    }
}

pub(super) struct Pool {
    peer: Arc<Peer>,
    idle: Arc<Mutex<Vec<Idle>>>,
    held: Held,
}

impl Pool {
    pub fn new(peer: Arc<Peer>) -> Self {
        Self {
            peer,
            idle: Arc::default(),
            held: Held::default(),
        }
    }

    /// Sends `request` at most once, and returns the head and the body of its reply. Giving up closes its connection.
    pub async fn exchange(
        &self,
        mut request: Request,
        timeout: Duration,
    ) -> Result<(Parts, Vec<u8>), Failure> {
        let (sender, response) = loop {
            let kept = self.take_idle().await;
            let is_new = kept.is_none();
            let mut sender = match kept {
                Some(sender) => sender,
                None => self.connect(timeout).await?,
            };
            let mut refusal = match sender.try_send_request(request).await {
                Ok(response) => break (sender, response),
                Err(refusal) => refusal,
            };
            // The request comes back only if no byte of it was written, as when the router has just closed the connection.
            match refusal.take_message() {
                Some(unsent) if !is_new => request = unsent,
                _ => {
                    let cause = refusal.into_error();
                    return Err(self.peer.broken(&cause, NetworkStage::Request));
                }
            }
        };
        let (head, mut body) = response.into_parts();
        let mut receipt = Receipt::new(&self.held);
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|cause| self.peer.broken(&cause, NetworkStage::Body))?;
            let pushed = receipt.push(&frame.into_data().unwrap_or_default());
            pushed.map_err(|cause| self.peer.oversized(&cause))?;
        }
        let since = Instant::now();
        lock(&self.idle).push(Idle { sender, since });
        Ok((head, receipt.into_blocks().concat()))
    }

    /// The connection that was used last, of those that are still open.
    async fn take_idle(&self) -> Option<SendRequest<Body>> {
        loop {
            let mut idle = lock(&self.idle).pop()?;
            if idle.is_fresh() && idle.sender.ready().await.is_ok() {
                return Some(idle.sender);
            }
        }
    }

    async fn connect(&self, timeout: Duration) -> Result<SendRequest<Body>, Failure> {
        let stream = self.peer.connect(connect_timeout(timeout)).await?;
        let handshake = http1::handshake(TokioIo::new(stream)).await;
        let (sender, connection) =
            handshake.map_err(|cause| self.peer.broken(&cause, NetworkStage::Connect))?;
        tokio::spawn(drive(connection, Arc::downgrade(&self.idle)));
        Ok(sender)
    }
}

/// Runs a connection until it closes. Meanwhile it ends those that have long been idle, which take up the router's sessions.
async fn drive(connection: Connection<TokioIo<Stream>, Body>, idle: Weak<Mutex<Vec<Idle>>>) {
    let mut connection = pin!(connection);
    while tokio::time::timeout(MAX_IDLE / 2, &mut connection)
        .await
        .is_err()
    {
        if let Some(idle) = idle.upgrade() {
            lock(&idle).retain(Idle::is_fresh);
        }
    }
}
