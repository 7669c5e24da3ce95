//! What we quote for a script, the lab's interpreter reads back as the same bytes.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::rig::blank;
use crate::lab::Lab;
use crate::rsc::quote;

fn runner() -> TestRunner {
    TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })
}

#[tokio::test]
async fn quoted_text_stays_text() {
    let lab = Lab::start(blank("/interface/bridge: [{name: b}]"))
        .await
        .unwrap();
    let check = |bytes: Vec<u8>| {
        lab.edit(&format!(
            "/interface/bridge/set b comment={}",
            quote(&bytes)
        ))
        .unwrap();
        prop_assert_eq!(
            lab.rows("/interface/bridge")[0].get("comment").cloned(),
            Some(bytes.into())
        );
        Ok(())
    };
    runner()
        .run(&proptest::collection::vec(1u8.., 1..20), check)
        .unwrap();
}
