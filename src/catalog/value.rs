//! A field's value as it reads back, and by meaning.
//!
//! A `ttl` that is declared as `600` reads back as `10m`, and means the same as `00:10:00`.
//! The spelling by meaning is the *canonical* one. It is only for comparing; `encode` says what is sent.

use std::net::{IpAddr, Ipv4Addr};

use super::{Evidence, Field, Trait, Type, scalar};
use crate::base::text::Text;

/// Why a field does not take a value. It never quotes the value, which may be a secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BadValue {
    pub remedy: String,
    /// RouterOS's words for the same fault.
    pub says: String,
    /// False when this rests on a guess about the field.
    pub sure: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    ReadBack,
    Meaning,
}

/// The best guess at meaning for a value of unknown type.
pub fn loose(text: &Text) -> Text {
    text.as_str()
        .map_or_else(|| text.clone(), |typed| text.derive(loose_str(typed)))
}

pub(super) fn loose_str(text: &str) -> String {
    if let Some(truth) = scalar::boolean(text) {
        return truth.to_string();
    }
    let item = |item: &str| {
        item.split('/')
            .map(loose_part)
            .collect::<Vec<_>>()
            .join("/")
    };
    text.split(',').map(item).collect::<Vec<_>>().join(",")
}

/// A part of such a value as whatever it looks like: a time, a span of time, a MAC address, a rate or an address.
fn loose_part(part: &str) -> String {
    if let Some(duration) = loose_duration(part) {
        return duration;
    }
    if let Some((low, high)) = part.split_once("..").or_else(|| part.split_once('-'))
        && let Some(low) = loose_duration(low)
        && let Some(high) = loose_duration(high)
    {
        return format!("{low}-{high}");
    }
    if part.len() == "00:00:5E:00:53:01".len()
        && let Some(mac) = scalar::mac(part)
    {
        return mac;
    }
    if part.ends_with(|c: char| c.is_ascii_alphabetic())
        && let Some(number) = scalar::scaled(part, 1000)
    {
        return number.to_string();
    }
    part.parse::<IpAddr>()
        .map_or_else(|_| part.to_owned(), |address| address.to_string())
}

/// Only with a unit or as a clock, since a bare number may be anything.
fn loose_duration(text: &str) -> Option<String> {
    let is_clock = text.split(':').skip(1).map(str::len).eq([2, 2]);
    if !is_clock && !text.ends_with(char::is_alphabetic) {
        return None;
    }
    scalar::duration(text).map(scalar::show_duration)
}

pub(super) fn show_range((low, high): (u64, u64)) -> String {
    if low == high {
        low.to_string()
    } else {
        format!("{low}-{high}")
    }
}

/// `10,11,12` and `10-12` are the same set.
fn merge_ranges(items: &[String]) -> Option<Vec<String>> {
    let mut ranges = items
        .iter()
        .map(|item| scalar::number_range(item))
        .collect::<Option<Vec<_>>>()?;
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let joins = next.0 <= kept.1.saturating_add(1);
        if joins {
            kept.1 = kept.1.max(next.1);
        }
        joins
    });
    Some(ranges.into_iter().map(show_range).collect())
}

impl Field {
    /// What RouterOS would show after `text` was written, or why it would refuse.
    pub fn read_back(&self, text: &Text) -> Result<Text, BadValue> {
        if text.as_bytes().contains(&0) {
            return Err(BadValue {
                sure: true,
                ..self.bad("RouterOS cannot store a NUL byte. Remove it.")
            });
        }
        if let Some(limit) = self.max_length
            && self.kind == Type::String
            && !self.is_multiple()
            && text.as_bytes().len() > limit
        {
            let says = format!("value of {} should not be longer than {limit}", self.name);
            return Err(BadValue {
                says,
                ..self.bad(format!("It takes at most {limit} bytes."))
            });
        }
        match self.spell(text, Spelling::ReadBack) {
            Ok(spelled) => Ok(text.derive(spelled)),
            // The usual remedy offers the nearest value that would do, which all but spells the secret.
            Err(bad) if text.has_secret() => Err(BadValue {
                remedy: format!("It takes {}.", self.describe()),
                ..bad
            }),
            Err(bad) => Err(bad),
        }
    }

    /// A form that is equal for equal meanings: `600` and `10m`, `25M` and `25000000`.
    pub fn canonical(&self, text: &Text) -> Text {
        if self.is_plainly_canonical(text) {
            return text.clone();
        }
        self.spell(text, Spelling::Meaning)
            .map_or_else(|_| loose(text), |spelled| text.derive(spelled))
    }

