//! The audit log: who asked for which change, and how it ended.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use crate::base::text::Text;
use crate::config::Identity;
use crate::error::{Code, Error, Result};
use crate::files::private;
use crate::rsc::scanner;

/// Never logged, at any depth. Beyond the usual names: what holds scripts, variables or whole states.
const DROPPED: [&str; 20] = [
    "password",
    "pass",
    "token",
    "secret",
    "authorization",
    "credentials",
    "privatekey",
    "presharedkey",
    "psk",
    "passphrase",
    "community",
    "apikey",
    "confirmationsecret",
    "confirmationtoken",
    "source",
    "onevent",
    "value",
    "desiredstate",
    "pin",
    "script",
];

/// The audit trail of one call on one router.
pub struct Audit {
    path: Option<PathBuf>,
    record: Value,
    started: Instant,
}

pub fn is_secret_parameter(name: &str) -> bool {
    DROPPED.contains(&name.to_lowercase().replace(['-', '_'], "").as_str())
}

/// `params` without anything that could be a secret.
pub fn without_secrets(params: &Value) -> Value {
    match params {
        Value::Object(map) => {
            let kept = map.iter().filter(|(key, _)| !is_secret_parameter(key));
            kept.map(|(key, value)| (key.clone(), without_secrets(value)))
                .collect()
        }
        Value::Array(items) => items.iter().map(without_secrets).collect(),
        Value::String(text) => {
            json!(Text::from(text.as_str()).hiding(scanner::find_in_prose(text.as_bytes())))
        }
        other => other.clone(),
    }
}

impl Audit {
    pub(super) fn new(
        path: Option<PathBuf>,
        identity: &Identity,
        tool: &str,
        router_id: Option<&str>,
        params: &Value,
    ) -> Self {
        let record = json!({
            "type": "audit", "ts": "", "correlationId": format!("{:032x}", fastrand::u128(..)), "identityId": identity.id, "role": identity.role,
            "tool": tool, "routerId": router_id.unwrap_or("unknown"), "phase": "", "params": without_secrets(params),
        });
        Self {
            path,
            record,
            started: Instant::now(),
        }
    }

    /// Call before the work starts. What cannot be audited is not done.
    pub fn attempt(&mut self) -> Result<()> {
        self.write("attempt")
    }

    /// A denial needs no `attempt` first.
    pub fn finish(mut self, failure: Option<&Error>) {
        if failure.is_some_and(|error| error.code == Code::ConfirmationRequired) {
            return;
        }
        if let Some(error) = failure {
            self.record["outcome"] = error.code.as_str().into();
        }
        self.record["durationMs"] = json!(self.started.elapsed().as_millis());
        let phase = if failure.is_some() {
            "failure"
        } else {
            "success"
        };
        if let Err(error) = self.write(phase) {
            tracing::error!("{error}");
        }
    }

    fn write(&mut self, phase: &str) -> Result<()> {
        self.record["ts"] = jiff::Timestamp::now().to_string().into();
        self.record["phase"] = phase.into();
        let line = format!("{}\n", self.record);
        tracing::info!(target: "audit", record = line.trim_end());
        let Some(path) = &self.path else {
            return Ok(());
        };
        private::open(path, File::options().append(true).create(true))
            .and_then(|mut file| file.write_all(line.as_bytes()))
            .map_err(|cause| {
                Error::new(
                    Code::JournalWriteFailed,
                    format!("cannot write the audit log {}: {cause}", path.display()),
                    "Point `MIKROMCP_AUDIT_LOG_PATH` at a writable file.",
                )
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_in_a_comment_or_a_url_is_hidden() {
        let params = json!({"comment": "camera, password: hunter2", "url": "https://a:b@c.example", "name": "key"});
        assert_eq!(
            without_secrets(&params),
            json!({"comment": "camera, password: (secret)", "url": "https://a:(secret)@c.example", "name": "key"})
        );
    }
}
