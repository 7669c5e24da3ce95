//! The files that apply to a router, with their expressions and secrets evaluated for it.

mod absent;
mod agreement;
mod checks;
mod documents;
mod expect;
mod merge;
mod secrets;
mod values;

use std::sync::Arc;

use indexmap::IndexMap;

use super::expr::{List, Scope, Template, Tree};
use super::syntax::document::BlockForm;
use super::syntax::form::{Directives, FieldForm, Given, RowForm, SelectorForm};
use super::syntax::own::Own;
use super::syntax::reader::invalid;
use super::{
    Block, Check, Declared, DesiredRow, Expectation, Gapped, Selector, Subject, Term, Wanted, blank,
};
use crate::base::text::{Name, Printable, Text};
use crate::catalog::{Menu, Trait};
use crate::error::{Code, Error, Result, Span, Warning, WarningCode};
pub use agreement::{has_key, key_fields};
pub use documents::resolve;
use merge::{Incoming, Layering, Merger};
use values::{alternatives, as_list, gather, holds};

/// After this many, the other items of an `$each` would only repeat the mistake.
const PROBLEMS_PER_FEED: usize = 10;

struct Resolver<'a> {
    router: &'a Subject,
    read_variable: &'a dyn Fn(&str) -> Result<Option<Text>>,
    /// The `prune` of the file that uses the module at hand.
    inherited_prune: Option<bool>,
    /// Which item of each `use` with `each` led to the module at hand, outermost first.
    used_for: Vec<String>,
    menus: IndexMap<Name, Merger>,
    own: Own,
    checks: Vec<Check>,
    expect: Vec<Expectation>,
    problems: Vec<Error>,
    warnings: Vec<Warning>,
}

/// `item 3`, and where that was written if it is known.
fn item_label(position: usize, origin: Option<&Span>) -> String {
    let number = position + 1;
    match origin {
        Some(origin) => format!("item {number} at {}:{}", origin.file(), origin.line()),
        None => format!("item {number}"),
    }
}

