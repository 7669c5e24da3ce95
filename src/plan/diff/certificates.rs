//! The steps for rows with `$import` or `$sign`.
//!
//! A certificate cannot be edited, so a *renewal* is a new row and the removal of the old one. The rest comes from
//! rules that hold for any row that is replaced under its name:
//!
//! ```text
//! rename web -> swap-3       `parking`; the service follows the row, and goes on serving it
//! import web
//! set www-ssl certificate=web     `relink`
//! (confirm the guard)
//! remove swap-3              `replacing`, which first exports it into the journal
//! ```
//!
//! The *chain* of an import is the further certificates in its file. Each is a row of its own on the router, `web_1`
//! and so on, unless the router has it already under any name.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;

use super::matching::Matching;
use super::ownership::kept_fields;
use super::position::{DeclaredIdx, LiveIdx};
use crate::base::text::{Name, Text};
use crate::base::x509::Certificate;
use crate::catalog::{CERTIFICATES, Field, Menu, SETTABLE_WHEN_SIGNED, Trait, scalar};
use crate::desired::{DesiredRow, Import, Issuance, KeySource};
use crate::error::{Code, Error};
use crate::model::{Fields, Id, Row};
use crate::plan::Step;
use crate::plan::edit::Edit;
use crate::plan::procedure::{Procedure, Upload};

/// How long before its end a certificate is due for renewal.
pub(crate) const RENEWAL_TIME: Duration = Duration::from_hours(30 * 24);

/// Whether the live row must make way for a new one. The error is for a signed one that differs, and may not.
pub(super) fn needs_new_row(
    matching: &Matching,
    declared: DeclaredIdx,
    position: LiveIdx,
    edit: &Edit,
) -> Result<bool, Error> {
    let (row, live) = (matching.row(declared), &matching.live[position].row.fields);
    let authority = match row.issuance.as_deref() {
        None => return Ok(false),
        Some(Issuance::Import(import)) => {
            return Ok(live.str("fingerprint") != import.certificate.fingerprint);
        }
        Some(Issuance::Sign { authority }) => authority.as_ref(),
    };
    if !live.has("fingerprint") {
        return Ok(true);
    }
    let mut edited = edit.fields.iter().map(|(name, _)| name).chain(&edit.unset);
    let difference = match edited.find(|name| !SETTABLE_WHEN_SIGNED.contains(&name.as_str())) {
        Some(name) => format!("has another `{name}`"),
        None if let Some(name) = undeclared_field(matching, declared, position) => {
            format!("has a `{name}` that its row does not declare")
        }
        None if !is_signed_by(matching, live, authority) => {
            "was signed by another authority".into()
        }
        None => return Ok(row.replaces && is_due(live)),
    };
    if row.replaces {
        return Ok(true);
    }
    let message = format!(
        "the certificate `{}` on the router {difference}, and a signed one cannot be changed",
        live.get("name").cloned().unwrap_or_default()
    );
    let remedy = "Add `$replace: true` to have a new one signed in its place, with a new key.";
    Err(Error::new(Code::RowIsFixed, message, remedy).at(&row.place))
}

/// A value that went into the signature and that pruning would take away, since the row neither gives nor keeps it.
fn undeclared_field<'m>(
    matching: &'m Matching,
    declared: DeclaredIdx,
    live: LiveIdx,
) -> Option<&'m Name> {
    if !matching.prunes_fields(declared, live) {
        return None;
    }
    let (menu, row, live) = (
        matching.menu,
        matching.row(declared),
        &matching.live[live].row.fields,
    );
    let kept = kept_fields(menu, matching.declared, Some(row), live);
    let has_known_default = |field: &Field| field.is(Trait::CreateOnly) || field.default.is_some();
    live.settings(menu).map(|(name, _)| name).find(|name| {
        row.get(name).is_none()
            && !kept.iter().any(|field| field.name == **name)
            && !SETTABLE_WHEN_SIGNED.contains(&name.as_str())
            && menu.field(name).is_some_and(has_known_default)
    })
}

/// `$replace` alone would put an unsigned template in the place of a certificate that works.
pub(super) fn would_lose_signature(menu: &Menu, row: &DesiredRow, live: &Fields) -> Option<Error> {
    if menu.path != CERTIFICATES || !live.has("fingerprint") {
        return None;
    }
    let message = "this row would replace a signed certificate by one that is not signed";
    let remedy = "Add `$sign: self` or `$sign: {ca: NAME}`.";
    Some(Error::new(Code::UnusableCertificate, message, remedy).at(&row.place))
}

/// A certificate of a few weeks would be due from its first day, so it is renewed in the last third of its time.
fn is_due(live: &Fields) -> bool {
    let days: u32 = live.str("days-valid").parse().unwrap_or(365);
    let margin = RENEWAL_TIME.min(Duration::from_hours(8) * days);
    live.is_true("expired")
        || scalar::duration(live.str("expires-after")).is_some_and(|left| left < margin)
}

/// `authority` is a name as the files have it; `None` stands for the certificate's own key.
fn is_signed_by(matching: &Matching, live: &Fields, authority: Option<&Text>) -> bool {
    let signer = match authority {
        Some(name) => live_authority(matching, name),
        None => Some(live),
    };
    let Some(signer) = signer else {
        return false;
    };
    if live.has("ca") {
        return live.get("ca") == signer.get("name");
    }
    // Only the router that did the signing shows `ca`, and a rollback brings a certificate back by importing it.
    if live.has("akid") {
        live.str("akid").eq_ignore_ascii_case(signer.str("skid"))
    } else {
        authority.is_none()
    }
}

