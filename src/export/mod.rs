//! The output of `/export`, as a model of the router that made it.
//!
//! The text is parsed by [`crate::rsc`]. Each line that adds, sets or removes rows becomes an *instruction*
//! ([`lines`]). Those of older releases are brought up to date ([`legacy`]), and all are *replayed* on a
//! blank router ([`replay`]). Whatever cannot be followed gets a note, and is never guessed at.

mod blank;
mod instruction;
mod legacy;
mod lines;
mod notes;
mod path;
mod pick;
mod replay;
mod spelled;
mod terminal;

use std::ops::Range;
use std::sync::Arc;

use crate::base::text::{Name, Printable};
use crate::catalog::Version;
use crate::desired::menu_path;
use crate::error::{Code, Error, Result, Source, Warning};
use crate::files::input;
use crate::model::Model;
use crate::rsc;
use instruction::Instruction;
use notes::Notes;

pub use spelled::Spelled;

/// What an export says of its router.
pub struct Export {
    /// Has the menus that the export mentions, and no others.
    pub model: Model,
    /// From the header. A RouterOS 6 export is translated, so its model has another version.
    pub version: Option<Version>,
    /// The router failed to export them, so they are not known to be empty.
    pub unreadable: Vec<Name>,
    /// The router may have rows in them that the model lacks.
    pub partial: Vec<Name>,
    /// The fields that someone chose. Empty for a verbose export.
    pub spelled: Spelled,
    /// Every command that could not be taken over, or only in part.
    pub notes: Vec<Warning>,
}

/// Reads the contents of the file `name`.
pub fn read(name: &str, bytes: &[u8]) -> Result<Export> {
    let not_an_export = |why: &str, remedy| {
        Error::new(
            Code::InvalidSyntax,
            format!("{} {why}", Printable(name)),
            remedy,
        )
    };
    let decoded = input::decode(bytes);
    let Some(bytes) = decoded.router_bytes() else {
        let remedy = "Use the .rsc file from `/export file=NAME`, not a .backup. If it was edited, save it as UTF-8.";
        return Err(not_an_export("is not plain text", remedy));
    };
    let bytes = &terminal::without_colours(bytes);
    let source = source(name, bytes);
    let listing = rsc::parse_tolerantly(bytes).map_err(|mistake| {
        let offset = mistake.position.offset;
        let remedy = "The export was cut short or edited. Fix the line, or export again.";
        Error::new(Code::InvalidSyntax, mistake.message, remedy).at(&source.place(offset..offset))
    })?;
    let version = header_version(&listing.comments, &source);

    let mut notes = Notes::default();
    let has_script = listing.lines.iter().any(|line| line.command().is_none());
    let mut instructions = lines::instructions(listing.lines, &source, &mut notes);
    if instructions.is_empty() && version.is_none() && notes.partial.is_empty() {
        if has_script {
            let remedy = "Run it on a router, and import that. For a list of addresses, put them in a text file, \
                          and declare one row with `$each: lines(\"FILE\")`.";
            return Err(not_an_export("holds only script, which is not run", remedy));
        }
        let remedy = "Make one on the router with `/export file=NAME`.";
        return Err(not_an_export("is not a RouterOS export", remedy));
    }
    for instruction in &mut instructions {
        // What a router wrote is never shortened, and may be a field that the catalog lacks.
        if version.is_none() {
            instruction.complete_short_names();
        }
        blank::drop_state(instruction, &mut notes);
    }
    let is_verbose = is_verbose(&instructions);
    let model_version = legacy::bring_up_to_date(&mut instructions, version, &mut notes);
    let blank = blank::model_for(&instructions, model_version, is_verbose, &mut notes);
    let (model, spelled) = replay::run(blank, &instructions, &mut notes);
    let unreadable = failed_menus(&listing.comments, &source, &mut notes);
    if notes.has_script {
        notes
            .partial
            .extend(model.tables().map(|table| table.menu().path.clone()));
    }
    notes
        .all
        .sort_by_cached_key(|note| note.place.as_ref().map(|place| place.bytes().start));
    Ok(Export {
        model,
        version,
        unreadable,
        partial: Vec::from_iter(notes.partial),
        spelled: if is_verbose {
            Spelled::default()
        } else {
            spelled
        },
        notes: notes.all,
    })
}

/// Only a verbose export says in one line that forwarding is on, and how ICMP is limited.
fn is_verbose(instructions: &[Instruction]) -> bool {
    instructions.iter().any(|instruction| {
        instruction.fields.is_true("ip-forward") && instruction.fields.has("icmp-rate-mask")
    })
}

/// The text that notes point into. Its lines are never quoted, since an export can hold secrets anywhere.
fn source(name: &str, bytes: &[u8]) -> Arc<Source> {
    // One byte for one, so that offsets hold.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    Source::new(name, text)
}

/// From `# 2026-01-02 03:04:05 by RouterOS 7.20`.
fn header_version(comments: &[Range<usize>], source: &Source) -> Option<Version> {
    comments.iter().find_map(|span| {
        let (_, version) = source
            .text()
            .get(span.clone())?
            .split_once(" by RouterOS ")?;
        version.parse().ok()
    })
}

/// The menus that comments such as `#error exporting "/ip/dns" (timeout)` name.
fn failed_menus(comments: &[Range<usize>], source: &Arc<Source>, notes: &mut Notes) -> Vec<Name> {
    let mut paths = Vec::new();
    for span in comments {
        let comment = source.text().get(span.clone()).unwrap_or_default();
        if let Some(rest) = comment
            .trim_start_matches(['#', ' '])
            .strip_prefix("error exporting")
        {
            let path = menu_path(&rest.split('(').next().unwrap_or_default().replace('"', ""));
            notes.not_exported(&source.place(span.clone()), &path);
            paths.push(path);
        }
    }
    paths
}
