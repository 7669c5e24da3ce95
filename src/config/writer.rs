//! Writes routers as routers.yaml lists them. JSON is YAML too, so the result can be saved as it is.

use serde_json::{Value, json};

use super::credentials::Credentials;
use super::router::RouterConfig;
use super::routers::Routers;

impl RouterConfig {
    /// How to reach this router, as its entry in routers.yaml.
    pub fn entry(&self) -> Value {
        let checks_chain = self.tls.as_ref().is_none_or(|tls| tls.reject_unauthorized);
        let mut entry = json!({
            "host": self.host,
            "port": self.port,
            "transport": self.transport,
            "tls": {"enabled": self.tls.is_some(), "rejectUnauthorized": checks_chain},
            "credentials": {"source": "env"},
            "rosVersion": self.ros_version,
        });
        if let Some(fingerprint) = self.tls.as_ref().and_then(|tls| tls.fingerprint) {
            entry["tls"]["fingerprint"] = hex::encode(fingerprint).into();
        }
        if let Credentials::Env {
            prefix: Some(prefix),
        } = &self.credentials
        {
            entry["credentials"]["envPrefix"] = prefix.as_str().into();
        }
        if let Some(jump) = &self.jump {
            entry["jump"] = jump.to_string().into();
        }
        if !self.tags.is_empty() {
            entry["tags"] = json!(self.tags);
        }
        if !self.vars.is_empty() {
            entry["vars"] = self.vars.clone().into();
        }
        entry
    }
}

impl Routers {
    /// A whole routers.yaml with these routers.
    pub fn file<'a>(routers: impl IntoIterator<Item = &'a RouterConfig>) -> Value {
        let entries: Value = routers
            .into_iter()
            .map(|router| (router.id.clone(), router.entry()))
            .collect();
        json!({"routers": entries})
    }
}
