//! One source of secrets: its command, and the runs of it so far.
//!
//! | The command | `format` | The key | It runs |
//! |---|---|---|---|
//! | has `{key}` | `text`, `first-line` | takes the place of `{key}` | once for each key |
//! | has `{key}` | `json` | is `entry#path`, and `entry` takes that place | once for each entry |
//! | has none | `json` | is a path in the output | once |
//! | has none | `text`, `first-line` | only names its one secret | once |

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use jiff::SignedDuration;
use tokio::runtime::{Handle, RuntimeFlavor};

use super::printed::{Fault, Format, Printed};
use crate::base::child::{self, Capture, Unfinished};
use crate::base::mutex::lock;
use crate::base::text::{Printable, Text};
use crate::config::environment::Environment;
use crate::config::reader::Item;
use crate::files::input::MAX_BYTES;

const PLACEHOLDER: &str = "{key}";
const DEFAULT_LIMIT: Duration = Duration::from_secs(30);

const FORMATS: [(&str, Format); 3] = [
    ("text", Format::Text),
    ("first-line", Format::FirstLine),
    ("json", Format::Json),
];

pub(super) struct Source {
    pub name: String,
    /// The program and its arguments. It is never empty.
    command: Vec<String>,
    format: Format,
    limit: Duration,
    folder: PathBuf,
    environment: Arc<Environment>,
    runs: Mutex<Runs>,
}

/// Routers that ask for the same entry at once all wait for the one run.
type Run = Arc<OnceLock<Result<Printed, Fault>>>;

#[derive(Default)]
struct Runs {
    by_entry: HashMap<String, Run>,
    /// Once it has hung, it is not waited for again with each further key.
    has_hung: bool,
    /// The name by which the one secret of a command without `{key}` was first asked for.
    only_key: Option<String>,
}

/// Where a secret comes from, whichever source and spelling leads there: the command line, and the path in its output.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Origin(Vec<String>, String);

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn read_command(item: &Item<'_>, environment: &Environment) -> Option<Vec<String>> {
    let words = item.list(|word| Some(environment.expand(word.text()?).display().to_string()))?;
    let Some(program) = words.first() else {
        return item.fault(
            "is empty",
            "Write the program and its arguments, as in `[pass, show, \"{key}\"]`.",
        );
    };
    let names_option = |word: &String| {
        let before = word.split_once(PLACEHOLDER).map(|(before, _)| before);
        before.is_some_and(|before| before.starts_with('-') && !before.contains('='))
    };
    if program.contains(PLACEHOLDER) || words.iter().any(names_option) {
        return item.fault(
            "lets a key choose the program or an option",
            "Put `{key}` into an argument, or after the `=` of an option.",
        );
    }
    Some(words)
}

fn read_limit(item: &Item<'_>) -> Option<Duration> {
    item.parsed("a time", "Write it as in `90s` or `2m`.", |text| {
        let time: SignedDuration = text.parse().ok()?;
        time.is_positive().then(|| time.unsigned_abs())
    })
}

/// Lets the runtime's other tasks go on, such as one that renews a guard, while this thread waits for a command.
fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

