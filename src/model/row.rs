//! Rows, and the four things that can be done to one.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::text::{Name, Text};
use crate::catalog::{self, Menu, Trait};

/// The address list that holds the lock.
pub const LOCK_LIST: &str = "mikromcp-lock";

/// The name of the guard's scheduler entry, or of the address list that stands in for it.
pub const GUARD_NAME: &str = "mikromcp-guard";

/// What a secret reads as without the `sensitive` policy.
pub const MASK: &str = "*****";

/// A row's `.id`, such as `*1A`. Valid for one run only.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(pub u64);

impl Id {
    /// Stands in for the id that a settings record, or any reply without `.id`, lacks.
    pub(crate) const NONE: Self = Self(1 << 40);

    /// A placeholder for a row that a plan will create. Real ids have 32 bits.
    pub(crate) fn planned(number: usize) -> Self {
        Self(Self::NONE.0 + 1 + number as u64)
    }

    pub(crate) fn is_planned(self) -> bool {
        self > Self::NONE
    }

    /// Reads an id as the router writes it, such as `*1A`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let digits = std::str::from_utf8(text.strip_prefix(b"*")?).ok()?;
        u32::from_str_radix(digits, 16)
            .ok()
            .map(|number| Self(number.into()))
    }
}

impl catalog::Field {
    /// Whether `text` shows the id of a row that has been removed, such as `*1A`, in place of a name.
    pub fn has_dead_link(&self, text: &Text) -> bool {
        !self.names_nothing(text) && self.names(text).any(|name| Id::parse(name).is_some())
    }

