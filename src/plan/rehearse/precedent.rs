//! What a router already holds is valid, whatever the catalog thinks of it.
//!
//! A *precedent* is a value that some row of the menu has in the same field. An undo writes nothing but such values,
//! though their rows may be gone.

use std::cell::RefCell;
use std::net::IpAddr;

use foldhash::{HashMap, HashSet};

use crate::base::text::{Name, Text};
use crate::lockout;
use crate::model::{Model, Reason, Refusal};
use crate::net::Addresses;
use crate::plan::{Goal, Snapshot, Step};

type Values<'a> = HashSet<&'a [u8]>;

pub(super) struct Precedents<'a> {
    /// The router before any step.
    router: &'a Model,
    is_undo: bool,
    /// Our own addresses. `None` for single requests, which mean dynamic entries too.
    clients: Option<Vec<IpAddr>>,
    /// By menu and field, gathered when the catalog first objects to a value there.
    held: RefCell<HashMap<(Name, Name), Values<'a>>>,
}

impl<'a> Precedents<'a> {
    pub fn new(snapshot: &'a Snapshot, goal: &Goal) -> Self {
        let router = &snapshot.model;
        let clients = snapshot
            .session
            .iter()
            .flat_map(|it| lockout::clients(router, it));
        Self {
            clients: (!matches!(goal, Goal::Requests(_))).then(|| clients.collect()),
            router,
            is_undo: matches!(goal, Goal::Undo(_)),
            held: RefCell::default(),
        }
    }

    /// The apply removes a dynamic address-list entry that is in the way, unless that could cut us off.
    fn gives_way(&self, refusal: &Refusal) -> bool {
        let (Reason::Duplicate { menu, other, .. }, Some(clients)) =
            (&refusal.reason, &self.clients)
        else {
            return false;
        };
        let held = Addresses::parse(other.fields.str("address")).unwrap_or_default();
        menu.list_field().is_some()
            && other.fields.is_true("dynamic")
            && !clients.iter().any(|client| held.contains(*client))
    }

    /// Whether the refusal will not come about: the router has shown the value to be valid, or the row gives way.
    pub fn overrule(&self, step: &Step, refusal: &Refusal) -> bool {
        if self.gives_way(refusal) {
            return true;
        }
        let (Reason::BadValue { .. }, Some(name)) = (&refusal.reason, &refusal.field) else {
            return false;
        };
        if self.is_undo {
            return true;
        }
        let Some((_, text)) = step.written().find(|(written, _)| *written == name) else {
            return false;
        };
        // A router shows an empty value in many fields that do not take one. And whether a guess at a secret
        // has a precedent must not be told.
        if text.is_empty() || text.has_secret() {
            return false;
        }
        let path = &step.menu.path;
        let mut held = self.held.borrow_mut();
        let values = held.entry((path.clone(), name.clone())).or_insert_with(|| {
            let shown = self
                .router
                .table(path)
                .into_iter()
                .flat_map(|table| table.rows());
            let shown = shown.filter_map(|row| row.fields.get(name));
            shown
                .filter(|text| !text.has_secret())
                .map(Text::as_bytes)
                .collect()
        });
        values.contains(text.as_bytes())
    }
}
