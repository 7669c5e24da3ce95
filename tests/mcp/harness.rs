//! A server process and its clients. Every result is checked against the tool's output schema.

use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use mikromcp::config::Transport;
use mikromcp::lab::{Lab, Options};
use rmcp::model::{
    CallToolRequestParams, ClientConfig, ElicitRequestParams, ElicitResult, ElicitationAction,
    ProgressNotificationParam, ProtocolVersion, Tool,
};
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt, NotificationContext, RequestContext, RunningService,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{ClientHandler, ErrorData, RoleClient, ServiceError};
use serde_json::{Value, json};

use crate::common::{RUNTIME, World};

/// With one router, `edge`.
pub fn world(options: Options) -> (World, Arc<Lab>) {
    let mut world = World::new();
    let lab = world.router("edge", Transport::Rest, options);
    (world, lab)
}

/// Each one's token is its id. It also turns confirmation on.
pub fn identities(world: &mut World, all: &[(&str, Value)]) {
    let mut file = json!({});
    for (id, keys) in all {
        file["identities"][id] = keys.clone();
        file["identities"][id]["token"] = bcrypt::hash(id, 4).unwrap().into();
    }
    world.write("home/.mikromcp/identities.yaml", file.to_string());
    world.env("MIKROMCP_CONFIRMATION_SECRET", "on");
}

pub fn step(tool: &str, params: Value) -> Value {
    json!({"tool": tool, "params": params})
}

pub fn route(action: &str, number: u8) -> Value {
    step(
        "manage_route",
        json!({"action": action, "dstAddress": format!("198.51.100.{number}"), "gateway": "192.168.88.9"}),
    )
}

pub fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match probe() {
            Some(found) => return found,
            None => assert!(
                started.elapsed() < Duration::from_secs(60),
                "it never happened"
            ),
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[derive(Clone, Copy)]
pub enum Generation {
    Initialize,
    Discover,
}

/// Ends its process when dropped, unless a stdio client has taken that over.
pub struct Served {
    pub child: Option<tokio::process::Child>,
    log: PathBuf,
    /// Empty for stdio.
    pub url: String,
}

impl Served {
    pub fn spawn(world: &World, arguments: &str) -> Self {
        let log = world.path(format!("log-{}", fastrand::u64(..)));
        let mut command = tokio::process::Command::from(world.command(arguments));
        command
            .stdin(Stdio::piped())
            .stderr(File::create(&log).unwrap())
            .kill_on_drop(true);
        let _runtime = RUNTIME.enter();
        Self {
            child: Some(command.spawn().unwrap()),
            log,
            url: String::new(),
        }
    }

    pub fn stdio(world: &World, flags: &str) -> Self {
        Self::spawn(world, &format!("serve {flags}"))
    }

    pub fn client(world: &World, flags: &str) -> Client {
        Self::stdio(world, flags)
            .connect("", Generation::Initialize)
            .1
    }

    pub fn http(world: &mut World, flags: &str) -> Self {
        let mut served = Self::spawn(
            world.env("MIKROMCP_PORT", "0"),
            &format!("serve --http {flags}"),
        );
        let url = |line: &str| {
            Some(
                serde_json::from_str::<Value>(line).ok()?["url"]
                    .as_str()?
                    .to_owned(),
            )
        };
        served.url = eventually(|| served.log().lines().find_map(url));
        served
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap()
    }

    pub fn connect(self, token: &str, generation: Generation) -> (Self, Client) {
        self.connect_with(token, generation, Listener::default())
    }

    pub fn connect_with(
        mut self,
        token: &str,
        generation: Generation,
        listener: Listener,
    ) -> (Self, Client) {
        if !self.url.is_empty() {
            let client = self.visit_with(token, generation, listener);
            return (self, client);
        }
        let mut child = self.child.take().unwrap();
        let pipes = (child.stdout.take().unwrap(), child.stdin.take().unwrap());
        let service = RUNTIME.block_on(listener.serve_with_lifecycle(pipes, generation.mode()));
        (self, Client::new(service.unwrap(), Some(child)))
    }

    pub fn visitor(&self, token: &str, generation: Generation) -> Client {
        self.visit_with(token, generation, Listener::default())
    }

    fn visit_with(&self, token: &str, generation: Generation, listener: Listener) -> Client {
        let config =
            StreamableHttpClientTransportConfig::with_uri(self.url.as_str()).auth_header(token);
        let service = RUNTIME.block_on(async {
            let transport = StreamableHttpClientTransport::with_client(web(), config);
            listener
                .serve_with_lifecycle(transport, generation.mode())
                .await
        });
        Client::new(service.unwrap(), None)
    }
}

pub fn web() -> reqwest::Client {
    reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .build()
        .unwrap()
}

impl Generation {
    fn mode(self) -> ClientLifecycleMode {
        match self {
            Self::Initialize => ClientLifecycleMode::Initialize,
            Self::Discover => ClientLifecycleMode::Discover {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            },
        }
    }
}

#[derive(Default)]
pub struct Listener {
    pub progress: Mutex<Vec<ProgressNotificationParam>>,
    /// What the person at the client answers, in turn. With `None` the client cannot ask anybody.
    pub answers: Option<Mutex<Vec<ElicitationAction>>>,
    pub questions: Mutex<Vec<String>>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.capabilities.elicitation = self.answers.as_ref().map(|_| Default::default());
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let question = json!(request)["message"].as_str().unwrap().to_owned();
        self.questions.lock().unwrap().push(question);
        let answers = self.answers.as_ref().unwrap();
        Ok(ElicitResult::new(answers.lock().unwrap().remove(0)))
    }

    async fn on_progress(
        &self,
        news: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        self.progress.lock().unwrap().push(news);
    }
}

