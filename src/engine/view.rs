//! A router's configuration for questions about traffic: as it is, as a plan would leave it, or as an export has it.

use std::sync::Arc;

use super::Engine;

use crate::catalog::{self, INTERFACES};
use crate::config::RouterConfig;
use crate::desired::Files;
use crate::error::{Code, Error, Result};
use crate::export::Export;
use crate::flow::{self, Probe, Trace};
use crate::model::{Fields, Id, Model, ReadScope, Row};
use crate::net::{self, Family, Net};
use crate::plan::{self, Goal, Need, Plan, Snapshot};
use crate::router::{Client, fetch};
use crate::traffic::{self, Audit, Places};

/// Menus that can be huge are counted first. With more rows than this, one stays unread, and so unknown.
const MOST_ROWS: usize = 250_000;

/// The rows that bear on traffic.
pub struct RouterView {
    snapshot: Snapshot,
    /// The rows as `plan` would leave them.
    after: Option<Model>,
    /// The plan that leads to them, if they are not the router as it is.
    pub plan: Option<Arc<Plan>>,
}

impl RouterView {
    fn new(snapshot: Snapshot) -> Self {
        Self {
            snapshot,
            after: None,
            plan: None,
        }
    }

    pub fn net(&self) -> Net<'_> {
        let model = self.after.as_ref().unwrap_or(&self.snapshot.model);
        Net::new(model, self.snapshot.source())
    }

    /// Who reaches what, and what looks wrong.
    pub fn audit(&self) -> Result<Audit> {
        let nowhere = Places::default();
        let places = self.plan.as_ref().map_or(&nowhere, |plan| &plan.places);
        traffic::audit(&self.net(), places).map_err(|cause| {
            let message = format!("the router cannot be audited: {cause}");
            Error::new(
                Code::LimitExceeded,
                message,
                "Single packets can still be traced.",
            )
        })
    }

    /// Follows each probe and its reply.
    pub fn trace(&mut self, probes: &[Probe]) -> Result<Vec<Trace>> {
        if self.snapshot.is_offline() {
            for probe in probes {
                self.assume_port(&probe.port);
            }
        }
        flow::trace(&self.net(), probes)
    }

    /// An export leaves out the ports that nothing mentions.
    fn assume_port(&mut self, name: &str) {
        let model = self.after.as_mut().unwrap_or(&mut self.snapshot.model);
        let Some(interfaces) = model.table_mut(INTERFACES) else {
            return;
        };
        if catalog::is_factory_name(name)
            && interfaces.named(name.as_bytes()).is_none()
            && !interfaces
                .rows()
                .any(|row| row.fields.str("default-name") == name)
        {
            interfaces.put(Row {
                id: Id(0x7800_0000 + interfaces.len() as u64),
                fields: Fields::from([("name", name), ("default-name", name), ("type", "ether")]),
            });
        }
    }

    /// The view after `plan`. One that would fail leads nowhere.
    fn after(mut self, plan: Plan) -> Result<Self> {
        Error::all(plan.errors().cloned())?;
        self.after = plan.after.clone();
        self.plan = Some(Arc::new(plan));
        Ok(self)
    }
}

impl Engine {
    /// Reads a router, in two rounds. With a goal, the view is of the router as the plan for that would leave it.
    pub(crate) async fn view(&self, router_id: &str, goal: Option<&Goal>) -> Result<RouterView> {
        let client = self.client(router_id)?;
        let options = plan::Options::for_drift();
        let mut snapshot = self.blank_snapshot(&client, &options)?;
        read_network(&client, &mut snapshot).await?;
        let plan = match goal {
            Some(goal) => Some(fetch::plan(&client, &mut snapshot, goal, &options).await?),
            None => None,
        };
        let view = RouterView::new(snapshot);
        match plan {
            Some(plan) => view.after(plan),
            None => Ok(view),
        }
    }

    /// As [`Engine::view`], with desired state as the goal.
    pub(crate) async fn view_state(
        &self,
        router_id: &str,
        files: Option<&Files>,
    ) -> Result<RouterView> {
        let Some(files) = files else {
            return self.view(router_id, None).await;
        };
        let resolved = self.resolve_live(files, router_id).await?;
        Error::all(resolved.problems)?;
        self.view(router_id, Some(&Goal::State(Arc::new(resolved.desired))))
            .await
    }

    /// The same for an export, with no router and no credentials.
    pub(crate) fn view_export(
        &self,
        mut export: Export,
        files: Option<&Files>,
        router: Option<&RouterConfig>,
    ) -> Result<RouterView> {
        for menu in net::MENUS.iter().filter_map(|path| catalog::menu(path)) {
            if !export.model.knows(&menu.path) {
                export.model.insert_blank(menu);
            }
        }
        let view = RouterView::new(Snapshot::of_export(
            export.model.clone(),
            [&export.unreadable[..], &export.partial].concat(),
        ));
        let Some(files) = files else {
            return Ok(view);
        };
        let report = self.plan_against("", export, files, router, &plan::Options::for_drift());
        view.after(Arc::unwrap_or_clone(report.plan))
    }
}

async fn read_network(client: &Client, snapshot: &mut Snapshot) -> Result<()> {
    let mut large = vec!["/ip/dns/static", "/ip/dhcp-server/lease"];
    large.extend(
        Family::BOTH
            .iter()
            .flat_map(|family| [family.route(), family.address_list()]),
    );
    let rows =
        |path: &str, scope: ReadScope| Some(Need::Rows(Arc::clone(catalog::menu(path)?), scope));
    let counts = large
        .iter()
        .map(|path| Need::Size((*path).into()))
        .collect();
    // A breaker that is half open admits one request.
    let version = if client.is_healthy() {
        tokio::try_join!(biased; fetch::version(client), fetch::read(client, snapshot, counts))?.0
    } else {
        let version = fetch::version(client).await?;
        fetch::read(client, snapshot, counts).await?;
        version
    };
    snapshot.model.learn_version(version);
    let mut needs = Vec::new();
    // A plan may add an interface of a type that the router has none of, so no menu is ruled out yet.
    for (path, scope) in net::needs(&snapshot.model) {
        if snapshot
            .model
            .size(path)
            .is_none_or(|size| size <= MOST_ROWS)
        {
            needs.extend(rows(path, scope));
        }
    }
    for path in net::RARE_MENUS.iter().chain(&net::RADIO_MENUS) {
        needs.extend(rows(path, ReadScope::default()));
    }
    fetch::read(client, snapshot, needs).await
}
