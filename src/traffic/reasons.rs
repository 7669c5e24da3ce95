//! Why connections are opened, closed or redirected: the rule that decides, and the one that did before.

use super::difference::Outcomes;
use super::lines::translation_in_words;
use super::pair::Pair;
use super::view::{Places, View};
use super::words;
use super::zones::Target;
use crate::flow::{Cause, Field, Parts, Set};
use crate::net::RuleRef;

/// Some packets that change for one reason.
pub struct Reason {
    pub packets: Set,
    /// Phrases.
    pub words: Vec<String>,
    pub rule: Option<RuleRef>,
    pub former_rule: Option<RuleRef>,
    /// The words say which hosts send the packets, or which receive them.
    pub names_senders: bool,
    pub names_receivers: bool,
    pub is_nat: bool,
}

impl Reason {
    pub fn new(words: impl Into<String>, packets: Set) -> Self {
        Self {
            words: vec![words.into()],
            ..Self::untold(packets)
        }
    }

    /// One that has no words yet.
    pub fn untold(packets: Set) -> Self {
        Self {
            packets,
            words: Vec::new(),
            rule: None,
            former_rule: None,
            names_senders: false,
            names_receivers: false,
            is_nat: false,
        }
    }

    fn of_rule(words: String, rule: &RuleRef, packets: Set) -> Self {
        Self {
            rule: Some(rule.clone()),
            ..Self::new(words, packets)
        }
    }

    /// For a rule that translates the destination.
    fn of_forward(lead: &str, rule: &RuleRef, packets: Set, places: &Places) -> Self {
        let mut words = format!("{lead} {}", places.cite(rule));
        if let Some(translation) = translation_in_words(rule) {
            words += &format!(", to {translation}");
        }
        Self {
            names_receivers: true,
            is_nat: true,
            ..Self::of_rule(words, rule, packets)
        }
    }
}

/// `packets - arriving`, for packets that lose or gain their replies.
///
/// The rules that replies meet tell those apart by source, and `arriving` by destination. Holding each source against each
/// destination takes long, and mostly ends in nothing, which the packets without their sources show at once.
fn not_among(packets: &Set, arriving: &Set) -> Set {
    (packets.forget(&[Field::Src, Field::SrcPort]) - arriving) & packets
}

pub struct Why<'w, 'a> {
    pub before: &'w View<'a>,
    pub after: &'w View<'a>,
    pub places: &'w Places,
    pub outcomes: &'w Outcomes,
}

impl Why<'_, '_> {
    /// Whether the plan removes, disables, edits or renames something in the rule.
    pub fn is_touched(&self, rule: &RuleRef) -> bool {
        let [old, new] = [self.before, self.after].map(|view| {
            let table = view.net().model.table(rule.menu);
            table.and_then(|table| table.get(rule.id()))
        });
        old.map(|row| &row.fields) != new.map(|row| &row.fields)
    }

    fn by(&self, rule: &RuleRef, packets: Set) -> Reason {
        Reason::of_rule(format!("by {}", self.places.cite(rule)), rule, packets)
    }

