//! The habits by which RouterOS shows a value otherwise than it was written.
//!
//! | Habit | Written | Shown |
//! |---|---|---|
//! | An *alias* is a second spelling of one value | `hop-limit=0` | `unspecified` |
//! | An *implied* start or end is added where it is left out | `remote-image=web` | `web:latest` |
//! | A *unit* says what a bare number counts | `fq-codel-target=20` | `20ms` |
//! | Each *part* of a composite has its own type | `keepalive=10,3` | `10s,3` |

use super::value::Spelling;
use super::{Evidence, Field, Unit, scalar};
use crate::base::text::{Name, Text};

/// Whether `value` already has a part that starts as `ending` does. The port in `registry:5000/web` is no tag.
fn has_ending_like(value: &str, ending: &str) -> bool {
    let Some(separator) = ending.chars().next() else {
        return true;
    };
    let last_segment = value.rfind('/').map_or(value, |slash| &value[slash..]);
    last_segment.contains(separator)
}

impl Field {
    /// What the router shows for `item`, if that is an alias. The alias `0` covers `0s` and `00:00:00` too.
    pub(super) fn alias_of(&self, item: &str) -> Option<&Name> {
        if self.aliases.is_empty() {
            return None;
        }
        if let Some(shown) = self.aliases.get(item) {
            return Some(shown);
        }
        let meaning_of = |text: &str| self.scalar(self.kind, text, Spelling::Meaning).ok();
        let meaning = meaning_of(item)?;
        for (alias, shown) in &self.aliases {
            if meaning_of(alias).as_ref() == Some(&meaning) {
                return Some(shown);
            }
        }
        None
    }

    /// `text` with the start and the end that the router adds; `None` if it lacks neither.
    pub(super) fn with_implied_ends(&self, text: &Text, spelling: Spelling) -> Option<Text> {
        if self.implied_start.is_none() && self.implied_end.is_none() {
            return None;
        }
        // An inferred habit is good enough to compare by, but not to predict a read from.
        if self.evidence == Some(Evidence::Inferred) && spelling == Spelling::ReadBack {
            return None;
        }
        let typed = text.as_str().filter(|typed| !typed.is_empty())?;
        let start = match &self.implied_start {
            Some(start) if !typed.starts_with(start.as_str()) => start,
            _ => "",
        };
        let end = match &self.implied_end {
            Some(end) if !has_ending_like(typed, end) => end,
            _ => "",
        };
        if start.is_empty() && end.is_empty() {
            return None;
        }
        Some([start, typed, end].concat().into())
    }

    /// What else a router may hold where we expect `shown`. The habits differ by release: before 7.22, the path of a
    /// mount stays without its `/`.
    pub fn other_spellings(&self, shown: &Text) -> Vec<Text> {
        let Some(typed) = shown.as_str() else {
            return Vec::new();
        };
        let mut others = Vec::new();
        for (alias, meant) in &self.aliases {
            if meant == typed {
                others.push(alias.as_str());
            }
        }
        if let Some(start) = &self.implied_start {
            others.extend(typed.strip_prefix(start.as_str()));
        }
        if let Some(end) = &self.implied_end {
            others.extend(typed.strip_suffix(end.as_str()));
        }
        others.into_iter().map(|it| shown.derive(it)).collect()
    }

    /// A composite with each of its `parts` as the router shows it. In a list of spans, the parts repeat.
    pub(super) fn spell_parts(&self, value: &str) -> String {
        let mut spelled = String::new();
        let mut rest = value;
        for kind in self.parts.iter().cycle() {
            if rest.is_empty() {
                break;
            }
            let (part, separator, after) = kind.split_off(rest);
            spelled += kind.spell(part).as_deref().unwrap_or(part);
            spelled += separator;
            rest = after;
        }
        spelled + rest
    }

    /// `95` for `95%`. The console prints such a unit, and the API leaves it out.
    pub(super) fn without_unit<'a>(&self, item: &'a str) -> &'a str {
        self.unit
            .and_then(|unit| item.strip_suffix(unit.symbol()))
            .unwrap_or(item)
    }

    /// `60` for `1m`, where the router counts whole seconds.
    pub(super) fn whole_seconds(&self, item: &str) -> Option<u64> {
        if self.unit != Some(Unit::Seconds) {
            return None;
        }
        let duration = scalar::duration(item)?;
        (duration.subsec_nanos() == 0).then_some(duration.as_secs())
    }
}

