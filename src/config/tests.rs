//! The environment, routers.yaml and identities.yaml.

use std::path::Path;

use serde_json::json;

use crate::config::{DeviceType, Environment, Identities, Routers, Transport};
use crate::error::{Code, Error, Result};
use crate::yaml;

const NEEDED: &str = "host: 192.0.2.1, port: 80, rosVersion: '7.20', tls: {enabled: false, rejectUnauthorized: true}";

fn environment(pairs: &[(&str, &str)]) -> Environment {
    pairs.iter().copied().collect()
}

fn routers(text: &str) -> Result<Routers> {
    Routers::parse(
        &yaml::source("routers.yaml", text),
        Path::new("/etc/net"),
        &environment(&[]),
    )
}

fn identities(text: &str) -> Result<Identities> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("identities.yaml");
    std::fs::write(&path, text).unwrap();
    Identities::load(&environment(&[(
        "MIKROMCP_IDENTITIES_PATH",
        path.to_str().unwrap(),
    )]))
}

fn one_router(keys: &str) -> Routers {
    routers(&format!("routers: {{r1: {{{NEEDED}, {keys}}}}}")).unwrap()
}

fn report(error: &Error) -> String {
    let line = |fault: &Error| {
        let place = fault.place.as_ref().unwrap().to_string();
        format!(
            "{}: {fault}\n    {}\n",
            place.rsplit(std::path::is_separator).next().unwrap(),
            fault.remedy
        )
    };
    error.each().map(line).collect()
}

#[test]
fn a_full_file_as_windows_saves_it() {
    let text = format!(
        "\u{feff}state: [desired]
routers:
  core: &core
    host: '[2001:db8::1]'
    port: 8729
    transport: api
    tls: {{enabled: true, rejectUnauthorized: false, ca: ca.pem, fingerprint: '{}AB'}}
    credentials: {{source: env, envPrefix: CORE}}
    rosVersion: 7.10
    tags: [core, 007]
    vars: {{site: 007, version: 1.10, country: no, vlans: [{{id: 0x10}}], none: null}}
    sshPort: 22
    cmdAllow: ['*']
  spare: {{<<: *core, host: spare.example}}
  switch: {{host: sw, port: 80, deviceType: swos-lite, credentials: {{source: vault, vaultPath: a/b}}}}
",
        "ab:".repeat(31)
    );
    let routers = routers(&text.replace('\n', "\r\n")).unwrap();
    let [core, spare, switch] = routers.iter().collect::<Vec<_>>()[..] else {
        panic!("{routers:?}")
    };
    assert_eq!(routers.state, [Path::new("/etc/net/desired")]);
    assert_eq!(
        (&*core.host, core.transport, &*core.ros_version),
        ("2001:db8::1", Transport::Api, "7.10")
    );
    let tls = core.tls.as_ref().unwrap();
    assert_eq!(
        (tls.ca.as_deref(), tls.fingerprint),
        (Some(Path::new("/etc/net/ca.pem")), Some([0xAB; 32]))
    );
    let vars = json!({"site": "007", "version": "1.10", "country": "no", "vlans": [{"id": "0x10"}], "none": null});
    assert_eq!(json!(core.vars), vars);
    assert_eq!(
        (&*spare.host, spare.port, &*spare.tags[1]),
        ("spare.example", 8729, "007")
    );
    assert_eq!(
        (switch.device_type, &*switch.ros_version),
        (DeviceType::SwOs, "swos")
    );
    assert_eq!(
        switch.check_platform().unwrap_err().code,
        Code::PlatformMismatch
    );
}

#[test]
fn every_fault_of_routers_yaml_is_listed() {
    let error = routers(
        "routers:
  a:
    host: https://admin:hunter2@192.0.2.1
    port: 70000
    transport: apii
    tls: {enabled: maybe, reject_unauthorized: true, fingerprint: abcd}
    credentials: {source: env, password: hunter2}
    tags: core
    vars: {lan: }
    maintenanceWindows:
      - {days: [Sat, sun], startTime: '24:00', timezone: Mars/Olympus}
  b: 192.0.2.2
  c: {host: '', port: 80, deviceType: swos, tls: {enabled: true, rejectUnauthorized: true}}
stat: [x]
",
    );
    let error = error.unwrap_err();
    assert!(!error.to_json().to_string().contains("hunter2"));
    insta::assert_snapshot!(report(&error));
}

#[test]
fn only_a_file_given_by_name_must_exist() {
    let home = tempfile::tempdir().unwrap();
    let environment = environment(&[("HOME", home.path().to_str().unwrap())]);
    assert!(Routers::load(None, &environment).unwrap().is_empty());
    assert!(Identities::load(&environment).unwrap().is_empty());
    assert_eq!(
        Routers::load(Some(&home.path().join("x")), &environment)
            .unwrap_err()
            .code,
        Code::FileNotFound
    );
}

