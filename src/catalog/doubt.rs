//! The one rule on what the catalog may refuse. `validate`, the planner and the lab all go by it.
//!
//! The catalog was taken from a few routers, so a word that it lacks may well exist on another board or release.
//! Such a value is in *doubt*: the plan warns and goes on, the router decides, and the lab takes it. A value is
//! *surely* wrong only where a device was seen to refuse its like, or where no release could take it: a malformed
//! number or address, or a *clear typo* of a known word.

use super::{Field, Menu, Trait, Type, Version, scalar};
use crate::base::text::Text;

/// Words that RouterOS takes here and there in place of a number, an address or a name. Its syntax hints omit them.
const KEYWORDS: [&str; 13] = [
    "all",
    "any",
    "auto",
    "default",
    "disabled",
    "forever",
    "immediately",
    "infinity",
    "never",
    "none",
    "unknown",
    "unlimited",
    "unspecified",
];

const SEPARATORS: [char; 5] = ['-', '_', '.', ' ', '/'];

/// The `known` word that `typed` can only be a slip for: `acept`, `rtsp` or `dstAddress`.
///
/// This is stricter than a suggestion, since RouterOS has many words that are a letter apart. `5ghz-ax` is no slip
/// for `5ghz-ac`, nor `wpa3` for `wpa2`.
fn clear_typo<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    if known.contains(&typed) {
        return None;
    }
    for word in known {
        // Among `Ceee`, `eCee` and `eeCe`, the order of the letters is the whole meaning.
        let is_swap = is_swapped(typed, word) && !known.iter().any(|other| is_swapped(other, word));
        if plain(typed) == plain(word)
            || is_swap
            || is_a_letter_off(typed, word)
            || is_doubled(typed, word)
        {
            return Some(word);
        }
    }
    None
}

fn plain(word: &str) -> String {
    word.to_lowercase().replace(SEPARATORS, "")
}

/// Whether two neighbouring characters have changed places.
fn is_swapped(typed: &str, word: &str) -> bool {
    word.len() >= 3
        && strsim::osa_distance(typed, word) == 1
        && strsim::levenshtein(typed, word) == 2
}

/// Whether one key was struck twice, as in `tcpp`. That shows even in a word of three letters.
fn is_doubled(typed: &str, word: &str) -> bool {
    let mut letters: Vec<char> = typed.chars().collect();
    letters.dedup();
    word.len() >= 3
        && word.chars().all(|c| c.is_ascii_lowercase())
        && letters.into_iter().eq(word.chars())
}

/// Whether `typed` is `name` with long parts cut short, as `src-addr` is. The console completes those; the API does not.
fn is_abbreviation(typed: &str, name: &str) -> bool {
    let typed_parts: Vec<&str> = typed.split('-').collect();
    let parts: Vec<&str> = name.split('-').collect();
    let fits = |(short, part): (&&str, &&str)| {
        short == part
            || (short.len() >= 3 && part.len() >= short.len() + 3 && part.starts_with(short))
    };
    parts.len() > 1 && typed_parts.len() == parts.len() && typed_parts.iter().zip(&parts).all(fits)
}

/// Whether one letter is missing, added or wrong, in a part of the word that is long enough to be recognized.
fn is_a_letter_off(typed: &str, word: &str) -> bool {
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    if digits(typed) != digits(word) || strsim::levenshtein(&plain(typed), &plain(word)) != 1 {
        return false;
    }
    let typed_parts: Vec<&str> = typed.split(SEPARATORS).collect();
    let parts: Vec<&str> = word.split(SEPARATORS).collect();
    if typed_parts.len() != parts.len() {
        return typed_parts.len() == 1 && typed.len() >= 6;
    }
    for (typed_part, part) in typed_parts.iter().zip(&parts) {
        if !typed_part.eq_ignore_ascii_case(part) {
            return part.chars().filter(char::is_ascii_alphabetic).count() >= 4;
        }
    }
    false
}

/// Such as `192.0.2.300` or `192.0.2.1/33`.
fn is_malformed_address(item: &str) -> bool {
    let looks_like_one = item.matches('.').count() >= 2
        && item.chars().all(|c| c.is_ascii_digit() || "./".contains(c));
    looks_like_one && scalar::prefix(item).is_none()
}

/// Such as `10s`, or the `8h-17h,mon` of a schedule.
fn is_time(item: &str) -> bool {
    let first = item.split(',').next().unwrap_or(item);
    match first.split_once('-') {
        Some((from, to)) => scalar::duration(from).is_some() && scalar::duration(to).is_some(),
        None => scalar::duration(item).is_some(),
    }
}

/// RouterOS has no field such as `dst_port` or `.id`.
fn is_spelled_as_a_field(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-./".contains(c))
}

/// Whether no release has a menu at `path`, which the catalog lacks.
pub fn is_mistyped_menu(path: &str) -> bool {
    let known: Vec<&str> = super::paths().collect();
    // A folder such as `/ip/firewall` holds only other menus.
    let is_folder = known.iter().any(|menu| super::is_below(menu, path));
    is_folder || super::is_status(path) || clear_typo(path, &known).is_some()
}

impl Menu {
    /// Whether no release takes a field called `name`, which the catalog does not list as writable here.
    pub fn surely_lacks(&self, name: &str) -> bool {
        let known: Vec<&str> = self.fields.keys().map(|name| name.as_str()).collect();
        let is_argument = matches!(name, "numbers" | "place-before" | "copy-from");
        self.field(name).is_none()
            && (is_argument
                || !is_spelled_as_a_field(name)
                || self.state.iter().any(|state| state == name)
                || known.iter().any(|field| is_abbreviation(name, field))
                || clear_typo(name, &known).is_some())
    }
}

