//! Habits that no catalog knows: fields that read back respelled, completed or not at all.
//!
//! A seed decides which fields of which menus have one, so a lab with the same seed behaves the same.
//! As on a real router, a value that is written just as it was shown reads back unchanged.

use std::net::IpAddr;

use fastrand::Rng;
use ipnet::IpNet;

use crate::base::text::Text;
use crate::catalog::{self, Field, Menu, Trait, Type, USERS, is_below};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OddHabit {
    /// Text reads back in capitals.
    Respells,
    /// Text gains an ending, and an IPv6 address a group.
    Completes,
    Hides,
}

/// The fields of `menu` that have a habit under this seed: about half of those that can.
pub(super) fn draw(menu: &Menu, seed: u64) -> Vec<(&Field, OddHabit)> {
    let mut habits = Vec::new();
    // These say who may do what, and without them nothing could be tried.
    if is_below(&menu.path, USERS) || menu.path == "/system/device-mode" {
        return habits;
    }
    let of_menu = menu.path.bytes().fold(seed, |seed, byte| {
        seed.wrapping_mul(31).wrapping_add(byte.into())
    });
    let mut rng = Rng::with_seed(of_menu);
    for field in menu.fields.values() {
        let habit = match rng.u8(..6) {
            0 => OddHabit::Respells,
            1 => OddHabit::Completes,
            2 => OddHabit::Hides,
            _ => continue,
        };
        if habit.is_plausible(menu, field) {
            habits.push((field, habit));
        }
    }
    habits
}

impl OddHabit {
    fn is_plausible(self, menu: &Menu, field: &Field) -> bool {
        let name = &field.name;
        // A link shows the name of its row, so neither can be respelled alone.
        let is_link =
            !field.refers.is_empty() || (name == "name" && !catalog::referrers(menu).is_empty());
        let is_exact = matches!(name.as_str(), "comment" | "disabled")
            || field.is(Trait::Secret)
            || field.kind == Type::Script
            || !field.reads_back()
            || menu.group.as_ref() == Some(name);
        // A router shows whatever it takes to make the row again.
        let is_essential = field.is(Trait::Required)
            || field.is(Trait::Expected)
            || field.is(Trait::Decisive)
            || menu.key.contains(name)
            || menu.checks.iter().any(|check| {
                check.one_of.contains(name)
                    || check.when.contains_key(name)
                    || check.needs.contains_key(name)
            })
            || menu.unique.iter().any(|rule| rule.fields.contains(name));
        !(is_link || is_exact || (self == Self::Hides && is_essential))
    }

    /// How a row shows `text` in `field`; `None` if it does not.
    pub fn shown(self, field: &Field, text: Text) -> Option<Text> {
        if self == Self::Hides {
            return None;
        }
        let is_free_text = matches!(field.kind, Type::String | Type::Any | Type::Hostname);
        let changed = match text.as_str() {
            Some(_) if field.is_as_absent(&text) || field.is_multiple() => None,
            Some(plain) if self == Self::Respells && is_free_text => Some(plain.to_uppercase()),
            Some(plain) if is_free_text && !plain.ends_with(".0") => Some(format!("{plain}.0")),
            Some(plain) if self == Self::Completes => completed_address(plain),
            _ => None,
        };
        match changed.map(Text::from) {
            Some(changed) if field.read_back(&changed).is_ok() => Some(changed),
            _ => Some(text),
        }
    }
}

/// An IPv6 address whose fifth group is zero gets one of the router's.
fn completed_address(text: &str) -> Option<String> {
    let (address, length) = match text.parse::<IpNet>() {
        Ok(net) => (net.addr(), format!("/{}", net.prefix_len())),
        Err(_) => (text.parse().ok()?, String::new()),
    };
    let IpAddr::V6(address) = address else {
        return None;
    };
    let mut groups = address.segments();
    if groups[4] != 0 {
        return None;
    }
    groups[4] = 0x5c30;
    Some(format!("{}{length}", IpAddr::from(groups)))
}