    /// Whether `text` is a name, a keyword, a number or an IPv4 address that `spell` would give back as it is.
    /// Most values of a long table are, and to parse and print them again would be half the cost of a plan.
    fn is_plainly_canonical(&self, text: &Text) -> bool {
        let has_habits = !self.aliases.is_empty()
            || self.implied_start.is_some()
            || self.implied_end.is_some()
            || self.is(Trait::Pair)
            || self.is(Trait::Completed);
        if has_habits {
            return false;
        }
        let bytes = text.as_bytes();
        match self.kind {
            Type::String | Type::Ref => !self.is_multiple(),
            Type::Enum => self.words.iter().any(|word| word.as_bytes() == bytes),
            Type::Bool => text == "true" || text == "false",
            Type::Int | Type::IntRange => {
                !bytes.starts_with(b"0") && bytes.iter().all(u8::is_ascii_digit)
            }
            // The parser takes only the usual spelling of an IPv4 address.
            Type::Ip | Type::IpRange if self.family != Some(6) => text
                .as_str()
                .is_some_and(|it| it.parse::<Ipv4Addr>().is_ok()),
            _ => false,
        }
    }

    /// Whether a read-back that differs may just be a spelling that we do not know.
    pub fn has_unknown_spellings(&self) -> bool {
        matches!(
            self.kind,
            Type::Any | Type::Composite | Type::Hexstring | Type::Bytes
        ) || self.is(Trait::Guessed)
            || self.evidence == Some(Evidence::Inferred)
            || self.syntax.is_some()
    }

    /// A keyword, or a value of one of the field's other types, as opposed to a row's name.
    pub(super) fn is_literal(&self, item: &[u8]) -> bool {
        let Ok(item) = std::str::from_utf8(item) else {
            return false;
        };
        self.words.iter().any(|word| word == item)
            || self
                .types()
                .any(|kind| kind != Type::Ref && self.scalar(kind, item, Spelling::Meaning).is_ok())
    }

    pub(super) fn bad(&self, remedy: impl Into<String>) -> BadValue {
        BadValue {
            remedy: remedy.into(),
            says: format!("invalid value for argument {}", self.name),
            sure: !self.is(Trait::Guessed),
        }
    }

    fn spell(&self, text: &Text, spelling: Spelling) -> Result<Text, BadValue> {
        if let Some(shown) = text.as_str().and_then(|typed| self.aliases.get(typed)) {
            return Ok(shown.as_str().into());
        }
        let completed = self.with_implied_ends(text, spelling);
        let text = completed.as_ref().unwrap_or(text);
        // Winbox saves scripts with CRLF, which a YAML block cannot hold and which runs the same as LF.
        if self.kind == Type::Script && spelling == Spelling::Meaning {
            return Ok(bstr::ByteSlice::replace(text.as_bytes(), "\r\n", "\n").into());
        }
        let is_plain = matches!(self.kind, Type::String | Type::Script | Type::Ref)
            && !self.is_multiple()
            && !self.is(Trait::Pair);
        let is_opaque =
            self.is(Trait::Secret) || (self.kind == Type::Any && spelling == Spelling::ReadBack);
        let Some(whole) = text
            .as_str()
            .filter(|whole| whole.is_empty() || !(is_plain || is_opaque))
        else {
            return Ok(text.clone());
        };
        if whole.is_empty() && !self.is(Trait::Completed) {
            return self.spell_empty(spelling);
        }
        let (sign, value) = match whole.strip_prefix('!') {
            Some(value) if self.is(Trait::Negatable) => ("!", value),
            _ => ("", whole),
        };
        let spelled = if self.is_multiple() && self.kind != Type::Composite {
            self.spell_list(value, spelling)?
        } else if self.is(Trait::Pair) {
            let (upload, download) = value.split_once('/').unwrap_or((value, value));
            format!(
                "{}/{}",
                self.item(upload, spelling)?,
                self.item(download, spelling)?
            )
        } else {
            self.item(value, spelling)?
        };
        Ok(if spelled == value {
            text.clone()
        } else {
            [sign, &spelled].concat().into()
        })
    }

    fn spell_empty(&self, spelling: Spelling) -> Result<Text, BadValue> {
        if spelling == Spelling::Meaning {
            return Ok(if self.kind == Type::Flag {
                "true".into()
            } else {
                Text::default()
            });
        }
        let is_matcher =
            self.is(Trait::Negatable) && self.is(Trait::Optional) && self.kind != Type::String;
        let is_text = self.types().any(|kind| {
            matches!(
                kind,
                Type::String
                    | Type::Script
                    | Type::Any
                    | Type::Flag
                    | Type::Composite
                    | Type::Hexstring
            )
        });
        if [&self.default, &self.clear]
            .iter()
            .any(|text| text.as_deref() == Some(""))
            || (!is_matcher && (is_text || self.is(Trait::Soft) || self.is_multiple()))
        {
            return Ok(Text::default());
        }
        let mut bad = self.bad("It cannot be empty. Write `null` to unset it.");
        // An empty prefix would stand for every address, or for none.
        bad.sure &= is_matcher || self.is(Trait::Required) || self.is(Trait::Masked);
        if self.refers_to(super::INTERFACES) {
            bad.says =
                "ambiguous value of interface, more than one possible value matches input".into();
        }
        Err(bad)
    }