impl Source {
    pub fn read(
        name: &str,
        item: &Item<'_>,
        folder: &Path,
        environment: &Arc<Environment>,
    ) -> Option<Self> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        if name.is_empty() || !name.chars().all(is_plain) {
            return item.fault(
                "cannot be the name of a source",
                "Use letters, digits, `-` and `_`.",
            );
        }
        let keys = item.record(&["command", "format", "timeout"])?;
        let command = keys.required("command", "[pass, show, \"{key}\"]", |item| {
            read_command(item, environment)
        });
        let format = keys.optional("format", |item| item.choice(&FORMATS));
        Some(Self {
            name: name.to_owned(),
            format: format.unwrap_or_default(),
            limit: keys
                .optional("timeout", read_limit)
                .unwrap_or(DEFAULT_LIMIT),
            // A faulty command fails the file. Its source stands, so that what refers to it is no further fault.
            command: command.unwrap_or_else(|| vec![String::new()]),
            folder: std::path::absolute(folder.join(".")).unwrap_or_else(|_| folder.to_owned()),
            environment: Arc::clone(environment),
            runs: Mutex::default(),
        })
    }

    fn takes_key(&self) -> bool {
        self.command.iter().any(|word| word.contains(PLACEHOLDER))
    }

    /// What stands between an entry and one of its members in a key.
    pub fn joint(&self) -> char {
        match (self.format, self.takes_key()) {
            (Format::Json, true) => '#',
            (Format::Json, false) => '.',
            _ => '/',
        }
    }

    /// What goes into the command line, and the path in the output.
    fn split<'k>(&self, key: &'k str) -> (&'k str, &'k str) {
        match (self.format, self.takes_key()) {
            (Format::Json, true) => key.split_once('#').unwrap_or((key, "")),
            (Format::Json, false) => ("", key),
            (_, true) => (key, ""),
            (_, false) => ("", ""),
        }
    }

    /// The remedy for a key that must not be used.
    ///
    /// A key comes from a state file. So it must mean nothing to an option parser, nor to a shell that the command may
    /// be. And it must have one spelling, or `x/../edge/password` would get past the check for credentials.
    pub fn check_key(&self, key: &str) -> Result<(), &'static str> {
        if key.is_empty() || key.contains(char::is_control) {
            return Err("Write a key after the colon, on one line.");
        }
        if !self.takes_key() {
            return Ok(());
        }
        let (entry, path) = self.split(key);
        if self.format == Format::Json && path.is_empty() {
            return Err("Its command prints JSON for each `{key}`, so write `entry#field`.");
        }
        if !entry
            .chars()
            .all(|c| c.is_alphanumeric() || " ._-/@:+=,".contains(c))
        {
            return Err(
                "A key that goes into a command may hold letters, digits, spaces and `._-/@:+=,`.",
            );
        }
        let is_option = entry.starts_with('-')
            || entry
                .split(' ')
                .any(|word| word.len() > 1 && word.starts_with('-'));
        if is_option {
            return Err(
                "The command would take it for an option. Use a key that does not start with `-`.",
            );
        }
        let is_detour = |part: &str| matches!(part, "" | "." | "..") || part != part.trim();
        // A name in AWS's parameter store starts with a slash, and a URL has two after its scheme.
        let path = entry.split_once("://").map_or(entry, |(_, rest)| rest);
        if path
            .strip_prefix('/')
            .unwrap_or(path)
            .split('/')
            .any(is_detour)
        {
            return Err(
                "Write its path directly, without `.`, `..`, or a slash or a space too many.",
            );
        }
        Ok(())
    }

    fn command_line(&self, entry: &str) -> Vec<String> {
        let words = self.command.iter();
        words.map(|word| word.replace(PLACEHOLDER, entry)).collect()
    }

    pub fn origin(&self, key: &str) -> Origin {
        let (entry, path) = self.split(key);
        // Many stores ignore case, and a slash in front.
        let entry = entry.trim_start_matches('/').to_lowercase();
        Origin(self.command_line(&entry), path.to_owned())
    }

    /// How it looks when this source works, but lacks a secret.
    pub fn absence(&self) -> &'static str {
        match self.format {
            Format::Json => "its output has no such key, or an empty value there",
            _ => "its command printed nothing",
        }
    }

    pub fn forget(&self) {
        *lock(&self.runs) = Runs::default();
    }

    pub fn look_up(&self, key: &str) -> Result<Option<Text>, Fault> {
        let (entry, path) = self.split(key);
        let run = Arc::clone(lock(&self.runs).by_entry.entry(entry.into()).or_default());
        let printed = match run.get() {
            Some(printed) => printed,
            None => blocking(|| run.get_or_init(|| self.run(entry))),
        };
        let secret = printed.as_ref().map_err(Fault::clone)?.get(path)?;
        if let Some(secret) = &secret
            && self.format != Format::Json
            && !self.takes_key()
        {
            self.check_is_only_secret(key, secret)?;
        }
        Ok(secret)
    }

    /// With `format: json` or `{key}` forgotten, every key would get the whole of a decrypted file as its password.
    fn check_is_only_secret(&self, key: &str, secret: &Text) -> Result<(), Fault> {
        let is_first_key = lock(&self.runs).only_key.get_or_insert_with(|| key.into()) == key;
        let is_object = serde_json::from_slice::<serde_json::Value>(secret.as_bytes())
            .is_ok_and(|value| value.is_object());
        if is_first_key && !is_object {
            return Ok(());
        }
        Err(Fault::new(
            "its command has no `{key}`, so its whole output would be the secret of every key",
            "In routers.yaml, give the source `format: json`, or put `{key}` into its `command`.",
        ))
    }

    fn run(&self, entry: &str) -> Result<Printed, Fault> {
        let words = self.command_line(entry);
        let program = Printable(&words[0]);
        let by_hand = format!(
            "Its output is never shown, so run the source's `command` by hand in {} to see why.",
            self.folder.display()
        );
        let hung = Fault::new(
            format!("`{program}` had not ended after {:?}", self.limit),
            "It cannot ask anything on the terminal, so log in or unlock it first. If it is just slow, raise the source's `timeout`.",
        );
        if lock(&self.runs).has_hung {
            return Err(hung);
        }
        // A bare name is looked for in PATH, and a path starts from the folder of routers.yaml.
        let mut command = if words[0].contains(std::path::is_separator) {
            self.environment.command(self.folder.join(&words[0]))
        } else {
            self.environment.command(&words[0])
        };
        command.args(&words[1..]).current_dir(&self.folder);
        match child::run(&mut command, Capture::Stdout, self.limit, MAX_BYTES) {
            Ok(finished) if finished.status.success() => {
                Printed::parse(&finished.output, self.format)
            }
            Ok(finished) => Err(Fault::new(
                format!("`{program}` failed with {}", finished.status),
                by_hand,
            )),
            Err(Unfinished::NotStarted(cause)) => Err(Fault::new(
                format!("`{program}` cannot be started: {cause}"),
                "Install it, or correct the source's `command` in routers.yaml.",
            )),
            Err(Unfinished::TooMuchOutput) => Err(Fault::new(
                format!("`{program}` printed more than {} MiB", MAX_BYTES >> 20),
                by_hand,
            )),
            Err(Unfinished::TimedOut) => {
                lock(&self.runs).has_hung = true;
                Err(hung)
            }
        }
    }
}
