//! A plan and its undo as RouterOS scripts, run at the lab's console.

use fastrand::Rng;
use insta::assert_snapshot;
use mikromcp::engine::Direction;
use mikromcp::report::Status;

use super::properties::{for_seeds, random_state};
use super::rig::{Rig, blank, factory, lines, meaning};

/// The script of the plan, and that of its undo.
async fn scripts(rig: &mut Rig, state: &str) -> [String; 2] {
    let mut scripts = [String::new(), String::new()];
    for (script, direction) in scripts
        .iter_mut()
        .zip([Direction::Forward, Direction::Undo])
    {
        rig.planning.script = Some(direction);
        let report = rig.plan(state).await.report();
        let printed = report.plan.script.clone();
        *script = printed.unwrap_or_else(|| panic!("{}", lines(&report)));
    }
    rig.planning.script = None;
    scripts
}

async fn there_and_back(rig: &mut Rig, state: &str, case: &str) {
    let before = meaning(rig);
    let [forward, undo] = scripts(rig, state).await;
    let run = |script: &str| {
        if let Err(error) = rig.lab.edit(script) {
            panic!("{case}: {error}\n{script}");
        }
    };
    run(&forward);
    let again = rig.plan(state).await.report();
    assert_eq!(again.status, Status::NoChange, "{case}\n{}", lines(&again));
    run(&undo);
    assert_eq!(meaning(rig), before, "{case}\n{undo}");
}

#[tokio::test]
async fn the_script_reaches_any_state_and_its_undo_restores_the_router() {
    for_seeds(20, async |seed, mut rig| {
        let mut rng = Rng::with_seed(seed);
        rig.apply(&random_state(&mut rng)).await;
        there_and_back(&mut rig, &random_state(&mut rng), &format!("seed {seed}")).await;
    })
    .await;
}

#[tokio::test]
async fn the_examples_work_as_scripts() {
    let home = include_str!("../../examples/desired-state/home-router.yaml");
    let vlans = include_str!("../../examples/desired-state/home-vlans.yaml");
    for (name, state) in [("home", home), ("vlans", vlans)] {
        there_and_back(&mut Rig::new(factory("")).await, state, name).await;
    }
}

