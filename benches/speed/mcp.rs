//! The MCP server, as rmcp's client sees it.

use std::process::Stdio;
use std::time::{Duration, Instant};

use mikromcp::router::{Client, DEFAULT_TIMEOUT, Query};
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};

use crate::rig::{Home, RUNTIME, Rig, Seconds, table, typical};
use crate::workloads::{LIST, host};
use crate::{Args, Result};

const TOKEN: &str = "benchmark";

pub struct Assistant(RunningService<RoleClient, ()>);

impl Assistant {
    pub fn over_stdio(home: &Home) -> Result<Self> {
        RUNTIME.block_on(async {
            let mut command = tokio::process::Command::from(home.command("serve"));
            // The server ends when its input closes.
            let mut child = command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()?;
            let pipes = child
                .stdout
                .take()
                .zip(child.stdin.take())
                .ok_or("the server has no pipes")?;
            Ok(Self(().serve(pipes).await?))
        })
    }

    fn over_http(url: &str) -> Result<Self> {
        let web = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()?;
        let config = StreamableHttpClientTransportConfig::with_uri(url).auth_header(TOKEN);
        RUNTIME.block_on(async {
            Ok(Self(
                ().serve(StreamableHttpClientTransport::with_client(web, config))
                    .await?,
            ))
        })
    }

    /// A call that fails, or whose plan or apply does, spoils the benchmark.
    pub fn call(
        &self,
        router_id: &str,
        tool: &str,
        mut arguments: Value,
    ) -> Result<(Seconds, Value)> {
        arguments["routerId"] = router_id.into();
        let request = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(serde_json::from_value(arguments)?);
        let start = Instant::now();
        let result = RUNTIME.block_on(self.0.call_tool(request))?;
        let (time, data) = (
            Seconds::since(start),
            result.structured_content.unwrap_or_default(),
        );
        if result.is_error == Some(true)
            || matches!(data["status"].as_str(), Some("would_fail" | "failed"))
        {
            return Err(format!("{tool}: {data}").into());
        }
        Ok((time, data))
    }
}

impl Drop for Assistant {
    fn drop(&mut self) {
        let _ = RUNTIME.block_on(self.0.close());
    }
}

pub fn steps(action: &str, count: usize) -> Value {
    let params = |n| json!({"action": action, "list": "benchmark", "address": host(n)});
    json!({"steps": (0..count).map(|n| json!({"tool": "manage_address_list_entry", "params": params(n)})).collect::<Value>()})
}

pub fn run(args: &Args) -> Result<()> {
    let mut rig = Rig::chosen(args)?;
    table("MCP", &["call", "API", "REST"]);
    let [api, rest] = [calls(&rig, &rig.api)?, calls(&rig, &rig.rest)?];
    let titles = [
        "`apply_plan`, 200 address-list steps",
        "`plan_changes`, one step",
        "one bare read of that menu",
    ];
    for (title, (api, rest)) in titles.iter().zip(api.iter().zip(rest)) {
        println!("| {title} | {api} | {rest} |");
    }
    crowd(&mut rig)
}

fn calls(rig: &Rig, router: &mikromcp::config::RouterConfig) -> Result<[Seconds; 3]> {
    let assistant = Assistant::over_stdio(&rig.home)?;
    let client = Client::new(router, rig.login.clone(), DEFAULT_TIMEOUT)?;
    let query = Query {
        filter: vec!["list=benchmark".into()],
        ..Query::all(LIST)
    };
    let read = || -> Result<(Seconds, usize)> {
        let start = Instant::now();
        let rows = RUNTIME
            .block_on(client.read(&query))?
            .map_or(0, |rows| rows.len());
        Ok((Seconds::since(start), rows))
    };
    let apply = typical(|| {
        let time = assistant
            .call(&router.id, "apply_plan", steps("add", 200))?
            .0;
        let rows = read()?.1;
        assistant.call(&router.id, "apply_plan", steps("remove", 200))?;
        if rows == 200 {
            Ok(time)
        } else {
            Err(format!("200 steps made {rows} rows").into())
        }
    })?;
    let often = |run: &dyn Fn() -> Result<Seconds>| {
        (0..51)
            .map(|_| run())
            .collect::<Result<_>>()
            .map(Seconds::median)
    };
    let plan = often(&|| {
        Ok(assistant
            .call(&router.id, "plan_changes", steps("add", 1))?
            .0)
    })?;
    Ok([apply, plan, often(&|| Ok(read()?.0))?])
}

