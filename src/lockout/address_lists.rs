//! Which address lists hold an end of a connection.

use std::collections::BTreeSet;
use std::net::IpAddr;

use foldhash::{HashMap, HashSet};

use super::assumptions::key;
use super::packet::End;
use super::{Family, bytes, enabled};
use crate::base::text::Text;
use crate::catalog::scalar;
use crate::model::{Fields, Model};

/// By list, the rows that are names to be resolved.
pub type HostNames = HashMap<Text, BTreeSet<Text>>;

/// Whether any of these rules could ask an address list about a connection to the router.
pub fn consults_address_lists<'a>(mut rules: impl Iterator<Item = &'a Fields>) -> bool {
    rules.any(|rule| {
        !matches!(rule.str("chain"), "forward" | "srcnat" | "postrouting")
            && (rule.has("src-address-list") || rule.has("dst-address-list"))
    })
}

/// The address lists of one family, parsed once.
#[derive(Default)]
pub struct AddressLists<'a> {
    ranges: Vec<(IpAddr, IpAddr, &'a Fields)>,
    pub host_names: HostNames,
}

impl<'a> AddressLists<'a> {
    pub fn new(model: &'a Model, family: &Family) -> Self {
        let mut all_lists = Self::default();
        for row in enabled(model, family.address_list).map(|row| &row.fields) {
            if let Some((low, high)) = scalar::address_range(row.str("address")) {
                all_lists.ranges.push((low, high, row));
            } else {
                all_lists
                    .host_names
                    .entry(bytes(row, "list").into())
                    .or_default()
                    .insert(bytes(row, "address").into());
            }
        }
        all_lists
    }

    /// `None` if no rule asks: the lists can be huge.
    pub fn if_consulted(model: &'a Model, family: &Family) -> Option<Self> {
        let rules = family
            .rules()
            .into_iter()
            .flat_map(|path| enabled(model, path))
            .map(|row| &row.fields);
        consults_address_lists(rules).then(|| Self::new(model, family))
    }

    /// `resolved` are the names that the dynamic rows stem from.
    pub fn end(&self, address: IpAddr, resolved: Option<&HostNames>) -> End {
        let mut end = End {
            address: Some(address),
            ..End::default()
        };
        let (mut lists, mut learned) = (HashSet::default(), HashSet::default());
        for (_, _, row) in self
            .ranges
            .iter()
            .filter(|(low, high, _)| (*low..=*high).contains(&address))
        {
            let list = Text::from(bytes(row, "list"));
            if row.is_true("dynamic") {
                learned.insert(list);
            } else {
                lists.insert(list);
            }
        }
        // A new name may resolve to this address, and a dynamic row may go with a removed one.
        if let Some(resolved) = resolved {
            let none = BTreeSet::new();
            for list in self.host_names.keys().chain(resolved.keys()) {
                let [now, before] =
                    [&self.host_names, resolved].map(|names| names.get(list).unwrap_or(&none));
                let is_settled = if learned.contains(list) {
                    before.is_subset(now)
                } else {
                    now.is_subset(before)
                };
                if !is_settled {
                    end.doubtful_lists
                        .entry(list.clone())
                        .or_default()
                        .insert(key("host names"));
                }
            }
        }
        lists.extend(
            learned
                .into_iter()
                .filter(|list| !end.doubtful_lists.contains_key(list)),
        );
        End {
            lists: Some(lists),
            ..end
        }
    }
}
