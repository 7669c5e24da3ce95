//! Routers that never answer, and routers that never stop.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::future::join_all;
use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;
use tokio_util::codec::Encoder;

use super::mock::{self, Answer, Mock};
use super::{BOTH, add, pools};
use crate::config::RouterConfig;
use crate::config::Transport::{Api, Rest};
use crate::error::Code;
use crate::router::transport::api::Codec;

#[tokio::test]
async fn the_endless_replies_of_a_router_share_one_bound() {
    let long = "x".repeat(60_000);
    let mut sentence = BytesMut::new();
    let words = ["!re".into(), format!("=name={long}"), ".tag=2".into()].map(Bytes::from);
    Codec::default()
        .encode(words.into(), &mut sentence)
        .unwrap();
    let rest = Answer::Endless(
        b"HTTP/1.1 200 OK\r\n\r\n[".into(),
        format!("{{\"name\":\"{long}\"}},").into(),
    );
    for (transport, answer) in [
        (Rest, rest),
        (Api, Answer::Endless(Vec::new(), sentence.into())),
    ] {
        let mock = Mock::start(transport, vec![answer]).await;
        let (client, query) = (mock.client(), pools());
        let reads = (0..4).map(|_| client.read(&query));
        let error = futures_util::future::try_join_all(reads).await.unwrap_err();
        assert!(
            error.code == Code::ResponseParseError && error.message.contains("larger than 256 MiB"),
            "{error}"
        );
        // Four bounds of their own would have let in 1,024 MiB.
        assert!(
            mock.endless_bytes() < 400 << 20,
            "{transport:?}: {}",
            mock.endless_bytes()
        );
    }
}

#[tokio::test]
async fn a_reply_that_outgrows_what_is_unpacked_at_once_keeps_its_rows_in_order() {
    let (mut reply, long) = (BytesMut::new(), "x".repeat(60_000));
    let rows = (1..=400).map(|id| format!("!re|=.id=*{id:X}|=comment={long}|.tag=2"));
    for sentence in rows.chain(["!done|.tag=2".to_owned()]) {
        let words = sentence.split('|').map(|word| word.to_owned().into());
        Codec::default()
            .encode(words.collect(), &mut reply)
            .unwrap();
    }
    let mock = Mock::start(Api, vec![Answer::Raw(reply.into())]).await;
    let rows = mock.client().read(&pools()).await.unwrap().unwrap();
    assert!(rows.iter().map(|row| row.id.0).eq(1..=400));
    assert!(rows.iter().all(|row| row.fields.str("comment") == long));
}

#[tokio::test(flavor = "multi_thread")]
async fn rest_opens_no_more_connections_than_it_has_requests_in_flight() {
    let mock = Mock::start(Rest, vec![mock::http("200 OK", "[]")]).await;
    let (client, query) = (mock.client(), pools());
    let reads = join_all((0..500).map(|_| client.read(&query))).await;
    assert!(reads.iter().all(Result::is_ok));
    assert!(
        mock.connections() <= client.window(),
        "{}",
        mock.connections()
    );
}

#[tokio::test]
async fn a_request_that_is_given_up_is_discarded_and_not_left_to_the_kernel() {
    join_all(BOTH.map(|transport| async move {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let client = mock::client(&RouterConfig {
            host: "127.0.0.1".into(),
            port,
            transport,
            ..Default::default()
        });
        let client = client.with_timeout(Duration::from_millis(400));
        let (written, accepted) = tokio::join!(client.write(add()), listener.accept());
        assert_eq!(written.unwrap_err().code, Code::TimedOut);
        // A reset shows that the socket went at once. After a plain close it would stay, and go on resending.
        let mut stream = accepted.unwrap().0;
        let reset = async {
            let ended = stream.read_to_end(&mut Vec::new()).await;
            while ended.is_ok() && stream.take_error().unwrap().is_none() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        assert!(
            tokio::time::timeout(Duration::from_secs(10), reset)
                .await
                .is_ok(),
            "{transport:?}"
        );
    }))
    .await;
}

#[test]
fn a_probe_waits_ten_seconds_unless_the_user_has_asked_for_more_or_less() {
    let client = mock::client(&RouterConfig {
        host: "127.0.0.1".into(),
        ..Default::default()
    });
    let probe = |seconds| {
        client
            .with_timeout(Duration::from_secs(seconds))
            .probing()
            .timeout()
            .as_secs()
    };
    assert_eq!([3, 65, 120].map(probe), [3, 10, 120]);
}
