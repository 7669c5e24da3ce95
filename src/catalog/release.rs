//! Menus and fields as earlier releases had them.
//!
//! The catalog describes one release. Under `formerly`, a menu or a field lists its *earlier forms*, newest first:
//! each says what was different up to and including the series `until`.

use std::sync::Arc;

use super::{EarlierMenu, Field, Kind, Menu, Version};
use crate::base::text::Text;

/// The menu at `path`, as a router of this release has it.
pub fn menu_in(path: &str, version: Version) -> Option<Arc<Menu>> {
    Some(super::menu(path)?.in_release(version))
}

impl Menu {
    /// The menu as a router of this release has it. It is the same `Arc` if nothing was different.
    pub fn in_release(self: &Arc<Self>, version: Version) -> Arc<Self> {
        let series = version.series();
        let mut field_forms = self.fields.values().flat_map(|field| &field.formerly);
        let was_different = self.formerly.iter().any(|form| series <= form.until)
            || field_forms.any(|form| series <= form.until);
        if !was_different {
            return Arc::clone(self);
        }
        let mut menu = Menu::clone(self);
        for form in std::mem::take(&mut menu.formerly) {
            if series <= form.until {
                menu.take_form(&form);
            }
        }
        for field in menu.fields.values_mut() {
            *field = field.in_release(version);
        }
        Arc::new(menu)
    }

    fn take_form(&mut self, form: &EarlierMenu) {
        self.kind = form.kind.unwrap_or(self.kind);
        if self.kind == Kind::Settings {
            self.key.clear();
            self.unique.clear();
        }
        if form.built_in {
            self.package = None;
        }
        self.traits.retain(|known| !form.is_not.contains(known));
    }

    /// The form in which this list was still one record of settings.
    pub fn as_settings(&self) -> Option<&EarlierMenu> {
        self.formerly
            .iter()
            .find(|form| form.kind == Some(Kind::Settings))
    }
}

impl Field {
    fn in_release(&self, version: Version) -> Self {
        let mut field = self.clone();
        for form in std::mem::take(&mut field.formerly) {
            if version.series() <= form.until {
                field.kind = form.kind.unwrap_or(field.kind);
                field.or = form.or.unwrap_or(field.or);
                field.words = form.words.unwrap_or(field.words);
                field.default = form.default.or(field.default);
                field.absence.take();
            }
        }
        field
    }

    /// The last series whose form of the field takes `text`.
    pub fn last_release_to_take(&self, text: &Text) -> Option<Version> {
        let mut last_series = self.formerly.iter().map(|form| form.until);
        last_series.find(|series| self.in_release(*series).read_back(text).is_ok())
    }

    /// The field as it was in each of its earlier forms.
    pub fn earlier_forms(&self) -> impl Iterator<Item = Self> {
        self.formerly.iter().map(|form| self.in_release(form.until))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_holds_up_to_the_last_patch_of_its_series() {
        let kind = |version: &str| {
            let menu = menu_in("/interface/ovpn-server/server", version.parse().unwrap());
            menu.unwrap().kind
        };
        assert_eq!(kind("7.1"), Kind::Settings);
        assert_eq!(kind("7.16.2"), Kind::Settings);
        assert_eq!(kind("7.17"), Kind::List);
    }

    #[test]
    fn forms_are_older_than_the_catalog_and_newest_first() {
        for menu in crate::catalog::menus() {
            assert!(Arc::ptr_eq(menu, &menu.in_release(Version::CATALOG)));
            assert!(menu.formerly.is_sorted_by(|a, b| a.until > b.until));
            for field in menu.fields.values() {
                assert!(field.formerly.is_sorted_by(|a, b| a.until > b.until));
            }
        }
    }
}
