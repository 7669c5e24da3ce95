//! Single packets, each looked up in the sets that the engine gives for all packets.

use serde::Serialize;

use super::example::SOME_LEASE;
use super::fate::Fate;
use super::outcome::{Cause, Reply, Step};
use super::probe::{Headers, Probe};
use super::router::Router;
use super::set::{Point, Set};
use super::space::{Space, TooLarge};
use crate::error::{Code, Error, Result, suggest};
use crate::model::Id;
use crate::net::{Address, Family, Net, RuleRef, Side, number_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// To the router itself, whether or not a service listens.
    Delivered,
    Forwarded,
    Dropped,
    Unsure,
}

/// A rule that a packet reaches and matches.
#[derive(Debug, Clone, Serialize)]
pub struct Match {
    /// The menu and the rule's position, as in `/ip/firewall/filter#3`.
    pub rule: String,
    pub stage: &'static str,
    pub label: String,
    pub action: String,
    /// False if that depends on something unknown.
    pub certain: bool,
}

/// What becomes of one packet. A part that is not certain is left out.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Trace {
    pub probe: Probe,
    pub verdict: Verdict,
    /// After NAT, if it arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub packet: Option<Headers>,
    /// As the firewall sees them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_interface: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_interface: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_hop: Option<String>,
    /// The rule that drops or rejects it, or else the filter's rule that accepts it.
    pub decided_by: Option<String>,
    /// Why it is dropped, or may be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The service that it is delivered to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<Listener>,
    /// The unknowns that any of this hangs on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// The interfaces that its frame crosses, from the port upwards.
    pub path: Vec<String>,
    pub matches: Vec<Match>,
    /// `None` if it does not arrive, or asks for no answer.
    pub reply: Option<ReplyTrace>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Listener {
    pub name: String,
    /// False if the service turns this source away.
    pub answers: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct ReplyTrace {
    /// `None` if that depends on something unknown.
    pub returned: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    pub matches: Vec<Match>,
}

/// Follows each of `probes`, and its reply.
pub fn trace(net: &Net, probes: &[Probe]) -> Result<Vec<Trace>> {
    let probes = probes
        .iter()
        .map(|probe| at_a_port(net, probe))
        .collect::<Result<Vec<_>>>()?;
    // All packets cost hardly more than a thousand, and are what a proof would look at.
    if probes.len() > 1
        && let Ok(traces) = follow(net, &probes, true)
    {
        return Ok(traces);
    }
    Ok(follow(net, &probes, false).unwrap_or_else(|too_large| {
        let unsure = |probe| Trace {
            depends_on: vec![too_large.to_string()],
            ..Trace::unsure(probe)
        };
        probes.iter().map(unsure).collect()
    }))
}

/// A probe that names a bridge or a VLAN interface comes in at the first port that leads there.
fn at_a_port(net: &Net, probe: &Probe) -> Result<Probe> {
    let Some(interface) = net.interface_named(probe.port.as_bytes()) else {
        let names: Vec<String> = net
            .interfaces()
            .iter()
            .map(|it| it.name.to_string())
            .collect();
        let remedy = suggest(
            &probe.port,
            names.iter().map(String::as_str),
            "Name one from /interface.",
        );
        let message = format!(
            "the router has no interface `{}`",
            probe.port.escape_debug()
        );
        return Err(Error::new(Code::RowNotFound, message, remedy));
    };

    let mut probe = probe.clone();
    if !net.links.is_port(interface)
        && let Some(named) = probe.place(net)
        && let Ok(end) = net.links.climb(&named).end
        && let Some(way) = net.ways().iter().find(|way| way.climb.end == Ok(end))
    {
        probe.move_to(net, &way.place);
    }
    Ok(probe)
}

/// The lease that is not shown, and that a probe may be dialling.
fn lease_dialled<'n>(net: &'n Net, probe: &Probe) -> Option<&'n Address<'n>> {
    let place = probe.place(net)?;
    let mut leases = net
        .addresses(Family::V4)
        .iter()
        .filter(|address| address.is_unknown);
    if probe.family() == Family::V6 || !net.leasable(Family::V4).contains(number_of(probe.dst)) {
        return None;
    }
    let entered = net.links.climb(&place).end.ok();
    let here = leases
        .clone()
        .find(|lease| Some(lease.interface) == entered);
    if probe.dst == SOME_LEASE {
        here.or(leases.next())
    } else {
        here
    }
}

