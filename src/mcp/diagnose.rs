//! `diagnose`: one bounded probe from a router. The checks of a state that a caller sends are held to the same rights.

use std::net::IpAddr;

use serde_json::json;

use super::call::Call;
use super::data::RouterData;
use super::reply::Reply;
use crate::base::text::Printable;
use crate::config::address_of;
use crate::config::{Transport, probe_target_of};
use crate::desired::{Check, Test};
use crate::error::{Code, Error, Result};
use crate::live::{self, Diagnosis};

const TOOL: &str = "diagnose";

fn invalid(message: String, remedy: &str) -> Error {
    Error::new(Code::ValidationError, message, remedy)
}

impl Call {
    fn needed(&self, name: &str) -> Result<&str> {
        self.given(name).ok_or_else(|| {
            let kind = self.text("kind").unwrap_or_default();
            invalid(
                format!("`{kind}` needs `{name}`"),
                "Add it, and call again.",
            )
        })
    }

    fn target(&self) -> Result<String> {
        let typed = self.needed("address")?;
        probe_target_of(typed).ok_or_else(|| {
            let message = format!("`{}` is not an address or a host name", Printable(typed));
            invalid(message, "Give one, with no prefix length, port or scheme.")
        })
    }

    /// A router answers with the address itself when it is asked to resolve one, even if its DNS is dead.
    fn dns_name(&self) -> Result<String> {
        let name = self.target()?;
        if address_of(&name).is_some() {
            let message = "`resolve` takes a name, not an address";
            return Err(invalid(
                message.into(),
                "Give one such as `example.com`, or use `ping`.",
            ));
        }
        Ok(name)
    }

    fn source(&self) -> Result<Option<IpAddr>> {
        self.given("from").map(str::parse).transpose().map_err(|_| {
            let remedy = "Give one of the router's own addresses, with no prefix length.";
            invalid("`from` is not an address".into(), remedy)
        })
    }

    /// An argument that is passed over would have the answer taken for that of another question.
    fn refuse_other_than(&self, taken: &[&str]) -> Result<()> {
        for name in ["address", "from", "interface"] {
            if self.given(name).is_some() && !taken.contains(&name) {
                let kind = self.text("kind").unwrap_or_default();
                let remedy = format!("It takes `{}`.", taken.join("` and `"));
                return Err(invalid(format!("`{kind}` takes no `{name}`"), &remedy));
            }
        }
        Ok(())
    }

    fn diagnosis(&self) -> Result<Diagnosis> {
        let kind = self.text("kind").unwrap_or_default();
        self.refuse_other_than(match kind {
            "ping" | "traceroute" => &["address", "from"],
            "resolve" => &["address"],
            _ => &["interface"],
        })?;
        let interface = || self.needed("interface").map(str::to_owned);
        Ok(match kind {
            "ping" => Diagnosis::Ping {
                target: self.target()?,
                from: self.source()?,
                count: self.number("count") as u64,
            },
            "traceroute" => Diagnosis::Traceroute {
                target: self.target()?,
                from: self.source()?,
            },
            "resolve" => Diagnosis::Resolve(self.dns_name()?),
            "traffic" => Diagnosis::Traffic(interface()?),
            "link" => Diagnosis::Link(interface()?),
            _ => Diagnosis::Torch {
                interface: interface()?,
                seconds: self.number("duration") as u64,
            },
        })
    }

    pub async fn diagnose(&self, router_id: &str) -> Result<Reply> {
        let diagnosis = self.diagnosis()?;
        self.identity.check_menu(diagnosis.menu())?;
        let engine = &self.server.engine;
        let client = engine.client(router_id)?;
        // Over REST, a probe keeps our other requests waiting, among them the renewal of an apply's guard. And it
        // runs on when it is abandoned, so it is seen through.
        let _turn = self.turns(&[router_id.to_owned()]).await?;
        let finding = match engine.routers.get(router_id)?.transport {
            Transport::Rest => diagnosis.run(&client).await?,
            Transport::Api => self.unless_cancelled(diagnosis.run(&client)).await?,
        };
        let kind = self.text("kind").unwrap_or_default();
        let mut result = json!({"routerId": router_id, "kind": kind, "summary": finding.summary, "rows": finding.rows});
        let verdict = match finding.works {
            Some(true) => "works",
            Some(false) => "fails",
            None => "measured",
        };
        if let Some(works) = finding.works {
            result["works"] = works.into();
        }
        let mut data = RouterData::default();
        data.line(&finding.summary);
        for row in &finding.rows {
            data.row(row);
        }
        Ok(data.append_to(Reply::new(
            format!("{kind} on {router_id}: {verdict}."),
            result,
        )))
    }

    /// Refuses checks that would read a menu, or send a probe, which the caller could not ask for outright.
    pub fn admit_checks(&self, checks: &[Check]) -> Result<()> {
        for check in checks {
            let (menu, is_probe) = match &check.test {
                Test::Standard => continue,
                Test::Ping { .. } => (live::PING_MENU, true),
                Test::Resolve(_) => (live::RESOLVE_MENU, true),
                Test::Rows(rows) => (rows.menu.as_str(), false),
            };
            let at_check = |error: Error| error.at(check.place.as_ref());
            self.identity.check_menu(menu).map_err(at_check)?;
            if is_probe {
                self.identity.check_tool(TOOL).map_err(at_check)?;
            }
        }
        Ok(())
    }
}
