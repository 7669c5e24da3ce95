//! RouterOS's spellings of numbers, durations and addresses.

use std::fmt::Write;
use std::net::IpAddr;
use std::time::Duration;

use ipnet::IpNet;

const MICROSECONDS: [(&str, u64); 7] = [
    ("w", 604_800_000_000),
    ("d", 86_400_000_000),
    ("h", 3_600_000_000),
    ("m", 60_000_000),
    ("s", 1_000_000),
    ("ms", 1000),
    ("us", 1),
];

pub fn boolean(text: &str) -> Option<bool> {
    let is = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is(["yes", "true"]) {
        Some(true)
    } else {
        is(["no", "false"]).then_some(false)
    }
}

/// Decimal, or hexadecimal after `0x`.
pub fn integer(text: &str) -> Option<i128> {
    match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
        None => text.parse().ok(),
    }
}

/// `1.5` times `unit`, without the rounding of floats.
fn times(number: &str, unit: u64) -> Option<u64> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.is_empty()
        || !number
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.')
    {
        return None;
    }
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    let scale = 10u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    u64::try_from(digits.checked_mul(unit.into())? / scale).ok()
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len()),
    )
}

/// `25M` or `2048KiB`, where each suffix is `step` times the one before. With `iB`, the step is always 1024.
pub fn scaled(text: &str, step: u64) -> Option<u64> {
    let (number, suffix) = split_number(text);
    let power = match suffix
        .strip_suffix("iB")
        .or_else(|| suffix.strip_suffix("bps"))
        .unwrap_or(suffix)
    {
        "" => 0,
        "k" | "K" => 1,
        "M" => 2,
        "G" => 3,
        "T" => 4,
        _ => return None,
    };
    let step = if suffix.ends_with("iB") { 1024 } else { step };
    times(number, step.pow(power))
}

/// `25M` for `25000000`.
pub fn show_rate(rate: &str) -> String {
    let units = [("000000000", "G"), ("000000", "M"), ("000", "k")];
    let short = units
        .iter()
        .find_map(|(zeros, unit)| Some([rate.strip_suffix(zeros)?, unit].concat()));
    short.unwrap_or_else(|| rate.into())
}

/// `600`, `10m`, `00:10:00` or `1d 02:00:00`.
pub fn duration(text: &str) -> Option<Duration> {
    let mut rest = text;
    let mut total = 0u64;
    while !rest.is_empty() {
        let (number, after) = split_number(rest);
        let (unit, after) = after.split_at(
            after
                .find(|c: char| !c.is_ascii_alphabetic())
                .unwrap_or(after.len()),
        );
        if unit.is_empty() {
            let clock: Vec<&str> = rest.split(':').collect();
            if clock.len() != 1 && clock.len() != 3 {
                return None;
            }
            for (part, (_, size)) in clock.iter().rev().zip(MICROSECONDS[..5].iter().rev()) {
                total = total.checked_add(times(part, *size)?)?;
            }
            break;
        }
        let (_, size) = MICROSECONDS.iter().find(|(name, _)| *name == unit)?;
        total = total.checked_add(times(number, *size)?)?;
        rest = after.trim_start();
    }
    (!text.is_empty()).then(|| Duration::from_micros(total))
}

/// As RouterOS prints it: `1d2h`, `52m34s530ms`, `0s`.
pub fn show_duration(duration: Duration) -> String {
    let mut rest = duration.as_micros();
    let mut text = String::new();
    for (unit, size) in MICROSECONDS {
        let count = rest / u128::from(size);
        rest %= u128::from(size);
        if count > 0 {
            let _ = write!(text, "{count}{unit}");
        }
    }
    if text.is_empty() { "0s".into() } else { text }
}

/// `address`, `address/length` or `address/netmask`, with its host bits.
pub fn prefix(text: &str) -> Option<IpNet> {
    let Some((address, mask)) = text.split_once('/') else {
        return text.parse::<IpAddr>().ok().map(IpNet::from);
    };
    let length = mask
        .parse()
        .ok()
        .or_else(|| ipnet::ip_mask_to_prefix(mask.parse().ok()?).ok())?;
    IpNet::new(address.parse().ok()?, length).ok()
}

/// The first and last address of an address, a prefix or `low-high`.
pub fn address_range(text: &str) -> Option<(IpAddr, IpAddr)> {
    let Some((low, high)) = text.split_once('-') else {
        return prefix(text).map(|net| (net.network(), net.broadcast()));
    };
    let (low, high): (IpAddr, IpAddr) = (low.parse().ok()?, high.parse().ok()?);
    (low.is_ipv4() == high.is_ipv4() && low <= high).then_some((low, high))
}

/// The network that has just the addresses from `low` to `high`, if there is one.
pub fn network_of_range(low: IpAddr, high: IpAddr) -> Option<IpNet> {
    let mut network = IpNet::from(low);
    while network.broadcast() < high {
        network = network.supernet()?;
    }
    (network.network() == low && network.broadcast() == high).then_some(network)
}

/// `80` or `8000-8080`.
pub fn number_range(text: &str) -> Option<(u64, u64)> {
    let number = |part| match scaled(part, 1000) {
        Some(number) if !part.contains('.') => Some(number),
        _ => integer(part)?.try_into().ok(),
    };
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    Some((number(low)?, number(high)?))
}

/// Upper case with colons.
pub fn mac(text: &str) -> Option<String> {
    let bytes = hex::decode(text.replace([':', '-', '.'], ""))
        .ok()
        .filter(|bytes| bytes.len() == 6)?;
    Some(
        bytes
            .iter()
            .map(|byte| format!("{byte:02X}"))
            .collect::<Vec<_>>()
            .join(":"),
    )
}

/// `2026-09-28`, or `sep/28/2026` as before 7.10.
pub fn date(text: &str) -> Option<jiff::civil::Date> {
    ["%Y-%m-%d", "%b/%d/%Y"]
        .iter()
        .find_map(|layout| jiff::civil::Date::strptime(layout, text).ok())
}

/// A date and a time of day, on the router's own clock.
pub fn datetime(text: &str) -> Option<jiff::civil::DateTime> {
    let (day, time) = text.split_once(' ')?;
    Some(date(day)?.to_datetime(time.parse().ok()?))
}

/// The IP protocols that RouterOS prints by name.
pub fn protocol_name(number: i128) -> Option<&'static str> {
    #[rustfmt::skip]
    const NAMES: [(i128, &str); 32] = [
        (1, "icmp"), (2, "igmp"), (3, "ggp"), (4, "ipencap"), (5, "st"), (6, "tcp"), (8, "egp"), (12, "pup"),
        (17, "udp"), (20, "hmp"), (22, "xns-idp"), (27, "rdp"), (29, "iso-tp4"), (33, "dccp"), (36, "xtp"),
        (37, "ddp"), (38, "idpr-cmtp"), (41, "ipv6-encap"), (46, "rsvp"), (47, "gre"), (50, "ipsec-esp"),
        (51, "ipsec-ah"), (58, "icmpv6"), (89, "ospf"), (94, "ipip"), (97, "etherip"), (98, "encap"),
        (103, "pim"), (112, "vrrp"), (115, "l2tp"), (132, "sctp"), (136, "udp-lite"),
    ];
    NAMES
        .iter()
        .find(|(known, _)| *known == number)
        .map(|(_, name)| *name)
}
