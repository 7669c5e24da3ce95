//! Steps that take several commands and some waiting, where others take one `add`, `set` or `remove`.
//!
//! To the planner such a step is still one change to one row: its *effect*. Rehearsal, the guard and the journal go by
//! that. Only the apply looks at the *procedure*, which says how the effect is brought about.

use crate::base::text::{Name, Text};
use crate::base::x509::Certificate;
use crate::config::Service;
use crate::error::{Warning, WarningCode};
use crate::model::Fields;

#[derive(Debug)]
pub(crate) enum Procedure {
    /// Uploads a certificate, with its key if there is one, and imports it.
    Import(Upload),
    /// The same, for the key of a certificate that the router has without it.
    ImportKey(Upload),
    /// Adds a template, and has the router sign it with an authority of its own, or else with its own key.
    Sign { authority: Option<Text> },
    /// Exports a certificate into the journal, from where a rollback can import it again, and then removes it.
    Retire,
    /// Stops a container if it runs, and removes it.
    RemoveContainer { has_successor: bool },
    /// Adds a container in the place of a running one, and starts it once its image is there.
    AddRunningContainer,
}

/// A certificate on its way to or from a router.
#[derive(Debug)]
pub(crate) struct Upload {
    pub certificate: Certificate,
    /// In PEM.
    pub key: Option<Text>,
    /// What the key is encrypted with. Only a router's own export has one.
    pub passphrase: Text,
}

/// Where an undo record keeps an upload. No field of a row has such a name.
const STORED_AS: [&str; 3] = ["$certificate", "$key", "$passphrase"];

impl Upload {
    /// Adds it to the row of an undo record, and returns the names that must be sealed.
    pub fn store(&self, row: &mut Fields) -> impl Iterator<Item = Name> + use<> {
        let [certificate, key, passphrase] = STORED_AS;
        row.set(certificate, self.certificate.pem());
        row.set(key, self.key.clone().unwrap_or_default().exposed());
        row.set(passphrase, self.passphrase.exposed());
        STORED_AS.into_iter().map(Name::from)
    }

    pub fn stored_in(row: &Fields) -> Option<Self> {
        let [certificate, key, passphrase] = STORED_AS;
        Some(Self {
            certificate: Certificate::all_in(row.str(certificate))?.pop()?,
            key: row
                .get(key)
                .filter(|key| !key.is_empty())
                .map(Text::as_secret),
            passphrase: row.get(passphrase)?.as_secret(),
        })
    }
}

impl Procedure {
    /// What a reviewer must see beside the fields that are written. A saved plan is compared by this too.
    pub fn shown(&self) -> Fields {
        let mut shown = Fields::default();
        match self {
            Self::Import(Upload {
                certificate, key, ..
            }) => {
                if !certificate.common_name.is_empty() {
                    shown.set("common-name", certificate.common_name.as_str());
                }
                shown.set(
                    "invalid-after",
                    certificate.expires.strftime("%F").to_string(),
                );
                shown.set("private-key", if key.is_some() { "yes" } else { "no" });
                shown.set("fingerprint", certificate.fingerprint.as_str());
            }
            Self::ImportKey(_) => shown.set("private-key", "yes"),
            Self::Sign {
                authority: Some(authority),
            } => shown.set("ca", authority.shown()),
            _ => {}
        }
        shown
    }

    /// Whether this row is all that the procedure was to make. A certificate can be there, and lack its key or signature.
    pub fn is_complete_in(&self, row: &Fields) -> bool {
        match self {
            Self::Import(upload) | Self::ImportKey(upload) => {
                row.str("fingerprint") == upload.certificate.fingerprint
                    && (upload.key.is_none() || row.is_true("private-key"))
            }
            Self::Sign { .. } => row.has("fingerprint"),
            Self::AddRunningContainer => is_running(row),
            Self::Retire | Self::RemoveContainer { .. } => false,
        }
    }
}

/// Until 7.19 a container has a `status`, and later a flag for each of its states.
fn has_status(container: &Fields, status: &str) -> bool {
    container.str("status") == status || container.is_true(status)
}

pub(crate) fn is_running(container: &Fields) -> bool {
    let states = [
        "running",
        "healthy",
        "unhealthy",
        "starting-with-healthcheck",
    ];
    states.iter().any(|status| has_status(container, status))
}

pub(crate) fn is_stopped(container: &Fields) -> bool {
    has_status(container, "stopped")
}

/// Says that a pin in routers.yaml must change. The `fingerprint` is not known before the router has signed.
pub(crate) fn pin_warning(service: Service, fingerprint: Option<&str>) -> Warning {
    let message = format!(
        "`{service}` gets another certificate than the one that routers.yaml pins for this router"
    );
    let hint = match fingerprint {
        Some(fingerprint) => format!(
            "The apply follows the change. For later runs, set `tls.fingerprint` to {fingerprint}."
        ),
        None => {
            "The apply follows the change, and then tells the `tls.fingerprint` for later runs."
                .into()
        }
    };
    Warning::new(WarningCode::PinChanges, message, hint)
}
