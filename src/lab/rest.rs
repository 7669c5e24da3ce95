//! The REST API: each request is one command.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, LOCATION};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::Instant;

use super::caller::Caller;
use super::command::{Command, Reply, Trap};
use super::device::{Device, Link};
use super::server::{Answer, Connection, Server, wait_until};
use crate::base::text::Text;
use crate::catalog::Kind;
use crate::model::{Fields, Id};
use crate::router::transport::json::{self, Json};

const MAX_BODY: usize = 16 << 20;
/// It also closes an idle connection, so it is longer than the 30 s for which our client reuses one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(32);
const NO_RESOURCE: &str = "missing or invalid resource identifier";

type Response = hyper::Response<Full<Bytes>>;

pub(super) async fn speak(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    connection: Connection,
) {
    let service = hyper::service::service_fn(|request| {
        answer(Arc::clone(&connection.server), connection.link, request)
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT);
    let _ = builder
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

/// An error closes the connection without a word.
async fn answer(
    server: Arc<Server>,
    link: Link,
    request: Request<Incoming>,
) -> io::Result<Response> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY)
        .collect()
        .await
        .map_err(io::Error::other)?
        .to_bytes();
    // In a task of its own, since a request that the client abandons runs on.
    let (response, due) =
        tokio::spawn(async move { exchange(&server, link, &head, &body).await }).await?;
    wait_until(due).await;
    match response {
        Ok(response) => Ok(response),
        Err(Answer::Silence) => std::future::pending().await,
        Err(_) => Err(io::ErrorKind::ConnectionReset.into()),
    }
}

async fn exchange(
    server: &Server,
    link: Link,
    head: &Parts,
    body: &[u8],
) -> (Result<Response, Answer>, Instant) {
    let soon = Instant::now() + server.round_trip();
    if let Some(answer) = server.barrier(link) {
        return (Err(answer), soon);
    }
    let understood = {
        let mut device = server.device();
        log_in(&mut device, link, head)
            .and_then(|caller| Ok((caller, Call::read(&mut device, head, body)?)))
    };
    let (caller, call) = match understood {
        Ok(understood) => understood,
        Err(response) => return (Ok(*response), soon),
    };
    let (answer, due) = server
        .serve(link, &call.command, |device| {
            call.run(device, link, head, &caller)
        })
        .await;
    let response = match answer {
        Answer::Given(Ok(reply)) => call.success(reply),
        Answer::Given(Err(trap)) => failure(&trap),
        Answer::Status(status) => error(status, None),
        Answer::Garbage => respond(200, "application/json", b"<html>\xFF[{\"".to_vec()),
        unanswered => return (Err(unanswered), due),
    };
    (Ok(response), due)
}

fn authenticate(device: &Device, link: Link, head: &Parts) -> Option<Caller> {
    let encoded = head
        .headers
        .get(AUTHORIZATION)?
        .as_bytes()
        .strip_prefix(b"Basic ")?;
    let pair = BASE64_STANDARD.decode(encoded).ok()?;
    let (name, password) = pair.split_once_str(":")?;
    device
        .authenticate(link, name, password)
        .filter(|caller| caller.need("rest-api").is_ok())
}

fn log_in(device: &mut Device, link: Link, head: &Parts) -> Result<Caller, Box<Response>> {
    if !device.serves_rest(link.service) {
        return Err(respond(
            403,
            "text/html",
            b"<html><body>Error 403: Forbidden</body></html>".to_vec(),
        )
        .into());
    }
    let caller = authenticate(device, link, head).ok_or_else(|| error(401, None))?;
    caller
        .need("api")
        .map_err(|_| error(500, Some("std failure: not allowed (9)")))?;
    device.list_login(link, &caller);
    Ok(caller)
}

/// An HTTP request as a command.
struct Call {
    method: Method,
    command: Command,
    /// The id or name at the end of the path.
    row: Option<Text>,
    is_settings: bool,
}

fn decode(text: &str) -> Vec<u8> {
    percent_encoding::percent_decode_str(text).collect()
}

