//! Which certificates are trusted.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{Resumption, WebPkiServerVerifier, verify_server_name};
use rustls::crypto::{CryptoProvider, aws_lc_rs, verify_tls13_signature_with_raw_key};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, OtherError, RootCertStore,
    SignatureScheme,
};
use sha2::{Digest, Sha256};

use crate::base::x509::tidy_pem;
use crate::config::{Fingerprint, Tls};
use crate::error::{Code, Error, Result};
use crate::files::input;

static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(aws_lc_rs::default_provider()));

/// Loading these takes longer than the rest of start-up, so it waits for the first handshake that needs them.
static SYSTEM_ROOTS: LazyLock<Result<rustls_platform_verifier::Verifier, rustls::Error>> =
    LazyLock::new(|| rustls_platform_verifier::Verifier::new(Arc::clone(&PROVIDER)));

#[derive(Debug, thiserror::Error)]
#[error("the certificate is not the pinned one")]
pub(crate) struct PinMismatch {
    pub pinned: Fingerprint,
    pub shown: Fingerprint,
}

#[derive(Debug)]
enum Roots {
    Unchecked,
    System,
    File(Arc<WebPkiServerVerifier>, Vec<CertificateDer<'static>>),
}

#[derive(Debug)]
struct Verifier {
    roots: Roots,
    pin: Option<Fingerprint>,
    successors: Vec<Fingerprint>,
    /// The configured host. A router that was just given a new address still has a certificate for this one.
    known_as: Option<ServerName<'static>>,
}

pub(crate) fn fingerprint(certificate: &CertificateDer<'_>) -> Fingerprint {
    Sha256::digest(certificate).into()
}

pub(crate) fn config(tls: &Tls, host: &str) -> Result<Arc<ClientConfig>> {
    // The default cache is sized for many servers, and a fleet has one of these per router.
    build(tls, host, Vec::new(), Resumption::in_memory_sessions(32))
}

/// For an apply that gives the service one of the certificates `successors`, which then do as well as the pinned one.
///
/// A resumed session shows no certificate. It would let us in where the next run, which has none, is turned away.
pub(crate) fn config_in_transition(
    tls: &Tls,
    host: &str,
    successors: Vec<Fingerprint>,
) -> Result<Arc<ClientConfig>> {
    build(tls, host, successors, Resumption::disabled())
}

fn build(
    tls: &Tls,
    host: &str,
    successors: Vec<Fingerprint>,
    resumption: Resumption,
) -> Result<Arc<ClientConfig>> {
    let roots = match &tls.ca {
        _ if !tls.reject_unauthorized => Roots::Unchecked,
        Some(path) => read_roots(path)?,
        None => Roots::System,
    };
    let verifier = Verifier {
        roots,
        pin: tls.fingerprint,
        successors,
        known_as: host.to_owned().try_into().ok(),
    };
    let mut config = ClientConfig::builder_with_provider(Arc::clone(&PROVIDER))
        .with_safe_default_protocol_versions()
        .map_err(|cause| Error::internal(format!("cannot set up TLS: {cause}")))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.resumption = resumption;
    Ok(Arc::new(config))
}

fn read_roots(path: &Path) -> Result<Roots> {
    let bytes = input::read_bytes(path)?;
    // Text around the certificates may be in any encoding.
    let pem = tidy_pem(&input::decode(&bytes).text);
    let listed = Vec::from_iter(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(listed.iter().cloned());
    let chains =
        WebPkiServerVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&PROVIDER)).build();
    chains.map(|chains| Roots::File(chains, listed)).map_err(|_| {
        let remedy = "Point `tls.ca` at a PEM file, such as `/certificate export-certificate NAME type=pem` writes.";
        Error::new(Code::InvalidConfig, format!("{} holds no PEM certificate", path.display()), remedy)
            .with("path", path)
    })
}

/// The key that a handshake must be signed with. webpki reads an X.509 v1 certificate, such as `openssl x509 -req`
/// makes, only as a trust anchor. That trusts nothing here: `verify_server_cert` alone decides on the certificate.
fn public_key(
    leaf: &CertificateDer<'_>,
) -> Result<SubjectPublicKeyInfoDer<'static>, rustls::Error> {
    let parsed =
        webpki::anchor_from_trusted_cert(leaf).map_err(|_| CertificateError::BadEncoding)?;
    Ok(webpki::spki_for_anchor(&parsed))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let shown = fingerprint(leaf);
        if let Some(pinned) = self.pin
            && pinned != shown
            && !self.successors.contains(&shown)
        {
            return Err(CertificateError::Other(OtherError(Arc::new(PinMismatch {
                pinned,
                shown,
            })))
            .into());
        }
        let verify = |name| match &self.roots {
            Roots::Unchecked => Ok(ServerCertVerified::assertion()),
            Roots::System => SYSTEM_ROOTS
                .as_ref()
                .map_err(Clone::clone)?
                .verify_server_cert(leaf, chain, name, ocsp, now),
            Roots::File(chains, listed) => {
                match chains.verify_server_cert(leaf, chain, name, ocsp, now) {
                    // A router often serves its own authority's certificate. webpki refuses that, after checking its dates.
                    Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                        if listed.contains(leaf) =>
                    {
                        verify_server_name(&leaf.try_into()?, name)
                            .map(|()| ServerCertVerified::assertion())
                    }
                    verdict => verdict,
                }
            }
        };
        verify(name).or_else(|refusal| match &self.known_as {
            Some(known_as) if known_as != name => verify(known_as),
            _ => Err(refusal),
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = public_key(leaf)?;
        let key = webpki::RawPublicKeyEntity::try_from(&key)
            .map_err(|_| CertificateError::BadEncoding)?;
        // In TLS 1.2 a scheme does not name its curve, so it stands for several algorithms.
        let mapping = PROVIDER.signature_verification_algorithms.mapping;
        let algorithms = mapping
            .iter()
            .find(|(scheme, _)| *scheme == signed.scheme)
            .map_or(&[][..], |(_, all)| all);
        for algorithm in algorithms {
            if key
                .verify_signature(*algorithm, message, signed.signature())
                .is_ok()
            {
                return Ok(HandshakeSignatureValid::assertion());
            }
        }
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature_with_raw_key(
            message,
            &public_key(leaf)?,
            signed,
            &PROVIDER.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER
            .signature_verification_algorithms
            .supported_schemes()
    }
}
