//! One logged-in connection, and the task that matches replies to commands by tag.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use bytes::{Bytes, BytesMut};
use foldhash::HashMap;
use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::{Decoder, Encoder, Framed};

use super::Codec;
use crate::base::text::{Name, Text};
use crate::error::{Code, NetworkStage};
use crate::model::{Fields, Row};
use crate::router::failure::Failure;
use crate::router::request::{Command, Reply, row};
use crate::router::transport::peer::{Peer, Stream, connect_timeout};
use crate::router::transport::receipt::{Held, Receipt};

type Answer = oneshot::Sender<Result<Reply, Failure>>;

/// A command on its way to the connection.
struct Queued {
    words: Vec<Bytes>,
    /// The arguments that a refusal must not repeat.
    secrets: Vec<Text>,
    answer: Answer,
    is_probe: bool,
}

/// The connection closes when the last clone is dropped.
#[derive(Clone)]
pub(super) struct ApiSession {
    peer: Arc<Peer>,
    queue: mpsc::UnboundedSender<Queued>,
}

impl ApiSession {
    pub async fn open(peer: Arc<Peer>, timeout: Duration) -> Result<Self, Failure> {
        let wire = Framed::new(
            peer.connect(connect_timeout(timeout)).await?,
            Codec::default(),
        );
        let (queue, queued) = mpsc::unbounded_channel();
        let pump = Pump {
            peer: Arc::clone(&peer),
            wire,
            queued,
            running: HashMap::default(),
            probes: Vec::new(),
            held: Held::default(),
            encoded: BytesMut::new(),
            last_tag: 0,
            has_answered: false,
        };
        tokio::spawn(pump.run());

        let arguments = [
            ("name", peer.login.user.as_str()),
            ("password", peer.login.password.as_str()),
        ]
        .into();
        let login = Command {
            menu: Name::default(),
            verb: "login".into(),
            arguments,
            filter: Vec::new(),
            is_probe: false,
        };
        let session = Self {
            peer: Arc::clone(&peer),
            queue,
        };
        let reply = tokio::time::timeout(timeout, session.run(&login)).await;
        match reply.map_err(|_| peer.timed_out(Some(timeout)))??.value {
            Some(_) => Err(peer.garbled("it asks for the login of RouterOS before 6.43")),
            None => Ok(session),
        }
    }

    pub fn is_open(&self) -> bool {
        !self.queue.is_closed()
    }

    pub async fn run(&self, command: &Command) -> Result<Reply, Failure> {
        let mut words = vec![Bytes::from(command.path())];
        for (name, text) in command.arguments.iter() {
            words.push(
                [b"=", name.as_bytes(), b"=", text.as_bytes()]
                    .concat()
                    .into(),
            );
        }
        words.extend(
            command
                .filter
                .iter()
                .map(|word| Bytes::from([b"?", word.as_bytes()].concat())),
        );
        let closed = || {
            self.peer.closed(
                Code::ConnectionReset,
                NetworkStage::Request,
                "closed the connection",
            )
        };
        let (answer, answered) = oneshot::channel();
        let secrets = command
            .arguments
            .iter()
            .map(|(_, text)| text)
            .filter(|text| text.has_secret())
            .cloned()
            .collect();
        self.queue
            .send(Queued {
                words,
                secrets,
                answer,
                is_probe: command.is_probe,
            })
            .map_err(|_| closed().before_sending())?;
        answered.await.map_err(|_| closed())?
    }
}

/// A command that has been sent, and its reply so far.
struct Running {
    answer: Answer,
    secrets: Vec<Text>,
    /// The first rows are made while the router prints the next, which leaves nothing to do at the end.
    rows: Vec<Row>,
    /// The further `!re` sentences as they were on the wire. As rows, a reply with no end would take ten times the room.
    sentences: Receipt,
    trap: Option<Text>,
    began: Option<Instant>,
}

