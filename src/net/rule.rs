//! The rules of the raw, mangle, NAT and filter tables.

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::family::{Addresses, Family};
use super::matcher::{End, Mark, Matcher, matchers};
use super::ranges::Ranges;
use super::rows::{bytes, is_off};
use crate::catalog::{self, Menu};
use crate::model::{Fields, Id, Model, Row, label};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RuleTable {
    Raw,
    Mangle,
    Nat,
    Filter,
}

impl RuleTable {
    pub const ALL: [Self; 4] = [Self::Raw, Self::Mangle, Self::Nat, Self::Filter];

    pub fn menu(self, family: Family) -> &'static str {
        family.rules()[self as usize]
    }

    /// The chains that the router enters by itself.
    pub fn built_in_chains(self) -> &'static [&'static str] {
        match self {
            Self::Raw => &["prerouting", "output"],
            Self::Mangle => &["prerouting", "input", "forward", "output", "postrouting"],
            Self::Nat => &["dstnat", "input", "output", "srcnat"],
            Self::Filter => &["input", "forward", "output"],
        }
    }
}

/// Names one rule, of the firewall or of `/routing/rule`.
#[derive(Debug, Clone)]
pub struct RuleRef {
    pub menu: &'static str,
    /// How many static rows come before it, disabled ones too. So it is the same on the router and in an export.
    pub index: usize,
    pub row: Arc<Row>,
    /// Shared by all clones, since a rule is named again for each pair of interfaces that it bears on.
    label: Arc<OnceLock<String>>,
}

impl RuleRef {
    pub fn new(menu: &'static str, index: usize, row: &Arc<Row>) -> Self {
        Self {
            menu,
            index,
            row: Arc::clone(row),
            label: Arc::default(),
        }
    }

    pub fn id(&self) -> Id {
        self.row.id
    }

    /// `/ip/firewall/filter#3`, or for a dynamic rule its id: `/ip/firewall/filter#*1A`.
    pub fn position(&self) -> String {
        if self.row.fields.is_true("dynamic") {
            format!("{}#{}", self.menu, self.id())
        } else {
            format!("{}#{}", self.menu, self.index)
        }
    }

    /// As plans call it: `input: allow ssh`.
    pub fn label(&self) -> String {
        let known = self.label.get_or_init(|| {
            catalog::menu(self.menu).map_or_else(String::new, |menu| label(menu, &self.row.fields))
        });
        known.clone()
    }
}

impl PartialEq for RuleRef {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() && self.menu == other.menu
    }
}

impl Eq for RuleRef {}

