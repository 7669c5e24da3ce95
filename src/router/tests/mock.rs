//! A server on loopback that answers each request as a test tells it to, and records it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_util::codec::Framed;

use crate::base::text::Text;
use crate::config::{Login, RouterConfig, Transport};
use crate::router::Client;
use crate::router::transport::api::Codec;

#[derive(Clone)]
pub enum Answer {
    /// Bytes as they are.
    Raw(Vec<u8>),
    /// Sentences of the API, with `|` between their words. The tag is added.
    Sentences(Vec<&'static [u8]>),
    /// The same, sent after the answer to the next command.
    Late(Vec<&'static [u8]>),
    /// The first bytes, and then the second for ever.
    Endless(Vec<u8>, Vec<u8>),
    Close,
    Silence,
}

/// `head` is the status, and perhaps headers after it.
pub fn http(head: &str, body: impl AsRef<[u8]>) -> Answer {
    let head = format!(
        "HTTP/1.1 {head}\r\nContent-Length: {}\r\n\r\n",
        body.as_ref().len()
    );
    Answer::Raw([head.as_bytes(), body.as_ref()].concat())
}

pub struct Mock {
    pub config: RouterConfig,
    script: Box<dyn Fn(usize) -> Answer + Send + Sync>,
    requests: Mutex<Vec<String>>,
    connections: AtomicUsize,
    endless_bytes: AtomicUsize,
}

impl Mock {
    /// Gives the answers in turn, and the last one for ever.
    pub async fn start(transport: Transport, answers: Vec<Answer>) -> Arc<Self> {
        Self::with_tls(transport, answers, None).await
    }

    pub async fn with_tls(
        transport: Transport,
        answers: Vec<Answer>,
        tls: Option<TlsAcceptor>,
    ) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let mock = Arc::new(Self {
            config: RouterConfig {
                id: "r1".into(),
                host: "127.0.0.1".into(),
                port,
                transport,
                ..Default::default()
            },
            script: Box::new(move |number| answers[number.min(answers.len() - 1)].clone()),
            requests: Mutex::default(),
            connections: AtomicUsize::default(),
            endless_bytes: AtomicUsize::default(),
        });
        let server = Arc::clone(&mock);
        tokio::spawn(async move {
            while let Ok((tcp, _)) = listener.accept().await {
                server.connections.fetch_add(1, Ordering::SeqCst);
                tcp.set_nodelay(true).unwrap();
                let (server, tls) = (Arc::clone(&server), tls.clone());
                tokio::spawn(async move {
                    match tls {
                        Some(tls) => server.serve(tls.accept(tcp).await.ok()?).await,
                        None => server.serve(tcp).await,
                    }
                });
            }
        });
        mock
    }

    pub fn client(&self) -> Client {
        client(&self.config)
    }

    /// Without logins.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }

    pub fn endless_bytes(&self) -> usize {
        self.endless_bytes.load(Ordering::SeqCst)
    }

    async fn flood(
        &self,
        mut stream: impl AsyncWrite + Unpin,
        head: &[u8],
        repeated: &[u8],
    ) -> Option<()> {
        stream.write_all(head).await.ok()?;
        loop {
            stream.write_all(repeated).await.ok()?;
            self.endless_bytes
                .fetch_add(repeated.len(), Ordering::SeqCst);
        }
    }

    fn answer(&self, request: &[u8]) -> Answer {
        let mut requests = self.requests.lock().unwrap();
        requests.push(Text::from(request.strip_suffix(b" ").unwrap_or(request)).to_string());
        (self.script)(requests.len() - 1)
    }

    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin) -> Option<()> {
        match self.config.transport {
            Transport::Rest => self.serve_rest(BufReader::new(stream)).await,
            Transport::Api => self.serve_api(Framed::new(stream, Codec::default())).await,
        }
    }

    async fn serve_rest(
        &self,
        mut stream: BufReader<impl AsyncRead + AsyncWrite + Unpin>,
    ) -> Option<()> {
        loop {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                stream
                    .read_line(&mut head)
                    .await
                    .ok()
                    .filter(|read| *read > 0)?;
            }
            let header = |name| head.lines().find_map(|line| line.strip_prefix(name));
            let mut body =
                vec![0; header("content-length: ").map_or(0, |length| length.parse().unwrap())];
            stream.read_exact(&mut body).await.ok()?;
            let answer = if header("authorization: ") != Some("Basic YWRtaW46aHVudGVyMg==") {
                http(
                    "401 Unauthorized",
                    r#"{"error":401,"message":"Unauthorized"}"#,
                )
            } else if !body.is_empty() && header("content-type: ") != Some("application/json") {
                http("415 Unsupported Media Type", "")
            } else {
                self.answer(&[head.split_once("HTTP/1.1")?.0.as_bytes(), &body].concat())
            };
            match answer {
                Answer::Raw(bytes) => stream.write_all(&bytes).await.ok()?,
                Answer::Endless(head, repeated) => {
                    return self.flood(stream, &head, &repeated).await;
                }
                Answer::Silence => {}
                _ => return None,
            }
        }
    }

    async fn serve_api(
        &self,
        mut wire: Framed<impl AsyncRead + AsyncWrite + Unpin, Codec>,
    ) -> Option<()> {
        let mut late = Vec::new();
        loop {
            let mut words = wire.next().await?.ok()?;
            let tag = words.pop()?;
            let tagged = |sentence: &'static [u8]| -> Vec<Bytes> {
                sentence
                    .split(|byte| *byte == b'|')
                    .map(Bytes::from_static)
                    .chain([tag.clone()])
                    .collect()
            };
            let answer = match &bstr::join(" ", &words)[..] {
                b"/login =name=admin =password=hunter2" => Answer::Sentences(vec![b"!done"]),
                login if login.starts_with(b"/login") => Answer::Sentences(vec![
                    b"!trap|=message=invalid user name or password (6)",
                    b"!done",
                ]),
                command => self.answer(command),
            };
            match answer {
                Answer::Raw(bytes) => wire.get_mut().write_all(&bytes).await.ok()?,
                Answer::Sentences(sentences) => {
                    for sentence in sentences.into_iter().map(tagged).chain(late.drain(..)) {
                        wire.send(sentence).await.ok()?;
                    }
                }
                Answer::Late(sentences) => late.extend(sentences.into_iter().map(tagged)),
                Answer::Silence => {}
                Answer::Endless(head, repeated) => {
                    return self.flood(wire.get_mut(), &head, &repeated).await;
                }
                Answer::Close => return None,
            }
        }
    }
}

pub fn client(config: &RouterConfig) -> Client {
    Client::new(
        config,
        Login {
            user: "admin".into(),
            password: "hunter2".into(),
        },
        Duration::from_secs(20),
    )
    .unwrap()
}
