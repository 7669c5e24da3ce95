//! The states in `examples/desired-state`.

use super::rig::{Rig, blank, factory};

#[tokio::test]
async fn the_examples_converge_and_roll_back() {
    let examples = [
        (
            factory(""),
            include_str!("../../examples/desired-state/home-router.yaml"),
        ),
        (
            blank(""),
            include_str!("../../examples/desired-state/vlan-switch.yaml"),
        ),
        (
            blank(""),
            include_str!("../../examples/desired-state/bgp-edge.yaml"),
        ),
    ];
    for (options, state) in examples {
        let rig = Rig::new(options).await;
        let before = rig.lab.dump();
        let report = rig.apply(state).await;
        assert_eq!(
            report
                .all_warnings()
                .map(|warning| &warning.message)
                .collect::<Vec<_>>(),
            Vec::<&String>::new()
        );
        let undone = rig.rollback(&report.journal_id.unwrap()).await;
        assert!(undone.is_success(), "{}", super::rig::lines(&undone));
        assert_eq!(rig.lab.dump(), before);
    }
}
