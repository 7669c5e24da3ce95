//! Secrets are written, compared and restored without being shown.

use insta::assert_snapshot;
use mikromcp::lab::{Effect, Fault};
use mikromcp::report::Status;

use super::rig::{Rig, blank, lines, refusal};

#[tokio::test]
async fn a_secret_that_does_not_read_back() {
    let mut rig = Rig::new(blank(
        "/interface/wireguard: [{name: wg0, private-key: '*****'}]",
    ))
    .await;
    let state = "/interface/wireguard: [{name: wg0, private-key: 'bmV3IGtleQ=='}]";
    assert_snapshot!(rig.preview(state).await, @"
    no_change
    warning NOT_COMPARABLE: 1 secret in /interface/wireguard cannot be compared, because the router does not show this user the value: `private-key` of `wg0` | It is left as it is. To write it anyway, pass `--rotate-secrets /interface/wireguard`.
    ");
    rig.planning.rotate_secrets = vec!["/interface/wireguard:other*".into()];
    assert!(!rig.plan(state).await.plan.has_changes());
    rig.planning.rotate_secrets = vec!["/interface/wireguard:wg*".into()];
    rig.apply(state).await;
    assert_eq!(
        rig.column("/interface/wireguard", "private-key"),
        ["bmV3IGtleQ=="]
    );
}

#[tokio::test]
async fn a_secret_stays_out_of_every_output() {
    let rig = Rig::new(blank(
        "/interface/wifi/security: [{name: home, passphrase: old-example-phrase}]",
    ))
    .await;
    let state = "/interface/wifi/security: [{name: home, passphrase: new-example-phrase}]";
    rig.lab.inject(
        Fault::new(Effect::Refuse(
            "failure: new-example-phrase is too weak".into(),
        ))
        .menu("/interface/wifi/security")
        .writes(),
    );
    let (refused, applied) = (rig.try_apply(state).await, rig.apply(state).await);
    assert_snapshot!(lines(&refused), @"
    rolled_back
    Update /interface/wifi/security `home` passphrase: (secret) -> (secret); [Failed]
    HTTP_400: /interface/wifi/security `home`: router `edge` answered: failure: (secret) is too weak | Change the request to what the router accepts.
    ");
    let journals = walkdir::WalkDir::new(rig.home.path().join(".mikromcp"))
        .into_iter()
        .filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    let outputs: Vec<String> = [refused, applied]
        .iter()
        .flat_map(|report| {
            [
                serde_json::to_string(report).unwrap(),
                format!("{:?}", report.plan.steps),
            ]
        })
        .chain(journals)
        .collect();
    assert_eq!(outputs.len(), 7);
    assert!(
        outputs
            .iter()
            .all(|output| !output.contains("example-phrase"))
    );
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

#[tokio::test]
async fn a_secret_that_may_be_hidden_is_never_restored_as_empty() {
    let seed = "
/user/group: [{name: blind, policy: 'read,write,api,rest-api'}]
/user: [{name: blind, group: blind, password: lab}]
/ppp/secret: [{name: customer}]";
    let mut rig = Rig::new(blank(seed)).await;
    let state = "prune: false\n/ppp/secret: [{name: customer, $absent: true}]";
    assert!(!rig.plan(state).await.plan.steps[0].irreversible);
    rig.restart(&[("LAB_USER", "blind")]);
    let report = rig.apply(state).await;
    assert!(report.plan.steps[0].irreversible);
    rig.rollback(&report.journal_id.unwrap()).await;
    assert_eq!(rig.column("/ppp/secret", "name"), [""; 0]);
}

#[tokio::test]
async fn a_plan_shows_neither_a_mistyped_secret_nor_a_script_that_goes() {
    let rig = Rig::new(blank(
        "/system/script: [{name: mail, source: 'send password=hunter2'}]",
    ))
    .await;
    let state = "prune: false\n/ppp/secret: [{name: x, pasword: hunter2}]\n/system/script: [{name: mail, $absent: true}]";
    let json = serde_json::to_string(&rig.plan(state).await.report()).unwrap();
    assert!(
        json.contains("pasword") && json.contains("source") && !json.contains("hunter2"),
        "{json}"
    );
    let edited = rig
        .preview("/system/script: [{name: mail, source: 'send password=$stored'}]")
        .await;
    assert!(
        edited.contains("send password=(secret) -> send password=$stored"),
        "{edited}"
    );
    rig.lab
        .edit("/ppp/secret/add name=al password=hunter2")
        .unwrap();
    assert_snapshot!(rig.preview("/ppp/secret: [{password: 'h*', $absent: true}]").await, @"
    would_fail
    VALIDATION_ERROR: `password` in /ppp/secret is a secret, so it cannot pick out rows | Use another field, such as `comment`.
    ");
}

#[tokio::test]
async fn a_marked_value_is_secret_in_any_field_and_wherever_its_row_is_mentioned() {
    let mut rig = Rig::new(blank("")).await;
    rig.restart(&[("KNOCK", "47113"), ("OFFICE", "198.18.77.1")]);
    let knock = "{chain: input, action: log, protocol: tcp, dst-port: {env: KNOCK}}";
    let state = |rules: &[&str], more: &str| {
        format!(
            "prune: true\n/ip/firewall/address-list: [{{list: l, address: {{env: OFFICE}}{more}}}]\n/ip/firewall/filter: [{}]",
            rules.join(", ")
        )
    };
    let (old, new) = (
        "{chain: input, protocol: tcp}",
        "{chain: input, protocol: tcp, dst-port: 80, src-port: 81}",
    );
    rig.apply(&state(&[old, knock], "")).await;
    let ambiguous = rig
        .try_apply(&state(
            &[
                old,
                knock,
                "{chain: input, comment: c, $before: {protocol: tcp}}",
            ],
            "",
        ))
        .await;
    let report = rig.apply(&state(&[new, knock], ", comment: office")).await;
    let undone = rig.rollback(report.journal_id.as_ref().unwrap()).await;
    assert_eq!(
        (ambiguous.status, undone.status),
        (Status::WouldFail, Status::Applied)
    );

    let guards: Vec<String> = rig
        .writes("/system/scheduler")
        .iter()
        .map(|write| write.arguments.str("on-event").to_owned())
        .collect();
    assert!(guards.iter().any(|script| script.contains("/move")));
    let files = walkdir::WalkDir::new(rig.home.path())
        .into_iter()
        .filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    for output in [ambiguous, report, undone]
        .iter()
        .map(|report| serde_json::to_string(report).unwrap())
        .chain(guards)
        .chain(files)
    {
        assert!(
            !output.contains("47113") && !output.contains("198.18.77.1"),
            "{output}"
        );
    }
}

#[tokio::test]
async fn a_script_is_sealed_in_the_journal_and_restored() {
    let rig = Rig::new(blank(
        "/system/script: [{name: s, source: ':put old-password'}]",
    ))
    .await;
    let id = rig
        .apply("/system/script: [{name: s, source: ':put new-password'}]")
        .await
        .journal_id
        .unwrap();
    let journal = std::fs::read_to_string(
        rig.engine
            .environment
            .data_dir()
            .join(format!("journal/{id}.ndjson")),
    );
    assert!(!journal.unwrap().contains("-password"));
    rig.rollback(&id).await;
    assert_eq!(
        rig.column("/system/script", "source"),
        [":put old-password"]
    );
}

#[tokio::test]
async fn a_secret_that_was_not_written_is_not_reported_as_written() {
    for (old, new) in [("''", "declared"), ("former", "''")] {
        for fault in [
            refusal("/ppp/secret"),
            Fault::new(Effect::DropBefore).menu("/ppp/secret").writes(),
        ] {
            let rig = Rig::new(blank(&format!(
                "/ppp/secret: [{{name: bob, password: {old}}}]"
            )))
            .await;
            rig.lab.inject(fault);
            let report = rig
                .try_apply(&format!("/ppp/secret: [{{name: bob, password: {new}}}]"))
                .await;
            assert!(
                !report.is_success() && report.error.is_some(),
                "{}",
                lines(&report)
            );
        }
    }
}
