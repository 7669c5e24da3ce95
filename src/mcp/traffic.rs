//! `check_traffic`: the audit of a router, or the way of one packet through it, now or after a plan.

use std::fmt::Write;

use serde_json::{Value, json};

use super::call::Call;
use super::data::quoting_router;
use super::reply::{MOST_FINDINGS, Reply, plain};
use crate::catalog::INTERFACES;
use crate::engine::view::RouterView;
use crate::error::{Code, Error, Result};
use crate::flow::Probe;
use crate::net::Family;
use crate::render::{audit, trace};

/// More lines than this are counted.
const MOST_LINES: usize = 100;

/// What answers about traffic quote from.
fn quoted_menus() -> Vec<&'static str> {
    let mut menus = vec![INTERFACES];
    for family in Family::BOTH {
        menus.extend(family.rules());
        menus.extend([family.address(), family.address_list()]);
    }
    menus
}

impl Call {
    /// Refuses a caller who may not read the rules and the addresses.
    pub fn check_may_see_traffic(&self) -> Result<()> {
        for menu in quoted_menus() {
            self.identity.check_menu(menu)?;
        }
        Ok(())
    }

    pub async fn check_traffic(&self) -> Result<Reply> {
        let proposal = self
            .given("planId")
            .map(|id| self.proposal(id))
            .transpose()?;
        let planned_ids: Vec<&String> = proposal.iter().flat_map(|it| it.goals.keys()).collect();
        let router_id = match (self.given("routerId"), &planned_ids[..]) {
            (None, [only]) => (*only).clone(),
            (None, [_, _, ..]) => {
                let message = "this plan is for several routers";
                return Err(Error::new(
                    Code::MissingRouterId,
                    message,
                    "Give the `routerId` of one.",
                ));
            }
            _ => self.named_or_default_router()?,
        };
        self.admit_steps(&router_id, &[])?;
        self.check_may_see_traffic()?;
        let packet = self
            .arguments
            .get("packet")
            .map(Probe::from_json)
            .transpose()?;
        let goal = proposal.as_ref().and_then(|it| it.goals.get(&router_id));
        let reading = self.server.engine.view(&router_id, goal);
        let mut view = self.unless_cancelled(reading).await?;
        let reply = match packet {
            Some(packet) => traced(&mut view, packet)?,
            None => audited(&view)?,
        };
        Ok(quoting_router(reply).with(json!({"routerId": router_id})))
    }
}

fn traced(view: &mut RouterView, packet: Probe) -> Result<Reply> {
    let Some(traced) = view.trace(&[packet])?.pop() else {
        return Err(Error::internal("a packet has no trace"));
    };
    Ok(Reply::new(plain(&trace::stages(&traced)), json!(traced)))
}

fn audited(view: &RouterView) -> Result<Reply> {
    let mut found = view.audit()?;
    let mut text = plain(&audit::reach(&found, false)) + "\n";
    let (lines, findings) = (found.reach.len(), found.findings.len());
    found.reach.truncate(MOST_LINES);
    found.findings.truncate(MOST_FINDINGS);
    for finding in &found.findings {
        let _ = writeln!(
            text,
            "{}: {}. {}",
            finding.code, finding.message, finding.hint
        );
    }
    let mut data = json!(found);
    // An assistant that wants a packet followed can make one up, and the examples would double the size.
    for line in data["reach"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
    {
        line.retain(|key, _| {
            ["from", "to", "services", "certain", "detail"].contains(&key.as_str())
        });
    }
    if findings == 0 {
        text += "No findings.";
    } else if findings > MOST_FINDINGS {
        let _ = write!(
            text,
            "{} more findings are not shown.",
            findings - MOST_FINDINGS
        );
        data["omittedFindings"] = (findings - MOST_FINDINGS).into();
    }
    if lines > MOST_LINES {
        data["omittedLines"] = (lines - MOST_LINES).into();
    }
    Ok(Reply::new(text, data))
}
