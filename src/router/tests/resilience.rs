//! What is sent again, what is not, and what a caller is told.

use std::time::Duration;

use futures_util::future::join_all;

use super::mock::{self, Answer, Mock, http};
use super::{BOTH, add, nothing, pools, refusal};
use crate::config::Transport::{Api, Rest};
use crate::config::{Login, RouterConfig};
use crate::error::{Category, Code};
use crate::router::Client;

const SHORT: Duration = Duration::from_millis(400);

#[tokio::test]
async fn a_read_has_three_attempts() {
    join_all(BOTH.map(|transport| async move {
        let busy = refusal(transport, 500, "busy (12)");
        let mending = Mock::start(
            transport,
            vec![Answer::Close, busy.clone(), nothing(transport)],
        )
        .await;
        let broken = Mock::start(transport, vec![busy]).await;
        let (clients, query) = ([mending.client(), broken.client()], pools());
        let (mended, failed) = tokio::join!(clients[0].read(&query), clients[1].read(&query));
        assert_eq!(
            (mended.unwrap(), mending.requests().len()),
            (Some(Vec::new()), 3)
        );
        assert_eq!(
            (failed.unwrap_err().code.as_str(), broken.requests().len()),
            ("HTTP_500", 3)
        );
    }))
    .await;
}