impl Resolver<'_> {
    /// `item` says which item of an `$each` it was, if any.
    fn report(&mut self, outcome: Result<()>, item: &str, scope: Scope) {
        let Err(mut first) = outcome else { return };
        let others = std::mem::take(&mut first.others);
        let id = &self.router.id;
        for mut problem in std::iter::once(first).chain(others) {
            problem.place = problem.place.as_ref().map(|place| scope.place(place));
            // Other problems read the same for every router, so that a fleet can list them once.
            let varies = matches!(problem.code, Code::InvalidExpression | Code::MissingSecret)
                || !item.is_empty()
                || !self.used_for.is_empty();
            let mut whose = Vec::new();
            if varies && !id.is_empty() {
                whose.push(format!("router {}", Printable(id)));
            }
            whose.extend(self.used_for.iter().cloned());
            if !item.is_empty() {
                whose.push(item.to_owned());
            }
            if !whose.is_empty() {
                problem.message = format!("{} ({})", problem.message, whose.join(", "));
            }
            self.problems.push(if id.is_empty() {
                problem
            } else {
                problem.with("routerId", id)
            });
        }
    }

    fn block(&mut self, form: &BlockForm, scope: Scope) -> Result<()> {
        // Settings have one row, whose `$if` switches the whole block.
        if form.is_settings
            && let Some(directives) = form.rows.first().and_then(|row| row.directives.as_ref())
            && !holds(directives.condition.as_ref(), scope, true)?
        {
            return Ok(());
        }
        if !holds(form.condition.as_ref(), scope, true)? {
            return Ok(());
        }
        let at = self.open(form, scope)?;
        self.rows(at, form, scope);
        Ok(())
    }

    /// Starts a block, and returns the position of its menu.
    fn open(&mut self, form: &BlockForm, scope: Scope) -> Result<usize> {
        let selector = |selector: &SelectorForm| {
            selector_of(&form.menu, &selector.place, &selector.terms, scope)
        };
        let block = Block {
            place: scope.place(&form.place),
            prune: self.prune_of(form),
            scope: form.scope.as_ref().map(selector).transpose()?,
            ignore: gather(
                form.ignore
                    .iter()
                    .map(|ignore| selector(ignore)?.check_values(&form.menu)),
            )?,
            keep: form.keep.clone(),
            max_remove: form.max_remove,
            has_empty_feed: false,
            is_beyond_catalog: form.is_beyond_catalog,
        };
        let slot = self.menus.entry(form.menu.path.clone());
        let at = slot.index();
        slot.or_insert_with(|| Merger::new(Arc::clone(&form.menu), form.is_settings))
            .open(block, form.is_settings)?;
        if !form.rows.is_empty() {
            self.menus[at].note_written_rows();
        }
        Ok(at)
    }

    fn prune_of(&self, form: &BlockForm) -> Option<bool> {
        if form.is_settings {
            None
        } else {
            form.prune.or(self.inherited_prune)
        }
    }

    fn rows(&mut self, at: usize, form: &BlockForm, scope: Scope) {
        for row in &form.rows {
            let outcome = match row
                .directives
                .as_ref()
                .and_then(|directives| directives.each.as_ref())
            {
                Some((place, list)) => self.feed(at, row, place, list, scope),
                None => self.row(at, row, scope, None),
            };
            self.report(outcome, "", scope);
            if self.must_stop(scope) {
                break;
            }
        }
    }

    /// Once the budget is spent and that is reported, everything else would fail for the same reason.
    fn must_stop(&self, scope: Scope) -> bool {
        scope.budget().is_spent() && !self.problems.is_empty()
    }

    fn feed(
        &mut self,
        menu: usize,
        form: &RowForm,
        place: &Span,
        list: &Tree,
        scope: Scope,
    ) -> Result<()> {
        let list = list.value(&scope)?;
        let list = as_list(&list, "$each", place)?;
        let condition = form
            .directives
            .as_ref()
            .and_then(|directives| directives.condition.as_ref());
        let candidates = condition.and_then(|condition| condition.candidates(list, &scope));
        let positions = candidates.unwrap_or_else(|| (0..list.items.len()).collect());
        scope
            .budget()
            .repeat_row(positions.len(), form.fields.len())
            .map_err(|error| error.at(place))?;
        let (known, rows_before) = (self.problems.len(), self.menus[menu].rows_added());
        for position in positions {
            let item = &list.items[position];
            let origin = scope.context.place_of(item);
            let outcome = self.row(
                menu,
                form,
                Scope {
                    item: Some(item),
                    ..scope
                },
                origin.as_ref(),
            );
            if outcome.is_err() {
                self.report(outcome, &item_label(position, origin.as_ref()), scope);
                if scope.budget().is_spent() {
                    break;
                }
            }
            if self.gives_up_on(list, position, known, &scope.place(place)) {
                break;
            }
        }
        if self.menus[menu].rows_added() == rows_before {
            self.menus[menu].note_empty_feed();
        }
        Ok(())
    }

    /// Whether the items of `list` up to `position` have added so many problems to the `known` ones that the rest
    /// are skipped. A warning then says so.
    fn gives_up_on(&mut self, list: &List, position: usize, known: usize, place: &Span) -> bool {
        let number = position + 1;
        if self.problems.len() - known < PROBLEMS_PER_FEED || number == list.items.len() {
            return false;
        }
        let message = format!("the items after number {number} were not checked");
        let hint = "Fix the problems and run again.";
        self.warnings
            .push(Warning::new(WarningCode::ItemsSkipped, message, hint).at(place));
        true
    }

    /// `origin` is where the row's item was written.
    fn row(
        &mut self,
        at: usize,
        form: &RowForm,
        scope: Scope,
        origin: Option<&Span>,
    ) -> Result<()> {
        let plain = Directives::default();
        let directives = form.directives.as_deref().unwrap_or(&plain);
        if !holds(directives.condition.as_ref(), scope, true)? {
            return Ok(());
        }
        let layering = Layering {
            overrides: directives.overrides,
            is_fed: scope.item.is_some(),
        };
        if holds(directives.absent.as_ref(), scope, false)? {
            let selector = selector_of(self.menus[at].menu(), &form.place, &form.fields, scope)?;
            let selector = selector.within(self.menus[at].scope());
            return self.menus[at].add_absent(selector, layering);
        }
        let anchor = |selector: &Option<SelectorForm>| {
            let menu = self.menus[at].menu();
            selector
                .as_ref()
                .map(|form| selector_of(menu, &form.place, &form.terms, scope).map(Box::new))
                .transpose()
        };
        let mut row = DesiredRow {
            place: scope.place(&form.place),
            block: 0,
            fields: gather(
                form.fields
                    .iter()
                    .map(|field| self.field(self.menus[at].menu(), field, scope, origin)),
            )?,
            was: anchor(&directives.was)?.map(|was| Box::new(was.within(self.menus[at].scope()))),
            merged_from: Vec::new(),
            restated: Vec::new(),
            keep: directives.keep.clone(),
            is_new: directives.is_new,
            before: anchor(&directives.before)?,
            after: anchor(&directives.after)?,
            replaces: directives.replaces,
            issuance: None,
        };
        if let Some(issuance) = &directives.issuance {
            row.issuance = Some(self.issuance(issuance, &row, scope)?);
        }
        self.menus[at].add(Incoming {
            row,
            identity: form.identity.as_ref(),
            layering,
            origin,
        })
    }

    fn field(
        &self,
        menu: &Menu,
        form: &FieldForm,
        scope: Scope,
        origin: Option<&Span>,
    ) -> Result<Declared> {
        let texts_before = scope.context.texts_read();
        let value = match &form.given {
            Given::Text(Template::Fixed(text)) => Wanted::Text(text.clone()),
            Given::Secret(secret) => self.secret(secret, &form.value_place, scope)?,
            _ => computed(menu, form, scope)?,
        };
        let secret = matches!(form.given, Given::Secret(_))
            || matches!(&value, Wanted::Text(text) if text.has_secret());
        let value = match value {
            Wanted::Text(text) => match Gapped::find(&text) {
                None => Wanted::Text(menu.conceal(&form.name, &text)),
                Some(gapped) => {
                    let variable = gapped.variables[0].clone();
                    Wanted::Withheld {
                        variable,
                        around: (!gapped.is_bare()).then(|| Arc::new(gapped)),
                    }
                }
            },
            other => other,
        };
        // Through a var, the file may have been read for an earlier row.
        let is_from_text = matches!(&value, Wanted::Text(text) if menu.field_is(&form.name, Trait::FileContents)
            && (scope.context.texts_read() > texts_before || scope.context.has_read_text(text)));
        // A bad value in a feed is the fault of its line, not of the template.
        let is_item =
            matches!(&form.given, Given::Text(Template::Whole(expression)) if expression.is_item);
        Ok(Declared {
            name: form.name.clone(),
            value,
            secret,
            is_from_text,
            name_place: scope.place(&form.name_place),
            value_place: match origin {
                Some(line) if is_item => line.clone(),
                _ => scope.place(&form.value_place),
            },
        })
    }
}

