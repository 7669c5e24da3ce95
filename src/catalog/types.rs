//! One value of one type: what it takes, and how it is spelled.

use std::net::IpAddr;

use super::value::{Spelling, loose_str, show_range};
use super::{BadValue, Field, Trait, Type, scalar};
use crate::error::suggest;

impl Field {
    fn without_implied(&self, value: String) -> String {
        if self.implied.is_empty() {
            return value;
        }
        let parts = value.split(',').map(|part| {
            self.implied
                .iter()
                .find_map(|ending| part.strip_suffix(ending.as_str()))
                .unwrap_or(part)
        });
        parts.collect::<Vec<_>>().join(",")
    }

    pub(super) fn scalar(
        &self,
        kind: Type,
        item: &str,
        spelling: Spelling,
    ) -> Result<String, BadValue> {
        let by_meaning = spelling == Spelling::Meaning;
        let within = |number: i128, parse: &dyn Fn(&str) -> Option<i128>| match &self.range {
            Some([low, high])
                if !by_meaning
                    && (parse(low).is_some_and(|low| number < low)
                        || parse(high).is_some_and(|high| number > high)) =>
            {
                let says = format!("value of {} out of range ({low}..{high})", self.name);
                Err(BadValue {
                    says,
                    ..self.bad(format!("It must be from {low} to {high}."))
                })
            }
            _ => Ok(number),
        };
        let of_family = |address: &IpAddr| {
            self.family
                .is_none_or(|family| address.is_ipv4() == (family == 4))
        };
        let spelled = match kind {
            Type::String | Type::Script | Type::Ref => Some(item.to_owned()),
            Type::Any | Type::Composite if by_meaning => {
                Some(self.without_implied(loose_str(item)))
            }
            Type::Any | Type::Composite => Some(item.to_owned()),
            Type::Hexstring => Some(if by_meaning {
                item.to_lowercase()
            } else {
                item.to_owned()
            }),
            Type::Bool => scalar::boolean(item).map(|truth| truth.to_string()),
            Type::Flag => scalar::boolean(item).map(|truth| {
                if truth && !by_meaning {
                    String::new()
                } else {
                    truth.to_string()
                }
            }),
            Type::Enum if self.words.is_empty() => Some(item.to_owned()),
            Type::Enum => {
                let named = scalar::boolean(item).map(|truth| if truth { "yes" } else { "no" });
                let named = named.or_else(|| {
                    scalar::protocol_name(scalar::integer(item)?)
                        .filter(|_| self.name.ends_with("protocol"))
                });
                named
                    .filter(|name| self.words.iter().any(|word| word == name))
                    .map(str::to_owned)
            }
            Type::Int => match scalar::integer(item).or_else(|| {
                scalar::number_range(item)
                    .filter(|_| !item.contains('-'))
                    .map(|(number, _)| number.into())
            }) {
                Some(number) => Some(within(number, &scalar::integer)?.to_string()),
                None => self
                    .syntax
                    .as_ref()
                    .filter(|_| item.starts_with(|c: char| c.is_ascii_digit()))
                    .map(|_| item.to_owned()),
            },
            Type::Hex => {
                let bound = |text: &str| i128::from_str_radix(text, 16).ok();
                scalar::integer(item)
                    .map(|number| within(number, &bound))
                    .transpose()?
                    .map(|number| format!("0x{number:X}"))
            }
            Type::Decimal => item
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .map(|number| number.to_string()),
            Type::IntRange => {
                match scalar::number_range(item).filter(|(low, high)| low <= high || *high == 0) {
                    Some((low, high)) => {
                        within(low.into(), &scalar::integer)?;
                        within(high.into(), &scalar::integer)?;
                        Some(show_range((low, high)))
                    }
                    None => None,
                }
            }
            Type::Duration => match scalar::duration(item) {
                Some(duration) => {
                    let micros = |duration: std::time::Duration| {
                        i128::try_from(duration.as_micros()).unwrap_or(i128::MAX)
                    };
                    // Zero turns many timers off, whatever their range says.
                    if !duration.is_zero() {
                        within(micros(duration), &|bound| {
                            scalar::duration(bound).map(micros)
                        })?;
                    }
                    Some(scalar::show_duration(duration))
                }
                None => None,
            },
            Type::Rate => scalar::scaled(item, 1000).map(|rate| rate.to_string()),
            Type::Bytes => {
                let counts_kib =
                    self.unit.is_some() && !item.ends_with(|c: char| c.is_ascii_digit());
                scalar::scaled(item, 1024)
                    .map(|size| if counts_kib { size / 1024 } else { size }.to_string())
            }
            Type::Date => scalar::date(item).map(|date| date.to_string()),
            Type::Datetime => scalar::datetime(item)
                .map(|moment| moment.strftime("%Y-%m-%d %H:%M:%S").to_string()),
            Type::Time => scalar::duration(item)
                .map(|time| time.as_secs())
                .filter(|time| *time < 86_400)
                .map(|time| format!("{:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60)),
            Type::Mac => scalar::mac(item),
            Type::Hostname => {
                let is_name = item
                    .chars()
                    .all(|c| c.is_alphanumeric() || ".-_".contains(c))
                    && item.contains(char::is_alphabetic);
                is_name.then(|| item.to_owned())
            }
            Type::Ip | Type::Prefix => {
                let (address, scope) = item.split_at(
                    item.find(['%', '@', '+'])
                        .filter(|_| self.has_scope())
                        .unwrap_or(item.len()),
                );
                match scalar::prefix(address).filter(|net| of_family(&net.addr())) {
                    Some(net) if kind == Type::Prefix => {
                        Some(self.spell_prefix(net, address)? + scope)
                    }
                    Some(net) if !address.contains('/') => Some(format!("{}{scope}", net.addr())),
                    _ => None,
                }
            }
            Type::IpRange => scalar::address_range(item)
                .filter(|(low, _)| of_family(low))
                .map(|(low, high)| match scalar::prefix(item) {
                    _ if low == high && (low.is_ipv4() || by_meaning) => low.to_string(),
                    Some(net) if !by_meaning => if self.is(Trait::Masked) {
                        net.trunc()
                    } else {
                        net
                    }
                    .to_string(),
                    _ => format!("{low}-{high}"),
                }),
        };
        spelled.ok_or_else(|| self.unparsable(item, spelling))
    }

    fn spell_prefix(&self, net: ipnet::IpNet, typed: &str) -> Result<String, BadValue> {
        let length = self
            .bare_length
            .filter(|_| !typed.contains('/'))
            .unwrap_or(net.prefix_len());
        if self.is(Trait::Network) && net != net.trunc() {
            let says = if self.is_multiple() {
                format!(
                    "value of address must have all host bits zero, as in {}",
                    net.trunc()
                )
            } else {
                "failure: invalid network".into()
            };
            return Err(BadValue {
                says,
                sure: true,
                ..self.bad("It must be a network address, with all host bits zero.")
            });
        }
        Ok(format!(
            "{}/{length}",
            if self.is(Trait::Masked) {
                net.network()
            } else {
                net.addr()
            }
        ))
    }

    fn unparsable(&self, item: &str, spelling: Spelling) -> BadValue {
        let mut bad = self.bad("");
        if spelling == Spelling::ReadBack {
            bad.remedy = suggest(
                item,
                self.words.iter().map(|word| word.as_str()),
                format!("It takes {}.", self.describe()),
            );
            if self.kind == Type::Enum {
                bad.says = format!("input does not match any value of {}", self.name);
            } else if self.kind == Type::Int && item.starts_with(|c: char| c.is_ascii_digit()) {
                bad.says = format!(
                    "value of {} contains invalid trailing characters",
                    self.name
                );
            }
        }
        bad
    }

    /// What the field takes, in words: `a duration such as 10m, or one of: never`.
    pub fn describe(&self) -> String {
        let family = self
            .family
            .map_or("IP".into(), |family| format!("IPv{family}"));
        let phrase = |kind| {
            Some(match kind {
                Type::Enum => return None,
                Type::Any | Type::String => "text".into(),
                Type::Script => "a script".into(),
                Type::Bool | Type::Flag => "yes or no".into(),
                Type::Int => "a whole number".into(),
                Type::Hex => "a number such as 0x80".into(),
                Type::Decimal => "a number".into(),
                Type::IntRange => "a number or a range such as 10-20".into(),
                Type::Duration => "a duration such as 10m".into(),
                Type::Rate => "a rate such as 25M".into(),
                Type::Bytes => "a size such as 2048KiB".into(),
                Type::Date => "a date such as 2026-09-28".into(),
                Type::Time => "a time such as 03:00:00".into(),
                Type::Datetime => "a date and a time".into(),
                Type::Ip => format!("an {family} address"),
                Type::Prefix => format!("an {family} address with a prefix length"),
                Type::IpRange => format!("an {family} address, prefix or range"),
                Type::Hostname => "a host name".into(),
                Type::Mac => "a MAC address".into(),
                Type::Hexstring => "hexadecimal digits".into(),
                Type::Ref => format!(
                    "a name from {}",
                    self.refers
                        .iter()
                        .map(|target| target.menu.as_str())
                        .collect::<Vec<_>>()
                        .join(" or ")
                ),
                Type::Composite => format!(
                    "the form {}",
                    self.syntax.as_deref().unwrap_or("that RouterOS prints")
                ),
            })
        };
        let words = (!self.words.is_empty()).then(|| format!("one of: {}", self.words.join(", ")));
        let phrases: Vec<String> = self.types().filter_map(phrase).chain(words).collect();
        if phrases.is_empty() {
            "a keyword".into()
        } else {
            phrases.join(", or ")
        }
    }
}
