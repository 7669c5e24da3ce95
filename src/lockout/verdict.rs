//! From what the engine says of our packets to whether we are still in.

use std::net::IpAddr;

use super::assumptions::describe_rule;
use super::{PacketState, Reachability};
use crate::flow::{Cause, Exchange, Hook, Set};
use crate::net::{Action, Family, Mark, RuleRef, Test, matchers};

/// Our packets of one state, as the engine followed them.
pub struct Outcome<'e, 'a> {
    pub exchange: &'e Exchange<'a>,
    pub state: PacketState,
    pub client: IpAddr,
    /// The port that they must end at. `None` if they were taken straight in, so that only drops count.
    pub listening: Option<u16>,
}

impl Outcome<'_, '_> {
    /// The packets, with the values of the free variables, that get through.
    pub fn working(&self) -> Set {
        let exchange = self.exchange;
        match self.listening {
            Some(port) => (exchange.for_port(port) & &exchange.answered) - &exchange.disguised,
            None => {
                let drops = exchange
                    .inward
                    .dropped
                    .iter()
                    .filter(|(cause, _)| cause.rule().is_some());
                drops.fold(exchange.packets.clone(), |working, (_, dropped)| {
                    working - dropped
                })
            }
        }
    }

    /// The verdict, given that our packets are among `premise`.
    pub fn judge(&self, premise: &Set) -> Reachability {
        let mut failing = premise - &self.working();
        let is_sure = failing == *premise;
        let mut verdicts = Vec::new();
        for (verdict, packets) in self.failures(&failing) {
            if packets.intersects(&failing) {
                failing -= &packets;
                verdicts.push(verdict);
            }
        }
        if !failing.is_empty() {
            verdicts.push(Reachability::Maybe(
                "our connection may no longer get to its service".into(),
            ));
        }
        let verdict = verdicts
            .into_iter()
            .reduce(Reachability::either)
            .unwrap_or(Reachability::Safe);
        if is_sure { verdict } else { verdict.softened() }
    }

    /// Each way in which some of `failing` fail, as a verdict on those packets alone.
    fn failures(&self, failing: &Set) -> Vec<(Reachability, Set)> {
        let (exchange, mut failures) = (self.exchange, Vec::new());
        if failing.is_empty() {
            return failures;
        }
        if let Some(port) = self.listening {
            let astray = (&exchange.packets - &exchange.local)
                | &exchange.for_port(port).complement()
                | &exchange.disguised;
            for step in &exchange.inward.steps {
                let rule = describe_rule(&step.rule);
                let verdict = match Action::of(&step.rule.row.fields) {
                    Action::Translate(_) if step.hook == Hook::Input => Reachability::Maybe(
                        format!("{rule} may change the address that the router sees us at"),
                    ),
                    Action::Translate(_) => {
                        Reachability::Lost(format!("{rule} diverts our connection"))
                    }
                    // Releases differ in whether a mark comes before the router's own addresses.
                    Action::Mark(Mark::Routing, _) => {
                        Reachability::Maybe(format!("{rule} may divert our connection"))
                    }
                    _ => continue,
                };
                failures.push((verdict, &step.packets & &astray));
            }
        }
        let state = if self.state == PacketState::New {
            "new"
        } else {
            "established"
        };
        for (cause, packets) in &exchange.inward.dropped {
            let what = format!("{state} connections from {}", self.client);
            failures.push((self.dropping(cause, &what), packets.clone()));
        }
        for (cause, packets) in &exchange.back.dropped {
            failures.push((
                self.dropping(cause, &format!("the replies to {}", self.client)),
                packets.clone(),
            ));
        }
        failures
    }

    fn dropping(&self, cause: &Cause, what: &str) -> Reachability {
        match cause {
            Cause::Rule(rule) | Cause::RoutingRule(rule) => {
                let verb = if rule.row.fields.str("action") == "reject" {
                    "rejects"
                } else {
                    "drops"
                };
                Reachability::Lost(format!(
                    "{} {verb} {what}{}",
                    describe_rule(rule),
                    self.condition(rule)
                ))
            }
            Cause::NoPeer => Reachability::Lost(format!(
                "no WireGuard peer has {} in its `allowed-address`",
                self.client
            )),
            Cause::Link => Reachability::Maybe(
                "IPv6 is turned off, which cuts us off after the next reboot at the latest".into(),
            ),
            cause => Reachability::Maybe(format!("{what} may not get through: {cause}")),
        }
    }

    /// Names the matcher of a rule that cannot be evaluated, if it has one.
    fn condition(&self, rule: &RuleRef) -> String {
        let Some(menu) = crate::catalog::menu(rule.menu) else {
            return String::new();
        };
        let matchers = matchers(menu, Family::of(self.client), &rule.row.fields);
        let unknown = matchers
            .iter()
            .find(|matcher| matches!(matcher.test, Test::Chance | Test::Property));
        match unknown {
            Some(matcher) if Family::having(rule.menu).is_some() => {
                format!(" if its `{}` matches", matcher.name)
            }
            _ => String::new(),
        }
    }
}
