//! Streamable HTTP: what a request must pass before MCP sees it, and the two plain endpoints.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::uri::Authority;
use hyper::{Method, StatusCode};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::Server;
use super::bearer::Bearers;
use super::handler::Handler;
use super::listener::{self, Request, Response};
use super::peers::Peers;
use crate::base::mutex::lock;
use crate::config::Identity;
use crate::error::{Code, Error, Result};

const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
const SESSION_IDLE: Duration = Duration::from_mins(30);
/// A session keeps each answer this long, for a client that lost its stream. Clients retry after 3 s.
const RESUMABLE: Duration = Duration::from_secs(10);
/// How long the last answers get to leave. A client's standing stream would never end by itself.
const FAREWELL: Duration = Duration::from_secs(1);
/// How long a client may take over a request's headers, and then over its body.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

struct Endpoint {
    server: Arc<Server>,
    mcp: StreamableHttpService<Handler, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    /// The identity that opened each session.
    owners: Mutex<HashMap<String, String>>,
    bearers: Arc<Bearers>,
    peers: Peers,
    max_body: usize,
}

fn with_header(mut response: Response, name: HeaderName, value: HeaderValue) -> Response {
    response.headers_mut().insert(name, value);
    response
}

fn document(content_type: &'static str, text: String) -> Response {
    let content_type = HeaderValue::from_static(content_type);
    with_header(
        Response::new(text.boxed()),
        header::CONTENT_TYPE,
        content_type,
    )
}

fn answer(status: StatusCode, body: &Value) -> Response {
    let mut response = document("application/json", body.to_string());
    *response.status_mut() = status;
    response
}

fn refusal(status: StatusCode, why: &str) -> Response {
    answer(status, &json!({"error": why}))
}

fn text<'a>(request: &'a Request, name: &HeaderName) -> Option<&'a str> {
    request
        .headers()
        .get(name)
        .map(|value| value.to_str().unwrap_or_default())
}

