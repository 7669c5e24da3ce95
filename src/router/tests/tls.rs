//! Whom the client trusts with its login.

use std::sync::Arc;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::CertificateDer;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use sha2::{Digest, Sha256};
use tokio_rustls::TlsAcceptor;

use super::mock::{self, Mock};
use super::{BOTH, add, nothing};
use crate::config::Transport::Rest;
use crate::config::{Login, RouterConfig, Tls};
use crate::error::Code;
use crate::router::{Client, peer_fingerprint};

fn authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn acceptor(certificate: &CertificateDer<'static>, key: &KeyPair) -> TlsAcceptor {
    let server = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::aws_lc_rs::default_provider().into(),
    )
    .with_protocol_versions(&[&rustls::version::TLS12])
    .unwrap()
    .with_no_client_auth()
    .with_single_cert(
        vec![certificate.clone()],
        key.serialize_der().try_into().unwrap(),
    );
    TlsAcceptor::from(Arc::new(server.unwrap()))
}

/// The host, `rejectUnauthorized`, `ca` and `fingerprint` of a router, and the refusal that they lead to.
type TrustCase = (
    &'static str,
    bool,
    Option<&'static str>,
    Option<[u8; 32]>,
    Option<Code>,
);

/// For a certificate of 127.0.0.1 that the authority `ours` has signed, and whose fingerprint is `pin`.
fn trust_cases(pin: [u8; 32]) -> [TrustCase; 9] {
    [
        ("127.0.0.1", true, Some("ours"), None, None),
        ("127.0.0.1", true, Some("ours"), Some(pin), None),
        ("127.0.0.1", false, None, Some(pin), None),
        ("127.0.0.1", false, None, None, None),
        ("localhost", true, Some("ours"), None, Some(Code::TlsError)),
        (
            "127.0.0.1",
            true,
            Some("other"),
            Some(pin),
            Some(Code::TlsError),
        ),
        ("127.0.0.1", true, None, None, Some(Code::TlsError)),
        (
            "127.0.0.1",
            true,
            Some("ours"),
            Some([0; 32]),
            Some(Code::TlsFingerprintMismatch),
        ),
        (
            "127.0.0.1",
            false,
            None,
            Some([0; 32]),
            Some(Code::TlsFingerprintMismatch),
        ),
    ]
}

#[tokio::test]
async fn nothing_is_sent_unless_every_configured_check_passes() {
    let (folder, ours, key) = (
        tempfile::tempdir().unwrap(),
        authority(),
        KeyPair::generate().unwrap(),
    );
    let leaf = CertificateParams::new(["127.0.0.1".into()])
        .unwrap()
        .signed_by(&key, &ours)
        .unwrap();
    let pin: [u8; 32] = Sha256::digest(leaf.der()).into();
    std::fs::write(folder.path().join("ours"), ours.pem()).unwrap();
    std::fs::write(folder.path().join("other"), authority().pem()).unwrap();
    let acceptor = acceptor(leaf.der(), &key);

    for transport in BOTH {
        for (host, reject_unauthorized, ca, fingerprint, refusal) in trust_cases(pin) {
            let mock =
                Mock::with_tls(transport, vec![nothing(transport)], Some(acceptor.clone())).await;
            let tls = Tls {
                reject_unauthorized,
                ca: ca.map(|name| folder.path().join(name)),
                fingerprint,
            };
            let config = RouterConfig {
                host: host.into(),
                tls: Some(tls),
                ..mock.config.clone()
            };
            let error = mock::client(&config).write(add()).await.err();
            assert_eq!(
                error.as_ref().map(|error| &error.code),
                refusal.as_ref(),
                "{config:?}: {error:?}"
            );
            assert_eq!(mock.requests().len(), usize::from(refusal.is_none()));
            assert!(!error.is_some_and(|error| error.is_outcome_unknown()));
        }

        let mock =
            Mock::with_tls(transport, vec![nothing(transport)], Some(acceptor.clone())).await;
        let port = mock.config.port;
        assert_eq!(
            peer_fingerprint(
                &RouterConfig {
                    host: "127.0.0.1".into(),
                    port,
                    ..RouterConfig::default()
                },
                &Default::default(),
                Duration::from_secs(20)
            )
            .await
            .unwrap(),
            hex::encode(pin)
        );
        // At a new address, the certificate for the configured one is still good.
        let tls = Tls {
            reject_unauthorized: true,
            ca: Some(folder.path().join("ours")),
            fingerprint: None,
        };
        let client = mock::client(&RouterConfig {
            tls: Some(tls),
            ..mock.config.clone()
        });
        client
            .fresh(Some(("localhost", port)))
            .unwrap()
            .write(add())
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn a_router_may_serve_the_very_authority_that_is_listed() {
    let key = KeyPair::generate().unwrap();
    let own = |name: &str, last_year| {
        let mut params = CertificateParams::new([name.into()]).unwrap();
        (params.is_ca, params.not_after) = (
            IsCa::Ca(BasicConstraints::Unconstrained),
            rcgen::date_time_ymd(last_year, 1, 1),
        );
        params.self_signed(&key).unwrap()
    };
    let [good, misnamed, expired] = [
        own("127.0.0.1", 4000),
        own("other.example", 4000),
        own("127.0.0.1", 2000),
    ];
    for (served, listed, is_trusted) in [
        (&good, &good, true),
        (&good, &misnamed, false),
        (&misnamed, &misnamed, false),
        (&expired, &expired, false),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, listed.pem()).unwrap();
        let mock = Mock::with_tls(
            Rest,
            vec![nothing(Rest)],
            Some(acceptor(served.der(), &key)),
        )
        .await;
        let tls = Tls {
            reject_unauthorized: true,
            ca: Some(file.path().into()),
            fingerprint: None,
        };
        let outcome = mock::client(&RouterConfig {
            tls: Some(tls),
            ..mock.config.clone()
        })
        .write(add())
        .await;
        assert_eq!(
            outcome.err().map(|error| error.code.clone()),
            (!is_trusted).then_some(Code::TlsError)
        );
    }
}

#[test]
fn a_ca_file_with_no_certificate_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let tls = Tls {
        reject_unauthorized: true,
        ca: Some(file.path().into()),
        fingerprint: None,
    };
    let config = RouterConfig {
        host: "127.0.0.1".into(),
        tls: Some(tls),
        ..Default::default()
    };
    let client = Client::new(
        &config,
        Login {
            user: "a".into(),
            password: "b".into(),
        },
        Duration::ZERO,
    );
    assert_eq!(client.err().unwrap().code, Code::InvalidConfig);
}

