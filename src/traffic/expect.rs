//! Proves an expectation, or finds a packet that contradicts it.
//!
//! Each claim comes down to a set of *counterexamples*. If that is empty the claim is proved. If some packet is in it
//! whatever the free variables are, the claim fails. Otherwise it is unsure.

use super::ends::names_nothing;
use super::view::{Places, View};
use super::words;
use crate::base::text::Printable;
use crate::desired::{Claim, End, EndKind, Expectation, Service};
use crate::error::{Code, Error, Hint, Result};
use crate::flow::{Field, Set, Space};
use crate::net::{Addresses, Family, Ranges, RuleRef, dial_in_server};

/// Some counterexamples that have one explanation.
struct Breach {
    packets: Set,
    /// The rest of a sentence that begins with the packet.
    what_happens: String,
    rule: Option<RuleRef>,
}

fn services(space: &Space, expectation: &Expectation) -> Set {
    let named = space.union(expectation.services.iter().map(|service| match service {
        Service::All => space.all(),
        Service::Icmp => space.icmp(),
        Service::Protocol(number) => space.protocol(*number),
        Service::Ports(number, first, last) => {
            let ports = Ranges::span((*first).into(), (*last).into());
            space.protocol(*number) & &space.dst_ports(&ports)
        }
    }));
    let family = expectation.family;
    let family = family.map_or_else(|| space.all(), |family| space.family(family));
    match expectation.claim {
        Claim::Only => family - &named,
        Claim::Allow | Claim::Deny => family & &named,
    }
}

/// The packets that arrive although a `deny` or an `only` forbids it.
fn trespassing(view: &View, expectation: &Expectation, from: &End, to: &End) -> Result<Set> {
    let sent = view.sent_by(from, expectation.claim)? & &view.openers;
    Ok(sent & &services(view.space(), expectation) & &view.arriving_at(to)?)
}

/// Whether some packet may contradict a `deny` or an `only`. An end that names nothing sends and gets no packet.
pub fn is_breached(view: &View, expectation: &Expectation) -> bool {
    for from in &expectation.from {
        for to in &expectation.to {
            if trespassing(view, expectation, from, to).is_ok_and(|set| !set.is_empty()) {
                return true;
            }
        }
    }
    false
}

/// Fails unless the expectation is proved. A sure failure comes before a doubt.
pub fn judge(view: &View, expectation: &Expectation, places: &Places) -> Result<()> {
    let mut doubt = None;
    for from in &expectation.from {
        for to in &expectation.to {
            let case = Case {
                view,
                expectation,
                from,
                to,
                places,
            };
            match case.judge() {
                Err(error) if error.code == Code::ExpectationUnsure => {
                    doubt.get_or_insert(error);
                }
                outcome => outcome?,
            }
        }
    }
    Error::all(doubt)
}

/// An expectation, for one of its sources and one of its destinations.
struct Case<'c, 'a> {
    view: &'c View<'a>,
    expectation: &'c Expectation,
    from: &'c End,
    to: &'c End,
    places: &'c Places,
}

impl Case<'_, '_> {
    fn judge(&self) -> Result<()> {
        let is_allow = self.expectation.claim == Claim::Allow;
        let counterexamples = if is_allow {
            self.stranded()?
        } else {
            trespassing(self.view, self.expectation, self.from, self.to)?
        };
        if counterexamples.is_empty() {
            return if is_allow {
                Ok(())
            } else {
                self.judge_dial_ins()
            };
        }
        let sure = counterexamples.must();
        let shown = if sure.is_empty() {
            &counterexamples
        } else {
            &sure
        };
        let breach = if is_allow {
            self.why_stranded(shown)
        } else {
            self.why_trespassing(shown)
        };
        let doubt = sure.is_empty().then(|| words::unknowns(&counterexamples));
        Err(self.error(&breach, doubt))
    }

    /// A `deny` or an `only` must also hold for the clients that are not connected just now.
    fn judge_dial_ins(&self) -> Result<()> {
        let Some(server) = dial_in_server(self.view.net().model) else {
            return Ok(());
        };
        for (interface, view) in self.view.dial_ins() {
            let sent = view.sent_by_newcomer(self.from, interface)?;
            let packets =
                sent & &services(view.space(), self.expectation) & &view.arriving_at(self.to)?;
            if !packets.is_empty() {
                let breach = Case { view, ..*self }.why_trespassing(&packets);
                let message = format!(
                    "the expectation {} cannot be proved: a client may dial in to {server}, and then its packet {}",
                    self.claim(),
                    breach.what_happens
                );
                let error =
                    Error::hinted(Code::ExpectationUnsure, message, Hint::SettleExpectation);
                return Err(self.placed(error.with("dependsOn", [server]), &breach));
            }
        }
        Ok(())
    }

