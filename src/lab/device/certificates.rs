//! Certificates: importing, signing and exporting them, and what a TLS service shows.
//!
//! They are real X.509 certificates. Two things differ from RouterOS: a key that the lab makes is always on P-256,
//! whatever `key-size` says, and a key that it exports is encrypted in a form that only a lab can import.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::tz::TimeZone;
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose, SanType,
};
use sha2::{Digest, Sha256};
use x509_parser::oid_registry::{
    OID_X509_COMMON_NAME, OID_X509_COUNTRY_NAME, OID_X509_LOCALITY_NAME,
    OID_X509_ORGANIZATION_NAME, OID_X509_ORGANIZATIONAL_UNIT, OID_X509_STATE_OR_PROVINCE_NAME, Oid,
};
use x509_parser::prelude::{FromDer, GeneralName, ParsedExtension, X509Certificate};

use super::Device;
use super::paths::{FILES, SERVICES};
use crate::base::cipher::Cipher;
use crate::base::text::Text;
use crate::base::x509::{self, Certificate, PrivateKey};
use crate::catalog::{CERTIFICATES, Menu, scalar};
use crate::config::Service;
use crate::lab::caller::Caller;
use crate::lab::command::{Reply, Trap};
use crate::model::{Fields, Id, Row};

/// What a row holds and never shows: its certificate and its key in PEM, and the fingerprint of the authority on this
/// router that has signed it.
const PEM: &str = "$pem";
const KEY: &str = "$key";
const SIGNED_BY: &str = "$signed-by";

const ENCRYPTED_KEY: &str = "ENCRYPTED PRIVATE KEY";

/// The certificate that a lab with a TLS port starts with.
pub(super) const STOCK_NAME: &str = "lab";

/// A certificate with its chain, and its key. All are PEM.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Served {
    pub chain: String,
    pub key: String,
}

/// One self-signed certificate serves every lab of a process.
static STOCK: LazyLock<Option<Served>> = LazyLock::new(|| {
    let mut params = CertificateParams::new(["localhost".into(), "127.0.0.1".into()]).ok()?;
    params
        .distinguished_name
        .push(DnType::CommonName, "localhost");
    let key = KeyPair::generate().ok()?;
    Some(Served {
        chain: params.self_signed(&key).ok()?.pem(),
        key: key.serialize_pem(),
    })
});

fn only_certificate(pem: &str) -> Option<Certificate> {
    Certificate::all_in(pem)?.into_iter().next()
}

fn cipher(passphrase: &str) -> Cipher {
    Cipher::new(Sha256::digest(passphrase).into())
}

/// What a template asks for and the lab's certificates do not show. A router would find it in the certificate. Here it
/// travels with the exported key, in lines before the PEM.
const BESIDE_THE_KEY: [&str; 3] = ["key-size", "digest-algorithm", "key-usage"];

fn key_for_export(row: &Fields) -> String {
    let mut text = String::new();
    for name in BESIDE_THE_KEY.iter().filter(|name| row.has(name)) {
        text += &format!("{name}={}\n", row.str(name));
    }
    text + row.str(KEY)
}

fn decrypted(file: &str, passphrase: &str) -> Option<String> {
    let sealed: String = file
        .lines()
        .filter(|line| !line.starts_with("-----"))
        .collect();
    let pem = cipher(passphrase).open(&sealed)?;
    Some(String::from_utf8_lossy(&pem).into_owned())
}

fn alternative_name(name: &GeneralName) -> Option<String> {
    match name {
        GeneralName::DNSName(name) => Some(format!("DNS:{name}")),
        GeneralName::RFC822Name(address) => Some(format!("email:{address}")),
        GeneralName::IPAddress([a, b, c, d]) => Some(format!("IP:{a}.{b}.{c}.{d}")),
        GeneralName::IPAddress(bytes) => {
            let bytes: [u8; 16] = (*bytes).try_into().ok()?;
            Some(format!("IP:{}", std::net::Ipv6Addr::from(bytes)))
        }
        _ => None,
    }
}