impl Field {
    /// Whether no router takes `item`, which is neither one of the field's words nor of one of its types.
    pub(super) fn surely_refuses(&self, item: &str) -> bool {
        let is_guessed = self.is(Trait::Guessed);
        if let Some(word) = self.word_meant_by(item) {
            // One package writes `latvia` and another `Latvia`, and a guessed list may have the other's.
            return !(is_guessed && word.eq_ignore_ascii_case(item));
        }
        if is_malformed_address(item) && self.types().any(Type::is_address) {
            return true;
        }
        if is_guessed {
            return false;
        }
        match self.kind {
            Type::Enum => {
                let is_bad_number = self.or.contains(&Type::Int) && scalar::integer(item).is_some();
                self.is(Trait::Closed) || is_bad_number || item.contains(',')
            }
            // Switches have gained `auto` and `default` over the years. `disabled` or `none` is a slip for `no`.
            Type::Bool if !matches!(item, "auto" | "default") => true,
            _ if self.may_take_keyword(item.as_bytes()) => false,
            Type::Int if self.range.is_none() => !is_time(item),
            Type::Duration => !is_time(item),
            _ => true,
        }
    }

    fn word_meant_by(&self, item: &str) -> Option<&str> {
        let words: Vec<&str> = self.words.iter().map(|word| word.as_str()).collect();
        clear_typo(item, &words)
    }

    /// Whether `item` may be a keyword that the catalog does not list for this field. What a row cannot do without
    /// has none, and neither has a matcher, where leaving it out is how to say "any".
    pub fn may_take_keyword(&self, item: &[u8]) -> bool {
        let has_none = self.is(Trait::Required) || self.is(Trait::Restricts);
        !has_none && self.name != "disabled" && KEYWORDS.iter().any(|word| word.as_bytes() == item)
    }

    /// Whether `text` may hold a word that came after the catalog was made. Not even a `closed` list rules that out.
    pub fn may_be_newer_word(&self, text: &Text, version: Version) -> bool {
        let text = text.lossy();
        let mut items = text.split(',').map(|item| item.trim_start_matches('!'));
        self.kind == Type::Enum
            && version.series() > Version::CATALOG
            && items.all(|item| self.word_meant_by(item).is_none())
    }

    /// Whether `text` is against what a router said of this field, even if it is only in doubt.
    /// This is for places where no router gets to decide, and where taking a wrong value does harm.
    pub fn is_contradicted_by(&self, text: &Text) -> bool {
        self.read_back(text)
            .is_err_and(|bad| bad.sure || !self.is(Trait::Guessed))
    }
}

impl Type {
    fn is_address(self) -> bool {
        matches!(self, Self::Ip | Self::Prefix | Self::IpRange)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_another_word() {
        let slips = [
            ("acept", "accept"),
            ("Accept", "accept"),
            ("drp", "drop"),
            ("tpc", "tcp"),
            ("tcpp", "tcp"),
            ("rtsp", "rstp"),
            ("sha265", "sha256"),
            ("ap-brdge", "ap-bridge"),
            ("vlanid", "vlan-id"),
            ("dstAdress", "dst-address"),
            ("/ip/adress", "/ip/address"),
        ];
        for (typed, word) in slips {
            assert_eq!(clear_typo(typed, &[word]), Some(word), "{typed}");
        }
        let others = [
            ("5ghz-ax", "5ghz-ac"),
            ("5ghz-a/n", "5ghz-a"),
            ("wpa3-psk", "wpa2-psk"),
            ("ipv4", "ipv6"),
            ("external", "internal"),
            ("rx-flow-control", "tx-flow-control"),
            ("gateway6", "gateway"),
        ];
        for (typed, word) in others {
            assert_eq!(clear_typo(typed, &[word]), None, "{typed}");
        }
        assert_eq!(clear_typo("eeCe", &["Ceee", "eCee"]), None);
    }

    #[test]
    fn no_router_takes_an_abbreviated_field() {
        let menu = crate::catalog::menu("/ip/firewall/filter").unwrap();
        for name in ["src-addr", "in-int-list", "conn-state"] {
            assert!(menu.surely_lacks(name), "{name}");
        }
        assert!(!menu.surely_lacks("src-zone"));
    }

    #[test]
    fn only_what_no_router_takes_is_sure() {
        let cases = [
            ("/interface/bridge protocol-mode", "rtsp", true),
            ("/interface/bridge protocol-mode", "spb", false),
            ("/ip/firewall/filter action", "allow", true),
            ("/ip/firewall/filter protocol", "tcp,udp", true),
            ("/ip/firewall/filter src-address", "any", true),
            ("/ip/address address", "192.0.2.300/24", true),
            ("/interface/veth address", "192.0.2.300/24", true),
            ("/interface/vlan vlan-id", "5000", true),
            ("/interface/vlan vlan-id", "ten", true),
            ("/ip/dns/static ttl", "soon", true),
            ("/ip/dns/static ttl", "auto", false),
            ("/ip/dns/static ttl", "8h-17h,mon", false),
            ("/ip/dns allow-remote-requests", "maybe", true),
            ("/ip/dns allow-remote-requests", "auto", false),
            ("/ip/address disabled", "auto", true),
            ("/interface/bridge vlan-filtering", "disabled", true),
        ];
        for (place, value, is_sure) in cases {
            let (path, name) = place.split_once(' ').unwrap();
            let field = crate::catalog::menu(path).unwrap().field(name).unwrap();
            let bad = field.read_back(&value.into()).unwrap_err();
            assert_eq!(bad.sure, is_sure, "{place}={value}");
        }
    }
}
