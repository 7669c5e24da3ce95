//! What looks like a mistake in what a router does with traffic. An audit lists all, and a plan those that it brings.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::lines;
use super::view::{Places, View};
use super::words;
use super::zones::{Target, Zones};
use crate::base::text::Name;
use crate::base::words::first_of;
use crate::error::{Span, Warning, WarningCode, suggest};
use crate::flow::{DeadRule, Probe, Set, TooLarge, Why};
use crate::model::Id;
use crate::net::{Addresses, Family, Ranges, RuleRef, TCP, UDP};

/// One thing that is probably not as its owner meant it.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// Its kind.
    pub code: WarningCode,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub hint: String,
    /// The label of the row that it is about.
    pub row: String,
    /// The menu of that row.
    pub menu: Name,
    /// Of a rule, its position in its menu, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    /// Where the files declare the row, or the rule that is to blame.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Span>,
    /// A packet that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Probe>,
    /// What tells it from the others of its kind and menu, before a plan and after it.
    #[serde(skip)]
    pub(crate) subject: (Id, String),
    /// Of a dead rule, the first of those that take its packets.
    #[serde(skip)]
    pub(crate) shadowed_by: Option<RuleRef>,
    /// Of an exposed service, the three parts of its message: up to the service, the service, and the cause.
    #[serde(skip)]
    exposure: Option<[String; 3]>,
}

impl Finding {
    pub(super) fn new(code: WarningCode, menu: &str, id: Id, row: String) -> Self {
        Self {
            code,
            message: String::new(),
            hint: String::new(),
            row,
            menu: menu.into(),
            index: None,
            source: None,
            example: None,
            subject: (id, String::new()),
            shadowed_by: None,
            exposure: None,
        }
    }

    fn of_rule(code: WarningCode, rule: &RuleRef, places: &Places) -> Self {
        Self {
            index: Some(rule.index),
            source: places.of_rule(rule).cloned(),
            ..Self::new(code, rule.menu, rule.id(), rule.label())
        }
    }

    /// Equal for one finding in two models of a router.
    pub(crate) fn key(&self) -> (WarningCode, Name, (Id, String)) {
        (self.code.clone(), self.menu.clone(), self.subject.clone())
    }

    /// The same as a warning.
    pub(crate) fn warning(&self) -> Warning {
        Warning::new(self.code.clone(), &self.message, &self.hint).at(self.source.as_ref())
    }
}

/// The findings for people to read. Services that are exposed for one cause become one.
pub fn folded(findings: &[Finding]) -> Vec<Finding> {
    let mut folded: Vec<Finding> = Vec::new();
    for finding in findings {
        let Some([lead, service, cause]) = &finding.exposure else {
            folded.push(finding.clone());
            continue;
        };
        let is_alike = |it: &&mut Finding| {
            it.exposure
                .as_ref()
                .is_some_and(|it| it[0] == *lead && it[2] == *cause)
        };
        match folded.iter_mut().find(is_alike) {
            Some(Finding {
                exposure: Some(parts),
                message,
                ..
            }) => {
                parts[1] += &format!(", {service}");
                *message = parts.concat();
            }
            _ => folded.push(finding.clone()),
        }
    }
    folded
}

/// All but the suspicious addresses, which need no packets. The gravest come first.
pub fn findings(view: &View, places: &Places) -> Result<Vec<Finding>, TooLarge> {
    let mut findings = exposed_services(view, places);
    let zones = Zones::new(view, None);
    findings.extend(unfiltered_ipv6(view, &zones, places));
    findings.extend(blocked_forwards(view, &zones, places));
    for dead in view.router.dead_rules()? {
        findings.push(dead_rule(&dead, places));
    }
    Ok(findings)
}

fn dead_rule(DeadRule { rule, why }: &DeadRule, places: &Places) -> Finding {
    let mut finding = Finding::of_rule(WarningCode::DeadRule, rule, places);
    let chain = rule.row.fields.get("chain").cloned().unwrap_or_default();
    let (cause, hint) = match why {
        Why::Shadowed(rules) => {
            finding.shadowed_by = rules.iter().min_by_key(|rule| rule.index).cloned();
            let cited = first_of(rules.iter().map(|it| places.cite(it)), rules.len(), 3);
            let cause = match rules.len() {
                1 if rules[0].label() == finding.row => {
                    format!(
                        "rule {}, which reads the same, takes all its packets first",
                        rules[0].index
                    )
                }
                1 => format!("{cited} takes all its packets first"),
                _ => format!("{cited} together take all its packets first"),
            };
            (cause, "Move it up, or remove it.".to_owned())
        }
        Why::ChainNotEntered => {
            let built_in = crate::catalog::menu(rule.menu).and_then(|menu| menu.field("chain"));
            let built_in = built_in.iter().flat_map(|field| &field.words);
            let usual = "Add a jump to it, or remove its rules.";
            let hint = suggest(&chain.to_string(), built_in.map(Name::as_str), usual);
            (format!("no packet is sent to the chain `{chain}`"), hint)
        }
        Why::NotInChain => (
            format!("no packet that comes to the chain `{chain}` fits it"),
            "Compare it with the jumps to that chain, and the tables before it.".to_owned(),
        ),
        Why::MatchesNothing => (
            "no packet can meet all its conditions".to_owned(),
            "Look for conditions that contradict each other, and for a list that is empty."
                .to_owned(),
        ),
        Why::Invalid => (
            "it names a port, and the firewall sees only the bridge or the bond".to_owned(),
            "Name the bridge, or its VLAN interface.".to_owned(),
        ),
    };
    finding.message = format!("{} `{}` never matches: {cause}", rule.menu, finding.row);
    finding.hint = hint;
    finding
}

