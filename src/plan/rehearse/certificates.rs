//! The steps with certificates that RouterOS would take, and that must not run all the same.
//!
//! It binds a service to a template or to a certificate without a key, and the service then takes no connection. And
//! with an authority it removes every certificate that this has issued.

use foldhash::HashMap;

use crate::base::text::Text;
use crate::catalog::{CERTIFICATES, Trait, Version};
use crate::error::{Code, Error};
use crate::model::{Id, Model};
use crate::plan::procedure::Procedure;
use crate::plan::replacing::is_removal_in;
use crate::plan::report::messages::listed;
use crate::plan::{Goal, Snapshot, Step};

/// Before this release, a file cannot be made through the API.
const ADDS_FILES: Version = Version::new(7, 9);

/// What a certificate is good for once the plan has run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Template,
    WithoutKey,
    Complete,
}

struct Certificates<'a> {
    snapshot: &'a Snapshot,
    after: &'a Model,
    /// The model has only the writable fields of the rows that procedures make.
    made: HashMap<Id, Standing>,
}

/// Fails those of the rehearsed steps. `after` is the router as they leave it.
pub(super) fn refuse(steps: &mut [Step], goal: &Goal, snapshot: &Snapshot, after: &Model) {
    if after.table(CERTIFICATES).is_none() {
        return;
    }
    let mut made = HashMap::default();
    for step in steps.iter() {
        let standing = match step.procedure() {
            Some(Procedure::Import(upload)) if upload.key.is_none() => Standing::WithoutKey,
            Some(Procedure::Import(_) | Procedure::ImportKey(_) | Procedure::Sign { .. }) => {
                Standing::Complete
            }
            _ => continue,
        };
        made.insert(step.row.id, standing);
    }
    let certificates = Certificates {
        snapshot,
        after,
        made,
    };
    for step in steps
        .iter_mut()
        .filter(|step| step.writes() && step.error.is_none())
    {
        // An undo puts back what was there, however little that worked.
        let unfit = match goal {
            Goal::Undo(_) => None,
            _ => certificates.unfit_to_serve(step),
        };
        let refusal = unfit
            .or_else(|| certificates.unfit_to_sign(step))
            .or_else(|| certificates.has_issued(step))
            .or_else(|| certificates.cannot_upload(step));
        step.error = refusal.map(|error| error.at(step.source()));
    }
}

impl Certificates<'_> {
    /// `None` if there is no such certificate.
    fn standing(&self, name: &[u8]) -> Option<Standing> {
        let row = self.after.table(CERTIFICATES)?.named(name)?;
        Some(match self.made.get(&row.id) {
            Some(standing) => *standing,
            None if !row.fields.has("fingerprint") => Standing::Template,
            None if !row.fields.is_true("private-key") => Standing::WithoutKey,
            None => Standing::Complete,
        })
    }

    /// What is wrong with a certificate whose key is needed, and the remedy.
    fn flaw(&self, name: &Text) -> Option<(String, &'static str)> {
        match self.standing(name.as_bytes())? {
            Standing::Complete => None,
            Standing::Template => Some((
                format!("the certificate `{name}`, which is not signed"),
                "Give its row `$sign: self` or `$sign: {ca: NAME}`, or make it an `$import`.",
            )),
            Standing::WithoutKey => Some((
                format!("the certificate `{name}`, which has no private key"),
                "Declare it with its key: `$import: {file: cert.pem, key: {file: key.pem}}`.",
            )),
        }
    }

    fn unfit_to_serve(&self, step: &Step) -> Option<Error> {
        let mut served = step
            .written()
            .filter(|(name, _)| step.menu.field_is(name, Trait::Served));
        let (flaw, remedy) = served.find_map(|(_, name)| self.flaw(name))?;
        let message = format!("{} would take no connection with {flaw}", step.title());
        Some(Error::new(Code::UnusableCertificate, message, remedy))
    }

    fn unfit_to_sign(&self, step: &Step) -> Option<Error> {
        let Some(Procedure::Sign {
            authority: Some(name),
        }) = step.procedure()
        else {
            return None;
        };
        // An export lists no certificates.
        if self.standing(name.as_bytes()).is_none() && !self.snapshot.is_offline() {
            let message = format!(
                "{} is to be signed by `{name}`, which is neither declared nor on the router",
                step.title()
            );
            let remedy = "Declare that authority, with `$sign: self`, or with an `$import` that has its key.";
            return Some(Error::new(Code::MissingReference, message, remedy));
        }
        let (flaw, remedy) = self.flaw(name)?;
        let message = format!("{} cannot be signed by {flaw}", step.title());
        Some(Error::new(Code::UnusableCertificate, message, remedy))
    }

    fn has_issued(&self, step: &Step) -> Option<Error> {
        if !is_removal_in(step, CERTIFICATES) {
            return None;
        }
        let before = self.snapshot.model.table(CERTIFICATES)?;
        let name = before.get(step.row.id)?.fields.get("name")?;
        let mut issued = Vec::new();
        for row in self.after.rows(CERTIFICATES) {
            if row.fields.get("ca") == Some(name) {
                issued.push(format!("`{}`", row.fields.get("name")?));
            }
        }
        if issued.is_empty() {
            return None;
        }
        let message = format!(
            "removing the authority `{name}` would also remove what it has issued: {}",
            listed(&issued, issued.len())
        );
        let remedy = "Remove those too, or declare them below it with `$replace: true`, so that they are signed anew.";
        Some(Error::new(Code::RowInUse, message, remedy).with("usedBy", issued))
    }

    fn cannot_upload(&self, step: &Step) -> Option<Error> {
        if !matches!(
            step.procedure(),
            Some(Procedure::Import(_) | Procedure::ImportKey(_))
        ) {
            return None;
        }
        if !self.snapshot.is_offline() && self.after.version < ADDS_FILES {
            let message = format!(
                "{} must be uploaded as a file, and RouterOS {} cannot be sent one",
                step.title(),
                self.after.version
            );
            let remedy =
                format!("Upgrade to {ADDS_FILES} or later, or import this certificate by hand.");
            return Some(Error::new(Code::PlatformMismatch, message, remedy));
        }
        // A user that cannot write at all is there to plan for another.
        let held = self.snapshot.policies()?;
        if !held.contains(&"write") || held.contains(&"ftp") {
            return None;
        }
        let message = format!(
            "{} must be uploaded as a file, which takes the `ftp` policy that our user lacks",
            step.title()
        );
        let remedy = "Add `ftp` to the policies of our user's group. The FTP service can stay off.";
        Some(Error::new(Code::MissingPolicy, message, remedy).with("policies", ["ftp"]))
    }
}
