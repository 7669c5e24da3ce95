//! Changes whose every order of steps passes through a cut run as one script on the router, under the guard.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use insta::assert_snapshot;
use mikromcp::config::Transport;
use mikromcp::engine::GuardMode;
use mikromcp::error::Code;
use mikromcp::lab::{self, Arrival, Command, DeviceMode, Dump, Effect, Fault, Service, Version};
use mikromcp::report::{Report, State, Status};

use super::rig::{Rig, TRANSPORTS, factory, kill_at, lines, meaning};

const VLANS: &str = include_str!("../../examples/desired-state/home-vlans.yaml");

/// The address is a new row here, and the old one is pruned.
const VLAN_BY_PRUNING: &str = "prune: false
/interface/bridge: [{name: bridge, vlan-filtering: yes, pvid: 1, frame-types: admit-all}]
/interface/bridge/port: [{interface: ether2, bridge: bridge, pvid: 10}]
/interface/bridge/vlan: [{bridge: bridge, vlan-ids: 10, tagged: bridge, untagged: ether2}]
/interface/vlan: [{name: home, interface: bridge, vlan-id: 10}]
/interface/list/member: {prune: true, scope: {list: LAN}, rows: [{list: LAN, interface: home}]}
/ip/address: {prune: true, rows: [{address: 192.168.88.1/24, interface: home}]}";

const BOND: &str = "prune: false
/interface/bonding: [{name: bond1, slaves: [ether2, ether3], mode: active-backup}]
/interface/bridge/port:
  - {interface: ether2, $absent: true}
  - {interface: ether3, $absent: true}
  - {interface: bond1, bridge: bridge}";

const OTHER_BRIDGE: &str = "prune: false
/interface/bridge: [{name: lan}]
/interface/bridge/port: [{interface: ether2, bridge: lan}]
/interface/list/member: [{list: LAN, interface: lan}]
/ip/address: {prune: true, rows: [{address: 192.168.88.1/24, interface: lan}]}
/ip/dhcp-server: [{name: defconf, interface: lan}]";

const MOVES: [&str; 4] = [VLANS, VLAN_BY_PRUNING, BOND, OTHER_BRIDGE];

/// The steps of the cut-over, and then the codes of the warnings.
fn cut_over(report: &Report) -> String {
    let steps = report.plan.steps.iter().filter(|step| step.is_cut_over());
    let mut lines: Vec<String> = steps.map(|step| format!("{step:?}")).collect();
    lines.extend(report.all_warnings().map(|it| it.code.to_string()));
    lines.join("\n")
}

fn is_cut_over(request: &Command) -> bool {
    request.arguments.str("script").starts_with(":local done")
}

fn scripts_sent(rig: &Rig) -> usize {
    let requests = rig.lab.requests();
    requests.iter().filter(|it| is_cut_over(it)).count()
}

/// Applies and rolls back, with no flag. Returns both cut-overs.
async fn there_and_back(transport: Transport, options: lab::Options, state: &str) -> String {
    let rig = Rig::over(transport, options).await;
    let before = meaning(&rig);
    let report = rig.apply(state).await;
    assert_eq!(scripts_sent(&rig), 1, "{}", lines(&report));
    let undone = rig.rollback(report.journal_id.as_ref().unwrap()).await;
    assert_eq!(undone.status, Status::Applied, "{}", lines(&undone));
    assert_eq!(meaning(&rig), before);
    rig.assert_tidy();
    format!("{}\n-- back\n{}\n", cut_over(&report), cut_over(&undone))
}

