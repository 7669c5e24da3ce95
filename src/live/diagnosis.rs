//! The probes that someone sends to find a fault, each with its answer cut down to what matters.

use std::net::IpAddr;

use super::reach;
use super::secrets::conceal;
use super::table::{self, Question};
use crate::base::text::{Printable, Text};
use crate::base::words::count;
use crate::catalog::{self, INTERFACES};
use crate::config::address_of;
use crate::error::{Code, Error, Result, RouterFault, suggest};
use crate::model::{Fields, Row};
use crate::router::{Client, Probe};

/// The busiest so many of a torch.
const MOST_FLOWS: usize = 30;

/// One thing to try.
pub enum Diagnosis {
    Ping {
        target: String,
        from: Option<IpAddr>,
        count: u64,
    },
    Traceroute {
        target: String,
        from: Option<IpAddr>,
    },
    Resolve(String),
    /// The rates of this interface.
    Traffic(String),
    /// The link of this interface.
    Link(String),
    /// Who is talking through an interface.
    Torch {
        interface: String,
        seconds: u64,
    },
}

/// What a diagnosis has found. Secrets are hidden.
pub struct Finding {
    /// Whether the target answered, or the link is up. `None` for a measurement.
    pub works: Option<bool>,
    pub summary: String,
    pub rows: Vec<Fields>,
}

/// The last copy of a table that the router has sent again and again.
fn last_section(mut rows: Vec<Fields>) -> Vec<Fields> {
    let last = rows.last().and_then(|row| row.get(".section")).cloned();
    rows.retain(|row| row.get(".section") == last.as_ref());
    rows
}

/// The fullest copy. The last one of a torch is often cut short by its end.
fn fullest_section(rows: &[Fields]) -> Vec<Fields> {
    let sections = rows.chunk_by(|one, next| one.get(".section") == next.get(".section"));
    sections
        .max_by_key(|section| section.len())
        .unwrap_or_default()
        .to_vec()
}

impl Diagnosis {
    /// The menu that stands for it in an identity's `allowedMenus`.
    pub fn menu(&self) -> &'static str {
        match self {
            Self::Ping { .. } => reach::PING_MENU,
            Self::Traceroute { .. } => "/tool/traceroute",
            Self::Resolve(_) => reach::RESOLVE_MENU,
            Self::Traffic(_) | Self::Link(_) => INTERFACES,
            Self::Torch { .. } => "/tool/torch",
        }
    }

    /// The RouterOS policy that it takes.
    fn policy(&self) -> &'static str {
        match self {
            Self::Ping { .. } | Self::Traceroute { .. } => "test",
            Self::Torch { .. } => "sniff",
            _ => "read",
        }
    }

    pub async fn run(&self, client: &Client) -> Result<Finding> {
        let mut finding = self.probe(client).await.map_err(|mut error| {
            if error.fault() == Some(RouterFault::NotPermitted) {
                error.remedy = format!("Give the user's group the `{}` policy.", self.policy());
            }
            error
        })?;
        let menu = table::menu(self.menu());
        for row in &mut finding.rows {
            row.retain(|name, text| !name.starts_with('.') && !text.is_empty());
            *row = conceal(&menu, std::mem::take(row));
        }
        Ok(finding)
    }

    async fn probe(&self, client: &Client) -> Result<Finding> {
        match self {
            Self::Ping {
                target,
                from,
                count,
            } => {
                let pinged = reach::ping(client, target, *from, *count).await?;
                Ok(Finding {
                    works: Some(pinged.received > 0),
                    summary: pinged.to_string(),
                    rows: pinged.totals.into_iter().collect(),
                })
            }
            Self::Traceroute { target, from } => traceroute(client, target, *from).await,
            Self::Resolve(name) => {
                let found = reach::resolve(client, name).await?;
                Ok(Finding {
                    works: Some(found.is_ok()),
                    summary: found.unwrap_or_else(|why| why).to_string(),
                    rows: Vec::new(),
                })
            }
            Self::Traffic(name) => {
                let row = interface(client, name).await?;
                let rows = client.probe(Probe::traffic(&name_of(&row))).await?.rows;
                Ok(Finding {
                    works: None,
                    summary: "the rates at this moment".into(),
                    rows,
                })
            }
            Self::Link(name) => link(client, interface(client, name).await?).await,
            Self::Torch {
                interface: name,
                seconds,
            } => torch(client, &name_of(&interface(client, name).await?), *seconds).await,
        }
    }
}