fn follow(net: &Net, probes: &[Probe], is_for_all: bool) -> Result<Vec<Trace>, TooLarge> {
    let space = Space::new(&[net]);
    let router = Router::new(net, &space);
    let leased = |probe: &Probe| {
        lease_dialled(net, probe).map(|lease| {
            (
                lease,
                Probe {
                    dst: lease.own,
                    ..probe.clone()
                },
            )
        })
    };
    let packets = if is_for_all {
        space.all()
    } else {
        let variants = probes
            .iter()
            .flat_map(|probe| [Some(probe.clone()), leased(probe).map(|(_, probe)| probe)]);
        space.union(
            variants
                .flatten()
                .filter_map(|probe| Some(space.only(&router.point(&probe)?))),
        )
    };
    let fate = router.follow(&packets)?;
    let answers = Answers {
        reply: router.reply(&fate)?,
        hides_values: net.has_secret_values(),
        router: &router,
        fate: &fate,
    };
    let mut traces = Vec::new();
    for probe in probes {
        let mut trace = answers.trace(probe);
        if let Some((lease, dialling)) = leased(probe) {
            let to_router = Trace {
                probe: probe.clone(),
                ..answers.trace(&dialling)
            };
            if probe.dst == SOME_LEASE {
                trace = to_router;
            } else if (trace.verdict, to_router.verdict) != (Verdict::Dropped, Verdict::Dropped) {
                let lease = format!(
                    "whether `{}` is leased that address ({SOME_LEASE} stands for the one that it is)",
                    net.name_of(lease.interface)
                );
                trace = Trace {
                    depends_on: vec![lease],
                    path: trace.path,
                    in_interface: trace.in_interface,
                    ..Trace::unsure(probe)
                };
            }
        }
        traces.push(trace);
    }
    space.check()?;
    Ok(traces)
}

impl Trace {
    fn unsure(probe: &Probe) -> Self {
        Self {
            probe: probe.clone(),
            verdict: Verdict::Unsure,
            packet: None,
            in_interface: None,
            out_interface: None,
            next_hop: None,
            decided_by: None,
            cause: None,
            service: None,
            depends_on: Vec::new(),
            path: Vec::new(),
            matches: Vec::new(),
            reply: None,
        }
    }
}

/// What the engine says of all the packets that it was given.
struct Answers<'r, 'a> {
    router: &'r Router<'a>,
    fate: &'r Fate<'a>,
    reply: Reply,
    /// Whether an address that NAT or a route gives may be a secret.
    hides_values: bool,
}

/// The values whose sets hold a packet, each with the values of the free variables for which it does.
fn holding<'c, T>(cases: impl IntoIterator<Item = &'c (T, Set)>, point: &Point) -> Vec<(&'c T, Set)>
where
    T: 'c,
{
    let at_point = cases.into_iter().map(|(value, set)| (value, set.at(point)));
    at_point.filter(|(_, when)| !when.is_empty()).collect()
}

/// The one of those values that holds whatever the free variables are.
fn certain<'c, T>(holding: &[(&'c T, Set)]) -> Option<&'c T> {
    holding
        .iter()
        .find(|(_, when)| when.is_all())
        .map(|(value, _)| *value)
}

fn unknowns<'s>(sets: impl IntoIterator<Item = &'s Set>) -> Vec<String> {
    let names: indexmap::IndexSet<String> = sets.into_iter().flat_map(Set::unknowns).collect();
    names.into_iter().collect()
}

/// The matches among `steps`. `given` are the values of the free variables that count.
fn matches(steps: &[Step], point: &Point, given: &Set) -> Vec<Match> {
    let mut matches = Vec::new();
    for step in steps {
        let when = step.packets.at(point);
        let fields = &step.rule.row.fields;
        // RouterOS adds such a rule to each table, only to show FastTrack's counters.
        let is_counter = fields.is_true("dynamic") && fields.str("action") == "passthrough";
        if when.intersects(given) && !is_counter {
            let action = fields.get("action");
            matches.push(Match {
                rule: step.rule.position(),
                stage: step.hook.name(),
                label: step.rule.label(),
                action: action.map_or("accept".into(), ToString::to_string),
                certain: given.is_subset(&when),
            });
        }
    }
    matches
}

impl Answers<'_, '_> {
    fn name(&self, interface: Id) -> String {
        self.router.net.name_of(interface).to_string()
    }

