//! Applies that are stopped from outside, and what later commands say of the guards that they leave.
#![cfg(unix)]

use std::process::{Child, Command};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use mikromcp::config::Transport;
use mikromcp::lab::{DeviceMode, Effect, Fault, Lab, Options};

use crate::common::{World, blank, signal};

const STATE: &str = "/ip/pool: [{name: a, ranges: 192.0.2.1}]
/ip/dhcp-server: [{name: a, interface: ether2, address-pool: a}]";

fn world(options: Options) -> (World, Arc<Lab>) {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Api, options);
    world.write("state.yaml", STATE);
    (world, lab)
}

/// Starts `command`, and sends it `signals` while the router holds back its answer to a write to `menu`.
fn signalled(mut command: Command, lab: &Lab, menu: &str, signals: &'static [&str]) -> Child {
    let (sender, process) = mpsc::channel();
    let process = std::sync::Mutex::new(process);
    lab.inject(
        Fault::new(Effect::Delay(Duration::from_millis(300)))
            .menu(menu)
            .writes()
            .hook(move |_| {
                let process = process.lock().unwrap().recv().unwrap();
                for name in signals {
                    signal(process, name);
                    std::thread::sleep(Duration::from_millis(100));
                }
            }),
    );
    let child = command.spawn().unwrap();
    sender.send(child.id()).unwrap();
    child
}

#[test]
fn a_hangup_or_a_cancelled_job_undoes_even_with_nowhere_to_write() {
    for signals in [&["HUP"][..], &["HUP", "HUP"], &["INT", "TERM"]] {
        let (world, lab) = world(blank());
        let before = lab.dump();
        let mut command = world.command("apply state.yaml --yes");
        // Writes to a terminal that has gone fail with an I/O error, not with a broken pipe.
        if cfg!(target_os = "linux") {
            command.stderr(
                std::fs::File::options()
                    .write(true)
                    .open("/dev/full")
                    .unwrap(),
            );
        }
        let mut child = signalled(command, &lab, "/ip/pool", signals);
        drop(child.stdout.take());
        world.wait(child).expect(1);
        assert_eq!(lab.dump(), before, "{signals:?}");
        assert_eq!(
            world.run("history --format json").json()["applies"][0]["status"],
            "rolled_back"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let (world, lab) = world(blank());
    let plain = world.command("apply state.yaml --yes");
    let mut command = Command::new("/usr/bin/nohup");
    command
        .arg(plain.get_program())
        .args(plain.get_args())
        .current_dir(world.path(""))
        .env_clear();
    command.envs(
        plain
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped());
    world
        .wait(signalled(command, &lab, "/ip/pool", &["HUP"]))
        .expect(0);
    assert_eq!(lab.rows("/ip/dhcp-server").len(), 1);
}

/// A router that has all of the state, and the guard of the apply that was killed at its last write.
fn with_a_dead_guard(device_mode: DeviceMode) -> (World, Arc<Lab>) {
    let (world, lab) = world(Options {
        device_mode,
        ..blank()
    });
    let command = world.command("apply state.yaml --yes --guard always");
    world.wait(signalled(command, &lab, "/ip/dhcp-server", &["KILL"]));
    while lab.rows("/ip/dhcp-server").is_empty() {
        std::thread::sleep(Duration::from_millis(20));
    }
    (world, lab)
}

#[test]
fn drift_and_doctor_report_a_pending_guard() {
    for device_mode in [DeviceMode::Advanced, DeviceMode::Home] {
        let (world, lab) = with_a_dead_guard(device_mode);
        assert!(
            world
                .run("drift state.yaml")
                .expect(2)
                .stdout
                .contains("guard pending")
        );
        let json = world.run("drift state.yaml --format json").expect(2).json();
        assert_eq!(json["routers"][0]["warnings"][0]["code"], "GUARD_PENDING");
        let is_reported = || {
            world
                .run("doctor")
                .stdout
                .contains("has armed the guard and not confirmed it")
        };
        assert!(is_reported());
        lab.advance(Duration::from_secs(130));
        assert!(!is_reported());
    }
}

#[test]
fn a_cancelled_background_guard_is_reported_with_the_way_to_do_its_work() {
    let (world, lab) = with_a_dead_guard(DeviceMode::Home);
    let history = world.run("history --format json").json();
    let rollback = format!(
        "rollback {}",
        history["applies"][0]["journalId"].as_str().unwrap()
    );
    let next = world.run("apply state.yaml --yes").expect(0);
    assert!(
        next.stderr.contains("was cancelled") && next.stderr.contains(&rollback),
        "{next}"
    );
    world.run(&format!("{rollback} --yes")).expect(0);
    assert_eq!(lab.rows("/ip/pool"), []);
}

#[test]
fn a_rollback_does_not_end_while_the_guard_of_a_killed_one_is_pending() {
    let (world, lab) = world(blank());
    let applied = world
        .run("apply state.yaml --yes --format json")
        .expect(0)
        .json();
    let rollback = format!(
        "rollback {} --yes",
        applied["routers"][0]["journalId"].as_str().unwrap()
    );
    world.wait(signalled(
        world.command(&format!("{rollback} --guard always")),
        &lab,
        "/ip/pool",
        &["KILL"],
    ));
    while !lab.rows("/ip/pool").is_empty() {
        std::thread::sleep(Duration::from_millis(20));
    }
    world.run(&rollback).expect(0);
    lab.advance(Duration::from_secs(600));
    assert_eq!(lab.rows("/ip/pool"), []);
}
