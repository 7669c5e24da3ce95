//! What a failure on the wire means, and what the operator can do about it.
//!
//! Only here do HTTP statuses and RouterOS's wording decide what kind of failure it is. Each error leaves with a
//! [`RouterFault`], which the rest of the code asks. A trap of the binary API comes with the status that REST gives it.

use std::error::Error as Cause;
use std::io::{self, ErrorKind};
use std::time::Duration;

use rustls::CertificateError;
use serde_json::Value;

use super::failure::Failure;
use super::transport::peer::Peer;
use super::transport::receipt::TooLarge;
use super::transport::tls::PinMismatch;
use crate::base::text::{Printable, Text};
use crate::config::Jump;
use crate::error::{Category, Code, Error, NetworkStage, Origin, RouterFault};

const CHECK_UP: &str = "Check that the router is up and that its firewall lets this machine in.";
const CHECK_ADDRESS: &str = "Check `host`, `port`, `transport` and `tls.enabled` in routers.yaml.";

/// Advice by the words that RouterOS refuses with.
const ADVICE: &[(&str, &str)] = &[
    (
        "not enough permissions",
        "Give the user's group the missing policy; `/user group print` shows what it has.",
    ),
    (
        "not allowed (9)",
        "Give the user's group the `api` policy, which REST needs too; see `/user group print`.",
    ),
    (
        "device-mode",
        "See `/system device-mode print`. Changing the mode needs someone at the router.",
    ),
    (
        "Session closed",
        "REST cuts every request off at 60 s. Use `transport: api`, which has no such limit.",
    ),
    (
        "no such command",
        "This RouterOS lacks the menu or command. See `/system package print`.",
    ),
    (
        "unknown parameter",
        "This RouterOS version has no such field. Remove it, or upgrade the router.",
    ),
    (
        "input does not match any value",
        "Create what the field refers to first, or correct the name.",
    ),
    (
        "already",
        "Change or remove the row that holds this value now.",
    ),
    (
        "invalid resource identifier",
        "REST hides the cause: a fixed row, a refused value, or no `write` policy.",
    ),
];