/// The items of a DER sequence, each with its tag and length.
fn der_items(sequence: &[u8]) -> Vec<&[u8]> {
    let sizes = |der: &[u8]| match der[1] {
        0x81 => (3, usize::from(der[2])),
        0x82 => (4, usize::from(u16::from_be_bytes([der[2], der[3]]))),
        short => (2, usize::from(short)),
    };
    let (mut items, mut rest) = (Vec::new(), &sequence[sizes(sequence).0..]);
    while !rest.is_empty() {
        let (head, body) = sizes(rest);
        items.push(rest.split_off(..head + body).unwrap());
    }
    items
}

fn der_sequence(items: &[&[u8]]) -> Vec<u8> {
    let body = items.concat();
    let [high, low] = u16::try_from(body.len()).unwrap().to_be_bytes();
    assert!(body.len() >= 0x80);
    [
        if high == 0 {
            vec![0x30, 0x81, low]
        } else {
            vec![0x30, 0x82, high, low]
        },
        body,
    ]
    .concat()
}

/// A certificate with neither a version nor extensions, as `openssl x509 -req` makes it.
fn version_one(key: &KeyPair) -> CertificateDer<'static> {
    let modern = CertificateParams::default().self_signed(key).unwrap();
    let parts = der_items(modern.der());
    let signed = der_sequence(&der_items(parts[0])[1..7]);
    der_sequence(&[&signed, parts[1], parts[2]]).into()
}

#[tokio::test]
async fn a_version_one_certificate_can_be_pinned_but_only_its_owner_passes() {
    let (owner, impostor) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let certificate = version_one(&owner);
    let pin: [u8; 32] = Sha256::digest(&certificate).into();
    for version in [&rustls::version::TLS12, &rustls::version::TLS13] {
        for (key, refusal) in [(&owner, None), (&impostor, Some(Code::TlsError))] {
            let provider = rustls::crypto::aws_lc_rs::default_provider();
            let key = provider
                .key_provider
                .load_private_key(key.serialize_der().try_into().unwrap())
                .unwrap();
            let served = SingleCertAndKey::from(CertifiedKey::new(vec![certificate.clone()], key));
            let server = rustls::ServerConfig::builder_with_provider(provider.into())
                .with_protocol_versions(&[version]);
            let acceptor = TlsAcceptor::from(Arc::new(
                server
                    .unwrap()
                    .with_no_client_auth()
                    .with_cert_resolver(Arc::new(served)),
            ));
            for transport in BOTH {
                let mock =
                    Mock::with_tls(transport, vec![nothing(transport)], Some(acceptor.clone()))
                        .await;
                let tls = Tls {
                    reject_unauthorized: false,
                    ca: None,
                    fingerprint: Some(pin),
                };
                let outcome = mock::client(&RouterConfig {
                    tls: Some(tls),
                    ..mock.config.clone()
                })
                .write(add())
                .await;
                assert_eq!(
                    outcome.err().map(|error| error.code.clone()),
                    refusal,
                    "{version:?} {transport:?}"
                );
                assert_eq!(mock.requests().len(), usize::from(refusal.is_none()));
            }
        }
    }
}
