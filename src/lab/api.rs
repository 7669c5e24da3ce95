//! The binary API: sentences in, and their replies out, interleaved where they carry tags.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use bstr::ByteSlice;
use bytes::Bytes;
use futures_util::{FutureExt, SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::codec::{FramedRead, FramedWrite};

use super::caller::Caller;
use super::command::{Command, Reply, Trap};
use super::fault::Effect;
use super::server::{Answer, Connection, wait_until};
use crate::base::text::Text;
use crate::catalog::Version;
use crate::router::transport::api::Codec;

/// From this release on, a `print` that finds nothing says so.
const EMPTY_REPLIES: Version = Version::new(7, 18);

/// How long a reordering lab waits for the rest of a pipeline.
const GATHERING: Duration = Duration::from_millis(2);

type Sentence = Vec<Bytes>;

/// What the client is to hear about one command.
struct Outgoing {
    due: Instant,
    tag: Option<Bytes>,
    sentences: VecDeque<Sentence>,
    then: Then,
}

#[derive(PartialEq)]
enum Then {
    GoOn,
    Close,
    Garble,
}

pub(super) async fn speak(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    connection: Connection,
) {
    let (reading, writing) = tokio::io::split(stream);
    let (sender, receiver) = mpsc::unbounded_channel();
    connection.server.spawn(send(writing, receiver).map(drop));
    let mut random = connection.server.reorder.map(fastrand::Rng::with_seed);
    let mut sentences = FramedRead::new(reading, Codec::default());
    let mut conversation = Conversation {
        connection,
        caller: None,
    };
    while let Some(Ok(first)) = sentences.next().await {
        let mut batch = vec![Request::read(first)];
        if conversation.caller.is_some()
            && let Some(random) = &mut random
        {
            tokio::time::sleep(GATHERING).await;
            batch.extend(
                std::iter::from_fn(|| sentences.next().now_or_never()??.ok()).map(Request::read),
            );
            // Only tagged commands run side by side.
            for tagged in batch.split_mut(|request| request.tag.is_none()) {
                random.shuffle(tagged);
            }
        }
        for request in batch {
            let outgoing = conversation.answer(request).await;
            let is_last = outgoing.then != Then::GoOn;
            if sender.send(outgoing).is_err() || is_last {
                return;
            }
        }
    }
}

async fn send(
    stream: impl AsyncWrite + Unpin,
    mut queue: mpsc::UnboundedReceiver<Outgoing>,
) -> io::Result<()> {
    let mut sink = FramedWrite::new(stream, Codec::default());
    let mut waiting = None;
    while let Some(first) = if waiting.is_some() {
        waiting.take()
    } else {
        queue.recv().await
    } {
        wait_until(first.due).await;
        let mut ready = VecDeque::from([first]);
        while let Ok(next) = queue.try_recv() {
            let mingles = |reply: &Outgoing| reply.tag.is_some() && reply.then == Then::GoOn;
            if next.due > Instant::now() || !mingles(&next) || !ready.front().is_some_and(mingles) {
                waiting = Some(next);
                break;
            }
            ready.push_back(next);
        }
        while let Some(mut reply) = ready.pop_front() {
            if let Some(mut sentence) = reply.sentences.pop_front() {
                sentence.extend(reply.tag.clone());
                sink.feed(sentence).await?;
                ready.push_back(reply);
            } else if reply.then == Then::Garble {
                sink.get_mut().write_all(b"\xFF<html>").await?;
            }
        }
        sink.flush().await?;
    }
    sink.close().await
}

struct Request {
    command: Command,
    /// The whole word, as it goes back.
    tag: Option<Bytes>,
}

impl Request {
    fn read(sentence: Sentence) -> Self {
        let mut words = sentence.into_iter();
        let path = words.next().unwrap_or_default();
        let path = path.to_str_lossy();
        let (menu, verb) = path.rsplit_once('/').unwrap_or(("", &path));
        let verb = if verb == "getall" { "print" } else { verb };
        let mut request = Self {
            command: Command {
                menu: menu.into(),
                verb: verb.into(),
                ..Command::default()
            },
            tag: None,
        };
        for word in words {
            match &word[..] {
                [b'=', pair @ ..] => {
                    let (name, value) = pair.split_once_str("=").unwrap_or((pair, b""));
                    request.command.arguments.set(name.to_str_lossy(), value);
                }
                [b'?', query @ ..] => request.command.query.push(query.into()),
                other if other.starts_with(b".tag=") => request.tag = Some(word),
                _ => {}
            }
        }
        request
    }
}

struct Conversation {
    connection: Connection,
    /// `None` until a login.
    caller: Option<Caller>,
}

impl Conversation {
    async fn answer(&mut self, Request { command, tag }: Request) -> Outgoing {
        let server = std::sync::Arc::clone(&self.connection.server);
        let link = self.connection.link;
        let soon = Instant::now() + server.round_trip();
        let fatal = |reason: &'static str| {
            let sentences = [vec!["!fatal".into(), reason.into()]].into();
            Outgoing {
                due: soon,
                tag: None,
                sentences,
                then: Then::Close,
            }
        };
        let (answer, due) = match (
            server.barrier(link),
            command.menu.as_str(),
            command.verb.as_str(),
            &self.caller,
        ) {
            (Some(answer), ..) => (answer, soon),
            (_, "", "login", _) => (self.answer_login(&command), server.after_round_trips(1)),
            (_, "", "quit", _) => return fatal("session terminated on request"),
            (.., None) => return fatal("not logged in"),
            // Every command has already run by the time that it could be cancelled.
            (_, "", "cancel", _) => (Answer::Given(Ok(Reply::default())), soon),
            (.., Some(caller)) => server.run(link, &command, caller).await,
        };
        let says_empty = command.verb == "print" && server.device().version() >= EMPTY_REPLIES;
        let (sentences, then) = match answer {
            Answer::Given(Ok(reply)) => (success(reply, says_empty), Then::GoOn),
            Answer::Given(Err(trap)) => (failure(&trap), Then::GoOn),
            Answer::Status(status) => (
                failure(&Trap::Says(format!("simulated fault {status} (13)"))),
                Then::GoOn,
            ),
            Answer::Silence => (VecDeque::new(), Then::GoOn),
            Answer::Close => (VecDeque::new(), Then::Close),
            Answer::Garbage => (VecDeque::new(), Then::Garble),
        };
        Outgoing {
            due,
            tag,
            sentences,
            then,
        }
    }

    fn answer_login(&mut self, command: &Command) -> Answer {
        let (effect, hooks) = self.connection.server.device().faults.on_login(command);
        for hook in hooks {
            hook(command);
        }
        match effect {
            Effect::Pass => Answer::Given(self.log_in(command)),
            Effect::Stall | Effect::StallAfter => Answer::Silence,
            _ => Answer::Close,
        }
    }

    fn log_in(&mut self, command: &Command) -> Result<Reply, Trap> {
        let Connection {
            server,
            link,
            login,
            ..
        } = &mut self.connection;
        let given = |name| command.arguments.get(name).map_or(&[][..], Text::as_bytes);
        let mut device = server.device();
        let caller = device.authenticate(*link, given("name"), given("password"));
        let caller = caller.ok_or(Trap::says("invalid user name or password (6)"))?;
        caller
            .need("api")
            .map_err(|_| Trap::says("std failure: not allowed (9)"))?;
        device.close(None, login.take());
        *login = device.list_login(*link, &caller);
        self.caller = Some(caller);
        Ok(Reply::default())
    }
}