/// RouterOS does not decode an encoded `*`.
fn decode_row(word: &str) -> Text {
    if word.starts_with("%2A") {
        word.into()
    } else {
        decode(word).into()
    }
}

/// Reads what follows the `?` of a URL. A list of rows always has their ids.
fn read_query(query: &str, names_row: bool, command: &mut Command) {
    for word in query.split('&').filter(|word| !word.is_empty()).map(decode) {
        match word.strip_prefix(b".proplist=") {
            Some(list) if names_row => command.arguments.set(".proplist", list),
            Some(list) => command.arguments.set(".proplist", [b".id,", list].concat()),
            None => command.query.push(word.into()),
        }
    }
}

impl Call {
    fn read(device: &mut Device, head: &Parts, body: &[u8]) -> Result<Self, Box<Response>> {
        let path = head
            .uri
            .path()
            .strip_prefix("/rest")
            .filter(|path| path.starts_with('/'));
        let path = path.ok_or_else(|| error(404, None))?.trim_end_matches('/');
        let (above, last) = path.rsplit_once('/').unwrap_or_default();
        let verb = match head.method {
            Method::GET => "print",
            Method::PUT => "add",
            Method::PATCH => "set",
            Method::DELETE => "remove",
            Method::POST => last,
            Method::OPTIONS => return Err(error(503, None).into()),
            _ => return Err(error(501, None).into()),
        };
        let names_row = !matches!(head.method, Method::POST | Method::PUT)
            && device.menu(path).is_none()
            && device.menu(above).is_some();
        let menu = if names_row || head.method == Method::POST {
            above
        } else {
            path
        };
        let row = names_row.then(|| decode_row(last));
        let mut command = Command::new(menu, verb, Fields::default());
        if !body.is_empty() {
            if !head
                .headers
                .get(CONTENT_TYPE)
                .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"))
            {
                return Err(error(415, None).into());
            }
            read_body(body, &mut command)
                .ok_or_else(|| error(400, Some("Failed to parse json")))?;
        }
        let is_settings = device
            .menu(menu)
            .is_some_and(|menu| menu.kind == Kind::Settings);
        read_query(
            head.uri.query().unwrap_or_default(),
            row.is_some(),
            &mut command,
        );
        match &row {
            Some(row) if verb == "print" => {
                let field = if Id::parse(row.as_bytes()).is_some() {
                    ".id="
                } else {
                    "name="
                };
                command
                    .query
                    .push([field.as_bytes(), row.as_bytes()].concat().into());
            }
            Some(row) => command.arguments.set(".id", row.clone()),
            None => {}
        }
        Ok(Self {
            method: head.method.clone(),
            command,
            row,
            is_settings,
        })
    }

    fn run(
        &self,
        device: &mut Device,
        link: Link,
        head: &Parts,
        caller: &Caller,
    ) -> Result<Reply, Trap> {
        let Command { menu, verb, .. } = &self.command;
        let by_id = self
            .row
            .as_ref()
            .is_some_and(|row| row.as_bytes().starts_with(b"*"));
        let masked = |_| Trap::says(NO_RESOURCE);
        match self.method {
            Method::POST => device
                .run(&self.command, caller)
                .map_err(|trap| match trap {
                    Trap::NoCommand if verb == "remove" => Trap::NoMenu(verb.to_string()),
                    other => other,
                }),
            Method::GET => {
                let reply = device.run(&self.command, caller)?;
                match &self.row {
                    Some(name) if reply.rows.is_empty() => Err(self.no_such_row(device, name)),
                    _ => Ok(reply),
                }
            }
            Method::PUT => {
                device.menu_with(menu, verb).map_err(masked)?;
                let id = device.run(&self.command, caller)?.ret.unwrap_or_default();
                device.read_back(menu, &id, caller)
            }
            _ => {
                let definition = device.menu_with(menu, verb).map_err(masked)?;
                let row = match &self.row {
                    Some(row) if !self.is_settings => row,
                    _ => return Err(Trap::says(NO_RESOURCE)),
                };
                caller.need("write").map_err(masked)?;
                let id = device
                    .row(&definition, row.as_bytes())
                    .map(|row| Text::from(row.id));
                device
                    .run(&self.command, caller)
                    .map_err(|trap| if by_id { trap } else { masked(trap) })?;
                if self.method == Method::DELETE {
                    return Ok(Reply::default());
                }
                // The reply is read with the login that the request came with, which it may just have ended.
                authenticate(device, link, head).ok_or(Trap::says(NO_RESOURCE))?;
                device.read_back(menu, &id?, caller)
            }
        }
    }

