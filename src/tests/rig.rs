//! A lab router and an engine that knows it. The tests in `tests/engine` have a larger rig, which sees only public names.

use std::sync::Arc;
use std::time::Duration;

use tempfile::TempDir;
use tokio::sync::Notify;

use crate::apply::{self, Planned, Report};
use crate::config::{Environment, Transport};
use crate::desired::Files;
use crate::engine::Engine;
use crate::lab::{self, Effect, Fault, Lab, Lockout};
use crate::plan;

pub const TRANSPORTS: [Transport; 2] = [Transport::Rest, Transport::Api];
pub const ROUTER: &str = "edge";

pub struct Rig {
    pub lab: Lab,
    pub engine: Engine,
    home: TempDir,
    pub planning: plan::Options,
    pub applying: apply::Options,
}

pub fn blank(seed: &str) -> lab::Options {
    lab::Options {
        seed: seed.into(),
        lockout: Lockout::Closed,
        ..lab::Options::default()
    }
}

impl Rig {
    pub async fn over(transport: Transport, options: lab::Options) -> Self {
        let lab = Lab::start(options).await.unwrap();
        let home = TempDir::new().unwrap();
        let environment = Environment::default()
            .with("HOME", home.path().to_str().unwrap())
            .with("USERPROFILE", home.path().to_str().unwrap())
            .with("LAB_USER", lab.login().user)
            .with("LAB_PASS", lab.login().password);
        let routers = [lab.config(ROUTER, transport)].into_iter().collect();
        Self {
            engine: Engine::new(environment, routers),
            lab,
            home,
            planning: plan::Options::default(),
            applying: apply::Options::default(),
        }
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

    pub async fn roll_back(&self, journal_id: &str) -> Report {
        let recorded = self.engine.journals.find(journal_id).unwrap();
        match self
            .engine
            .plan_rollback(ROUTER, recorded, &self.planning)
            .await
        {
            Ok(planned) => self.apply_planned(planned).await,
            Err(error) => Report::of_error(ROUTER, error),
        }
    }

    pub fn last_journal_id(&self) -> String {
        self.engine.journals.history().remove(0).header.journal_id
    }

    /// One field of every row of a menu.
    pub fn column(&self, menu: &str, field: &str) -> Vec<String> {
        self.lab
            .rows(menu)
            .iter()
            .map(|row| row.get(field).map(ToString::to_string).unwrap_or_default())
            .collect()
    }
}

/// A report, for the message of a test that fails.
pub fn lines(report: &Report) -> String {
    serde_json::to_string_pretty(report).unwrap()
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

/// Strikes the next new login. Over REST, that is known by what it reads.
pub fn at_login(rig: &Rig, effect: Effect) -> Fault {
    match rig.engine.routers.get(ROUTER).unwrap().transport {
        Transport::Api => Fault::new(effect).verb("login"),
        Transport::Rest => Fault::new(effect).menu("/system/identity").verb("print"),
    }
}