    /// The items of a comma list. Blanks around one are dropped, unless it may be a name or text.
    pub(super) fn list_items<'a>(&self, list: &'a str) -> Vec<&'a str> {
        let is_text = self
            .types()
            .any(|kind| matches!(kind, Type::String | Type::Ref));
        let mut items = Vec::new();
        for item in list.split(',').filter(|item| !item.is_empty()) {
            items.push(if is_text { item } else { item.trim() });
        }
        items
    }

    fn spell_list(&self, list: &str, spelling: Spelling) -> Result<String, BadValue> {
        let mut items = Vec::new();
        for item in self.list_items(list) {
            items.push(match item.strip_prefix('!') {
                Some(item) if self.is(Trait::NegatableItems) => {
                    format!("!{}", self.item(item, spelling)?)
                }
                _ => self.item(item, spelling)?,
            });
        }
        if let Some(limit) = self.max_items
            && spelling == Spelling::ReadBack
            && items.len() > limit
        {
            return Err(self.bad(format!(
                "It takes at most {limit} items. Split the row in two."
            )));
        }
        if self.is(Trait::Completed) {
            let word = |word: &str| {
                if items.iter().any(|item| item == word) {
                    word.to_owned()
                } else {
                    format!("!{word}")
                }
            };
            let mut completed: Vec<String> = self.words.iter().map(|known| word(known)).collect();
            // A word that the catalog lacks still counts if it is granted, as `dude` is with its package.
            items.retain(|item| !item.starts_with('!') && !completed.contains(item));
            completed.append(&mut items);
            items = completed;
        }
        if self.is(Trait::Set) && self.kind == Type::Enum {
            let rank = |item: &str| {
                self.words
                    .iter()
                    .position(|word| word == item.trim_start_matches('!'))
            };
            items.sort_by_cached_key(|item| (item.starts_with('!'), rank(item), item.clone()));
            items.dedup();
        } else if self.is(Trait::Set) && spelling == Spelling::Meaning {
            items.sort_unstable();
            items.dedup();
            if self.kind == Type::IntRange
                && let Some(merged) = merge_ranges(&items)
            {
                items = merged;
            }
        }
        Ok(items.join(","))
    }

    fn item(&self, item: &str, spelling: Spelling) -> Result<String, BadValue> {
        if let Some(shown) = self.alias_of(item) {
            return Ok(shown.to_string());
        }
        if self.kind != Type::Bool && self.words.iter().any(|word| word == item) {
            return Ok(item.to_owned());
        }
        let bad = match self.scalar(self.kind, item, spelling) {
            Ok(spelled) => return Ok(spelled),
            Err(bad) => bad,
        };
        for kind in &self.or {
            if let Ok(spelled) = self.scalar(*kind, item, spelling) {
                return Ok(spelled);
            }
        }
        let is_routers_own =
            self.default.as_deref() == Some(item) || self.clear.as_deref() == Some(item);
        // A word that we do not know must not cost the other items their canonical order.
        let is_new_word = self.kind == Type::Enum && spelling == Spelling::Meaning;
        if is_routers_own || is_new_word {
            Ok(item.to_owned())
        } else {
            Err(bad)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(path: &str) -> &'static Field {
        let (menu, name) = path.split_once(' ').unwrap();
        crate::catalog::menu(menu).unwrap().field(name).unwrap()
    }

    #[test]
    fn the_short_way_to_a_meaning_agrees_with_the_long_one() {
        let samples = ["", "a,b", "true", "7", "007", "192.0.2.1", "192.0.2.01"];
        for menu in crate::catalog::menus() {
            for field in menu.fields.values() {
                let words = field.words.iter().map(|word| word.as_str());
                for text in words.chain(samples).map(Text::from) {
                    if field.is_plainly_canonical(&text) {
                        let spelled = field.spell(&text, Spelling::Meaning);
                        let meaning = spelled.unwrap_or_else(|_| loose(&text));
                        assert_eq!(meaning, text, "{} {}", menu.path, field.name);
                    }
                }
            }
        }
    }

    /// A field, spellings of one value, and another value.
    const SPELLINGS: &[(&str, &[&str], &str)] = &[
        (
            "/ip/dns/static ttl",
            &["10m", "600", "600s", "00:10:00"],
            "601",
        ),
        (
            "/queue/simple max-limit",
            &["25M", "25M/25000k", "25000000/25000000"],
            "25M/5M",
        ),
        ("/interface/bridge priority", &["0x8000", "32768"], "8000"),
        (
            "/interface/bridge/vlan vlan-ids",
            &["10-12,20", "20,10,11,12"],
            "10,12,20",
        ),
        ("/interface/bridge/vlan tagged", &["a,b", "b,a"], "a"),
        (
            "/ip/dns servers",
            &["192.0.2.1,192.0.2.2"],
            "192.0.2.2,192.0.2.1",
        ),
        (
            "/ip/firewall/filter src-address",
            &["!192.0.2.1", "!192.0.2.1/32"],
            "192.0.2.1",
        ),
        ("/ip/firewall/filter protocol", &["tcp", "6"], "udp"),
        (
            "/ip/firewall/address-list address",
            &["192.0.2.0/24", "192.0.2.0-192.0.2.255"],
            "192.0.2.0",
        ),
        (
            "/ipv6/firewall/address-list address",
            &["2001:DB8:0::1", "2001:db8::1/128"],
            "2001:db8::1/64",
        ),
        (
            "/ip/address address",
            &["192.0.2.1/24", "192.0.2.1/255.255.255.0"],
            "192.0.2.0/24",
        ),
        (
            "/ip/dhcp-server/lease mac-address",
            &["00:00:5e:00:53:aa", "00-00-5E-00-53-AA"],
            "00:00:5E:00:53:AB",
        ),
        (
            "/user/group policy",
            &["api,read", "read,api,!write"],
            "read,api,write",
        ),
        ("/routing/table fib", &["", "yes", "true"], "no"),
        ("/ip/dns cache-size", &["2048", "2048KiB", "2MiB"], "4096"),
        (
            "/system/scheduler start-date",
            &["2022-09-29", "sep/29/2022"],
            "2022-09-30",
        ),
        ("/ip/dhcp-server use-radius", &["no", "False"], "yes"),
        (
            "/ip/firewall/filter limit",
            &["5,10", "5/1s,10", "5,10:packet"],
            "5/1m,10",
        ),
        ("/ip/firewall/filter icmp-options", &["8", "8:0-255"], "8:0"),
        (
            "/ip/firewall/filter time",
            &["8h-17h30m,mon", "08:00:00-17:30:00,mon"],
            "8h-17h,mon",
        ),
        (
            "/interface/veth address",
            &["172.17.0.2/24,fd00::2/64", "172.17.0.2/24,FD00::2/64"],
            "172.17.0.2/25",
        ),
        ("/ip/address comment", &["007"], "7"),
    ];

    #[test]
    fn spellings_of_one_value_mean_the_same_and_others_do_not() {
        for (path, same, other) in SPELLINGS {
            let meaning = |text: &str| field(path).canonical(&text.into());
            assert!(
                same.iter().all(|text| meaning(text) == meaning(same[0])),
                "{path}"
            );
            assert_ne!(meaning(other), meaning(same[0]), "{path}");
        }
    }

    #[test]
    fn bad_values_say_what_is_wanted() {
        let remedy = |path, text: &str| field(path).read_back(&text.into()).unwrap_err().remedy;
        assert_eq!(
            remedy("/ip/firewall/filter action", "acept"),
            "Did you mean `accept`?"
        );
        assert_eq!(
            remedy("/interface/vlan vlan-id", "5000"),
            "It must be from 1 to 4094."
        );
        assert_eq!(
            remedy("/ip/firewall/filter in-interface", ""),
            "It cannot be empty. Write `null` to unset it."
        );
        assert_eq!(
            remedy("/ip/dhcp-server/config store-leases-disk", "soon"),
            "It takes a duration such as 10m, or one of: immediately, never."
        );
    }

    #[test]
    fn names_are_told_from_keywords_and_addresses() {
        let names = |path, text: &str| {
            field(path)
                .names(&text.into())
                .map(Text::from)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            names("/ip/firewall/filter in-interface-list", "!LAN"),
            ["LAN"]
        );
        assert_eq!(
            names("/queue/simple target", "192.0.2.0/24,guest"),
            ["guest"]
        );
        assert_eq!(names("/ip/route gateway", "192.0.2.1%wan@main"), ["wan"]);
        assert!(names("/ip/route gateway", "192.0.2.1").is_empty());
        assert!(names("/ip/dhcp-server address-pool", "static-only").is_empty());
    }
}