struct Pump {
    peer: Arc<Peer>,
    wire: Framed<Stream, Codec>,
    queued: mpsc::UnboundedReceiver<Queued>,
    running: HashMap<u64, Running>,
    /// The tags of the probes that may still be running, and have not been cancelled.
    probes: Vec<u64>,
    held: Held,
    /// Scratch space for one sentence.
    encoded: BytesMut,
    last_tag: u64,
    has_answered: bool,
}

impl Pump {
    async fn run(mut self) {
        let ended = poll_fn(|context| self.poll(context)).await;
        self.queued.close();
        let Err(failure) = ended else { return };
        for running in self.running.into_values() {
            running.answer.send(Err(failure.clone())).ok();
        }
        while let Some(Queued { answer, .. }) = self.queued.recv().await {
            answer.send(Err(failure.clone().before_sending())).ok();
        }
    }

    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        // Reading comes first, so that nothing is sent on a connection that is already closed.
        while let Poll::Ready(sentence) = self.wire.poll_next_unpin(context) {
            let sentence =
                sentence.unwrap_or_else(|| Err(std::io::ErrorKind::UnexpectedEof.into()));
            self.take(sentence.map_err(|cause| self.peer.broken(&cause, NetworkStage::Body))?)?;
        }
        // All that is queued goes into one buffer, and out in one flush.
        let mut is_dropped = false;
        while let Poll::Ready(next) = self.queued.poll_recv(context) {
            match next {
                Some(queued) if queued.answer.is_closed() => {}
                Some(queued) => self.start(queued)?,
                None => {
                    is_dropped = true;
                    break;
                }
            }
        }
        let has_probes = !self.probes.is_empty();
        self.cancel_abandoned_probes(context)?;
        // A write that was given up must not go out late. With probes under way, there is a `/cancel` to send.
        if is_dropped && !has_probes {
            return Poll::Ready(Ok(()));
        }
        match self.wire.poll_flush_unpin(context) {
            _ if is_dropped => Poll::Ready(Ok(())),
            Poll::Ready(Err(cause)) => {
                Poll::Ready(Err(self.peer.broken(&cause, NetworkStage::Request)))
            }
            _ => Poll::Pending,
        }
    }

    fn start(&mut self, queued: Queued) -> Result<(), Failure> {
        let Queued {
            mut words,
            secrets,
            answer,
            is_probe,
        } = queued;
        self.last_tag += 1;
        words.push(format!(".tag={}", self.last_tag).into());
        self.running.insert(
            self.last_tag,
            Running {
                answer,
                secrets,
                rows: Vec::new(),
                sentences: Receipt::new(&self.held),
                trap: None,
                began: None,
            },
        );
        if is_probe {
            self.probes.push(self.last_tag);
        }
        self.wire
            .start_send_unpin(words)
            .map_err(|cause| self.peer.broken(&cause, NetworkStage::Request))
    }

    /// Sends `/cancel` for each probe that nobody waits for any more.
    fn cancel_abandoned_probes(&mut self, context: &mut Context<'_>) -> Result<(), Failure> {
        for tag in std::mem::take(&mut self.probes) {
            let Some(running) = self.running.get_mut(&tag) else {
                continue;
            };
            if running.answer.poll_closed(context).is_pending() {
                self.probes.push(tag);
                continue;
            }
            self.start(Queued {
                words: vec!["/cancel".into(), format!("=tag={tag}").into()],
                secrets: Vec::new(),
                answer: oneshot::channel().0,
                is_probe: false,
            })?;
        }
        Ok(())
    }

    fn take(&mut self, sentence: Vec<Bytes>) -> Result<(), Failure> {
        let Some((kind, words)) = sentence.split_first() else {
            return Ok(());
        };
        if kind == "!fatal" {
            let reason = Text::from(bstr::join(" ", words));
            let what = format!("ended the session: {reason}");
            return Err(self
                .peer
                .closed(Code::ConnectionReset, NetworkStage::Body, &what));
        }
        let tag = words
            .iter()
            .find_map(|word| word.strip_prefix(b".tag=")?.to_str().ok()?.parse().ok());
        let Some((tag, running)) = tag.and_then(|tag| Some((tag, self.running.get_mut(&tag)?)))
        else {
            return Err(self.peer.garbled("it answers no command"));
        };
        running.began.get_or_insert_with(Instant::now);
        match &kind[..] {
            b"!re" if running.sentences.is_light() => {
                let size = words.iter().map(Bytes::len).sum();
                let counted = running.sentences.count_row(size);
                counted.map_err(|cause| self.peer.oversized(&cause))?;
                running.rows.push(self.peer.row(fields(words))?);
            }
            b"!re" => {
                self.encoded.clear();
                Codec::default()
                    .encode(sentence, &mut self.encoded)
                    .map_err(|cause| self.peer.garbled(cause))?;
                running
                    .sentences
                    .push_row(&self.encoded)
                    .map_err(|cause| self.peer.oversized(&cause))?;
            }
            b"!empty" => {}
            // The first trap is the cause, and any others follow from it.
            b"!trap" => {
                running
                    .trap
                    .get_or_insert_with(|| fields(words).remove("message").unwrap_or_default());
            }
            b"!done" => self.finish(tag, fields(words).remove("ret")),
            _ => return Err(self.peer.garbled("it has a sentence of an unknown kind")),
        }
        Ok(())
    }

    /// `rows`, and behind them those of `sentences`.
    fn rows(&self, mut rows: Vec<Row>, sentences: Receipt) -> Result<Vec<Row>, Failure> {
        let mut codec = Codec::default();
        for block in sentences.into_blocks() {
            let mut block = BytesMut::from(Bytes::from(block));
            while let Some(words) = codec
                .decode(&mut block)
                .map_err(|cause| self.peer.garbled(cause))?
            {
                rows.push(self.peer.row(fields(&words))?);
            }
        }
        Ok(rows)
    }

    fn finish(&mut self, tag: u64, value: Option<Text>) {
        let Some(Running {
            answer,
            secrets,
            rows,
            sentences,
            trap,
            began,
        }) = self.running.remove(&tag)
        else {
            return;
        };
        let is_login = !std::mem::replace(&mut self.has_answered, true);
        let outcome = match trap.map(|message| message.hiding_echoes_of(&secrets)) {
            None => self
                .rows(rows, sentences)
                .map(|rows| Reply { rows, value, began }),
            Some(message) => {
                let status = status_of(&message.lossy(), is_login);
                let reason = hyper::StatusCode::from_u16(status)
                    .ok()
                    .and_then(|status| status.canonical_reason());
                let body = json!({"detail": message, "error": status, "message": reason});
                Err(self.peer.refused(status, Some(&message), Some(body)))
            }
        };
        answer.send(outcome).ok();
    }
}

impl Peer {
    fn row(&self, fields: Fields) -> Result<Row, Failure> {
        row(fields).ok_or_else(|| self.garbled("a row has a bad id"))
    }
}

/// The `=name=value` words of a sentence.
fn fields(words: &[Bytes]) -> Fields {
    let pairs = words
        .iter()
        .filter_map(|word| word.strip_prefix(b"=")?.split_once_str("="));
    pairs
        .map(|(name, text)| (Name::new(name.to_str_lossy()), text))
        .collect()
}

/// The status that REST gives the same refusal.
fn status_of(trap: &str, is_login: bool) -> u16 {
    // A fault of the router ends in its number, as in `not enough permissions (9)`.
    let number = trap
        .strip_suffix(')')
        .and_then(|trap| trap.rsplit_once('(')?.1.parse::<u8>().ok());
    match number {
        _ if is_login && number != Some(9) => 401,
        _ if trap.starts_with("no such item") => 404,
        Some(_) if !trap.starts_with("failure:") => 500,
        _ => 400,
    }
}
