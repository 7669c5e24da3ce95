//! Which files below a path may be state.
//!
//! Under `prune`, a state file that goes unread has its rows removed. So a file is passed over only if it is clearly
//! something else, and one that looks like state under the wrong name is reported.

use std::io::Read;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::de::IgnoredAny;
use walkdir::{DirEntry, WalkDir};

use crate::catalog;
use crate::desired::menu_path;
use crate::desired::syntax::document::{FILE_KEYS, is_state_key};
use crate::error::{Error, Result};
use crate::files::input;

/// How much of a file is searched for a menu, where its name leaves a doubt.
const HEAD_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// State, unless another file reads it as data.
    State,
    /// It declares menus, but its name is not that of a state file, as with Notepad's `site.yaml.txt`.
    Misnamed,
}

/// The files below `path` in name order, or else `path` itself.
pub fn find(path: &Path) -> Result<Vec<(PathBuf, Kind)>> {
    let walk = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let mut found = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry)) {
        let entry = entry.map_err(|cause| unwalkable(path, cause))?;
        if entry.file_type().is_dir() {
            continue;
        }
        let kind = if entry.depth() == 0 {
            Some(Kind::State)
        } else {
            kind_of(&entry)
        };
        if let Some(kind) = kind {
            found.push((entry.into_path(), kind));
        }
    }
    Ok(found)
}

/// Whether a folder has nothing in it but hidden files. One with only feeds or keys is not empty.
pub fn is_empty(folder: &Path) -> bool {
    WalkDir::new(folder)
        .min_depth(1)
        .max_depth(1)
        .into_iter()
        .flatten()
        .all(|entry| is_hidden(&entry))
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn unwalkable(root: &Path, cause: walkdir::Error) -> Error {
    let path = cause.path().unwrap_or(root).to_owned();
    let cause = cause
        .into_io_error()
        .unwrap_or_else(|| std::io::Error::other("it links back to itself"));
    Error::unreadable(&path, &cause)
}

fn kind_of(entry: &DirEntry) -> Option<Kind> {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_state = match extension {
        // Usually the configuration, but `roles/routers.yaml` is a likely name for a state too.
        _ if name == "routers.yaml" || name == "identities.yaml" => {
            let head = head(entry.path());
            head.trim().is_empty() || declares_a_menu(&head)
        }
        "yaml" | "yml" => true,
        // Opening a pipe would wait for ever.
        _ if !entry.file_type().is_file() => false,
        "json" => !is_our_output(entry) && !is_other_json(entry.path()),
        _ if may_be_a_slip(extension) && declares_a_menu(&head(entry.path())) => {
            return Some(Kind::Misnamed);
        }
        _ => false,
    };
    is_state.then_some(Kind::State)
}

/// Endings such as `.bak`, `.off` and `.yaml~` are no slips: they are how a file is put aside on purpose.
fn may_be_a_slip(extension: &str) -> bool {
    let is_near = |right| strsim::osa_distance(extension, right) <= 1;
    let is_typo = !extension.ends_with(['~', '_', '#'])
        && (is_near("yaml") || is_near("yml") || is_near("json"));
    extension.is_empty() || extension == "txt" || is_typo
}

/// The start of a file as text; nothing if it cannot be read.
fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes)) {
        Ok(_) => input::decode(&bytes).text.into_owned(),
        Err(_) => String::new(),
    }
}

/// Whether some line starts with a menu of the catalog as a key, in YAML or in JSON.
fn declares_a_menu(text: &str) -> bool {
    text.split(['\n', '\r']).any(|line| {
        let key = line
            .split_once(':')
            .map_or("", |(key, _)| key)
            .trim_matches([' ', '\t', '{', '"', '\'']);
        key.starts_with('/') && catalog::menu(&menu_path(key)).is_some()
    })
}

/// Sound JSON that is no state, such as a saved plan or the editor schema. What is broken might have been state.
fn is_other_json(path: &Path) -> bool {
    let Ok(bytes) = input::read_bytes(path) else {
        return false;
    };
    let text = input::decode(&bytes).text;
    let Ok(members) = serde_json::from_slice::<HashMap<String, IgnoredAny>>(text.as_bytes()) else {
        return serde_json::from_slice::<IgnoredAny>(text.as_bytes()).is_ok();
    };
    let is_file_key = |key: &String| {
        FILE_KEYS.contains(&key.as_str()) || key == "$schema" || key.starts_with("x-")
    };
    let has_menus = members.keys().any(|key| key.starts_with('/'));
    let has_substance = members.keys().any(|key| is_state_key(key));
    let is_state = has_menus || (has_substance && members.keys().all(is_file_key));
    !is_state
}

/// In `mikromcp plan . --format json > plan.json`, the shell has made an empty `plan.json` before we start.
#[cfg(unix)]
fn is_our_output(entry: &DirEntry) -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;
    let output = std::io::stdout()
        .as_fd()
        .try_clone_to_owned()
        .and_then(|fd| std::fs::File::from(fd).metadata());
    match (output, entry.path().metadata()) {
        (Ok(output), Ok(file)) => output.dev() == file.dev() && output.ino() == file.ino(),
        _ => false,
    }
}

#[cfg(not(unix))]
fn is_our_output(_: &DirEntry) -> bool {
    false
}