fn name_of(interface: &Row) -> Text {
    interface.fields.get("name").cloned().unwrap_or_default()
}

/// The row of `/interface`. The router itself would take `ether1` for `ether10`, and `0` for the first.
async fn interface(client: &Client, name: &str) -> Result<Row> {
    let rows = Question::about(table::menu(INTERFACES))
        .rows(client)
        .await?
        .rows;
    if let Some(row) = rows.iter().find(|row| row.fields.str("name") == name) {
        return Ok(row.clone());
    }
    let names = rows.iter().map(|row| row.fields.str("name"));
    let remedy = suggest(
        name,
        names,
        "Its name is the `name` of a row of /interface.",
    );
    let message = format!("{} has no interface `{}`", client.id(), Printable(name));
    Err(Error::new(
        Code::RowNotFound,
        message,
        Printable(&remedy).to_string(),
    ))
}

async fn traceroute(client: &Client, target: &str, from: Option<IpAddr>) -> Result<Finding> {
    let mut hops = match client.probe(Probe::traceroute(target, from)).await {
        Ok(probed) => last_section(probed.rows),
        Err(error) => {
            return Ok(Finding {
                works: Some(false),
                summary: reach::words_of_failure(&error).ok_or(error)?.to_string(),
                rows: Vec::new(),
            });
        }
    };
    let answers = |hop: &Fields| hop.has("address") && hop.str("loss") != "100";
    let last_heard = hops.iter().rposition(answers);
    // For a name, the router does not say which address it was after.
    let is_target = |hop: &Fields| match address_of(target) {
        Some(address) => address_of(hop.str("address")) == Some(address),
        None => hops.len() < usize::from(Probe::MOST_HOPS) && !hop.has("status"),
    };
    let works = hops
        .last()
        .is_some_and(|hop| answers(hop) && is_target(hop));
    let summary = match last_heard {
        Some(last) if works => format!("reached in {}", count(last + 1, "hop")),
        Some(last) => format!("not reached; hop {} is the last that answers", last + 1),
        None => "not reached; no hop answers".into(),
    };
    // One silent hop says as much as five.
    hops.truncate(last_heard.map_or(1, |last| last + 2));
    Ok(Finding {
        works: Some(works),
        summary,
        rows: hops,
    })
}

/// What `/interface` says of the link, and the monitor of its own menu where that has one.
async fn link(client: &Client, Row { id, mut fields }: Row) -> Result<Finding> {
    let is_running = fields.is_true("running") && fields.is_enabled();
    let summary = match (fields.is_enabled(), is_running) {
        (false, _) => "it is disabled",
        (true, false) => "it is not running",
        (true, true) => "it is running",
    };
    let own_menu = catalog::interface_menu(fields.str("type"));
    fields.retain(|name, _| {
        matches!(name, "name" | "type" | "running" | "disabled")
            || name.contains("link")
            || name.ends_with("-error")
    });
    if let Some(menu) = own_menu {
        match client.probe(Probe::monitor(&menu.path, id)).await {
            Ok(probed) => {
                for (name, text) in probed.rows.into_iter().take(1).flatten() {
                    fields.set(name, text);
                }
            }
            // Most kinds of interface have no monitor.
            Err(error) if error.fault() == Some(RouterFault::NoSuchMenu) => {}
            Err(error) => return Err(error),
        }
    }
    fields.remove("eeprom");
    Ok(Finding {
        works: Some(is_running),
        summary: summary.into(),
        rows: vec![fields],
    })
}

async fn torch(client: &Client, interface: &Text, seconds: u64) -> Result<Finding> {
    let mut flows = fullest_section(&client.probe(Probe::torch(interface, seconds)).await?.rows);
    let rate = |flow: &Fields, name| catalog::scalar::scaled(flow.str(name), 1000).unwrap_or(0);
    flows.sort_by_key(|flow| std::cmp::Reverse(rate(flow, "tx").saturating_add(rate(flow, "rx"))));
    let mut summary = format!("{}, the busiest first", count(flows.len(), "flow"));
    if flows.len() > MOST_FLOWS {
        summary += &format!("; {MOST_FLOWS} are shown");
        flows.truncate(MOST_FLOWS);
    }
    Ok(Finding {
        works: None,
        summary,
        rows: flows,
    })
}
