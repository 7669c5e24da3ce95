//! One menu: its kind, what identifies a row, and what RouterOS refuses in it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Evidence, FINGERPRINT, Field, INTERFACES, ShownAs, Trait, Type};
use crate::base::text::{Name, Text};

/// How a menu holds its rows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A list whose order means nothing.
    #[default]
    List,
    /// A list whose order matters.
    Ordered,
    /// Rows exist by themselves and can only be changed.
    Fixed,
    /// One record with no id.
    Settings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MenuTrait {
    /// Its rows are interfaces, and also appear in `/interface`.
    Interface,
    /// RouterOS makes an interface under the name of each of its rows, as it does for a VRF.
    MakesInterface,
    /// Its rows are scripts with a `policy`. Only a user that has all of those policies may write one.
    HasPolicies,
    /// Only some boards have it.
    Hardware,
    /// Takes `move`, though the order means nothing.
    Movable,
    /// A removed row holds something that adding it again does not bring back.
    Irreplaceable,
    /// RouterOS refuses to remove a row that another one refers to.
    KeptWhileUsed,
    /// Its stock rows can be removed.
    StockRemovable,
    /// Its stock rows do not say `default`.
    StockUnmarked,
    /// Its dynamic rows can be removed.
    DynamicRemovable,
    /// A write may make the clock jump, and the guard's timer with it.
    SetsClock,
    /// No write to it can cut a connection to the router. A write to any other menu is judged, or else guarded.
    Harmless,
    /// It holds files, keys or discovered devices, which a state cannot recreate. An import does not read it.
    NotImported,
    /// It shows rows that other menus own.
    View,
    /// Its dynamic rows can number a million, so only those that hold an address of ours are read.
    Bulky,
    /// Its rows are named credentials. Another name is another account, so a rename is never guessed.
    Accounts,
    /// Its interfaces need no IP connection to carry them. Those of any other menu are tunnels.
    LocalLink,
    /// Not in the catalog: known only from the router's own description.
    Inspected,
}

/// Fields whose values no two rows may share. A row that lacks them claims nothing.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Unique {
    pub fields: Vec<Name>,
    /// Disabled rows are exempt.
    pub enabled: bool,
    /// Each number of the first field counts by itself.
    pub each: bool,
    /// A value of the last field that clashes with every other.
    pub wildcard: Option<Name>,
    /// RouterOS's words, where recorded. `{name}` is the row's name.
    pub says: Option<String>,
    /// Inferred, never measured.
    pub guessed: bool,
}

/// A rule over several fields of one row.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Check {
    /// Applies only to rows with these values.
    pub when: IndexMap<Name, Name>,
    /// Applies only to rows with one of these fields.
    pub given: Vec<Name>,
    pub one_of: Vec<Name>,
    pub not_both: Vec<Name>,
    pub needs: IndexMap<Name, Vec<Name>>,
    /// RouterOS's words, where recorded.
    pub says: Option<String>,
}

/// RouterOS refuses to remove the last enabled row that has these values.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeepsOne {
    pub with: IndexMap<Name, Name>,
    /// RouterOS's words.
    pub says: String,
}

/// What was different about a menu, up to and including the series `until`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct EarlierMenu {
    pub until: super::Version,
    pub kind: Option<Kind>,
    /// It needed no package.
    #[serde(default)]
    pub built_in: bool,
    /// Traits that it did not have.
    #[serde(default)]
    pub is_not: Vec<MenuTrait>,
    /// Each field of a row, and the setting that said its opposite: `disabled: enabled`.
    #[serde(default)]
    pub opposites: IndexMap<Name, Name>,
    pub evidence: super::Evidence,
}