/// The fields that make up the subject, each with its part of a distinguished name.
const SUBJECT: [(&str, DnType, Oid); 6] = [
    ("country", DnType::CountryName, OID_X509_COUNTRY_NAME),
    (
        "state",
        DnType::StateOrProvinceName,
        OID_X509_STATE_OR_PROVINCE_NAME,
    ),
    ("locality", DnType::LocalityName, OID_X509_LOCALITY_NAME),
    (
        "organization",
        DnType::OrganizationName,
        OID_X509_ORGANIZATION_NAME,
    ),
    (
        "unit",
        DnType::OrganizationalUnitName,
        OID_X509_ORGANIZATIONAL_UNIT,
    ),
    ("common-name", DnType::CommonName, OID_X509_COMMON_NAME),
];

fn key_usages(certificate: &X509Certificate) -> Vec<&'static str> {
    let mut usages = Vec::new();
    if let Ok(Some(usage)) = certificate.key_usage() {
        usages.extend([
            ("digital-signature", usage.value.digital_signature()),
            ("content-commitment", usage.value.non_repudiation()),
            ("key-encipherment", usage.value.key_encipherment()),
            ("data-encipherment", usage.value.data_encipherment()),
            ("key-agreement", usage.value.key_agreement()),
            ("key-cert-sign", usage.value.key_cert_sign()),
            ("crl-sign", usage.value.crl_sign()),
        ]);
    }
    if let Ok(Some(usage)) = certificate.extended_key_usage() {
        usages.extend([
            ("tls-server", usage.value.server_auth),
            ("tls-client", usage.value.client_auth),
        ]);
    }
    usages.retain(|(_, is_given)| *is_given);
    usages.into_iter().map(|(name, _)| name).collect()
}

/// The fields that follow from the certificate itself.
fn described(certificate: &Certificate) -> Option<Fields> {
    let (_, parsed) = X509Certificate::from_der(&certificate.der).ok()?;
    let validity = parsed.validity();
    let days = (validity.not_after.timestamp() - validity.not_before.timestamp()) / 86_400;
    let mut row = Fields::from([
        (PEM, certificate.pem()),
        ("fingerprint", certificate.fingerprint.clone()),
        ("key-usage", key_usages(&parsed).join(",")),
        ("issuer", parsed.issuer().to_string()),
        ("serial-number", hex::encode_upper(parsed.raw_serial())),
        ("days-valid", days.to_string()),
        (
            "invalid-after",
            certificate.expires.strftime("%F %T").to_string(),
        ),
        ("authority", parsed.is_ca().to_string()),
    ]);
    for (field, _, oid) in &SUBJECT {
        if let Some(part) = parsed.subject().iter_by_oid(oid).next() {
            row.set(*field, part.as_str().unwrap_or_default());
        }
    }
    for extension in parsed.extensions() {
        match extension.parsed_extension() {
            ParsedExtension::SubjectKeyIdentifier(id) => row.set("skid", hex::encode(id.0)),
            ParsedExtension::AuthorityKeyIdentifier(authority) => {
                row.set(
                    "akid",
                    hex::encode(authority.key_identifier.as_ref().map_or(&[][..], |id| id.0)),
                );
            }
            ParsedExtension::SubjectAlternativeName(names) => {
                let names: Vec<String> = names
                    .general_names
                    .iter()
                    .filter_map(alternative_name)
                    .collect();
                row.set("subject-alt-name", names.join(","));
            }
            _ => {}
        }
    }
    Some(row)
}

