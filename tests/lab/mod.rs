//! The simulated router, spoken to in raw bytes from plain threads.

mod api;
mod faults;
mod live;
mod rest;
mod scripts;
mod state;

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use mikromcp::lab::{Lab, Options, Preset, Service};
use serde_json::Value;

use crate::common::{RUNTIME, filters};

const FILTER: &str = "/ip/firewall/filter";

fn start(options: Options) -> Lab {
    RUNTIME.block_on(Lab::start(options)).unwrap()
}

fn seeded(seed: &str) -> Lab {
    start(Options {
        seed: seed.into(),
        ..Options::default()
    })
}

fn factory() -> Options {
    Options {
        preset: Preset::Factory,
        ..Options::default()
    }
}

fn column(lab: &Lab, menu: &str, field: &str) -> Vec<String> {
    lab.rows(menu)
        .iter()
        .map(|row| row.str(field).to_owned())
        .collect()
}

fn dial(port: u16) -> TcpStream {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream
        .set_read_timeout(Some(Duration::from_secs(20)))
        .unwrap();
    stream
}

#[derive(Debug, PartialEq)]
enum Heard {
    Reply(u16, Vec<u8>),
    Closed,
    Nothing,
}

/// One HTTP connection.
struct Http {
    stream: TcpStream,
    login: &'static str,
}

impl Http {
    fn to(lab: &Lab) -> Self {
        Self::at(lab.port(Service::Www).unwrap())
    }

    fn at(port: u16) -> Self {
        Self {
            stream: dial(port),
            login: "admin:lab",
        }
    }

    /// For where no answer is expected.
    fn impatient(self) -> Self {
        self.stream
            .set_read_timeout(Some(Duration::from_millis(100)))
            .unwrap();
        self
    }

    /// `request` is `GET /ip/address`.
    fn exchange(&mut self, request: &str, body: &[u8]) -> Heard {
        let (method, path) = request.split_once(' ').unwrap();
        let head = format!(
            "{method} /rest{path} HTTP/1.1\r\nAuthorization: Basic {}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n",
            BASE64_STANDARD.encode(self.login),
            body.len()
        );
        let mut talk = || {
            self.stream.write_all(&[head.as_bytes(), body].concat())?;
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                let mut byte = [0];
                self.stream.read_exact(&mut byte)?;
                head.push(byte[0].into());
            }
            let length = head
                .lines()
                .find_map(|line| line.strip_prefix("content-length: "));
            let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
            self.stream
                .read_exact(&mut body)
                .map(|()| Heard::Reply(head[9..12].parse().unwrap(), body))
        };
        talk().unwrap_or_else(|cause| match cause.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => Heard::Nothing,
            _ => Heard::Closed,
        })
    }

    /// The status and the body.
    fn ask(&mut self, request: &str, body: &str) -> String {
        match self.exchange(request, body.as_bytes()) {
            Heard::Reply(status, body) => format!("{status} {}", String::from_utf8_lossy(&body))
                .trim()
                .into(),
            other => format!("{other:?}"),
        }
    }

    fn json(&mut self, request: &str, body: Value) -> Value {
        serde_json::from_str(&self.ask(request, &body.to_string())[4..]).unwrap()
    }

    /// Each line is `METHOD /path [body]`.
    fn transcript(&mut self, lines: &str) -> String {
        let exchange = |line: &str| {
            let (request, body) = line.split_at(line.find(" {").unwrap_or(line.len()));
            format!("{line}\n  {}\n", self.ask(request, body.trim()))
        };
        lines
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(exchange)
            .collect()
    }
}