fn resident_megabytes(process: u32) -> Result<String> {
    let output = std::process::Command::new("ps")
        .args(["-o", "rss=", "-p", &process.to_string()])
        .output()?;
    Ok((String::from_utf8(output.stdout)?.trim().parse::<u64>()? * 1024 / 1_000_000).to_string())
}

fn print_crowd(outcomes: Vec<Result<Seconds>>, memory: &[String]) {
    let (times, errors): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
    if let Some(error) = errors.first() {
        eprintln!("the first error: {:?}", error.as_ref().err());
    }
    table(
        "50 clients for a minute",
        &["calls", "errors", "median", "resident MB, every 10 s"],
    );
    let (count, median) = (
        times.len(),
        Seconds::median(times.into_iter().flatten().collect()),
    );
    println!(
        "| {count} | {} | {median} | {} |",
        errors.len(),
        memory.join(", ")
    );
}

/// Fifty clients over HTTP, each planning and reading without a pause.
fn crowd(rig: &mut Rig) -> Result<()> {
    let identities =
        json!({"identities": {"crowd": {"role": "admin", "token": bcrypt::hash(TOKEN, 12)?}}});
    let port = std::net::TcpListener::bind("127.0.0.1:0")?
        .local_addr()?
        .port();
    let (home, id) = (&mut rig.home, &rig.rest.id);
    home.set(
        "MIKROMCP_IDENTITIES_PATH",
        home.write("identities.yaml", identities.to_string())?,
    );
    home.set("MIKROMCP_PORT", port.to_string());
    home.set("MIKROMCP_HTTP_RATE_LIMIT_RPM", "0");
    let _runtime = RUNTIME.enter();
    let mut command = tokio::process::Command::from(home.command("serve --http"));
    let server = command.stderr(Stdio::null()).kill_on_drop(true).spawn()?;
    let (process, url) = (
        server.id().ok_or("the server has ended")?,
        format!("http://127.0.0.1:{port}/mcp"),
    );
    std::thread::sleep(Duration::from_secs(1));
    let clients: Vec<Assistant> = (0..50)
        .map(|_| Assistant::over_http(&url))
        .collect::<Result<_>>()?;
    let calls = [
        ("plan_changes", steps("add", 1)),
        (
            "plan_changes",
            json!({"desiredState": {"/ip/dns/static": {"prune": false, "rows": [{"name": "benchmark.example", "address": "192.0.2.1"}]}}}),
        ),
        ("read_state", json!({"menus": ["/ip/service"]})),
    ];
    let end = Instant::now() + Duration::from_mins(1);
    let work = |client: &Assistant| -> Vec<Result<Seconds>> {
        let turns = calls.iter().cycle().take_while(|_| Instant::now() < end);
        turns
            .map(|(tool, arguments)| Ok(client.call(id, tool, arguments.clone())?.0))
            .collect()
    };
    let (memory, outcomes) = std::thread::scope(|scope| {
        let threads: Vec<_> = clients
            .iter()
            .map(|client| scope.spawn(|| work(client)))
            .collect();
        let samples = (0..6).map(|_| {
            std::thread::sleep(Duration::from_secs(10));
            resident_megabytes(process)
        });
        let memory: Result<Vec<_>> = samples.collect();
        (
            memory,
            threads
                .into_iter()
                .flat_map(|thread| thread.join().expect("a client"))
                .collect::<Vec<_>>(),
        )
    });
    print_crowd(outcomes, &memory?);
    Ok(())
}