    /// `arrived` are the packets that arrived at the same target before.
    pub fn opened(&self, pair: &Pair, mut rest: Set, arrived: &Set) -> Vec<Reason> {
        let (before, after) = (&self.before.fate, &self.after.fate);
        let mut reasons = Vec::new();
        for (rule, packets) in after.dst_nat.share_out(&mut rest) {
            reasons.push(Reason::of_forward("by", rule, packets, self.places));
        }
        let forwards = reasons.len();
        let mut answered_at_last = &rest - &not_among(&rest, arrived);
        answered_at_last &= &pair.zones.entering(self.before, pair.from);
        rest -= &answered_at_last;
        for (rule, packets) in after.src_nat.share_out(&mut answered_at_last) {
            let words = format!("replies now return, by {}", self.places.cite(rule));
            reasons.push(Reason::of_rule(words, rule, packets));
        }
        if !answered_at_last.is_empty() {
            reasons.push(Reason::new("replies now return", answered_at_last));
        }
        let about_replies = forwards..reasons.len();
        let mut accepted = after.accepted_by.share_out(&mut rest);
        if !rest.is_empty() {
            // "No rule stops it" is as true of what an old rule accepts, and one line says more than two.
            let old = accepted.iter().filter(|(rule, _)| !self.is_touched(rule));
            let space = self.after.space();
            let together = space.union(old.map(|(_, packets)| packets.clone())) | &rest;
            if together != rest && words::is_uniform(space, &together) {
                accepted.retain(|(rule, _)| self.is_touched(rule));
                rest = together;
            }
        }
        reasons.extend(
            accepted
                .into_iter()
                .map(|(rule, packets)| self.by(rule, packets)),
        );
        if !rest.is_empty() {
            reasons.push(Reason::new("no rule stops it", rest));
        }
        for (position, reason) in reasons.iter_mut().enumerate() {
            // These arrived before too, so nothing stopped them, and who else arrived says nothing of replies.
            if about_replies.contains(&position) {
                continue;
            }
            let is_explained = reason.rule.as_ref().is_some_and(|it| self.is_touched(it));
            if !is_explained && let Some(Cause::Rule(rule)) = before.dropped.first(&reason.packets)
            {
                reason.former_rule = Some(rule.clone());
            }
            self.add_former_senders(pair, reason, arrived);
            if let (Some(rule), false) = (&reason.former_rule, reason.names_senders) {
                reason
                    .words
                    .push(format!("before, `{}` stopped it", rule.label()));
            }
            if reason.packets.intersects(&self.after.openers)
                && !reason.packets.intersects(&self.after.reply().returned)
            {
                reason.words.push("no reply returns".into());
            }
        }
        reasons
    }

    /// "Before, only from list admins" says more than "from all but list admins".
    fn add_former_senders(&self, pair: &Pair, reason: &mut Reason, arrived: &Set) {
        let hosts = &pair.zones.all[pair.from].hosts;
        let from_anyone = reason.packets.may().forget(&[Field::Src]) & hosts;
        let had = arrived.must() & &from_anyone;
        let had = had - &reason.packets.may();
        if had.same_services() != reason.packets.same_services()
            || pair
                .senders(self.after, &(&had | &reason.packets), &[])
                .is_some()
        {
            return;
        }
        let accepting = self.before.fate.accepted_by.first(&had);
        let forwarding = self.before.fate.dst_nat.first(&had);
        let rules = [accepting, forwarding, reason.former_rule.as_ref()];
        let rules: Vec<&RuleRef> = rules.into_iter().flatten().collect();
        if let Some(senders) = pair.senders(self.before, &had, &rules)
            && !senders.starts_with("all but")
            && senders != words::SOME_ADDRESSES
        {
            reason.words.push(format!("before, only from {senders}"));
            reason.names_senders = true;
        }
    }