    /// What a `GET` hears when the last word of its path names no row.
    fn no_such_row(&self, device: &mut Device, name: &Text) -> Trap {
        let path = &self.command.menu;
        if name.as_bytes().starts_with(b"*") {
            return Trap::NoItem;
        }
        if device.menu_with(path, &name.lossy()).is_ok() {
            return Trap::NoCommand;
        }
        if let Some(menu) = device.menu(path) {
            let has_names =
                self.is_settings || menu.field("name").is_some() || menu.is_identity("name");
            if !has_names || name.as_bytes().starts_with(b"%2A") {
                return Trap::says("no such command prefix");
            }
        }
        Trap::NoMenu(name.lossy().into())
    }

    fn success(&self, Reply { mut rows, ret }: Reply) -> Response {
        let sorted = |row: Fields| {
            let mut members: Vec<_> = row
                .into_iter()
                .map(|(name, text)| (name, Json::Text(text)))
                .collect();
            members.sort_by(|(left, _), (right, _)| left.cmp(right));
            Json::Object(members)
        };
        let location = match rows.first() {
            Some(row) if self.method == Method::PUT => {
                Some(format!("/rest{}/{}", self.command.menu, row.str(".id")))
            }
            _ => None,
        };
        let is_list = self.method == Method::POST
            || (self.method == Method::GET && self.row.is_none() && !self.is_settings);
        let mut body = Vec::new();
        match ret {
            Some(ret) => json::write(&mut body, &sorted([("ret", ret)].into())),
            None if is_list => json::write(
                &mut body,
                &Json::List(rows.into_iter().map(sorted).collect()),
            ),
            None if self.method == Method::DELETE => return respond(204, "application/json", body),
            None => json::write(&mut body, &sorted(rows.pop().unwrap_or_default())),
        }
        let mut response = respond(
            if location.is_some() { 201 } else { 200 },
            "application/json",
            body,
        );
        if let Some(url) = location
            && let Ok(value) = url.parse()
        {
            response.headers_mut().insert(LOCATION, value);
        }
        response
    }
}

fn read_body(body: &[u8], command: &mut Command) -> Option<()> {
    let Json::Object(members) = json::parse(body).ok()? else {
        return None;
    };
    for (name, value) in members {
        match value {
            Json::List(words) if name == ".query" => {
                command.query = words
                    .into_iter()
                    .map(Json::into_text)
                    .collect::<Option<_>>()?;
            }
            value if name == ".query" => {
                command.query = value.into_text()?.items().map(Text::from).collect()
            }
            value => command.arguments.set(name, value.into_text()?),
        }
    }
    Some(())
}

fn failure(trap: &Trap) -> Response {
    match trap {
        Trap::NoItem => error(404, None),
        Trap::NoMenu(word) => error(400, Some(&format!("no such command or directory ({word})"))),
        _ => error(
            if trap.is_numbered() { 500 } else { 400 },
            Some(&trap.message()),
        ),
    }
}

fn error(status: u16, detail: Option<&str>) -> Response {
    let message = StatusCode::from_u16(status)
        .ok()
        .and_then(|status| status.canonical_reason());
    let body = match detail {
        Some(detail) => serde_json::json!({"detail": detail, "error": status, "message": message}),
        None => serde_json::json!({"error": status, "message": message}),
    };
    respond(status, "application/json", body.to_string().into_bytes())
}

fn respond(status: u16, content_type: &'static str, body: Vec<u8>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() =
        StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
