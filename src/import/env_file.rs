//! The secrets that an import has left out, as a `.env` file with which the state can rebuild the router.

use std::collections::BTreeMap;

use super::secrets::LeftOut;
use crate::base::words::{count, first_of};
use crate::config::assignment_line;
use crate::error::{Warning, WarningCode};

const MOST_NAMED: usize = 20;

pub struct EnvFile {
    /// With the secrets in the clear.
    pub text: String,
    pub written: usize,
    pub notes: Vec<Warning>,
}

/// A secret that cannot be written gets a comment, so that the file shows what a rebuild still needs.
///
/// `earlier` is what the file holds now. All of it stays that gets no new value: it may be the only copy of a login.
pub fn write(secrets: &[LeftOut], mut earlier: BTreeMap<String, String>) -> EnvFile {
    let mut text =
        String::from("# Secrets, in the clear. Load them with `set -a; . ./FILE; set +a`.\n");
    let (mut unseen, mut unwritable) = (Vec::new(), Vec::new());
    for LeftOut { variable, value } in secrets {
        match value.as_ref().map(|value| value.as_str()) {
            Some(Some(value)) => {
                text += &assignment_line(variable, value);
                earlier.remove(variable);
                continue;
            }
            Some(None) => unwritable.push(variable),
            None => unseen.push(variable),
        }
        text += &format!("# {variable}=\n");
    }
    if !earlier.is_empty() {
        text += "\n# These were here before the last import.\n";
    }
    for (variable, value) in &earlier {
        text += &assignment_line(variable, value);
    }
    let gaps = [
        (
            &unseen,
            "the router or the export does not show",
            "A user's password is never shown, and other secrets take the `sensitive` policy or `/export show-sensitive`. Fill them in: a rebuild needs them.",
        ),
        (
            &unwritable,
            "no variable can hold bytes that are not UTF-8, as in",
            "Put each into a file, and write `{file: PATH}` in the state.",
        ),
    ];
    let mut notes = Vec::new();
    for (variables, why, hint) in gaps {
        if !variables.is_empty() {
            let message = format!(
                "the file of secrets is incomplete: {why} {}: {}",
                count(variables.len(), "value"),
                first_of(variables.iter(), variables.len(), MOST_NAMED)
            );
            notes.push(Warning::new(WarningCode::NotImported, message, hint));
        }
    }
    EnvFile {
        text,
        written: secrets.len() - unseen.len() - unwritable.len(),
        notes,
    }
}