    pub fn closed(&self, mut rest: Set) -> Vec<Reason> {
        let (before, after) = (&self.before.fate, &self.after.fate);
        let mut reasons = Vec::new();
        let mut unforwarded = (&rest & &self.before.redirected()) - &self.after.redirected();
        rest -= &unforwarded;
        for (rule, packets) in before.dst_nat.share_out(&mut unforwarded) {
            let lead = "no longer forwarded by";
            reasons.push(Reason::of_forward(lead, rule, packets, self.places));
        }
        for (cause, packets) in after.dropped.share_out(&mut rest) {
            let mut reason = match cause.rule() {
                Some(rule) => self.by(rule, packets),
                // The line goes on to say what it depends on.
                None if matches!(cause, Cause::Unmodelled(_)) => {
                    Reason::new("it may be dropped", packets)
                }
                None => Reason::new(cause.to_string(), packets),
            };
            let is_explained = cause.rule().is_none_or(|rule| self.is_touched(rule));
            if let Some(rule) = before.accepted_by.first(&reason.packets) {
                if !is_explained {
                    reason
                        .words
                        .push(format!("before, `{}` let it pass", rule.label()));
                }
                reason.former_rule = Some(rule.clone());
            }
            reason.names_receivers = reason.packets.is_subset(&self.after.redirected());
            reasons.push(reason);
        }
        // What goes astray has no reply to speak of.
        let astray = not_among(&rest, &self.outcomes.arrives.may());
        rest -= &astray;
        for (cause, packets) in self.after.reply().lost.share_out(&mut rest) {
            // A connection that NAT now sends elsewhere does not miss the masquerade of its former way.
            let needs_no_nat = after.src_nat.first(&packets).is_some()
                || packets.intersects(&self.outcomes.readdressed);
            reasons.push(match (cause.rule(), before.src_nat.first(&packets)) {
                (Some(rule), _) => {
                    let words = format!("replies are dropped by {}", self.places.cite(rule));
                    Reason::of_rule(words, rule, packets)
                }
                (None, Some(rule)) if !needs_no_nat => {
                    let words = format!("no reply can return without `{}`", rule.label());
                    Reason::of_rule(words, rule, packets)
                }
                (None, _) if matches!(cause, Cause::Unmodelled(_)) => {
                    Reason::new("replies may be dropped", packets)
                }
                (None, _) => Reason::new(format!("no reply returns: {cause}"), packets),
            });
        }
        rest |= &astray;
        for (interface, packets) in after.forwarded.share_out(&mut rest) {
            let words = format!(
                "it now leaves by `{}`",
                self.after.net().name_of(*interface)
            );
            reasons.push(Reason::new(words, packets));
        }
        if !rest.is_empty() {
            reasons.push(Reason::new("nothing leads there any more", rest));
        }
        reasons
    }

    /// `formerly` has the packets that arrived at each target before.
    pub fn redirected(&self, pair: &Pair, mut rest: Set, formerly: &Parts<Target>) -> Vec<Reason> {
        let (before, after) = (&self.before.fate, &self.after.fate);
        let mut reasons = Vec::new();
        let mut readdressed = &rest & &self.outcomes.readdressed;
        rest -= &readdressed;
        for (lead, rules) in [
            ("by", &after.dst_nat),
            ("no longer forwarded by", &before.dst_nat),
        ] {
            for (rule, packets) in rules.share_out(&mut readdressed) {
                reasons.push(Reason::of_forward(lead, rule, packets, self.places));
            }
        }
        rest |= &readdressed;
        for (target, mut packets) in formerly.share_out(&mut rest) {
            if *target == pair.to {
                for (rule, packets) in after.src_nat.share_out(&mut packets) {
                    let words = format!("the source is translated by {}", self.places.cite(rule));
                    reasons.push(Reason::of_rule(words, rule, packets));
                }
            }
            if !packets.is_empty() {
                let words = match pair.to {
                    _ if *target == pair.to => "the source is no longer translated".to_owned(),
                    Target::Internet(zone) => format!("through {}", pair.zones.all[zone].name),
                    _ => "now routed there".to_owned(),
                };
                reasons.push(Reason::new(words, packets));
            }
        }
        for reason in &mut reasons {
            let mut targets = formerly.meeting(&reason.packets);
            if let (Some((target, _)), None) = (targets.next(), targets.next()) {
                let former = self.former_end(pair, *target, &reason.packets);
                reason.words.extend(former);
            }
        }
        reasons
    }

    /// Where redirected packets used to go, if that is not plain from the rest.
    fn former_end(&self, pair: &Pair, target: Target, packets: &Set) -> Option<String> {
        let forward = self.before.fate.dst_nat.first(packets);
        if packets.intersects(&(self.after.redirected() & &self.outcomes.readdressed))
            && let Some(translation) = forward.and_then(translation_in_words)
        {
            return Some(format!("before, to {translation}"));
        }
        match target {
            _ if target == pair.to => None,
            Target::Router => Some("before, to the router".into()),
            Target::Internet(zone) => {
                Some(format!("before, through {}", pair.zones.all[zone].name))
            }
            Target::Zone(zone) => Some(format!("before, to {}", pair.zones.all[zone].name)),
        }
    }
}
