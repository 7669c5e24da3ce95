//! A lab router, an engine that knows it, and short ways to plan and apply.

use std::sync::Arc;
use std::time::Duration;

use mikromcp::config::{Environment, Transport};
use mikromcp::engine::{ApplyOptions, Engine, Files, PlanOptions, Planned, Settings};
use mikromcp::lab::{self, Arrival, Command, Effect, Fault, Lab, Lockout, Preset};
use mikromcp::report::{Outcome, Report, State, Status, Step, Verb};
use mikromcp::router::Text;
use tempfile::TempDir;
use tokio::sync::Notify;

pub const TRANSPORTS: [Transport; 2] = [Transport::Rest, Transport::Api];
pub const ROUTER: &str = "edge";

pub struct Rig {
    pub lab: Lab,
    pub engine: Engine,
    pub home: TempDir,
    pub transport: Transport,
    pub planning: PlanOptions,
    pub applying: ApplyOptions,
}

pub fn blank(seed: &str) -> lab::Options {
    lab::Options {
        seed: seed.into(),
        lockout: Lockout::Closed,
        ..lab::Options::default()
    }
}

pub fn factory(seed: &str) -> lab::Options {
    lab::Options {
        preset: Preset::Factory,
        ..blank(seed)
    }
}

/// A blank router whose client, 192.0.2.50, reaches `local` through `port`.
pub fn reached_at(seed: &str, local: &str, port: &str, vlan: Option<u16>) -> lab::Options {
    let arrival = Arrival {
        client: "192.0.2.50".parse().unwrap(),
        local: local.parse().unwrap(),
        port: port.into(),
        vlan,
    };
    lab::Options {
        arrival: Some(arrival),
        ..blank(seed)
    }
}

impl Rig {
    /// Over REST, or with `TEST_TRANSPORT=api` over the binary API, with pipelined commands shuffled.
    pub async fn new(options: lab::Options) -> Self {
        let is_api = std::env::var("TEST_TRANSPORT").is_ok_and(|transport| transport == "api");
        Self::over(
            if is_api {
                Transport::Api
            } else {
                Transport::Rest
            },
            lab::Options {
                reorder: Some(1),
                ..options
            },
        )
        .await
    }

    pub async fn over(transport: Transport, options: lab::Options) -> Self {
        let (lab, home) = (Lab::start(options).await.unwrap(), TempDir::new().unwrap());
        let engine = engine(&lab, &home, transport, &[]);
        Self {
            lab,
            engine,
            home,
            transport,
            planning: PlanOptions::default(),
            applying: ApplyOptions::default(),
        }
    }

    /// Starts over, as a new process would.
    pub fn restart(&mut self, variables: &[(&str, &str)]) {
        self.engine = engine(&self.lab, &self.home, self.transport, variables);
    }

    pub fn set_timeout(&mut self, timeout: Duration) {
        let Engine {
            environment,
            routers,
            ..
        } = &self.engine;
        let settings = Settings {
            timeout,
            ..Settings::default()
        };
        self.engine = Engine::with_settings(environment.clone(), routers.clone(), settings);
    }

    pub fn files(&self, yaml: &str) -> Files {
        let path = self.home.path().join("state.yaml");
        std::fs::write(&path, yaml).unwrap();
        Files::load(&[path], &[], &[]).unwrap()
    }

    pub async fn plan(&self, yaml: &str) -> Planned {
        self.engine
            .preview_state(ROUTER, &self.files(yaml), &self.planning)
            .await
            .unwrap()
    }

    /// The plan as lines: one for each step, error and warning.
    pub async fn preview(&self, yaml: &str) -> String {
        lines(&self.plan(yaml).await.report())
    }

    pub async fn try_apply(&self, yaml: &str) -> Report {
        match self
            .engine
            .plan_state(ROUTER, &self.files(yaml), &self.planning)
            .await
        {
            Ok(planned) => self.apply_planned(planned).await,
            Err(error) => Report::of_error(ROUTER, error),
        }
    }

    async fn apply_planned(&self, planned: Planned) -> Report {
        self.engine.apply(&planned, &self.applying).await
    }

    /// Applies, and checks the two things that hold after every apply: a second plan is empty, and nothing of ours is left.
    pub async fn apply(&self, yaml: &str) -> Report {
        let report = self.try_apply(yaml).await;
        assert!(report.is_success(), "{}\n{yaml}", lines(&report));
        let again = self.plan(yaml).await.report();
        assert_eq!(again.status, Status::NoChange, "{}\n{yaml}", lines(&again));
        self.assert_tidy();
        report
    }

    pub async fn applied(&self, yaml: &str) -> String {
        lines(&self.apply(yaml).await)
    }

    pub async fn rollback(&self, id: &str) -> Report {
        let planned = self
            .engine
            .plan_rollback(
                ROUTER,
                self.engine.journals.find(id).unwrap(),
                &self.planning,
            )
            .await
            .unwrap();
        self.engine.apply(&planned, &self.applying).await
    }

    /// Applies, then checks that a rollback brings back the values of one field.
    pub async fn there_and_back(&self, state: &str, menu: &str, field: &str) -> String {
        let before = self.column(menu, field);
        let report = self.apply(state).await;
        let undone = self.rollback(report.journal_id.as_ref().unwrap()).await;
        assert!(undone.is_success(), "{}", lines(&undone));
        assert_eq!(self.column(menu, field), before);
        lines(&report)
    }

