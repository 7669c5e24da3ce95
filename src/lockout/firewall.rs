//! A packet's way through the chains of the firewall.

use foldhash::{HashMap, HashSet};

use super::assumptions::{Key, describe};
use super::dependencies::Dependencies;
use super::link::Links;
use super::packet::{Connection, Match, Packet, action};
use super::{PacketState, Reachability, bytes, enabled, items};
use crate::catalog::Menu;
use crate::model::{Fields, Model};

/// Beyond this many combinations of rules that we cannot evaluate, we stop trying them.
const MOST_GUESSES: usize = 256;

/// Which of the rules that we cannot evaluate are taken to match.
pub type Guesses = HashMap<Key, bool>;

/// A rule that matches a packet, or might.
#[derive(Clone, Copy)]
pub struct Hit<'a> {
    pub menu: &'a Menu,
    pub rule: &'a Fields,
    pub certainty: Match<'a>,
}

impl Hit<'_> {
    pub fn action(&self) -> &str {
        action(self.rule)
    }

    pub fn blocks(&self) -> bool {
        matches!(self.action(), "drop" | "reject" | "tarpit")
    }

    /// Whether the router sees the packet come from another address afterwards.
    pub fn hides_source(&self) -> bool {
        matches!(self.action(), "src-nat" | "masquerade" | "same")
    }

    pub fn describe(&self) -> String {
        describe(self.menu, self.rule)
    }

    /// Whether the packet goes anywhere but to the next rule.
    fn steers(&self) -> bool {
        self.blocks()
            || self.hides_source()
            || matches!(
                self.action(),
                "accept" | "jump" | "return" | "notrack" | "dst-nat" | "redirect" | "netmap"
            )
            || (self.action().starts_with("mark-")
                && matches!(self.rule.str("passthrough"), "false" | "no"))
    }
}

/// Whether a rule only counts or logs.
pub fn is_inert(rule: &Fields) -> bool {
    matches!(action(rule), "log" | "passthrough" | "fasttrack-connection")
}

/// The built-in chains of `menu` that a packet to the router passes, or its reply.
pub fn entrances(menu: &str, is_reply: bool) -> &'static [&'static str] {
    match (menu.rsplit('/').next(), is_reply) {
        (Some("nat"), true) => &[],
        (_, true) => &["output"],
        (Some("raw"), _) => &["prerouting"],
        (Some("mangle"), _) => &["prerouting", "input"],
        (Some("nat"), _) => &["dstnat", "input"],
        _ => &["input"],
    }
}

/// The rules of one menu that a packet can reach and match, by chain.
pub struct Chains<'a> {
    entrances: &'static [&'static str],
    hits: HashMap<&'a [u8], Vec<Hit<'a>>>,
}

impl<'a> Chains<'a> {
    pub fn new(
        model: &'a Model,
        links: &Links,
        path: &str,
        packet: Packet,
        dependencies: &mut Dependencies,
    ) -> Self {
        let mut chains = Self {
            entrances: entrances(path, packet.is_reply),
            hits: HashMap::default(),
        };
        let mut rules: HashMap<&[u8], Vec<&Fields>> = HashMap::default();
        for row in enabled(model, path).filter(|row| !is_inert(&row.fields)) {
            rules
                .entry(bytes(&row.fields, "chain"))
                .or_default()
                .push(&row.fields);
        }
        let mut pending: Vec<&[u8]> = chains
            .entrances
            .iter()
            .map(|chain| chain.as_bytes())
            .collect();
        while let Some(chain) = pending.pop() {
            dependencies
                .chains
                .insert((path.into(), chain.into(), packet.is_reply));
            let Some((rules, table)) = rules.remove(chain).zip(model.table(path)) else {
                continue;
            };
            let menu = table.menu();
            let mut hits: Vec<Hit> = rules
                .into_iter()
                .filter_map(|rule| {
                    Some(Hit {
                        menu,
                        rule,
                        certainty: packet.matches(menu, rule)?,
                    })
                })
                .collect();
            hits.retain(|hit| !is_void(links, hit.rule, dependencies));
            for hit in &hits {
                let lists =
                    items(hit.rule, "src-address-list").chain(items(hit.rule, "dst-address-list"));
                dependencies
                    .address_lists
                    .extend(lists.map(|list| list.strip_prefix(b"!").unwrap_or(list).into()));
                if hit.action() == "jump" {
                    pending.push(bytes(hit.rule, "jump-target"));
                }
            }
            chains.hits.insert(chain, hits);
        }
        chains
    }

