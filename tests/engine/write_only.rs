//! Rows that are told apart by a value that the router never shows, such as an SSH key or a passphrase.

use insta::assert_snapshot;
use mikromcp::report::Status;

use super::rig::{Rig, blank, codes};

const SSH_KEYS: [&str; 3] = [
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB a@example",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgIC b@example",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMDAwMD c@example",
];

/// A seed that takes the `sensitive` policy from our user, so that secrets read as `*****`.
const NOT_SENSITIVE: &str = "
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

fn ssh_keys(numbers: &[usize]) -> String {
    let rows: Vec<String> = numbers
        .iter()
        .map(|number| format!("{{user: admin, key: {}}}", SSH_KEYS[*number]))
        .collect();
    format!("prune: true\n/user/ssh-keys: [{}]", rows.join(", "))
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
