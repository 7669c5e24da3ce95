//! A declared row against its live one, field by field.
//!
//! Values are compared by meaning, so `600` equals `10m`. Some cannot be compared at all, such as a
//! password that the router never shows. Those are left as they are, and the plan says so.

use super::rotation::Rotation;
use super::undeclared::{Pair, Remaining, Undeclared};
use crate::base::text::{Name, Text};
use crate::base::words::count;
use crate::catalog::{Field, GROUPS, Menu, Trait, USERS};
use crate::desired::{Declared, DesiredMenu, DesiredRow, Wanted};
use crate::error::{Error, Hint, Warning, WarningCode};
use crate::model::{Fields, MASK, label};
use crate::plan::edit::{Edit, holds, live_value};
use crate::plan::reads::needs::Needs;
use crate::plan::report::messages::{self, listed};
use crate::plan::report::secrets;
use crate::plan::{Options, Snapshot};

pub(crate) struct Comparer<'a> {
    snapshot: &'a Snapshot,
    options: &'a Options,
    pub needs: Needs<'a>,
    /// Fields that cannot be compared, and must not pass for unchanged.
    pub problems: Vec<Error>,
    /// For the menu at hand, as are the two lists below.
    warnings: Vec<Warning>,
    /// Secrets that cannot be compared.
    incomparable: Vec<String>,
    /// Fields that pruning leaves.
    left_alone: Vec<String>,
}

impl<'a> Comparer<'a> {
    pub fn new(snapshot: &'a Snapshot, options: &'a Options) -> Self {
        Self {
            snapshot,
            options,
            needs: Needs::new(snapshot),
            problems: Vec::new(),
            warnings: Vec::new(),
            incomparable: Vec::new(),
            left_alone: Vec::new(),
        }
    }

    /// What must be written so that `live` is as declared.
    pub fn edit(
        &mut self,
        menu: &Menu,
        row: &DesiredRow,
        live: &Fields,
        undeclared: Undeclared,
    ) -> Edit {
        let pair = Pair { menu, row, live };
        let mut edit = Edit::default();
        for declared in row
            .fields
            .iter()
            .filter(|field| !menu.is_identity(&field.name))
        {
            let filled = self.with_routers_parts(menu, declared, live);
            let wanted = match &declared.value {
                Wanted::Text(text) => Some(text),
                // Unset, `disabled` would go back to `yes` in the menus whose rows start so.
                Wanted::Unset if declared.name == "disabled" => Some(&"no".into()),
                Wanted::Unset | Wanted::Withheld { .. } => filled.as_ref(),
            };
            if self.must_write(pair, declared, wanted) {
                edit.want(menu, &declared.name, wanted);
            }
        }
        let remaining = pair.settle_undeclared(undeclared, self.snapshot.model.version, &mut edit);
        if undeclared != Undeclared::Left {
            pair.reset_uncovered(self.snapshot.model.version, &mut edit);
        }
        pair.settle_hidden(&mut edit, &mut self.warnings);
        self.note_remaining(pair, &remaining);
        edit
    }

    /// Whether a declared field needs a write. `wanted` is `None` for a field that is to be unset.
    fn must_write(&mut self, pair: Pair, declared: &Declared, wanted: Option<&Text>) -> bool {
        let (menu, live, name) = (pair.menu, pair.live, &declared.name);
        let Some(field) = menu
            .field(name)
            .filter(|field| field.exists_in(self.snapshot.model.version))
        else {
            // What cannot exist is unset already, so `null` lets one file serve releases with and without a field.
            // Rehearsal refuses anything else, even where the router shows the same value.
            return wanted.is_some() || menu.surely_lacks(name);
        };
        let is_withheld = matches!(declared.value, Wanted::Withheld { .. }) && wanted.is_none();
        if is_withheld || is_left_to_router(field, wanted) || live.hides(menu, name) {
            return false;
        }
        if field.is(Trait::Ticking) {
            let message = format!(
                "`{name}` in {} changes by itself, so it is left alone",
                menu.path
            );
            let hint = "Remove it, and use /system/ntp/client.";
            self.warnings.push(
                Warning::new(WarningCode::NotComparable, message, hint).at(&declared.name_place),
            );
            return false;
        }
        if field.is(Trait::Secret) {
            return self.must_write_secret(pair, field, wanted);
        }
        // Other write-only fields show in another form, which matching and `unverifiable` check.
        !field.is(Trait::WriteOnly) && !holds(menu, live, name, wanted)
    }

