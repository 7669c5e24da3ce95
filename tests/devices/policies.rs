//! What our RouterOS user may do, and how it logs in.

use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::lab::Options;

use crate::common::World;
use crate::engine::rig::{Rig, blank};

/// Scripts that `admin` made with every policy, before it was moved to a group with fewer.
fn narrowed(policies: &str) -> Options {
    blank(&format!(
        "/system/script: [{{name: backup, source: ':put 1'}}, {{name: old, source: ':put 2'}}]
/system/scheduler: [{{name: nightly, interval: 1d, on-event: backup}}]
/user/group: [{{name: narrow, policy: '{policies}'}}]
/user: [{{name: root, group: full}}, {{name: admin, group: narrow}}]"
    ))
}

const WRITER: &str = "read,write,policy,test,sensitive,api,rest-api";
const CHANGES: &str = "prune: false
/system/script:
  - {name: backup, source: ':put 3'}
  - {name: restart, source: ':put 4', policy: [read, reboot]}
  - {name: plain, source: ':put 5'}
  - {name: old, $absent: true}
/system/scheduler: [{name: nightly, disabled: yes}]";

#[tokio::test]
async fn a_script_with_policies_that_we_lack_is_foreseen_to_be_refused() {
    let rig = Rig::new(narrowed(WRITER)).await;
    assert_snapshot!(rig.preview(CHANGES).await, @"
    would_fail
    Create /system/script `restart`
    Create /system/script `plain`
    Update /system/scheduler `nightly` disabled: no -> yes;
    Update /system/script `backup` source: :put 1 -> :put 3;
    Remove /system/script `old`
    MISSING_POLICY: /system/script `restart` would have policies that our user lacks, so RouterOS would refuse it: `reboot` | Add them to our user's group, or leave them out of its `policy`.
    MISSING_POLICY: /system/scheduler `nightly` has policies that our user lacks, so RouterOS would refuse it: `ftp`, `reboot`, `password`, `sniff`, `romon` | Add them to our user's group, or have a user that holds them narrow its `policy`.
    MISSING_POLICY: /system/script `backup` has policies that our user lacks, so RouterOS would refuse it: `ftp`, `reboot`, `password`, `sniff`, `romon` | Add them to our user's group, or have a user that holds them narrow its `policy`.
    warning IRREVERSIBLE: /system/script `old` has policies that our user lacks, so it could not be added again | `mikromcp doctor` prints the command that grants it.
    ");
    rig.apply("prune: false\n/system/script: [{name: plain, source: ':put 5'}, {name: old, $absent: true}]").await;
    rig.apply("prune: false\n/system/script: [{name: plain, source: ':put 6'}]")
        .await;

    let reader = Rig::new(narrowed("read,sensitive,api,rest-api")).await;
    assert!(!reader.preview(CHANGES).await.contains("MISSING_POLICY"));
}

#[tokio::test]
async fn the_lab_refuses_such_a_script_as_a_device_does() {
    let rig = Rig::new(narrowed(
        "read,write,policy,test,sensitive,api,rest-api,ftp,reboot,password,sniff,romon",
    ))
    .await;
    let state = "prune: false\n/system/script: [{name: backup, source: ':put 3'}]";
    let planned = rig
        .engine
        .plan_state("edge", &rig.files(state), &rig.planning)
        .await
        .unwrap();
    rig.lab
        .edit("/user/group/set narrow policy=!romon")
        .unwrap();
    let report = rig.engine.apply(&planned, &rig.applying).await;
    assert!(crate::engine::rig::lines(&report).contains("does not allow to edit this script"));
}

#[test]
fn doctor_names_the_policies_that_scripts_need() {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, narrowed(WRITER));
    let policies = |world: &World| {
        let found = world.run("doctor --format json").json();
        found["routers"][0]["checks"][4].to_string()
    };
    assert_snapshot!(policies(&world), @r#"{"check":"policies","status":"warning","message":"group `narrow` lacks `ftp`, `password`, `reboot`, `romon`, `sniff`, so 3 of the router's scripts and scheduler entries cannot be changed","commands":["/user group set \"narrow\" policy=read,write,policy,test,sensitive,api,rest-api,ftp,password,reboot,romon,sniff"]}"#);
    lab.edit("/system/script/remove [find]; /system/scheduler/remove [find]")
        .unwrap();
    assert_snapshot!(policies(&world), @r#"{"check":"policies","status":"ok","message":"group `narrow` will do, except for a script or scheduler entry with `ftp`, `reboot`, `password`, `sniff`, `romon`, which those that `admin` makes have"}"#);
}

#[test]
fn an_empty_password_works_with_a_warning() {
    let mut world = World::new();
    let options = Options {
        password: String::new(),
        ..blank("")
    };
    world.router("edge", Transport::Rest, options);
    world.env("LAB_PASS", "");
    world.write("state.yaml", "/system/identity: {name: fresh}");
    let ran = world.run("apply state.yaml --yes").expect(0);
    assert!(ran.to_string().contains("the password is empty"), "{ran}");
    assert!(
        world
            .run("doctor")
            .stdout
            .contains("with an empty password")
    );
}
