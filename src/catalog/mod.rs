//! What RouterOS menus, fields and values are.
//!
//! The knowledge is data, in `menus/*.yaml`. A menu is parsed when it is first asked for.
//!
//! A [`Menu`] holds rows, and a [`Field`] is one of their writable values. A *trait* is a word in the
//! `is` list of either. *Stock* rows are those that a blank router has. The *canonical* form of a value
//! is equal for equal meanings: `600` and `10m` have the same one.

pub mod completion;
mod conceal;
mod doubt;
mod encode;
mod evidence;
mod field;
mod menu;
mod part;
mod path;
mod release;
pub mod scalar;
mod shown;
mod spelling;
mod status;
mod types;
mod unit;
mod value;
mod version;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Once, OnceLock};

pub use doubt::is_mistyped_menu;
pub use evidence::Evidence;
pub use field::{Field, Target, Trait, Type};
pub use menu::{Check, EarlierMenu, Kind, Menu, MenuTrait, Unique};
pub use part::Part;
pub use path::{
    CERTIFICATES, CONTAINERS, GROUPS, INTERFACES, SETTABLE_WHEN_SIGNED, USERS, is_below,
};
pub use release::menu_in;
pub use shown::{FINGERPRINT, ShownAs, fingerprint_in_comment, ssh_fingerprint};
pub use status::{WATCHED, is_status, status_menu, status_paths};
pub use unit::Unit;
pub use value::{BadValue, loose};
pub use version::Version;

use crate::base::text::{Name, Printable};
use crate::error::{Code, Error, suggest};

macro_rules! areas {
    ($($area:literal)*) => { &[$(include_str!(concat!("menus/", $area, ".yaml"))),*] };
}

const AREAS: &[&str] = areas! {
    "bridge" "ethernet" "interface" "iot" "ip" "ip-dhcp-dns" "ip-firewall" "ipv6" "ipv6-firewall"
    "packages" "queue" "routing" "system" "tool" "users" "wifi" "wifiwave2" "wireless"
};

struct Entry {
    yaml: &'static str,
    parsed: OnceLock<Option<Arc<Menu>>>,
}

static INDEX: LazyLock<BTreeMap<&str, Entry>> = LazyLock::new(|| {
    let entries = AREAS.iter().flat_map(|area| split_into_menus(area));
    entries
        .map(|(path, yaml)| {
            (
                path,
                Entry {
                    yaml,
                    parsed: OnceLock::new(),
                },
            )
        })
        .collect()
});

/// The path and the YAML of each menu in a data file. A menu starts at a line that starts with `/`.
fn split_into_menus(area: &str) -> Vec<(&str, &str)> {
    let mut starts = vec![0];
    starts.extend(bstr::ByteSlice::find_iter(area.as_bytes(), "\n/").map(|offset| offset + 1));
    starts.push(area.len());
    let blocks = starts
        .array_windows()
        .map(|[start, end]| &area[*start..*end]);
    blocks
        .filter(|block| block.starts_with('/'))
        .filter_map(|block| block.split_once(':'))
        .collect()
}

/// Whether `yaml` has `word` as a whole word, in whatever style it is written. Parsing every menu would slow each run
/// down, so this picks the few that are worth parsing. It may say yes in vain, but never says no wrongly.
fn mentions(yaml: &str, word: &str) -> bool {
    let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '/' || c == '-';
    yaml.match_indices(word)
        .any(|(offset, _)| !yaml[offset + word.len()..].starts_with(goes_on))
}

pub fn menu(path: &str) -> Option<&'static Arc<Menu>> {
    let entry = INDEX.get(path)?;
    entry
        .parsed
        .get_or_init(|| Menu::parse(path, entry.yaml).ok().map(Arc::new))
        .as_ref()
}

/// Parses these menus on another thread, for a caller that is about to wait for a router. Only the first call counts.
pub fn parse_ahead(paths: &'static [&'static str]) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        // Without the thread, each is parsed when it is first asked for.
        let _ = std::thread::Builder::new().spawn(move || {
            for path in paths {
                menu(path);
            }
        });
    });
}

/// Every path, sorted, without parsing anything.
pub fn paths() -> impl Iterator<Item = &'static str> {
    INDEX.keys().copied()
}

pub fn menus() -> impl Iterator<Item = &'static Arc<Menu>> {
    paths().filter_map(menu)
}

