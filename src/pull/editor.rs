//! Where in the files an edit can go, and the edits of one pass.
//!
//! A row can be edited if it is written in a document of the router's own, and no anchor repeats it elsewhere. A new
//! row goes into an own list of its menu. Where there is none, a block is made for it, and if need be a document or a
//! file. That block must own just what the menu's other blocks own, or the pull would change what gets pruned.

use std::path::PathBuf;

use foldhash::HashMap;

use super::selector;
use crate::base::text::{Name, Printable};
use crate::catalog::{Kind, Menu, MenuTrait};
use crate::desired::syntax::document::Document;
use crate::desired::{DesiredMenu, Files, Selector, StateFile, Subject};
use crate::error::{Code, Error, Result, Span};
use crate::import::only_router;
use crate::model::Fields;
use crate::yaml::{Form, Item, Outline, Part, Patch, separate};

/// A place in the order in which the files are merged: the number of a file, and an offset in it.
pub type Position = (usize, usize);

/// A file that has a document of the router's own, or that would get one.
pub struct OwnFile<'f> {
    file: &'f StateFile,
    number: usize,
    outline: &'f Outline,
    documents: Vec<&'f Document>,
}

/// A list of rows in an own document.
#[derive(Clone, Copy)]
pub struct OwnList<'o> {
    /// Counted among the own files.
    pub file: usize,
    pub part: &'o Part,
}

/// A row, or a mapping of settings, that can be edited in place.
#[derive(Clone, Copy)]
pub struct OwnRow<'o> {
    pub file: usize,
    pub map: &'o Part,
    /// Its list and its position there. `None` for settings.
    pub item: Option<(OwnList<'o>, usize)>,
}

/// A menu, with what the files declare of it.
#[derive(Clone, Copy)]
pub struct InMenu<'a> {
    pub menu: &'a Menu,
    /// `None` if it is only owned.
    pub declared: Option<&'a DesiredMenu>,
}

struct NewBlock<'o> {
    path: Name,
    /// The number of the block whose `scope` it repeats, and that scope.
    scope: Option<(usize, Selector)>,
    is_settings: bool,
    rows: Vec<Item>,
    home: Home<'o>,
}

#[derive(Clone, Copy)]
enum Home<'o> {
    /// An own file, and a document of it.
    Document(usize, &'o Part),
    /// A new document at the end of this own file.
    EndOf(usize),
    NewFile,
}

pub struct Editor<'o> {
    files: &'o Files,
    own: &'o [OwnFile<'o>],
    pub router: &'o Subject,
    numbers: HashMap<&'o str, usize>,
    patches: Vec<Patch<'o>>,
    new_blocks: Vec<NewBlock<'o>>,
}

impl OwnList<'_> {
    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.part, other.part)
    }
}

pub fn own_files<'f>(files: &'f Files, router: &Subject) -> Result<Vec<OwnFile<'f>>> {
    let mut own = Vec::new();
    let last = files.state_files().count().saturating_sub(1);
    for (number, file) in files.state_files().enumerate() {
        let documents: Vec<_> = file
            .documents
            .iter()
            .filter(|document| document.is_only_for(router))
            .collect();
        // Where the run names no folder, the next one would not read a new file.
        let stands_in = number == last && !files.ends_in_a_folder();
        if documents.is_empty() && !stands_in {
            continue;
        }
        let outline = file.outline().ok_or_else(|| unworkable(file))?;
        own.push(OwnFile {
            file,
            number,
            outline,
            documents,
        });
    }
    Ok(own)
}

fn unworkable(file: &StateFile) -> Error {
    let message = format!(
        "{} is written in a way that cannot be edited safely",
        Printable(file.source.name())
    );
    Error::new(Code::PullRefused, message, "Edit it by hand.")
}

impl<'o> Editor<'o> {
    pub fn new(files: &'o Files, own: &'o [OwnFile<'o>], router: &'o Subject) -> Self {
        let names = files.state_files().map(|file| file.source.name());
        Self {
            files,
            own,
            router,
            numbers: names.zip(0..).collect(),
            patches: own
                .iter()
                .map(|own| Patch::new(own.outline, own.file.is_json()))
                .collect(),
            new_blocks: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.new_blocks.is_empty() && self.patches.iter().all(Patch::is_empty)
    }

    pub fn patch(&mut self, file: usize) -> &mut Patch<'o> {
        &mut self.patches[file]
    }

    /// The text of every file that applies to the router.
    pub fn texts(&self) -> impl Iterator<Item = &'o str> {
        let applies = |file: &&StateFile| file.applies_to(self.router);
        let files = self.files.state_files().filter(applies);
        files.map(|file| file.source.text())
    }

