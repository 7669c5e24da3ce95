//! The fields that a live row has and its declared row leaves out.
//!
//! With `prune: true` they are reset, as far as their default is known. Otherwise they are left, and
//! one that narrows or disables a rule is worth a warning.

use crate::base::text::{Name, Text};
use crate::catalog::{Field, Kind, Menu, Trait, Version};
use crate::desired::{Declared, DesiredRow};
use crate::model::Fields;
use crate::plan::edit::{Edit, holds};

/// What the files want done with undeclared fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Undeclared {
    Reset,
    /// As `Reset`, under `own`. What cannot be reset then stops the plan, where it is otherwise a warning.
    Owned,
    Left,
}

/// The undeclared fields that stay although they matter.
#[derive(Default)]
pub struct Remaining<'a> {
    /// Those that pruning cannot reset, since no default is known.
    pub unmanaged: Vec<&'a Name>,
    /// Those that make a rule match less than the files say, each as `` `name=value` ``.
    pub narrowing: Vec<String>,
}

/// A declared row and its live partner.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub menu: &'a Menu,
    pub row: &'a DesiredRow,
    pub live: &'a Fields,
}

impl<'a> Pair<'a> {
    /// Adds the resets to `edit`.
    pub fn settle_undeclared(
        self,
        wish: Undeclared,
        version: Version,
        edit: &mut Edit,
    ) -> Remaining<'a> {
        let Self { menu, live, .. } = self;
        let is_pruned = wish != Undeclared::Left;
        let mut remaining = Remaining::default();
        if menu.kind == Kind::Settings {
            return remaining;
        }
        if is_pruned {
            self.restore_presets(edit);
        }
        if self.was_disabled_by_hand() {
            if is_pruned {
                edit.want(menu, &"disabled".into(), Some(&"no".into()));
            } else if menu.takes_new_rows() {
                remaining.narrowing.push("`disabled=yes`".to_owned());
            }
        }
        for (name, text) in live.iter() {
            let Some(field) = self.chosen_field(name, text, version) else {
                continue;
            };
            let is_own = !self.may_inherit(name);
            let has_known_default = field.is(Trait::Optional) || field.is(Trait::Confirmed);
            if is_pruned && (name == "comment" || (has_known_default && is_own)) {
                edit.want(menu, name, None);
            } else if is_pruned && is_own && self.looks_chosen(field, text) {
                if wish == Undeclared::Reset {
                    remaining.unmanaged.push(name);
                }
            } else if wish != Undeclared::Owned && menu.holds_rules() && field.identifies_rule() {
                let value = field.encode(Some(text)).unwrap_or_default();
                remaining.narrowing.push(format!("`{name}={value}`"));
            }
        }
        remaining
    }

    /// Whether the row gives the field, under this name or under that of an older release.
    pub fn declares(self, name: &str) -> bool {
        let is_older_name = |declared: &Declared| {
            let field = self.menu.field(&declared.name);
            field.and_then(|field| field.becomes.as_deref()) == Some(name)
        };
        self.row.get(name).is_some() || self.row.fields.iter().any(is_older_name)
    }

    /// A tunnel's `keepalive` is off when it is absent, so resetting it means writing its preset.
    fn restore_presets(self, edit: &mut Edit) {
        for (name, preset) in self.menu.presets() {
            let preset = Text::from(preset);
            if !self.declares(name) && !holds(self.menu, self.live, name, Some(&preset)) {
                edit.want(self.menu, name, Some(&preset));
            }
        }
    }

    fn was_disabled_by_hand(self) -> bool {
        let Self { menu, live, .. } = self;
        if menu.field("disabled").is_none()
            || live.canonical(menu, "disabled") != "true"
            || self.declares("disabled")
        {
            return false;
        }
        // A radio that came turned off may have no password yet, so it must not be turned on unasked.
        let is_hardware_that_starts_off =
            live.has("default-name") && menu.canonical_or_default("disabled", None) == "true";
        !is_hardware_that_starts_off && !self.is_as_shipped("disabled")
    }

    /// The field, if it is undeclared, differs from its default, and is of a kind that pruning looks at.
    fn chosen_field(self, name: &str, text: &Text, version: Version) -> Option<&'a Field> {
        const ALWAYS_LEFT: [Trait; 4] = [
            Trait::Generated,
            Trait::Secret,
            Trait::WriteOnly,
            Trait::CreateOnly,
        ];
        if name == "disabled" {
            return None;
        }
        let field = self.menu.field(name)?;
        let is_left = self.declares(name)
            || !field.exists_in(version)
            || field.is_as_absent(text)
            || field.preset.is_some()
            || ALWAYS_LEFT.iter().any(|left| field.is(*left))
            || self.is_as_shipped(name);
        (!is_left).then_some(field)
    }

    /// A row shows what it inherits as if it were its own. A radio with `security: home` shows that
    /// profile's `security.passphrase`, and one with a `configuration` shows all of that.
    fn may_inherit(self, name: &str) -> bool {
        self.menu
            .profiles_of(name)
            .any(|source| self.row.get(source).is_some())
    }

    /// Whether a stock row has the value that it came with, which need not be the default for new rows.
    fn is_as_shipped(self, name: &str) -> bool {
        let Self { menu, live, .. } = self;
        let has = |name: &str, value: &String| {
            live.canonical(menu, name) == menu.canonical(name, &value.as_str().into())
        };
        menu.stock.iter().any(|stock| {
            let is_this_row = stock.first().is_some_and(|(name, value)| has(name, value));
            is_this_row && stock.get(name).is_some_and(|value| has(name, value))
        })
    }

    /// Whether someone probably set this value. Where the catalog has no default, a router shows one all
    /// the same, and it is mostly a word such as `none` or `auto`.
    fn looks_chosen(self, field: &Field, text: &Text) -> bool {
        let is_free_list = field.is_multiple() && field.words.is_empty();
        if field.default.is_some() || field.clear.is_some() || is_free_list {
            return true;
        }
        let text = text.lossy();
        let says_nothing = means_nothing(&text) || text.split('/').all(means_nothing);
        let is_essential = field.is(Trait::Required)
            || field.is(Trait::Expected)
            || self.menu.key.contains(&field.name);
        !says_nothing && !is_essential && !self.live.is_stock(self.menu)
    }
}

fn means_nothing(value: &str) -> bool {
    let is_zero = matches!(value, "0" | "0s" | "0.0.0.0" | "0.0.0.0/0");
    is_zero
        || matches!(
            value,
            "all" | "any" | "auto" | "default" | "disabled" | "no" | "none" | "unlimited"
        )
}
