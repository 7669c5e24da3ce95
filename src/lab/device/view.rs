//! How a stored row reads back: with defaults and state, without what RouterOS hides.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use ipnet::IpNet;
use serde::Deserialize;

use super::Device;
use super::odd_habits::{self, OddHabit};
use crate::base::text::{Name, Text};
use crate::base::wireguard;
use crate::catalog::completion::{DOCKER_HUB, Image};
use crate::catalog::{Field, INTERFACES, Menu, MenuTrait, Trait, Type, Version, scalar};
use crate::lab::caller::Caller;
use crate::model::{Fields, Id, MASK, Row};

/// How a menu reads back beyond what the catalog says. `habits.yaml` describes the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Habits {
    shows: IndexMap<Name, String>,
    only_if_written: Vec<Name>,
    omits: IndexMap<Name, String>,
}

/// By menu. Under `state`, what any menu shows for a read-only field of that name.
static HABITS: LazyLock<HashMap<Name, Habits>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("../data/habits.yaml")).unwrap_or_default());

/// Read-only fields that follow from the rest of the router. See [`View::worked_out`].
const WORKED_OUT: [&str; 13] = [
    "expired",
    "expires-after",
    "fingerprint",
    "repo",
    "tag",
    "running",
    "slave",
    "actual-interface",
    "public-key",
    "static",
    "active",
    "inactive",
    "immediate-gw",
];