/// The menus that `import` reads and `own` can own, sorted. The others hold what a state cannot make again, such as
/// files, or show the rows of other menus, or have rows that nothing names.
pub fn configurable_paths() -> &'static [Name] {
    static PATHS: LazyLock<Vec<Name>> = LazyLock::new(|| {
        let mut paths = Vec::new();
        for (path, entry) in INDEX.iter() {
            let is_doubtful = ["fixed", "view", "not-imported"]
                .iter()
                .any(|word| mentions(entry.yaml, word));
            if !is_doubtful || menu(path).is_some_and(|menu| is_configurable(menu)) {
                paths.push(Name::from(*path));
            }
        }
        paths
    });
    &PATHS
}

fn is_configurable(menu: &Menu) -> bool {
    let is_unnameable =
        menu.kind == Kind::Fixed && (menu.key.is_empty() || menu.is(MenuTrait::Irreplaceable));
    !is_unnameable && !menu.is(MenuTrait::View) && !menu.is(MenuTrait::NotImported)
}

/// The menus whose YAML has `key`. Only those are parsed.
fn menus_with(key: &str) -> Vec<&'static Arc<Menu>> {
    INDEX
        .iter()
        .filter(|(_, entry)| mentions(entry.yaml, key))
        .filter_map(|(path, _)| menu(path))
        .collect()
}

/// The menu that RouterOS 6 had at `old_path`, if it has moved since.
pub fn moved_from(old_path: &str) -> Option<&'static Arc<Menu>> {
    static CHANGED: LazyLock<Vec<&Arc<Menu>>> = LazyLock::new(|| menus_with("routeros-6"));
    let was_there = |menu: &&Arc<Menu>| menu.routeros_6.path.as_deref() == Some(old_path);
    CHANGED.iter().copied().find(was_there)
}

/// Whether `name` looks like the factory name of a port or a radio, such as `ether1` or `wlan2`.
pub fn is_factory_name(name: &str) -> bool {
    static HARDWARE: LazyLock<Vec<&Arc<Menu>>> = LazyLock::new(|| menus_with("factory-names"));
    name.ends_with(|c: char| c.is_ascii_digit())
        && HARDWARE.iter().any(|menu| menu.has_factory_prefix(name))
}

impl Target {
    /// The menus through which its rows can be renamed: an interface is in `/interface` too.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let is_interface = menu(&self.menu).is_some_and(|menu| menu.is(MenuTrait::Interface));
        std::iter::once(self.menu.as_str()).chain(is_interface.then_some(INTERFACES))
    }
}

/// The menu of the interfaces that `/interface` shows with this `type`.
pub fn interface_menu(kind: &str) -> Option<&'static Arc<Menu>> {
    for (path, entry) in INDEX.iter() {
        if entry.yaml.contains("listed-as")
            && mentions(entry.yaml, kind)
            && let Some(menu) = menu(path)
            && menu.listed_as.as_deref() == Some(kind)
        {
            return Some(menu);
        }
    }
    menu(&format!(
        "{INTERFACES}/{}",
        kind.trim_end_matches("-tunnel")
    ))
}

/// `elsewhere` says where the menus are listed, for a path that is close to none.
pub fn unknown_menu(path: &str, elsewhere: &str) -> Error {
    let remedy = if is_status(path) {
        "It only reports. `mikromcp get` prints it, and a check can look at it.".into()
    } else {
        suggest(path, paths(), format!("`{elsewhere}` lists the menus."))
    };
    Error::new(
        Code::UnknownMenu,
        format!("there is no configurable menu {}", Printable(path)),
        remedy,
    )
    .with("menu", path)
}