fn bearer_token(request: &Request) -> Option<&str> {
    let (scheme, token) = text(request, &header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Endpoint {
    /// A page that rebinds its own name to us sends that name. It cannot do so with an address.
    fn knows_host(&self, request: &Request) -> bool {
        let Some(authority) =
            text(request, &header::HOST).and_then(|host| host.parse::<Authority>().ok())
        else {
            return false;
        };
        let host = authority.host().trim_matches(['[', ']']);
        let server = &self.server;
        let given = server.options.allowed_hosts.iter().map(String::as_str);
        let mut names = given.chain(["localhost", server.engine.environment.bind_host()]);
        host.parse::<IpAddr>().is_ok()
            || names.any(|name| {
                name.eq_ignore_ascii_case(host) || name.eq_ignore_ascii_case(authority.as_str())
            })
    }

    async fn pass(&self, identity: Arc<Identity>, request: Request) -> Response {
        let session = text(&request, &SESSION).map(str::to_owned);
        if let Some(id) = &session {
            match lock(&self.owners).get(id) {
                None => {
                    return refusal(
                        StatusCode::NOT_FOUND,
                        "the session is unknown or has lapsed",
                    );
                }
                Some(owner) if *owner != identity.id => {
                    return refusal(
                        StatusCode::FORBIDDEN,
                        "the session belongs to another identity",
                    );
                }
                Some(_) => {}
            }
        }
        let (mut parts, body) = request.into_parts();
        let Ok(body) =
            tokio::time::timeout(BODY_TIMEOUT, Limited::new(body, self.max_body).collect()).await
        else {
            return refusal(
                StatusCode::REQUEST_TIMEOUT,
                &format!("the body did not arrive in {BODY_TIMEOUT:?}"),
            );
        };
        let Ok(body) = body else {
            let why = format!(
                "the body is over {} bytes; see MIKROMCP_HTTP_MAX_BODY_BYTES",
                self.max_body
            );
            return refusal(StatusCode::PAYLOAD_TOO_LARGE, &why);
        };
        parts.extensions.insert(Arc::clone(&identity));
        let is_closing = parts.method == Method::DELETE;
        let mut response = self
            .mcp
            .handle(hyper::Request::from_parts(
                parts,
                Full::new(body.to_bytes()),
            ))
            .await;
        // The Python SDK reports a 202 here as a failure.
        if is_closing && response.status() == StatusCode::ACCEPTED {
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        let opened = response
            .headers()
            .get(SESSION)
            .and_then(|id| id.to_str().ok());
        if session.is_none()
            && let Some(opened) = opened
        {
            let live = self.sessions.sessions.read().await;
            let mut owners = lock(&self.owners);
            owners.retain(|id, _| live.contains_key(id.as_str()));
            owners.insert(opened.to_owned(), identity.id.clone());
        }
        response
    }
}

async fn route(endpoint: Arc<Endpoint>, peer: SocketAddr, request: Request) -> Response {
    let path = request.uri().path();
    if path == "/healthz" {
        return answer(StatusCode::OK, &json!({"status": "ok"}));
    }
    let is_metrics = path == "/metrics";
    let line = match endpoint.peers.arrive(peer.ip(), !is_metrics) {
        Ok(line) => line,
        Err(wait) => {
            let response = refusal(
                StatusCode::TOO_MANY_REQUESTS,
                "too many requests; see MIKROMCP_HTTP_RATE_LIMIT_RPM",
            );
            let seconds = wait.as_secs_f64().ceil() as u64;
            return with_header(response, header::RETRY_AFTER, seconds.into());
        }
    };
    if !is_metrics && path != "/mcp" {
        return refusal(StatusCode::NOT_FOUND, "no such path; MCP is at /mcp");
    }
    if !endpoint.knows_host(&request) {
        return refusal(
            StatusCode::FORBIDDEN,
            "this Host is not allowed; see `serve --allow-host`",
        );
    }
    let is_allowed = |origin| {
        endpoint
            .server
            .options
            .allowed_origins
            .iter()
            .any(|known| known.eq_ignore_ascii_case(origin))
    };
    if !text(&request, &header::ORIGIN).is_none_or(is_allowed) {
        return refusal(
            StatusCode::FORBIDDEN,
            "this Origin is not allowed; see `serve --allow-origin`",
        );
    }
    let identity = match bearer_token(&request).map(str::to_owned) {
        Some(token) => endpoint.bearers.identify(&token, &line).await,
        None => None,
    };
    match identity {
        _ if is_metrics && (identity.is_some() || endpoint.server.identities.is_empty()) => {
            let metrics = endpoint.server.metrics.to_string();
            document("text/plain; version=0.0.4", metrics)
        }
        Some(identity) => endpoint.pass(identity, request).await,
        None => {
            let body = json!({"error": "the bearer token is missing or unknown", "code": Code::InvalidToken.as_str()});
            let response = answer(StatusCode::UNAUTHORIZED, &body);
            let scheme = HeaderValue::from_static("Bearer");
            with_header(response, header::WWW_AUTHENTICATE, scheme)
        }
    }
}

impl Server {
    /// Serves on the host and port of the environment.
    pub async fn http(self: Arc<Self>) -> Result<()> {
        let environment = &self.engine.environment;
        self.check_confirmation_is_on()?;
        let max_body = environment.http_max_body_bytes()?;
        let rate_limit = environment.http_rate_limit_rpm()?;
        let listener = self.listen().await?;

        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SESSION_IDLE);
        sessions.session_config.completed_cache_ttl = RESUMABLE;
        let sessions = Arc::new(sessions);
        let server = Arc::clone(&self);
        // `route` checks `Host` and `Origin`, for `/metrics` too.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(max_body);
        let close_streams = config.cancellation_token.clone();
        let handler = move || {
            Ok(Handler {
                server: Arc::clone(&server),
                identity: None,
            })
        };
        let endpoint = Endpoint {
            server: Arc::clone(&self),
            mcp: StreamableHttpService::new(handler, Arc::clone(&sessions), config),
            sessions,
            owners: Mutex::default(),
            bearers: Bearers::new(self.identities.clone()),
            peers: Peers::new(rate_limit),
            max_body,
        };
        let endpoint = Arc::new(endpoint);
        let route = move |peer, request| route(Arc::clone(&endpoint), peer, request);
        let serving = tokio::spawn(listener::serve(
            listener,
            HEADER_TIMEOUT,
            self.stop.clone(),
            route,
        ));
        self.stop.cancelled().await;
        self.finish().await;
        // The clients are still there, and should hear how their calls ended.
        let _ = tokio::time::timeout(FAREWELL, serving).await;
        close_streams.cancel();
        Ok(())
    }

    /// An identity that must confirm its changes could otherwise write unasked.
    fn check_confirmation_is_on(&self) -> Result<()> {
        let environment = &self.engine.environment;
        let unconfirmed = self
            .identities
            .iter()
            .find(|identity| !identity.skips_confirmation());
        if let (Some(identity), None) = (unconfirmed, environment.confirmation_secret()) {
            let message = format!(
                "identity `{}` must confirm its changes, but confirmation is off",
                identity.id
            );
            return Err(Error::new(
                Code::InvalidConfig,
                message,
                "Set `MIKROMCP_CONFIRMATION_SECRET` to any text.",
            ));
        }
        Ok(())
    }

    /// Binds the port, and logs where that is and who cannot log in.
    async fn listen(&self) -> Result<TcpListener> {
        let environment = &self.engine.environment;
        let (host, port) = (environment.bind_host(), environment.port()?);
        let cannot_listen = |cause: std::io::Error| {
            let remedy = "Choose another with `MIKROMCP_BIND_HOST` and `MIKROMCP_PORT`.";
            Error::new(
                Code::InvalidConfig,
                format!("cannot listen on {host} port {port}: {cause}"),
                remedy,
            )
        };
        let listener = TcpListener::bind((host, port))
            .await
            .map_err(cannot_listen)?;
        tracing::info!(
            url = format!(
                "http://{}/mcp",
                listener.local_addr().map_err(cannot_listen)?
            ),
            "listening"
        );
        if self.identities.is_empty() {
            tracing::warn!("identities.yaml has no identity, so nobody can call this server");
        }
        for Identity { id, .. } in self.identities.without_token() {
            tracing::warn!(
                identity = id,
                "its `token` is not a whole bcrypt hash, so it cannot log in"
            );
        }

        Ok(listener)
    }
}
