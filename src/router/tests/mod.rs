//! The client, against scripted servers on real sockets.

mod formats;
mod limits;
mod mock;
mod probes;
mod resilience;
mod tls;

use mock::{Answer, Mock, http};

use crate::config::Transport::{self, Api, Rest};
use crate::error::{Category, Code};
use crate::model::{Fields, Id, Row};
use crate::router::{Query, Write};

const BOTH: [Transport; 2] = [Rest, Api];

fn nothing(transport: Transport) -> Answer {
    if transport == Rest {
        http("200 OK", "[]")
    } else {
        Answer::Sentences(vec![b"!empty", b"!done"])
    }
}

/// The same refusal as each transport words it.
fn refusal(transport: Transport, status: u16, detail: &str) -> Answer {
    match transport {
        Rest => http(
            &format!("{status} No"),
            format!(r#"{{"detail":"{detail}","error":{status}}}"#),
        ),
        Api => Answer::Sentences(vec![
            format!("!trap|=message={detail}").leak().as_bytes(),
            b"!done",
        ]),
    }
}

fn pools() -> Query {
    Query::all("/ip/pool")
}

fn add() -> Write {
    Write::add("/ip/pool", [("name", "a")].into(), None)
}

async fn every_request(transport: Transport) -> String {
    let mock = Mock::start(transport, vec![nothing(transport)]).await;
    let client = mock.client();
    let (menu, fields) = ("/ip/pool", || {
        Fields::from([("comment", &b"a=\"\xC4\"\n"[..])])
    });
    client.read(&pools()).await.unwrap();
    let narrow = Query {
        fields: vec!["name".into(), "ranges".into()],
        ..pools()
    };
    client.read(&narrow).await.unwrap();
    client
        .read(&Query {
            filter: vec!["dynamic=true".into(), "#!".into()],
            ..narrow
        })
        .await
        .unwrap();
    client.inspect(menu, Some("add")).await.unwrap();
    for write in [
        Write::add(menu, fields(), Some(Id(0x1A))),
        Write::set(menu, &[Id(1)], fields(), &["next-pool".into()]),
        Write::set(menu, &[Id(1), Id(2)], fields(), &[]),
        Write::set("/ip/dns", &[Id::NONE], fields(), &[]),
        Write::remove(menu, &[Id(1)]),
        Write::remove(menu, &[Id(1), Id(2)]),
        Write::move_rows(menu, &[Id(2), Id(1)], Some(Id(0))),
        Write::move_rows(menu, &[Id(2)], None),
        Write::script(":put 1".into()),
        Write::background(":put 1".into()),
    ] {
        client.write(write).await.unwrap();
    }
    assert_eq!(mock.connections(), 1);
    mock.requests().join("\n")
}

#[tokio::test]
async fn requests_over_rest() {
    insta::assert_snapshot!(every_request(Rest).await);
}

#[tokio::test]
async fn requests_over_the_api() {
    insta::assert_snapshot!(every_request(Api).await);
}

#[tokio::test]
async fn rows_keep_their_bytes_and_lose_dot_keys() {
    let rest = http(
        "200 OK",
        b"[{\".id\":\"*1A\",\".about\":\"x\",\"comment\":\"\xC4\\u00ee\x01=\"}]",
    );
    let api = Answer::Sentences(vec![
        b"!re|=.id=*1A|=.about=x|=comment=\xC4\xEE\x01=",
        b"!done",
    ]);
    for (transport, answer) in [(Rest, rest), (Api, api)] {
        let rows = Mock::start(transport, vec![answer])
            .await
            .client()
            .read(&pools())
            .await
            .unwrap();
        assert_eq!(
            rows.unwrap(),
            [Row {
                id: Id(0x1A),
                fields: [("comment", &b"\xC4\xEE\x01="[..])].into()
            }]
        );
    }
}

#[tokio::test]
async fn settings_are_one_row_in_any_shape() {
    for (transport, answer) in [
        (Rest, http("200 OK", r#"{"name":"identity"}"#)),
        (Rest, http("200 OK", r#"[{"name":"identity"}]"#)),
        (
            Api,
            Answer::Sentences(vec![b"!re|=name=identity", b"!done"]),
        ),
    ] {
        let rows = Mock::start(transport, vec![answer])
            .await
            .client()
            .read(&Query::all("/system/identity"))
            .await;
        assert_eq!(
            rows.unwrap().unwrap(),
            [Row {
                id: Id::NONE,
                fields: [("name", "identity")].into()
            }]
        );
    }
}

#[tokio::test]
async fn a_missing_menu_is_not_an_empty_one() {
    for (transport, answer) in [
        (
            Rest,
            refusal(Rest, 400, "no such command or directory (wifi)"),
        ),
        (
            Rest,
            http("200 OK", r#"{".id":"*5","name":"wifi","type":"bridge"}"#),
        ),
        (Api, refusal(Api, 400, "no such command prefix")),
    ] {
        let client = Mock::start(transport, vec![answer]).await.client();
        assert_eq!(
            client.read(&Query::all("/interface/wifi")).await.unwrap(),
            None
        );
    }
    let nameless = Mock::start(
        Rest,
        vec![http("200 OK", r#"{".id":"*5","disabled":"false"}"#)],
    )
    .await;
    let query = Query {
        fields: vec!["disabled".into()],
        ..Query::all("/interface/wifi")
    };
    assert_eq!(nameless.client().read(&query).await.unwrap(), None);
}

#[tokio::test]
async fn a_strange_reply_is_not_an_empty_menu() {
    for body in [
        "",
        "<html>",
        "null",
        "[1]",
        r#"[{".id":"x"}]"#,
        r#"[{".id":"*1"}"#,
    ] {
        let mock = Mock::start(Rest, vec![http("200 OK", body)]).await;
        assert_eq!(
            mock.client().read(&pools()).await.unwrap_err().code,
            Code::ResponseParseError,
            "{body}"
        );
        assert_eq!(mock.requests().len(), 1);
    }
}

#[tokio::test]
async fn an_add_gives_the_new_id() {
    for (transport, answer) in [
        (Rest, http("201 Created", r#"{".id":"*2B","name":"a"}"#)),
        (Api, Answer::Sentences(vec![b"!done|=ret=*2B"])),
    ] {
        assert_eq!(
            Mock::start(transport, vec![answer])
                .await
                .client()
                .write(add())
                .await
                .unwrap()
                .id,
            Some(Id(0x2B))
        );
    }
}

#[tokio::test]
async fn both_transports_name_a_refusal_alike() {
    for transport in BOTH {
        for (status, detail, category) in [
            (
                400,
                "failure: already have interface with name a (2)",
                Category::RouterError,
            ),
            (404, "no such item", Category::NotFound),
            (
                500,
                "not enough permissions (9)",
                Category::RouterAuthFailed,
            ),
            (
                500,
                "std failure: not allowed (9)",
                Category::RouterAuthFailed,
            ),
            (500, "item already exists (7)", Category::RouterError),
        ] {
            let mock = Mock::start(transport, vec![refusal(transport, status, detail)]).await;
            let error = mock.client().write(add()).await.unwrap_err();
            assert_eq!(
                (error.code.as_str(), error.category()),
                (&*format!("HTTP_{status}"), category)
            );
            assert_eq!(error.details["detail"], detail);
            assert!(
                error.message.ends_with(detail) && !error.is_outcome_unknown(),
                "{error:?}"
            );
        }
    }
}

#[tokio::test]
async fn api_replies_find_their_commands_in_any_order() {
    let answers = vec![
        Answer::Late(vec![b"!re|=.id=*1", b"!done"]),
        Answer::Sentences(vec![b"!re|=.id=*2", b"!done"]),
    ];
    let mock = Mock::start(Api, answers).await;
    let (client, queries) = (mock.client(), [Query::all("/first"), Query::all("/second")]);
    let replies =
        futures_util::future::try_join_all(queries.iter().map(|query| client.read(query)))
            .await
            .unwrap();
    let ids: Vec<_> = replies
        .into_iter()
        .map(|rows| rows.unwrap()[0].id)
        .collect();
    assert_eq!(
        ids,
        if mock.requests()[0] == "/first/print" {
            [Id(1), Id(2)]
        } else {
            [Id(2), Id(1)]
        }
    );
}

#[tokio::test]
async fn what_could_mean_another_command_is_not_sent() {
    let mock = Mock::start(Rest, vec![nothing(Rest)]).await;
    let client = mock.client();
    for menu in [
        "/ip/../user",
        "/ip/pool?x",
        "ip/pool",
        "/ip//pool",
        "/ip/pool/*1",
    ] {
        assert_eq!(
            client.read(&Query::all(menu)).await.unwrap_err().code,
            Code::InvalidParameter,
            "{menu}"
        );
    }
    for write in [
        Write::add("/ip/pool", [("name=a", "b")].into(), None),
        Write::move_rows("/ip/pool", &[Id(1)], Some(Id::planned(0))),
        Write::remove("/ip/pool", &[]),
        Write::remove("/ip/pool", &[Id::NONE]),
    ] {
        assert!(!client.write(write).await.unwrap_err().is_outcome_unknown());
    }
    for host in ["127.0.0.01", "localhost/x", "x@localhost", ""] {
        assert_eq!(
            client
                .fresh(Some((host, mock.config.port)))
                .err()
                .unwrap()
                .code,
            Code::InvalidConfig,
            "{host}"
        );
    }
    assert_eq!(mock.connections(), 0);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Mock::start(Rest, vec![nothing(Rest)]).await;
    let head = format!(
        "307 Moved\r\nLocation: http://127.0.0.1:{}/rest/ip/pool",
        elsewhere.config.port
    );
    let error = Mock::start(Rest, vec![http(&head, "")])
        .await
        .client()
        .write(add())
        .await
        .unwrap_err();
    assert_eq!(
        (error.code.as_str(), elsewhere.connections()),
        ("HTTP_307", 0)
    );
}

/// Variables can be set only for a child, so this runs a test of its own binary in one.
#[tokio::test]
async fn a_proxy_from_the_environment_is_not_used() {
    let proxy = Mock::start(Rest, vec![Answer::Close]).await;
    let url = format!("http://127.0.0.1:{}", proxy.config.port);
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child
        .args(["--exact", "router::tests::an_add_gives_the_new_id"])
        .env_remove("NO_PROXY")
        .env_remove("no_proxy");
    child.envs(["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, &url)));
    let output = tokio::task::spawn_blocking(move || child.output())
        .await
        .unwrap()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"));
    assert_eq!(proxy.connections(), 0);
}
