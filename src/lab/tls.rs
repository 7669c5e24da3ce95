//! The TLS side of a service, with whichever certificate is bound to it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use rustls::crypto::aws_lc_rs;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::TlsAcceptor;

use super::device::Served;
use crate::base::mutex::lock;
use crate::base::x509::{Certificate, PrivateKey};
use crate::config::Fingerprint;

/// An acceptor remembers sessions, which clients resume, so each certificate keeps its own.
static ACCEPTORS: LazyLock<Mutex<HashMap<Served, TlsAcceptor>>> = LazyLock::new(Mutex::default);

/// `None` for a certificate without a key, with which no handshake works.
pub(super) fn acceptor(served: Served) -> Option<TlsAcceptor> {
    let mut acceptors = lock(&ACCEPTORS);
    if let Some(acceptor) = acceptors.get(&served) {
        return Some(acceptor.clone());
    }
    let chain = Certificate::all_in(&served.chain)?;
    let key =
        aws_lc_rs::sign::any_supported_type(&PrivateKey::from_pem(&served.key).ok()?.der).ok()?;
    let certified = CertifiedKey::new(
        chain
            .into_iter()
            .map(|certificate| certificate.der)
            .collect(),
        key,
    );
    let config = rustls::ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_protocol_versions(&[&rustls::version::TLS12])
        .ok()?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(SingleCertAndKey::from(certified)));
    Some(
        acceptors
            .entry(served)
            .or_insert(Arc::new(config).into())
            .clone(),
    )
}

pub(super) fn fingerprint(served: &Served) -> Option<Fingerprint> {
    let chain = Certificate::all_in(&served.chain)?;
    hex::decode(&chain.first()?.fingerprint)
        .ok()?
        .try_into()
        .ok()
}
