//! The values that a row takes from the profiles that it names.
//!
//! A *profile* is a row that other rows name to get its values: a Wi-Fi `security`, a BGP template. A router
//! prints those values as if they were the row's own. The catalog marks a profile in one of two ways:
//!
//! - a reference such as `security`, beside fields such as `security.ft`, gives those fields;
//! - a reference under `inherits-from`, such as `configuration`, also gives every field of the same name.

use super::row::Fields;
use super::store::Model;
use crate::base::text::Name;
use crate::catalog::{Field, Menu};

/// A profile's fields that are about the profile itself.
const NEVER_INHERITED: [&str; 3] = ["name", "comment", "disabled"];

/// Templates can name each other, even in a circle.
const MOST_PROFILES: usize = 32;

impl Menu {
    /// The fields that name a profile. The first has the last word: a radio's `security` beats its `configuration`.
    pub fn profile_fields(&self) -> Vec<&Field> {
        let mut names: Vec<&str> = Vec::new();
        for name in self.fields.keys() {
            if let Some((stem, _)) = name.split_once('.')
                && !names.contains(&stem)
                && !self.inherits_from.iter().any(|general| general == stem)
            {
                names.push(stem);
            }
        }
        names.extend(self.inherits_from.iter().map(Name::as_str));
        names
            .into_iter()
            .filter_map(|name| self.field(name))
            .filter(|field| !field.refers.is_empty())
            .collect()
    }

    /// The field of this menu that gets its value from the field `name` of the profile in `source`.
    fn heir_of(&self, source: &Field, name: &str) -> Option<&Field> {
        if NEVER_INHERITED.contains(&name) || name == source.name {
            return None;
        }
        let dotted = self.field(&format!("{}.{name}", source.name));
        if dotted.is_none() && self.inherits_from.contains(&source.name) {
            return self.field(name);
        }
        dotted
    }
}

impl Model {
    /// What the profiles of `row` give it, as far as they are in the model. The row may override any of it.
    pub fn inherited(&self, menu: &Menu, row: &Fields) -> Fields {
        let mut profiles_left = MOST_PROFILES;
        self.inherited_within(menu, row, &mut profiles_left)
    }

    fn inherited_within(&self, menu: &Menu, row: &Fields, profiles_left: &mut usize) -> Fields {
        let mut inherited = Fields::default();
        for source in menu.profile_fields() {
            let Some(names) = row.get(&source.name) else {
                continue;
            };
            for name in source.names(names) {
                let Some((table, profile)) = self.referent(source, name) else {
                    continue;
                };
                if *profiles_left == 0 {
                    return inherited;
                }
                *profiles_left -= 1;
                let from_above =
                    self.inherited_within(table.menu(), &profile.fields, profiles_left);
                for (name, text) in profile.fields.iter().chain(from_above.iter()) {
                    if let Some(heir) = menu.heir_of(source, name)
                        && inherited.get(&heir.name).is_none()
                    {
                        inherited.set(heir.name.clone(), text.clone());
                    }
                }
            }
        }
        inherited
    }
}
