//! YAML and JSON as a tree whose scalars are the text that was typed, each with its place.
//!
//! Typed deserialization would turn `0x8000` into 32768, `1.10` into 1.1 and `!LAN` into nothing.
//!
//! [`parse`] checks the size (`limits`), finds the shape of each value (`shape`), builds the `tree` (`build`), and
//! looks for values that YAML has read only in part (`swallowed`). `syntax` words the errors, and `emit` writes YAML.
//! `outline` finds how a file is written, so that `patch` can edit it in place.

mod build;
mod emit;
mod json;
mod limits;
mod outline;
mod patch;
mod shape;
mod swallowed;
mod syntax;
mod tree;

use std::path::Path;
use std::sync::Arc;

use crate::base::threads;
use crate::error::{Code, Error, Result, Source};
use crate::files::input;

pub use emit::{Item, separate};
pub use json::split_surrogates;
pub use outline::{Form, Outline, Part};
pub use patch::Patch;
pub(crate) use tree::{Entry, Node, Parsed, Value, truth};

/// From this many bytes, a pass takes longer than a thread takes to start.
const LARGE_FILE: usize = 16 << 10;

/// A text file, ready to be parsed.
pub fn read(path: &Path) -> Result<Arc<Source>> {
    Ok(source(path.display().to_string(), input::read_text(path)?))
}

/// `text` as the parser can read it, which is without a byte order mark.
pub fn source(name: impl Into<String>, text: impl Into<String>) -> Arc<Source> {
    let mut text = text.into();
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Source::new(name, json::join_surrogates(&text).unwrap_or(text))
}

/// Every document of a file. No message repeats a value, since any might be a secret.
pub fn parse(source: &Arc<Source>) -> Parsed {
    load(source).unwrap_or_else(|problem| Parsed {
        problems: vec![problem],
        broken: true,
        ..Parsed::default()
    })
}

fn load(source: &Arc<Source>) -> Result<Parsed> {
    if source.text().len() > input::MAX_BYTES {
        return Err(input::too_large(source.name()));
    }
    limits::check(source)?;
    // Each pass has the text parsed anew, which is most of its work. So the second does that beside the first.
    let mut documents = serde_yaml::Deserializer::from_str(source.text());
    let (first, shapes) = threads::both(
        source.text().len() > LARGE_FILE,
        || documents.next(),
        || shape::scan(source),
    );
    let mut parsed = build::documents(source, first.into_iter().chain(documents), shapes?)?;
    parsed
        .problems
        .extend(swallowed::find(source.text(), &parsed.documents));
    Ok(parsed)
}

/// The only document of a file; `None` if it is empty.
pub fn parse_one(source: &Arc<Source>) -> Result<Option<Node>> {
    let Parsed {
        documents,
        mut problems,
        ..
    } = parse(source);
    if let Some(second) = documents.get(1) {
        let message = "the file holds more than one YAML document";
        let remedy = "Remove the `---` between them.";
        problems.push(Error::new(Code::InvalidSyntax, message, remedy).at(&second.place));
    }
    Error::all(problems)?;
    Ok(documents.into_iter().next())
}

#[cfg(test)]
mod patch_tests;
#[cfg(test)]
mod tests;