#[cfg(test)]
mod tests {
    use crate::catalog::{menu, menus};

    /// A field, a value as written, and as it is shown.
    #[rustfmt::skip]
    const SHOWN: &[(&str, &str, &str)] = &[
        ("/ipv6/nd reachable-time", "00:00:00", "unspecified"),
        ("/ipv6/nd reachable-time", "30", "30s"),
        ("/ipv6/nd ra-interval", "200-600", "3m20s-10m"),
        ("/ip/dhcp-client/option code", "hostname", "12"),
        ("/interface/bridge/filter mac-protocol", "2048", "ip"),
        ("/interface/bridge/filter mac-protocol", "!0x0806", "!arp"),
        ("/interface/bridge/filter src-mac-address", "!00-00-5e-00-53-aa", "!00:00:5E:00:53:AA/FF:FF:FF:FF:FF:FF"),
        ("/interface/bridge/filter src-mac-address", "00:00:5e:00:00:00/ff:ff:ff:00:00:00", "00:00:5E:00:00:00/FF:FF:FF:00:00:00"),
        ("/interface/gre keepalive", "90", "1m30s,10"),
        ("/interface/gre keepalive", "00:00:05,3", "5s,3"),
        ("/interface/l2tp-client keepalive-timeout", "2m", "120"),
        ("/interface/l2tp-client keepalive-timeout", "0", "disabled"),
        ("/interface/wifi/channel reselect-interval", "1800..3600", "30m..1h"),
        ("/ip/firewall/filter time", "08:00:00-17:30:00,sat,mon,sun", "8h-17h30m,sun,mon,sat"),
        ("/ip/firewall/filter time", "dawn-dusk,someday", "dawn-dusk,someday"),
        ("/ip/kid-control mon", "07:00:00-28800,13h-14:00:00", "7h-8h,13h-14h"),
        ("/container remote-image", "registry.example:5000/web", "registry.example:5000/web:latest"),
        ("/container remote-image", "web:1.2", "web:1.2"),
        ("/container remote-image", "web@sha256:0a1b", "web@sha256:0a1b"),
        ("/container root-dir", "disk1/web", "disk1/web"),
        ("/container/mounts src", "", ""),
        ("/container/config memory-high", "2048.0MiB", "2147483648"),
        ("/queue/type fq-codel-memlimit", "32.0MiB", "33554432"),
        ("/queue/type cake-rtt", "1s", "1s"),
        ("/queue/type cake-rtt", "2.5", "2ms500us"),
        ("/system/health/settings fan-target-temp", "60C", "60"),
        ("/ip/pool ranges", "192.0.2.0-192.0.2.63,192.0.2.65-192.0.2.128", "192.0.2.0/26,192.0.2.65-192.0.2.128"),
    ];

    #[test]
    fn a_value_is_shown_in_the_routers_spelling_and_means_the_same() {
        for (path, written, shown) in SHOWN {
            let (path, name) = path.split_once(' ').unwrap();
            let field = menu(path).unwrap().field(name).unwrap();
            let (written, shown) = ((*written).into(), (*shown).into());
            assert_eq!(field.read_back(&written).as_ref(), Ok(&shown), "{name}");
            assert_eq!(field.canonical(&written), field.canonical(&shown), "{name}");
        }
    }

    #[test]
    fn every_alias_is_graded_and_leads_to_a_value_that_stays() {
        for menu in menus() {
            for field in menu.fields.values() {
                let place = format!("{} {}", menu.path, field.name);
                for (alias, shown) in &field.aliases {
                    let (alias, shown) = (alias.as_str().into(), shown.as_str().into());
                    assert!(field.evidence.is_some(), "{place}");
                    assert_eq!(field.read_back(&shown).as_ref(), Ok(&shown), "{place}");
                    assert_eq!(field.canonical(&alias), field.canonical(&shown), "{place}");
                }
            }
        }
    }
}
