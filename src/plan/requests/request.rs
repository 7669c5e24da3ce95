//! A request, as data.

use crate::base::text::{Name, Text};
use crate::error::{Code, Error};
use crate::model::{Fields, Id};

/// One thing to do to one row.
#[derive(Clone)]
pub struct Request {
    /// The path of the menu.
    pub menu: Name,
    /// The fields that say which row; `None` must be unset. With none, an add always creates and
    /// anything else means the menu's first row.
    pub identity: Vec<(Name, Option<Text>)>,
    /// What to do to that row.
    pub intent: Intent,
    /// Whether a dynamic row can be the one meant.
    pub includes_dynamic: bool,
    /// Raised when an add finds the row configured differently.
    pub conflict: Code,
    /// Raised when an update finds no row.
    pub not_found: Code,
    /// The `alternativeTools` of a conflict.
    pub alternatives: Vec<String>,
    /// Takes this request's place on a router that has the row only in that other menu.
    pub fallback: Option<Box<Request>>,
}

/// What a request wants of its row.
#[derive(Clone)]
pub enum Intent {
    /// Adds the row, unless it is there already.
    Add {
        /// Everything to send, identity included.
        fields: Fields,
        /// What a row that is already there must hold to count as the same; `None` must be unset.
        compared: Vec<(Name, Option<Text>)>,
        /// The rule to put it before.
        before: Option<Id>,
        /// Raised if the row must be created: something that only a new row needs is missing.
        incomplete: Option<Error>,
    },
    /// Only the fields that differ are sent.
    Update(Fields),
    /// Removes the row, if it is there.
    Remove,
    /// A command on the row, unless it already has the `effect`. It cannot be undone.
    Command { verb: Name, effect: Fields },
    /// Refused before the router was looked at; the plan reports it in its place.
    Invalid(Error),
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "request for {}", self.menu)
    }
}

impl Request {
    /// This request, and the one that may take its place.
    pub fn and_fallback(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.fallback.as_deref())
    }

    /// With the field names that `rename` knows replaced.
    #[must_use]
    pub fn renamed(&self, rename: impl Fn(&str) -> Option<Name>) -> Self {
        let new = |name: &Name| rename(name).unwrap_or_else(|| name.clone());
        let mut request = self.clone();
        for (name, _) in &mut request.identity {
            *name = new(name);
        }
        if let Intent::Add { fields, .. } | Intent::Update(fields) = &mut request.intent {
            *fields = fields
                .iter()
                .map(|(name, text)| (new(name), text.clone()))
                .collect();
        }
        if let Intent::Add { compared, .. } = &mut request.intent {
            for (name, _) in compared {
                *name = new(name);
            }
        }
        request
    }

    /// The value that the row must have in `field`, if that is part of its identity.
    pub(crate) fn identifies_by(&self, field: &str) -> Option<&Text> {
        let (_, text) = self.identity.iter().find(|(name, _)| name == field)?;
        text.as_ref()
    }

    pub(super) fn identity_fields(&self) -> Fields {
        self.identity
            .iter()
            .filter_map(|(name, text)| Some((name.clone(), text.clone()?)))
            .collect()
    }
}
