//! Which row is which, where the router cannot show what tells rows apart, or only a comment does.

use insta::assert_snapshot;
use mikromcp::apply::Status;

use super::rig::{Rig, blank};

pub const SSH_KEYS: [&str; 3] = [
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB a@example",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC b@example",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMD c@example",
];

/// A seed that takes the `sensitive` policy from our user, so that secrets read as `*****`.
pub const NOT_SENSITIVE: &str = "
/user/group: [{name: blind, policy: [read, write, policy, test, api, rest-api]}]
/user: [{name: admin, group: blind}]
";

/// One field of a menu as the lab stores it, write-only or not. Sorted.
fn stored(rig: &Rig, menu: &str, field: &str) -> Vec<String> {
    let rows = rig.lab.dump().remove(menu).unwrap_or_default();
    let mut values: Vec<String> = rows
        .iter()
        .map(|row| row[field].lossy().into_owned())
        .collect();
    values.sort();
    values
}

async fn codes(rig: &Rig, state: &str) -> Vec<String> {
    rig.plan(state)
        .await
        .plan
        .errors()
        .map(|error| error.code.to_string())
        .collect()
}

fn ssh_keys(numbers: &[usize]) -> String {
    let rows: Vec<String> = numbers
        .iter()
        .map(|number| format!("{{user: admin, key: {}}}", SSH_KEYS[*number]))
        .collect();
    format!("prune: true\n/user/ssh-keys: [{}]", rows.join(", "))
}

#[tokio::test]
async fn an_ssh_key_is_known_by_its_fingerprint() {
    let rig = Rig::new(blank("")).await;
    for numbers in [&[0, 1][..], &[1], &[0], &[2, 0], &[]] {
        rig.apply(&ssh_keys(numbers)).await;
        let mut wanted: Vec<&str> = numbers.iter().map(|number| SSH_KEYS[*number]).collect();
        wanted.sort_unstable();
        assert_eq!(stored(&rig, "/user/ssh-keys", "key"), wanted);
    }
}

#[tokio::test]
async fn neither_a_comment_nor_was_keeps_an_old_ssh_key() {
    for (prune, was) in [(true, ""), (false, ", $was: {comment: laptop}")] {
        let rig = Rig::new(blank("")).await;
        for key in &SSH_KEYS[..2] {
            rig.apply(&format!("prune: {prune}\n/user/ssh-keys: [{{user: admin, comment: laptop, key: {key}{was}}}]"))
                .await;
            assert_eq!(stored(&rig, "/user/ssh-keys", "key"), [*key]);
        }
    }
}