    /// The rule that ends the packet's way through a built-in chain. `fires` decides for each rule on the way.
    fn walk(&self, entrance: &str, fires: &mut dyn FnMut(&Hit<'a>) -> bool) -> Option<Hit<'a>> {
        // A chain that has let the packet through once would do so again, which also ends loops.
        let mut entered = HashSet::default();
        let mut enter = |chain: &[u8]| {
            self.hits
                .get_key_value(chain)
                .filter(|(chain, _)| entered.insert(**chain))
                .map(|(_, hits)| hits.iter())
        };
        let mut stack = Vec::from_iter(enter(entrance.as_bytes()));
        while let Some(chain) = stack.last_mut() {
            match chain.find(|hit| fires(hit) && hit.steers()) {
                Some(hit) if hit.action() == "jump" => {
                    stack.extend(enter(bytes(hit.rule, "jump-target")))
                }
                Some(hit) if hit.action() != "return" => return Some(*hit),
                _ => drop(stack.pop()),
            }
        }
        None
    }

    /// Every rule that the packet meets under some outcome of the matchers that we cannot evaluate.
    pub fn may_fire(&self) -> Vec<Hit<'a>> {
        let mut met = Vec::new();
        for entrance in self.entrances {
            // Behind an unsure jump nothing is sure, so from there on no rule may end the walk.
            let mut is_on_course = true;
            self.walk(entrance, &mut |hit| {
                met.push(*hit);
                let is_sure = matches!(hit.certainty, Match::Sure);
                if !is_sure && matches!(hit.action(), "jump" | "return") {
                    is_on_course = false;
                }
                hit.action() == "jump" || (is_sure && is_on_course)
            });
        }
        met
    }
}

/// RouterOS does not enforce a rule that names a slave interface. Only a negated name could have matched.
fn is_void(links: &Links, rule: &Fields, dependencies: &mut Dependencies) -> bool {
    let negated = bytes(rule, "in-interface")
        .strip_prefix(b"!")
        .and_then(|name| links.named(name));
    negated.is_some_and(|interface| {
        let master = links.master(interface).map(|(master, _)| master);
        dependencies.links.extend(
            [interface]
                .into_iter()
                .chain(master)
                .flat_map(|row| links.aliases(row)),
        );
        master.is_some()
    })
}

/// Raw and filter, as one packet to the router meets them.
pub struct InputFirewall<'a> {
    raw: Chains<'a>,
    filter: Chains<'a>,
    untracked: Chains<'a>,
    state: PacketState,
    client: String,
}

impl<'a> InputFirewall<'a> {
    pub fn new(
        model: &'a Model,
        links: &Links,
        ours: &Connection,
        state: PacketState,
        dependencies: &mut Dependencies,
    ) -> Self {
        let packet = ours.packet(state);
        let mut chains = |path, packet| Chains::new(model, links, path, packet, dependencies);
        Self {
            raw: chains(ours.family.raw, packet),
            filter: chains(ours.family.filter, packet),
            untracked: chains(
                ours.family.filter,
                Packet {
                    is_tracked: false,
                    ..packet
                },
            ),
            state,
            client: ours
                .client
                .address
                .map_or_else(|| "us".into(), |address| address.to_string()),
        }
    }

    /// The rule that stops the packet. `guess` decides for the rules that we cannot evaluate.
    pub fn blocker(&self, mut guess: impl FnMut(&Hit, Key) -> bool) -> Option<Hit<'a>> {
        let mut fires = |hit: &Hit| match hit.certainty {
            Match::Sure => true,
            Match::Unsure { key, .. } => hit.steers() && guess(hit, key),
        };
        match self.raw.walk("prerouting", &mut fires) {
            Some(hit) if hit.blocks() => Some(hit),
            Some(hit) if hit.action() == "notrack" => self.untracked.walk("input", &mut fires),
            _ => self.filter.walk("input", &mut fires),
        }
        .filter(Hit::blocks)
    }

    /// Every way to complete `known`, with its outcome.
    pub fn outcomes(&self, known: &Guesses) -> Vec<(Guesses, Reachability)> {
        let (mut outcomes, mut pending) = (Vec::new(), vec![known.clone()]);
        while let Some(mut guesses) = pending.pop() {
            if outcomes.len() == MOST_GUESSES {
                let cause = "too many firewall rules hang on matchers that cannot be evaluated";
                outcomes.push((guesses, Reachability::Maybe(cause.into())));
                break;
            }
            let blocker = self.blocker(|_, key| {
                if !guesses.contains_key(&key) {
                    pending.push(
                        guesses
                            .iter()
                            .map(|(key, guess)| (*key, *guess))
                            .chain([(key, true)])
                            .collect(),
                    );
                }
                *guesses.entry(key).or_insert(false)
            });
            outcomes.push((
                guesses,
                blocker.map_or(Reachability::Safe, |hit| {
                    Reachability::Lost(self.cause(&hit))
                }),
            ));
        }
        outcomes
    }

    fn cause(&self, hit: &Hit) -> String {
        let verb = if hit.action() == "reject" {
            "rejects"
        } else {
            "drops"
        };
        let state = if self.state == PacketState::New {
            "new"
        } else {
            "established"
        };
        let condition = match hit.certainty {
            Match::Sure => String::new(),
            Match::Unsure { matcher, .. } => format!(" if its `{matcher}` matches"),
        };
        format!(
            "{} {verb} {state} connections from {}{condition}",
            hit.describe(),
            self.client
        )
    }
}
