//! What the rest of a row does to how one of its fields reads back. The catalog has the data.
//!
//! | A field is | When | Catalog key |
//! |---|---|---|
//! | *completed* | the router adds a part, as the prefix of an address `from-pool` | `completed-by` |
//! | *reported* | it reads back under another name, as a container's `remote-image` does as `repo` | `shown-in` |
//! | *hidden* | the row holds a value and does not show it, as `pvid` while `vlan-filtering=no` | `shown-if` |

use ipnet::Ipv6Net;

use super::Fields;
use crate::base::text::{Name, Text};
use crate::catalog::completion::{AddressPart, DOCKER_HUB, Image, wanted_subnet};
use crate::catalog::{Field, Menu, ShownAs};

fn ipv6_address(field: &Field, text: &Text) -> Option<Ipv6Net> {
    field.canonical(text).as_str()?.parse().ok()
}

fn is_image(field: &Field) -> bool {
    field.shown_as == Some(ShownAs::Image)
}

impl Fields {
    /// The parts of `field` that the router fills in for this row.
    pub(crate) fn completed_parts(&self, menu: &Menu, field: &Field) -> Vec<AddressPart> {
        let mut parts = Vec::new();
        for (name, part) in &field.completed_by {
            if let (Some(cause), Some(text)) = (menu.field(name), self.get(name))
                && !cause.is_as_absent(text)
            {
                parts.push(*part);
            }
        }
        parts
    }

    /// `text` without the parts that the router fills in for this row; `None` if there are none.
    fn users_part(&self, menu: &Menu, field: &Field, text: &Text) -> Option<Text> {
        let parts = self.completed_parts(menu, field);
        if parts.is_empty() {
            return None;
        }
        let mut address = ipv6_address(field, text)?;
        for part in parts {
            address = part.replaced(address, 0);
        }
        Some(text.derive(address.to_string()))
    }

    /// What `text` would mean as this row's value of `field`.
    pub(crate) fn meaning(&self, menu: &Menu, field: &Field, text: &Text) -> Text {
        if is_image(field) {
            return text.derive(Image::parse(&text.lossy()).meaning());
        }
        self.users_part(menu, field, text)
            .unwrap_or_else(|| field.canonical(text))
    }

    /// Whether this row, which shows `shown` in `field`, would show the same after a write of `wanted`.
    ///
    /// That takes more than one meaning, since `wanted` may ask for something that is otherwise the
    /// router's choice: a registry, or a subnet of the pool.
    pub(crate) fn shows_as(&self, menu: &Menu, field: &Field, wanted: &Text, shown: &Text) -> bool {
        if self.meaning(menu, field, wanted) != self.meaning(menu, field, shown) {
            return false;
        }
        if is_image(field) {
            return Image::parse(&wanted.lossy())
                .may_share_registry_with(&Image::parse(&shown.lossy()));
        }
        if !field.completed_by.is_empty()
            && let (Some(wanted), Some(shown)) =
                (ipv6_address(field, wanted), ipv6_address(field, shown))
        {
            let subnet = wanted_subnet(wanted);
            return shown.addr().to_bits() & subnet == subnet;
        }
        true
    }

    /// The value of `field` where the row has it under another name.
    pub(crate) fn reported(&self, field: &Field) -> Option<&Text> {
        let name = field.shown_in.iter().find(|name| self.has(name))?;
        self.get(name)
    }