#[tokio::test]
async fn an_undo_brings_back_what_a_change_of_kind_has_dropped() {
    let mut rig = Rig::new(blank("/ip/dns/static: [{name: a.lan, address: 192.0.2.1}]")).await;
    let state = "/ip/dns/static: [{$was: {name: a.lan}, name: a.lan, type: CNAME, cname: b.lan}]";
    let [_, undo] = scripts(&mut rig, state).await;
    assert!(undo.contains(r#"address="192.0.2.1""#), "{undo}");
    there_and_back(&mut rig, state, "CNAME").await;
}

#[tokio::test]
async fn a_script_stops_at_a_row_that_is_gone() {
    let mut rig = Rig::new(blank("/ip/pool: [{name: a, ranges: 192.0.2.1}]")).await;
    let state =
        "prune: false\n/ip/pool: [{name: a, ranges: 192.0.2.2}, {name: b, ranges: 192.0.2.3}]";
    let [forward, _] = scripts(&mut rig, state).await;
    rig.lab.edit("/ip/pool/remove [find name=a]").unwrap();
    let error = rig.lab.edit(&forward).unwrap_err();
    assert!(
        error
            .message
            .contains("step 1: the router is not as the plan saw it")
    );
    assert_eq!(rig.lab.rows("/ip/pool"), []);
}

#[tokio::test]
async fn an_undo_stops_at_a_row_that_has_changed_and_takes_no_other_for_it() {
    const RULE: &str =
        "/ip/firewall/filter: [{chain: forward, action: drop, connection-state: new}]";
    let instead = |fields: &str| {
        format!(
            "/ip/firewall/filter/remove [find]; /ip/firewall/filter/add chain=forward action=drop {fields}"
        )
    };
    let cases = [
        (RULE, instead("src-address=10.0.0.9")),
        (RULE, instead("connection-state=invalid")),
        (RULE, instead("connection-state=new in-interface=ether2")),
        (RULE, instead("connection-state=new comment=quarantine")),
        (
            "/ip/pool: [{name: b, ranges: 192.0.2.2}]",
            "/ip/pool/set [find name=b] ranges=192.0.2.3".into(),
        ),
        (
            "/ip/pool: [{name: a, ranges: 192.0.2.2}]",
            "/ip/pool/set [find name=a] ranges=192.0.2.3".into(),
        ),
        (
            "/system/identity: {name: edge}",
            "/system/identity/set name=core".into(),
        ),
    ];
    for (state, edit) in cases {
        let mut rig = Rig::new(blank("/ip/pool: [{name: a, ranges: 192.0.2.1}]")).await;
        let [forward, undo] = scripts(&mut rig, &format!("prune: false\n{state}")).await;
        rig.lab.edit(&forward).unwrap();
        rig.lab.edit(&edit).unwrap();
        let edited = meaning(&rig);
        let error = rig.lab.edit(&undo).expect_err(&edit);
        assert!(error.message.contains("not as the plan saw it"), "{edit}");
        assert_eq!(meaning(&rig), edited, "{edit}");
    }
}

#[tokio::test]
async fn an_undo_passes_over_a_rule_that_was_added_beside_its_own() {
    let mut rig = Rig::new(blank("")).await;
    let state = "/ip/firewall/filter: [{chain: forward, action: drop, connection-state: new}]";
    let [forward, undo] = scripts(&mut rig, state).await;
    let other = "/ip/firewall/filter/add chain=forward action=drop src-address=10.0.0.9";
    for script in [&forward, other, &undo] {
        rig.lab.edit(script).unwrap();
    }
    let rules = rig.lab.rows("/ip/firewall/filter");
    assert_eq!((rules.len(), rules[0].str("src-address")), (1, "10.0.0.9"));
}

#[tokio::test]
async fn a_password_in_a_comment_is_in_no_script() {
    let rule = |port: u16, password: &str| {
        format!(
            "{{chain: forward, protocol: tcp, dst-port: {port}, comment: 'camera {port}, password: {password}'}}"
        )
    };
    let table = |rules: [String; 2]| format!("/ip/firewall/filter: [{}]", rules.join(", "));
    let seed = table([rule(1, "Gone-7x2q"), rule(2, "Stays-9k4w")]);
    let mut rig = Rig::new(blank(&seed)).await;
    let before = meaning(&rig);
    let state = table([rule(3, "Comes-5m8z"), rule(2, "Stays-9k4w")]);
    let state = format!("prune: true\n{state}");
    let [forward, undo] = scripts(&mut rig, &state).await;
    for password in ["Gone-7x2q", "Stays-9k4w", "Comes-5m8z"] {
        assert!(!forward.contains(password), "{forward}");
        assert!(!undo.contains(password), "{undo}");
    }

    let filled = |script: &str, password: &str| {
        script.replace(
            ":local secret1 \"\"",
            &format!(":local secret1 \"{password}\""),
        )
    };
    rig.lab.edit(&filled(&forward, "Comes-5m8z")).unwrap();
    assert_eq!(rig.plan(&state).await.report().status, Status::NoChange);
    rig.lab.edit(&filled(&undo, "Gone-7x2q")).unwrap();
    assert_eq!(meaning(&rig), before);
}

#[tokio::test]
async fn secrets_are_empty_variables_and_a_users_text_stays_text() {
    let mut rig = Rig::new(blank("/ppp/secret: [{name: ann, password: hush-old}]")).await;
    rig.restart(&[("PASSWORD", "hush-new"), ("TOKEN", "hush-token")]);
    let state = r#"prune: false
/ppp/secret: [{name: ann, password: {env: PASSWORD}}]
/ip/pool: [{name: "a\\", ranges: 192.0.2.1, comment: "\" } $[/system/reboot]\n/user/add"}]
/system/script: [{name: notify, source: ":put ${{ env('TOKEN') }}; :put done"}]"#;
    let [forward, undo] = scripts(&mut rig, state).await;
    assert_snapshot!(format!("{forward}\n{undo}"), @r#"
    # mikromcp: a plan. Run it once, on the router that it was made for.
    # It stops at the first error. No guard reverts it if it cuts you off.
    {
      # secret1: hidden part 1 of `source` of /system/script `notify`
      :local secret1 ""
      :if ([:len $secret1] = 0) do={ :error "secret1 is not filled in" }

      # secret2: `password` of /ppp/secret `ann`
      :local secret2 ""
      :if ([:len $secret2] = 0) do={ :error "secret2 is not filled in" }

      # 1. Create /ip/pool `a_`
      /ip/pool/add name="a\5C" ranges="192.0.2.1" comment="\22 \7D \24\5B/system/reboot\5D\0A/user/add"

      # 2. Create /system/script `notify`
      /system/script/add name="notify" source=(":put " . $secret1 . "\3B :put done")

      # 3. Update /ppp/secret `ann`
      {
        :local rows [/ppp/secret/find where name="ann"]
        :if ([:len $rows] != 1) do={ :error "step 3: the router is not as the plan saw it" }
        /ppp/secret/set [:pick $rows 0] password=$secret2
      }
    }

    # mikromcp: the undo of a plan. Run it once, after all of that plan has run.
    # It stops at the first error. No guard reverts it if it cuts you off.
    {
      # secret1: `password` of /ppp/secret `ann`
      :local secret1 ""
      :if ([:len $secret1] = 0) do={ :error "secret1 is not filled in" }

      # 1. Remove /ip/pool `a_`
      {
        :local rows [:toarray ""]
        :foreach row in=[/ip/pool/find where name="a\5C" and comment="\22 \7D \24\5B/system/reboot\5D\0A/user/add"] do={ :local v0 [:tostr [/ip/pool/get $row ranges]]; :if (([:len $v0] <= 9) and ([:typeof [:find $v0 "192.0.2.1"]] = "num")) do={ :set rows ($rows , $row) } }
        :if ([:len $rows] != 1) do={ :error "step 1: the router is not as the plan saw it" }
        /ip/pool/remove [:pick $rows 0]
      }

      # 2. Remove /system/script `notify`
      {
        :local rows [/system/script/find where name="notify" and !comment]
        :if ([:len $rows] != 1) do={ :error "step 2: the router is not as the plan saw it" }
        /system/script/remove [:pick $rows 0]
      }

      # 3. Update /ppp/secret `ann`
      {
        :local rows [/ppp/secret/find where name="ann"]
        :if ([:len $rows] != 1) do={ :error "step 3: the router is not as the plan saw it" }
        /ppp/secret/set [:pick $rows 0] password=$secret1
      }
    }
    "#);

    let before = meaning(&rig);
    let half_filled = forward.replace("secret1 \"\"", "secret1 \"hush-token\"");
    let error = rig.lab.edit(&half_filled).unwrap_err();
    assert!(error.message.contains("secret2 is not filled in"));
    assert_eq!(meaning(&rig), before);
    let filled = half_filled.replace("secret2 \"\"", "secret2 \"hush-new\"");
    rig.lab.edit(&filled).unwrap();
    assert_eq!(rig.plan(state).await.report().status, Status::NoChange);
    let filled = undo.replace("secret1 \"\"", "secret1 \"hush-old\"");
    rig.lab.edit(&filled).unwrap();
    assert_eq!(meaning(&rig), before);
}
