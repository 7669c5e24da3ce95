//! `ping`, `resolve`, `traceroute`, `torch` and the monitors. They answer at once, and only if they are bounded: a real
//! router would never end the others.

use std::net::IpAddr;

use super::Device;
use super::lease::PROVIDERS_DNS;
use super::outside::Part;
use super::routing::Journey;
use crate::base::text::Text;
use crate::catalog::{INTERFACES, scalar};
use crate::lab::caller::Caller;
use crate::lab::command::{Command, Reply, Trap};
use crate::model::Fields;

/// What every name on the internet stands for.
const SOME_SERVER: [u8; 4] = [203, 0, 113, 80];

fn required<'a>(arguments: &'a Fields, name: &str) -> Result<&'a str, Trap> {
    match arguments.get(name) {
        Some(_) => Ok(arguments.str(name)),
        None => Err(Trap::Missing(vec![name.into()])),
    }
}

/// The argument that ends the command.
fn bound<'a>(arguments: &'a Fields, name: &str) -> Result<&'a str, Trap> {
    required(arguments, name)
        .map_err(|_| Trap::says(format!("failure: without {name} this would never end")))
}

fn rows(rows: Vec<Fields>) -> Reply {
    Reply { rows, ret: None }
}

impl Device {
    /// `None` if the command is no probe.
    pub(super) fn probe(
        &mut self,
        command: &Command,
        caller: &Caller,
    ) -> Option<Result<Reply, Trap>> {
        type Run = fn(&Device, &Fields) -> Result<Reply, Trap>;
        let (policy, run): (&str, Run) = match (command.menu.as_str(), command.verb.as_str()) {
            ("" | "/tool", "ping") => ("test", Self::ping),
            ("/tool", "traceroute") => ("test", Self::traceroute),
            ("/tool", "torch") => ("sniff", Self::torch),
            ("", "resolve") => ("read", Self::resolve_name),
            (INTERFACES, "monitor-traffic") => ("read", Self::monitor_traffic),
            ("/interface/ethernet" | "/interface/pppoe-client", "monitor") => {
                ("read", Self::monitor)
            }
            _ => return None,
        };
        self.settle();
        Some(
            caller
                .need(policy)
                .and_then(|()| run(self, &command.arguments)),
        )
    }

    fn look_up(&self, name: &str) -> Result<IpAddr, Trap> {
        if let Ok(address) = name.parse() {
            return Ok(address);
        }
        for row in self
            .rows("/ip/dns/static")
            .filter(|row| row.fields.is_enabled())
        {
            if row.fields.str("name").eq_ignore_ascii_case(name)
                && let Ok(address) = row.fields.str("address").parse()
            {
                return Ok(address);
            }
        }
        let own = self.setting("/ip/dns", "servers").split(',');
        let mut servers: Vec<IpAddr> = own.filter_map(|text| text.parse().ok()).collect();
        let dials_for_dns = self.rows("/interface/pppoe-client").any(|client| {
            let name = client.fields.get("name");
            client.fields.is_true("use-peer-dns") && name.is_some_and(|it| self.is_running(it))
        });
        if dials_for_dns || self.live.shown.contains_key("/ip/dns") {
            servers.push(PROVIDERS_DNS.into());
        }
        let outside = &self.live.outside;
        let works = |server: &IpAddr| {
            self.reaches(*server)
                && (*server != PROVIDERS_DNS
                    || (outside.has(Part::Dns) && outside.has(Part::Internet)))
        };
        if !servers.iter().any(works) {
            return Err(Trap::says("failure: dns server failure"));
        }
        if !name.contains('.') || [".invalid", ".lan"].iter().any(|end| name.ends_with(end)) {
            return Err(Trap::says("failure: dns name does not exist"));
        }
        Ok(SOME_SERVER.into())
    }

    fn resolve_name(&self, arguments: &Fields) -> Result<Reply, Trap> {
        let address = self.look_up(required(arguments, "domain-name")?)?;
        Ok(Reply::returning(address.to_string()))
    }

    /// The target of a ping or a traceroute, and what becomes of a packet to it.
    fn send_packet(&self, arguments: &Fields) -> Result<(IpAddr, Journey), Trap> {
        let written = required(arguments, "address")?;
        // A link-local address comes with its interface, as in `fe80::1%ether1`.
        let (target, link) = match written.split_once('%') {
            Some((address, interface)) if let Ok(address) = address.parse() => {
                (address, Some(self.interface_named(interface)?))
            }
            _ => (self.look_up(written)?, None),
        };
        let source = arguments.str("src-address").parse().ok();
        if source.is_some_and(|source| !self.own_addresses().any(|(own, _)| own == source)) {
            return Err(Trap::says("failure: could not make socket"));
        }
        let journey = match link {
            Some(interface) => self.journey_on_link(target, &interface),
            None => self.journey(target, source),
        };
        Ok((target, journey))
    }