/// One menu as one caller reads it.
pub struct View<'a> {
    device: &'a Device,
    menu: &'a Menu,
    habits: Option<&'static Habits>,
    /// Read-only fields that follow the live state, by row.
    live: Option<&'a HashMap<Id, Fields>>,
    /// What a row that lacks the field shows.
    usual: Fields,
    worked_out: Vec<&'static str>,
    hidden: Vec<&'a str>,
    masked: Vec<&'a str>,
    odd_habits: Vec<(&'a Field, OddHabit)>,
    /// Each enslaved interface and its master.
    masters: HashMap<&'a [u8], &'a Text>,
    /// The connected networks and their interfaces.
    networks: Vec<(IpNet, &'a Text)>,
    is_route: bool,
    has_profiles: bool,
}

impl<'a> View<'a> {
    pub fn new(device: &'a Device, menu: &'a Menu, caller: &Caller) -> Self {
        let habits = HABITS.get(&menu.path);
        let mut usual = usual_values(menu, habits, device.version());
        for (name, text) in device.readings(&menu.path) {
            usual.set(name, text);
        }
        let having = |wanted| {
            menu.fields
                .values()
                .filter(move |field| field.is(wanted))
                .map(|field| field.name.as_str())
        };
        let worked_out: Vec<_> = WORKED_OUT
            .into_iter()
            .filter(|name| menu.state.iter().any(|has| has == name))
            .collect();
        let is_route = menu.path == "/ip/route" || menu.path == "/ipv6/route";
        let needs_masters =
            worked_out.contains(&"slave") || worked_out.contains(&"actual-interface");
        Self {
            device,
            menu,
            habits,
            live: device.live.shown.get(menu.path.as_str()),
            usual,
            worked_out,
            hidden: never_shown(menu, device.version()),
            masked: if caller.need("sensitive").is_ok() {
                Vec::new()
            } else {
                having(Trait::Secret).collect()
            },
            odd_habits: match device.options.odd_habits {
                Some(seed) => odd_habits::draw(menu, seed),
                None => Vec::new(),
            },
            masters: if needs_masters {
                device.masters()
            } else {
                HashMap::default()
            },
            networks: if is_route {
                connected_networks(device)
            } else {
                Vec::new()
            },
            is_route,
            has_profiles: !menu.profile_fields().is_empty(),
        }
    }

    pub fn whole(&self, row: &Row) -> Fields {
        let stored = row.fields.iter().map(|(name, _)| name.as_str());
        let worked_out = self
            .worked_out
            .iter()
            .copied()
            .filter(|name| self.usual.get(name).is_none());
        let mut inherited = self.inherited(row);
        inherited.retain(|name, _| self.usual.get(name).is_none());
        let live = self.live_fields(row).into_iter().flat_map(Fields::iter);
        let live = live.filter(|(name, _)| {
            self.usual.get(name).is_none() && !self.worked_out.contains(&name.as_str())
        });
        let others = self
            .usual
            .iter()
            .chain(inherited.iter())
            .chain(live)
            .map(|(name, _)| name.as_str())
            .chain(worked_out);
        let names = [".id"]
            .into_iter()
            .chain(stored)
            .chain(others.filter(|name| row.fields.get(name).is_none()));
        names
            .filter_map(|name| Some((name, self.value(row, name)?)))
            .collect()
    }

    pub fn value(&self, row: &Row, name: &str) -> Option<Text> {
        if name == ".id" {
            return (row.id != Id::NONE).then(|| row.id.into());
        }
        if self.hides(&row.fields, name) {
            return None;
        }
        let text = match row.fields.get(name) {
            Some(text) if name == "timeout" => self
                .device
                .time_left(&self.menu.path, row.id)
                .unwrap_or(text.clone()),
            Some(text) => text.clone(),
            // A disabled route shows none of its defaults, nor even `dynamic`.
            None if self.is_route
                && !row.fields.is_enabled()
                && !matches!(name, "dst-address" | "static") =>
            {
                return None;
            }
            None if let Some(text) = self.live_fields(row).and_then(|live| live.get(name)) => {
                text.clone()
            }
            None if self.worked_out.contains(&name)
                && let Some(text) = self.worked_out(&row.fields, name) =>
            {
                text
            }
            None if let Some(text) = self.inherited(row).remove(name) => text,
            None => self.usual.get(name)?.clone(),
        };
        if self.omits(name, &text) {
            return None;
        }
        let text = match self.odd_habit(&row.fields, name) {
            Some((field, habit)) => habit.shown(field, text)?,
            None => text,
        };
        Some(if self.masked.contains(&name) && !text.is_empty() {
            MASK.into()
        } else {
            text
        })
    }

    fn live_fields(&self, row: &Row) -> Option<&'a Fields> {
        self.live?.get(&row.id)
    }

    /// Whether the row keeps this field to itself, whatever its value.
    fn hides(&self, row: &Fields, name: &str) -> bool {
        self.hidden.contains(&name)
            || name.starts_with('$')
            || matches!(self.odd_habit(row, name), Some((_, OddHabit::Hides)))
            || self
                .menu
                .field(name)
                .is_some_and(|field| row.hider_of(self.menu, field).is_some())
    }

    /// The lock, the guard and the router's own rows read back plainly.
    fn odd_habit(&self, row: &Fields, name: &str) -> Option<(&'a Field, OddHabit)> {
        let found = self
            .odd_habits
            .iter()
            .find(|(field, _)| field.name == name)?;
        (!row.is_temporary() && !row.is_routers_own()).then_some(*found)
    }

    /// Whether this is a value that rows leave out.
    fn omits(&self, name: &str, text: &Text) -> bool {
        if let Some(field) = self.menu.field(name) {
            return field.is(Trait::HiddenDefault) && field.is_as_absent(text);
        }
        self.habits
            .and_then(|habits| habits.omits.get(name))
            .is_some_and(|omitted| text == omitted.as_str())
    }

    /// A container's image with its registry and tag, if this release reports it as `name`.
    fn image(&self, row: &Fields, name: &str) -> Option<Text> {
        const HAS_REPO: Version = Version::new(7, 18);
        let has_repo = self.device.version() >= HAS_REPO && self.hidden.contains(&"remote-image");
        if (name == "repo") != has_repo {
            return None;
        }
        let written = row.get("remote-image")?.lossy();
        let image = Image::parse(&written);
        let registry = image.registry.unwrap_or(DOCKER_HUB);
        Some(format!("{registry}/{}", image.tagged_name()).into())
    }

    /// A row shows the values of its profiles as if they were its own.
    fn inherited(&self, row: &Row) -> Fields {
        if self.has_profiles {
            self.device.model.inherited(self.menu, &row.fields)
        } else {
            Fields::default()
        }
    }

    /// As a script sees it, where a flag or a switch that replies leave out is still true or false.
    pub fn value_in_script(&self, row: &Row, name: &str) -> Option<Text> {
        let shown = self.value(row, name);
        match self.menu.field(name) {
            Some(field) if field.kind == Type::Flag => Some(shown.is_some().to_string().into()),
            Some(field) if shown.is_none() && !self.hides(&row.fields, name) => {
                field.read_back(&field.default.as_deref()?.into()).ok()
            }
            _ => shown,
        }
    }

    fn worked_out(&self, row: &Fields, name: &str) -> Option<Text> {
        let is_interface = self.menu.path == INTERFACES || self.menu.is(MenuTrait::Interface);
        let interface = row.get(if is_interface { "name" } else { "interface" });
        let master = || self.masters.get(interface?.as_bytes()).copied();
        let is_active = || row.get("blackhole").is_some() || self.next_hop(row).is_some();
        let truth = match name {
            "fingerprint" => return row.computed(self.menu, name),
            "repo" | "tag" => return self.image(row, name),
            "running" if is_interface => {
                row.is_enabled() && !interface.is_some_and(|it| self.device.live.down.contains(it))
            }
            "running" => row.is_enabled(),
            "slave" if is_interface => master().map(|_| true)?,
            "slave" => master().is_some(),
            "actual-interface" => return master().or(interface).cloned(),
            "public-key" => {
                return wireguard::public_key(row.get("private-key")?.as_bytes()).map(Text::from);
            }
            "expired" | "expires-after" => return self.device.validity(row, name),
            _ if !self.is_route => return None,
            "static" => (!row.is_true("dynamic")).then_some(true)?,
            "active" => is_active().then_some(true)?,
            "inactive" => !is_active(),
            _ => return Some(self.next_hop(row).unwrap_or_default()),
        };
        Some(truth.to_string().into())
    }

    fn next_hop(&self, route: &Fields) -> Option<Text> {
        let gateway = route.get("gateway")?;
        let Ok(address) = gateway.lossy().parse::<std::net::IpAddr>() else {
            let interface = gateway.as_bytes().rsplit(|byte| *byte == b'%').next()?;
            return self
                .device
                .is_running(&interface.into())
                .then(|| gateway.clone());
        };
        let (_, interface) = self
            .networks
            .iter()
            .find(|(network, _)| network.contains(&address))?;
        Some(
            [gateway.as_bytes(), interface.as_bytes()]
                .join(&b'%')
                .into(),
        )
    }
}

