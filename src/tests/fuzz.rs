//! Damaged files never panic or hang anything that reads them, and what is made of them can be read again.
//!
//! `FUZZ_SECONDS=600 cargo test --release fuzz:: -- --nocapture` goes on from the seeded cases for that long.

use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;

use crate::desired::{Files, Subject, show};
use crate::plan::{self, Goal, Snapshot};
use crate::{export, import, yaml};

const EXPORT: &str = include_str!("../../tests/fixtures/home.rsc");
const STATES: [&str; 4] = [
    include_str!("../../examples/desired-state/home-router.yaml"),
    include_str!("../../examples/desired-state/bgp-edge.yaml"),
    include_str!("../../examples/desired-state/vlan-switch.yaml"),
    r#"
vars: {net: 10.0.0.0/16, ids: &ids [1, 2], gw: "${{ net | subnet(24, ids[0] + 1) | host(-2) }}"}
/ip/dns: {servers: "${{ [gw, gw | replace('.', '')[:3]] | unique | join(',') }}"}
/ppp/secret:
  - {name: "é${{ '%02d' | format(item) ~ gw[1:] }}", comment: {hex: C4EE}, password: "a\"b", $each: *ids, $if: 0 < item <= 2}
  - {name: old*, $absent: true}
/ip/pool: [{name: "${{ range(3) | sort(reverse=true) | map('abs') | sum * 2 // 4 }}", ranges: 10.0.0.1-10.0.0.9, $was: {name: [a, "b*"]}}]
---
/ip/firewall/filter:
  scope: {chain: [input]}
  rows:
    - <<: {chain: input}
      in-interface-list: !LAN
      $after: {protocol: icmp}
      comment: |
        two
        lines
"#,
];

fn damaged(rng: &mut Rng, text: &str) -> Vec<u8> {
    const PIECES: &str = "\n \t\r#:-,'\"\\$|!*&[]{}()=;%<>~/.?0é\u{a0}\u{feff}\u{2028}\u{1F600}";
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..rng.usize(1..6) {
        let span = |rng: &mut Rng, longest: usize| {
            let start = rng.usize(..=bytes.len());
            start..bytes.len().min(start + rng.usize(..longest))
        };
        let (place, copied) = (span(rng, 8), span(rng, 80));
        let new = match rng.u8(..5) {
            0 => vec![rng.u8(..)],
            1 => bytes[copied].to_vec(),
            2 => rng
                .u128(..)
                .to_string()
                .as_bytes()
                .iter()
                .take(rng.usize(1..40))
                .copied()
                .collect(),
            _ => rng
                .choice(PIECES.chars().collect::<Vec<_>>())
                .unwrap()
                .to_string()
                .repeat(rng.usize(1..3))
                .into_bytes(),
        };
        bytes.splice(place, new);
    }
    bytes
}

/// `read` says whether it took the input. Both outcomes must occur, or the damage is too heavy or too light.
fn fuzz(texts: &[&str], read: impl Fn(&[u8]) -> bool) {
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (started, mut taken, mut seed) = (Instant::now(), 0, 0);
    while seed < 400 || started.elapsed().as_secs() < seconds {
        let bytes = damaged(
            &mut Rng::with_seed(seed),
            texts[seed as usize % texts.len()],
        );
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&bytes)));
        taken += u64::from(
            outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{}", String::from_utf8_lossy(&bytes))),
        );
        seed += 1;
    }
    println!("{seed} inputs, {taken} taken");
    assert!(0 < taken && taken < seed);
}

#[test]
fn exports() {
    fuzz(&[EXPORT], |bytes| match export::read("a.rsc", bytes) {
        Ok(export) => {
            let imported = import::write(&export.model, &import::Options::for_export(&export));
            !import::tests::load(&imported.yaml).menus.is_empty()
        }
        Err(error) => {
            assert!(
                error.place.is_some() || error.message.starts_with("a.rsc is not"),
                "{error}"
            );
            false
        }
    });
}

#[test]
fn states() {
    let router = Snapshot::of_export(
        export::read("a.rsc", EXPORT.as_bytes()).unwrap().model,
        Vec::new(),
    );
    let states = STATES.map(|state| state.replace("prune: true", "prune: false"));
    fuzz(&states.each_ref().map(String::as_str), |bytes| {
        let files = Files::inline("a.yaml", &String::from_utf8_lossy(bytes));
        let resolved = files.resolve(&Subject::default(), &|_| None);
        let (errors, _) = plan::validate(&resolved.desired, None);
        // A state with a repeated key shows it twice.
        let shown = yaml::parse(&yaml::source("shown", show(&resolved.desired)));
        assert!(shown.problems.is_empty() || !files.problems().is_empty());
        for problem in files.problems().iter().chain(&resolved.problems) {
            assert!(
                problem
                    .place
                    .as_ref()
                    .and_then(|place| place.snippet())
                    .is_some(),
                "{problem}"
            );
        }
        let plan = plan::plan_offline(
            &Goal::State(Arc::new(resolved.desired)),
            router.clone(),
            &plan::Options::default(),
        );
        for error in errors.iter().chain(plan.errors()) {
            if let Some(place) = &error.place {
                place.snippet();
            }
        }
        files.problems().is_empty() && resolved.problems.is_empty() && errors.is_empty()
    });
}
