//! Probes from JSON: a line of a file of packets, the flags of `trace`, or the argument of a tool.

use std::net::IpAddr;
use std::str::FromStr;

use serde_json::{Map, Value};

use super::probe::{Probe, has_ports};
use crate::base::text::Printable;
use crate::error::{Code, Error, Result, suggest};
use crate::net::{TCP, protocol_number, tcp_flag};

const KEYS: [&str; 13] = [
    "in",
    "vlan",
    "inner-vlan",
    "src",
    "dst",
    "protocol",
    "src-port",
    "dst-port",
    "tcp-flags",
    "icmp-type",
    "icmp-code",
    "ttl",
    "switched",
];

fn invalid(message: String, remedy: impl Into<String>) -> Error {
    Error::new(Code::ValidationError, message, remedy)
}

struct Reader<'j>(&'j Map<String, Value>);

impl Reader<'_> {
    /// A number may be written with or without quotes, and `null` is as good as no value.
    fn optional<T>(
        &self,
        key: &str,
        kind: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let text = match self.0.get(key) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_string(),
        };
        let wrong = || {
            invalid(
                format!("the packet's `{key}` cannot be `{}`", Printable(&text)),
                format!("Write {kind}."),
            )
        };
        parse(&text).map(Some).ok_or_else(wrong)
    }

    fn required<T>(&self, key: &str, kind: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let missing = || {
            invalid(
                format!("the packet has no `{key}`"),
                format!("Give it {kind}."),
            )
        };
        self.optional(key, kind, parse)?.ok_or_else(missing)
    }

    /// Refuses the keys that the packet's protocol has no use for.
    fn refuse(&self, keys: &[&str], needed: &str) -> Result<()> {
        match keys
            .iter()
            .find(|key| self.0.get(**key).is_some_and(|value| !value.is_null()))
        {
            Some(key) => Err(invalid(
                format!("`{key}` is only for {needed}"),
                "Leave it out, or change `protocol`.",
            )),
            None => Ok(()),
        }
    }
}

fn parsed<T: FromStr>(text: &str) -> Option<T> {
    text.parse().ok()
}

fn vlan_id(text: &str) -> Option<u16> {
    parsed(text).filter(|id| (1..=4094).contains(id))
}

fn flags(text: &str) -> Option<u16> {
    let bits = text.split(',').map(tcp_flag).collect::<Option<Vec<u8>>>()?;
    Some(bits.into_iter().fold(0, |all, bit| all | u16::from(bit)))
}

impl Probe {
    /// Reads `{"in": "ether2", "src": "10.0.0.2", "dst": "10.0.1.2", "protocol": "tcp", "dst-port": 22}`.
    pub fn from_json(json: &Value) -> Result<Self> {
        const PORT: &str = "a port from 0 to 65535";
        const VLAN: &str = "a VLAN id from 1 to 4094";
        const BYTE: &str = "a number from 0 to 255";
        let Some(map) = json.as_object() else {
            let remedy = r#"Write it as `{"in": "ether2", "src": "10.0.0.2", "dst": "10.0.1.2", "protocol": "icmp"}`."#;
            return Err(invalid("a packet must be a JSON object".into(), remedy));
        };
        if let Some(key) = map.keys().find(|key| !KEYS.contains(&key.as_str())) {
            let remedy = suggest(key, KEYS, format!("It takes `{}`.", KEYS.join("`, `")));
            return Err(invalid(
                format!("a packet has no `{}`", Printable(key)),
                remedy,
            ));
        }
        let reader = Reader(map);
        let mut probe = Self {
            port: reader.required("in", "the name of a port", |name| Some(name.to_owned()))?,
            vlan: reader.optional("vlan", VLAN, vlan_id)?,
            inner_vlan: reader.optional("inner-vlan", VLAN, vlan_id)?,
            src: reader.required("src", "one IPv4 or IPv6 address", parsed::<IpAddr>)?,
            dst: reader.required("dst", "one IPv4 or IPv6 address", parsed::<IpAddr>)?,
            protocol: reader.required(
                "protocol",
                "a protocol such as `tcp`, `udp` or `icmp`, or its number",
                protocol_number,
            )?,
            src_port: reader.optional("src-port", PORT, parsed)?,
            dst_port: reader.optional("dst-port", PORT, parsed)?,
            detail: reader.optional("tcp-flags", "flags such as `syn,ack`", flags)?,
            ttl: reader.optional("ttl", BYTE, parsed)?,
            switched: reader
                .optional(
                    "switched",
                    "`true` or `false`",
                    crate::catalog::scalar::boolean,
                )?
                .unwrap_or(false),
        };
        if probe.src.is_ipv4() != probe.dst.is_ipv4() {
            return Err(invalid(
                "the packet's `src` and `dst` are of different families".into(),
                "Make both IPv4, or both IPv6.",
            ));
        }
        // `icmp` means the ping of the packet's own family, as it does in an expectation.
        if map["protocol"] == "icmp" {
            probe.protocol = probe.family().icmp();
        }
        if has_ports(probe.protocol) {
            reader.required("dst-port", PORT, parsed::<u16>)?;
        } else {
            reader.refuse(&["src-port", "dst-port"], "protocols that have ports")?;
        }
        if probe.inner_vlan.is_some() {
            reader.required("vlan", VLAN, vlan_id)?;
        }
        if probe.protocol != TCP {
            reader.refuse(&["tcp-flags"], "TCP")?;
        }
        if probe.is_icmp() {
            let [usual_type, _] = probe.usual_detail().to_be_bytes();
            let kind = reader
                .optional("icmp-type", BYTE, parsed)?
                .unwrap_or(usual_type);
            let code = reader.optional("icmp-code", BYTE, parsed)?.unwrap_or(0);
            probe.detail = Some(u16::from_be_bytes([kind, code]));
        } else {
            reader.refuse(&["icmp-type", "icmp-code"], "ICMP")?;
        }
        Ok(probe)
    }
}
