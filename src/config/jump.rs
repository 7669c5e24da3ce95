//! The `jump` of a router: the SSH server through which it is reached.

use std::fmt;
use std::net::Ipv6Addr;

use super::reader::Item;
use crate::base::words::with_port;
use crate::yaml::Value;

/// An SSH server, as `[user@]host[:port]`. What is left out comes from ssh's own configuration.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Jump {
    pub(crate) user: Option<String>,
    /// A name, an address, or a `Host` of ssh's configuration.
    pub(crate) host: String,
    pub(crate) port: Option<u16>,
}

/// ssh would take a leading `-` for an option, and hands these words to a shell where a `ProxyCommand` has `%h` or `%r`.
fn is_plain(word: &str, signs: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

impl Jump {
    /// `None` unless `typed` is `[user@]host[:port]`. An IPv6 address needs brackets before a port.
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.strip_prefix("ssh://").unwrap_or(typed);
        let (user, address) = match typed.rsplit_once('@') {
            Some((user, address)) if is_plain(user, "-._@+") => (Some(user.to_owned()), address),
            Some(_) => return None,
            None => (None, typed),
        };
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
                (host, Some(port.parse().ok().filter(|port| *port > 0)?))
            }
            _ => (address, None),
        };
        let host = match host.trim_matches(['[', ']']).parse::<Ipv6Addr>() {
            Ok(address) => address.to_string(),
            Err(_) if is_plain(host, "-._") => host.to_owned(),
            Err(_) => return None,
        };
        Some(Self { user, host, port })
    }

    /// The inner `None` is `jump: none`, by which a router goes without the jump host of `defaults`.
    pub(super) fn read(item: &Item<'_>) -> Option<Option<Self>> {
        if matches!(item.node().value, Value::Null) || item.node().as_str() == Some("none") {
            return Some(None);
        }
        let remedy = "Write `[user@]host[:port]`. Options, and a chain of hosts (`ProxyJump`), go into ssh's own configuration.";
        item.parsed("an SSH server", remedy, Self::parse).map(Some)
    }
}

impl fmt::Display for Jump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(user) = &self.user {
            write!(f, "{user}@")?;
        }
        match self.port {
            Some(port) => f.write_str(&with_port(&self.host, port)),
            None => f.write_str(&self.host),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Jump;

    #[test]
    fn a_jump_host_is_never_an_option_or_a_command() {
        for typed in [
            "bastion",
            "ops@bastion.example:2222",
            "ann@corp.example@10.0.0.1",
            "2001:db8::1",
            "ops@[2001:db8::1]:22",
        ] {
            assert_eq!(Jump::parse(typed).unwrap().to_string(), typed);
        }
        for typed in [
            "-oProxyCommand=id",
            "-v",
            "ops@-v",
            "-l@bastion",
            "bastion -v",
            "a,b",
            "$(id)",
            "`id`@bastion",
            "ops:secret@bastion",
            "bastion:0",
            "bastion:ssh",
            "ops@",
        ] {
            assert_eq!(Jump::parse(typed), None, "{typed}");
        }
    }
}
