//! A probe that nobody waits for any more is stopped.

use std::time::Duration;

use super::mock::{Answer, Mock};
use crate::config::Transport;
use crate::router::{Probe, Query};

#[tokio::test]
async fn an_abandoned_probe_is_cancelled_and_the_connection_goes_on() {
    let done = Answer::Sentences(vec![b"!done"]);
    let mock = Mock::start(Transport::Api, vec![Answer::Silence, done]).await;
    let client = mock.client();
    let arrivals = async |count| {
        while mock.requests().len() < count {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::select! {
        _ = client.probe(Probe::ping("192.0.2.1", None, 500)) => panic!("it was answered"),
        () = arrivals(1) => {}
    }
    let cancelled = tokio::time::timeout(Duration::from_secs(30), arrivals(2)).await;
    cancelled.unwrap();
    client.read(&Query::all("/ip/pool")).await.unwrap();
    let requests = mock.requests();
    assert!(requests[0].contains("=count=10"), "{requests:?}");
    assert!(
        requests[1].starts_with("/cancel") && requests[1].contains("=tag=2"),
        "{requests:?}"
    );
    assert_eq!(mock.connections(), 1);
}

#[test]
fn only_a_name_gets_time_to_be_looked_up() {
    let seconds = |target| Probe::ping(target, None, 1).lasts.as_secs();
    let targets = ["192.0.2.1", "fe80::1%ether1", "example.com"];
    assert_eq!(targets.map(seconds), [1, 1, 11]);
}