/// Whether these are strangers, and not a few networks that somebody chose: more than a /8, or a /16 of IPv6.
fn are_strangers(sources: &Addresses) -> bool {
    let size = |ranges: &Ranges| {
        let sizes = ranges.iter().map(|(first, last)| last - first);
        sizes.fold(0, u128::saturating_add)
    };
    size(&sources.v4) > 1 << 24 || size(&sources.v6) > 1 << 112
}

/// The rule that accepts the bulk of `packets`, or none if they get to the end of the chain; and that bulk.
fn letting_strangers_in<'v>(view: &'v View, packets: Set) -> (Option<&'v RuleRef>, Set) {
    let mut rest = packets;
    let mut accepted = view.fate.accepted_by.share_out(&mut rest);
    match accepted
        .iter()
        .position(|(_, part)| are_strangers(&part.sources()))
    {
        None if !rest.is_empty() => (None, rest),
        position => {
            let (rule, part) = accepted.swap_remove(position.unwrap_or(0));
            (Some(rule), part)
        }
    }
}

fn exposed_services(view: &View, places: &Places) -> Vec<Finding> {
    let space = view.space();
    let sent = view.sent_by_internet() & &space.ordinary();
    let mut findings = Vec::new();
    // A VPN is there to be reached.
    let services = view.net().services().into_iter();
    for service in services.filter(|it| !it.is_vpn) {
        // A packet that may end anywhere counts only if it dials the service.
        let protocols = service.protocols.iter().map(|it| space.protocol(*it));
        let dialling = space.union(protocols) & &space.dst_ports(&Ranges::one(service.port.into()));
        let strays = &view.fate.unknown - &dialling;
        let reaching = (view.fate.to_service(&service) - &strays) & &sent;
        let mut parts = lines::by_certainty(&reaching);
        let Some((is_certain, packets)) = parts.find(|(_, it)| are_strangers(&it.sources())) else {
            continue;
        };
        let name = service.name.to_string();
        let code = WarningCode::ExposedService;
        let mut finding = Finding::new(code, service.menu, service.row.id, name.clone());
        let services = words::services_in_words(&view.services_of(&packets));
        let family = words::sole_family(space, &packets, &sent);
        let over = family.map_or_else(String::new, |it| {
            format!(" over {}", words::family_name(it))
        });
        let verb = if is_certain { "reaches" } else { "may reach" };
        finding.source = places.get(service.menu, service.row.id).cloned();
        let (rule, packets) = letting_strangers_in(view, packets);
        let mut cause = over;
        if let Some(rule) = rule {
            cause += &format!(", by {}", places.cite(rule));
            finding.source = places.of_rule(rule).cloned().or(finding.source);
            finding.hint =
                "Limit that rule to the addresses that need it, or reach the router through a VPN."
                    .into();
        } else {
            if !packets.is_subset(&view.fate.unknown) {
                cause += ", since no rule stops it";
            }
            finding.hint = "Drop it in the input chain, or switch off what you do not use.".into();
        }
        if !is_certain {
            cause += &format!("; it depends on {}", words::unknowns(&packets));
        }
        let parts = [
            format!("the internet {verb} "),
            format!("`{name}` ({services})"),
            cause,
        ];
        finding.message = parts.concat();
        finding.exposure = Some(parts);
        finding.example = view.example_of(&packets);
        findings.push(finding);
    }
    findings
}

/// What an IPv6 firewall is advised to let through, as the factory's does: ICMPv6, IPsec, IKE and HIP.
fn passes_by_custom(view: &View) -> Set {
    let space = view.space();
    let ike = Ranges::from_iter([(500, 500), (4500, 4500)]);
    let ike = space.protocol(UDP) & &space.dst_ports(&ike);
    let protocols = [1, 50, 51, 58, 139].map(|number| space.protocol(number));
    space.union(protocols) | &ike
}