#[tokio::test]
async fn a_key_that_shows_no_fingerprint_is_never_taken_for_the_declared_one() {
    let rig = Rig::new(blank("/user/ssh-keys: [{user: admin, comment: laptop}]")).await;
    let preview = rig.preview(&ssh_keys(&[0])).await;
    assert_snapshot!(preview, @"
    would_fail
    Create /user/ssh-keys `admin`
    AMBIGUOUS_MATCH: nothing shows whether this row is already in /user/ssh-keys, as `admin` | This router shows no fingerprints. Put `SHA256:RXm/ruZ0eTzRXKwi1AQEDynB0VgHQ2ac9KPSFdf/YnA` into the key's comment, here and on the router.
    ");
    let vouched = format!(
        "/user/ssh-keys: [{{user: admin, key: {}, $was: {{comment: laptop}}}}]",
        SSH_KEYS[0]
    );
    assert_eq!(codes(&rig, &vouched).await, ["AMBIGUOUS_MATCH"]);

    let fingerprint = preview
        .split('`')
        .find(|part| part.starts_with("SHA256:"))
        .unwrap();
    rig.lab
        .edit(&format!(
            "/user ssh-keys set [find] comment=\"{fingerprint}\""
        ))
        .unwrap();
    let state = |key: &str| {
        format!(
            "prune: true\n/user/ssh-keys: [{{user: admin, comment: '{fingerprint}', key: {key}}}]"
        )
    };
    assert_eq!(
        rig.plan(&state(SSH_KEYS[0])).await.report().status,
        Status::NoChange
    );
    assert_eq!(
        rig.plan(&state(SSH_KEYS[1])).await.report().status,
        Status::Changes
    );
}

#[tokio::test]
async fn a_write_only_value_that_could_never_be_checked_is_refused() {
    let rig = Rig::new(blank(
        "/ip/address: [{address: 192.0.2.1/24, interface: ether2}]",
    ))
    .await;
    let address = |more: &str| {
        format!("prune: false\n/ip/address: [{{address: 192.0.2.1/24, interface: ether2, {more}}}]")
    };
    assert_eq!(
        rig.preview(&address("netmask: 255.255.255.0, broadcast: 192.0.2.255"))
            .await,
        "no_change"
    );
    assert_eq!(
        codes(&rig, &address("netmask: 255.255.0.0")).await,
        ["INVALID_VALUE"]
    );
    assert_eq!(
        codes(&rig, &address("broadcast: 192.0.2.127")).await,
        ["INVALID_VALUE"]
    );
    assert_eq!(
        codes(&rig, "/user/ssh-keys: [{user: admin, key: not a key}]").await,
        ["INVALID_VALUE"]
    );
}

const PASSPHRASES: &str = "/interface/wifi/security/multi-passphrase";

fn passphrases(rows: &[&str]) -> String {
    let rows: Vec<String> = rows
        .iter()
        .map(|row| format!("{{group: guests, passphrase: {row}}}"))
        .collect();
    format!("{PASSPHRASES}: [{}]", rows.join(", "))
}

#[tokio::test]
async fn a_new_passphrase_overwrites_no_other() {
    let rig = Rig::new(blank(&passphrases(&["first-phrase"]))).await;
    rig.apply(&format!(
        "prune: false\n{}",
        passphrases(&["second-phrase"])
    ))
    .await;
    assert_eq!(
        stored(&rig, PASSPHRASES, "passphrase"),
        ["first-phrase", "second-phrase"]
    );
    rig.apply(&format!("prune: true\n{}", passphrases(&["second-phrase"])))
        .await;
    assert_eq!(stored(&rig, PASSPHRASES, "passphrase"), ["second-phrase"]);
}

#[tokio::test]
async fn rows_that_differ_only_in_a_hidden_secret_are_not_paired_by_position() {
    for live in [&["first-phrase", "second-phrase"][..], &["first-phrase"]] {
        let rig = Rig::new(blank(&format!("{NOT_SENSITIVE}{}", passphrases(live)))).await;
        assert_eq!(
            codes(
                &rig,
                &format!("prune: true\n{}", passphrases(&["second-phrase"]))
            )
            .await,
            ["AMBIGUOUS_MATCH"]
        );
    }
    let live = passphrases(&[
        "first-phrase, comment: alice",
        "second-phrase, comment: bob",
    ]);
    let rig = Rig::new(blank(&format!("{NOT_SENSITIVE}{live}"))).await;
    let declared = passphrases(&[
        "third-phrase, comment: carol",
        "second-phrase, comment: bob",
    ]);
    rig.apply(&format!("prune: true\n{declared}")).await;
    assert_eq!(
        stored(&rig, PASSPHRASES, "passphrase"),
        ["second-phrase", "third-phrase"]
    );
}

#[tokio::test]
async fn a_server_that_takes_over_a_row_by_its_comment_gets_its_own_secret() {
    let server = |host: u8| {
        format!(
            "/radius: [{{service: ppp, address: 192.0.2.{host}, secret: shared-{host}, comment: main}}]"
        )
    };
    let rig = Rig::new(blank(&format!("{NOT_SENSITIVE}{}", server(1)))).await;
    rig.apply(&format!("prune: true\n{}", server(2))).await;
    assert_eq!(stored(&rig, "/radius", "secret"), ["shared-2"]);
}

#[tokio::test]
async fn a_comment_never_pairs_a_row_that_would_stay() {
    let cases = [
        (
            "/ip/firewall/nat",
            "chain: dstnat, action: dst-nat, to-addresses: 192.0.2.5, protocol: tcp, dst-port",
            "443",
            "8443",
        ),
        (
            "/ip/firewall/filter",
            "chain: forward, action",
            "drop",
            "accept",
        ),
        (
            "/ip/firewall/address-list",
            "list: admins, address",
            "198.51.100.7",
            "203.0.113.9",
        ),
        (
            "/ip/route",
            "gateway: 10.0.2.2, dst-address",
            "10.20.0.0/16",
            "10.30.0.0/16",
        ),
    ];
    for (menu, fields, old, new) in cases {
        let field = fields.rsplit(' ').next().unwrap();
        let row = |value: &str, more: &str| {
            format!("{menu}: [{{comment: nas, {fields}: {value}{more}}}]")
        };
        for (way_out, rows) in [(", $was: {comment: nas}", 1), (", $was: null", 2)] {
            let rig = Rig::new(blank(&row(old, ""))).await;
            for prune in ["prune: false\n", ""] {
                assert_eq!(
                    codes(&rig, &format!("{prune}{}", row(new, ""))).await,
                    ["AMBIGUOUS_MATCH"],
                    "{menu}"
                );
            }
            rig.apply(&format!("prune: false\n{}", row(new, way_out)))
                .await;
            let values = rig.column(menu, field);
            let count = |value: &str| values.iter().filter(|held| *held == value).count();
            assert_eq!((count(old), count(new)), (rows - 1, 1), "{menu}{way_out}");
        }
    }
    let rig = Rig::new(blank(
        "/ip/firewall/filter: [{chain: forward, action: drop, comment: nas}]",
    ))
    .await;
    let state = "/ip/firewall/filter: [{chain: forward, action: accept, comment: nas}]";
    assert_snapshot!(rig.preview(&format!("prune: false\n{state}")).await, @r#"
    would_fail
    Create /ip/firewall/filter `forward: nas`
    AMBIGUOUS_MATCH: this row has the comment of `forward: nas` in /ip/firewall/filter, but is not the same row | To change that row, add `$was: {comment: "nas"}`. To add this one beside it, add `$was: null`.
    "#);
    assert_snapshot!(rig.applied(&format!("prune: true\n{state}")).await, @"
    applied
    Update /ip/firewall/filter `forward: nas` action: drop -> accept;
    ");
}

#[tokio::test]
async fn a_row_with_no_content_converges() {
    let rows = [
        "/tool/graphing/resource: [{allow-address: null}]",
        "/tool/graphing/resource: [{comment: all}]",
        "/interface/bridge: [{comment: null}]",
        "/routing/rule: [{src-address: null}]",
    ];
    for row in rows {
        for prune in [true, false] {
            Rig::new(blank(""))
                .await
                .apply(&format!("prune: {prune}\n{row}"))
                .await;
        }
    }
}

#[tokio::test]
async fn mass_removal_counts_what_goes_whatever_comes() {
    let feed = |from: usize, to: usize| {
        format!(
            "/ip/dns/static: [{{$each: 'range({from}, {to})', name: 'h${{{{ item }}}}', address: 192.0.2.1}}]"
        )
    };
    let literal = "/ip/dns/static: []".to_owned();
    let filtered =
        "/ip/dns/static: [{$each: range(3), $if: item > 5, name: h, address: 192.0.2.1}]"
            .to_owned();
    let cases = [
        (20, feed(20, 40), true),
        (9, feed(0, 1), true),
        (13, feed(0, 9), true),
        (14, feed(0, 10), false),
        (5, feed(0, 2), false),
        (1, feed(0, 0), true),
        (1, filtered, true),
        (3, literal.clone(), false),
        (4, literal, true),
    ];
    for (rows, state, is_refused) in cases {
        let rig = Rig::new(blank("")).await;
        rig.apply(&feed(0, rows)).await;
        let refusals = codes(&rig, &format!("prune: true\n{state}")).await;
        assert_eq!(
            refusals,
            if is_refused {
                vec!["MASS_REMOVAL"]
            } else {
                vec![]
            },
            "{rows} rows, {state}"
        );
    }
}

#[tokio::test]
async fn rotating_secrets_that_are_not_there_is_an_error() {
    let mut rig = Rig::new(blank(
        "/user: [{name: bob, group: read, password: old-password}]",
    ))
    .await;
    let state = "prune: false\n/user: [{name: bob, group: read, password: new-password}]";
    for (choice, status) in [
        ("/users", Status::WouldFail),
        ("/user:alice", Status::WouldFail),
        ("/ppp/secret", Status::WouldFail),
        ("/user:b*", Status::Changes),
        ("", Status::Changes),
    ] {
        rig.planning.rotate_secrets = vec![choice.into()];
        assert_eq!(rig.plan(state).await.report().status, status, "{choice}");
    }
}