    /// The field whose present value keeps a row like this one from showing `field`.
    pub(crate) fn hider_of<'f>(&self, menu: &Menu, field: &'f Field) -> Option<&'f Name> {
        for (name, values) in &field.shown_if {
            let present = self.canonical(menu, name);
            let is_met = values
                .iter()
                .any(|value| menu.canonical(name, &value.as_str().into()) == present);
            if !is_met {
                return Some(name);
            }
        }
        None
    }

    /// Whether this live row says nothing of `name` although it may hold a value there.
    pub(crate) fn hides(&self, menu: &Menu, name: &str) -> bool {
        let Some(field) = menu.field(name) else {
            return false;
        };
        let may_be_hidden = field.shown_since.is_some() || self.hider_of(menu, field).is_some();
        may_be_hidden && self.get(name).is_none() && self.reported(field).is_none()
    }

    /// Whether a row that is written like this one shows `field` just as it was written.
    pub(crate) fn shows_plainly(&self, menu: &Menu, field: &Field) -> bool {
        field.shown_since.is_none()
            && self.hider_of(menu, field).is_none()
            && self.completed_parts(menu, field).is_empty()
    }

    /// What to write to get this row's value of `field` again, where it shows `text`.
    pub(crate) fn as_written(&self, menu: &Menu, field: &Field, text: &Text) -> Text {
        match self.users_part(menu, field, text) {
            // An export has `::5:0:0:0:1/64` as its author wrote it.
            Some(part) if ipv6_address(field, text).is_some_and(|it| wanted_subnet(it) == 0) => {
                part
            }
            _ => text.clone(),
        }
    }

    /// The row as its user would write it: without the router's parts, and with reported values in their own fields.
    pub(crate) fn as_declared(&self, menu: &Menu) -> Self {
        let mut row = self.clone();
        for field in menu.fields.values() {
            if let Some(text) = self.get(&field.name) {
                if !field.completed_by.is_empty() {
                    row.set(field.name.clone(), self.as_written(menu, field, text));
                }
            } else if let Some(text) = self.reported(field) {
                // An image without a registry came from a file, and cannot be pulled.
                match Image::parse(&text.lossy()) {
                    Image { registry: None, .. } => {}
                    Image {
                        registry: Some(DOCKER_HUB),
                        name,
                    } => row.set(field.name.clone(), name),
                    Image { .. } => row.set(field.name.clone(), text.clone()),
                }
            }
        }
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog;

    fn shows_as(path: &str, name: &str, row: &Fields, wanted: &str, shown: &str) -> bool {
        let menu = catalog::menu(path).unwrap();
        row.shows_as(
            menu,
            menu.field(name).unwrap(),
            &wanted.into(),
            &shown.into(),
        )
    }

    #[test]
    fn only_the_users_part_of_an_address_is_compared() {
        let shown = "2001:db8:0:105::1/64";
        let cases = [
            ("isp", "no", "::1/64", true),
            ("isp", "no", "::1", true),
            ("isp", "no", "2001:db8:ffff::1/64", true),
            ("isp", "no", "::5:0:0:0:1/64", true),
            ("isp", "no", "::6:0:0:0:1/64", false),
            ("isp", "no", "::2/64", false),
            ("isp", "no", "::1/60", false),
            ("", "yes", "2001:db8:0:105::/64", true),
            ("", "yes", "2001:db8:0:106::/64", false),
            ("isp", "yes", "::/64", true),
            ("", "no", "::1/64", false),
        ];
        for (pool, eui, wanted, expected) in cases {
            let row = Fields::from([("from-pool", pool), ("eui-64", eui)]);
            assert_eq!(
                shows_as("/ipv6/address", "address", &row, wanted, shown),
                expected,
                "{wanted} in {row:?}"
            );
        }
    }

    #[test]
    fn an_image_gains_a_registry_and_a_tag() {
        let cases = [
            ("a/web", "registry-1.docker.io/a/web:latest", true),
            ("a/web", "a/web:latest", true),
            ("a/web:2", "registry-1.docker.io/a/web:latest", false),
            ("alpine", "registry-1.docker.io/library/alpine:latest", true),
            ("docker.io/a/web", "registry-1.docker.io/a/web:latest", true),
            ("nas:5000/web", "nas:5000/web:latest", true),
            ("quay.io/a/web", "ghcr.io/a/web:latest", false),
            ("b/web", "ghcr.io/a/web:latest", false),
        ];
        let row = Fields::default();
        for (wanted, shown, expected) in cases {
            assert_eq!(
                shows_as("/container", "remote-image", &row, wanted, shown),
                expected,
                "{wanted} and {shown}"
            );
        }
    }

    #[test]
    fn habits_name_only_fields_and_values_that_their_menu_has() {
        for menu in catalog::menus() {
            for field in menu.fields.values() {
                let place = format!("{} {}", menu.path, field.name);
                for name in field.completed_by.keys().chain(&field.shown_in) {
                    assert!(menu.knows(name), "{place}");
                }
                for (name, values) in &field.shown_if {
                    let cause = menu.field(name).expect(&place);
                    for value in values {
                        assert!(cause.read_back(&value.as_str().into()).is_ok(), "{place}");
                    }
                    // Rows are matched without regard to what they hide.
                    assert!(
                        !menu.key.is_empty() && !menu.key.contains(&field.name),
                        "{place}"
                    );
                }
            }
        }
    }
}