    /// The connections of an `allow` that do not arrive, or get no reply.
    fn stranded(&self) -> Result<Set> {
        let (view, space) = (self.view, self.view.space());
        let sent = view.sent_by(self.from, Claim::Allow)? - &space.src(&Addresses::link_local());
        let sent = sent & &space.ordinary() & &services(space, self.expectation);
        let as_sent = view.as_hosts_send().clone();
        // An IPv4 network that has lost its default route must not pass on the strength of IPv6.
        let ipv4 = &sent & &space.family(Family::V4) & &as_sent;
        if matches!(self.to.kind, EndKind::Internet)
            && view.router.uplinks(Family::V4).is_empty()
            && !ipv4.is_empty()
        {
            let stray = ipv4 & &space.dst(&Addresses::public());
            return Ok(stray - &view.fate.to_anywhere());
        }
        let working = view.arriving_at(self.to)? & &view.reply().returned;
        let working = working - &view.unheard_at(self.to)? - &self.lost_beyond_uplink();
        let direct = &sent & &view.dialling(self.to)?;
        let is_only_switched = !direct.intersects(&view.dialling_router())
            && self.has_no_addresses()
            && direct.intersects(&space.switched());
        let direct = direct
            & &if is_only_switched {
                space.switched()
            } else {
                as_sent
            };
        if direct.is_empty() {
            let why = format!(
                "it has no address in a family that `{}` has",
                Printable(&self.from.label)
            );
            let remedy = "Give it one, or correct `family`.";
            return Err(names_nothing(self.to, &why, remedy));
        }
        if !matches!(self.to.kind, EndKind::Hosts(_)) {
            return Ok(direct - &working);
        }
        // Nobody on the internet can dial a private address, whatever the router would do with such a packet.
        let undiallable = view.sent_by_internet() - &space.dst(&Addresses::public());
        let routers_part = &direct - &view.among_neighbours();
        let direct = if routers_part.is_empty() {
            direct
        } else {
            routers_part
        };
        let is_one_host = direct
            .destinations()
            .spans()
            .all(|(first, last)| first == last);
        let stranded = direct - &(&working - &undiallable);
        let by_router = &sent & &view.dialling_router() & view.as_hosts_send();
        let mut forwarded = (&by_router & &working).forget(&[Field::Dst, Field::Switched]);
        // A forward leads to one host. It stands for a whole network only to those outside, who can dial nothing else.
        if !is_one_host {
            forwarded &= &space.union(
                view.uplinks()
                    .into_iter()
                    .map(|id| view.router.entering(id)),
            );
        }
        let stranded = stranded - &forwarded;
        // The example should be the connection that was meant.
        let alike = stranded.forget(&[Field::Dst, Field::Switched]);
        let meant = by_router & &alike & &(view.redirected() | &view.sent_by_internet());
        let meant = meant - &working;
        Ok(if meant.must().is_empty() {
            stranded
        } else {
            meant
        })
    }

    /// A private address that only the default route leads to may be the modem's, but more often it is mistyped.
    fn lost_beyond_uplink(&self) -> Set {
        match &self.to.kind {
            EndKind::Hosts(hosts)
                if hosts.interfaces.only.is_empty() && !hosts.addresses.only.is_empty() =>
            {
                self.view.fate.maybe_to_nobody()
            }
            _ => self.view.space().none(),
        }
    }

    /// Whether the router has no address where the connections start, and so can only switch them.
    fn has_no_addresses(&self) -> bool {
        let view = self.view;
        let Ok(sent) = view.sent_by(self.from, Claim::Allow) else {
            return false;
        };
        let mut addresses = Family::BOTH.iter().flat_map(|it| view.net().addresses(*it));
        !addresses.any(|address| {
            !Addresses::link_local().contains(address.own)
                && view.router.entering(address.interface).intersects(&sent)
        })
    }

