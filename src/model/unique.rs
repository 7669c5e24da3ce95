//! The unique values that a row holds.

use super::Fields;
use crate::base::text::{Name, Text};
use crate::catalog::{INTERFACES, Menu, MenuTrait, Trait, Unique, scalar};

/// The scope of the claim that an interface has a master.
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
    pub fn of(menu: &Menu, fields: &Fields) -> Self {
        let mut claims = Self::default();
        if let Some(name) = fields.get("name").filter(|_| menu.is(MenuTrait::Interface)) {
            claims.take(UniqueKey {
                scope: INTERFACES.into(),
                rule: 0,
                value: name.clone(),
            });
        }
        if fields.is_true("dynamic") && menu.path != INTERFACES && menu.group.is_none() {
            return claims;
        }
        for (name, text) in fields
            .iter()
            .filter(|_| menu.path.starts_with(INTERFACES) && fields.is_enabled())
        {
            for slave in menu
                .field(name)
                .filter(|field| field.is(Trait::Enslaves))
                .into_iter()
                .flat_map(|field| field.names(text))
            {
                claims.take(UniqueKey {
                    scope: SLAVES.into(),
                    rule: 0,
                    value: slave.into(),
                });
            }
        }
        for (rule, unique) in menu
            .unique
            .iter()
            .enumerate()
            .filter(|(_, unique)| !unique.enabled || fields.is_enabled())
        {
            claims.add_rule(menu, fields, rule, unique);
        }
        claims
    }

    fn take(&mut self, claim: UniqueKey) {
        self.needs.push(claim.clone());
        self.holds.push(claim);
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
        let names_a_row = |name: &Name| {
            menu.field(name).is_some_and(|field| {
                field.kind != crate::catalog::Type::Ref && field.names(first).next().is_some()
            })
        };
        // Many leases may draw from one pool, so a name where an address can stand claims nothing.
        if first.is_empty() && rest.iter().filter(|value| !value.is_empty()).count() < 2
            || unique.fields.first().is_some_and(names_a_row)
        {
            return;
        }
        let claim = |first: &Text, rest: &[Text]| {
            let value = if rest.is_empty() {
                first.clone()
            } else {
                std::iter::once(first)
                    .chain(rest)
                    .map(Text::as_bytes)
                    .collect::<Vec<_>>()
                    .join(&0)
                    .into()
            };
            UniqueKey {
                scope: menu.path.clone(),
                rule,
                value,
            }
        };
        if unique.each {
            let ranges = first
                .lossy()
                .split(',')
                .filter_map(scalar::number_range)
                .collect::<Vec<_>>();
            for number in ranges
                .into_iter()
                .flat_map(|(low, high)| low..=high.min(4095))
            {
                self.take(claim(&number.to_string().into(), rest));
            }
        } else if let Some(wildcard) = &unique.wildcard {
            let (exact, wild, any) = (
                claim(first, rest),
                claim(first, &[wildcard.as_str().into()]),
                claim(first, &[]),
            );
            self.needs.extend(if exact == wild {
                vec![any.clone()]
            } else {
                vec![exact.clone(), wild]
            });
            self.holds.extend([exact, any]);
        } else {
            self.take(claim(first, rest));
        }
    }
}