/// How a menu was different in RouterOS 6, for reading exports of that release.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct RouterOs6 {
    /// Where it was, if it has moved.
    pub path: Option<Name>,
    /// It had the same path with another meaning, so nothing can be taken over.
    pub differs: bool,
    /// Each old field and its new name. Several old fields can make up one list.
    pub renamed: IndexMap<Name, Name>,
    /// Its rows were added disabled.
    pub started_disabled: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Menu {
    #[serde(skip)]
    pub path: Name,
    pub kind: Kind,
    /// `None` for the base system.
    pub package: Option<Name>,
    pub since: Option<super::Version>,
    /// What it was in earlier releases, newest first.
    pub formerly: Vec<EarlierMenu>,
    /// The last series that has it.
    pub until: Option<super::Version>,
    /// How well its habits are known.
    pub evidence: Option<Evidence>,
    #[serde(rename = "is")]
    pub traits: Vec<MenuTrait>,
    /// The feature of `/system/device-mode` that its rows need.
    pub device_mode: Option<Name>,
    /// The `type` of its rows in `/interface`, if that is not the last word of its path.
    pub listed_as: Option<Name>,
    /// A row's natural identity. Empty for rules.
    pub key: Vec<Name>,
    /// Tried when `key` finds nothing. The first field must be declared; the others count if they are.
    pub other_keys: Vec<Vec<Name>>,
    /// The field that splits the rows into independent sets: a chain, or an address list.
    pub group: Option<Name>,
    pub unique: Vec<Unique>,
    pub checks: Vec<Check>,
    /// The rows of a blank router, in table order. The first field of each identifies it.
    pub stock: Vec<IndexMap<Name, String>>,
    /// How many of the last stock rows RouterOS numbers after the user's own.
    pub late_stock: usize,
    /// How the names of its rows start when they come with the board: `ether` for `ether1`.
    pub factory_names: Vec<Name>,
    /// The fields that name a profile or a template, from which a row inherits any other field.
    pub inherits_from: Vec<Name>,
    pub keeps_one: Option<KeepsOne>,
    #[serde(rename = "routeros-6")]
    pub routeros_6: RouterOs6,
    /// Read-only fields.
    pub state: Vec<Name>,
    /// Writable fields.
    pub fields: IndexMap<Name, Field, foldhash::fast::FixedState>,
}

impl Menu {
    pub(super) fn parse(path: &str, yaml: &str) -> Result<Self, serde_yaml::Error> {
        let mut menu: Self = serde_yaml::from_str(yaml)?;
        menu.path = path.into();
        for (name, field) in &mut menu.fields {
            field.name = name.clone();
        }
        Ok(menu)
    }

    /// A menu that the catalog lacks, with no fields yet.
    pub fn inspected(path: &str, kind: Kind) -> Self {
        Self {
            path: path.into(),
            kind,
            traits: vec![MenuTrait::Inspected],
            ..Self::default()
        }
    }

    /// Takes the router's word that `name` is writable here.
    pub fn learn_field(&mut self, name: &str) {
        let field = self
            .fields
            .entry(name.into())
            .or_insert_with(|| Field::unknown(name));
        field.since = None;
        field.until = None;
        field.is_lacking = false;
        field.traits.retain(|known| *known != Trait::Varies);
        if name == "name" && self.is(MenuTrait::Inspected) {
            self.key = vec![name.into()];
        }
        // The catalog cannot say so of a secret that it does not know.
        let has_named_secrets = self.key == ["name"] && self.has_secrets();
        if has_named_secrets && !self.is(MenuTrait::Interface) && !self.holds_accounts() {
            self.traits.push(MenuTrait::Accounts);
        }
    }

    pub fn is(&self, wanted: MenuTrait) -> bool {
        self.traits.contains(&wanted)
    }

    /// Whether this release has the menu.
    pub fn exists_in(&self, version: super::Version) -> bool {
        self.since.is_none_or(|since| version >= since)
            && self
                .until
                .is_none_or(|until| version.series() <= until.series())
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(name)
    }

    pub fn takes_new_rows(&self) -> bool {
        matches!(self.kind, Kind::List | Kind::Ordered)
    }

    /// Rows with no key, whose place and whole content are their identity.
    pub fn holds_rules(&self) -> bool {
        self.kind == Kind::Ordered && self.key.is_empty()
    }

    pub fn has_secrets(&self) -> bool {
        self.fields.values().any(|field| field.is(Trait::Secret))
    }

    /// The field that takes an SSH public key, in the menu that holds such keys.
    pub fn ssh_key(&self) -> Option<&Field> {
        self.fields
            .values()
            .find(|field| field.shown_as == Some(ShownAs::Fingerprint))
    }

    /// The write-only field from which the router computes the read-only field `name`.
    pub fn source_of(&self, name: &str) -> Option<&Field> {
        if name == FINGERPRINT {
            self.ssh_key()
        } else {
            None
        }
    }

    /// Rows where another name is another person.
    pub fn holds_accounts(&self) -> bool {
        self.is(MenuTrait::Accounts)
    }

    /// Rules that are divided into chains, as in the firewall.
    pub fn holds_chains(&self) -> bool {
        self.holds_rules() && self.group.is_some()
    }

    /// Whether a field of a firewall rule picks the packets, as against saying what to do with them.
    /// One that the catalog lacks is taken to, unless it is named like `new-ttl` or `to-ports`.
    pub fn narrows_packets(&self, name: &str) -> bool {
        if let Some(field) = self.field(name)
            && !field.is_learned
        {
            return field.is(Trait::Restricts);
        }
        let is_effect = ["new-", "to-", "sniff-"]
            .iter()
            .any(|prefix| name.starts_with(prefix));
        !is_effect && !name.starts_with('.') && !self.state.iter().any(|state| state == name)
    }

