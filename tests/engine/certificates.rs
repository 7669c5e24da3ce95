//! Certificates as state: `$import`, `$sign`, renewals and their way back.

use std::time::{Duration, SystemTime};

use mikromcp::config::Transport;
use mikromcp::engine::Engine;
use mikromcp::lab::{Effect, Fault, Options, Service};
use mikromcp::report::Status;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use super::rig::{ROUTER, Rig, TRANSPORTS, blank, codes, kill_at, lines};

const DAY: Duration = Duration::from_hours(24);

const BOUND: &str = "
/certificate: {prune: false, rows: [{name: web, $import: {file: web.pem, key: {file: web.key}}}]}
/ip/service: {prune: false, rows: [{name: www-ssl, certificate: web}, {name: api-ssl, certificate: web}]}
";

fn request(name: &str, ends: SystemTime) -> CertificateParams {
    let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params.distinguished_name.push(DnType::CommonName, name);
    params.not_after = ends.into();
    params
}

/// Writes `web.pem`, with the new authority that has issued it, and `web.key`.
fn issue(rig: &Rig, ends: SystemTime) {
    let mut params = request(
        &format!("authority {ends:?}"),
        SystemTime::now() + 900 * DAY,
    );
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = request("edge", ends).signed_by(&key, &authority).unwrap();
    write(rig, "web.pem", &(certificate.pem() + &authority.pem()));
    write(rig, "web.key", &key.serialize_pem());
}

fn renew(rig: &Rig) {
    issue(rig, SystemTime::now() + 90 * DAY);
}

fn write(rig: &Rig, name: &str, text: &str) {
    std::fs::write(rig.home.path().join(name), text).unwrap();
}

/// The name, the fingerprint and the key of each certificate, sorted.
fn certificates(rig: &Rig) -> Vec<[String; 3]> {
    let rows = rig.lab.rows("/certificate");
    let mut all =
        Vec::from_iter(rows.iter().map(|row| {
            ["name", "fingerprint", "private-key"].map(|name| row.str(name).to_owned())
        }));
    all.sort();
    all
}

fn over_tls() -> Options {
    Options {
        listen: vec![(Service::WwwSsl, 0), (Service::ApiSsl, 0)],
        ..blank("")
    }
}

#[track_caller]
fn assert_no_leftovers(rig: &Rig) {
    assert_eq!(rig.column("/file", "name"), [""; 0]);
    assert_eq!(rig.column("/system/script/job", ".id"), [""; 0]);
    rig.assert_tidy();
}

/// Applies, and goes on as a user would who has changed the pin in routers.yaml.
async fn apply_and_pin(rig: &mut Rig, state: &str) -> mikromcp::report::Report {
    let report = rig.try_apply(state).await;
    assert!(report.is_success(), "{}", lines(&report));
    rig.restart(&[]);
    assert_eq!(rig.plan(state).await.report().status, Status::NoChange);
    assert_no_leftovers(rig);
    report
}

