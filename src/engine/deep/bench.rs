//! The router under test: our rows on it, its time, and the sweep that takes the rows off again.

use std::cell::Cell;
use std::fmt::Debug;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use tempfile::TempDir;

use crate::catalog::{self, Menu, Version};
use crate::engine::{Engine, Settings};
use crate::error::{Code, Error};
use crate::model::{Fields, Id, Row};
use crate::plan::{DEVICE_MODE, GUARD_NAME, SCHEDULER, allows_scheduler};
use crate::router::{Client, Query, Write, fetch};

/// The chain, list, name or comment of every row of ours.
pub const NAME: &str = "test-mikromcp";

pub const RULES: &str = "/ip/firewall/filter";
pub const LIST: &str = "/ip/firewall/address-list";
pub const LIST6: &str = "/ipv6/firewall/address-list";
pub const LEASES: &str = "/ip/dhcp-server/lease";
pub const SECRETS: &str = "/ppp/secret";

/// The menus that we write to, each with the field that holds [`NAME`]. Timers go first, since they write too.
const MENUS: [(&str, &str); 14] = [
    (SCHEDULER, "name"),
    (RULES, "chain"),
    (LIST, "list"),
    (LIST6, "list"),
    (LEASES, "comment"),
    (SECRETS, "name"),
    ("/ip/pool", "name"),
    ("/queue/type", "name"),
    ("/routing/bgp/template", "comment"),
    ("/ipv6/address", "comment"),
    ("/interface/6to4", "name"),
    ("/interface/vrrp", "comment"),
    ("/interface/bridge", "name"),
    (catalog::CERTIFICATES, "organization"),
];

/// Where an apply keeps its lock and its guard.
const HOLDS: [(&str, &str, &str); 3] = [
    (SCHEDULER, "name", GUARD_NAME),
    (LIST, "list", GUARD_NAME),
    (LIST, "list", "mikromcp-lock"),
];

#[derive(Debug)]
pub struct Failure(pub String);

/// What a check saw.
pub type Seen<T = String> = Result<T, Failure>;

/// Our own messages name the host and the user, so only the code and the router's words are kept.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let words = error
            .details
            .get("detail")
            .and_then(|detail| detail.as_str())
            .unwrap_or_default();
        Self(format!("{} {words}", error.code))
    }
}

pub fn ensure(holds: bool, seen: impl Into<String>) -> Seen {
    if holds {
        Ok(seen.into())
    } else {
        Err(Failure(seen.into()))
    }
}

pub fn same<T: PartialEq + Debug>(what: &str, seen: T, expected: T) -> Seen {
    ensure(
        seen == expected,
        format!("{what}: {seen:?} instead of {expected:?}"),
    )
    .map(|_| String::new())
}

/// Moves a simulated router's time on, so that its timers need not be waited for.
pub type LabClock = Box<dyn Fn(Duration)>;

pub struct Bench {
    pub engine: Engine,
    pub client: Client,
    /// Holds the journals, so that none ends up in the owner's history.
    pub folder: TempDir,
    /// How long our timers run.
    pub beat: Duration,
    clock: Option<LabClock>,
    started: Instant,
    skipped: Cell<Duration>,
}

impl Bench {
    /// Takes the router from `owner`, and makes an engine of its own for it.
    pub fn new(owner: &Engine, id: &str, clock: Option<LabClock>) -> Result<Self, Error> {
        let router = owner.routers.get(id)?;
        router.check_window(jiff::Timestamp::now())?;
        let folder = TempDir::new().map_err(|cause| {
            Error::new(
                Code::FileNotWritten,
                format!("cannot make a temporary folder: {cause}"),
                "Set TMPDIR to a folder that you can write to.",
            )
        })?;
        let environment = owner
            .environment
            .clone()
            .with("MIKROMCP_DATA_DIR", folder.path().to_string_lossy())
            .with("MIKROMCP_JOURNAL_KEY", NAME);
        let settings = Settings {
            timeout: owner.timeout,
            is_lab: owner.is_lab(),
            has_synthetic_routers: false,
        };
        let engine = Engine::with_settings(
            environment,
            [router.clone()].into_iter().collect(),
            settings,
        );
        Ok(Self {
            client: engine.client(id)?.past_breaker(),
            engine,
            folder,
            beat: Duration::from_secs(if clock.is_some() { 20 } else { 15 }),
            clock,
            started: Instant::now(),
            skipped: Cell::default(),
        })
    }

    /// What router this is, and whether it has a scheduler. Refuses one that an apply holds.
    pub async fn introduce(&self) -> Result<(String, bool), Error> {
        if !self.holds().await?.is_empty() {
            return Err(Error::new(
                Code::RouterLocked,
                "an apply holds this router, or has left its guard there",
                "Wait for it to end. `mikromcp doctor` shows a guard that is pending.",
            ));
        }
        if fetch::version(&self.client).await? < Version::SCRIPT_OUTPUT {
            return Err(Error::new(
                Code::PlatformMismatch,
                "the deep checks read what scripts print, which this release cannot return",
                format!("Run them on RouterOS {} or later.", Version::SCRIPT_OUTPUT),
            ));
        }
        let resource = self.client.settings("/system/resource").await?;
        let mode = self.client.settings(DEVICE_MODE).await?;
        let heading = format!(
            "mikromcp {} on RouterOS {}, {}, device-mode {}, over {}",
            env!("CARGO_PKG_VERSION"),
            resource.str("version"),
            resource.str("board-name"),
            mode.str("mode"),
            self.client.service()
        );
        Ok((heading, allows_scheduler(&mode)))
    }