fn check_variable(router: &Subject, name: &str) -> Result<()> {
    // Windows ignores the case of variables.
    let upper = name.to_uppercase();
    let credentials = &router.credential_variables;
    let (message, remedy) = if name.is_empty()
        || name.contains(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c))
    {
        (
            "`env` takes the name of a variable".into(),
            "Write the name alone, as in `{env: WIFI_PASSWORD}`.",
        )
    } else if upper.starts_with("MIKROMCP_")
        || credentials.contains(name)
        || credentials.contains(&upper)
    {
        (
            format!("`{name}` is one of mikromcp's own variables"),
            "A state cannot read those. Use another name.",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(Code::ValidationError, message, remedy))
}

/// The value of a declared field that is not plain text or a reference.
fn computed(menu: &Menu, form: &FieldForm, scope: Scope) -> Result<Wanted> {
    let items = alternatives(&form.given, form, scope)?;
    blank::check_field(menu, form, &items)?;
    Ok(match items.as_slice() {
        [None] if !matches!(form.given, Given::List(_)) => Wanted::Unset,
        [Some(text)] => Wanted::Text(text.clone()),
        items => {
            let items: Option<Vec<_>> = items.iter().map(Option::as_ref).collect();
            let fault = || {
                invalid(
                    &form.value_place,
                    "a list of values cannot hold `null`",
                    "Remove that item.",
                )
            };
            Wanted::Text(Text::join(items.ok_or_else(fault)?, ","))
        }
    })
}

fn selector_of(menu: &Menu, place: &Span, terms: &[FieldForm], scope: Scope) -> Result<Selector> {
    let term = |form: &FieldForm| {
        let any_of = alternatives(&form.given, form, scope)?;
        blank::check_term(form, &any_of)?;
        for text in any_of.iter().flatten() {
            Gapped::refuse_in(text).map_err(|error| error.at(&form.value_place))?;
        }
        let place = scope.place(&form.name_place);
        let term = Term::new(menu, form.name.clone(), place, any_of);
        Ok(if scope.context.is_inline() {
            term.of_caller()
        } else {
            term
        })
    };
    Ok(Selector {
        place: scope.place(place),
        terms: gather(terms.iter().map(term))?,
    })
}
