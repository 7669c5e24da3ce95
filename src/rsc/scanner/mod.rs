//! Finds the secrets that people write into scripts.
//!
//! Nothing marks a secret in a script, so this guesses, and errs towards hiding. It does not parse: a secret is as
//! likely to stand in a comment, in JSON inside a string, or in a script that another script installs.
//!
//! There are three kinds of evidence: the *name* that a literal is given to ([`named`]), the *shape* of the text itself
//! ([`shapes`]), and its place in a URL.

mod named;
mod shapes;
mod source;

use std::ops::Range;

use crate::base::text::{Text, url};
use source::Source;

/// The parts of `script` that may be secret, in order and apart from each other.
pub fn find(script: &[u8]) -> Vec<Range<usize>> {
    let source = Source::new(script);
    let found = [
        named::find(&source, named::is_secret_name),
        shapes::find(&source),
        url::secret_ranges(script),
    ];
    Text::from(script.to_vec())
        .hiding(found.concat())
        .secret_ranges()
        .to_vec()
}

/// As [`find`], for a comment or other free text. There, `key:` and a serial number are no reason to hide anything.
pub fn find_in_prose(text: &[u8]) -> Vec<Range<usize>> {
    if !text.iter().any(|byte| b":= ".contains(byte)) {
        return Vec::new();
    }
    let found = [
        named::find(&Source::new(text), named::is_plainly_secret_name),
        url::secret_ranges(text),
    ];
    Text::from(text.to_vec())
        .hiding(found.concat())
        .secret_ranges()
        .to_vec()
}

#[cfg(test)]
mod tests;
