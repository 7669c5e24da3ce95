//! The unique values that a row holds.

use super::Fields;
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Menu, MenuTrait, Trait, Type, Unique, scalar};

/// The scope of the key that a bridge or a bond holds on each of its ports.
pub(super) const SLAVES: &str = "slaves";

/// A value that only one row may hold.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct UniqueKey {
    /// A menu's path, or a scope that several menus share.
    pub scope: Name,
    /// Which of the menu's `unique` rules.
    pub rule: usize,
    pub value: Text,
}

#[derive(Debug, Default)]
pub struct UniqueKeys {
    pub holds: Vec<UniqueKey>,
    /// What no other row may hold. It differs from `holds` only where a value is a wildcard.
    pub needs: Vec<UniqueKey>,
}

impl UniqueKeys {
    pub fn for_row(menu: &Menu, fields: &Fields) -> Self {
        let mut keys = Self::default();
        if menu.is(MenuTrait::Interface)
            && let Some(name) = fields.get("name")
        {
            keys.take(UniqueKey {
                scope: INTERFACES.into(),
                rule: 0,
                value: name.clone(),
            });
        }
        // A dynamic lease yields to a static one. A dynamic interface or address-list entry does not.
        if fields.is_true("dynamic") && menu.path != INTERFACES && menu.group.is_none() {
            return keys;
        }
        if menu.path.starts_with(INTERFACES) && fields.is_enabled() {
            keys.add_slaves(menu, fields);
        }
        for (rule, unique) in menu.unique.iter().enumerate() {
            if !unique.enabled || fields.is_enabled() {
                keys.add_rule(menu, fields, rule, unique);
            }
        }
        keys
    }

    /// An interface can be the port of only one bridge or bond.
    fn add_slaves(&mut self, menu: &Menu, fields: &Fields) {
        for (name, text) in fields.iter() {
            let Some(field) = menu.field(name).filter(|field| field.is(Trait::Enslaves)) else {
                continue;
            };
            for slave in field.names(text) {
                self.take(UniqueKey {
                    scope: SLAVES.into(),
                    rule: 0,
                    value: slave.into(),
                });
            }
        }
    }

    fn take(&mut self, key: UniqueKey) {
        self.needs.push(key.clone());
        self.holds.push(key);
    }

    fn add_rule(&mut self, menu: &Menu, fields: &Fields, rule: usize, unique: &Unique) {
        let values: Vec<Text> = unique
            .fields
            .iter()
            .map(|name| fields.canonical(menu, name))
            .collect();
        let [first, rest @ ..] = values.as_slice() else {
            return;
        };
        let says_too_little =
            first.is_empty() && rest.iter().filter(|value| !value.is_empty()).count() < 2;
        // Many leases may draw from one pool, so `address: pool1` holds nothing.
        let first_field = menu.field(&unique.fields[0]);
        let is_name_for_address = first_field
            .is_some_and(|field| field.kind != Type::Ref && field.names(first).next().is_some());
        if says_too_little || is_name_for_address {
            return;
        }
        let key = |first: &Text, rest: &[Text]| UniqueKey {
            scope: menu.path.clone(),
            rule,
            value: joined(first, rest),
        };
        if unique.each {
            // `vlan-ids: 10-12` holds 10, 11 and 12.
            for (low, high) in first.lossy().split(',').filter_map(scalar::number_range) {
                for number in low..=high.min(4095) {
                    self.take(key(&number.to_string().into(), rest));
                }
            }
        } else if let Some(wildcard) = &unique.wildcard
            && let Some((_, middle)) = rest.split_last()
        {
            // A lease on `server: all` clashes with that client's lease on any server.
            let exact = key(first, rest);
            let on_all = key(first, &[middle, &[wildcard.as_str().into()]].concat());
            let on_any = key(first, middle);
            if exact == on_all {
                self.needs.push(on_any.clone());
            } else {
                self.needs.extend([exact.clone(), on_all]);
            }
            self.holds.extend([exact, on_any]);
        } else {
            self.take(key(first, rest));
        }
    }
}

fn joined(first: &Text, rest: &[Text]) -> Text {
    if rest.is_empty() {
        return first.clone();
    }
    let parts: Vec<&[u8]> = std::iter::once(first)
        .chain(rest)
        .map(Text::as_bytes)
        .collect();
    parts.join(&0).into()
}
