//! Where the certificate of a row comes from: a PEM file (`$import`), or the router's own signing (`$sign`).

use jiff::Timestamp;

use crate::base::text::{Name, Printable, Text};
use crate::base::x509::{self, Certificate, KeyFault, PrivateKey};
use crate::error::{Code, Error, Result, Span};

#[derive(Debug)]
pub enum Issuance {
    Import(Box<Import>),
    /// Without an authority, it is signed with its own key.
    Sign {
        authority: Option<Text>,
    },
}

#[derive(Debug)]
pub struct Import {
    pub place: Span,
    /// The file, as the state names it.
    pub file: String,
    pub certificate: Certificate,
    /// The other certificates of the file.
    pub chain: Vec<Certificate>,
    pub key: KeySource,
    /// As of the moment when the file was read. The planner has no clock.
    is_expired: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum KeySource {
    None,
    /// In PEM, and secret.
    Given(Text),
    /// An optional secret that is not set. That will do while the router has the key.
    Withheld(Name),
}

impl PartialEq for Issuance {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Import(one), Self::Import(other)) => {
                one.certificate.der == other.certificate.der && one.key == other.key
            }
            (Self::Sign { authority: one }, Self::Sign { authority: other }) => one == other,
            _ => false,
        }
    }
}

fn unusable(message: String, remedy: &str) -> Error {
    Error::new(Code::UnusableCertificate, message, remedy)
}

fn parse_key(key: &Text, file: Printable<'_>) -> Result<PrivateKey> {
    PrivateKey::from_pem(&key.lossy()).map_err(|fault| {
        let (what, remedy) = match fault {
            KeyFault::Missing => (
                "is not a private key in PEM",
                "It must have the lines from `-----BEGIN PRIVATE KEY-----` to its `END`.",
            ),
            KeyFault::Encrypted => (
                "is encrypted with a passphrase",
                "Decrypt it with `openssl pkey`, and keep the result in a secret source.",
            ),
            KeyFault::Unusable => (
                "is damaged, or of a kind that cannot be checked",
                "Use RSA with 2048 to 8192 bits, or the curve P-256, P-384 or P-521.",
            ),
        };
        unusable(format!("the key for `{file}` {what}"), remedy)
    })
}

impl Import {
    /// `pem` is the text of `file`. With a key, the row's certificate is the one that has it, and otherwise the first.
    pub(super) fn new(place: &Span, file: &str, pem: &str, mut key: KeySource) -> Result<Self> {
        let shown = || Printable(file);
        let mut chain = Certificate::all_in(pem).unwrap_or_default();
        if chain.is_empty() {
            return Err(unusable(
                format!(
                    "`{}` holds no certificate in PEM, or a damaged one",
                    shown()
                ),
                "`openssl x509 -in FILE` must be able to read it. That also converts one from DER.",
            ));
        }
        let mut position = 0;
        if let KeySource::Given(text) = &mut key {
            let parsed = parse_key(text, shown())?;
            let owner = chain
                .iter()
                .position(|certificate| certificate.belongs_to(&parsed));
            position = owner.ok_or_else(|| {
                unusable(
                    format!("the key does not belong to the certificate in `{}`", shown()),
                    "Give the key that this certificate was requested with. A renewal often comes with a new one.",
                )
            })?;
            *text = Text::from(parsed.pem()).as_secret();
        } else if key == KeySource::None && x509::holds_private_key(pem) {
            return Err(unusable(
                format!(
                    "`{}` also holds a private key, which would be left behind",
                    shown()
                ),
                "Name the same file under `key`, as in `key: {file: both.pem}`.",
            ));
        }
        let certificate = chain.remove(position);
        Ok(Self {
            place: place.clone(),
            file: file.to_owned(),
            is_expired: certificate.expires < Timestamp::now(),
            certificate,
            chain,
            key,
        })
    }

    /// The refusal to import it, if it has expired.
    pub fn expiry_error(&self) -> Option<Error> {
        if !self.is_expired {
            return None;
        }
        let message = format!(
            "the certificate in `{}` expired on {}",
            Printable(&self.file),
            self.certificate.expires.strftime("%F")
        );
        Some(unusable(message, "Put the renewed one into that file.").at(&self.place))
    }
}