/// The menus with a hard reference that a row of `referent` could satisfy.
pub fn referrers(referent: &Menu) -> Vec<&'static Arc<Menu>> {
    let mut found = Vec::new();
    for (path, entry) in INDEX.iter() {
        if referent
            .answers_to()
            .any(|target| mentions(entry.yaml, target))
            && let Some(menu) = menu(path)
            && menu.fields.values().any(|field| field.links_to(referent))
        {
            found.push(menu);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_menu_parses_and_names_only_what_exists() {
        assert!(INDEX.len() >= 463);
        for (path, entry) in INDEX.iter() {
            let parsed =
                Menu::parse(path, entry.yaml).unwrap_or_else(|error| panic!("{path}: {error}"));
            for name in parsed
                .key
                .iter()
                .chain(parsed.unique.iter().flat_map(|unique| &unique.fields))
            {
                assert!(
                    parsed.field(name).is_some() || parsed.state.contains(name),
                    "{path} {name}"
                );
            }
        }
    }

    #[test]
    fn keys_that_name_fields_name_those_of_their_menu() {
        for menu in menus() {
            let kept = menu.keeps_one.iter().flat_map(|rule| rule.with.keys());
            let renamed = menu.routeros_6.renamed.values();
            for name in menu.inherits_from.iter().chain(kept).chain(renamed) {
                assert!(menu.field(name).is_some(), "{} {name}", menu.path);
            }
            assert!(menu.late_stock <= menu.stock.len(), "{}", menu.path);
        }
    }

    #[test]
    fn menus_are_found_by_what_they_say_of_themselves() {
        assert_eq!(moved_from("/ip/route/rule").unwrap().path, "/routing/rule");
        assert!(moved_from("/ip/route").is_none());
        for name in [
            "ether1",
            "sfp-sfpplus2",
            "wlan1",
            "wifi2",
            "lte1",
            "pwr-line1",
        ] {
            assert!(is_factory_name(name), "{name}");
        }
        assert!(!is_factory_name("ether-wan") && !is_factory_name("bridge1"));
        assert_eq!(status_menu("/log").unwrap().kind, Kind::Fixed);
        assert!(status_paths().all(|path| menu(path).is_none()));
    }

    #[test]
    fn line_ends_and_blank_lines_do_not_change_the_catalog() {
        let parsed = |area: &str| -> Vec<String> {
            let menus = split_into_menus(area).into_iter();
            menus
                .map(|(path, yaml)| format!("{:?}", Menu::parse(path, yaml).unwrap()))
                .collect()
        };
        for area in AREAS {
            let unix = area.replace("\r\n", "\n");
            let whole: BTreeMap<String, serde::de::IgnoredAny> =
                serde_yaml::from_str(&unix).unwrap();
            let menus = parsed(&unix);
            assert_eq!(menus.len(), whole.len());
            assert!(parsed(&unix.replace('\n', "\r\n")) == menus);
            assert!(
                parsed(
                    &unix
                        .replace("\n\n", "\n")
                        .replace("  fields:", "\n  fields:")
                ) == menus
            );
        }
    }

    #[test]
    fn a_reference_is_found_in_any_style() {
        for yaml in [
            "refers: [/ip/pool]",
            "refers: [ /ip/pool ]",
            "refers: ['/ip/pool']",
            "refers:\r\n- /ip/pool\r\n",
        ] {
            assert!(mentions(yaml, "/ip/pool"), "{yaml}");
        }
        assert!(!mentions("refers: [/ip/pool/used]", "/ip/pool"));
        for referent in menus() {
            let linked =
                menus().filter(|menu| menu.fields.values().any(|field| field.links_to(referent)));
            assert_eq!(
                referrers(referent).len(),
                linked.count(),
                "{}",
                referent.path
            );
        }
    }

    #[test]
    fn only_a_field_that_says_so_refuses_ipv4() {
        for menu in menus().filter(|menu| !menu.path.contains('6')) {
            let strict = menu
                .fields
                .values()
                .find(|field| field.family == Some(6) && !field.name.contains('6'));
            assert_eq!(strict.map(|field| &field.name), None, "{}", menu.path);
        }
    }

    #[test]
    fn an_interface_leads_back_to_its_menu() {
        for own in menus()
            .filter(|menu| menu.is(MenuTrait::Interface) && menu.path.matches('/').count() == 2)
        {
            assert_eq!(
                interface_menu(own.interface_type()).map(|menu| &menu.path),
                Some(&own.path)
            );
        }
        assert_eq!(
            interface_menu("ipip-tunnel").unwrap().path,
            "/interface/ipip"
        );
    }

    #[test]
    fn referrers_are_found_through_the_shared_interface_names() {
        let paths = |path| {
            referrers(menu(path).unwrap())
                .iter()
                .map(|menu| menu.path.as_str())
                .collect::<Vec<_>>()
        };
        assert!(paths("/interface/vlan").contains(&"/ip/address"));
        assert!(paths("/ip/pool").contains(&"/ip/dhcp-server"));
        assert!(paths("/ip/firewall/address-list").is_empty());
    }
}