/// What a template asks for, to be valid from `now`.
fn requested(menu: &Menu, template: &Fields, now: SystemTime) -> Option<CertificateParams> {
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    for (field, part, _) in SUBJECT {
        if template.has(field) {
            params.distinguished_name.push(part, template.str(field));
        }
    }
    for name in template
        .str("subject-alt-name")
        .split(',')
        .filter(|name| !name.is_empty())
    {
        params.subject_alt_names.push(match name.split_once(':')? {
            ("DNS", name) => SanType::DnsName(name.try_into().ok()?),
            ("IP", address) => SanType::IpAddress(address.parse().ok()?),
            (_, address) => SanType::Rfc822Name(address.try_into().ok()?),
        });
    }
    for usage in template.canonical(menu, "key-usage").items() {
        match usage {
            b"digital-signature" => params.key_usages.push(KeyUsagePurpose::DigitalSignature),
            b"content-commitment" => params.key_usages.push(KeyUsagePurpose::ContentCommitment),
            b"key-encipherment" => params.key_usages.push(KeyUsagePurpose::KeyEncipherment),
            b"data-encipherment" => params.key_usages.push(KeyUsagePurpose::DataEncipherment),
            b"key-agreement" => params.key_usages.push(KeyUsagePurpose::KeyAgreement),
            b"key-cert-sign" => {
                params.key_usages.push(KeyUsagePurpose::KeyCertSign);
                params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            }
            b"crl-sign" => params.key_usages.push(KeyUsagePurpose::CrlSign),
            b"tls-server" => params
                .extended_key_usages
                .push(ExtendedKeyUsagePurpose::ServerAuth),
            b"tls-client" => params
                .extended_key_usages
                .push(ExtendedKeyUsagePurpose::ClientAuth),
            _ => {}
        }
    }
    /// 9999-12-30, counted from 1970. A date has four digits for its year.
    const LAST_DAY: Duration = Duration::from_secs(253_402_128_000);
    let days: u64 = template.str("days-valid").parse().unwrap_or(365);
    params.not_before = now.into();
    let left = (SystemTime::UNIX_EPOCH + LAST_DAY)
        .duration_since(now)
        .ok()?;
    params.not_after = (now + Duration::from_secs(days.saturating_mul(86_400)).min(left)).into();
    Some(params)
}

/// The PEM of a new certificate and of its key.
fn signed(mut params: CertificateParams, authority: Option<&Fields>) -> Option<(String, String)> {
    let key = KeyPair::generate().ok()?;
    let certificate = match authority {
        None => params.self_signed(&key),
        Some(authority) => {
            let its_key = KeyPair::from_pem(authority.str(KEY)).ok()?;
            params.use_authority_key_identifier_extension = true;
            params.signed_by(
                &key,
                &Issuer::from_ca_cert_pem(authority.str(PEM), its_key).ok()?,
            )
        }
    };
    Some((certificate.ok()?.pem(), key.serialize_pem()))
}

/// Whether the one has the name that the other gives as its issuer.
fn has_issued(authority: &Fields, row: &Fields) -> Option<bool> {
    let (authority, issued) = (
        only_certificate(authority.str(PEM))?,
        only_certificate(row.str(PEM))?,
    );
    let (_, authority) = X509Certificate::from_der(&authority.der).ok()?;
    let (_, issued) = X509Certificate::from_der(&issued.der).ok()?;
    Some(authority.subject() == issued.issuer())
}

impl Device {
    fn certificate_with(&self, field: &str, value: &str) -> Option<Arc<Row>> {
        self.rows(CERTIFICATES)
            .find(|row| row.fields.str(field) == value)
            .cloned()
    }

    /// Makes the row a signed certificate. What a template has stays.
    fn fill_in(&mut self, id: Id, pem: &str, key: &str) {
        let described = only_certificate(pem).as_ref().and_then(described);
        self.amend(CERTIFICATES, id, |row| {
            for (name, text) in described.into_iter().flatten() {
                if row.get(&name).is_none() {
                    row.set(name, text);
                }
            }
            row.set(KEY, key);
            row.set("private-key", (!key.is_empty()).to_string());
        });
        self.counters.rows_written += 1;
        self.has_unsaved_changes = true;
    }

    /// Gives the row that the lab starts with its certificate. In the state file of an earlier release it has none.
    pub(super) fn complete_stock_certificate(&mut self) {
        if self
            .options
            .listen
            .iter()
            .any(|(service, _)| service.is_tls())
            && let Some(row) = self.certificate_with("name", STOCK_NAME)
            && !row.fields.has(PEM)
            && let Some(stock) = &*STOCK
        {
            self.fill_in(row.id, &stock.chain, &stock.key);
            self.counters.rows_written = 0;
        }
    }