#[test]
fn the_router_is_the_one_asked_for_then_the_default_then_the_only_one() {
    let entry = format!("{{{NEEDED}, credentials: {{source: env}}}}");
    let two = routers(&format!("routers: {{core: {entry}, edge: {entry}}}")).unwrap();
    let (unset, set) = (
        environment(&[]),
        environment(&[("MIKROMCP_DEFAULT_ROUTER", "edge")]),
    );
    assert_eq!(two.resolve(Some("core"), &set).unwrap().id, "core");
    assert_eq!(two.resolve(Some(""), &set).unwrap().id, "edge");
    assert_eq!(
        one_router("credentials: {source: env}")
            .resolve(None, &unset)
            .unwrap()
            .id,
        "r1"
    );
    let error = two.resolve(None, &unset).unwrap_err();
    assert_eq!(
        (&error.code, &error.details["availableRouters"]),
        (&Code::MissingRouterId, &json!(["core", "edge"]))
    );
    let error = two.resolve(Some("egde"), &set).unwrap_err();
    assert_eq!(
        (&error.code, &*error.remedy),
        (&Code::UnknownRouter, "Did you mean `edge`?")
    );
}

#[test]
fn credentials_are_read_on_use() {
    let login = |credentials: &str, password| {
        let environment = environment(&[("R_USER", "admin"), ("R_PASS", password)]);
        assert!(!format!("{environment:?}").contains("admin"));
        one_router(&format!("credentials: {credentials}"))
            .get("r1")
            .unwrap()
            .login(&environment)
    };
    let good = login("{source: env, envPrefix: R}", "hunter2").unwrap();
    assert!(good.password == "hunter2" && !format!("{good:?}").contains("hunter2"));
    let factory = login("{source: env, envPrefix: R}", "").unwrap();
    assert_eq!(factory.password, "");
    assert_eq!(
        login("{source: env, envPrefix: S}", "x")
            .unwrap_err()
            .details["missing"],
        json!(["S_USER", "S_PASS"])
    );
    assert_eq!(
        login("{source: env}", "x").unwrap_err().code,
        Code::MissingEnvPrefix
    );
    assert_eq!(
        login("{source: vault, envPrefix: R}", "x")
            .unwrap_err()
            .code,
        Code::VaultNotSupported
    );
}

#[test]
fn windows_follow_local_minutes() {
    // `Ok` inside the window, else the seconds until it opens.
    let check = |day: &str, start: &str, end: &str, now: &str| {
        let window = format!(
            "{{days: [{day}], startTime: '{start}', endTime: '{end}', timezone: Europe/Riga}}"
        );
        let routers = one_router(&format!(
            "credentials: {{source: env}}, maintenanceWindows: [{window}]"
        ));
        let outcome = routers
            .get("r1")
            .unwrap()
            .check_window(now.parse().unwrap());
        outcome.map_err(|error| error.retry_after().map(|wait| wait.as_secs()))
    };
    // 3 January 2026 is a Saturday.
    assert_eq!(
        check("Sat", "02:00", "06:00", "2026-01-03T01:59:30+02"),
        Err(Some(30))
    );
    assert_eq!(
        check("Sat", "02:00", "06:00", "2026-01-03T02:00:00+02"),
        Ok(())
    );
    assert_eq!(
        check("Sat", "02:00", "06:00", "2026-01-03T06:00:59+02"),
        Ok(())
    );
    assert_eq!(
        check("Sat", "02:00", "06:00", "2026-01-03T07:00:00+02"),
        Err(Some((7 * 24 - 5) * 3600))
    );
    assert_eq!(
        check("Sat", "22:00", "02:00", "2026-01-04T01:00:00+02"),
        Ok(())
    );
    assert_eq!(
        check("Sat", "22:00", "02:00", "2026-01-03T01:00:00+02"),
        Err(Some(21 * 3600))
    );
    assert_eq!(
        check("Sat", "02:00", "02:00", "2026-01-03T02:00:00+02"),
        Err(None)
    );
    // On 29 March the clocks jump from 03:00 to 04:00, which is inside the window.
    assert_eq!(
        check("Sun", "03:30", "05:00", "2026-03-29T02:59:00+02"),
        Err(Some(60))
    );
}

#[test]
fn a_host_that_a_resolver_would_take_for_another_is_refused() {
    let host = |typed: &str| {
        let keys = NEEDED.replace("192.0.2.1", typed);
        routers(&format!(
            "routers: {{r1: {{{keys}, credentials: {{source: env}}}}}}"
        ))
        .is_ok()
    };
    assert_eq!(
        [
            "192.0.2.010",
            "192.0.2",
            "192.0.2.256",
            "0x7F000001",
            "2130706433"
        ]
        .map(host),
        [false; 5]
    );
    assert_eq!(
        ["192.0.2.10", "r1", "1.example.", "10-0-0-1"].map(host),
        [true; 4]
    );
}