fn word(name: &str, value: &[u8]) -> Bytes {
    [b"=", name.as_bytes(), b"=", value].concat().into()
}

fn success(Reply { rows, ret }: Reply, says_empty: bool) -> VecDeque<Sentence> {
    let mut sentences = VecDeque::with_capacity(rows.len() + 1);
    if says_empty && rows.is_empty() && ret.is_none() {
        sentences.push_back(vec!["!empty".into()]);
    }
    for row in rows {
        let fields = row.iter().map(|(name, text)| word(name, text.as_bytes()));
        sentences.push_back(std::iter::once("!re".into()).chain(fields).collect());
    }
    let mut done = vec!["!done".into()];
    if let Some(ret) = ret {
        done.push(word("ret", ret.as_bytes()));
    }
    sentences.push_back(done);
    sentences
}

fn failure(trap: &Trap) -> VecDeque<Sentence> {
    let message = trap.message();
    let category = match trap {
        Trap::NoMenu(_) | Trap::NoCommand | Trap::NoItem => Some(b"0"),
        _ if trap.is_numbered() || message.starts_with("failure") => None,
        _ => Some(b"1"),
    };
    let mut sentence = vec!["!trap".into()];
    if let Some(category) = category {
        sentence.push(word("category", category));
    }
    sentence.push(word("message", message.as_bytes()));
    [sentence, vec!["!done".into()]].into()
}
