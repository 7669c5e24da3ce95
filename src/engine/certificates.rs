//! The warnings about certificates that take a clock or routers.yaml, which the planner has not.

use std::time::Duration;

use foldhash::HashSet;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::text::{Printable, Text};
use crate::base::words::count;
use crate::catalog::{self, CERTIFICATES, scalar};
use crate::config::{RouterConfig, Service};
use crate::desired::Desired;
use crate::error::{Span, Warning, WarningCode};
use crate::model::Fields;
use crate::plan::{Goal, Plan, Procedure, RENEWAL_TIME, Snapshot, Verb, pin_warning};

/// `left` is zero for one that has expired. `None` while there is more than the time for a renewal.
fn expiry(subject: &str, left: Duration, hint: &str, place: &Span) -> Option<Warning> {
    if left > RENEWAL_TIME {
        return None;
    }
    let when = match left.as_secs() / 86_400 {
        _ if left.is_zero() => "has expired".to_owned(),
        0 => "expires within a day".to_owned(),
        days => format!("expires in {}", count(days as usize, "day")),
    };
    Some(
        Warning::new(
            WarningCode::CertificateExpires,
            format!("{subject} {when}"),
            hint,
        )
        .at(place),
    )
}

fn time_until(moment: Timestamp) -> Duration {
    Timestamp::now()
        .duration_until(moment)
        .try_into()
        .unwrap_or_default()
}

/// For the certificates in the files that a state imports.
pub(super) fn expiring_files(desired: &Desired) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let rows = desired
        .menus
        .get(CERTIFICATES)
        .into_iter()
        .flat_map(|menu| &menu.rows);
    for import in rows.filter_map(|row| row.import()) {
        for certificate in std::iter::once(&import.certificate).chain(&import.chain) {
            let subject = format!(
                "the certificate for `{}` in `{}`",
                Printable(&certificate.common_name),
                Printable(&import.file)
            );
            let hint = "Put the renewed one into that file, and apply.";
            warnings.extend(expiry(
                &subject,
                time_until(certificate.expires),
                hint,
                &import.place,
            ));
        }
    }
    warnings
}

/// By our clock or by the router's, whichever leaves less. A router that has lost the time thinks that it has decades.
fn time_left(certificate: &Fields) -> Option<Duration> {
    if certificate.is_true("expired") {
        return Some(Duration::ZERO);
    }
    let by_router = scalar::duration(certificate.str("expires-after"));
    let end = scalar::datetime(certificate.str("invalid-after"));
    let by_us = end
        .and_then(|end| TimeZone::UTC.to_timestamp(end).ok())
        .map(time_until);
    by_router.into_iter().chain(by_us).min()
}

/// The certificates that a state declares or uses, each with a place that does. Its imports are left out.
fn named_in(desired: &Desired) -> Vec<(Text, &Span)> {
    let mut named = Vec::new();
    let mut seen = HashSet::default();
    for row in desired
        .menus
        .get(CERTIFICATES)
        .into_iter()
        .flat_map(|menu| &menu.rows)
    {
        if let Some(name) = row.text("name")
            && seen.insert(name.clone())
            && row.import().is_none()
        {
            named.push((name.clone(), &row.place));
        }
    }
    for declared in desired.menus.values() {
        let Some(menu) = catalog::menu(&declared.path) else {
            continue;
        };
        for field in menu.certificate_fields() {
            for used in declared.rows.iter().filter_map(|row| row.get(&field.name)) {
                let Some(text) = used.text() else { continue };
                for name in field.names(text).map(|name| text.derive(name)) {
                    if seen.insert(name.clone()) {
                        named.push((name, &used.value_place));
                    }
                }
            }
        }
    }
    named
}

/// For the certificates on the router that the state declares or uses, and that the plan does not renew.
fn expiring_rows(desired: &Desired, plan: &Plan, snapshot: &Snapshot) -> Vec<Warning> {
    let Some(table) = snapshot.model.table(CERTIFICATES) else {
        return Vec::new();
    };
    let mut warnings = Vec::new();
    for (name, place) in named_in(desired) {
        let Some(row) = table.named(name.as_bytes()) else {
            continue;
        };
        let goes = plan.steps.iter().any(|step| {
            step.verb == Verb::Remove && step.menu.path == CERTIFICATES && step.row.id == row.id
        });
        if !goes && let Some(left) = time_left(&row.fields) {
            let mut declared = desired
                .menus
                .get(CERTIFICATES)
                .into_iter()
                .flat_map(|menu| &menu.rows);
            let renews = declared
                .any(|it| it.replaces && it.issuance.is_some() && it.text("name") == Some(&name));
            let hint = if renews {
                "An apply in its last 30 days renews it, or in the last third of its time if that is shorter."
            } else {
                "Declare a renewed one with `$import`. A row with `$sign` is renewed if it says `$replace: true`."
            };
            warnings.extend(expiry(
                &format!("the certificate `{name}`"),
                left,
                hint,
                place,
            ));
        }
    }
    warnings
}

/// Tells the fingerprint that routers.yaml must pin after the plan, if that is another.
fn new_pin(plan: &Plan, router: &RouterConfig) -> Option<Warning> {
    let pinned = hex::encode(router.tls.as_ref()?.fingerprint?);
    let service = Service::new(router.transport, true);
    let mut steps = plan.steps.iter().rev();
    let (step, name) = steps.find_map(|step| Some((step, step.binds_service(service)?)))?;
    let row = plan
        .after
        .as_ref()?
        .table(CERTIFICATES)?
        .named(name.as_bytes())?;
    let made_by = plan.steps.iter().filter(|step| step.row.id == row.id);
    let fingerprint = match made_by.filter_map(|step| step.procedure()).next() {
        Some(Procedure::Import(upload)) => Some(upload.certificate.fingerprint.as_str()),
        Some(Procedure::Sign { .. }) => None,
        _ => Some(row.fields.str("fingerprint")),
    };
    (fingerprint != Some(&pinned)).then(|| pin_warning(service, fingerprint).at(step.source()))
}

/// For a plan that was made against a router.
pub(super) fn warnings(
    goal: &Goal,
    plan: &Plan,
    snapshot: &Snapshot,
    router: &RouterConfig,
) -> Vec<Warning> {
    let mut warnings = Vec::from_iter(new_pin(plan, router));
    if let Goal::State(desired) = goal {
        warnings.extend(expiring_rows(desired, plan, snapshot));
    }
    warnings
}