    /// What `service` shows in a handshake. A seeded row has only fields, and gets the lab's own certificate.
    pub fn served(&self, service: Service) -> Option<Served> {
        let bound = self
            .model
            .table(SERVICES)?
            .named(service.name().as_bytes())?;
        let row = self.certificate_with("name", bound.fields.str("certificate"));
        let Some(mut row) = row.filter(|row| row.fields.has(PEM)) else {
            return STOCK.clone();
        };
        let mut served = Served {
            chain: row.fields.str(PEM).to_owned(),
            key: row.fields.str(KEY).to_owned(),
        };
        loop {
            let mut others = self
                .rows(CERTIFICATES)
                .filter(|other| !served.chain.contains(other.fields.str(PEM)));
            let Some(issuer) =
                others.find(|other| has_issued(&other.fields, &row.fields) == Some(true))
            else {
                return Some(served);
            };
            row = Arc::clone(issuer);
            served.chain += row.fields.str(PEM);
        }
    }

    /// `expires-after` or `expired`, by the router's clock.
    pub(super) fn validity(&self, certificate: &Fields, name: &str) -> Option<Text> {
        let end = TimeZone::UTC
            .to_timestamp(scalar::datetime(certificate.str("invalid-after"))?)
            .ok()?;
        let seconds = u64::try_from(self.clock.now().duration_until(end).as_secs());
        match name {
            "expired" => Some(seconds.is_err().to_string().into()),
            _ => Some(scalar::show_duration(Duration::from_secs(seconds.ok()?)).into()),
        }
    }

    /// What an authority has issued shows its name, and goes when it goes.
    pub(super) fn follow_authorities(&mut self) {
        let issued: Vec<Arc<Row>> = self
            .rows(CERTIFICATES)
            .filter(|row| row.fields.has(SIGNED_BY))
            .cloned()
            .collect();
        for row in issued {
            match self.certificate_with("fingerprint", row.fields.str(SIGNED_BY)) {
                Some(authority) => self.amend(CERTIFICATES, row.id, |row| {
                    row.set("ca", authority.fields.str("name"))
                }),
                None => self.delete(CERTIFICATES, row.id),
            }
        }
    }

    pub(super) fn sign(&mut self, menu: &Menu, arguments: &Fields) -> Result<Reply, Trap> {
        let template = self.target(menu, arguments)?;
        if template.fields.has("fingerprint") {
            return Err(Trap::says("failure: not a template"));
        }
        let mut authority = None;
        if arguments.has("ca") {
            let row = self.certificate_with("name", arguments.str("ca"));
            let row = row.filter(|row| row.fields.has(KEY));
            authority =
                Some(row.ok_or_else(|| Trap::says("input does not match any value of ca"))?);
        }
        let now = SystemTime::UNIX_EPOCH
            + Duration::from_secs(self.clock.now().as_second().unsigned_abs());
        let (pem, key) = requested(menu, &template.fields, now)
            .and_then(|params| signed(params, authority.as_ref().map(|row| &row.fields)))
            .ok_or_else(|| Trap::says("failure: cannot sign this template"))?;
        self.fill_in(template.id, &pem, &key);
        self.amend(CERTIFICATES, template.id, |row| {
            row.set("trusted", authority.is_none().to_string());
            if let Some(authority) = &authority {
                row.set(SIGNED_BY, authority.fields.str("fingerprint"));
                row.set("issued", "true");
            }
        });
        self.follow_authorities();
        Ok(Reply {
            rows: vec![[("progress", "done")].into()],
            ret: None,
        })
    }

