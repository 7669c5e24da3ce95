//! Whether the router reaches something: `ping` and `resolve`, and what their answers mean.

use std::net::IpAddr;

use crate::base::text::Text;
use crate::error::{Error, Result, RouterFault};
use crate::model::Fields;
use crate::router::{Client, Probe};

/// The menus that stand for the two in an identity's `allowedMenus`.
pub const PING_MENU: &str = "/tool/ping";
pub const RESOLVE_MENU: &str = "/ip/dns";

/// How a ping went.
pub struct Pinged {
    pub sent: usize,
    pub received: usize,
    /// The average round trip, in the router's words.
    pub average: Option<Text>,
    /// What the router said of the last packet that got no reply, such as `timeout`, or why it sent none.
    pub trouble: Option<Text>,
    /// The address that was pinged, and the figures for all packets.
    pub totals: Option<Fields>,
}

/// The router's words, where it took a probe up and says that it failed, as in `dns server failure`.
pub fn words_of_failure(error: &Error) -> Option<Text> {
    let is_about_the_probe = matches!(
        error.fault(),
        Some(RouterFault::Refused | RouterFault::Internal)
    );
    let words = error.details.get("detail")?.as_str()?;
    is_about_the_probe.then(|| words.trim().into())
}

/// Each row is one packet, with the totals so far. A `status` means that something else than the target answered.
fn summary(packets: &[Fields]) -> Pinged {
    let total = |name| packets.last().and_then(|last| last.str(name).parse().ok());
    let replies = packets
        .iter()
        .filter(|packet| packet.has("time") && !packet.has("status"))
        .count();
    let failed = packets.iter().rfind(|packet| packet.has("status"));
    let mut totals = packets.last().cloned();
    if let Some(last) = &mut totals {
        last.retain(|name, _| !matches!(name, "seq" | "size" | "time" | "ttl"));
    }
    Pinged {
        totals,
        sent: total("sent").unwrap_or(packets.len()),
        received: total("received").unwrap_or(replies).min(replies),
        average: packets.last().and_then(|last| last.get("avg-rtt")).cloned(),
        trouble: failed.and_then(|packet| packet.get("status")).cloned(),
    }
}

/// Fails only if the router could not be asked.
pub async fn ping(
    client: &Client,
    target: &str,
    from: Option<IpAddr>,
    count: u64,
) -> Result<Pinged> {
    match client.probe(Probe::ping(target, from, count)).await {
        Ok(probed) => Ok(summary(&probed.rows)),
        Err(error) => Ok(Pinged {
            trouble: Some(words_of_failure(&error).ok_or(error)?),
            ..summary(&[])
        }),
    }
}

/// The address, or why the router found none. Fails only if it could not be asked.
pub async fn resolve(client: &Client, name: &str) -> Result<Result<Text, Text>> {
    let probed = match client.probe(Probe::resolve(name)).await {
        Ok(probed) => probed,
        Err(error) => return Ok(Err(words_of_failure(&error).ok_or(error)?)),
    };
    let in_row = probed.rows.first().and_then(|row| row.get("ret")).cloned();
    let address = probed.value.or(in_row).filter(|text| !text.is_empty());
    Ok(address.ok_or_else(|| "the router gave no address".into()))
}

impl std::fmt::Display for Pinged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.sent {
            0 => f.write_str("no packet was sent")?,
            sent => write!(f, "{} of {sent} answered", self.received)?,
        }
        if self.received > 0
            && let Some(average) = &self.average
        {
            write!(f, " in {average}")?;
        }
        match &self.trouble {
            Some(trouble) => write!(f, " ({trouble})"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_from_a_router_on_the_way_is_no_reply() {
        let unreachable = [
            ("time", "3ms"),
            ("status", "host unreachable"),
            ("sent", "1"),
            ("received", "1"),
        ];
        let pinged = summary(&[unreachable.into()]);
        assert_eq!(pinged.to_string(), "0 of 1 answered (host unreachable)");
        assert_eq!(summary(&[]).received, 0);
    }
}
