//! Commands as REST requests.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::Method;
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HOST, RETRY_AFTER};
use hyper::http::response::Parts;
use serde_json::json;

use super::json::{self, Json};
use super::peer::Peer;
use super::pool::{Pool, Request};
use crate::base::text::{Name, Text};
use crate::error::{Error, Result};
use crate::model::{Fields, Id};
use crate::router::failure::Failure;
use crate::router::request::{Command, Reply, row};

/// RouterOS allows 20 sessions to a service by default, and the operator needs some too.
pub(crate) const CONNECTIONS: usize = 12;

pub(crate) struct Rest {
    peer: Arc<Peer>,
    pool: Pool,
}

impl Rest {
    pub fn new(peer: Arc<Peer>) -> Self {
        Self {
            pool: Pool::new(Arc::clone(&peer)),
            peer,
        }
    }

    pub async fn send(&self, command: &Command, timeout: Duration) -> Result<Reply, Failure> {
        let exchange = self.pool.exchange(self.request(command)?, timeout);
        let answer = tokio::time::timeout(timeout, exchange).await;
        let (response, body) = answer.map_err(|_| self.peer.timed_out(Some(timeout)))??;
        if !response.status.is_success() {
            return Err(self.refusal(command, &response, &body));
        }
        // To a read, no body must not pass for an empty table.
        if body.is_empty() && !matches!(command.verb.as_str(), "print" | "inspect") {
            return Ok(Reply::default());
        }
        let document = json::parse(&body).map_err(|cause| self.peer.garbled(cause))?;
        drop(body);
        if is_row_named_like_the_menu(command, &document) {
            return Err(self
                .peer
                .refused(400, Some(&"no such command or directory".into()), None));
        }
        let value = document.get("ret").cloned().and_then(Json::into_text);
        let records = if let Json::List(records) = document {
            records
        } else {
            vec![document]
        };
        let rows = records
            .into_iter()
            .map(|record| row(record.into_fields()?))
            .collect::<Option<_>>();
        Ok(Reply {
            rows: rows.ok_or_else(|| self.peer.garbled("it is not a list of rows"))?,
            value,
            began: None,
        })
    }

    fn request(&self, command: &Command) -> Result<Request, Failure> {
        let (method, rest_of_url, document) = route(command);
        let login = &self.peer.login;
        let login = BASE64_STANDARD.encode(format!("{}:{}", login.user, login.password));
        let mut request = hyper::Request::builder()
            .method(method)
            .uri(format!("/rest{}{rest_of_url}", command.menu))
            .header(HOST, self.peer.address())
            .header(AUTHORIZATION, format!("Basic {login}"))
            .header(ACCEPT, "*/*");
        let mut body = Vec::new();
        if let Some(document) = document {
            json::write(&mut body, &document);
            request = request.header(CONTENT_TYPE, "application/json");
        }
        request.body(body.into()).map_err(|cause| Failure {
            error: Error::internal(format!("cannot make a request: {cause}")),
            may_have_run: false,
        })
    }

    fn refusal(&self, command: &Command, response: &Parts, body: &[u8]) -> Failure {
        let status = response.status.as_u16();
        let without_echoes = |(name, text): (Name, Text)| {
            (
                name,
                text.hiding_echoes_of(command.arguments.iter().map(|(_, sent)| sent)),
            )
        };
        let fields = json::parse(body).ok().and_then(Json::into_fields);
        let fields: Option<Fields> =
            fields.map(|fields| fields.into_iter().map(without_echoes).collect());
        let detail = fields.as_ref().and_then(|fields| fields.get("detail"));
        let body = fields.as_ref().map(|fields| {
            let mut body = json!(fields);
            if let Ok(number) = fields.str("error").parse::<u16>() {
                body["error"] = number.into();
            }
            body
        });
        let failure = self.peer.refused(status, detail, body);
        match response
            .headers
            .get(RETRY_AFTER)
            .and_then(|header| retry_after(header.to_str().ok()?))
        {
            Some(wait) if status == 429 => Failure {
                error: failure.error.retry_in(wait),
                ..failure
            },
            _ => failure,
        }
    }
}

/// The method, what follows the menu in the URL, and the body.
fn route(command: &Command) -> (Method, String, Option<Json>) {
    let mut arguments = command.arguments.clone();
    let one_row = arguments
        .get(".id")
        .and_then(|ids| Id::parse(ids.as_bytes()));
    match (command.verb.as_str(), one_row) {
        ("print", None)
            if command.filter.is_empty()
                && arguments.iter().all(|(name, _)| name == ".proplist") =>
        {
            let fields = arguments
                .get(".proplist")
                .map(|fields| format!("?.proplist={fields}"));
            (Method::GET, fields.unwrap_or_default(), None)
        }
        ("add", _) => (Method::PUT, String::new(), Some(arguments.into())),
        ("set", Some(id)) => {
            arguments.remove(".id");
            (Method::PATCH, format!("/{id}"), Some(arguments.into()))
        }
        ("remove", Some(id)) => (Method::DELETE, format!("/{id}"), None),
        (verb, _) => {
            let mut members: Vec<_> = arguments
                .into_iter()
                .map(|(name, text)| (name, Json::Text(text)))
                .collect();
            if !command.filter.is_empty() {
                members.push((
                    ".query".into(),
                    Json::List(command.filter.iter().cloned().map(Json::Text).collect()),
                ));
            }
            (
                Method::POST,
                format!("/{verb}"),
                Some(Json::Object(members)),
            )
        }
    }
}

/// Where there is no such menu, `GET /interface/wifi` finds an interface that is named `wifi`.
fn is_row_named_like_the_menu(command: &Command, document: &Json) -> bool {
    let last = command
        .menu
        .rsplit('/')
        .next()
        .map(|word| Json::Text(Text::from(word)));
    let asks_for_name = command
        .arguments
        .get(".proplist")
        .is_none_or(|names| names.items().any(|name| name == b"name"));
    command.verb == "print"
        && document.get(".id").is_some()
        && (!asks_for_name || document.get("name") == last.as_ref())
}

/// The header is a number of seconds, or a date.
fn retry_after(header: &str) -> Option<Duration> {
    if let Ok(seconds) = header.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(header).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}