    fn why_stranded(&self, packets: &Set) -> Breach {
        let fate = &self.view.fate;
        let cite = |rule: &RuleRef| self.places.cite(rule);
        let breach = |packets, what_happens, rule: Option<&RuleRef>| Breach {
            packets,
            what_happens,
            rule: rule.cloned(),
        };
        if let Some((cause, packets)) = fate.dropped.first_share(packets) {
            let mut words = match cause.rule() {
                Some(rule) => format!("is dropped by {}", cite(rule)),
                None => format!("is dropped: {cause}"),
            };
            let is_unforwarded = !matches!(self.to.kind, EndKind::Router)
                && packets.is_subset(&self.view.dialling_router())
                && !packets.intersects(&self.view.redirected());
            if is_unforwarded {
                words += ", and no rule forwards it";
            }
            return breach(packets, words, cause.rule());
        }
        let arriving = self.view.arriving_at(self.to);
        let arriving = packets & &arriving.unwrap_or_else(|_| self.view.space().none());
        if let Some((cause, packets)) = self.view.reply().lost.first_share(&arriving) {
            let words = match cause.rule() {
                Some(rule) => format!("arrives, but its reply is dropped by {}", cite(rule)),
                None => format!("arrives, but no reply returns: {cause}"),
            };
            return breach(packets, words, cause.rule());
        }
        if let Some((rule, packets)) = fate.dst_nat.first_share(packets) {
            let words = format!("is sent elsewhere by {}", cite(rule));
            return breach(packets, words, Some(rule));
        }
        let words = if packets.is_subset(&fate.delivered) {
            "ends at the router, since no rule forwards it"
        } else if packets.intersects(&self.lost_beyond_uplink()) {
            "is lost, since only the default route leads there"
        } else if !arriving.is_empty() {
            "arrives, but that port does not let the reply into its VLAN"
        } else {
            "does not arrive there"
        };
        breach(packets.clone(), words.into(), None)
    }

    fn why_trespassing(&self, packets: &Set) -> Breach {
        let (view, fate) = (self.view, &self.view.fate);
        let mut packets = view.likeliest(packets);
        let mut words = Vec::new();
        let mut rule = None;
        for (verb, rules) in [
            ("forwarded", &fate.dst_nat),
            ("accepted", &fate.accepted_by),
        ] {
            if let Some((found, part)) = rules.first_share(&packets) {
                words.push(format!("{verb} by {}", self.places.cite(found)));
                rule = Some(found.clone());
                packets = part;
            }
        }
        let mut what_happens = match (words.is_empty(), packets.is_subset(&fate.switched)) {
            (false, _) => format!("is {}", words.join(" and ")),
            (true, true) => "crosses the bridge, and never meets the firewall".into(),
            (true, false) => "arrives, since no rule stops it".into(),
        };
        if packets.is_subset(&view.space().src(&Addresses::link_local())) {
            what_happens += ", and any host on the link has such an IPv6 address";
        }
        Breach {
            packets,
            what_happens,
            rule,
        }
    }

    /// The expectation, as a message calls it.
    fn claim(&self) -> String {
        let expectation = self.expectation;
        let (from, to) = (Printable(&self.from.label), Printable(&self.to.label));
        match (&expectation.name, expectation.claim) {
            (Some(name), _) => format!("`{}`", Printable(name)),
            (None, Claim::Allow) => format!("that `{from}` reaches `{to}`"),
            (None, Claim::Deny) => format!("that `{from}` is kept from `{to}`"),
            (None, Claim::Only) => format!("that `{from}` reaches nothing else on `{to}`"),
        }
    }

    /// `doubt` is what the answer hangs on, if it is not sure.
    fn error(&self, breach: &Breach, doubt: Option<String>) -> Error {
        let claim = self.claim();
        let example = self.view.example_of(&breach.packets);
        let packet = example.as_ref();
        let packet = packet.map_or_else(|| "a packet".to_owned(), ToString::to_string);
        let what = &breach.what_happens;
        let error = match &doubt {
            None => {
                let message = format!("the expectation {claim} fails: {packet} {what}");
                Error::hinted(Code::ExpectationFailed, message, Hint::MendExpectation)
            }
            Some(doubt) => {
                let message = format!(
                    "the expectation {claim} cannot be proved: depending on {doubt}, {packet} {what}"
                );
                Error::hinted(Code::ExpectationUnsure, message, Hint::SettleExpectation)
                    .with("dependsOn", breach.packets.unknowns())
            }
        };
        self.placed(error.with("example", example), breach)
    }

    /// Adds where the files have the expectation, and the rule that decides.
    fn placed(&self, error: Error, breach: &Breach) -> Error {
        let mut error = error.at(&self.expectation.place);
        if let Some(rule) = &breach.rule {
            error = error.with("rule", rule.label()).with("ruleMenu", rule.menu);
            if let Some(place) = self.places.of_rule(rule) {
                error = error.with("ruleSource", place);
            }
        }
        error
    }
}
