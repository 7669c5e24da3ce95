//! Write-only values that no later plan could check.
//!
//! The router never shows a write-only field, so a plan cannot notice that it differs. Such a value is
//! taken only in a form that can be checked some other way.

use crate::catalog::{Menu, ShownAs, ssh_fingerprint};
use crate::desired::{Declared, DesiredRow};
use crate::error::{Code, Error};

pub(crate) fn problems<'a>(
    menu: &'a Menu,
    row: &'a DesiredRow,
) -> impl Iterator<Item = Error> + 'a {
    row.fields
        .iter()
        .filter_map(|field| problem(menu, row, field))
}

fn problem(menu: &Menu, row: &DesiredRow, declared: &Declared) -> Option<Error> {
    let (name, text) = (&declared.name, declared.text()?);
    let (message, remedy) = match menu.field(name)?.shown_as? {
        ShownAs::Image => return None,
        ShownAs::Fingerprint if ssh_fingerprint(text).is_some() => return None,
        ShownAs::Fingerprint => (
            format!("`{name}` in {} is not one public key in OpenSSH's format", menu.path),
            "Give each key a row, with the line of its `.pub` file: `ssh-ed25519 AAAA... alice@laptop`.".to_owned(),
        ),
        part_of_address => {
            let implied = row.text("address").and_then(|address| part_of_address.implied_by(&address.lossy()));
            if implied.is_some_and(|implied| *text == implied.as_str()) {
                return None;
            }
            (
                format!("`{name}` in {} does not agree with `address`, and the router never shows it", menu.path),
                format!("Remove `{name}`, and write the prefix length in `address`, as in `192.0.2.1/24`."),
            )
        }
    };
    Some(Error::new(Code::InvalidValue, message, remedy).at(&declared.value_place))
}
