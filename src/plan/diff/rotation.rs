//! `--rotate-secrets`: which secrets are rewritten although they cannot be compared.

use wildmatch::WildMatch;

use crate::base::text::{Name, Printable};
use crate::catalog::Menu;
use crate::desired::{Desired, DesiredRow, menu_or_unknown, menu_path};
use crate::error::{Code, Error, PlanOption, suggest};
use crate::model::{Fields, label};

/// One value of the flag: `MENU`, `MENU:ROW-GLOB`, or nothing for every secret.
pub(crate) struct Rotation<'a> {
    typed: &'a str,
    /// Empty for every menu.
    menu: Name,
    rows: WildMatch,
}

impl<'a> Rotation<'a> {
    pub fn parse(typed: &'a str) -> Self {
        let (menu, rows) = typed.split_once(':').unwrap_or((typed, "*"));
        Self {
            typed,
            menu: menu_path(menu),
            rows: WildMatch::new(rows),
        }
    }

    pub fn covers(&self, menu: &Menu, row: &Fields) -> bool {
        (self.menu.is_empty() || self.menu == menu.path) && self.rows.matches(&label(menu, row))
    }

    /// The refusal for a choice that covers no declared secret. Whoever meant to change a leaked
    /// password must not be told that all is well.
    pub fn check(&self, desired: &Desired) -> Option<Error> {
        if self.typed.is_empty() {
            return None;
        }
        let mut menus_with_secrets = Vec::new();
        for declared in desired.menus.values() {
            let menu = &menu_or_unknown(&declared.path);
            let mut rows = declared
                .rows
                .iter()
                .filter(|row| gives_a_secret(menu, row))
                .peekable();
            if rows.peek().is_some() {
                menus_with_secrets.push(declared.path.as_str());
            }
            if rows.any(|row| self.covers(menu, &row.values())) {
                return None;
            }
        }
        let remedy = if menus_with_secrets.contains(&self.menu.as_str()) {
            "After the colon, name a row as plans do. Its secret must be in the files, with its variable set."
                .to_owned()
        } else {
            suggest(
                &self.menu,
                menus_with_secrets,
                "Name a menu in which the files give a secret, with its variable set.",
            )
        };
        let message = format!(
            "`{} {}` matches no secret that the files give",
            PlanOption::RotateSecrets,
            Printable(self.typed)
        );
        Some(Error::new(Code::RowNotFound, message, remedy))
    }
}

fn gives_a_secret(menu: &Menu, row: &DesiredRow) -> bool {
    row.fields
        .iter()
        .any(|field| menu.is_secret(&field.name) && field.text().is_some())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Goal;
    use crate::plan::testing::state;

    #[test]
    fn a_choice_must_cover_a_declared_secret_also_in_a_menu_that_the_catalog_lacks() {
        let Goal::State(desired) = state("/newer/user: [{name: ann, password: x}]") else {
            unreachable!()
        };
        for (typed, is_taken) in [
            ("/newer/user", true),
            ("/newer/user:a*", true),
            ("/newer/user:bob", false),
            ("/ppp/secret", false),
        ] {
            let refusal = Rotation::parse(typed).check(&desired);
            assert_eq!(refusal.is_none(), is_taken, "{typed}");
        }
    }
}
