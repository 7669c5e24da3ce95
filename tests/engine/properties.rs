//! For random pairs of states: apply converges, spares what it does not own, moves the fewest
//! rules, and can be taken back by a rollback or by the guard. `SEEDS=5000` tries more.

use fastrand::Rng;
use futures_util::{StreamExt, stream};
use mikromcp::engine::GuardMode;
use mikromcp::lab::{self, Effect, Fault, Version};

use super::rig::{Rig, TRANSPORTS, blank, kill_at, lines, meaning};

pub async fn for_seeds(usual: u64, check: impl AsyncFn(u64, Rig)) {
    for_seeds_on(Version::CATALOG, usual, check).await;
}

async fn for_seeds_on(version: Version, usual: u64, check: impl AsyncFn(u64, Rig)) {
    let count = std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap());
    let run = async |seed: u64| {
        let mut rig = Rig::over(
            TRANSPORTS[seed as usize % 2],
            lab::Options {
                reorder: Some(seed),
                version,
                ..blank(FOREIGN)
            },
        )
        .await;
        rig.planning.allow_mass_removal = true;
        check(seed, rig).await;
    };
    // Seeds that once failed stay.
    stream::iter((0..count).chain([568]))
        .for_each_concurrent(12, run)
        .await;
}

const FOREIGN: &str = "
/ip/firewall/filter: [{chain: forward, action: log, comment: theirs 1}, {chain: output, action: log, comment: theirs 2}]
/ip/firewall/address-list: [{list: theirs, address: 198.18.0.1}]";

fn some<T: Clone>(rng: &mut Rng, items: &[T]) -> Vec<T> {
    let mut chosen = Vec::new();
    for item in items {
        if rng.u8(..10) < 7 {
            chosen.push(item.clone());
        }
    }
    rng.shuffle(&mut chosen);
    chosen
}

/// Filter rules in two chains, of which some are identical and some name one of `vlans`.
fn random_rules(rng: &mut Rng, vlans: &[(&str, u8)]) -> Vec<String> {
    let mut rules = Vec::new();
    for number in some(rng, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 12, 12]) {
        let chain = ["forward", "custom"][if number < 4 {
            rng.usize(..2)
        } else {
            number % 2
        }];
        let comment = if number < 5 {
            format!(", comment: rule {number}")
        } else {
            String::new()
        };
        let interface = match rng.choice(vlans) {
            Some((name, _)) if number < 8 && rng.bool() => format!(", in-interface: {name}"),
            _ => String::new(),
        };
        let disabled = if rng.u8(..8) == 0 {
            ", disabled: yes"
        } else {
            ""
        };
        rules.push(format!(
            "{{chain: {chain}, action: drop, protocol: tcp, dst-port: {number}{comment}{interface}{disabled}}}"
        ));
    }
    rules
}

pub fn random_state(rng: &mut Rng) -> String {
    let vlans: Vec<(&str, u8)> = some(rng, &["a", "b", "c", "d"])
        .into_iter()
        .zip(some(rng, &[10, 20, 30, 40, 50]))
        .collect();
    let hosts: Vec<(u8, u8)> = some(rng, &[1, 2, 3, 4])
        .into_iter()
        .zip(some(rng, &[11, 12, 13, 14, 15]))
        .collect();
    let [uplink, spare] = if rng.bool() {
        ["up", "spare"]
    } else {
        ["spare", "up"]
    };
    let rules = random_rules(rng, &vlans);
    let each = |row: &dyn Fn(&str, u8) -> String| {
        vlans
            .iter()
            .map(|(name, id)| row(name, *id))
            .collect::<Vec<_>>()
            .join(", ")
    };
    format!(
        "prune: true
/system/identity: {{name: r{}}}
/ip/firewall/filter: {{ignore: [{{comment: 'theirs*'}}], rows: [{}]}}
/ip/dhcp-server: [{}]
/ip/address: [{}]
/ip/pool: [{}]
/interface/vlan: [{}]
/interface/ethernet: [{{default-name: ether4, name: {uplink}}}, {{default-name: ether5, name: {spare}}}]
/ip/dhcp-server/lease: [{}]
/ip/firewall/address-list: {{scope: {{list: ours}}, rows: [{}]}}",
        rng.u8(..3),
        rules.join(", "),
        each(&|name, id| format!("{{name: s{id}, interface: {name}, address-pool: {name}}}")),
        each(&|name, id| format!("{{address: 10.1.{id}.1/24, interface: {name}}}")),
        each(&|name, id| format!("{{name: {name}, ranges: 10.1.{id}.10-10.1.{id}.99}}")),
        each(&|name, id| format!("{{name: {name}, interface: up, vlan-id: {id}}}")),
        hosts
            .iter()
            .map(|(mac, host)| format!("{{mac-address: '00:00:5E:00:53:0{mac}', address: 10.1.0.{host}}}"))
            .collect::<Vec<_>>()
            .join(", "),
        some(rng, &(1..25).collect::<Vec<_>>())
            .iter()
            .map(|host| format!("{{list: ours, address: 198.18.0.{host}}}"))
            .collect::<Vec<_>>()
            .join(", "),
    )
}