    pub fn assert_tidy(&self) {
        let rows = ["/system/scheduler", "/ip/firewall/address-list"]
            .into_iter()
            .flat_map(|menu| self.lab.rows(menu));
        assert_eq!(
            rows.filter(|row| row.is_temporary()).collect::<Vec<_>>(),
            []
        );
    }

    /// One field of every row of a menu.
    pub fn column(&self, menu: &str, field: &str) -> Vec<String> {
        self.lab
            .rows(menu)
            .iter()
            .map(|row| row.get(field).map(ToString::to_string).unwrap_or_default())
            .collect()
    }

    pub fn writes(&self, menu: &str) -> Vec<Command> {
        self.lab
            .requests()
            .into_iter()
            .filter(|command| command.is_write() && command.menu == menu)
            .collect()
    }
}

pub fn engine(
    lab: &Lab,
    home: &TempDir,
    transport: Transport,
    variables: &[(&str, &str)],
) -> Engine {
    let home = home.path().to_str().unwrap();
    let usual = [
        ("HOME", home),
        ("USERPROFILE", home),
        ("LAB_USER", "admin"),
        ("LAB_PASS", "lab"),
    ];
    let environment: Environment = usual
        .iter()
        .chain(variables)
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    Engine::new(
        environment,
        [lab.config(ROUTER, transport)].into_iter().collect(),
    )
}

/// The step, the fields that it updates, its note, and its state unless that is `Done`.
fn step_line(step: &Step, outcome: Option<&Outcome>) -> String {
    let show = |text: &Option<Text>| text.as_ref().map_or("-".into(), ToString::to_string);
    let mut line = format!("{step:?}");
    if step.verb == Verb::Update {
        for field in &step.view.diff {
            let (before, after) = (show(&field.before), show(&field.after));
            line += &format!(" {}: {before} -> {after};", field.property);
        }
    }
    if let Some(note) = &step.view.note {
        line += &format!(" ({note})");
    }
    if let Some(outcome) = outcome
        && outcome.state != State::Done
    {
        line += &format!(" [{:?}]", outcome.state);
    }
    line
}

/// A report for snapshots: its status, then a line for each step, error and warning, without ports or temporary paths.
pub fn lines(report: &Report) -> String {
    let mut lines = vec![report.status.to_string()];
    for (index, step) in report.plan.steps.iter().enumerate() {
        lines.push(step_line(step, report.outcomes.get(index)));
    }
    let errors = report
        .plan
        .errors()
        .chain(&report.error)
        .flat_map(|error| error.each());
    lines.extend(
        errors.map(|error| format!("{}: {} | {}", error.code, error.message, error.advice())),
    );
    lines.extend(report.all_warnings().map(|warning| {
        format!(
            "warning {}: {} | {}",
            warning.code, warning.message, warning.hint
        )
    }));
    let home = std::env::temp_dir().join(".tmp").display().to_string();
    let mut text = lines.join("\n");
    while let Some(at) = text.find(" at 127.0.0.1:") {
        text.replace_range(at..at + " at 127.0.0.1:12345".len(), "");
    }
    text.split(&home)
        .enumerate()
        .map(|(at, part)| if at == 0 { part } else { &part[7..] })
        .collect()
}

/// Drops `work` where it stands when `fault` strikes, which leaves the router and the journal as a kill does.
pub async fn kill_at<T>(rig: &Rig, fault: Fault, work: impl Future<Output = T>) -> Option<T> {
    let struck = Arc::new(Notify::new());
    let signal = Arc::clone(&struck);
    rig.lab.inject(fault.hook(move |_| signal.notify_one()));
    let outcome = tokio::select! {
        biased;
        () = struck.notified() => None,
        outcome = work => Some(outcome),
    };
    // What was already on its way still arrives.
    let mut seen = u64::MAX;
    while std::mem::replace(&mut seen, rig.lab.counters().requests) != seen {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    rig.lab.clear_faults();
    outcome
}

/// The configuration, where only the order within a chain counts.
pub fn meaning(rig: &Rig) -> lab::Dump {
    let mut dump = rig.lab.dump();
    for (menu, rows) in &mut dump {
        if menu.starts_with("/ip/firewall") && !menu.ends_with("list") {
            rows.sort_by_key(|row| row.get("chain").cloned())
        } else {
            rows.sort()
        }
    }
    dump
}

pub async fn codes(rig: &Rig, state: &str) -> Vec<String> {
    rig.plan(state)
        .await
        .plan
        .errors()
        .map(|error| error.code.to_string())
        .collect()
}

pub fn at_write(menu: &str, nth: u64) -> Fault {
    Fault::new(Effect::Pass).menu(menu).writes().nth(nth)
}

pub fn refusal(menu: &str) -> Fault {
    Fault::new(Effect::Refuse("failure: no".into()))
        .menu(menu)
        .writes()
}

/// Strikes the next new login. Over REST, that is known by what it reads.
pub fn at_login(rig: &Rig, effect: Effect) -> Fault {
    match rig.engine.routers.get(ROUTER).unwrap().transport {
        Transport::Api => Fault::new(effect).verb("login"),
        Transport::Rest => Fault::new(effect).menu("/system/identity").verb("print"),
    }
}
