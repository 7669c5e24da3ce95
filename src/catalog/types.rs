//! One value of one type: what it takes, and how it is spelled.

use std::net::IpAddr;
use std::time::Duration;

use super::value::{Spelling, loose_str, show_range};
use super::{BadValue, Field, Trait, Type, Unit, scalar};
use crate::error::suggest;

/// `None` for an item that is not of the type at all.
type Spelled = Result<Option<String>, BadValue>;

impl Field {
    /// `5,10:packet` without the `:packet` that the router adds by itself.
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

    /// One item as a value of `kind`, which is the field's type or one of its others.
    pub(super) fn scalar(
        &self,
        kind: Type,
        item: &str,
        spelling: Spelling,
    ) -> Result<String, BadValue> {
        let by_meaning = spelling == Spelling::Meaning;
        let spelled = match kind {
            Type::Any | Type::Composite if by_meaning => {
                Some(self.without_implied(loose_str(&self.spell_parts(item))))
            }
            Type::Composite => Some(self.spell_parts(item)),
            Type::Hexstring if by_meaning => Some(item.to_lowercase()),
            Type::String | Type::Script | Type::Ref | Type::Any | Type::Hexstring => {
                Some(item.to_owned())
            }
            Type::Flag if !by_meaning && scalar::boolean(item) == Some(true) => Some(String::new()),
            Type::Bool | Type::Flag => scalar::boolean(item).map(|truth| truth.to_string()),
            Type::Enum => self.spell_word(item),
            Type::Int => self.spell_integer(item, spelling)?,
            Type::Hex => self.spell_hex(item, spelling)?,
            Type::Decimal => self
                .without_unit(item)
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite())
                .map(|number| number.to_string()),
            Type::IntRange => self.spell_number_range(item, spelling)?,
            Type::Duration => self.spell_duration(item, spelling)?,
            Type::Rate => scalar::scaled(item, 1000).map(|rate| rate.to_string()),
            Type::Bytes => self.spell_size(item),
            Type::Date => scalar::date(item).map(|date| date.to_string()),
            Type::Datetime => scalar::datetime(item)
                .map(|moment| moment.strftime("%Y-%m-%d %H:%M:%S").to_string()),
            Type::Time => spell_time_of_day(item),
            Type::Mac => scalar::mac(item),
            Type::Hostname => is_hostname(item).then(|| item.to_owned()),
            Type::Ip | Type::Prefix => self.spell_address(kind, item)?,
            Type::IpRange => self.spell_address_range(item, spelling),
        };
        spelled.ok_or_else(|| self.unparsable(item, spelling))
    }

    /// Refuses a number outside the field's `range`, whose bounds `parse` reads. It has a meaning all the same.
    fn check_range(
        &self,
        number: i128,
        parse: fn(&str) -> Option<i128>,
        spelling: Spelling,
    ) -> Result<(), BadValue> {
        if spelling == Spelling::ReadBack
            && let Some([low, high]) = &self.range
            && (parse(low).is_some_and(|low| number < low)
                || parse(high).is_some_and(|high| number > high))
        {
            let says = format!("value of {} out of range ({low}..{high})", self.name);
            return Err(BadValue {
                says,
                ..self.bad(format!("It must be from {low} to {high}."))
            });
        }
        Ok(())
    }

    /// Another spelling of one of an enum's words: `true` for `yes`, or `6` for `tcp`.
    fn spell_word(&self, item: &str) -> Option<String> {
        if self.words.is_empty() {
            return Some(item.to_owned());
        }
        let name = match scalar::boolean(item) {
            Some(true) => "yes",
            Some(false) => "no",
            None if self.name.ends_with("protocol") => {
                scalar::protocol_name(scalar::integer(item)?)?
            }
            None => return None,
        };
        self.words
            .iter()
            .any(|word| word == name)
            .then(|| name.to_owned())
    }

    fn spell_integer(&self, item: &str, spelling: Spelling) -> Spelled {
        let mut number = match self.whole_seconds(item) {
            Some(seconds) => Some(seconds.into()),
            None => scalar::integer(self.without_unit(item)),
        };
        // Such as `10k`.
        if number.is_none() && !item.contains('-') {
            number = scalar::number_range(item).map(|(number, _)| number.into());
        }
        let Some(number) = number else {
            let has_own_syntax =
                self.syntax.is_some() && item.starts_with(|c: char| c.is_ascii_digit());
            return Ok(has_own_syntax.then(|| item.to_owned()));
        };
        self.check_range(number, scalar::integer, spelling)?;
        Ok(Some(number.to_string()))
    }

    fn spell_hex(&self, item: &str, spelling: Spelling) -> Spelled {
        let Some(number) = scalar::integer(item) else {
            return Ok(None);
        };
        self.check_range(
            number,
            |bound| i128::from_str_radix(bound, 16).ok(),
            spelling,
        )?;
        Ok(Some(format!("0x{number:X}")))
    }

    fn spell_number_range(&self, item: &str, spelling: Spelling) -> Spelled {
        match scalar::number_range(item) {
            Some((low, high)) if low <= high || high == 0 => {
                self.check_range(low.into(), scalar::integer, spelling)?;
                self.check_range(high.into(), scalar::integer, spelling)?;
                Ok(Some(show_range((low, high))))
            }
            _ => Ok(None),
        }
    }

    fn spell_duration(&self, item: &str, spelling: Spelling) -> Spelled {
        let is_bare = item
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.');
        let duration = if is_bare && self.unit == Some(Unit::Milliseconds) {
            scalar::duration(&format!("{item}ms"))
        } else {
            scalar::duration(item)
        };
        let Some(duration) = duration else {
            return Ok(None);
        };
        // Zero turns many timers off, whatever their range says.
        if !duration.is_zero() {
            self.check_range(
                microseconds(duration),
                |bound| scalar::duration(bound).map(microseconds),
                spelling,
            )?;
        }
        Ok(Some(scalar::show_duration(duration)))
    }

    /// In the field's own unit: `2MiB` is `2048` where a bare number counts KiB.
    fn spell_size(&self, item: &str) -> Option<String> {
        let mut size = scalar::scaled(item, 1024)?;
        if self.unit == Some(Unit::Kibibytes) && !item.ends_with(|c: char| c.is_ascii_digit()) {
            size /= 1024;
        }
        Some(size.to_string())
    }

    fn takes_family_of(&self, address: IpAddr) -> bool {
        self.family
            .is_none_or(|family| address.is_ipv4() == (family == 4))
    }

    /// An address or a prefix, with its scope if it may have one: `192.0.2.1%ether1`.
    fn spell_address(&self, kind: Type, item: &str) -> Spelled {
        let scope_start = if self.has_scope() {
            item.find(['%', '@', '+'])
        } else {
            None
        };
        let (address, scope) = item.split_at(scope_start.unwrap_or(item.len()));
        Ok(match scalar::prefix(address) {
            Some(net) if !self.takes_family_of(net.addr()) => None,
            Some(net) if kind == Type::Prefix => Some(self.spell_prefix(net, address)? + scope),
            Some(net) if !address.contains('/') => Some(format!("{}{scope}", net.addr())),
            _ => None,
        })
    }

    fn spell_address_range(&self, item: &str, spelling: Spelling) -> Option<String> {
        let (low, high) = scalar::address_range(item)?;
        if !self.takes_family_of(low) {
            return None;
        }
        // A single IPv6 address reads back with `/128`, and an IPv4 one without `/32`.
        if low == high && (low.is_ipv4() || spelling == Spelling::Meaning) {
            return Some(low.to_string());
        }
        if spelling == Spelling::ReadBack
            && let Some(net) = scalar::prefix(item)
        {
            let shown = if self.is(Trait::Masked) {
                net.trunc()
            } else {
                net
            };
            return Some(shown.to_string());
        }
        if spelling == Spelling::ReadBack
            && let Some(network) = scalar::network_of_range(low, high)
        {
            return Some(network.to_string());
        }
        Some(format!("{low}-{high}"))
    }

    fn spell_prefix(&self, net: ipnet::IpNet, typed: &str) -> Result<String, BadValue> {
        let length = match self.bare_length {
            Some(length) if !typed.contains('/') => length,
            _ => net.prefix_len(),
        };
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
        let address = if self.is(Trait::Masked) {
            net.network()
        } else {
            net.addr()
        };
        Ok(format!("{address}/{length}"))
    }

    fn unparsable(&self, item: &str, spelling: Spelling) -> BadValue {
        let mut bad = self.bad("");
        if spelling == Spelling::ReadBack {
            bad.sure = self.surely_refuses(item);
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

fn microseconds(duration: Duration) -> i128 {
    i128::try_from(duration.as_micros()).unwrap_or(i128::MAX)
}

fn spell_time_of_day(item: &str) -> Option<String> {
    let seconds = scalar::duration(item)?.as_secs();
    (seconds < 86_400).then(|| {
        format!(
            "{:02}:{:02}:{:02}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60
        )
    })
}

fn is_hostname(item: &str) -> bool {
    item.chars()
        .all(|c| c.is_alphanumeric() || ".-_".contains(c))
        && item.contains(char::is_alphabetic)
}