/// Every packet of any family that dials a service that one of `packets` dials.
fn services_dialled(view: &View, packets: &Set) -> Set {
    let space = view.space();
    let found = packets.same_services().services();
    let (tcp, udp) = (space.protocol(TCP), space.protocol(UDP));
    space.union([
        space.protocols(&found.protocols) - &tcp - &udp,
        tcp & &space.dst_ports(&found.tcp),
        udp & &space.dst_ports(&found.udp),
    ])
}

fn unfiltered_ipv6(view: &View, zones: &Zones, places: &Places) -> Vec<Finding> {
    let space = view.space();
    let [ipv4, ipv6] = Family::BOTH.map(|family| space.family(family) & &space.ordinary());
    let has_both = |zone: &usize| {
        let hosts = &zones.all[*zone].hosts;
        hosts.intersects(&ipv4) && hosts.intersects(&ipv6)
    };
    let dual: Vec<usize> = (0..zones.all.len()).filter(has_both).collect();
    let sent: Vec<Set> = dual.iter().map(|it| zones.sent_by(view, *it)).collect();
    let customary = passes_by_custom(view);
    let mut alike: indexmap::IndexMap<_, (BTreeMap<usize, BTreeSet<usize>>, Set)> =
        Default::default();
    for &to in &dual {
        let mut arriving = zones.arriving(view, Target::Zone(to));
        if zones.all[to].is_uplink {
            arriving |= &zones.arriving(view, Target::Internet(to));
        }
        let by_ipv6 = (&arriving & &ipv6).must();
        if by_ipv6.is_subset(&customary) {
            continue;
        }
        // A port forward reaches one host, and does not excuse the same port on all of them.
        let by_ipv4 = (arriving & &ipv4) - &view.redirected();
        for (&from, sent) in dual.iter().zip(&sent).filter(|(from, _)| **from != to) {
            let over_ipv6 = (sent & &by_ipv6).must();
            if over_ipv6.is_subset(&customary) {
                continue;
            }
            let over_ipv4 = sent & &by_ipv4;
            let only_ipv6 = over_ipv6 - &services_dialled(view, &over_ipv4);
            let packets = &only_ipv6 - &customary;
            if !packets.is_empty() {
                let services = view.services_of(&only_ipv6);
                let (pairs, _) = alike.entry(services).or_insert((BTreeMap::new(), packets));
                pairs.entry(from).or_default().insert(to);
            }
        }
    }
    let mut findings = Vec::new();
    for (services, (pairs, packets)) in alike {
        for (sources, targets) in lines::rectangles(pairs, |zone| zone) {
            let ends = format!(
                "from {} to {}",
                zones.name(&sources, None),
                zones.name(&targets, None)
            );
            let services = words::services_in_words(&services);
            let mut finding = match view.fate.accepted_by.first(&packets) {
                Some(rule) => Finding::of_rule(WarningCode::Ipv6Unfiltered, rule, places),
                None => Finding::new(
                    WarningCode::Ipv6Unfiltered,
                    Family::V6.filter(),
                    Id::NONE,
                    "forward".into(),
                ),
            };
            finding.message = format!("IPv6 passes {ends} where IPv4 does not: {services}");
            finding.hint =
                "Give the forward chain of /ipv6/firewall/filter the same drops as that of IPv4."
                    .into();
            finding.example = view.example_of(&packets);
            finding.subject = (Id::NONE, ends);
            findings.push(finding);
        }
    }
    findings
}

fn blocked_forwards(view: &View, zones: &Zones, places: &Places) -> Vec<Finding> {
    let space = view.space();
    let forwards = view.net().port_forwards();
    if forwards.is_empty() {
        return Vec::new();
    }
    let sent_by = |zone| zones.sent_by(view, zone);
    let (uplinks, others): (Vec<usize>, Vec<usize>) =
        (0..zones.all.len()).partition(|zone| zones.all[*zone].is_uplink);
    let [outside, inside] =
        [uplinks, others].map(|all| space.union(all.into_iter().map(sent_by)) & &space.ordinary());
    let arriving = view.fate.to_anywhere();
    let mut findings = Vec::new();
    for (forward, packets) in view.fate.dst_nat.iter() {
        // A forward that takes packets from outside is for those, even if it works from inside.
        let meant = if packets.intersects(&outside) {
            &outside
        } else {
            &inside
        };
        let packets = packets & meant;
        if !forwards.contains(forward) || packets.intersects(&arriving) {
            continue;
        }
        let mut drops = view.fate.dropped.meeting(&packets);
        let Some((drop, dropped)) = drops.find_map(|(cause, set)| Some((cause.rule()?, set)))
        else {
            continue;
        };
        let mut finding = Finding::of_rule(WarningCode::ForwardBlocked, forward, places);
        finding.message = format!(
            "the port forward `{}` leads nowhere: {} drops its packets",
            finding.row,
            places.cite(drop)
        );
        finding.hint =
            "Accept `connection-nat-state: dstnat` in the forward chain, before that rule.".into();
        finding.example = view.example_of(&(&packets & dropped));
        findings.push(finding);
    }
    findings
}
