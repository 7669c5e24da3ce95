//! The secrets that an import has left out, as a `.env` file with which the state can rebuild the router.

use super::secrets::LeftOut;
use crate::base::words::{count, first_of};
use crate::config::DotEnv;
use crate::error::{Warning, WarningCode};

const MOST_NAMED: usize = 20;

/// Gives `file` the values of `secrets`. Returns how many those are, and warnings of the others.
///
/// All else in the file stays, since it may hold the only copy of a login. A secret that cannot be written, and that the
/// file lacks, gets a comment, so that the file shows what a rebuild still needs.
pub fn fill(file: &mut DotEnv, secrets: &[LeftOut]) -> (usize, Vec<Warning>) {
    if file.text().is_empty() {
        file.add_comment("Secrets, in the clear. Load them with `set -a; . ./FILE; set +a`.");
    }
    let mut written = 0;
    let (mut unseen, mut unwritable) = (Vec::new(), Vec::new());
    for LeftOut { variable, value } in secrets {
        match value.as_ref().map(|value| value.as_str()) {
            Some(Some(value)) => {
                file.set(variable, value);
                written += 1;
                continue;
            }
            Some(None) => unwritable.push(variable),
            None if file.has(variable) => continue,
            None => unseen.push(variable),
        }
        file.add_comment(&format!("{variable}="));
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
    (written, notes)
}
