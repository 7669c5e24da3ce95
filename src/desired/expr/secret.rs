//! `env()` and `secret()`, and what becomes of their values.
//!
//! At rest, in a var or an item, secret text is an opaque value that no filter or operator can read. An expression that
//! computes with one has it *revealed* first. That is noted, and the expression's result is then *concealed* in turn.
//! So `user.name` stays readable beside `user.password`, while `user.password | upper` is as secret as the password.

use std::cell::{Cell, RefCell};

use minijinja::Value;

use super::fault::fault;
use super::opaque::{from_text, secret_text};
use super::sorting;
use super::value::{List, Record, holds_secret, render};
use crate::base::text::{Printable, Text};
use crate::base::wireguard;
use crate::config::SecretSources;
use crate::desired::{Gapped, Reference};
use crate::error::{Code, Error, Result};

/// Whether a filter only picks or arranges what `operand` holds, without reading a secret.
pub fn passes_through(filter: &str, operand: &Value, arguments: &[Value]) -> bool {
    if secret_text(operand).is_some() {
        return filter == "default" && arguments.len() < 2;
    }
    let attribute = match filter {
        "default" | "first" | "items" | "last" | "length" | "list" | "reverse" => return true,
        "dictsort" => return arguments.is_empty(),
        "selectattr" | "rejectattr" => arguments.first().cloned(),
        "groupby" => sorting::named(arguments, "attribute").or(arguments.first().cloned()),
        "map" | "sort" | "unique" => sorting::named(arguments, "attribute"),
        _ => None,
    };
    let (Some(list), Some(paths)) = (
        List::inside(operand),
        attribute.as_ref().and_then(Value::as_str),
    ) else {
        return false;
    };
    let is_secret = |item, path: &str| {
        sorting::attribute(item, path.trim()).is_ok_and(|value| holds_secret(&value))
    };
    !list
        .items
        .iter()
        .any(|item| paths.split(',').any(|path| is_secret(item, path)))
}

/// The variables and the secret sources that one router's expressions can read.
pub struct Secrets<'a> {
    /// Refuses a name that a state may not read. `None` is a variable that is not set.
    read: &'a dyn Fn(&str) -> Result<Option<Text>>,
    sources: &'a SecretSources,
    /// Whether the expression that is being evaluated has revealed a secret.
    was_revealed: Cell<bool>,
    references: RefCell<Vec<Reference>>,
}

impl<'a> Secrets<'a> {
    pub fn new(read: &'a dyn Fn(&str) -> Result<Option<Text>>, sources: &'a SecretSources) -> Self {
        Self {
            read,
            sources,
            was_revealed: Cell::new(false),
            references: RefCell::default(),
        }
    }

    pub fn note(
        &self,
        function: &'static str,
        name: &str,
        is_optional: bool,
        value: Option<&Text>,
    ) {
        // The name of a variable may have been computed from a secret.
        if !self.was_revealed.get() {
            self.references.borrow_mut().push(Reference {
                function,
                name: name.into(),
                is_optional,
                value: value.map(Text::as_secret),
            });
        }
    }

    pub fn take_references(&self) -> Vec<Reference> {
        self.references.take()
    }

    /// `env(name, optional=is_optional)`.
    pub(super) fn env(&self, name: &str, is_optional: bool) -> Result<Value> {
        let found = (self.read)(name)?;
        self.note("env", name, is_optional, found.as_ref());
        match found {
            Some(text) => Ok(from_text(text.as_secret())),
            None if is_optional => Ok(from_text(Gapped::placeholder(name))),
            None => Err(Error::new(
                Code::MissingSecret,
                format!("the variable `{}` is not set", Printable(name)),
                "Set it, or add `optional=true` to keep what the router has.",
            )),
        }
    }

    /// `secret(reference, optional=is_optional)`. The reference goes into a command line and into errors.
    pub(super) fn secret(&self, reference: &Value, is_optional: bool) -> Result<Value> {
        if holds_secret(reference) {
            return Err(fault(
                "a secret cannot be a part of the key of another",
                "Use a var for that.",
            ));
        }
        let reference = render(reference)?;
        let found = self.sources.for_state(&reference, is_optional)?;
        self.note("secret", &reference, is_optional, found.as_ref());
        Ok(from_text(
            found.unwrap_or_else(|| Gapped::placeholder(&reference)),
        ))
    }

    /// Runs one expression. If it revealed a secret, its result is secret, and so is the reason why it failed.
    pub(super) fn watch(&self, evaluate: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let outer = self.was_revealed.replace(false);
        let outcome = evaluate();
        if self.was_revealed.replace(outer) {
            outcome
                .and_then(|value| conceal(&value))
                .map_err(without_reason)
        } else {
            outcome
        }
    }

    /// `value` with plain text in place of its secrets, to compute with.
    pub(super) fn reveal(&self, value: Value) -> Result<Value> {
        if !holds_secret(&value) {
            return Ok(value);
        }
        let revealed = revealed(&value)?;
        self.was_revealed.set(true);
        Ok(revealed)
    }
}

/// The filter `wg_public`: the one thing that is computed from a secret and is none.
pub(super) fn wg_public(private: &Value) -> Result<Value> {
    let private = revealed(private)?;
    let public = private
        .as_str()
        .and_then(|key| wireguard::public_key(key.as_bytes()));
    public.map(Value::from).ok_or_else(|| {
        fault(
            "`wg_public` is given something that is no WireGuard key",
            "It takes 44 characters of base64, as `wg genkey` prints them.",
        )
    })
}

pub(super) fn revealed(value: &Value) -> Result<Value> {
    map_scalars(value, &|scalar| match secret_text(scalar) {
        Some(text) => Gapped::refuse_in(text).map(|()| text.lossy().into()),
        None => Ok(scalar.clone()),
    })
}

fn conceal(value: &Value) -> Result<Value> {
    map_scalars(value, &|scalar| match secret_text(scalar) {
        Some(text) => Ok(from_text(text.as_secret())),
        None if scalar.is_none() || scalar.is_undefined() => Ok(scalar.clone()),
        None => Ok(render(scalar).map_or_else(
            |_| scalar.clone(),
            |text| from_text(Text::from(text).as_secret()),
        )),
    })
}

fn map_scalars(value: &Value, change: &dyn Fn(&Value) -> Result<Value>) -> Result<Value> {
    if let Some(list) = List::inside(value) {
        let items = list.items.iter().map(|item| map_scalars(item, change));
        return Ok(list.with_items(items.collect::<Result<_>>()?));
    }
    let Some(record) = value.downcast_object_ref::<Record>() else {
        return change(value);
    };
    let mut fields = Vec::new();
    for (name, field) in record.fields() {
        fields.push((name.clone(), map_scalars(field, change)?));
    }
    Ok(record.with_fields(fields))
}

/// A message can name a file, a key or a variable that was computed from the secret.
fn without_reason(error: Error) -> Error {
    match error.code {
        Code::LimitExceeded => error,
        Code::MissingSecret
            if error.details.contains_key("variable")
                || error.details.contains_key("secretSource") =>
        {
            error
        }
        Code::MissingSecret => Error::new(
            Code::MissingSecret,
            "this expression reads several variables, and one of them is not set",
            "Set each variable that it gives to `env()`.",
        ),
        _ => fault(
            "this expression fails, and the reason could show a secret that it reads",
            "Check the secret's value. To see the reason, put ordinary text in place of `env()` or `secret()`.",
        ),
    }
}