    pub fn source_of(&self, file: usize, part: &Part) -> &'o str {
        self.own[file].outline.source_of(part)
    }

    /// What is in a module is merged where the `use` stands.
    pub fn position(&self, mut place: &Span) -> Position {
        while let Some(outer) = place.used_at() {
            place = outer;
        }
        let number = self.numbers.get(place.file()).copied();
        (number.unwrap_or_default(), place.bytes().start)
    }

    /// What stands under the menu's key around `place`, if that is in an own document and nothing repeats it.
    fn block_at(&self, place: &Span) -> Option<(usize, &'o Part)> {
        if place.used_at().is_some() {
            return None;
        }
        let offset = place.bytes().start;
        let is_its_file = |own: &OwnFile| own.file.source.name() == place.file();
        let file = self.own.iter().position(is_its_file)?;
        let own = &self.own[file];
        let part = own.outline.document_at(offset)?;
        let is_own = |document: &&Document| (part.start..=part.end).contains(&document.offset);
        let member = &part.members[part.position_at(offset)?];
        let is_editable = own.documents.iter().any(is_own)
            && member.key.starts_with('/')
            && !member.value.is_anchored;
        is_editable.then_some((file, &member.value))
    }

    fn list_at(&self, place: &Span) -> Option<OwnList<'o>> {
        let (file, block) = self.block_at(place)?;
        let part = block.get("rows").unwrap_or(block);
        (part.form == Form::List && !part.is_anchored).then_some(OwnList { file, part })
    }

    /// The row that is declared at `place`, if it can be edited there. One with `$each` stands for many.
    pub fn row_at(&self, place: &Span) -> Option<OwnRow<'o>> {
        let (file, block) = self.block_at(place)?;
        if block.form == Form::Map && block.get("rows").is_none() {
            let (map, item) = (block, None);
            return Some(OwnRow { file, map, item });
        }
        let list = self.list_at(place)?;
        let position = list.part.position_at(place.bytes().start)?;
        let map = &list.part.members[position].value;
        let is_plain = map.form == Form::Map && !map.is_anchored && map.get("$each").is_none();
        is_plain.then_some(OwnRow {
            file,
            map,
            item: Some((list, position)),
        })
    }

    /// The last own list that may hold a row with these values, and that ends behind `after`.
    pub fn list_for(&self, menu: InMenu, values: &Fields, after: Position) -> Option<OwnList<'o>> {
        for block in menu.declared?.blocks.iter().rev() {
            if block.covers(menu.menu, values)
                && let Some(list) = self.list_at(&block.place)
                && (self.own[list.file].number, list.part.end) >= after
            {
                return Some(list);
            }
        }
        None
    }

    /// Adds a row behind `after`. `values` are those that decide which blocks own it.
    pub fn append(&mut self, menu: InMenu, values: &Fields, row: Item, after: Position) {
        if let Some(list) = self.list_for(menu, values, after) {
            return self.patches[list.file].insert(list.part, list.part.members.len(), row);
        }
        let (scope, prune) = ownership_to_repeat(menu, values);
        let scope_number = scope.as_ref().map(|(number, _)| *number);
        let pending = self.new_blocks.iter().rposition(|block| {
            block.path == menu.menu.path
                && block.scope.as_ref().map(|(number, _)| *number) == scope_number
                && self.end_of(block.home) >= after
        });
        if let Some(pending) = pending {
            return self.new_blocks[pending].rows.push(row);
        }
        let is_settings = menu.menu.kind == Kind::Settings;
        self.new_blocks.push(NewBlock {
            home: self.home_for(menu, prune, after),
            path: menu.menu.path.clone(),
            scope,
            is_settings,
            rows: vec![row],
        });
    }

    fn end_of(&self, home: Home) -> Position {
        match home {
            Home::Document(file, part) => (self.own[file].number, part.end),
            Home::EndOf(file) => (self.own[file].number, usize::MAX),
            Home::NewFile => (usize::MAX, 0),
        }
    }

    /// Where a new block goes whose rows are under this `prune` so far.
    fn home_for(&self, menu: InMenu, prune: Option<bool>, after: Position) -> Home<'o> {
        let path = &menu.menu.path;
        for (file, own) in self.own.iter().enumerate().rev() {
            for document in own.documents.iter().rev() {
                let Some(part) = own.outline.document_at(document.offset) else {
                    continue;
                };
                let home = Home::Document(file, part);
                let is_pending = |block: &NewBlock| {
                    block.path == *path && self.end_of(block.home) == self.end_of(home)
                };
                let has_the_key = document.blocks.iter().any(|it| it.menu.path == *path)
                    || self.new_blocks.iter().any(is_pending);
                if !has_the_key
                    && document.condition.is_none()
                    && self.end_of(home) >= after
                    && is_neutral(document.prune, menu, prune)
                {
                    return home;
                }
            }
        }
        match self.own.last() {
            Some(last) if last.number >= after.0 && !last.file.is_json() => {
                Home::EndOf(self.own.len() - 1)
            }
            _ => Home::NewFile,
        }
    }

    /// The files with the edits made.
    pub fn finish(mut self) -> Result<Files> {
        let mut appended: Vec<Vec<NewBlock>> = self.own.iter().map(|_| Vec::new()).collect();
        let mut for_new_file = Vec::new();
        for block in std::mem::take(&mut self.new_blocks) {
            match block.home {
                Home::Document(file, part) => {
                    self.patches[file].set(part, &block.path, block.item()?)
                }
                Home::EndOf(file) => appended[file].push(block),
                Home::NewFile => for_new_file.push(block),
            }
        }
        let mut files = self.files.clone();
        for ((own, mut patch), blocks) in self.own.iter().zip(self.patches).zip(appended) {
            for document in documents(&self.router.id, &blocks)? {
                patch.append_document(&document);
            }
            if !patch.is_empty() {
                let text = patch.finish().ok_or_else(|| unworkable(own.file))?;
                files = files.with_text(&own.file.path, text);
            }
        }
        if !for_new_file.is_empty() {
            let text = documents(&self.router.id, &for_new_file)?.join("---\n");
            files = files.with_text(&new_file(self.files, self.router)?, text);
        }
        Ok(files)
    }
}

