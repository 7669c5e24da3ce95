//! The filters for IPv4 and IPv6 prefixes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use minijinja::Value;

use super::fault::fault;
use super::value::integer;
use crate::catalog::scalar;
use crate::error::Result;

pub fn prefix(value: &Value) -> Result<IpNet> {
    value.as_str().and_then(scalar::prefix).ok_or_else(|| {
        fault(
            "the filter needs an address or a prefix",
            "Give it one such as 192.0.2.0/24.",
        )
    })
}

/// The start of the `number`th block of `2^bits` addresses in `net`, counting from the end if negative.
fn block(net: IpNet, bits: u8, number: &Value) -> Result<IpAddr> {
    let to_bits = |address| match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    };
    let (first, span): (u128, u128) = (to_bits(net.network()), to_bits(net.hostmask()));
    let (number, last) = (integer(number)?, span.checked_shr(bits.into()).unwrap_or(0));
    let index = if number < 0 {
        last.checked_sub(number.unsigned_abs() - 1)
    } else {
        Some(number.unsigned_abs())
    };
    let index = index.filter(|index| *index <= last).ok_or_else(|| {
        fault(
            "the number lies outside the prefix",
            "Use a smaller number or a larger prefix.",
        )
    })?;
    let start = first + index.checked_shl(bits.into()).unwrap_or(0);
    Ok(match (net, u32::try_from(start)) {
        (IpNet::V4(_), Ok(start)) => Ipv4Addr::from_bits(start).into(),
        _ => Ipv6Addr::from_bits(start).into(),
    })
}

pub fn host(net: IpNet, number: &Value) -> Result<IpAddr> {
    block(net, 0, number)
}

pub fn subnet(net: IpNet, length: &Value, number: &Value) -> Result<String> {
    let (shortest, longest) = (net.prefix_len(), net.max_prefix_len());
    let length = u8::try_from(integer(length)?)
        .ok()
        .filter(|length| (shortest..=longest).contains(length));
    let length = length.ok_or_else(|| {
        fault(
            "a subnet of that length does not fit in the prefix",
            "Write `subnet(length, number)`, as in `subnet(24, 0)`.",
        )
    })?;
    Ok(format!(
        "{}/{length}",
        block(net, longest - length, number)?
    ))
}