    /// Nothing is refused for what the file holds: only the counts tell.
    pub(super) fn import(&mut self, arguments: &Fields) -> Result<Reply, Trap> {
        let file_name = arguments.str("file-name");
        let file = self
            .rows(FILES)
            .find(|file| file.fields.str("name") == file_name);
        let file = file.ok_or_else(|| Trap::says("input does not match any value of file-name"))?;
        let contents = file.fields.str("contents").to_owned();
        let mut certificates = 0;
        for certificate in Certificate::all_in(&contents).into_iter().flatten() {
            if self
                .certificate_with("fingerprint", &certificate.fingerprint)
                .is_some()
            {
                continue;
            }
            let stem = arguments
                .get("name")
                .map_or(file_name.into(), Text::to_string);
            let first = arguments.has("name").then(|| stem.clone());
            let numbered =
                (usize::from(first.is_some())..).map(|number| format!("{stem}_{number}"));
            let name = first
                .into_iter()
                .chain(numbered)
                .find(|name| self.certificate_with("name", name).is_none());
            let trusted = (arguments.str("trusted") != "no").to_string();
            let id = self.append(
                CERTIFICATES,
                [("name", name.unwrap_or_default()), ("trusted", trusted)].into(),
            );
            self.fill_in(id, &certificate.pem(), "");
            certificates += 1;
        }
        let exported = decrypted(&contents, arguments.str("passphrase"));
        let key = PrivateKey::from_pem(exported.as_ref().unwrap_or(&contents)).ok();
        let owner = key.as_ref().and_then(|key| self.owner_of(key));
        if let (Some(key), Some(owner)) = (&key, &owner) {
            self.fill_in(owner.id, owner.fields.str(PEM), &key.pem());
            self.amend(CERTIFICATES, owner.id, |row| {
                for line in exported.iter().flat_map(|text| text.lines()) {
                    if let Some((name, value)) = line.split_once('=')
                        && BESIDE_THE_KEY.contains(&name)
                    {
                        row.set(name, value);
                    }
                }
            });
        }
        let counts = [
            ("certificates-imported", certificates),
            ("private-keys-imported", usize::from(owner.is_some())),
            (
                "decryption-failures",
                usize::from(key.is_none() && x509::holds_private_key(&contents)),
            ),
            (
                "keys-with-no-certificate",
                usize::from(key.is_some() && owner.is_none()),
            ),
        ];
        Ok(Reply {
            rows: vec![counts.map(|(name, count)| (name, count.to_string())).into()],
            ret: None,
        })
    }

    /// A renewal may keep its key, so the certificate that lacks it comes first.
    fn owner_of(&self, key: &PrivateKey) -> Option<Arc<Row>> {
        let has_it = |row: &&Arc<Row>| {
            only_certificate(row.fields.str(PEM)).is_some_and(|it| it.belongs_to(key))
        };
        self.rows(CERTIFICATES)
            .filter(has_it)
            .min_by_key(|row| row.fields.has(KEY))
            .cloned()
    }

    pub(super) fn export_certificate(
        &mut self,
        menu: &Menu,
        arguments: &Fields,
        caller: &Caller,
    ) -> Result<Reply, Trap> {
        caller.need("sensitive")?;
        let row = self.target(menu, arguments)?;
        if !row.fields.has(PEM) {
            return Err(Trap::says("failure: not a certificate"));
        }
        let usual = format!("cert_export_{}", row.fields.str("name"));
        let stem = arguments.get("file-name").map_or(usual, Text::to_string);
        let mut files = vec![("crt", row.fields.str(PEM).to_owned())];
        if arguments.has("export-passphrase") && row.fields.has(KEY) {
            let sealed = cipher(arguments.str("export-passphrase"))
                .seal(key_for_export(&row.fields).as_bytes());
            let bytes = sealed
                .ok()
                .and_then(|sealed| BASE64_STANDARD.decode(sealed).ok());
            files.push((
                "key",
                x509::to_pem(ENCRYPTED_KEY, &bytes.unwrap_or_default()),
            ));
        }
        for (ending, contents) in files {
            self.append(
                FILES,
                [("name", format!("{stem}.{ending}")), ("contents", contents)].into(),
            );
        }
        self.has_unsaved_changes = true;
        Ok(Reply::default())
    }
}