impl std::hash::Hash for RuleRef {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

/// Where a NAT rule takes the new address from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nat {
    /// `to-addresses`, if it has any: `dst-nat`, `src-nat` and `same`.
    Fixed,
    /// The network of `to-addresses`, with the host part as it was.
    Netmap,
    /// The router's own on the interface that the packet uses: `masquerade` and `redirect`.
    Own,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action<'a> {
    Accept,
    /// `drop`, `reject` and `tarpit`.
    Drop,
    Jump(&'a [u8]),
    Return,
    NoTrack,
    Mark(Mark, &'a [u8]),
    AddToList(End, &'a [u8]),
    ChangeTtl(&'a str),
    Translate(Nat),
    /// It counts, logs, or changes something that no modelled matcher looks at.
    Inert,
    /// It is not modelled, so the packet may end up anywhere.
    Unknown,
}

impl<'a> Action<'a> {
    pub fn of(rule: &'a Fields) -> Self {
        match rule.str("action") {
            "" | "accept" => Self::Accept,
            "drop" | "reject" | "tarpit" => Self::Drop,
            "jump" => Self::Jump(bytes(rule, "jump-target")),
            "return" => Self::Return,
            "notrack" => Self::NoTrack,
            "mark-connection" => Self::Mark(Mark::Connection, bytes(rule, "new-connection-mark")),
            "mark-packet" => Self::Mark(Mark::Packet, bytes(rule, "new-packet-mark")),
            "mark-routing" => Self::Mark(Mark::Routing, bytes(rule, "new-routing-mark")),
            "add-src-to-address-list" => Self::AddToList(End::Src, bytes(rule, "address-list")),
            "add-dst-to-address-list" => Self::AddToList(End::Dst, bytes(rule, "address-list")),
            "change-ttl" => Self::ChangeTtl(rule.str("new-ttl")),
            "change-hop-limit" => Self::ChangeTtl(rule.str("new-hop-limit")),
            "dst-nat" | "src-nat" | "same" => Self::Translate(Nat::Fixed),
            "netmap" => Self::Translate(Nat::Netmap),
            "masquerade" | "redirect" => Self::Translate(Nat::Own),
            "log"
            | "passthrough"
            | "fasttrack-connection"
            | "change-mss"
            | "change-dscp"
            | "clear-df"
            | "set-priority"
            | "strip-ipv4-options"
            | "sniff-pc"
            | "sniff-tzsp" => Self::Inert,
            _ => Self::Unknown,
        }
    }
}

/// An enabled firewall rule.
#[derive(Debug, Clone)]
pub struct Rule<'a> {
    pub at: RuleRef,
    pub chain: &'a [u8],
    pub action: Action<'a>,
    menu: &'a Menu,
    family: Family,
    /// Parsed on first use, so that a question about `input` does not pay for a long `forward`.
    matchers: OnceCell<Vec<Matcher>>,
}

impl<'a> Rule<'a> {
    pub fn fields(&self) -> &Fields {
        &self.at.row.fields
    }

    pub fn matchers(&self) -> &[Matcher] {
        self.matchers
            .get_or_init(|| matchers(self.menu, self.family, self.fields()))
    }

    /// Whether a packet that it matches goes through no more rules of the table.
    pub fn is_final(&self) -> bool {
        match self.action {
            Action::Accept | Action::Drop | Action::Translate(_) => true,
            Action::Mark(..) | Action::ChangeTtl(_) => is_off(self.fields(), "passthrough"),
            // Every mangle rule shows a `passthrough`, but only these actions heed it.
            Action::Inert => {
                let heeds = [
                    "change-mss",
                    "change-dscp",
                    "clear-df",
                    "set-priority",
                    "strip-ipv4-options",
                ];
                heeds.contains(&self.fields().str("action")) && is_off(self.fields(), "passthrough")
            }
            _ => false,
        }
    }

    /// The first and the last address that it translates to.
    pub fn to_addresses(&self) -> Option<(u128, u128)> {
        let field = if self.family == Family::V4 {
            "to-addresses"
        } else {
            "to-address"
        };
        let addresses = Addresses::parse(self.fields().str(field))?;
        addresses.of(self.family).iter().next()
    }

    /// The first and the last port that it translates to.
    pub fn to_ports(&self) -> Option<(u128, u128)> {
        Ranges::parse(self.fields().str("to-ports"))?.iter().next()
    }
}

/// The enabled rules of one menu.
#[derive(Default)]
pub struct Rules<'a> {
    pub all: Vec<Rule<'a>>,
    chains: HashMap<&'a [u8], Vec<usize>>,
}

impl<'a> Rules<'a> {
    pub fn new(model: &'a Model, family: Family, table: RuleTable) -> Self {
        let mut rules = Self::default();
        let path = table.menu(family);
        let Some(table) = model.table(path) else {
            return rules;
        };
        let mut statics = 0;
        for row in table.rows() {
            let index = statics;
            if !row.fields.is_true("dynamic") {
                statics += 1;
            }
            if !row.fields.is_enabled() {
                continue;
            }
            let chain = bytes(&row.fields, "chain");
            rules.chains.entry(chain).or_default().push(rules.all.len());
            rules.all.push(Rule {
                at: RuleRef::new(path, index, row),
                chain,
                action: Action::of(&row.fields),
                menu: table.menu(),
                family,
                matchers: OnceCell::new(),
            });
        }
        rules
    }

    pub fn chain<'s>(&'s self, name: &[u8]) -> impl Iterator<Item = &'s Rule<'a>> + use<'s, 'a> {
        let positions = self.chains.get(name).into_iter().flatten();
        positions.map(|position| &self.all[*position])
    }
}
