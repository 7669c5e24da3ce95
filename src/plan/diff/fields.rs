//! A declared row against its live one, field by field.

use super::rotation::Rotation;
use crate::base::text::{Name, Text};
use crate::base::words::count;
use crate::catalog::{Field, Kind, Menu, Trait};
use crate::desired::{Declared, DesiredMenu, DesiredRow, Wanted};
use crate::error::{Error, Hint, Warning, WarningCode};
use crate::lockout::{GROUPS, USERS};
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
        let (warnings, incomparable, left_alone) = Default::default();
        Self {
            snapshot,
            options,
            needs: Needs::new(snapshot),
            problems: Vec::new(),
            warnings,
            incomparable,
            left_alone,
        }
    }

    /// What must be written so that `live` is as declared.
    pub fn edit(&mut self, menu: &Menu, row: &DesiredRow, live: &Fields, is_pruned: bool) -> Edit {
        let (mut edit, no) = (Edit::default(), Text::from("no"));
        for declared in row
            .fields
            .iter()
            .filter(|field| !menu.is_identity(&field.name))
        {
            let name = &declared.name;
            let filled = self.with_routers_parts(menu, declared, live);
            // Unset, `disabled` would go back to `yes` in the menus whose rows start so.
            let wanted = declared
                .text()
                .or(filled.as_ref())
                .or((name == "disabled" && declared.value == Wanted::Unset).then_some(&no));
            let Some(field) = menu
                .field(name)
                .filter(|field| field.exists_in(self.snapshot.model.version))
            else {
                // Rehearsal refuses it, even where the router shows the same value.
                edit.want(menu, name, wanted);
                continue;
            };
            let shown = live_value(menu, live, name).filter(|text| !text.is_empty());
            // With nothing given the router makes up a value, so the one that it shows will do.
            let is_left_to_router = field.is(Trait::Generated)
                && !field.is(Trait::Optional)
                && field.default.as_ref().is_none_or(String::is_empty)
                && !field.words.iter().any(|word| word == "none")
                && wanted.is_none_or(Text::is_empty);
            if is_left_to_router
                || (matches!(declared.value, Wanted::Withheld { .. }) && filled.is_none())
            {
                continue;
            } else if field.is(Trait::Ticking) {
                let message = format!(
                    "`{name}` in {} changes by itself, so it is left alone",
                    menu.path
                );
                self.warnings.push(
                    Warning::new(
                        WarningCode::NotComparable,
                        message,
                        "Remove it, and use /system/ntp/client.",
                    )
                    .at(&declared.name_place),
                );
            } else if field.is(Trait::Secret)
                && (field.is(Trait::WriteOnly)
                    || shown.map_or_else(
                        || wanted.is_some_and(|text| !text.is_empty()) && !self.sees_secrets(),
                        |text| text == MASK,
                    ))
            {
                if self.rotates(menu, live) || changes_hands(menu, row, live) {
                    edit.want(menu, name, wanted);
                } else {
                    self.incomparable
                        .push(messages::field_of(name, &label(menu, live)));
                }
            } else if field.is(Trait::WriteOnly)
                || field.is(Trait::Secret)
                    && shown.is_some()
                    && wanted.is_some_and(|text| text == "auto" || text == MASK)
            {
                continue;
            } else if !holds(menu, live, name, wanted) {
                edit.want(menu, name, wanted);
            }
        }
        self.undeclared_fields(menu, row, live, is_pruned, &mut edit);
        edit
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

    fn undeclared_fields(
        &mut self,
        menu: &Menu,
        row: &DesiredRow,
        live: &Fields,
        is_pruned: bool,
        edit: &mut Edit,
    ) {
        let is_declared = |name: &Name| {
            row.fields.iter().any(|field| {
                field.name == *name
                    || menu
                        .field(&field.name)
                        .is_some_and(|field| field.becomes.as_ref() == Some(name))
            })
        };
        for (name, preset) in menu.presets().filter(|_| is_pruned) {
            let preset = Text::from(preset);
            if !is_declared(name) && !holds(menu, live, name, Some(&preset)) {
                edit.want(menu, name, Some(&preset));
            }
        }
        let (mut drift, disabled) = (Vec::new(), Name::from("disabled"));
        let is_open = |name: &Name| menu.kind != Kind::Settings && !is_declared(name);
        // A radio that came turned off may have no password yet.
        let came_off = live.has("default-name")
            && menu.canonical_or_default(&disabled, None) == "true"
            || is_as_shipped(menu, live, &disabled);
        if is_open(&disabled)
            && menu.field(&disabled).is_some()
            && live.canonical(menu, &disabled) == "true"
            && !came_off
        {
            if is_pruned {
                edit.want(menu, &disabled, Some(&"no".into()));
            } else if menu.takes_new_rows() {
                drift.push("`disabled=yes`".to_owned());
            }
        }
        for (name, text) in live
            .iter()
            .filter(|(name, _)| is_open(name) && **name != disabled)
        {
            let Some(field) = menu.field(name).filter(|field| {
                field.exists_in(self.snapshot.model.version) && !field.is_as_absent(text)
            }) else {
                continue;
            };
            if [
                Trait::Generated,
                Trait::Secret,
                Trait::WriteOnly,
                Trait::CreateOnly,
            ]
            .iter()
            .any(|left| field.is(*left))
                || field.preset.is_some()
                || is_as_shipped(menu, live, name)
            {
                continue;
            }
            // A row shows what it inherits from a profile or a template as if it were its own.
            let may_be_inherited = ["configuration", "templates"]
                .into_iter()
                .chain(name.split_once('.').map(|(profile, _)| profile))
                .any(|source| row.get(source).is_some());
            let is_resettable = name == "comment"
                || (field.is(Trait::Optional) || field.is(Trait::Confirmed)) && !may_be_inherited;
            if is_pruned && is_resettable {
                edit.want(menu, name, None);
            } else if is_pruned && !may_be_inherited && looks_chosen(menu, field, text, live) {
                self.left_alone
                    .push(messages::field_of(name, &label(menu, live)));
            } else if menu.holds_rules() && field.is_matcher() {
                drift.push(format!(
                    "`{name}={}`",
                    field.encode(Some(text)).unwrap_or_default()
                ));
            }
        }
        if !drift.is_empty() {
            let message = format!(
                "{} `{}` also has {} on the router, which the file does not declare",
                menu.path,
                label(menu, live),
                drift.join(" and ")
            );
            let hint = "Declare it, set it to `null`, or use `prune: true` to have it reset.";
            self.warnings
                .push(Warning::new(WarningCode::UndeclaredField, message, hint).at(&row.place));
        }
    }

    /// Whether an empty secret really is empty. Without the `sensitive` policy it may only be hidden.
    fn sees_secrets(&mut self) -> bool {
        if !self.snapshot.is_offline() {
            [USERS, GROUPS]
                .iter()
                .for_each(|path| self.needs.menu(path));
        }
        self.snapshot
            .policies()
            .is_some_and(|policies| policies.contains(&"sensitive"))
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
        let (secrets, fields) = (
            std::mem::take(&mut self.incomparable),
            std::mem::take(&mut self.left_alone),
        );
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

/// Whether someone probably set this value, which is not what its absence means.
/// Where no default is on record, a router shows one all the same, and it mostly says "nothing".
fn looks_chosen(menu: &Menu, field: &Field, text: &Text, live: &Fields) -> bool {
    const NOTHING: [&str; 11] = [
        "0",
        "0s",
        "0.0.0.0",
        "0.0.0.0/0",
        "all",
        "any",
        "auto",
        "default",
        "disabled",
        "none",
        "unlimited",
    ];
    if field.default.is_some()
        || field.clear.is_some()
        || field.is_multiple() && field.words.is_empty()
    {
        return true;
    }
    let is_nothing = |text: &str| NOTHING.contains(&text) || text == "no";
    let says_nothing = is_nothing(&text.lossy()) || text.lossy().split('/').all(is_nothing);
    let is_essential =
        field.is(Trait::Required) || field.is(Trait::Expected) || menu.key.contains(&field.name);
    !(says_nothing || is_essential || live.is_stock(menu))
}

/// A row that was paired by a weak sign may be someone else's now, and must not keep its old secret.
/// So it is with a row that gets another key, or any other value where the menu has no key.
fn changes_hands(menu: &Menu, row: &DesiredRow, live: &Fields) -> bool {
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

/// A stock row's own value, which need not be the default for new rows.
fn is_as_shipped(menu: &Menu, live: &Fields, name: &str) -> bool {
    let has = |name: &str, value: &String| {
        live.canonical(menu, name) == menu.canonical(name, &value.as_str().into())
    };
    menu.stock.iter().any(|stock| {
        stock.first().is_some_and(|(name, value)| has(name, value))
            && stock.get(name).is_some_and(|value| has(name, value))
    })
}
