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

use super::command::{Command, Reply, Trap};
use super::device::{Device, Link, Session};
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
            .and_then(|session| Ok((session, Call::read(&mut device, head, body)?)))
    };
    let (session, call) = match understood {
        Ok(understood) => understood,
        Err(response) => return (Ok(*response), soon),
    };
    let (answer, due) = server
        .serve(link, &call.command, |device| {
            call.run(device, link, head, &session)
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

fn authenticate(device: &Device, link: Link, head: &Parts) -> Option<Session> {
    let encoded = head
        .headers
        .get(AUTHORIZATION)?
        .as_bytes()
        .strip_prefix(b"Basic ")?;
    let pair = BASE64_STANDARD.decode(encoded).ok()?;
    let (name, password) = pair.split_once_str(":")?;
    device
        .authenticate(link, name, password)
        .filter(|session| session.need("rest-api").is_ok())
}

fn log_in(device: &mut Device, link: Link, head: &Parts) -> Result<Session, Box<Response>> {
    if !device.serves_rest(link.service) {
        return Err(respond(
            403,
            "text/html",
            b"<html><body>Error 403: Forbidden</body></html>".to_vec(),
        )
        .into());
    }
    let session = authenticate(device, link, head).ok_or_else(|| error(401, None))?;
    session
        .need("api")
        .map_err(|_| error(500, Some("std failure: not allowed (9)")))?;
    device.list_login(link, &session);
    Ok(session)
}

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
        // RouterOS does not decode an encoded `*`.
        let row = names_row.then(|| {
            if last.starts_with("%2A") {
                last.into()
            } else {
                Text::from(decode(last))
            }
        });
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
        for word in head
            .uri
            .query()
            .unwrap_or_default()
            .split('&')
            .filter(|word| !word.is_empty())
            .map(decode)
        {
            match word.strip_prefix(b".proplist=") {
                Some(list) if row.is_none() => {
                    command.arguments.set(".proplist", [b".id,", list].concat())
                }
                Some(list) => command.arguments.set(".proplist", list),
                None => command.query.push(word.into()),
            }
        }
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
        session: &Session,
    ) -> Result<Reply, Trap> {
        let Command { menu, verb, .. } = &self.command;
        let by_id = self
            .row
            .as_ref()
            .is_some_and(|row| row.as_bytes().starts_with(b"*"));
        let masked = |_| Trap::says(NO_RESOURCE);
        match self.method {
            Method::POST => device
                .run(&self.command, session)
                .map_err(|trap| match trap {
                    Trap::NoCommand if verb == "remove" => Trap::NoMenu(verb.to_string()),
                    other => other,
                }),
            Method::GET => {
                let reply = device.run(&self.command, session)?;
                let Some(name) = self.row.as_ref().filter(|_| reply.rows.is_empty()) else {
                    return Ok(reply);
                };
                Err(match device.menu(menu) {
                    _ if by_id => Trap::NoItem,
                    _ if device.menu_with(menu, &name.lossy()).is_ok() => Trap::NoCommand,
                    Some(menu)
                        if name.as_bytes().starts_with(b"%2A")
                            || !self.is_settings
                                && menu.field("name").is_none()
                                && !menu.is_identity("name") =>
                    {
                        Trap::says("no such command prefix")
                    }
                    _ => Trap::NoMenu(name.lossy().into()),
                })
            }
            Method::PUT => {
                device.menu_with(menu, verb).map_err(masked)?;
                let id = device.run(&self.command, session)?.ret.unwrap_or_default();
                device.read_back(menu, &id, session)
            }
            _ => {
                let definition = device.menu_with(menu, verb).map_err(masked)?;
                let row = self
                    .row
                    .as_ref()
                    .filter(|_| !self.is_settings)
                    .ok_or(Trap::says(NO_RESOURCE))?;
                session.need("write").map_err(masked)?;
                let id = device
                    .row(&definition, row.as_bytes())
                    .map(|row| Text::from(row.id));
                device
                    .run(&self.command, session)
                    .map_err(|trap| if by_id { trap } else { masked(trap) })?;
                if self.method == Method::DELETE {
                    return Ok(Reply::default());
                }
                // The reply is read with the login that the request came with, which it may just have ended.
                authenticate(device, link, head).ok_or(Trap::says(NO_RESOURCE))?;
                device.read_back(menu, &id?, session)
            }
        }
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
        let location = rows.first().filter(|_| self.method == Method::PUT);
        let location = location.map(|row| format!("/rest{}/{}", self.command.menu, row.str(".id")));
        let is_list = self.method == Method::POST
            || self.method == Method::GET && self.row.is_none() && !self.is_settings;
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
        response
            .headers_mut()
            .extend(location.and_then(|url| Some((LOCATION, url.parse().ok()?))));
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