    fn ping(&self, arguments: &Fields) -> Result<Reply, Trap> {
        let count: u16 = bound(arguments, "count")?.parse().unwrap_or(1);
        let (target, journey) = self.send_packet(arguments)?;
        let mut packets = Vec::new();
        for sent in 1..=count {
            let mut packet =
                Fields::from([("seq", (sent - 1).to_string()), ("sent", sent.to_string())]);
            packet.set("host", target.to_string());
            if let Journey::Answered(hops) = &journey {
                let time = format!("{}ms", 1 + 9 * hops.len());
                for name in ["time", "min-rtt", "avg-rtt", "max-rtt"] {
                    packet.set(name, time.as_str());
                }
                packet.set("received", sent.to_string());
                packet.set("packet-loss", "0");
            } else {
                let is_routed = matches!(journey, Journey::Lost(_));
                packet.set(
                    "status",
                    if is_routed {
                        "timeout"
                    } else {
                        "no route to host"
                    },
                );
                packet.set("received", "0");
                packet.set("packet-loss", "100");
            }
            packets.push(packet);
        }
        Ok(rows(packets))
    }

    /// As a router does, it sends the whole table again each time that a hop is added.
    fn traceroute(&self, arguments: &Fields) -> Result<Reply, Trap> {
        bound(arguments, "count")?;
        let (target, journey) = self.send_packet(arguments)?;
        let answered = |address: IpAddr| {
            Fields::from([
                ("address", address.to_string().as_str()),
                ("loss", "0"),
                ("last", "1"),
                ("status", ""),
            ])
        };
        let silent = |status| {
            Fields::from([
                ("address", ""),
                ("loss", "100"),
                ("last", "timeout"),
                ("status", status),
            ])
        };
        let hops: Vec<Fields> = match journey {
            Journey::NoRoute => vec![silent("no route to host")],
            Journey::Lost(hops) => hops
                .into_iter()
                .map(answered)
                .chain(vec![silent(""); 5])
                .collect(),
            Journey::Answered(hops) => hops.into_iter().chain([target]).map(answered).collect(),
        };
        let mut all = Vec::new();
        for section in 0..hops.len() {
            for mut hop in hops[..=section].iter().cloned() {
                hop.set(".section", section.to_string());
                all.push(hop);
            }
        }
        Ok(rows(all))
    }

    fn interface_named(&self, name: &str) -> Result<Text, Trap> {
        let menu = self.model.table(INTERFACES).ok_or(Trap::NoItem)?.menu();
        let row = self.row(menu, name.as_bytes())?;
        Ok(row.fields.get("name").cloned().unwrap_or_default())
    }

    /// No traffic is simulated, so it shows the connections that a seed has put into the connection table.
    fn torch(&self, arguments: &Fields) -> Result<Reply, Trap> {
        let duration = scalar::duration(bound(arguments, "duration")?).unwrap_or_default();
        let interface = self.interface_named(required(arguments, "interface")?)?;
        let mut flows = Vec::new();
        if duration.as_secs() >= 2 && self.is_running(&interface) {
            for row in self.rows("/ip/firewall/connection") {
                let seen = |name| row.fields.str(name);
                flows.push(Fields::from([
                    ("ip-protocol", seen("protocol")),
                    ("src-address", seen("src-address")),
                    ("dst-address", seen("dst-address")),
                    ("rx", seen("orig-rate")),
                    ("tx", seen("repl-rate")),
                    (".section", "0"),
                ]));
            }
        }
        Ok(rows(flows))
    }

    fn monitor_traffic(&self, arguments: &Fields) -> Result<Reply, Trap> {
        bound(arguments, "once")?;
        let mut row = Fields::from([(
            "name",
            self.interface_named(required(arguments, "interface")?)?,
        )]);
        for name in ["rx-bits", "tx-bits", "rx-packets", "tx-packets"] {
            row.set(format!("{name}-per-second"), "0");
        }
        Ok(rows(vec![row]))
    }

    fn monitor(&self, arguments: &Fields) -> Result<Reply, Trap> {
        bound(arguments, "once")?;
        let name = self.interface_named(required(arguments, "numbers")?)?;
        let mut row = match (self.is_pppoe(&name), self.is_running(&name)) {
            (true, true) => Fields::from([("status", "connected")]),
            (true, false) => Fields::from([("status", "disconnected")]),
            (false, true) => Fields::from([
                ("status", "link-ok"),
                ("rate", "1Gbps"),
                ("full-duplex", "true"),
            ]),
            (false, false) => Fields::from([("status", "no-link")]),
        };
        row.set("name", name);
        Ok(rows(vec![row]))
    }
}