pub struct Client {
    pub service: RunningService<RoleClient, Listener>,
    pub child: Option<tokio::process::Child>,
    tools: Vec<Tool>,
}

pub struct Answer {
    pub is_error: bool,
    pub text: String,
    pub data: Value,
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}\n{}",
            self.text,
            serde_yaml::to_string(&self.data).unwrap()
        )
    }
}

pub fn request(tool: &str, arguments: &Value) -> CallToolRequestParams {
    CallToolRequestParams::new(tool.to_owned())
        .with_arguments(arguments.as_object().unwrap().clone())
}

impl Client {
    fn new(
        service: RunningService<RoleClient, Listener>,
        child: Option<tokio::process::Child>,
    ) -> Self {
        let tools = RUNTIME.block_on(service.list_all_tools()).unwrap();
        Self {
            service,
            child,
            tools,
        }
    }

    pub fn protocol_version(&self) -> String {
        self.service
            .peer_info()
            .unwrap()
            .protocol_version
            .to_string()
    }

    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|tool| &*tool.name).collect()
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Answer {
        let result = RUNTIME
            .block_on(self.service.call_tool(request(tool, &arguments)))
            .unwrap();
        let text = result.content[0].as_text().unwrap().text.clone();
        let answer = Answer {
            is_error: result.is_error == Some(true),
            text,
            data: result.structured_content.unwrap(),
        };
        if let Some(listed) = self.tool(tool) {
            let schema =
                &listed.output_schema.as_ref().unwrap()["anyOf"][usize::from(answer.is_error)];
            jsonschema::draft202012::validate(schema, &answer.data)
                .unwrap_or_else(|fault| panic!("{fault}\n{answer}"));
        }
        answer
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        let answer = self.call(tool, arguments);
        assert!(!answer.is_error, "{answer}");
        answer.data
    }

    #[track_caller]
    pub fn failure(&self, tool: &str, arguments: Value) -> Value {
        let answer = self.call(tool, arguments);
        assert!(
            answer.is_error && answer.text.starts_with("Error ["),
            "{answer}"
        );
        answer.data
    }

    /// The `data` of a protocol error.
    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value) -> Value {
        match RUNTIME.block_on(self.service.call_tool(request(tool, &arguments))) {
            Err(ServiceError::McpError(error)) if error.code.0 == -32602 => error.data.unwrap(),
            other => panic!("{other:?}"),
        }
    }

    /// The `structuredDryRun` of each step.
    #[track_caller]
    pub fn preview(&self, steps: &[Value]) -> Vec<Value> {
        let plan = self.ok("plan_changes", json!({"steps": steps}));
        plan["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step["structuredDryRun"].clone())
            .collect()
    }

    #[track_caller]
    pub fn apply(&self, steps: &[Value]) -> Value {
        self.ok("apply_plan", json!({"steps": steps}))
    }
}