#[test]
fn an_empty_integer_is_unset_and_a_bad_one_is_named() {
    let port = |value| environment(&[("MIKROMCP_PORT", value)]).port();
    assert_eq!((port("").unwrap(), port("8080").unwrap()), (3000, 8080));
    let error = port("80a").unwrap_err();
    assert_eq!(
        (&error.code, &error.details["variable"]),
        (&Code::InvalidEnvInt, &json!("MIKROMCP_PORT"))
    );
}

#[test]
fn an_identity_is_held_to_its_lists() {
    let text = format!(
        "identities:
  ci:
    token: '{}'
    role: readonly
    allowedRouters: [edge]
    allowedToolPatterns: ['LIST_*', 'plan_change?']
    allowedMenus: ['/ip dns static', '/ip/firewall/*']",
        bcrypt::hash("sesame", 4).unwrap()
    );
    let identities = identities(&text).unwrap();
    assert!(identities.authenticate("guess").is_none());
    let ci = identities.authenticate("sesame").unwrap();
    assert_eq!(
        ["edge", "edge-2"].map(|id| ci.check_router(id).is_ok()),
        [true, false]
    );
    assert_eq!(
        ["list_routers", "a_list_", "plan_changes"].map(|tool| ci.check_tool(tool).is_ok()),
        [true, false, false]
    );
    assert_eq!(
        ["/ip/dns/static", "/ip/firewall/nat", "/ip/dns"].map(|it| ci.check_menu(it).is_ok()),
        [true, true, false]
    );
    assert_eq!(ci.check_write().unwrap_err().code, Code::RoleNotAllowed);

    let stdio = |id| identities.stdio(&environment(&[("MIKROMCP_STDIO_IDENTITY", id)]));
    assert_eq!(
        [stdio("").unwrap(), stdio("ci").unwrap()].map(|it| it.skips_confirmation()),
        [true, false]
    );
    assert_eq!(stdio("cd").unwrap_err().code, Code::StdioIdentityNotFound);
}

#[test]
fn a_slip_in_identities_yaml_never_widens_access() {
    let text = "identities:
  ci:
    token: hunter2
    role: Admin
    allowedRouters:
    allowedTools: [plan_changes]
    allowedMenus: [ip/dns]";
    insta::assert_snapshot!(report(&identities(text).unwrap_err()));
}

#[test]
fn a_router_needs_only_a_host_and_credentials_which_defaults_can_give() {
    let text = format!(
        "x-pin: &pin '{}'
defaults:
  credentials: {{source: env, envPrefix: FLEET}}
  tags: [office]
  vars: {{ntp: a, site: {{name: none, floor: 1}}}}
routers:
  bare: {{host: a, x-note: anything}}
  api: {{host: b, transport: api, tags: [], vars: {{site: {{name: riga}}}}, credentials: {{envPrefix: OWN}}}}
  plain: {{host: c, transport: api, tls: {{enabled: false}}}}
  pinned: {{host: d, tls: {{fingerprint: *pin}}}}
  switch: {{host: e, deviceType: swos}}
",
        "ab".repeat(32)
    );
    let routers = routers(&text).unwrap();
    let mut lines = Vec::new();
    for router in routers.iter() {
        let checks_chain = router.tls.as_ref().map(|tls| tls.reject_unauthorized);
        let [user, _] = router.credential_variables().unwrap();
        let (port, tags) = (router.port, &router.tags);
        lines.push(format!("{port} {checks_chain:?} {user} {tags:?}"));
    }
    assert_eq!(
        lines,
        [
            r#"443 Some(true) FLEET_USER ["office"]"#,
            "8729 Some(true) OWN_USER []",
            r#"8728 None FLEET_USER ["office"]"#,
            r#"443 Some(false) FLEET_USER ["office"]"#,
            r#"80 None FLEET_USER ["office"]"#,
        ]
    );
    let vars = json!(routers.get("api").unwrap().vars);
    assert_eq!(vars, json!({"ntp": "a", "site": {"name": "riga"}}));
}

#[test]
fn a_slip_in_defaults_is_reported_once() {
    let text = "defaults: {prot: 1, port: 0, credentials: {source: env}}\nrouters: {a: {host: a}, b: {host: b}}";
    let error = routers(text).unwrap_err();
    let messages: Vec<_> = error.each().map(|fault| &fault.message).collect();
    assert_eq!(
        messages,
        [
            "`defaults.prot` is not a known key",
            "`routers.a.port` is not a port"
        ]
    );
}

#[test]
fn a_probe_may_name_the_interface_of_an_ipv6_address() {
    for (typed, target) in [
        ("FE80:0::1%ether1", Some("fe80::1%ether1")),
        ("ff02::1%to core", Some("ff02::1%to core")),
        ("example.com", Some("example.com")),
        ("fe80::1%", None),
        ("fe80::1%a\nb", None),
        ("example.com%ether1", None),
    ] {
        assert_eq!(super::probe_target_of(typed).as_deref(), target, "{typed}");
    }
}