/// `source` skips what an `io::Error` wraps, which is where rustls's errors are.
fn chain<'a>(cause: &'a (dyn Cause + 'static)) -> impl Iterator<Item = &'a (dyn Cause + 'static)> {
    std::iter::successors(Some(cause), |&cause| {
        match cause.downcast_ref::<io::Error>() {
            Some(io) => io.get_ref().map(|inner| inner as _),
            None => cause.source(),
        }
    })
}

/// An HTTP connection that closes before the reply is complete counts as an unexpected end of the stream.
fn io_kind(cause: &(dyn Cause + 'static)) -> Option<ErrorKind> {
    if let Some(io) = cause.downcast_ref::<io::Error>() {
        return Some(io.kind());
    }
    let http = cause.downcast_ref::<hyper::Error>()?;
    (http.is_incomplete_message() || http.is_canceled() || http.is_closed())
        .then_some(ErrorKind::UnexpectedEof)
}

impl Peer {
    fn error(&self, code: Code, what: &str, remedy: impl Into<String>) -> Error {
        let mut place = self.address();
        if let Some(tunnel) = &self.tunnel {
            place += &format!(" behind {}", tunnel.jump());
        }
        let message = format!("router `{}` at {place} {what}", self.id);
        Error::new(code, Printable(&message).to_string(), remedy).with("routerId", &self.id)
    }

    fn network(
        &self,
        code: Code,
        stage: NetworkStage,
        what: &str,
        remedy: impl Into<String>,
    ) -> Failure {
        let error = self
            .error(code.clone(), what, remedy)
            .with("errorCode", code.as_str());
        let fault = match stage {
            NetworkStage::Connect => RouterFault::Unreachable,
            NetworkStage::Timeout => RouterFault::TimedOut,
            _ => RouterFault::ReplyLost,
        };
        Failure {
            error: error.with_origin(Origin::Network(stage)).with_fault(fault),
            may_have_run: stage != NetworkStage::Connect,
        }
    }

    /// The remedy for a connection that is refused.
    fn turn_service_on(&self) -> String {
        let service = self.service();
        format!("Turn the service on with `/ip service enable {service}`. {CHECK_ADDRESS}")
    }

    pub fn unresolved(&self) -> Failure {
        let remedy = "Check `host` in routers.yaml, and this machine's DNS.";
        self.network(
            Code::HostNotFound,
            NetworkStage::Connect,
            "has a name that does not resolve",
            remedy,
        )
    }

    /// `reason` is in ssh's own words.
    pub fn jump_failed(&self, jump: &Jump, reason: &str) -> Failure {
        let remedy = format!(
            "`ssh ssh://{jump}` must log in without asking anything: load your key into the agent, and have the host's key in known_hosts."
        );
        let what = format!("cannot be reached, since ssh failed: {reason}");
        self.network(Code::JumpFailed, NetworkStage::Connect, &what, remedy)
    }

    /// We are logged in to the jump host, which gives `reason` for not connecting us to the router.
    pub fn not_forwarded(&self, jump: &Jump, reason: &str) -> Failure {
        let what = format!("cannot be reached from there: {reason}");
        let (code, remedy) = match reason.to_lowercase() {
            words if words.contains("prohibited") => (
                Code::JumpFailed,
                format!(
                    "See `AllowTcpForwarding` and `PermitOpen` on {jump}, and the options of your key there."
                ),
            ),
            words if words.contains("refused") => (Code::ConnectionRefused, self.turn_service_on()),
            _ => (
                Code::HostUnreachable,
                format!("Check `host` in routers.yaml. It is {jump} that resolves and dials it."),
            ),
        };
        self.network(code, NetworkStage::Connect, &what, remedy)
    }

    /// `waited` is the wait for a reply; `None` if no connection came about.
    pub fn timed_out(&self, waited: Option<Duration>) -> Failure {
        let (what, remedy) = match waited {
            Some(waited) => (
                format!("did not answer in {waited:?}"),
                format!(
                    "{CHECK_UP} If it is just slow, set `--timeout` to 2m or more. {CHECK_ADDRESS}"
                ),
            ),
            None => (
                "did not take a connection in time".into(),
                format!("{CHECK_UP} {CHECK_ADDRESS}"),
            ),
        };
        Failure {
            may_have_run: waited.is_some(),
            ..self.network(Code::TimedOut, NetworkStage::Timeout, &what, remedy)
        }
    }

    pub fn closed(&self, code: Code, stage: NetworkStage, what: &str) -> Failure {
        let remedy = format!(
            "If it keeps happening, check that `/ip service print where name={}` admits this machine. {CHECK_ADDRESS}",
            self.service()
        );
        self.network(code, stage, what, remedy)
    }

    pub fn broken(&self, cause: &(dyn Cause + 'static), stage: NetworkStage) -> Failure {
        if let Some(cause) = chain(cause).find_map(|cause| cause.downcast_ref()) {
            return self.tls_failed(cause, stage);
        }
        let no_route = |code| {
            self.network(
                code,
                stage,
                "cannot be reached",
                "Check `host` in routers.yaml, and the route or VPN to it.",
            )
        };
        let closed = |code| self.closed(code, stage, "closed the connection");
        match chain(cause).filter_map(io_kind).last() {
            Some(ErrorKind::ConnectionRefused) => {
                let remedy = self.turn_service_on();
                self.network(
                    Code::ConnectionRefused,
                    stage,
                    "refused the connection",
                    remedy,
                )
            }
            Some(ErrorKind::HostUnreachable) => no_route(Code::HostUnreachable),
            Some(ErrorKind::NetworkUnreachable) => no_route(Code::NetworkUnreachable),
            Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof) => {
                closed(Code::ConnectionReset)
            }
            Some(ErrorKind::ConnectionAborted) => closed(Code::ConnectionAborted),
            Some(ErrorKind::BrokenPipe) => closed(Code::BrokenPipe),
            Some(ErrorKind::TimedOut) if stage == NetworkStage::Connect => self.timed_out(None),
            Some(ErrorKind::TimedOut) => self.network(
                Code::TimedOut,
                NetworkStage::Timeout,
                "went silent",
                CHECK_UP,
            ),
            kind => {
                let stage = match kind {
                    _ if stage == NetworkStage::Connect => stage,
                    Some(ErrorKind::InvalidData) => NetworkStage::Decode,
                    _ => NetworkStage::Other,
                };
                let root = chain(cause).last().unwrap_or(cause);
                self.network(
                    Code::NetworkError,
                    stage,
                    &format!("gave no usable reply: {root}"),
                    CHECK_ADDRESS,
                )
            }
        }
    }

    fn tls_failed(&self, cause: &rustls::Error, stage: NetworkStage) -> Failure {
        if let rustls::Error::InvalidCertificate(CertificateError::Other(other)) = cause
            && let Some(PinMismatch { pinned, shown }) = other.0.downcast_ref()
        {
            let what = format!(
                "has a certificate other than the pinned one: `{}`",
                hex::encode(shown)
            );
            let remedy = "Compare it with `/certificate print detail` on the router. Update `tls.fingerprint` only if \
                          they agree: otherwise someone is intercepting the connection.";
            let mut failure = self.network(Code::TlsFingerprintMismatch, stage, &what, remedy);
            failure.error = failure
                .error
                .with("expected", hex::encode(pinned))
                .with("actual", hex::encode(shown));
            return failure;
        }
        let remedy = match cause {
            rustls::Error::InvalidCertificate(_) | rustls::Error::General(_) => {
                "Set `tls.ca` to the authority that issued the certificate for this host, or pin it with \
                 `tls.fingerprint` and `rejectUnauthorized: false`, as `mikromcp init` does."
                    .into()
            }
            rustls::Error::InvalidMessage(_) => format!("This port does not speak TLS. {CHECK_ADDRESS}"),
            _ => format!(
                "Give the service a certificate with a key of 2048 bits or more: `/ip service set {} certificate=NAME`.",
                self.service()
            ),
        };
        self.network(
            Code::TlsError,
            stage,
            &format!("failed the TLS handshake: {cause}"),
            remedy,
        )
    }

    pub fn garbled(&self, reason: impl ToString) -> Failure {
        let reason = reason.to_string();
        let what = format!("sent a reply that cannot be read: {reason}");
        let error = self.error(Code::ResponseParseError, &what, CHECK_ADDRESS);
        Failure {
            error: error
                .with_origin(Origin::Parsing { reason })
                .with_fault(RouterFault::ReplyLost),
            may_have_run: true,
        }
    }

    pub fn oversized(&self, cause: &TooLarge) -> Failure {
        let (reason, remedy) = cause.words();
        let mut failure = self.garbled(reason);
        failure.error.remedy = remedy.into();
        failure
    }

    /// An answer that is no success. `detail` is the router's own words.
    pub fn refused(&self, status: u16, detail: Option<&Text>, body: Option<Value>) -> Failure {
        let words = detail.map(Text::lossy).unwrap_or_default();
        let fault = classify(status, &words);
        let code = match code_of_status(status) {
            Code::Other(_, name) if fault == RouterFault::NotPermitted => {
                Code::Other(Category::RouterAuthFailed, name)
            }
            code => code,
        };
        let remedy = remedy_for(status, &words, body.is_some());
        let what = match (status, detail) {
            (401, None) => format!("refused the login of `{}`", self.login.user),
            (401, Some(detail)) => format!("refused the login of `{}`: {detail}", self.login.user),
            (_, Some(detail)) => format!("answered: {detail}"),
            (_, None) => format!(
                "answered {}",
                hyper::StatusCode::from_u16(status).unwrap_or_default()
            ),
        };
        let mut error = self.error(code, &what, remedy).with("statusCode", status);
        if let Some(detail) = detail {
            error = error.with("detail", detail.shown().lossy());
        }
        // A gateway, or a router that gives no reason, may have failed after the command had run.
        let may_have_run = matches!(status, 408 | 502 | 504)
            || (status >= 500 && detail.is_none())
            || CUT_SHORT.iter().any(|said| words.starts_with(said));
        Failure {
            error: error
                .with_origin(Origin::Http { status, body })
                .with_fault(fault),
            may_have_run,
        }
    }
}

/// How RouterOS says that it gave up on a command that it had started.
const CUT_SHORT: [&str; 3] = ["Session closed", "interrupted", "action timed out"];

/// `words` are the router's own, or empty.
fn classify(status: u16, words: &str) -> RouterFault {
    match status {
        401 => RouterFault::LoginRefused,
        403 => RouterFault::Forbidden,
        429 => RouterFault::RateLimited,
        _ if words.starts_with("not enough permissions") || words.ends_with("not allowed (9)") => {
            RouterFault::NotPermitted
        }
        _ if words.starts_with("no such command") => RouterFault::NoSuchMenu,
        404 => RouterFault::NoSuchItem,
        _ if words.contains("already have") => RouterFault::Duplicate,
        500.. => RouterFault::Internal,
        _ => RouterFault::Refused,
    }
}

fn remedy_for(status: u16, words: &str, has_body: bool) -> &'static str {
    if let Some((_, advice)) = ADVICE.iter().find(|(said, _)| words.contains(said)) {
        return advice;
    }
    match status {
        300..=399 => {
            "Redirects are never followed. Point `host`, `port` and `tls` at the router itself."
        }
        401 => {
            "Check the password, the user's `address`, and that its group has the `api` and `rest-api` policies."
        }
        403 => "Check that REST is turned on in `/ip service webserver`, and any proxy on the way.",
        404 if !has_body => {
            "No REST service answers here. It needs RouterOS 7.1, or 7.9 without TLS."
        }
        404 => "The row is gone from the router. Plan again.",
        429 => "Wait and try again, or lower `--parallel`.",
        408 | 500.. => "Try again. If it keeps happening, see `/log print` on the router.",
        _ => "Change the request to what the router accepts.",
    }
}

/// The error for what a script printed when it stopped at a row. That comes as a success, but is the same refusal
/// that the row would get by itself.
pub(crate) fn script_refusal(words: &Text) -> Error {
    let (category, fault) = if words.lossy().contains("not enough permissions") {
        (Category::RouterAuthFailed, RouterFault::NotPermitted)
    } else {
        (Category::RouterError, classify(400, &words.lossy()))
    };
    let code = Code::Other(category, "HTTP_400".into());
    Error::new(
        code,
        format!("the router refused: {words}"),
        "Correct the row, and apply again.",
    )
    .with("detail", words.to_string())
    .with_origin(Origin::Http {
        status: 400,
        body: None,
    })
    .with_fault(fault)
}

/// The code that reports give to an HTTP status.
pub fn code_of_status(status: u16) -> Code {
    let category = match status {
        429 => return Code::RateLimitExceeded,
        401 | 403 => Category::RouterAuthFailed,
        404 => Category::NotFound,
        409 => Category::Conflict,
        408 | 504 => Category::RouterTimeout,
        _ => Category::RouterError,
    };
    Code::Other(category, format!("HTTP_{status}").into())
}

#[cfg(test)]
mod tests {
    use super::{RouterFault, classify};

    #[test]
    fn an_answer_is_known_by_its_status_and_its_words() {
        for (status, words, expected) in [
            (401, "", RouterFault::LoginRefused),
            (403, "", RouterFault::Forbidden),
            (429, "", RouterFault::RateLimited),
            (500, "not enough permissions (9)", RouterFault::NotPermitted),
            (
                500,
                "std failure: not allowed (9)",
                RouterFault::NotPermitted,
            ),
            (
                400,
                "no such command or directory (wifi)",
                RouterFault::NoSuchMenu,
            ),
            (404, "no such item", RouterFault::NoSuchItem),
            (
                400,
                "failure: already have such entry",
                RouterFault::Duplicate,
            ),
            (400, "unknown parameter mtu", RouterFault::Refused),
            (502, "", RouterFault::Internal),
        ] {
            assert_eq!(classify(status, words), expected, "{status} {words}");
        }
    }
}
