//! The values of `{env:}`, `{file:}` and `{secret:}`, and the files and keys of certificates.

use std::sync::Arc;

use super::Resolver;
use crate::base::text::{Printable, Text};
use crate::catalog::SETTABLE_WHEN_SIGNED;
use crate::desired::expr::{Scope, Template};
use crate::desired::load::data::Format;
use crate::desired::syntax::issuance::{IssuanceForm, Way};
use crate::desired::syntax::reader::invalid;
use crate::desired::syntax::secret::{Secret, Store};
use crate::desired::{DesiredRow, Import, Issuance, KeySource, Wanted};
use crate::error::{Code, Error, Result, Span};

/// The name of a variable, a file or a key. Errors repeat it, so it must hold no secret.
fn open_name(name: &Template, scope: Scope) -> Result<Text> {
    let name = name.text(&scope)?;
    if name.has_secret() {
        let message =
            "a secret cannot be a part of the name of a variable, a file or another secret";
        return Err(Error::new(
            Code::ValidationError,
            message,
            "Use a var for that.",
        ));
    }
    Ok(name)
}

fn placed(error: Error, place: &Span) -> Error {
    if error.place.is_some() {
        error
    } else {
        error.at(place)
    }
}

impl Resolver<'_> {
    pub(super) fn secret(&self, secret: &Secret, place: &Span, scope: Scope) -> Result<Wanted> {
        self.look_up(secret, scope)
            .map_err(|error| placed(error, place))
    }

    fn look_up(&self, secret: &Secret, scope: Scope) -> Result<Wanted> {
        let name = open_name(&secret.name, scope)?;
        let value = match secret.store {
            Store::Variable => (self.read_variable)(&name.lossy())?,
            Store::Source => self
                .router
                .secrets
                .for_state(&name.lossy(), secret.optional)?,
            Store::File => {
                let path = scope.folder.join(&*name.lossy());
                path.exists()
                    .then(|| scope.context.files.secret(&path))
                    .transpose()?
            }
        };
        // The path of a file starts from the folder of the state file, so no other could repeat it.
        if secret.store != Store::File {
            let function = if secret.store == Store::Source {
                "secret"
            } else {
                "env"
            };
            scope
                .context
                .secrets
                .note(function, &name.lossy(), secret.optional, value.as_ref());
        }
        match value.filter(|value| !value.is_empty()) {
            Some(value) => Ok(Wanted::Text(value.as_secret())),
            None if secret.optional => Ok(Wanted::Withheld {
                variable: name.lossy().into(),
                around: None,
            }),
            None if secret.store == Store::File => Err(Error::new(
                Code::MissingSecret,
                format!("the file `{name}` is missing or empty"),
                "Create it. Its path starts from this file's folder.",
            )),
            None => Err(Error::new(
                Code::MissingSecret,
                format!("the variable `{name}` is not set"),
                "Set it, or add `optional: true` to keep what the router has.",
            )),
        }
    }

    /// What the `$import` or `$sign` of `row` comes to.
    pub(super) fn issuance(
        &self,
        form: &IssuanceForm,
        row: &DesiredRow,
        scope: Scope,
    ) -> Result<Arc<Issuance>> {
        let place = scope.place(&form.place);
        if row.text("name").is_none_or(Text::is_empty) {
            let remedy = "Give it a `name`, by which services use it and a renewal finds it.";
            return Err(invalid(&place, "this certificate has no name", remedy));
        }
        let issuance = match &form.way {
            Way::Import { file, key } => {
                refuse_template_fields(row)?;
                self.import(file, key.as_ref(), &place, scope)
            }
            Way::Sign { authority } => sign(authority.as_ref(), row, &place, scope),
        };
        issuance
            .map(Arc::new)
            .map_err(|error| placed(error, &place))
    }

    fn import(
        &self,
        file: &Template,
        key: Option<&Secret>,
        place: &Span,
        scope: Scope,
    ) -> Result<Issuance> {
        let file = open_name(file, scope)?.lossy().into_owned();
        let data = scope.context.files.data(scope.folder, &file, Format::Text);
        let data = data.map_err(|mut error| {
            if error.code == Code::InvalidSyntax {
                error.remedy = "It must be PEM. `openssl x509 -inform der` converts DER, and `openssl pkcs12 -noenc` a .p12 file.".into();
            }
            error
        })?;
        let key = match key.map(|key| self.secret(key, place, scope)).transpose()? {
            Some(Wanted::Text(key)) => KeySource::Given(key),
            Some(Wanted::Withheld { variable, .. }) => KeySource::Withheld(variable),
            Some(Wanted::Unset) | None => KeySource::None,
        };
        let import = Import::new(place, &file, data.value.as_str().unwrap_or_default(), key)?;
        Ok(Issuance::Import(Box::new(import)))
    }
}

fn sign(
    authority: Option<&Template>,
    row: &DesiredRow,
    place: &Span,
    scope: Scope,
) -> Result<Issuance> {
    let authority = authority.map(|name| open_name(name, scope)).transpose()?;
    if authority.as_ref() == row.text("name") {
        return Err(invalid(
            place,
            "this certificate names itself as its authority",
            "Write `$sign: self`.",
        ));
    }
    if row.text("common-name").is_none_or(Text::is_empty) {
        let message = "a certificate that is to be signed needs a `common-name`";
        let remedy =
            "Add one. For a server, also add its `subject-alt-name`, such as `DNS:edge.example`.";
        return Err(Error::new(Code::MissingField, message, remedy));
    }
    Ok(Issuance::Sign { authority })
}

fn refuse_template_fields(row: &DesiredRow) -> Result<()> {
    let mut fields = row.fields.iter();
    match fields.find(|field| !SETTABLE_WHEN_SIGNED.contains(&field.name.as_str())) {
        None => Ok(()),
        Some(field) => Err(invalid(
            &field.name_place,
            format!(
                "an imported certificate takes no `{}`",
                Printable(&field.name)
            ),
            "Its file says what it is. Beside `$import`, a row takes `name`, `trusted` and `trust-store`.",
        )),
    }
}
