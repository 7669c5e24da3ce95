//! X.509 certificates and their private keys, as PEM files hold them.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use rustls::crypto::aws_lc_rs::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha2::{Digest, Sha256};
use x509_parser::prelude::{FromDer, SubjectPublicKeyInfo, X509Certificate};

#[derive(Debug, Clone)]
pub struct Certificate {
    pub der: CertificateDer<'static>,
    /// Its SHA-256 in hex, as RouterOS shows it.
    pub fingerprint: String,
    /// Empty if it has none.
    pub common_name: String,
    pub expires: Timestamp,
    public_key: Vec<u8>,
}

pub struct PrivateKey {
    pub der: PrivateKeyDer<'static>,
    public_key: Vec<u8>,
}

/// Why a text gives no private key.
#[derive(Debug, PartialEq, Eq)]
pub enum KeyFault {
    Missing,
    Encrypted,
    /// Damaged, or neither RSA of 2048 to 8192 bits nor on a common curve.
    Unusable,
}

/// `text` as a PEM reader takes it. Pasting indents lines, and `cat` leaves byte order marks.
pub fn tidy_pem(text: &str) -> String {
    let mut pem = String::new();
    for line in text.split(['\n', '\r']) {
        pem.push_str(line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
        pem.push('\n');
    }
    pem
}

pub fn to_pem(label: &str, bytes: &[u8]) -> String {
    let mut pem = format!("-----BEGIN {label}-----\n");
    // 48 bytes make a line of 64 characters.
    for line in bytes.chunks(48) {
        BASE64_STANDARD.encode_string(line, &mut pem);
        pem.push('\n');
    }
    pem + &format!("-----END {label}-----\n")
}

pub fn holds_private_key(text: &str) -> bool {
    text.contains("PRIVATE KEY-----")
}

impl Certificate {
    pub fn from_der(der: CertificateDer<'static>) -> Option<Self> {
        let (_, parsed) = X509Certificate::from_der(&der).ok()?;
        let common_name = parsed.subject().iter_common_name().next();
        let common_name = common_name.and_then(|name| name.as_str().ok());
        // The last second of 9999, which stands for "never", lies beyond the last timestamp.
        let expires = Timestamp::from_second(parsed.validity().not_after.timestamp());
        Some(Self {
            fingerprint: hex::encode(Sha256::digest(&der)),
            common_name: common_name.unwrap_or_default().to_owned(),
            expires: expires.unwrap_or(Timestamp::MAX),
            public_key: parsed.public_key().subject_public_key.data.to_vec(),
            der: der.clone(),
        })
    }

    /// The certificates of a PEM text, in order. `None` if any is damaged.
    pub fn all_in(text: &str) -> Option<Vec<Self>> {
        let pem = tidy_pem(text);
        CertificateDer::pem_slice_iter(pem.as_bytes())
            .map(|der| Self::from_der(der.ok()?))
            .collect()
    }

    pub fn pem(&self) -> String {
        to_pem("CERTIFICATE", &self.der)
    }

    pub fn belongs_to(&self, key: &PrivateKey) -> bool {
        self.public_key == key.public_key
    }
}

impl PrivateKey {
    /// The first key of a PEM text, in any of the three forms that OpenSSL writes.
    pub fn from_pem(text: &str) -> Result<Self, KeyFault> {
        if !holds_private_key(text) {
            return Err(KeyFault::Missing);
        }
        if text.contains("BEGIN ENCRYPTED ") || text.contains("Proc-Type: 4,ENCRYPTED") {
            return Err(KeyFault::Encrypted);
        }
        let der = PrivateKeyDer::from_pem_slice(tidy_pem(text).as_bytes());
        der.ok().and_then(Self::from_der).ok_or(KeyFault::Unusable)
    }

    fn from_der(der: PrivateKeyDer<'static>) -> Option<Self> {
        let signer = any_supported_type(&der).ok()?;
        let info = signer.public_key()?;
        let (_, parsed) = SubjectPublicKeyInfo::from_der(&info).ok()?;
        let public_key = parsed.subject_public_key.data.to_vec();
        Some(Self { der, public_key })
    }

    /// The key alone, without whatever else its file held.
    pub fn pem(&self) -> String {
        let label = match self.der {
            PrivateKeyDer::Pkcs1(_) => "RSA PRIVATE KEY",
            PrivateKeyDer::Sec1(_) => "EC PRIVATE KEY",
            _ => "PRIVATE KEY",
        };
        to_pem(label, self.der.secret_der())
    }
}