    fn trace(&self, probe: &Probe) -> Trace {
        let (router, fate, space) = (self.router, self.fate, &self.router.space);
        let mut trace = Trace::unsure(probe);
        let Some(point) = router.point(probe) else {
            return trace;
        };
        let dropped = holding(fate.dropped.iter(), &point);
        let forwarded = holding(fate.forwarded.iter(), &point);
        let delivered = fate.delivered.at(&point);
        let passed_on =
            space.union(forwarded.iter().map(|(_, when)| when.clone())) | &fate.switched.at(&point);
        let stopped = space.union(dropped.iter().map(|(_, when)| when.clone()));
        let verdicts = [
            (Verdict::Delivered, &delivered),
            (Verdict::Forwarded, &passed_on),
            (Verdict::Dropped, &stopped),
        ];
        trace.verdict = verdicts
            .iter()
            .find(|(_, when)| when.is_all())
            .map_or(Verdict::Unsure, |(verdict, _)| *verdict);

        let accepted = holding(fate.accepted_by.iter(), &point);
        let dropping = certain(&dropped).and_then(|cause| match cause {
            Cause::Rule(rule) => Some(rule),
            _ => None,
        });
        let may_be_dropped_by_rule = dropped
            .iter()
            .any(|(cause, _)| matches!(cause, Cause::Rule(_)));
        let accepting = if may_be_dropped_by_rule {
            None
        } else {
            certain(&accepted)
        };
        trace.decided_by = dropping.or(accepting).map(RuleRef::position);
        trace.cause = dropped.first().map(|(cause, _)| cause.to_string());
        trace.matches = matches(&fate.steps, &point, &space.all());
        let doubts = dropped
            .iter()
            .map(|(_, when)| when)
            .chain(accepted.iter().map(|(_, when)| when));
        trace.depends_on = unknowns(
            [&delivered, &passed_on]
                .into_iter()
                .chain(doubts)
                .chain(forwarded.iter().map(|(_, when)| when)),
        );
        self.add_way(&mut trace, &point);

        let arrives = delivered | &passed_on;
        if arrives.is_all() {
            trace.packet = fate.translated(router, probe);
            if trace.packet.is_none() && trace.depends_on.is_empty() {
                trace
                    .depends_on
                    .push("the address or port that NAT gives it".into());
            }
            if trace.verdict == Verdict::Delivered {
                trace.service = trace
                    .packet
                    .and_then(|headers| self.listener(probe, headers));
            }
            if self.hides_values && trace.packet != Some(probe.headers()) {
                trace.packet = None;
            }
        }
        if !arrives.is_empty() && space.requests().at(&point).is_all() {
            trace.reply = Some(self.reply(&point, &arrives));
        }
        trace
    }

    /// Fills in the interfaces.
    fn add_way(&self, trace: &mut Trace, point: &Point) {
        let (net, probe) = (self.router.net, &trace.probe);
        let Some(place) = probe.place(net) else {
            return;
        };
        let climb = net.links.climb(&place);
        let mut crossed = climb.crossed;
        if probe.switched {
            // A frame for another host goes no higher than the last bridge.
            let top = crossed
                .iter()
                .rposition(|id| climb.bridges.iter().any(|crossing| crossing.bridge == *id));
            crossed.truncate(top.unwrap_or(0) + 1);
        }
        trace.path = crossed.iter().map(|id| self.name(*id)).collect();
        match climb.end {
            _ if probe.switched => return,
            Ok(interface) => trace.in_interface = Some(self.name(interface)),
            Err(stop) => trace.cause = Some(net.explain(stop, "such")),
        }
        let Some(pass) = self
            .fate
            .passes
            .iter()
            .find(|pass| pass.family == probe.family())
        else {
            return;
        };
        if !pass.forwarding.at(point).is_empty() {
            let out = holding(pass.packets.interfaces[Side::Out as usize].iter(), point);
            trace.out_interface = certain(&out).map(|interface| interface.name.to_string());
            let gateway =
                certain(&holding(pass.packets.hops.iter(), point)).and_then(|hop| hop.gateway);
            if !self.hides_values {
                trace.next_hop = gateway.map(|gateway| gateway.to_string());
            }
        }
    }

    fn listener(&self, probe: &Probe, headers: Headers) -> Option<Listener> {
        let mut services = self.router.net.services().into_iter();
        let service = services.find(|it| {
            it.protocols.contains(&probe.protocol) && Some(it.port) == headers.dst_port
        })?;
        Some(Listener {
            name: service.name.to_string(),
            answers: service.allowed.contains(headers.src),
        })
    }

    /// The reply, for the values of the free variables for which the packet `arrives`.
    fn reply(&self, point: &Point, arrives: &Set) -> ReplyTrace {
        let returned = self.reply.returned.at(point) & arrives;
        let is_known = returned.is_empty() || returned == *arrives;
        ReplyTrace {
            returned: is_known.then_some(!returned.is_empty()),
            cause: holding(self.reply.lost.iter(), point)
                .iter()
                .find(|(_, when)| when.intersects(arrives))
                .map(|(cause, _)| cause.to_string()),
            depends_on: if is_known {
                Vec::new()
            } else {
                returned.unknowns()
            },
            matches: matches(&self.reply.steps, point, arrives),
        }
    }
}