#[tokio::test]
async fn the_fewest_steps_that_span_the_cut_are_one_script_there_and_back() {
    let moves = MOVES.into_iter().zip(TRANSPORTS.into_iter().cycle());
    let runs = moves.map(|(state, transport)| there_and_back(transport, factory(""), state));
    assert_snapshot!(futures_util::future::join_all(runs).await.join("\n"), @r"
    Update /interface/list/member `bridge in LAN`
    Update /ip/address `192.168.88.1/24 on bridge`
    Update /interface/bridge `bridge`
    -- back
    Update /interface/bridge `bridge`
    Update /ip/address `192.168.88.1/24 on home`
    Update /interface/list/member `home in LAN`

    Create /ip/address `192.168.88.1/24 on home`
    Remove /ip/address `192.168.88.1/24 on bridge`
    Update /interface/bridge `bridge`
    SUSPICIOUS_ADDRESS
    -- back
    Create /ip/address `192.168.88.1/24 on bridge`
    Update /interface/bridge `bridge`
    Remove /ip/address `192.168.88.1/24 on home`

    Remove /interface/bridge/port `ether2`
    Create /interface/bonding `bond1`
    Create /interface/bridge/port `bond1`
    LOCKOUT_POSSIBLE
    -- back
    Remove /interface/bridge/port `bond1`
    Remove /interface/bonding `bond1`
    Create /interface/bridge/port `ether3`
    Create /interface/bridge/port `ether2`
    LOCKOUT_POSSIBLE

    Create /ip/address `192.168.88.1/24 on lan`
    Update /interface/bridge/port `ether2`
    Remove /ip/address `192.168.88.1/24 on bridge`
    -- back
    Create /ip/address `192.168.88.1/24 on bridge`
    Update /interface/bridge/port `ether2`
    Remove /ip/address `192.168.88.1/24 on lan`
    ");
}

#[tokio::test]
async fn a_cut_over_works_where_the_router_does_not_show_our_port() {
    let options = lab::Options {
        learns_client: false,
        ..factory("")
    };
    let runs = MOVES.map(|state| there_and_back(Transport::Api, options.clone(), state));
    for cut_overs in futures_util::future::join_all(runs).await {
        assert!(cut_overs.contains("LOCKOUT_POSSIBLE"), "{cut_overs}");
    }
}

#[tokio::test]
async fn a_release_that_returns_no_output_runs_it_as_a_job() {
    let options = lab::Options {
        version: Version::new(7, 7),
        ..factory("")
    };
    there_and_back(Transport::Api, options, OTHER_BRIDGE).await;
}

#[tokio::test]
async fn without_a_guard_a_cut_over_must_be_allowed() {
    let mut rig = Rig::new(factory("")).await;
    rig.planning.guard = GuardMode::Off;
    let refusal = rig.try_apply(BOND).await.failure().unwrap();
    assert_eq!(refusal.code, Code::Lockout);
    assert_snapshot!(refusal.message, @"/interface/bridge/port `ether2` would cut off this connection until the rest of its cut-over has run: address 192.168.88.1 is on `bridge`, but we come in through `ether2`");
    rig.planning.allow_lockout = true;
    rig.apply(BOND).await;

    let rig = Rig::new(lab::Options {
        device_mode: DeviceMode::Home,
        ..factory("")
    })
    .await;
    let refusal = rig.try_apply(VLANS).await.failure().unwrap();
    assert_eq!(refusal.code, Code::Lockout);
}

#[tokio::test]
async fn an_end_that_keeps_us_out_is_no_cut_over() {
    let rig = Rig::new(factory("")).await;
    let wrong_port = VLAN_BY_PRUNING.replace("pvid: 10", "pvid: 11");
    let report = rig.try_apply(&wrong_port).await;
    assert_eq!(report.failure().unwrap().code, Code::Lockout);
    assert!(!report.plan.steps.iter().any(|step| step.is_cut_over()));
}

#[tokio::test]
async fn a_secret_stays_out_of_the_script_or_there_is_none() {
    let mut rig = Rig::new(factory("")).await;
    rig.restart(&[("NOTE", "hush-hush")]);
    let needed = BOND.replace("mode: active-backup", "comment: {env: NOTE}");
    let refusal = rig.try_apply(&needed).await.failure().unwrap();
    assert_eq!(refusal.code, Code::Lockout);
    assert_snapshot!(refusal.message, @"/interface/bridge/port `ether2` would cut off this connection: address 192.168.88.1 is on `bridge`, but we come in through `ether2`; later steps mend that, but are no cut-over, since one of them writes a secret to /interface/bonding");

    let client =
        "/interface/pppoe-client: [{name: isp, interface: bond1, user: u, password: {env: NOTE}}]";
    rig.apply(&format!("{BOND}\n{client}")).await;
    assert_eq!(scripts_sent(&rig), 1);
    for request in rig.lab.requests() {
        assert!(!request.arguments.str("script").contains("hush"));
    }
}

#[tokio::test]
async fn a_cut_over_is_followed_to_a_new_address() {
    let mut rig = Rig::over(Transport::Api, factory("")).await;
    let moved = Arrival {
        local: "192.168.88.2".parse().unwrap(),
        ..rig.lab.arrival()
    };
    let port = rig.lab.open(moved, Service::Api, 8728).await.unwrap();
    let state = VLANS.replace("192.168.88.1/24, interface", "192.168.88.2/24, interface");
    assert_eq!(
        rig.try_apply(&state).await.failure().unwrap().code,
        Code::Lockout
    );
    rig.planning.reconnect = Some(("127.0.0.1".into(), Some(port)));
    let report = rig.try_apply(&state).await;
    assert_eq!(report.status, Status::Applied, "{}", lines(&report));
    assert_eq!(scripts_sent(&rig), 1);
    rig.assert_tidy();
}

#[tokio::test]
async fn a_cut_over_that_does_not_let_us_back_in_is_reverted() {
    // The router does not show that we are on ether4, which becomes the port of the guests.
    let mut rig = Rig::new(lab::Options {
        learns_client: false,
        ..factory("")
    })
    .await;
    rig.lab.plug(Arrival {
        port: "ether4".into(),
        ..rig.lab.arrival()
    });
    rig.applying.guard_timeout = Duration::from_secs(4);
    let before = meaning(&rig);
    let report = rig.try_apply(VLANS).await;
    assert_eq!(report.status, Status::RolledBack, "{}", lines(&report));
    assert_eq!(report.failure().unwrap().code, Code::AccessLost);
    assert_eq!(meaning(&rig), before);
}

/// What disturbs one apply.
#[derive(Debug, Clone)]
enum Trouble {
    KillAt(u64),
    /// The router refuses the write with this number in this menu, inside a script or not.
    Refusal(String, u64),
    /// The script with this number, which is the cut-over, meets this.
    AtCutOver(u64, Effect),
}

struct Run {
    state: &'static str,
    transport: Transport,
    trouble: Trouble,
    target: Dump,
}

/// Every trouble for one move, found by applying it once.
async fn runs_of(state: &'static str, transport: Transport) -> Vec<Run> {
    let rig = Rig::over(transport, factory("")).await;
    let report = rig.try_apply(state).await;
    let requests = rig.lab.requests();
    let mut troubles: Vec<Trouble> = (1..=requests.len() as u64).map(Trouble::KillAt).collect();
    let steps = &report.plan.steps;
    for (index, step) in steps.iter().enumerate().filter(|it| it.1.is_cut_over()) {
        let menus = steps[..=index].iter().map(|earlier| earlier.menu_path());
        let nth = menus.filter(|menu| *menu == step.menu_path()).count();
        troubles.push(Trouble::Refusal(step.menu_path().into(), nth as u64));
    }
    let mut scripts = requests.iter().filter(|request| request.verb == "execute");
    let number = scripts.position(is_cut_over).unwrap() as u64 + 1;
    for effect in [Effect::DropBefore, Effect::DropAfter, Effect::Garbage] {
        troubles.push(Trouble::AtCutOver(number, effect));
    }
    let run = |trouble| Run {
        state,
        transport,
        trouble,
        target: meaning(&rig),
    };
    troubles.into_iter().map(run).collect()
}

impl Run {
    async fn check(self) {
        let rig = Rig::over(self.transport, factory("")).await;
        let before = meaning(&rig);
        let applying = rig.try_apply(self.state);
        let report = match &self.trouble {
            Trouble::KillAt(nth) => {
                kill_at(&rig, Fault::new(Effect::Pass).nth(*nth), applying).await
            }
            Trouble::Refusal(menu, nth) => {
                let refusal = Fault::new(Effect::Refuse("failure: no".into()));
                rig.lab.inject(refusal.menu(menu).writes().nth(*nth));
                Some(applying.await)
            }
            Trouble::AtCutOver(nth, effect) => {
                rig.lab
                    .inject(Fault::new(effect.clone()).verb("execute").nth(*nth));
                Some(applying.await)
            }
        };
        let shown = report.as_ref().map(lines).unwrap_or_default();
        let case = format!("{:?} over {:?}\n{shown}", self.trouble, self.transport);
        rig.lab.advance(rig.applying.guard_timeout * 2);
        assert!(rig.lab.is_reachable(Service::Www), "unreachable: {case}");
        assert!(scripts_sent(&rig) <= 1, "sent twice: {case}");
        rig.assert_tidy();
        let now = meaning(&rig);
        let Some(report) = report else {
            return assert!(now == before || now == self.target, "half is left: {case}");
        };
        let has_run = matches!(
            self.trouble,
            Trouble::KillAt(_) | Trouble::AtCutOver(_, Effect::DropAfter | Effect::Garbage)
        );
        if has_run {
            assert!(report.is_success() && now == self.target, "{case}");
        } else {
            assert!(
                report.status == Status::RolledBack && now == before,
                "{case}"
            );
        }
        if let Trouble::Refusal(menu, _) = &self.trouble {
            let mut steps = report.plan.steps.iter().zip(&report.outcomes);
            let (step, outcome) = steps.find(|it| it.1.state == State::Failed).expect(&case);
            assert!(step.is_cut_over() && step.menu_path() == menu, "{case}");
            let error = outcome.error.as_ref().unwrap();
            assert!(error.message.contains("failure: no"), "{case}");
        }
    }
}

async fn sweep(runs: Vec<Run>) {
    println!("{} runs", runs.len());
    stream::iter(runs).for_each_concurrent(12, Run::check).await;
}

#[tokio::test]
async fn a_disturbed_cut_over_ends_as_planned_or_as_it_was() {
    let mut runs = runs_of(BOND, Transport::Api).await;
    runs.extend(runs_of(VLAN_BY_PRUNING, Transport::Rest).await);
    runs.retain(|run| !matches!(run.trouble, Trouble::KillAt(nth) if nth % 12 != 0));
    sweep(runs).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "takes a minute"]
async fn every_disturbance_of_every_cut_over() {
    for state in MOVES {
        for transport in TRANSPORTS {
            sweep(runs_of(state, transport).await).await;
        }
    }
}
