//! One writable field: its type, its traits, and the rows that it can name.

use std::ops::Range;
use std::sync::OnceLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Evidence, Part, Unit, Version};
use crate::base::text::{Name, Text};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Type {
    /// Not known: taken as typed, and compared leniently.
    #[default]
    Any,
    Bool,
    /// Set by being present, with an empty value.
    Flag,
    Int,
    Hex,
    Decimal,
    IntRange,
    Duration,
    Rate,
    Bytes,
    Date,
    Time,
    Datetime,
    Ip,
    Prefix,
    /// An address, a prefix or `low-high`.
    IpRange,
    Hostname,
    Mac,
    Hexstring,
    Enum,
    String,
    Script,
    Ref,
    /// Several parts; see `syntax`.
    Composite,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trait {
    /// A comma list whose order counts.
    List,
    /// A comma list whose order does not.
    Set,
    /// Written `upload/download`.
    Pair,
    /// Takes a `!` before the whole value.
    Negatable,
    /// Takes a `!` before each item.
    NegatableItems,
    /// A device was seen to refuse a new row without it.
    Required,
    /// Other tools call it required; no device was asked.
    Expected,
    /// Can be absent, and is cleared with `!field`.
    Optional,
    Secret,
    /// A password that RouterOS shows to everyone and knows the row by, as an SNMP community's name is.
    Credential,
    /// Holds URLs, whose logins and tokens are secret.
    Url,
    /// Often holds secrets, though RouterOS does not hide it: scripts, files, container variables.
    Private,
    /// The text of a file, which `--show-scripts` shows.
    FileContents,
    /// A secret that is all that tells its row from another, such as one Wi-Fi passphrase among many.
    Distinguishing,
    WriteOnly,
    CreateOnly,
    /// The router makes up a value when none is given.
    Generated,
    /// Changes by itself, like the clock.
    Ticking,
    /// Makes its row dynamic, and runs down until the row goes.
    Countdown,
    /// Its type or its words are inferred, or depend on the hardware.
    Guessed,
    /// Its words are all that any release has had, so another word is an error even if it is no typo.
    Closed,
    /// Only some boards or releases have it.
    Varies,
    /// Its default was seen on a real device.
    Confirmed,
    /// A row leaves it out while it has its default, even if that was written.
    HiddenDefault,
    /// Does not change what a rule matches or does.
    Cosmetic,
    /// Its reference is plain text, which RouterOS neither checks nor keeps up to date.
    Soft,
    /// The factory sets its reference, and a dead link there does no harm.
    Incidental,
    /// Its reference cannot name a built-in row.
    NoBuiltin,
    /// Its reference may name its own row, even as that is added, as exports show for the master of a VRRP group.
    NamesItself,
    /// Reads back with every unnamed word negated, and `set` changes only the words it names.
    Completed,
    /// `set` keeps part of the old value, so only a new row is exact.
    Merged,
    /// Says what kind of row it is. When it changes, the router drops the fields of the old kind.
    Decisive,
    /// Puts other rows into force, so it is turned on last and off first.
    Switch,
    /// Narrows who or what its row applies to, so that an empty value means everyone: a matcher, a service's `address`.
    Restricts,
    /// Names the certificate that a server shows, which must therefore be signed and have its key.
    Served,
    /// Host bits are refused.
    Network,
    /// Host bits are dropped.
    Masked,
    /// The interfaces that it names can have no other master.
    Enslaves,
    /// Can stop the frames of an interface in a way that lock-out prediction does not follow, as `speed` can.
    Delicate,
}

/// What a field took up to and including the series `until`. Each key that is given replaces the field's own.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct EarlierField {
    pub until: Version,
    #[serde(rename = "type")]
    pub kind: Option<Type>,
    pub or: Option<Vec<Type>>,
    pub words: Option<Vec<Name>>,
    pub default: Option<String>,
    pub evidence: super::Evidence,
}

/// Where a reference looks: `/ip/pool`, or `/ip/firewall/filter:chain` for a field other than `name`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub struct Target {
    pub menu: Name,
    pub field: Name,
}