    /// Some menus show a reference that was never set as `*0`. Where it narrows a row, that cannot be assumed.
    /// A few others have `*FFFFFFFF` as their default.
    pub fn names_nothing(&self, text: &Text) -> bool {
        let is_needed = [
            catalog::Trait::Restricts,
            catalog::Trait::Required,
            catalog::Trait::Expected,
        ]
        .iter()
        .any(|needed| self.is(*needed));
        let is_default = self.default.as_deref() == Some("*FFFFFFFF") && text == "*FFFFFFFF";
        is_default || (text == "*0" && !self.refers.is_empty() && !is_needed)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "*{:X}", self.0)
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Id> for Text {
    fn from(id: Id) -> Self {
        id.to_string().into()
    }
}

/// Named values in the order given. A row has few, so a search beats a map.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fields(Vec<(Name, Text)>);

impl Fields {
    /// The value of a field, if the row has it.
    pub fn get(&self, name: &str) -> Option<&Text> {
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, text)| text)
    }

    /// The value as a string; empty if it is absent or not UTF-8.
    pub fn str(&self, name: &str) -> &str {
        self.get(name).and_then(Text::as_str).unwrap_or_default()
    }

    /// Whether the field is there and not empty.
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some_and(|text| !text.is_empty())
    }

    /// Whether a field is `true` or `yes`.
    pub fn is_true(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|text| text == "true" || text == "yes")
    }

    /// Whether a flag such as `blackhole` is set, which RouterOS may show as an empty field.
    pub(crate) fn has_flag(&self, name: &str) -> bool {
        self.get(name)
            .is_some_and(|flag| flag != "false" && flag != "no")
    }

    pub(crate) fn is_enabled(&self) -> bool {
        !self.is_true("disabled")
    }

    /// Gives a field a value, in place of any that it had.
    pub fn set(&mut self, name: impl Into<Name>, text: impl Into<Text>) {
        let (name, text) = (name.into(), text.into());
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, value)) => *value = text,
            None => self.0.push((name, text)),
        }
    }

    /// Takes a field out, and returns its value.
    pub fn remove(&mut self, name: &str) -> Option<Text> {
        let at = self.0.iter().position(|(known, _)| known == name)?;
        Some(self.0.remove(at).1)
    }

    /// Keeps the fields for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &Text) -> bool) {
        self.0.retain(|(name, text)| keep(name, text));
    }

    /// The names and values.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Text)> {
        self.0.iter().map(|(name, text)| (name, text))
    }

    /// How many fields there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no fields.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The meaning of a field, where an absent one means its default.
    pub(crate) fn canonical(&self, menu: &Menu, name: &str) -> Text {
        if let Some(field) = menu.field(name) {
            return match self.get(name).or_else(|| self.reported(field)) {
                Some(text) => self.meaning(menu, field, text),
                None => field.canonical_default(),
            };
        }
        match self.get(name) {
            Some(text) => menu.canonical(name, text),
            None => self
                .computed(menu, name)
                .unwrap_or_else(|| menu.canonical_or_default(name, None)),
        }
    }

    /// The fingerprint of an SSH key, for a row that does not show one. A declared row has the key
    /// itself. On an older release, someone may have put the fingerprint into the comment.
    pub(crate) fn computed(&self, menu: &Menu, name: &str) -> Option<Text> {
        match self.get(&menu.source_of(name)?.name) {
            Some(key) => catalog::ssh_fingerprint(key),
            None => catalog::fingerprint_in_comment(self.str("comment")),
        }
    }

    /// Whether the row has the write-only value from which the router computes the field `name`.
    pub(crate) fn implies(&self, menu: &Menu, name: &str) -> bool {
        menu.source_of(name)
            .is_some_and(|source| self.has(&source.name))
    }

    /// The writable fields that say more than their absence would.
    pub(crate) fn settings<'a>(
        &'a self,
        menu: &'a Menu,
    ) -> impl Iterator<Item = (&'a Name, &'a Text)> {
        self.iter().filter(|(name, text)| {
            menu.field(name)
                .is_some_and(|field| !field.is(Trait::Ticking) && !field.is_as_absent(text))
        })
    }

    /// A row that belongs to the router: it can be neither changed nor removed.
    pub(crate) fn is_routers_own(&self) -> bool {
        self.is_true("dynamic") || self.is_true("builtin")
    }

    /// A dynamic row that someone added with a countdown, as opposed to one that the router made.
    pub(crate) fn expires(&self, menu: &Menu) -> bool {
        self.iter()
            .any(|(name, text)| !text.is_empty() && menu.field_is(name, Trait::Countdown))
    }

    /// A row that came with the router: it can be changed, but is never pruned.
    pub(crate) fn is_stock(&self, menu: &Menu) -> bool {
        let is_listed = || {
            menu.stock
                .iter()
                .filter_map(|stock| stock.first())
                .any(|(name, value)| name == "name" && self.str(name) == value)
        };
        !menu.takes_new_rows() || self.is_true("default") || self.has("default-name") || is_listed()
    }

    /// A row of our lock or our guard. Plan, prune and import pass over it, so any other name must be the user's,
    /// even `mikromcp-backup`.
    pub fn is_temporary(&self) -> bool {
        let is_listed = [LOCK_LIST, GUARD_NAME].contains(&self.str("list"))
            && self.has("address")
            && !self.str("address").contains(':');
        is_listed
            || (self.str("name") == GUARD_NAME && self.get("on-event").is_some())
            || (self.is_guard_part() && self.get("source").is_some())
    }

    /// Whether it is named like the scripts that hold a long guard: `mikromcp-guard-1` and so on.
    pub(crate) fn is_guard_part(&self) -> bool {
        let suffix = self.str("name").strip_prefix(GUARD_NAME);
        let number = suffix.and_then(|suffix| suffix.strip_prefix('-'));
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    }
}

/// Later values of one name are kept too: use [`Fields::set`] where names can repeat.
impl<N: Into<Name>, T: Into<Text>> FromIterator<(N, T)> for Fields {
    fn from_iter<I: IntoIterator<Item = (N, T)>>(pairs: I) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, text)| (name.into(), text.into()))
                .collect(),
        )
    }
}

impl<N: Into<Name>, T: Into<Text>, const COUNT: usize> From<[(N, T); COUNT]> for Fields {
    fn from(pairs: [(N, T); COUNT]) -> Self {
        pairs.into_iter().collect()
    }
}

impl IntoIterator for Fields {
    type Item = (Name, Text);
    type IntoIter = std::vec::IntoIter<(Name, Text)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(indexmap::IndexMap::<Name, Text>::deserialize(deserializer)?
            .into_iter()
            .collect())
    }
}

/// One row of a menu.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Its `.id`.
    pub id: Id,
    /// Without `.id`.
    pub fields: Fields,
}

/// One write to one row, with values spelled as they are sent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Op {
    /// `before: None` appends.
    Add {
        fields: Fields,
        before: Option<Id>,
    },
    Set {
        id: Id,
        fields: Fields,
        unset: Vec<Name>,
    },
    /// `before: None` moves it to the end of the table.
    Move {
        id: Id,
        before: Option<Id>,
    },
    Remove {
        id: Id,
    },
}
