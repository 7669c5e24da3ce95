//! What WireGuard and IPsec let into and out of a tunnel.

use super::family::{Addresses, Family};
use super::interfaces::Interface;
use super::matcher::{UDP, protocol_number};
use super::ranges::Ranges;
use super::reads::menu::{IPSEC_IDENTITIES, IPSEC_PEERS, IPSEC_POLICIES, L2TP_SERVER, PEERS};
use super::rows::{bytes, enabled, is_setting_on, items, named, setting};
use super::view::Net;
use crate::catalog::scalar;
use crate::model::Fields;

/// An IPsec policy. Its selectors are for packets on their way out; those coming in have the ends swapped.
#[derive(Debug, Clone)]
pub struct Policy<'a> {
    pub src: Ranges,
    pub dst: Ranges,
    pub protocol: Option<u8>,
    pub src_ports: Option<Ranges>,
    pub dst_ports: Option<Ranges>,
    /// `encrypt`, `discard` or `none`.
    pub action: &'a str,
    /// A peer that connects may or may not make a policy of it.
    pub is_template: bool,
    /// No tunnel can come up for it. Whether its packets are then dropped or pass in the clear is not documented.
    pub is_peerless: bool,
}

fn selector(policy: &Fields, field: &str, family: Family) -> Ranges {
    match Addresses::parse(policy.str(field)) {
        // The default template has `::/0`, and serves both families.
        Some(addresses) if policy.str(field) != "::/0" || !policy.is_true("template") => {
            addresses.of(family).clone()
        }
        _ => Ranges::span(0, family.highest()),
    }
}

impl<'a> Net<'a> {
    /// For a WireGuard interface, the addresses that its peers may send from and be sent to.
    pub fn allowed_addresses(&self, interface: &Interface) -> Option<Addresses> {
        if interface.kind != "wg" || (self.is_as_it_stands() && !self.model.knows(PEERS)) {
            return None;
        }
        let mut allowed = Vec::new();
        for peer in enabled(self.model, PEERS).map(|peer| &peer.fields) {
            if bytes(peer, "interface") == interface.name.as_bytes() {
                allowed.extend(
                    peer.str("allowed-address")
                        .split(',')
                        .filter_map(scalar::address_range),
                );
            }
        }
        Some(allowed.into_iter().collect())
    }

    /// Whether each peer of a policy that encrypts is disabled, or has no identity to log in with.
    fn is_peerless(&self, policy: &Fields) -> bool {
        let is_useless = |name: &[u8]| {
            let mut identities = enabled(self.model, IPSEC_IDENTITIES);
            let has_identity = identities.any(|it| bytes(&it.fields, "peer") == name);
            let peer = named(self.model, IPSEC_PEERS, name);
            peer.is_some_and(|peer| !peer.fields.is_enabled() || !has_identity)
        };
        !self.is_as_it_stands()
            && !policy.is_true("dynamic")
            && matches!(policy.str("action"), "" | "encrypt")
            && policy.has("peer")
            && items(policy, "peer").all(is_useless)
    }

    /// The policies that can apply to a family, in order. Templates come last.
    pub fn ipsec_policies(&self, family: Family) -> Vec<Policy<'a>> {
        let model = self.model;
        let mut identities = enabled(model, IPSEC_IDENTITIES);
        let makes_policies =
            identities.any(|identity| identity.fields.str("generate-policy").starts_with("port-"));
        let mut policies = Vec::new();
        for row in enabled(model, IPSEC_POLICIES).map(|row| &row.fields) {
            let is_template = row.is_true("template");
            if makes_policies || !is_template {
                policies.push(Policy {
                    src: selector(row, "src-address", family),
                    dst: selector(row, "dst-address", family),
                    protocol: protocol_number(row.str("protocol"))
                        .filter(|number| *number != u8::MAX),
                    src_ports: Ranges::parse(row.str("src-port")),
                    dst_ports: Ranges::parse(row.str("dst-port")),
                    action: if row.has("action") {
                        row.str("action")
                    } else {
                        "encrypt"
                    },
                    is_template,
                    is_peerless: !is_template && self.is_peerless(row),
                });
            }
        }
        let anywhere = Policy {
            src: Ranges::span(0, family.highest()),
            dst: Ranges::span(0, family.highest()),
            protocol: None,
            src_ports: None,
            dst_ports: None,
            action: "encrypt",
            is_template: true,
            is_peerless: false,
        };
        // An export leaves out the default template.
        if makes_policies && !policies.iter().any(|policy| policy.is_template) {
            policies.push(anywhere.clone());
        }
        let uses_ipsec = matches!(
            setting(model, L2TP_SERVER, "use-ipsec"),
            "yes" | "true" | "required"
        );
        if uses_ipsec && is_setting_on(model, L2TP_SERVER, "enabled") {
            policies.push(Policy {
                protocol: Some(UDP),
                src_ports: Some(Ranges::one(1701)),
                ..anywhere
            });
        }
        policies.sort_by_cached_key(|policy| policy.is_template);
        policies
    }
}
