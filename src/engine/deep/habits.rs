//! The catalog's word on how a router respells, completes and hides what was written.

use super::applies::converge;
use super::bench::{Bench, Failure, Seen, ensure, same};

/// A state that must apply without a warning about spelling, and then plan empty.
pub struct Habit {
    pub assumption: &'static str,
    /// Its rows bear our name, and are disabled or used by nothing.
    state: &'static str,
    /// The menu of the row that is then looked at, which is the last of ours there.
    menu: &'static str,
    /// Fields of that row as the router must show them. `None` is a field that it must leave out, or leave empty.
    shows: &'static [(&'static str, Option<&'static str>)],
}

pub const HABITS: &[Habit] = &[
    Habit {
        assumption: "Habit: an EUI-64 address is known again once the router has completed it",
        state: r#"
/interface/bridge: [{name: test-mikromcp, disabled: yes}]
/ipv6/address:
  - {address: "2001:db8:7::/64", eui-64: yes, interface: test-mikromcp, disabled: yes, comment: test-mikromcp}
"#,
        menu: "/ipv6/address",
        shows: &[("eui-64", Some("true"))],
    },
    Habit {
        assumption: "Habit: a bridge hides its `pvid` while `vlan-filtering` is off",
        state: "/interface/bridge: [{name: test-mikromcp, disabled: yes, vlan-filtering: no, pvid: 20}]",
        menu: "/interface/bridge",
        shows: &[("pvid", None)],
    },
    Habit {
        assumption: "Habit: a queue type hides the fields of other kinds",
        state: "/queue/type: [{name: test-mikromcp, kind: pcq}]",
        menu: "/queue/type",
        shows: &[("cake-atm", None), ("fq-codel-ecn", None)],
    },
    Habit {
        assumption: "Habit: a pool hides `next-pool=none`",
        state: "/ip/pool: [{name: test-mikromcp, ranges: 192.0.2.10-192.0.2.20, next-pool: none}]",
        menu: "/ip/pool",
        shows: &[("next-pool", None)],
    },
    Habit {
        assumption: "Habit: a bare number in a tunnel's `keepalive` is seconds",
        state: r#"/interface/6to4: [{name: test-mikromcp, disabled: yes, remote-address: 192.0.2.1, keepalive: "10,10"}]"#,
        menu: "/interface/6to4",
        shows: &[("keepalive", Some("10s,10"))],
    },
    Habit {
        assumption: "Habit: a bare number in a CoDel target is milliseconds",
        state: "/queue/type: [{name: test-mikromcp, kind: fq-codel, fq-codel-target: 15}]",
        menu: "/queue/type",
        shows: &[("fq-codel-target", Some("15ms"))],
    },
    Habit {
        assumption: "Habit: a rule's `time` is taken as clock times, and shown as durations",
        state: r#"/ip/firewall/filter: [{chain: test-mikromcp, disabled: yes, action: accept, time: "08:00:00-17:30:00,sat,mon"}]"#,
        menu: "/ip/firewall/filter",
        shows: &[("time", Some("8h-17h30m,mon,sat"))],
    },
    Habit {
        assumption: "Habit: VRRP shows `group-authority=none` as empty",
        state: r"
/interface/bridge: [{name: test-mikromcp, disabled: yes}]
/interface/vrrp:
  - {name: test-mikromcp-vrrp, interface: test-mikromcp, group-authority: none, disabled: yes, comment: test-mikromcp}
",
        menu: "/interface/vrrp",
        shows: &[("group-authority", None)],
    },
    Habit {
        assumption: "Habit: a range that is a whole network is shown as a prefix",
        state: "/ip/firewall/address-list: [{list: test-mikromcp, disabled: yes, address: 192.0.2.0-192.0.2.127}]",
        menu: "/ip/firewall/address-list",
        shows: &[("address", Some("192.0.2.0/25"))],
    },
    Habit {
        assumption: "Habit: one MAC address can hold two leases under two client ids",
        state: r#"
/ip/dhcp-server/lease:
  - {address: 192.0.2.1, mac-address: "00:00:5E:00:53:01", client-id: "1:a", disabled: yes, comment: test-mikromcp}
  - {address: 192.0.2.2, mac-address: "00:00:5E:00:53:01", client-id: "1:b", disabled: yes, comment: test-mikromcp}
"#,
        menu: "/ip/dhcp-server/lease",
        shows: &[("mac-address", Some("00:00:5E:00:53:01"))],
    },
    Habit {
        assumption: "Habit: a row shows what it inherits from a template",
        state: r"
/routing/bgp/template:
  - {name: test-mikromcp, hold-time: 33s, comment: test-mikromcp}
  - {name: test-mikromcp-heir, templates: test-mikromcp, comment: test-mikromcp}
",
        menu: "/routing/bgp/template",
        shows: &[("hold-time", Some("33s"))],
    },
];

impl Habit {
    pub async fn check(&self, bench: &Bench) -> Seen {
        let report = converge(bench, &format!("prune: false\n{}", self.state)).await?;
        // What the plan did not foresee, such as a row that was kept in the router's spelling.
        let surprises: Vec<_> = report
            .warnings
            .iter()
            .map(|warning| warning.code.to_string())
            .collect();
        ensure(surprises.is_empty(), surprises.join(", "))?;
        let rows = bench.rows(self.menu).await?;
        let Some(row) = rows.iter().max_by_key(|row| row.id) else {
            return Err(Failure(format!("our row of {} is gone", self.menu)));
        };
        for (field, expected) in self.shows {
            let shown = Some(row.fields.str(field)).filter(|text| !text.is_empty());
            same(field, shown, *expected)?;
        }
        Ok(String::new())
    }
}
