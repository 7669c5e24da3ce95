//! What stands before MCP over HTTP.

use serde_json::{Value, json};

use super::harness::{Generation, Served, identities, web, world};
use crate::common::{RUNTIME, World, blank};

struct Reply {
    status: u16,
    headers: reqwest::header::HeaderMap,
    body: String,
}

/// A `GET`, or a `POST` if there is a body.
fn send(served: &Served, path: &str, headers: &[(&str, &str)], body: Option<Value>) -> Reply {
    let url = served.url.replace("/mcp", path);
    let request = body.map_or_else(
        || web().get(&url),
        |body| web().post(&url).body(body.to_string()),
    );
    let usual = [
        ("accept", "application/json, text/event-stream"),
        ("content-type", "application/json"),
    ];
    let request = usual
        .iter()
        .chain(headers)
        .fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
    RUNTIME.block_on(async {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Reply {
            status,
            headers,
            body: response.text().await.unwrap(),
        }
    })
}

fn initialize() -> Option<Value> {
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    Some(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}))
}

const ANN: (&str, &str) = ("authorization", "Bearer ann");

fn two_admins(world: &mut World) -> &mut World {
    identities(
        world,
        &[
            ("ann", json!({"role": "admin"})),
            ("bob", json!({"role": "admin"})),
        ],
    );
    world
}

fn assert_a_session_is_its_owners_until_closed(served: &Served) {
    let opened = send(served, "/mcp", &[ANN], initialize());
    let session = opened.headers["mcp-session-id"].to_str().unwrap();
    let notify = |token, session| {
        let news = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        send(
            served,
            "/mcp",
            &[("authorization", token), ("mcp-session-id", session)],
            Some(news),
        )
        .status
    };
    assert_eq!(
        [
            notify("Bearer bob", session),
            notify(ANN.1, "unknown"),
            notify(ANN.1, session)
        ],
        [403, 404, 202]
    );
    let close = web()
        .delete(&served.url)
        .bearer_auth("ann")
        .header("mcp-session-id", session);
    assert_eq!(
        RUNTIME
            .block_on(async { close.send().await })
            .unwrap()
            .status(),
        204
    );
    assert_eq!(notify(ANN.1, session), 404);
}

#[test]
fn token_host_origin_size_and_session_are_checked() {
    let (mut world, _lab) = world(blank());
    two_admins(&mut world).env("MIKROMCP_HTTP_MAX_BODY_BYTES", "2000");
    let served = Served::http(
        &mut world,
        "--allow-host mcp.example --allow-origin https://app.example",
    );
    assert!(served.url.starts_with("http://127.0.0.1:"));
    let open = |headers: &[(&str, &str)]| send(&served, "/mcp", headers, initialize());

    for stranger in [
        open(&[]),
        open(&[("authorization", "Bearer eve")]),
        send(&served, "/metrics", &[], None),
    ] {
        assert_eq!(
            (
                stranger.status,
                stranger.headers["www-authenticate"].to_str().unwrap()
            ),
            (401, "Bearer")
        );
        assert!(stranger.body.contains("INVALID_TOKEN"));
    }
    for (header, status) in [
        (("host", "rebound.example"), 403),
        (("host", "mcp.example:443"), 200),
        (("origin", "https://other.example"), 403),
        (("origin", "null"), 403),
        (("origin", "https://app.example"), 200),
    ] {
        assert_eq!(open(&[ANN, header]).status, status, "{header:?}");
    }
    assert_eq!(
        send(&served, "/mcp", &[ANN], Some("x".repeat(2001).into())).status,
        413
    );
    assert_eq!(send(&served, "/sse", &[ANN], None).status, 404);
    assert_eq!(
        send(&served, "/healthz", &[], None).body,
        r#"{"status":"ok"}"#
    );

    assert_a_session_is_its_owners_until_closed(&served);

    let client = served.visitor("bob", Generation::Discover);
    client.ok("list_routers", json!({}));
    client.failure("check_router_health", json!({"routerId": "none"}));
    let metrics = send(&served, "/metrics", &[ANN], None).body;
    assert!(
        metrics.contains("mikromcp_tool_calls_total{tool=\"list_routers\",status=\"success\"} 1\n")
    );
    assert!(metrics.contains("{tool=\"check_router_health\",status=\"error\"} 1\n"));
}

#[test]
fn the_rate_limit_comes_before_the_token_and_spares_the_probes() {
    let served = Served::http(World::new().env("MIKROMCP_HTTP_RATE_LIMIT_RPM", "2"), "");
    let [first, second, third] = [(); 3].map(|()| send(&served, "/mcp", &[ANN], initialize()));
    assert_eq!([first.status, second.status, third.status], [401, 401, 429]);
    assert!(
        (1..=60).contains(
            &third.headers["retry-after"]
                .to_str()
                .unwrap()
                .parse::<u8>()
                .unwrap()
        )
    );
    assert_eq!(
        ["/healthz", "/metrics"].map(|path| send(&served, path, &[], None).status),
        [200, 200]
    );
}

#[test]
fn a_known_token_neither_hashes_nor_waits_for_a_hash() {
    let mut world = World::new();
    // Any token but Ann's is next tried on a hash that takes days.
    let endless = bcrypt::hash("x", 4).unwrap().replace("$04$", "$31$");
    let all = json!({"ann": {"role": "admin", "token": bcrypt::hash("ann", 4).unwrap()}, "slow": {"role": "admin", "token": endless}});
    world.write(
        "home/.mikromcp/identities.yaml",
        json!({"identities": all}).to_string(),
    );
    let served = Served::http(&mut world, "");
    let client = served.visitor("ann", Generation::Discover);
    let stranger = web()
        .post(&served.url)
        .bearer_auth("eve")
        .timeout(std::time::Duration::from_millis(100));
    assert!(
        RUNTIME
            .block_on(async { stranger.send().await })
            .unwrap_err()
            .is_timeout()
    );
    assert_eq!(client.ok("list_routers", json!({}))["total"], 0);
}

#[test]
fn operators_need_confirmation_to_be_on() {
    let mut world = World::new();
    identities(&mut world, &[("ops", json!({"role": "operator"}))]);
    let ran = world
        .env("MIKROMCP_CONFIRMATION_SECRET", "")
        .env("MIKROMCP_TRANSPORT", "http")
        .run("serve")
        .expect(1);
    assert!(ran.stderr.contains("MIKROMCP_CONFIRMATION_SECRET"));
}

#[test]
fn a_hash_that_is_cut_short_is_named_at_the_start() {
    let mut world = World::new();
    world.write(
        "home/.mikromcp/identities.yaml",
        "identities: {ann: {role: admin, token: '$2b$12$abc'}}",
    );
    let served = Served::http(&mut world, "");
    assert_eq!(send(&served, "/mcp", &[ANN], initialize()).status, 401);
    assert!(
        served
            .log()
            .contains(r#"so it cannot log in","identity":"ann""#),
        "{}",
        served.log()
    );
}