/// The writable fields that no row of `menu` shows in this release.
fn never_shown(menu: &Menu, version: Version) -> Vec<&str> {
    let mut names = Vec::new();
    for field in menu.fields.values() {
        if field.is(Trait::WriteOnly) || field.shown_since.is_some_and(|since| version < since) {
            names.push(field.name.as_str());
        }
    }
    names
}

/// What a row of `menu` shows for the fields that it lacks.
fn usual_values(menu: &Menu, habits: Option<&Habits>, version: Version) -> Fields {
    let mut usual = Fields::default();
    for field in menu.fields.values() {
        let Some(default) = field.default.as_deref().map(Text::from) else {
            continue;
        };
        let is_shown = is_current(menu, field, version)
            && !field.is(Trait::Varies)
            && (!field.is(Trait::Optional) || field.is(Trait::Confirmed))
            && !habits.is_some_and(|habits| habits.only_if_written.contains(&field.name));
        if is_shown {
            usual.set(
                field.name.clone(),
                field.read_back(&default).unwrap_or(default),
            );
        }
    }
    let state = HABITS
        .get("state")
        .into_iter()
        .flat_map(|state| &state.shows);
    let own = habits.into_iter().flat_map(|habits| &habits.shows);
    for (name, text) in state
        .filter(|(name, _)| menu.state.contains(name))
        .chain(own)
    {
        if menu
            .field(name)
            .is_none_or(|field| is_current(menu, field, version))
        {
            usual.set(name.clone(), text.as_str());
        }
    }
    usual
}

/// Whether this release has the field, and not yet the one that replaces it.
fn is_current(menu: &Menu, field: &Field, version: Version) -> bool {
    let successor = field.becomes.as_ref().and_then(|name| menu.field(name));
    field.exists_in(version) && !successor.is_some_and(|new| new.exists_in(version))
}

fn connected_networks(device: &Device) -> Vec<(IpNet, &Text)> {
    let disabled = device
        .rows(INTERFACES)
        .filter(|row| !row.fields.is_enabled());
    let mut down: HashSet<&Text> = disabled.filter_map(|row| row.fields.get("name")).collect();
    down.extend(&device.live.down);
    let addresses = device
        .rows("/ip/address")
        .chain(device.rows("/ipv6/address"))
        .map(|row| &row.fields);
    addresses
        .filter(|row| row.is_enabled())
        .filter_map(|row| Some((scalar::prefix(row.str("address"))?, row.get("interface")?)))
        .filter(|(_, interface)| !down.contains(interface))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn habits_name_only_what_the_catalog_has() {
        assert!(HABITS.contains_key("state"));
        for (path, habits) in HABITS.iter().filter(|(path, _)| *path != "state") {
            let menu = crate::catalog::menu(path).unwrap();
            for name in habits
                .shows
                .keys()
                .chain(&habits.only_if_written)
                .chain(habits.omits.keys())
            {
                assert!(
                    menu.field(name).is_some() || menu.state.contains(name),
                    "{path} {name}"
                );
            }
        }
    }
}