#[tokio::test]
async fn the_certificate_that_we_connect_with_is_renewed_under_the_guard_and_rolled_back() {
    for transport in TRANSPORTS {
        let mut rig = Rig::over(transport, over_tls()).await;
        let stock = certificates(&rig);
        renew(&rig);
        let first = apply_and_pin(&mut rig, BOUND).await;
        let before = certificates(&rig);
        assert_eq!(rig.column("/certificate", "name").len(), 3);

        renew(&rig);
        let renewal = apply_and_pin(&mut rig, BOUND).await;
        assert!(renewal.plan.guard_script.is_some());
        let renewed = certificates(&rig);
        assert!(renewed[1][0] == "web" && renewed[1][1] != before[1][1] && renewed.len() == 3);
        assert!(lines(&renewal).contains(&format!("set `tls.fingerprint` to {}", renewed[1][1])));
        if transport == Transport::Rest {
            let _filters = crate::common::filters();
            insta::assert_snapshot!(lines(&renewal), @"
            applied
            Update /certificate `web_1` name: web_1 -> swap-6; (for the moment, to free a unique value)
            Create /certificate `web_1` (imported, from the chain of `web`)
            Update /certificate `web` name: web -> swap-7; (for the moment, to free a unique value)
            Create /certificate `web` (imported)
            Update /ip/service `api-ssl` certificate: swap-7 -> web; (to follow the certificate that is replaced)
            Update /ip/service `www-ssl` certificate: swap-7 -> web; (to follow the certificate that is replaced)
            Remove /certificate `swap-6`
            Remove /certificate `swap-7`
            warning LOCKOUT_POSSIBLE: /ip/service `www-ssl` may cut off this connection: the certificate, TLS version, VRF or session limit of service `www-ssl` changes, which may turn us away | If it does, the router reverts by itself unless a new login works.
            warning PIN_CHANGES: `www-ssl` gets another certificate than the one that routers.yaml pins for this router | The apply follows the change. For later runs, set `tls.fingerprint` to [SHA256].
            ");
        }

        let too_early = rig.rollback(first.journal_id.as_ref().unwrap()).await;
        assert!(
            lines(&too_early).contains("replaced by another certificate since"),
            "{}",
            lines(&too_early)
        );
        for (apply, expected) in [(renewal, before), (first, stock)] {
            let undone = rig.rollback(apply.journal_id.as_ref().unwrap()).await;
            assert!(
                undone.is_success() && lines(&undone).contains("PIN_CHANGES"),
                "{}",
                lines(&undone)
            );
            assert_eq!(certificates(&rig), expected);
            assert_no_leftovers(&rig);
            rig.restart(&[]);
        }
    }
}

#[tokio::test]
async fn a_renewal_that_we_would_not_trust_is_reverted_by_the_guard() {
    let mut rig = Rig::over(Transport::Rest, over_tls()).await;
    renew(&rig);
    apply_and_pin(&mut rig, BOUND).await;
    let authority = rig.home.path().join("trusted.pem");
    std::fs::copy(rig.home.path().join("web.pem"), &authority).unwrap();
    let mut router = rig.lab.config(ROUTER, Transport::Rest);
    router.tls = Some(mikromcp::config::Tls {
        reject_unauthorized: true,
        ca: Some(authority),
        fingerprint: None,
    });
    rig.engine = Engine::new(
        rig.engine.environment.clone(),
        [router].into_iter().collect(),
    );
    let before = certificates(&rig);

    renew(&rig);
    rig.applying.guard_timeout = Duration::from_secs(5);
    let report = rig.try_apply(BOUND).await;
    assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
    assert_eq!(certificates(&rig), before);
    assert!(
        rig.lab
            .rows("/ip/service")
            .iter()
            .filter(|row| row.has("certificate"))
            .all(|row| row.str("certificate") == "web")
    );
    assert_no_leftovers(&rig);
}

#[tokio::test]
async fn a_renewal_rebinds_what_no_file_declares() {
    let rig = Rig::new(blank("")).await;
    let state = BOUND.lines().nth(1).unwrap();
    renew(&rig);
    rig.apply(state).await;
    rig.lab
        .edit("/interface/sstp-server/server/set certificate=web")
        .unwrap();
    renew(&rig);
    rig.apply(state).await;
    assert_eq!(
        rig.column("/interface/sstp-server/server", "certificate"),
        ["web"]
    );
    assert_eq!(certificates(&rig).len(), 2);
}

#[tokio::test]
async fn an_import_is_known_by_its_fingerprint_under_any_name() {
    let rig = Rig::new(blank("")).await;
    renew(&rig);
    rig.apply("/certificate: [{name: by-hand, $import: {file: web.pem}}]")
        .await;
    let pruning = BOUND.replacen("prune: false", "prune: true", 1);
    insta::assert_snapshot!(rig.applied(&pruning).await, @"
    applied
    Update /certificate `by-hand` name: by-hand -> web;
    Update /certificate `web` private-key: - -> yes;
    Update /ip/service `www-ssl` certificate: none -> web;
    Update /ip/service `api-ssl` certificate: none -> web;
    ");
    assert_eq!(rig.column("/certificate", "name"), ["by-hand_1", "web"]);
    assert_eq!(rig.column("/certificate", "private-key"), ["false", "true"]);
    assert_no_leftovers(&rig);
}

#[tokio::test]
async fn whichever_write_fails_no_key_file_and_no_half_of_a_renewal_stays() {
    let effects = [Effect::Refuse("failure: no".into()), Effect::DropAfter];
    let rig = Rig::new(blank("")).await;
    renew(&rig);
    rig.apply(BOUND).await;
    let mut failures = 0;
    for effect in effects {
        for (menu, verb, nth) in [
            ("/file", "add", 2),
            ("/file", "add", 3),
            ("/certificate", "import", 2),
            ("/certificate", "import", 3),
            ("/file", "remove", 2),
            ("/certificate", "export-certificate", 1),
            ("/certificate", "export-certificate", 2),
            ("/certificate", "remove", 2),
        ] {
            let before = certificates(&rig);
            renew(&rig);
            rig.lab
                .inject(Fault::new(effect.clone()).menu(menu).verb(verb).nth(nth));
            let report = rig.try_apply(BOUND).await;
            let context = format!("{menu} {verb} {nth}\n{}", lines(&report));
            if report.status == Status::Applied {
                assert_eq!(
                    rig.plan(BOUND).await.report().status,
                    Status::NoChange,
                    "{context}"
                );
            } else {
                assert_eq!(
                    (report.status, certificates(&rig)),
                    (Status::RolledBack, before),
                    "{context}"
                );
                failures += 1;
            }
            assert_no_leftovers(&rig);
        }
    }
    // A lost reply, and a removal of files that works the second time, fail nothing.
    assert_eq!(failures, 7);
}

#[tokio::test]
async fn the_router_removes_the_key_file_of_a_killed_apply() {
    let mut rig = Rig::new(blank("")).await;
    renew(&rig);
    let fault = Fault::new(Effect::Stall)
        .menu("/certificate")
        .verb("import")
        .nth(3);
    assert!(kill_at(&rig, fault, rig.try_apply(BOUND)).await.is_none());
    assert!(
        rig.column("/file", "contents")
            .iter()
            .any(|text| text.contains("PRIVATE KEY"))
    );
    rig.lab.advance(Duration::from_secs(121));
    assert_no_leftovers(&rig);
    rig.restart(&[]);
    rig.apply(BOUND).await;
    assert_eq!(certificates(&rig)[0][2], "true");
}

const SIGNED: &str = "
/certificate:
  prune: false
  rows:
    - {name: ca, common-name: ca, days-valid: 3650, key-usage: [key-cert-sign, crl-sign], $sign: self}
    - {name: web, common-name: edge, subject-alt-name: 'IP:127.0.0.1', key-usage: tls-server, trusted: yes, $sign: {ca: ca}}
/ip/service: {prune: false, rows: [{name: www-ssl, certificate: web}]}
";

#[tokio::test]
async fn the_router_signs_and_with_leave_renews() {
    let mut rig = Rig::over(Transport::Rest, over_tls()).await;
    let signed = apply_and_pin(&mut rig, SIGNED).await;
    let before = certificates(&rig);
    assert!(
        lines(&signed).contains(&format!("set `tls.fingerprint` to {}", before[2][1])),
        "{}",
        lines(&signed)
    );
    assert_eq!(rig.column("/certificate", "ca"), ["", "", "ca"]);

    assert_eq!(
        codes(
            &rig,
            &SIGNED.replace("common-name: edge", "common-name: other")
        )
        .await,
        ["ROW_IS_FIXED"]
    );
    assert_eq!(
        codes(&rig, &SIGNED.replace("{ca: ca}", "self")).await,
        ["ROW_IS_FIXED"]
    );
    let without_authority = "/certificate: {prune: false, rows: [{name: ca, $absent: true}]}";
    assert_eq!(codes(&rig, without_authority).await, ["ROW_IN_USE"]);

    rig.lab.advance(334 * DAY);
    assert_eq!(rig.preview(SIGNED).await, "no_change");
    rig.lab.advance(2 * DAY);
    insta::assert_snapshot!(rig.preview(SIGNED).await, @"
    no_change
    warning CERTIFICATE_EXPIRES: the certificate `web` expires in 28 days | Declare a renewed one with `$import`. A row with `$sign` is renewed if it says `$replace: true`.
    ");
    assert!(
        rig.preview(SIGNED.lines().last().unwrap())
            .await
            .contains("`web` expires in 28 days")
    );

    let renewal = apply_and_pin(
        &mut rig,
        &SIGNED.replace("{ca: ca}", "{ca: ca}, $replace: true"),
    )
    .await;
    assert!(certificates(&rig)[2] != before[2] && !lines(&renewal).contains("CERTIFICATE_EXPIRES"));
    assert!(
        rig.rollback(renewal.journal_id.as_ref().unwrap())
            .await
            .is_success()
    );
    rig.restart(&[]);
    assert_eq!(certificates(&rig), before);
    assert_eq!(rig.plan(SIGNED).await.report().status, Status::NoChange);
}

#[tokio::test]
async fn a_new_authority_takes_what_it_has_issued_along_or_stays() {
    let rig = Rig::new(blank(
        "/certificate: [{name: web, common-name: left-unsigned}]",
    ))
    .await;
    rig.apply(SIGNED).await;
    let before = certificates(&rig);
    let new_authority = SIGNED.replace("common-name: ca,", "common-name: ca2, $replace: true,");
    assert!(
        codes(&rig, &new_authority)
            .await
            .contains(&"ROW_IN_USE".into())
    );
    rig.apply(&new_authority.replace("{ca: ca}", "{ca: ca}, $replace: true"))
        .await;
    let after = certificates(&rig);
    assert!(after.len() == 2 && after[0] != before[0] && after[1] != before[1]);
}

#[tokio::test]
async fn a_signature_that_outlasts_its_request_is_awaited_and_a_refused_one_leaves_no_template() {
    let rig = Rig::new(blank("")).await;
    let state = "/certificate: [{name: own, common-name: own, $sign: self}]";
    rig.lab
        .inject(Fault::new(Effect::Refuse("failure: no".into())).verb("sign"));
    assert_eq!(rig.try_apply(state).await.status, Status::RolledBack);
    assert_eq!(certificates(&rig).len(), 0);
    rig.lab.inject(Fault::new(Effect::DropAfter).verb("sign"));
    rig.apply(state).await;
}

/// Rows of `/certificate`, and the certificate that a service is bound to.
const UNWORKABLE: &[(&str, &str)] = &[
    (
        "{name: a, $import: {file: web.pem, key: {file: old.key}}}",
        "none",
    ),
    (
        "{name: a, $import: {file: old.pem, key: {file: old.key}}}",
        "a",
    ),
    (
        "{name: a, $import: {file: web.pem, key: {file: locked.key}}}",
        "none",
    ),
    (
        "{name: a, $import: {file: web.pem, key: {file: web.pem}}}",
        "none",
    ),
    (
        "{name: a, $import: {file: web.pem, key: {env: UNSET, optional: true}}}",
        "none",
    ),
    ("{name: a, $import: {file: web.pem, key: web.key}}", "none"),
    ("{name: a, $import: {file: both.pem}}", "none"),
    ("{name: a, $import: {file: cut.pem}}", "none"),
    ("{name: a, $import: {file: web.pem}}", "a"),
    (
        "{name: a, $import: {file: web.pem}}, {name: b, $import: {file: web.pem}}",
        "none",
    ),
    (
        "{name: a, common-name: a, $import: {file: web.pem}}",
        "none",
    ),
    ("{name: a, $import: {file: web.pem}, $sign: self}", "none"),
    ("{trusted: yes, $import: {file: web.pem}}", "none"),
    ("{name: a, common-name: a}", "a"),
    ("", "template"),
    ("{name: a, $sign: self}", "none"),
    ("{name: a, common-name: a, $sign: yes}", "none"),
    ("{name: a, common-name: a, $sign: {ca: nobody}}", "none"),
    ("{name: a, common-name: a, $sign: {ca: template}}", "none"),
];

#[tokio::test]
async fn what_cannot_work_is_refused_by_the_plan() {
    let rig = Rig::new(blank("/certificate: [{name: template, common-name: a}]")).await;
    issue(&rig, SystemTime::UNIX_EPOCH + 10_000 * DAY);
    for ending in ["pem", "key"] {
        let [from, to] =
            ["web", "old"].map(|name| rig.home.path().join(name).with_extension(ending));
        std::fs::rename(from, to).unwrap();
    }
    renew(&rig);
    let read = |name: &str| std::fs::read_to_string(rig.home.path().join(name)).unwrap();
    write(&rig, "both.pem", &(read("web.pem") + &read("web.key")));
    write(
        &rig,
        "locked.key",
        &read("web.key").replace(" PRIVATE", " ENCRYPTED PRIVATE"),
    );
    write(&rig, "cut.pem", &read("web.pem")[..300]);
    let mut refusals = Vec::new();
    for (rows, bound) in UNWORKABLE {
        let state = format!(
            "prune: false\n/certificate: [{rows}]\n/ip/service: [{{name: api-ssl, certificate: {bound}}}]"
        );
        let planned = rig
            .engine
            .preview_state(ROUTER, &rig.files(&state), &rig.planning)
            .await;
        let error = planned.map_or_else(
            |error| error,
            |planned| planned.plan.errors().next().expect(rows).clone(),
        );
        refusals.push(format!("{}: {}", error.code, error.message));
    }
    insta::assert_snapshot!(refusals.join("\n"), @"
    UNUSABLE_CERTIFICATE: the key does not belong to the certificate in `web.pem`
    UNUSABLE_CERTIFICATE: the certificate in `old.pem` expired on 1997-05-19
    UNUSABLE_CERTIFICATE: the key for `web.pem` is encrypted with a passphrase
    UNUSABLE_CERTIFICATE: the key for `web.pem` is not a private key in PEM
    MISSING_SECRET: the router needs the key of this certificate, but `UNSET` is not set
    VALIDATION_ERROR: the `key` of a certificate must be a secret
    UNUSABLE_CERTIFICATE: `both.pem` also holds a private key, which would be left behind
    UNUSABLE_CERTIFICATE: `cut.pem` holds no certificate in PEM, or a damaged one
    UNUSABLE_CERTIFICATE: /ip/service `api-ssl` would take no connection with the certificate `a`, which has no private key
    DUPLICATE_ROW: an earlier row imports this certificate too, and a router holds it only once
    VALIDATION_ERROR: an imported certificate takes no `common-name`
    VALIDATION_ERROR: a certificate is either imported or signed
    VALIDATION_ERROR: this certificate has no name
    UNUSABLE_CERTIFICATE: /ip/service `api-ssl` would take no connection with the certificate `a`, which is not signed
    UNUSABLE_CERTIFICATE: /ip/service `api-ssl` would take no connection with the certificate `template`, which is not signed
    MISSING_FIELD: a certificate that is to be signed needs a `common-name`
    VALIDATION_ERROR: `$sign` takes a mapping, not a single value
    MISSING_REFERENCE: /certificate `a` is to be signed by `nobody`, which is neither declared nor on the router
    UNUSABLE_CERTIFICATE: /certificate `a` cannot be signed by the certificate `template`, which is not signed
    ");
    rig.apply(
        "prune: false\n/certificate: [{name: a, $import: {file: both.pem, key: {file: both.pem}}}]",
    )
    .await;
}

#[tokio::test]
async fn a_file_that_expires_soon_is_a_warning() {
    let rig = Rig::new(blank("")).await;
    issue(&rig, SystemTime::now() + 10 * DAY + DAY / 2);
    rig.apply(BOUND).await;
    insta::assert_snapshot!(rig.preview(BOUND).await, @"
    no_change
    warning CERTIFICATE_EXPIRES: the certificate for `edge` in `web.pem` expires in 10 days | Put the renewed one into that file, and apply.
    ");
}

#[tokio::test]
async fn our_users_policies_decide_what_can_be_uploaded_and_kept() {
    let seed = "/user/group: [{name: ci, policy: 'read,write,api,rest-api,policy,test'}]\n/user: [{name: ci, group: ci, password: lab}]";
    let mut rig = Rig::new(blank(seed)).await;
    rig.restart(&[("LAB_USER", "ci")]);
    renew(&rig);
    assert_eq!(codes(&rig, BOUND).await[0], "MISSING_POLICY");
    rig.lab
        .edit("/user/group/set [find where name=ci] policy=ftp")
        .unwrap();
    // A session of the API keeps the rights that it logged in with.
    rig.restart(&[("LAB_USER", "ci")]);
    rig.apply(BOUND).await;
    renew(&rig);
    let renewal = rig.apply(BOUND).await;
    assert!(renewal.plan.steps.last().unwrap().irreversible);
}

#[tokio::test]
async fn a_running_container_is_replaced_by_one_that_runs() {
    let seed = "/interface/veth: [{name: veth1}]
/container: [{name: dns, remote-image: 'dns:1', interface: veth1, root-dir: disk1/dns, hostname: kept, running: true}]";
    let rig = Rig::new(Options {
        packages: vec!["container".into()],
        ..blank(seed)
    })
    .await;
    let state = "/container: [{name: dns, remote-image: 'dns:2', interface: veth1}]";
    assert!(rig.preview(state).await.contains("Add `$replace: true`"));
    let report = rig.apply(&state.replace("}]", ", $replace: true}]")).await;
    insta::assert_snapshot!(lines(&report), @"
    applied
    Remove /container `dns`
    Create /container `dns` (and start it, as the one that it replaces runs)
    warning DEVICE_MODE: /container `dns` needs `container`, which the router's device-mode forbids | `/system device-mode update container=yes` allows it, after a button press or a power cut.
    ");
    let verbs = Vec::from_iter(
        rig.writes("/container")
            .into_iter()
            .map(|command| command.verb),
    );
    assert_eq!(verbs, ["stop", "remove", "add", "start"]);
    let shown = || {
        ["remote-image", "hostname", "running"].map(|name| rig.column("/container", name).concat())
    };
    assert_eq!(shown(), ["dns:2", "kept", "true"]);
    assert!(
        rig.rollback(report.journal_id.as_ref().unwrap())
            .await
            .is_success()
    );
    assert_eq!(shown(), ["dns:1", "kept", "true"]);
}

#[tokio::test]
async fn under_prune_a_field_that_a_signed_row_drops_is_a_difference() {
    let state = |prune: bool, more: &str| {
        format!(
            "/certificate: {{prune: {prune}, rows: [{{name: v, common-name: v, $sign: self, {more}}}]}}"
        )
    };
    for field in [
        "subject-alt-name: 'DNS:a.example'",
        "days-valid: 900",
        "country: LV",
        "key-size: prime256v1",
        "key-usage: tls-server",
    ] {
        let rig = Rig::new(blank("")).await;
        rig.apply(&state(true, field)).await;
        let before = certificates(&rig);
        assert_eq!(
            rig.preview(&state(false, "$replace: true")).await,
            "no_change"
        );
        assert_eq!(
            codes(&rig, &state(true, "")).await,
            ["ROW_IS_FIXED"],
            "{field}"
        );
        rig.apply(&state(true, "$replace: true")).await;
        assert_ne!(certificates(&rig), before, "{field}");
    }
    let (rig, brief) = (
        Rig::new(blank("")).await,
        state(true, "days-valid: 20, $replace: true"),
    );
    rig.apply(&brief).await;
    let warned = rig.preview(&brief).await;
    assert!(
        warned.contains("last third of its time") && !warned.contains("$replace"),
        "{warned}"
    );
}

#[tokio::test]
async fn an_authority_that_a_rollback_brings_back_is_not_signed_anew() {
    let rig = Rig::new(blank("")).await;
    let state = "/certificate: {prune: true, rows: [{name: ca, common-name: first, key-size: prime256v1,
        digest-algorithm: sha384, key-usage: [key-cert-sign, ocsp-sign], $sign: self, $replace: true}]}";
    rig.apply(state).await;
    let renewal = rig.apply(&state.replace("first", "second")).await;
    let undone = rig.rollback(renewal.journal_id.as_ref().unwrap()).await;
    assert!(undone.is_success());
    assert_eq!(rig.preview(state).await, "no_change");
}
