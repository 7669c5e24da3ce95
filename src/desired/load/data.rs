//! The other files that a state names: `lines()`, `data()`, `text()` and `{file:}`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use minijinja::Value;

use super::spreadsheet;
use crate::base::mutex::lock;
use crate::base::text::{Printable, Text};
use crate::catalog::scalar;
use crate::desired::expr::{List, from_node};
use crate::error::{Code, Error, Result, Source, Span};
use crate::files::input;
use crate::yaml;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Format {
    Lines,
    ByExtension,
    Text,
}

/// A parsed file. Its lines are never quoted, since any column might be a secret.
pub struct Data {
    pub value: Value,
    /// By the address of each line's text, which stays the same through sorting and filtering.
    lines: HashMap<usize, Span>,
}

impl Data {
    pub fn place_of(&self, item: &Value) -> Option<Span> {
        self.lines.get(&item.as_str()?.as_ptr().addr()).cloned()
    }

    /// A feed's comments are dropped, so they may be in any encoding. Its values may not.
    fn read_lines(path: &Path) -> Result<Self> {
        let bytes = input::read_bytes(path)?;
        let input::Decoded {
            text,
            has_bad_bytes,
            ..
        } = input::decode(&bytes);
        // UTF-16 without its byte order mark would pass for UTF-8.
        if text.contains('\0') {
            return Err(input::not_text(path));
        }
        let source = Source::new(path.display().to_string(), text);
        let (mut items, mut lines, mut start) = (Vec::new(), HashMap::default(), 0);
        for line in source.text().split(['\n', '\r']) {
            let end = before_comment(line).len();
            let text = trim(&line[..end]);
            if has_bad_bytes && text.contains(char::REPLACEMENT_CHARACTER) {
                return Err(input::not_text(path).at(&source.place(start..start + end)));
            }
            if !text.is_empty() {
                let text = Arc::<str>::from(text);
                lines.insert(text.as_ptr().addr(), source.place(start..start + end));
                items.push(Value::from(text));
            }
            start += line.len() + 1;
        }
        Ok(Self {
            value: List::value(items),
            lines,
        })
    }

    fn read(path: &Path, format: Format) -> Result<Self> {
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let value = match (format, extension.as_str()) {
            (Format::Lines, _) => return Self::read_lines(path),
            (Format::Text, _) => input::read_text(path)?.into(),
            (_, "csv" | "tsv") => List::value(spreadsheet::parse(&yaml::read(path)?)?),
            (_, "json" | "yaml" | "yml") => match yaml::parse_one(&yaml::read(path)?)? {
                Some(node) => node.check_filled().map(|()| from_node(&node))?,
                None => {
                    let message = format!("{} is empty", path.display());
                    return Err(Error::new(
                        Code::InvalidSyntax,
                        message,
                        "Write `[]` if it is meant to have no items.",
                    ));
                }
            },
            _ => {
                let message = format!("`data` cannot tell the format of {}", path.display());
                let remedy =
                    "Save it as .csv, .tsv, .json or .yaml. For one value to a line, use `lines`.";
                return Err(Error::new(Code::InvalidExpression, message, remedy));
            }
        };
        Ok(Self {
            value,
            lines: HashMap::default(),
        })
    }
}

/// Feeds that were joined with `cat` have their byte order marks inside.
fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// A `#` or `;` that is part of a word, as in a URL, starts no comment. An address has none.
fn before_comment(line: &str) -> &str {
    let mut heads = line
        .match_indices(['#', ';'])
        .map(|(at, _)| &line[..at])
        .peekable();
    let first =
        heads.next_if(|head| trim(head).is_empty() || scalar::address_range(trim(head)).is_some());
    first
        .or_else(|| heads.find(|head| head.ends_with(char::is_whitespace)))
        .unwrap_or(line)
}

type Slot = Arc<OnceLock<Result<Arc<Data>>>>;

/// Reads each file once for a whole fleet, and only from the folders that a state may use.
#[derive(Default)]
pub struct DataFiles {
    roots: Vec<PathBuf>,
    /// The configuration in use, which is no business of a state even if it lies among the files.
    barred: Vec<PathBuf>,
    slots: Mutex<HashMap<(PathBuf, Format), Slot>>,
}

impl DataFiles {
    /// Both lists hold canonical paths.
    pub fn new(roots: Vec<PathBuf>, barred: Vec<PathBuf>) -> Self {
        Self {
            roots,
            barred,
            slots: Mutex::default(),
        }
    }

    /// Refuses a file that a state may not read.
    pub fn admit(&self, path: &Path) -> Result<()> {
        let real = path
            .canonicalize()
            .map_err(|cause| Error::unreadable(path, &cause))?;
        let inside = self
            .roots
            .iter()
            .filter_map(|root| real.strip_prefix(root).ok())
            .min_by_key(|rest| rest.iter().count());
        let holds_credentials =
            |rest: &Path| rest.iter().any(|part| part == ".env" || part == ".git");
        let (fault, remedy) = match inside {
            None => (
                "lies outside the state's folder",
                "Move it there, or allow its folder with `--allow-path`.",
            ),
            Some(rest) if holds_credentials(rest) || self.barred.contains(&real) => (
                "may hold credentials, so a state cannot read it",
                "Put the value in a file of its own.",
            ),
            Some(_) if !real.is_file() => ("is not a file", "Name a file."),
            Some(_) => return Ok(()),
        };
        let message = format!("{} {fault}", Printable(&path.display().to_string()));
        Err(Error::new(Code::ValidationError, message, remedy))
    }

    pub fn data(&self, folder: &Path, name: &str, format: Format) -> Result<Arc<Data>> {
        let path = folder.join(name);
        let mut slots = lock(&self.slots);
        let slot = Arc::clone(slots.entry((path.clone(), format)).or_default());
        drop(slots);
        slot.get_or_init(|| {
            self.admit(&path)
                .and_then(|()| Data::read(&path, format))
                .map(Arc::new)
        })
        .clone()
    }

    /// The content of a file, without the line end that editors add. A single line also loses blank lines after it.
    pub fn secret(&self, path: &Path) -> Result<Text> {
        self.admit(path)?;
        let bytes = input::read_bytes(path)?;
        let decoded = input::decode(&bytes);
        let bytes = decoded
            .router_bytes()
            .ok_or_else(|| input::not_text(path))?;
        let Some(secret) = input::trim_secret(bytes) else {
            let message = format!(
                "the line in {} ends in a space or a tab",
                Printable(&path.display().to_string())
            );
            let remedy = "Remove it. If it is part of the value, give the value through `{env:}`.";
            return Err(Error::new(Code::ValidationError, message, remedy));
        };
        Ok(secret.into())
    }
}