    /// The field that says which list a row is in, if this menu holds address lists.
    pub fn list_field(&self) -> Option<&Name> {
        if self.kind == Kind::List {
            self.group.as_ref()
        } else {
            None
        }
    }

    /// The `type` of its rows in `/interface`.
    pub fn interface_type(&self) -> &str {
        self.listed_as
            .as_deref()
            .or_else(|| self.path.rsplit('/').next())
            .unwrap_or_default()
    }

    /// Whether `name` starts as the factory names of its rows do.
    pub fn has_factory_prefix(&self, name: &str) -> bool {
        self.factory_names
            .iter()
            .any(|prefix| name.starts_with(prefix.as_str()))
    }

    /// The fields that can name a profile or a template from which a row inherits the field `name`.
    /// In `/interface/wifi`, `security.ft` can come from `configuration` or from `security`.
    pub fn profiles_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let own = name.split_once('.').map(|(profile, _)| profile);
        self.inherits_from.iter().map(Name::as_str).chain(own)
    }

    /// Whether it has this field, with this trait.
    pub fn field_is(&self, name: &str, wanted: Trait) -> bool {
        self.field(name).is_some_and(|field| field.is(wanted))
    }

    /// A read-only field that a declared row may carry to say which row it means.
    pub fn is_identity(&self, name: &str) -> bool {
        self.kind != Kind::Settings
            && self.field(name).is_none()
            && (matches!(name, "default-name" | "default")
                || self.key.iter().any(|key| key == name)
                || (name == "name" && self.kind == Kind::Fixed))
    }

    /// Whether it has this field at all, writable or not.
    pub fn knows(&self, name: &str) -> bool {
        self.field(name).is_some()
            || self.is_identity(name)
            || self.state.iter().any(|known| known == name)
    }

    /// Whether a declared row can have this field, on a router of this version if that is known.
    pub fn takes(&self, name: &str, version: Option<super::Version>) -> bool {
        self.field(name).map_or_else(
            || self.is_identity(name),
            |field| version.is_none_or(|version| field.exists_in(version)),
        )
    }

    /// The menus under whose path a reference can name a row of this one.
    pub fn answers_to(&self) -> impl Iterator<Item = &str> {
        let is_interface = self.is(MenuTrait::Interface) || self.is(MenuTrait::MakesInterface);
        std::iter::once(self.path.as_str()).chain(is_interface.then_some(INTERFACES))
    }

    /// The field `name`, and what earlier releases called it.
    pub fn names_of<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let mut names = vec![name];
        for field in self.fields.values() {
            if field.becomes.as_deref() == Some(name) {
                names.push(&field.name);
            }
        }
        names
    }

    /// `text` in a form that is equal for equal meanings, whether or not the field is known.
    pub fn canonical(&self, name: &str, text: &Text) -> Text {
        match self.field(name) {
            Some(field) => field.canonical(text),
            None if name == "default" || name == "dynamic" => super::value::loose(text),
            None if self.source_of(name).is_some() => super::shown::spell_fingerprint(text),
            None => text.clone(),
        }
    }

    /// As [`Menu::canonical`], where an absent field means its default, or else the empty text.
    pub fn canonical_or_default(&self, name: &str, text: Option<&Text>) -> Text {
        match (text, self.field(name)) {
            (Some(text), _) => self.canonical(name, text),
            (None, Some(field)) => field.canonical_default(),
            (None, None) => Text::default(),
        }
    }

    pub fn is_secret(&self, name: &str) -> bool {
        self.field(name).map_or_else(
            || crate::base::text::sounds_secret(name),
            |field| field.is(Trait::Secret),
        )
    }

    /// The fields that a new row gets unasked, and that only an unset takes away, with their values.
    pub fn presets(&self) -> impl Iterator<Item = (&Name, &str)> {
        self.fields
            .values()
            .filter_map(|field| Some((&field.name, field.preset.as_deref()?)))
    }

    /// Its fields that name a certificate.
    pub fn certificate_fields(&self) -> impl Iterator<Item = &Field> {
        let fields = self.fields.values();
        fields.filter(|field| field.refers_to(super::CERTIFICATES))
    }

    pub fn is_script(&self, name: &str) -> bool {
        self.field(name)
            .is_some_and(|field| field.kind == Type::Script)
    }
}

impl Field {
    /// Whether RouterOS stores this field as a link to a row of `menu`.
    pub fn links_to(&self, menu: &Menu) -> bool {
        !self.is(Trait::Soft)
            && self.refers.iter().any(|target| {
                target.field == "name" && menu.answers_to().any(|path| target.menu == path)
            })
    }
}