    fn must_write_secret(&mut self, pair: Pair, field: &Field, wanted: Option<&Text>) -> bool {
        let (menu, live) = (pair.menu, pair.live);
        let shown = live_value(menu, live, &field.name).filter(|text| !text.is_empty());
        let is_hidden = field.is(Trait::WriteOnly)
            || match shown {
                Some(text) => text == MASK,
                None => wanted.is_some_and(|text| !text.is_empty()) && !self.sees_secrets(),
            };
        if is_hidden {
            let is_rewritten = self.rotates(menu, live) || changes_hands(pair);
            if !is_rewritten {
                self.incomparable
                    .push(messages::field_of(&field.name, &label(menu, live)));
            }
            return is_rewritten;
        }
        // `private-key: auto` asks for a new key only while there is none.
        let takes_any =
            shown.is_some() && wanted.is_some_and(|text| text == "auto" || text == MASK);
        !takes_any && !holds(menu, live, &field.name, wanted)
    }

    /// The whole of a text that lacks an optional secret, with the router's part in its place.
    fn with_routers_parts(
        &mut self,
        menu: &Menu,
        declared: &Declared,
        live: &Fields,
    ) -> Option<Text> {
        let Wanted::Withheld {
            around: Some(gapped),
            ..
        } = &declared.value
        else {
            return None;
        };
        match secrets::fill(
            menu,
            declared,
            gapped,
            live_value(menu, live, &declared.name),
        ) {
            Ok(text) => Some(text),
            Err(problem) => {
                self.problems.push(problem);
                None
            }
        }
    }

    fn note_remaining(&mut self, Pair { menu, row, live }: Pair, remaining: &Remaining) {
        for name in &remaining.unmanaged {
            self.left_alone
                .push(messages::field_of(name, &label(menu, live)));
        }
        if !remaining.narrowing.is_empty() {
            let message = format!(
                "{} `{}` also has {} on the router, which the file does not declare",
                menu.path,
                label(menu, live),
                remaining.narrowing.join(" and ")
            );
            let hint = "Declare it, set it to `null`, or use `prune: true` to have it reset.";
            self.warnings
                .push(Warning::new(WarningCode::UndeclaredField, message, hint).at(&row.place));
        }
    }

    /// Whether an empty secret really is empty. Without the `sensitive` policy it may only be hidden.
    fn sees_secrets(&mut self) -> bool {
        if !self.snapshot.is_offline() {
            self.needs.menu(USERS);
            self.needs.menu(GROUPS);
        }
        self.snapshot.sees_secrets() == Some(true)
    }

    fn rotates(&self, menu: &Menu, live: &Fields) -> bool {
        self.options
            .rotate_secrets
            .iter()
            .any(|typed| Rotation::parse(typed).covers(menu, live))
    }

    /// Ends a menu. Secrets and unmanaged fields get one warning each, however many rows they are about.
    pub fn warnings_about(&mut self, menu: &Menu, declared: &DesiredMenu) -> Vec<Warning> {
        let place = declared.blocks.first().map(|block| &block.place);
        let secrets = std::mem::take(&mut self.incomparable);
        let fields = std::mem::take(&mut self.left_alone);
        if !secrets.is_empty() {
            let why = if self.snapshot.is_offline() {
                "the export does not show"
            } else {
                "the router does not show this user"
            };
            let message = format!(
                "{} in {} cannot be compared, because {why} the value: {}",
                count(secrets.len(), "secret"),
                menu.path,
                listed(&secrets, secrets.len())
            );
            let hint = Hint::RotateSecrets {
                menu: menu.path.clone(),
            };
            self.warnings
                .push(Warning::hinted(WarningCode::NotComparable, message, &hint).at(place));
        }
        if !fields.is_empty() {
            let message = format!(
                "{} in {} left unmanaged, since no default is known for certain: {}",
                count(fields.len(), "field"),
                menu.path,
                listed(&fields, fields.len())
            );
            self.warnings.push(
                Warning::new(
                    WarningCode::UnmanagedField,
                    message,
                    "Declare it to manage it.",
                )
                .at(place),
            );
        }
        std::mem::take(&mut self.warnings)
    }
}

/// Given no `mac-address`, the router makes one up, so the one that it shows will do for `null` or `""`.
fn is_left_to_router(field: &Field, wanted: Option<&Text>) -> bool {
    let can_be_absent = field.is(Trait::Optional)
        || field
            .default
            .as_ref()
            .is_some_and(|default| !default.is_empty())
        || field.words.iter().any(|word| word == "none");
    field.is(Trait::Generated) && !can_be_absent && wanted.is_none_or(Text::is_empty)
}

/// A row that was paired by a weak sign may be someone else's now, and must not keep its old secret.
/// So it is with a row that gets another key, or any other value where the menu has no key.
fn changes_hands(Pair { menu, row, live }: Pair) -> bool {
    if row.was.is_some() || live.is_stock(menu) {
        return false;
    }
    let differs = |name: &Name| {
        row.text(name)
            .is_some_and(|text| !holds(menu, live, name, Some(text)))
    };
    if menu.key.is_empty() {
        let is_telling =
            |name: &&Name| *name == "comment" || menu.field(name).is_some_and(Field::is_content);
        return row
            .fields
            .iter()
            .map(|field| &field.name)
            .filter(is_telling)
            .any(differs);
    }
    menu.key.iter().any(differs)
}
