//! The checks of one router, with their expressions evaluated and their values looked over.

use std::net::IpAddr;
use std::time::Duration;

use super::values::{alternatives, for_each_item, holds};
use crate::base::text::{Name, Printable, Text};
use crate::catalog::{Menu, scalar};
use crate::config::{address_of, probe_target_of};
use crate::desired::expr::Scope;
use crate::desired::syntax::check::{CheckForm, Setting, TestForm};
use crate::desired::syntax::form::SelectorForm;
use crate::desired::syntax::menu::is_menu_path;
use crate::desired::syntax::reader::invalid;
use crate::desired::{
    Check, Condition, Gapped, RowsTest, Test, blank, is_hidden, menu_or_unknown, menu_path,
};
use crate::error::{Code, Error, Result, Span};

/// Without those that repeat an earlier one, as when each use of a module asks for `standard`.
pub(super) fn distinct(mut checks: Vec<Check>) -> Vec<Check> {
    let mut seen = foldhash::HashSet::default();
    checks.retain(|check| seen.insert(serde_json::to_string(check).unwrap_or_default()));
    checks
}

/// The checks that one item of `checks` stands for: none if its `$if` is false, and several with `$each`.
pub(super) fn resolve(form: &CheckForm, scope: Scope) -> Result<Vec<Check>> {
    for_each_item(form.each.as_ref(), &form.place, 1, scope, |scope| {
        check(form, scope).map(Vec::from_iter)
    })
}

fn check(form: &CheckForm, scope: Scope) -> Result<Option<Check>> {
    if !holds(form.condition.as_ref(), scope, true)? {
        return Ok(None);
    }
    let test = match &form.test {
        TestForm::Standard => Test::Standard,
        TestForm::Ping { target, from } => Test::Ping {
            target: host(target, scope)?,
            from: from.as_ref().map(|it| address(it, scope)).transpose()?,
        },
        TestForm::Resolve(name) => Test::Resolve(dns_name(name, scope)?),
        TestForm::Rows {
            menu,
            pick,
            expect,
            count,
        } => {
            let path = path(menu, scope)?;
            let menu = menu_or_unknown(&path);
            Test::Rows(RowsTest {
                pick: conditions(pick.as_ref(), &menu, scope)?,
                expect: conditions(expect.as_ref(), &menu, scope)?,
                count: count.as_ref().map(|it| least(it, scope)).transpose()?,
                menu: path,
            })
        }
    };
    Ok(Some(Check {
        name: form.name.as_ref().map(|it| text(it, scope)).transpose()?,
        test,
        within: form
            .within
            .as_ref()
            .map(|it| within(it, scope))
            .transpose()?,
        place: Some(scope.place(&form.place)),
    }))
}

fn refuse_secret(text: &Text, place: &Span) -> Result<()> {
    Gapped::refuse_in(text).map_err(|error| error.at(place))?;
    if text.has_secret() {
        let message = "a check cannot hold a secret, since reports and the journal show it";
        return Err(invalid(place, message, "Use a var for this value."));
    }
    Ok(())
}

fn text(setting: &Setting, scope: Scope) -> Result<String> {
    let text = setting.template.text(&scope)?;
    refuse_secret(&text, &setting.place)?;
    Ok(text.lossy().trim().to_owned())
}

fn host(setting: &Setting, scope: Scope) -> Result<String> {
    let typed = text(setting, scope)?;
    match probe_target_of(&typed) {
        Some(host) => Ok(host),
        None => Err(invalid(
            &setting.place,
            format!("`{}` is not an address or a host name", Printable(&typed)),
            "Write one, with no prefix length, as in `192.0.2.1` or `example.com`.",
        )),
    }
}

/// A router answers with the address itself when it is asked to resolve one, so that check could never fail.
fn dns_name(setting: &Setting, scope: Scope) -> Result<String> {
    let name = host(setting, scope)?;
    if address_of(&name).is_some() {
        let message = "`resolve` takes a name, not an address";
        let remedy = "Write one such as `example.com`, or use `ping`.";
        return Err(invalid(&setting.place, message, remedy));
    }
    Ok(name)
}

fn address(setting: &Setting, scope: Scope) -> Result<IpAddr> {
    text(setting, scope)?.parse().map_err(|_| {
        let remedy = "Write one of the router's own addresses, with no prefix length.";
        invalid(&setting.place, "`from` is not an address", remedy)
    })
}

fn path(setting: &Setting, scope: Scope) -> Result<Name> {
    let typed = text(setting, scope)?;
    let path = menu_path(&typed);
    if !is_menu_path(&path) {
        let message = format!("`{}` is not a menu path", Printable(&typed));
        let remedy = "Write it as in `/routing/bgp/session`.";
        return Err(Error::new(Code::UnknownMenu, message, remedy).at(&setting.place));
    }
    Ok(path)
}

fn least(setting: &Setting, scope: Scope) -> Result<usize> {
    match text(setting, scope)?.parse() {
        Ok(count) if count > 0 => Ok(count),
        _ => Err(invalid(
            &setting.place,
            "`count` must be a whole number from 1",
            "It is the least number of rows, so with 0 the check could never fail.",
        )),
    }
}

fn within(setting: &Setting, scope: Scope) -> Result<Duration> {
    match scalar::duration(&text(setting, scope)?) {
        Some(time) if !time.is_zero() && time <= Duration::from_hours(24) => Ok(time),
        _ => Err(invalid(
            &setting.place,
            "`within` is not a time of up to a day",
            "Write it as in `90s` or `2m`.",
        )),
    }
}

fn conditions(form: Option<&SelectorForm>, menu: &Menu, scope: Scope) -> Result<Vec<Condition>> {
    let mut conditions = Vec::new();
    for term in form.iter().flat_map(|form| &form.terms) {
        // Whether a glob fits would spell the secret out, letter by letter.
        if menu.field(&term.name).is_some() && is_hidden(menu, &term.name) {
            let message = format!("a check cannot look at `{}`, which is secret", term.name);
            let remedy = "Remove it. A plan compares secrets.";
            return Err(invalid(&term.name_place, message, remedy));
        }
        let any_of = alternatives(&term.given, term, scope)?;
        blank::check_term(term, &any_of)?;
        for text in any_of.iter().flatten() {
            refuse_secret(text, &term.value_place)?;
        }
        conditions.push(Condition::new(term.name.clone(), any_of));
    }
    Ok(conditions)
}