impl From<String> for Target {
    fn from(text: String) -> Self {
        let (menu, field) = text.split_once(':').unwrap_or((&text, "name"));
        Self {
            menu: menu.into(),
            field: field.into(),
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Field {
    #[serde(skip)]
    pub name: Name,
    #[serde(rename = "type")]
    pub kind: Type,
    /// Other types that it takes.
    pub or: Vec<Type>,
    /// An enum's members in the router's order; for other types, keywords that it also takes.
    pub words: Vec<Name>,
    /// Values that the router takes, and what it then shows: `0` and `unspecified`.
    pub aliases: IndexMap<Name, Name>,
    pub family: Option<u8>,
    pub range: Option<[Name; 2]>,
    pub max_length: Option<usize>,
    pub max_items: Option<usize>,
    /// What a bare number counts.
    pub unit: Option<Unit>,
    pub syntax: Option<String>,
    /// The types of a composite's parts.
    pub parts: Vec<Part>,
    /// Endings of a composite's parts that may be left out, and that the router then adds or drops.
    pub implied: Vec<Name>,
    /// What the router puts before a value that lacks it: the `/` of a path.
    pub implied_start: Option<Name>,
    /// The last part that the router adds to a value that has none, with its separator: `:latest`.
    pub implied_end: Option<Name>,
    /// The prefix length that a bare address gains, if not that of a single host.
    pub bare_length: Option<u8>,
    pub default: Option<String>,
    /// What a new row gets, for a field whose absence means "off" and so cannot mean its default.
    pub preset: Option<String>,
    /// The value that stands for "not set".
    pub clear: Option<String>,
    /// The value of a `credential` that every router comes with, and that is therefore no secret.
    pub well_known: Option<String>,
    pub refers: Vec<Target>,
    /// The value brings a name into being there.
    pub defines: Option<Target>,
    pub since: Option<Version>,
    /// The last series that has it.
    pub until: Option<Version>,
    /// Its type and words in earlier releases, newest first.
    pub formerly: Vec<EarlierField>,
    /// Its name in later releases.
    pub becomes: Option<Name>,
    /// How a write-only value can be seen on the router all the same.
    pub shown_as: Option<super::ShownAs>,
    /// How well its habits are known.
    pub evidence: Option<Evidence>,
    /// The read-only fields that report its value where a row does not show this one.
    pub shown_in: Vec<Name>,
    /// Before this release, rows do not show it.
    pub shown_since: Option<Version>,
    /// A row shows it only while each of these fields has one of the listed values.
    pub shown_if: indexmap::IndexMap<Name, Vec<Name>>,
    /// The fields that, when set, make the router fill in a part of this IPv6 address.
    pub completed_by: indexmap::IndexMap<Name, super::completion::AddressPart>,
    #[serde(rename = "is")]
    pub traits: Vec<Trait>,
    /// The router at hand was asked, and lacks it although its release has it.
    #[serde(skip)]
    pub is_lacking: bool,
    /// The catalog does not have it, and only the router's word does.
    #[serde(skip)]
    pub is_learned: bool,
    #[serde(skip)]
    pub(super) absence: OnceLock<Text>,
}

impl Field {
    pub fn unknown(name: &str) -> Self {
        let traits = if crate::base::text::sounds_secret(name) {
            vec![Trait::Secret]
        } else {
            Vec::new()
        };
        Self {
            name: name.into(),
            is_learned: true,
            traits,
            ..Self::default()
        }
    }

    pub fn is(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn is_multiple(&self) -> bool {
        self.is(Trait::List) || self.is(Trait::Set)
    }

    /// Whether it decides what a row does, and can be compared.
    pub fn is_content(&self) -> bool {
        self.name != "disabled"
            && ![Trait::Cosmetic, Trait::Secret, Trait::WriteOnly]
                .iter()
                .any(|excluded| self.is(*excluded))
    }

    /// Whether it is part of a rule's identity, as `action` is too. For packets, see [`Menu::narrows_packets`](super::Menu::narrows_packets).
    /// Its absence says something as well. The router may fill in others as it likes.
    pub fn identifies_rule(&self) -> bool {
        (self.is(Trait::Optional) || self.is(Trait::Confirmed)) && self.is_content()
    }

    /// Whether its value moves by itself, as a clock or a countdown does.
    pub fn is_volatile(&self) -> bool {
        self.is(Trait::Ticking) || self.is(Trait::Countdown)
    }

    /// Whether a read shows what was written.
    pub fn reads_back(&self) -> bool {
        !self.is(Trait::WriteOnly) && !self.is_volatile()
    }

    pub fn exists_in(&self, version: Version) -> bool {
        !self.is_lacking
            && self.since.is_none_or(|since| version >= since)
            && self
                .until
                .is_none_or(|until| version.series() <= until.series())
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        std::iter::once(self.kind).chain(self.or.iter().copied())
    }

    /// What it means when a row does not show this field.
    pub fn canonical_default(&self) -> Text {
        let compute = || match (self.kind, self.default.as_ref().or(self.clear.as_ref())) {
            (Type::Flag, _) => "false".into(),
            // An absent optional field is inherited or matches anything; its default says otherwise.
            (Type::Bool, None) if !self.is(Trait::Optional) => "false".into(),
            (_, Some(text)) => self.canonical(&text.as_str().into()),
            (_, None) if self.is(Trait::Completed) => self.canonical(&Text::default()),
            (_, None) => Text::default(),
        };
        self.absence.get_or_init(compute).clone()
    }

    /// Whether a row with this value is the same as one without the field.
    pub fn is_as_absent(&self, text: &Text) -> bool {
        let canonical = self.canonical(text);
        if canonical.is_empty() && self.default.as_ref().is_none_or(String::is_empty) {
            return true;
        }
        canonical == self.canonical_default()
            || self
                .clear
                .as_ref()
                .is_some_and(|clear| canonical == self.canonical(&clear.as_str().into()))
    }

    /// Whether a row that is added again is sure to get this value without being told. Defaults vary by release.
    pub fn is_known_default(&self, text: &Text) -> bool {
        let is_known =
            self.is(Trait::Confirmed) || !self.refers.is_empty() || self.kind == Type::Flag;
        let canonical = self.canonical(text);
        if canonical.is_empty() && self.default.is_none() {
            return true;
        }
        self.name != "disabled"
            && canonical == self.canonical_default()
            && (is_known || canonical.is_empty())
    }

    /// Whether its value can name a row of the menu at `path`.
    pub fn refers_to(&self, path: &str) -> bool {
        self.refers.iter().any(|target| target.menu == path)
    }

    /// The names of other rows in `text`.
    pub fn names<'a>(&self, text: &'a Text) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.name_spans(text.as_bytes())
            .into_iter()
            .map(|span| &text.as_bytes()[span])
    }

    /// `text` with the names that `rename` knows replaced; `None` if it knows none.
    pub fn renamed(&self, text: &Text, rename: impl Fn(&[u8]) -> Option<Text>) -> Option<Text> {
        let bytes = text.as_bytes();
        let mut parts = Vec::new();
        let mut copied = 0;
        for span in self.name_spans(bytes) {
            if let Some(name) = rename(&bytes[span.clone()]) {
                parts.extend([text.derive(&bytes[copied..span.start]), name]);
                copied = span.end;
            }
        }
        if parts.is_empty() {
            return None;
        }
        parts.push(text.derive(&bytes[copied..]));
        Some(Text::join(&parts, ""))
    }

    fn name_spans(&self, text: &[u8]) -> Vec<Range<usize>> {
        if self.refers.is_empty() {
            return Vec::new();
        }
        let separator = if self.is_multiple() {
            Some(b',')
        } else {
            self.is(Trait::Pair).then_some(b'/')
        };
        let negatable = self.is(Trait::Negatable) || self.is(Trait::NegatableItems);
        let mut spans = Vec::new();
        let mut start = 0;
        for item in text.split(|byte| Some(*byte) == separator) {
            let mut span = start..start + item.len();
            start = span.end + 1;
            if negatable && item.starts_with(b"!") {
                span.start += 1;
            }
            if self.has_scope() {
                // `address%interface@vrf`: only the interface is a name here.
                let find = |wanted, span: &Range<usize>| {
                    text[span.clone()].iter().position(|byte| *byte == wanted)
                };
                span.end = find(b'@', &span).map_or(span.end, |offset| span.start + offset);
                match find(b'%', &span) {
                    Some(offset) => span.start += offset + 1,
                    None if !self.or.contains(&Type::Ref) => continue,
                    None => {}
                }
            }
            if !span.is_empty() && !self.is_literal(&text[span.clone()]) {
                spans.push(span);
            }
        }
        spans
    }

    /// An address that may carry `%interface` or `@vrf`.
    pub(super) fn has_scope(&self) -> bool {
        matches!(self.kind, Type::Ip | Type::Prefix) && self.syntax.is_some()
    }
}