#[tokio::test]
async fn a_refused_read_is_not_retried() {
    for (status, detail) in [
        (400, "bad query"),
        (500, "not enough permissions (9)"),
        (500, "std failure: not allowed (9)"),
    ] {
        let mock = Mock::start(Rest, vec![refusal(Rest, status, detail)]).await;
        mock.client().read(&pools()).await.unwrap_err();
        assert_eq!(mock.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_only_if_it_is_short() {
    let limited = |wait: &str| http(&format!("429 Slow\r\nRetry-After: {wait}"), "");
    let mock = Mock::start(
        Rest,
        vec![
            limited("0"),
            limited("Sun, 06 Nov 1994 08:49:37 GMT"),
            nothing(Rest),
        ],
    )
    .await;
    mock.client().read(&pools()).await.unwrap();
    let mock = Mock::start(Rest, vec![limited("6")]).await;
    let error = mock.client().read(&pools()).await.unwrap_err();
    assert_eq!(
        (&error.code, error.retry_after()),
        (&Code::RateLimitExceeded, Some(Duration::from_secs(6)))
    );
    assert_eq!(mock.requests().len(), 1);
}

#[tokio::test]
async fn a_write_without_a_clear_answer_is_sent_once_and_said_to_be_in_doubt() {
    let cases = [
        (Rest, Answer::Close, "ECONNRESET"),
        (Rest, Answer::Silence, "ETIMEDOUT"),
        (Rest, http("200 OK", "<html>"), "RESPONSE_PARSE_ERROR"),
        (
            Rest,
            Answer::Raw(b"SSH-2.0-ROSSSH\r\n".into()),
            "NETWORK_ERROR",
        ),
        (Rest, http("502 Bad Gateway", ""), "HTTP_502"),
        (Rest, refusal(Rest, 400, "Session closed"), "HTTP_400"),
        (Api, Answer::Close, "ECONNRESET"),
        (Api, Answer::Silence, "ETIMEDOUT"),
        (
            Api,
            Answer::Sentences(vec![b"!fatal|session terminated"]),
            "ECONNRESET",
        ),
        (
            Api,
            Answer::Sentences(vec![b"!what"]),
            "RESPONSE_PARSE_ERROR",
        ),
        (Api, Answer::Raw(vec![0xFF]), "NETWORK_ERROR"),
    ];
    join_all(cases.map(|(transport, answer, code)| async move {
        // The first read leaves a connection to reuse, which is when HTTP clients like to send again.
        let mock = Mock::start(
            transport,
            vec![nothing(transport), answer, nothing(transport)],
        )
        .await;
        let client = mock.client().single_attempt();
        client.read(&pools()).await.unwrap();
        let timeout = if code == "ETIMEDOUT" {
            SHORT
        } else {
            client.timeout()
        };
        let error = client.with_timeout(timeout).write(add()).await.unwrap_err();
        assert_eq!(
            (error.code.as_str(), error.is_outcome_unknown()),
            (code, true),
            "{transport:?}"
        );
        client.read(&pools()).await.unwrap();
        assert_eq!(mock.requests().len(), 3);
    }))
    .await;
}

#[tokio::test]
async fn a_burst_at_a_closed_port_learns_the_cause_and_opens_the_breaker() {
    // Bound but not listening, so that no other test can be given the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let port = socket.local_addr().unwrap().port();
    for transport in BOTH {
        let client = mock::client(&RouterConfig {
            host: "127.0.0.1".into(),
            port,
            transport,
            ..Default::default()
        });
        for error in join_all((0..300).map(|_| client.write(add())))
            .await
            .into_iter()
            .map(Result::unwrap_err)
        {
            assert_eq!(
                (&error.code, error.is_outcome_unknown()),
                (&Code::ConnectionRefused, false)
            );
        }
        for _ in 0..5 {
            client.write(add()).await.unwrap_err();
        }
        assert!(!client.is_healthy());
        assert_eq!(
            client.read(&pools()).await.unwrap_err().code,
            Code::CircuitOpen
        );
        assert_eq!(
            client.past_breaker().write(add()).await.unwrap_err().code,
            Code::ConnectionRefused
        );
    }
}

#[tokio::test]
async fn a_silent_router_costs_one_window_and_the_queue_is_never_sent() {
    join_all(BOTH.map(|transport| async move {
        let mock = Mock::start(transport, vec![nothing(transport), Answer::Silence]).await;
        let client = mock.client();
        client.read(&pools()).await.unwrap();
        let client = client.with_timeout(SHORT);
        let errors: Vec<_> = join_all((0..300).map(|_| client.write(add())))
            .await
            .into_iter()
            .map(Result::unwrap_err)
            .collect();
        assert!(errors.iter().all(|error| error.code == Code::TimedOut));
        assert_eq!(
            errors
                .iter()
                .filter(|error| error.is_outcome_unknown())
                .count(),
            client.window()
        );
        assert_eq!(mock.requests().len(), 1 + client.window());
    }))
    .await;
}

#[tokio::test]
async fn a_silent_router_costs_any_number_of_reads_the_attempts_of_one_window() {
    join_all(BOTH.map(|transport| async move {
        let mock = Mock::start(transport, vec![Answer::Silence]).await;
        let (client, query) = (mock.client().with_timeout(SHORT), pools());
        for outcome in join_all((0..300).map(|_| client.read(&query))).await {
            assert_eq!(outcome.unwrap_err().code, Code::TimedOut);
        }
        assert!(
            mock.requests().len() <= 3 * client.window(),
            "{transport:?}: {}",
            mock.requests().len()
        );
    }))
    .await;
}

#[tokio::test]
async fn a_burst_keeps_to_few_connections() {
    for (transport, asked, most) in [(Rest, 1, 1), (Rest, 99, 12), (Api, 99, 1)] {
        let mock = Mock::start(transport, vec![nothing(transport)]).await;
        let (client, query) = (mock.client().with_connections(asked), pools());
        assert!(
            join_all((0..300).map(|_| client.read(&query)))
                .await
                .iter()
                .all(Result::is_ok)
        );
        assert_eq!(mock.requests().len(), 300);
        assert!(
            mock.connections() <= most,
            "{transport:?}: {}",
            mock.connections()
        );
        let before = mock.connections();
        client.fresh(None).unwrap().read(&query).await.unwrap();
        assert_eq!(mock.connections(), before + 1);
    }
}

#[tokio::test]
async fn a_wrong_password_is_not_tried_by_the_whole_burst() {
    for (transport, most) in [(Rest, 12), (Api, 1)] {
        let mock = Mock::start(transport, vec![nothing(transport)]).await;
        let login = Login {
            user: "admin".into(),
            password: "letmein".into(),
        };
        let client = Client::new(&mock.config, login, Duration::from_secs(20)).unwrap();
        for error in join_all((0..300).map(|_| client.write(add())))
            .await
            .into_iter()
            .map(Result::unwrap_err)
        {
            assert_eq!(
                (error.code.as_str(), error.category()),
                ("HTTP_401", Category::RouterAuthFailed)
            );
            assert!(
                !error.is_outcome_unknown() && !error.to_json().to_string().contains("letmein")
            );
        }
        assert!(
            client.is_healthy() && mock.connections() <= most,
            "{transport:?}: {}",
            mock.connections()
        );
    }
}