#[tokio::test]
async fn any_state_is_reached_from_any_other_and_rolled_back() {
    for_seeds(40, async |seed, rig| {
        let mut rng = Rng::with_seed(seed);
        let theirs = |rig: &Rig| {
            ["/ip/firewall/filter", "/ip/firewall/address-list"].map(|menu| {
                rig.lab
                    .rows(menu)
                    .into_iter()
                    .filter(|row| {
                        row.iter()
                            .any(|(_, text)| text.lossy().starts_with("theirs"))
                    })
                    .collect::<Vec<_>>()
            })
        };
        let unowned = theirs(&rig);
        rig.apply(&random_state(&mut rng)).await;
        let before = meaning(&rig);
        let report = rig.apply(&random_state(&mut rng)).await;
        assert_eq!(theirs(&rig), unowned, "seed {seed}");
        let undone = rig.rollback(report.journal_id.as_ref().unwrap()).await;
        assert!(
            undone.is_success() && meaning(&rig) == before,
            "seed {seed}\n{}\n{}",
            lines(&report),
            lines(&undone)
        );
    })
    .await;
}

#[tokio::test]
async fn the_guard_alone_reverts_any_part_of_an_apply() {
    // This release takes each step as a request of its own, so a kill can fall between any two.
    for_seeds_on(Version::new(7, 7), 40, async |seed, mut rig| {
        let mut rng = Rng::with_seed(seed);
        rig.apply(&random_state(&mut rng)).await;
        let before = meaning(&rig);
        rig.planning.guard = GuardMode::Always;
        let planned = rig.plan(&random_state(&mut rng)).await;
        // The first three writes are the lock, the guard and its `:parse`. A large guard takes more.
        let stop = rng.u64(4..4 + planned.plan.steps.len() as u64 / 2);
        kill_at(
            &rig,
            Fault::new(Effect::Pass).writes().nth(stop),
            rig.engine.apply(&planned, &rig.applying),
        )
        .await;
        rig.lab.advance(rig.applying.guard_timeout);
        rig.assert_tidy();
        let after = meaning(&rig);
        for (menu, rows) in &before {
            assert_eq!(
                after.get(menu),
                Some(rows),
                "seed {seed}, write {stop}\n{}",
                lines(&planned.report())
            );
        }
        assert_eq!(after.len(), before.len());
    })
    .await;
}

fn longest_common_run(a: &[u8], b: &[u8]) -> usize {
    let mut lengths = vec![vec![0; b.len() + 1]; a.len() + 1];
    for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
        lengths[i + 1][j + 1] = if a[i] == b[j] {
            lengths[i][j] + 1
        } else {
            lengths[i][j + 1].max(lengths[i + 1][j])
        };
    }
    lengths[a.len()][b.len()]
}

#[tokio::test]
async fn moves_are_the_fewest_even_among_identical_rules() {
    for_seeds(40, async |seed, rig| {
        let mut rng = Rng::with_seed(seed);
        let ports = if seed % 2 == 0 {
            (1..30).collect()
        } else {
            (1..30).map(|port| port % 6).collect::<Vec<u8>>()
        };
        let (old, new) = (some(&mut rng, &ports), some(&mut rng, &ports));
        let state = |ports: &[u8]| {
            format!(
                "prune: true\n/ip/firewall/nat: [{}]",
                ports
                    .iter()
                    .map(|port| format!("{{chain: srcnat, protocol: udp, dst-port: {port}}}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
        };
        rig.apply(&state(&old)).await;
        let summary = rig.apply(&state(&new)).await.plan.summary();
        let count = |ports: &[u8], port| ports.iter().filter(|other| **other == port).count();
        let shared: usize = (0..30)
            .map(|port| count(&old, port).min(count(&new, port)))
            .sum();
        assert_eq!(
            (
                summary.steps.create,
                summary.steps.remove,
                summary.steps.moves
            ),
            (
                new.len() - shared,
                old.len() - shared,
                shared - longest_common_run(&old, &new)
            ),
            "seed {seed}"
        );
        assert_eq!(
            rig.column("/ip/firewall/nat", "dst-port"),
            new.iter().map(u8::to_string).collect::<Vec<_>>()
        );
    })
    .await;
}