    pub fn now(&self) -> Duration {
        self.started.elapsed() + self.skipped.get()
    }

    pub async fn pass(&self, time: Duration) {
        match &self.clock {
            Some(advance) => {
                advance(time);
                self.skipped.set(self.skipped.get() + time);
            }
            None => tokio::time::sleep(time).await,
        }
    }

    /// The time at which `is_so` was first seen to hold, looking twice a second for as long as `limit`.
    pub async fn wait(
        &self,
        limit: Duration,
        is_so: impl AsyncFn() -> Seen<bool>,
    ) -> Seen<Duration> {
        let deadline = self.now() + limit;
        while !is_so().await? {
            ensure(
                self.now() < deadline,
                format!("still waiting after {} s", limit.as_secs()),
            )?;
            self.pass(Duration::from_millis(500)).await;
        }
        Ok(self.now())
    }

    /// The router's filter is under test, so it is not trusted.
    async fn rows_where(&self, menu: &str, field: &str, value: &str) -> Result<Vec<Row>, Error> {
        let query = Query {
            filter: vec![format!("{field}={value}").into()],
            ..Query::all(menu)
        };
        Ok(self
            .client
            .read(&query)
            .await?
            .into_iter()
            .flatten()
            .filter(|row| row.fields.str(field) == value)
            .collect())
    }

    /// Our rows, in order.
    pub async fn rows(&self, menu: &str) -> Seen<Vec<Row>> {
        Ok(self.rows_where(menu, mark(menu)?, NAME).await?)
    }

    pub async fn ids(&self, menu: &str) -> Seen<Vec<Id>> {
        Ok(self.rows(menu).await?.iter().map(|row| row.id).collect())
    }

    pub async fn row(&self, menu: &str, id: Id) -> Seen<Fields> {
        let row = self.rows(menu).await?.into_iter().find(|row| row.id == id);
        row.map(|row| row.fields)
            .ok_or_else(|| Failure(format!("our row of {menu} is gone")))
    }

    pub async fn add(&self, menu: &str, fields: &[(&str, &str)]) -> Seen<Id> {
        let written = self
            .client
            .write(Write::add(menu, ours(menu, fields)?, None))
            .await?;
        written
            .id
            .ok_or_else(|| Failure("an add returned no id".into()))
    }

    /// The lines that a script prints.
    pub async fn script(&self, source: &str) -> Seen<Vec<String>> {
        let output = self
            .client
            .write(Write::script(source.into()))
            .await?
            .output;
        Ok(output
            .lossy()
            .lines()
            .map(|line| line.trim().to_owned())
            .collect())
    }

    /// The lock and guard rows of any apply.
    pub async fn holds(&self) -> Result<Vec<(&'static str, Row)>, Error> {
        let mut holds = Vec::new();
        for (menu, field, value) in HOLDS {
            holds.extend(
                self.rows_where(menu, field, value)
                    .await?
                    .into_iter()
                    .map(|row| (menu, row)),
            );
        }
        Ok(holds)
    }

    async fn leftovers(&self) -> Seen<Vec<(&'static str, Id)>> {
        let journals = self.engine.journals.history();
        let is_ours = |row: &Row| {
            let names = |id: &str| {
                ["comment", "on-event"]
                    .iter()
                    .any(|field| row.fields.str(field).contains(id))
            };
            journals.iter().any(|entry| names(&entry.header.journal_id))
        };
        let holds = self
            .holds()
            .await?
            .into_iter()
            .filter(|(_, row)| is_ours(row));
        let mut leftovers: Vec<_> = holds.map(|(menu, row)| (menu, row.id)).collect();
        let found = try_join_all(MENUS.map(|(menu, _)| self.ids(menu))).await?;
        for ((menu, _), ids) in MENUS.into_iter().zip(found) {
            leftovers.extend(ids.into_iter().map(|id| (menu, id)));
        }
        Ok(leftovers)
    }

    /// Removes every row of ours, those of a killed run too, until a read shows none.
    pub async fn sweep(&self) -> Seen<()> {
        for _ in 0..3 {
            let leftovers = self.leftovers().await?;
            if leftovers.is_empty() {
                return Ok(());
            }
            for (menu, id) in leftovers {
                // It may have expired meanwhile. The next read tells.
                let _ = self.client.write(Write::remove(menu, &[id])).await;
            }
        }
        same("rows left", self.leftovers().await?, Vec::new()).map(drop)
    }
}

/// The field that holds our name. No row is written to a menu that the sweep does not know.
pub fn mark(menu: &str) -> Seen<&'static str> {
    for (known, field) in MENUS {
        if known == menu {
            return Ok(field);
        }
    }
    Err(Failure(format!("the sweep does not know {menu}")))
}

pub fn catalog_menu(path: &str) -> Seen<&'static Menu> {
    match catalog::menu(path) {
        Some(menu) => Ok(menu),
        None => Err(Failure(format!("the catalog lacks {path}"))),
    }
}

/// A row that bears our name, and is disabled unless `fields` say otherwise.
pub fn ours(menu: &str, fields: &[(&str, &str)]) -> Seen<Fields> {
    let mut row = Fields::from([("disabled", "yes")]);
    for (name, value) in fields {
        row.set(*name, *value);
    }
    row.set(mark(menu)?, NAME);
    Ok(row)
}

/// An entry for our address list, which no rule consults, that expires as the lock does.
pub fn expiring<'a>(address: &'a str, timeout: &'a str) -> [(&'a str, &'a str); 3] {
    [
        ("address", address),
        ("timeout", timeout),
        ("disabled", "no"),
    ]
}