/// The live row that will have this name after the plan.
fn live_authority<'m>(matching: &'m Matching, name: &Text) -> Option<&'m Fields> {
    let mut declared = matching.wanted.iter();
    let live = match declared.find(|(_, wanted)| wanted.get("name") == Some(name)) {
        Some((declared, _)) => matching.partner(declared)?,
        None => holder_of(matching, name)?,
    };
    Some(&matching.live[live].row.fields)
}

fn holder_of(matching: &Matching, name: &Text) -> Option<LiveIdx> {
    let mut positions = matching.live.positions();
    positions.find(|live| matching.live[*live].row.fields.get("name") == Some(name))
}

fn upload(certificate: &Certificate, key: Option<&Text>) -> Upload {
    Upload {
        certificate: certificate.clone(),
        key: key.cloned(),
        passphrase: Text::default(),
    }
}

/// The import with its key, or why it must not go to the router.
fn upload_of(import: &Import) -> Result<Upload, Error> {
    if let Some(expired) = import.expiry_error() {
        return Err(expired);
    }
    match &import.key {
        KeySource::None => Ok(upload(&import.certificate, None)),
        KeySource::Given(key) => Ok(upload(&import.certificate, Some(key))),
        KeySource::Withheld(variable) => {
            let message = format!(
                "the router needs the key of this certificate, but `{variable}` is not set"
            );
            Err(Error::new(Code::MissingSecret, message, "Set it.").at(&import.place))
        }
    }
}

/// Turns the `add` of a new row into its import or its signing.
pub(super) fn issue(mut create: Step, row: &DesiredRow) -> Step {
    let procedure = match row.issuance.as_deref() {
        None => return create,
        Some(Issuance::Import(import)) => upload_of(import).map(Procedure::Import),
        Some(Issuance::Sign { authority }) => Ok(Procedure::Sign {
            authority: authority.clone(),
        }),
    };
    match procedure {
        Ok(procedure) => {
            create.view.note = Some(match procedure {
                Procedure::Sign { authority: Some(_) } => "signed on the router".into(),
                Procedure::Sign { authority: None } => "self-signed on the router".into(),
                _ => "imported".into(),
            });
            create.carry_out_by(procedure);
        }
        // It stays in the rehearsal, so that what uses the certificate does not report it as missing too.
        Err(error) => create.error = Some(error),
    }
    create
}

/// The step for a certificate that the router has, but without the key that the files give it.
pub(super) fn missing_key(matching: &Matching, row: &DesiredRow, live: &Arc<Row>) -> Option<Step> {
    let import = row.import()?;
    if matches!(import.key, KeySource::None) || live.fields.is_true("private-key") {
        return None;
    }
    let mut step = Step::update(matching.menu, live, Fields::default(), Vec::new());
    // A key cannot be taken from its certificate again.
    step.irreversible = true;
    match upload_of(import) {
        Ok(upload) => step.carry_out_by(Procedure::ImportKey(upload)),
        Err(error) => step.error = Some(error),
    }
    Some(step)
}

/// Once the declared rows have their steps: frees their names, and returns the imports of their chains.
pub(super) fn chains(matching: &mut Matching) -> Vec<Step> {
    let declared = matching.declared;
    let imports: Vec<(&DesiredRow, &Import)> = declared
        .rows
        .iter()
        .filter_map(|row| Some((row, row.import()?)))
        .collect();
    if imports.is_empty() {
        return Vec::new();
    }
    let mut covered: HashSet<&str> = HashSet::default();
    covered.extend(
        imports
            .iter()
            .map(|(_, import)| import.certificate.fingerprint.as_str()),
    );
    let mut missing = Vec::new();
    for (row, import) in &imports {
        for certificate in &import.chain {
            if covered.insert(&certificate.fingerprint) && !keep(matching, certificate) {
                missing.push((*row, certificate));
            }
        }
    }
    // The renewed certificate may be there already, imported by hand under another name.
    for name in imports.iter().filter_map(|(row, _)| row.text("name")) {
        make_way(matching, name, |_| true);
    }

    let mut names: HashSet<Text> = HashSet::default();
    names.extend(
        declared
            .rows
            .iter()
            .filter_map(|row| row.text("name").cloned()),
    );
    let mut steps = Vec::new();
    for (row, certificate) in missing {
        let owner = row.text("name").cloned().unwrap_or_default();
        let mut numbered =
            (1..).map(|number| Text::join([&owner, &number.to_string().into()], "_"));
        // A row of that name without a key is the chain of the certificate before.
        let name = numbered.find(|name| {
            names.insert(name.clone())
                && make_way(matching, name, |old| !old.is_true("private-key"))
        });
        let fields = Fields::from([("name", name.unwrap_or_default())]);
        let mut step = Step::create(matching.menu, Id::NONE, fields);
        step.carry_out_by(Procedure::Import(upload(certificate, None)));
        step.declaration.source = Some(row.place.clone());
        steps.push(step.with_note(format!("imported, from the chain of `{owner}`")));
    }
    steps
}

/// Keeps the router's copy of a chain's certificate from being pruned. False if it has none that stays.
fn keep(matching: &mut Matching, certificate: &Certificate) -> bool {
    for live in matching.live.positions() {
        let live = &mut matching.live[live];
        if live.row.fields.str("fingerprint") == certificate.fingerprint && !live.is_removed {
            live.is_taken = true;
            return true;
        }
    }
    false
}

/// Has the row that holds `name` removed, if no declared row is that one and it `may_go`. False if it stays.
fn make_way(matching: &mut Matching, name: &Text, may_go: impl Fn(&Fields) -> bool) -> bool {
    let Some(holder) = holder_of(matching, name) else {
        return true;
    };
    let holder = &mut matching.live[holder];
    if !holder.is_taken && holder.owner.is_in_scope() && may_go(&holder.row.fields) {
        holder.is_removed = true;
    }
    holder.is_removed
}
