//! Entries of routers.yaml.

use serde_json::{Value, json};

use crate::config::{Credentials, RouterConfig};

/// How to reach `router`, as routers.yaml says it.
pub fn entry(router: &RouterConfig) -> Value {
    let checks_chain = router
        .tls
        .as_ref()
        .is_none_or(|tls| tls.reject_unauthorized);
    let mut entry = json!({
        "host": router.host,
        "port": router.port,
        "transport": router.transport,
        "tls": {"enabled": router.tls.is_some(), "rejectUnauthorized": checks_chain},
        "credentials": {"source": "env"},
        "rosVersion": router.ros_version,
    });
    if let Some(fingerprint) = router.tls.as_ref().and_then(|tls| tls.fingerprint) {
        entry["tls"]["fingerprint"] = hex::encode(fingerprint).into();
    }
    if let Credentials::Env {
        prefix: Some(prefix),
    } = &router.credentials
    {
        entry["credentials"]["envPrefix"] = prefix.as_str().into();
    }
    if !router.tags.is_empty() {
        entry["tags"] = json!(router.tags);
    }
    if !router.vars.is_empty() {
        entry["vars"] = router.vars.clone().into();
    }
    entry
}

/// A whole routers.yaml.
pub fn file<'a>(routers: impl IntoIterator<Item = &'a RouterConfig>) -> Value {
    json!({"routers": routers.into_iter().map(|router| (router.id.clone(), entry(router))).collect::<Value>()})
}