impl NewBlock<'_> {
    fn item(&self) -> Result<Item> {
        let rows = Item::List(self.rows.clone());
        Ok(match (&self.scope, self.rows.first()) {
            (_, Some(settings)) if self.is_settings => settings.clone(),
            (Some((_, scope)), _) => {
                let scope = selector::written(scope).ok_or_else(|| secret_scope(scope))?;
                Item::Map(vec![("scope".into(), scope), ("rows".into(), rows)])
            }
            (None, _) => rows,
        })
    }
}

fn secret_scope(scope: &Selector) -> Error {
    let message = "the router needs a block of its own with this `scope`, which holds a secret";
    let remedy =
        "Add one with the same `scope` and `rows: []` to the router's own file, and pull again.";
    Error::new(Code::PullRefused, message, remedy).at(&scope.place)
}

/// Documents for one router that hold `blocks`. A key cannot repeat, so two blocks of one menu take two.
fn documents(router_id: &str, blocks: &[NewBlock]) -> Result<Vec<String>> {
    let mut documents: Vec<String> = Vec::new();
    for (position, block) in blocks.iter().enumerate() {
        let earlier = blocks[..position].iter().filter(|it| it.path == block.path);
        let number = earlier.count();
        if number == documents.len() {
            let mut head = String::new();
            only_router(router_id).write_entry("routers", &mut head);
            documents.push(head);
        }
        separate(&mut documents[number]);
        block
            .item()?
            .write_entry(&block.path, &mut documents[number]);
    }
    Ok(documents)
}

fn new_file(files: &Files, router: &Subject) -> Result<PathBuf> {
    files.new_file_for(router).ok_or_else(|| {
        let message = format!(
            "there is no place for a file of router `{}` that is read after the shared ones",
            Printable(&router.id)
        );
        let remedy = "Make a YAML file with only its `routers`, and name it last among the paths.";
        Error::new(Code::PullRefused, message, remedy)
    })
}

/// The scope that a new block for this row needs, with the number of the block that has it, and the `prune` that the
/// rows in that scope are under.
fn ownership_to_repeat(menu: InMenu, values: &Fields) -> (Option<(usize, Selector)>, Option<bool>) {
    let blocks = menu.declared.map_or(&[][..], |declared| &declared.blocks);
    let unscoped = blocks.iter().filter(|block| block.scope.is_none());
    // Of the blocks that cover a row, one that prunes wins over one that keeps, and that over one that says nothing.
    if let Some(prune) = unscoped.map(|block| block.prune).max() {
        return (None, prune);
    }
    for (number, block) in blocks.iter().enumerate() {
        if let Some(scope) = &block.scope
            && scope.matches(menu.menu, values)
        {
            return (Some((number, scope.clone())), block.prune);
        }
    }
    (None, None)
}

/// Whether a block that takes the `prune` of its document leaves things as they are under the `current` one.
fn is_neutral(of_document: Option<bool>, menu: InMenu, current: Option<bool>) -> bool {
    let is_owned = menu.declared.is_none_or(|declared| declared.is_owned);
    let is_pruned_by_own = is_owned && current.is_none() && !menu.menu.is(MenuTrait::Irreplaceable);
    of_document <= current
        || (of_document == Some(true) && is_pruned_by_own)
        || menu.menu.kind == Kind::Settings
}
