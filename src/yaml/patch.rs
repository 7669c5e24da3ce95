//! Edits a YAML file in place. Every byte outside an edit stays, and so does every comment inside one.
//!
//! The edits are collected first, since those of one list depend on each other: whether a comma is needed, or whether
//! `[]` is all that is left. Each then becomes a *splice*, which replaces a stretch of the old text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::emit::Item;
use super::outline::{Form, Member, Outline, Part};

pub struct Patch<'o> {
    outline: &'o Outline,
    /// The file is JSON, and must stay so.
    is_json: bool,
    splices: Vec<Splice>,
    /// By where they start and end, so that one inside another comes later.
    collections: BTreeMap<(usize, std::cmp::Reverse<usize>), Members<'o>>,
    appended: String,
}

struct Splice {
    range: Range<usize>,
    /// With `\n` for the end of a line.
    text: String,
    /// It must start a line, which at the end of a file may take a line end first.
    starts_a_line: bool,
}

/// What happens to the members of one list or mapping.
struct Members<'o> {
    part: &'o Part,
    removed: BTreeSet<usize>,
    /// Each with the position of the old member that it goes before.
    added: Vec<(usize, Added)>,
}

enum Added {
    Item(Item),
    Entry(String, Item),
    /// The old member at this position.
    Moved(usize),
}

impl<'o> Patch<'o> {
    pub fn new(outline: &'o Outline, is_json: bool) -> Self {
        Self {
            outline,
            is_json,
            splices: Vec::new(),
            collections: BTreeMap::new(),
            appended: String::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.splices.is_empty() && self.collections.is_empty() && self.appended.is_empty()
    }

    fn members(&mut self, part: &'o Part) -> &mut Members<'o> {
        let key = (part.start, std::cmp::Reverse(part.end));
        self.collections.entry(key).or_insert_with(|| Members {
            part,
            removed: BTreeSet::new(),
            added: Vec::new(),
        })
    }

    /// Gives `key` this value, where it stands or else at the end of `map`.
    pub fn set(&mut self, map: &'o Part, key: &str, item: Item) {
        match map.get(key) {
            Some(old) => self.replace(old, &item),
            None => {
                let entry = Added::Entry(key.to_owned(), item);
                self.members(map).added.push((map.members.len(), entry));
            }
        }
    }

    /// Gives a member of a mapping another key.
    pub fn rename(&mut self, member: &Member, key: &str) {
        let key = self.inline(&key.into());
        self.splice(member.start..member.value.lead, format!("{key}:"));
    }

    /// Whether [`Patch::remove`] can take this member out. The first key of a row shares its line with the row's `-`.
    pub fn can_remove(&self, collection: &Part, position: usize) -> bool {
        let member = &collection.members[position];
        !member.value.defines_anchors() && (collection.is_flow || self.starts_line(member.start))
    }

    pub fn remove(&mut self, collection: &'o Part, position: usize) {
        self.members(collection).removed.insert(position);
    }

    /// Adds an item before the one at `position`, or at the end. Items for one position keep their order.
    pub fn insert(&mut self, list: &'o Part, position: usize, item: Item) {
        self.members(list).added.push((position, Added::Item(item)));
    }

    /// Moves an item, with the comments above it and beside it, as [`Patch::insert`] would add it.
    pub fn move_item(&mut self, list: &'o Part, from: usize, position: usize) {
        self.members(list)
            .added
            .push((position, Added::Moved(from)));
    }

    pub fn append_document(&mut self, document: &str) {
        self.appended += "---\n";
        self.appended += document;
    }

    /// The new text. `None` if two edits overlap.
    pub fn finish(mut self) -> Option<String> {
        // Several things may go behind one line: a field of the last row, then a new row, then a new menu.
        for members in std::mem::take(&mut self.collections).into_values().rev() {
            let is_empty_list = members.part.form == Form::List && members.part.members.is_empty();
            if is_empty_list && !members.part.is_in_flow && !self.is_json {
                self.fill_empty_list(&members);
            } else if members.part.is_flow {
                self.edit_flow(&members);
            } else {
                self.edit_block(&members);
            }
        }
        let old = self.outline.text.as_str();
        if !self.appended.is_empty() {
            let appended = std::mem::take(&mut self.appended);
            self.add_lines(old.len(), appended);
        }
        let line_end = match old.find(['\n', '\r']).map(|at| &old[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        self.splices
            .sort_by_key(|splice| (splice.range.start, splice.range.end));
        let (mut new, mut copied) = (String::with_capacity(old.len()), 0);
        for splice in &self.splices {
            new += old.get(copied..splice.range.start)?;
            if splice.starts_a_line && !new.is_empty() && !new.ends_with(['\n', '\r']) {
                new += line_end;
            }
            new += &splice.text.replace("\r\n", "\n").replace('\n', line_end);
            copied = splice.range.end;
        }
        Some(new + old.get(copied..)?)
    }

    fn splice(&mut self, range: Range<usize>, text: String) {
        self.splices.push(Splice {
            range,
            text,
            starts_a_line: false,
        });
    }

    fn add_lines(&mut self, at: usize, text: String) {
        self.splices.push(Splice {
            range: at..at,
            text,
            starts_a_line: true,
        });
    }

    /// `item` on one line.
    fn inline(&self, item: &Item) -> String {
        if self.is_json {
            item.json()
        } else {
            item.flow()
        }
    }

    fn replace(&mut self, old: &'o Part, item: &Item) {
        if self.replace_items(old, item) {
            return;
        }
        let is_beside_its_key = self.line_start(old.start) <= old.lead;
        let mut lines = String::new();
        if !old.is_in_flow {
            lines = item.after_key(self.indentation_for(old, item));
        }
        let range = if lines.trim_end().contains('\n') {
            self.splice(old.lead..self.line_end(old.end), lines);
            old.lead..self.line_end(old.end)
        } else if is_beside_its_key && old.start < old.end {
            let text = self.quoted_like(old, item);
            self.splice(old.start..old.end, text);
            old.start..old.end
        } else {
            let text = format!(" {}", self.inline(item));
            self.splice(old.lead..old.end, text);
            old.lead..old.end
        };
        let comments = self.comment_lines(range, self.indentation(old.holder));
        if !comments.is_empty() {
            self.add_lines(self.line_start(old.holder), comments);
        }
    }

    /// The column to write a value's key at. A script keeps the indentation of its lines, so that only those that
    /// change are touched.
    fn indentation_for(&self, old: &Part, item: &Item) -> usize {
        let column = self.column(old.holder);
        let source = self.outline.source_of(old);
        let first_line = source.lines().skip(1).find(|line| !line.trim().is_empty());
        let is_plain_text =
            matches!(item, Item::Text(text) if !text.starts_with(char::is_whitespace));
        match first_line {
            Some(line) if source.starts_with('|') && is_plain_text => {
                let depth = line.len() - line.trim_start().len();
                depth.saturating_sub(2).max(column)
            }
            _ => column,
        }
    }

    /// Edits a list of values item by item, if that takes only removals and additions. Returns whether it does.
    fn replace_items(&mut self, old: &'o Part, item: &Item) -> bool {
        let Item::List(items) = item else {
            return false;
        };
        if old.form != Form::List || old.members.is_empty() {
            return false;
        }
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        let mut next = 0;
        for item in items {
            let is_same = |member: &Member| {
                member.value.form == Form::Scalar
                    && *item == Item::from(member.value.value.as_str())
            };
            match old.members[next..].iter().position(is_same) {
                Some(skipped) => {
                    removed.extend(next..next + skipped);
                    next += skipped + 1;
                }
                None => added.push((next, Added::Item(item.clone()))),
            }
        }
        removed.extend(next..old.members.len());
        if removed.len() == old.members.len() && old.is_flow {
            return false;
        }
        let members = self.members(old);
        members.removed.extend(removed);
        members.added.extend(added);
        true
    }

    /// `item` on one line, in the quotes that `old` has if it needs no others.
    fn quoted_like(&self, old: &Part, item: &Item) -> String {
        let written = self.inline(item);
        let quote = self.outline.source_of(old).chars().next();
        match (item, quote) {
            (Item::Text(text), Some(quote @ ('"' | '\''))) if written.trim_matches('"') == text => {
                if text.contains(quote) {
                    written
                } else {
                    format!("{quote}{text}{quote}")
                }
            }
            _ => written,
        }
    }

    /// `rows: []` becomes a list with a line for each row.
    fn fill_empty_list(&mut self, members: &Members) {
        let part = members.part;
        let mut lines = self.comment_lines(part.lead..part.end, self.column(part.holder) + 2);
        for (_, added) in &members.added {
            lines += &self.block_lines(part, added, self.column(part.holder) + 2);
        }
        self.splice(part.lead..part.end, String::new());
        self.add_lines(self.line_end(part.end), lines);
    }

    fn edit_block(&mut self, members: &Members) {
        let part = members.part;
        let Some(first) = part.members.first() else {
            return;
        };
        let column = self.column(first.start);
        for &position in &members.removed {
            let member = &part.members[position];
            let lines = self.line_start(member.start)..self.line_end(member.value.end);
            let mut comments = self.comment_lines(lines.clone(), column);
            // What was said of a row must not seem to be about the next one.
            let had_comments = !comments.is_empty()
                || self.lines_with_comments(part, position).start < lines.start;
            let is_followed = position + 1 < part.members.len()
                && !self.outline.text[lines.end..].starts_with(['\n', '\r']);
            if part.form == Form::List
                && member.value.form == Form::Map
                && had_comments
                && is_followed
            {
                comments.push('\n');
            }
            self.splice(lines, comments);
        }
        if members.removed.len() == part.members.len() && members.added.is_empty() {
            let nothing = if part.form == Form::List {
                " []"
            } else {
                " {}"
            };
            self.splice(part.lead..part.lead, nothing.into());
        }
        for (position, added) in &members.added {
            if let Added::Moved(from) = added {
                self.splice(self.lines_with_comments(part, *from), String::new());
            }
            let at = match position.checked_sub(1) {
                Some(above) => self.lines_with_comments(part, above).end,
                None => self.lines_with_comments(part, 0).start,
            };
            let mut lines = self.block_lines(part, added, column);
            // Menus stand apart.
            if column == 0 && part.form == Form::Map {
                lines.insert(0, '\n');
            }
            self.add_lines(at, lines);
        }
    }

    fn block_lines(&self, part: &Part, added: &Added, column: usize) -> String {
        let mut lines = String::new();
        match added {
            Added::Item(item) => item.write_row_in_place(column, &mut lines),
            Added::Entry(key, item) => {
                let key = Item::from(key.as_str()).flow();
                lines = format!("{:column$}{key}:{}", "", item.after_key(column));
            }
            Added::Moved(from) => {
                lines += &self.outline.text[self.lines_with_comments(part, *from)];
                if !lines.ends_with(['\n', '\r']) {
                    lines.push('\n');
                }
            }
        }
        lines
    }

    /// The lines of a member in block style, with the comments right above it and those indented below it.
    fn lines_with_comments(&self, part: &Part, position: usize) -> Range<usize> {
        let (text, member) = (self.outline.text.as_str(), &part.members[position]);
        let column = self.column(member.start);
        let is_comment = |line: usize| text[line..].trim_start_matches(' ').starts_with('#');
        let floor = match position.checked_sub(1) {
            Some(above) => part.members[above].value.end,
            None => part.lead,
        };
        let mut start = self.line_start(member.start);
        while start > floor {
            let above = self.line_start(text[..start].trim_end_matches(['\n', '\r']).len());
            let is_adjacent = self.line_end(above) == start;
            if above < floor
                || !is_adjacent
                || !is_comment(above)
                || self.indentation(above) > column
            {
                break;
            }
            start = above;
        }
        let mut end = self.line_end(member.value.end);
        while end < text.len() && is_comment(end) && self.indentation(end) > column {
            end = self.line_end(end);
        }
        start..end
    }

    fn edit_flow(&mut self, members: &Members) {
        let part = members.part;
        let mut gone = members.removed.clone();
        for (_, added) in &members.added {
            if let Added::Moved(from) = added {
                gone.insert(*from);
            }
        }
        let stays = |position: &usize| !gone.contains(position);
        let last_to_stay = (0..part.members.len()).rfind(stays);
        for &position in &gone {
            self.remove_from_flow(
                part,
                position,
                last_to_stay.is_some_and(|last| last < position),
            );
        }
        let mut at_the_end = Vec::new();
        let mut added: Vec<_> = members.added.iter().collect();
        added.sort_by_cached_key(|(position, _)| *position);
        for (position, added) in added {
            let text = self.flow_text(part, added);
            match (*position..part.members.len()).find(stays) {
                Some(next) => {
                    let start = part.members[next].start;
                    let gap = self.gap_like(start);
                    self.splice(start..start, format!("{text},{gap}"));
                }
                None => at_the_end.push(text),
            }
        }
        match last_to_stay {
            Some(last) => self.end_flow(part, &part.members[last], &at_the_end),
            None => self.splice(part.start + 1..part.start + 1, at_the_end.join(", ")),
        }
    }

    /// Adds `texts` behind the last member that stays. A comma ends the list only if one did before.
    fn end_flow(&mut self, part: &Part, last: &Member, texts: &[String]) {
        let ends_in_comma = part.members.last().is_some_and(|it| it.comma.is_some());
        let end = last.value.end;
        if texts.is_empty() {
            if let Some(comma) = last.comma
                && !ends_in_comma
            {
                self.splice(comma..comma + 1, String::new());
            }
            return;
        }
        if last.comma.is_none() {
            self.splice(end..end, ",".into());
        }
        let behind = last.comma.map_or(end, |comma| comma + 1);
        let gap = self.gap_like(last.start);
        let mut text = gap.clone() + &texts.join(&format!(",{gap}"));
        if ends_in_comma {
            text.push(',');
        }
        // A comment beside the last member stays beside it.
        let comment = self.comments_in(behind..self.line_end(behind)).first();
        let at = match comment {
            Some(comment)
                if gap != " " && self.outline.text[behind..comment.start].trim().is_empty() =>
            {
                comment.end
            }
            _ => behind,
        };
        self.splice(at..at, text);
    }

    /// `is_trailing` says that some member before it stays, and none behind it.
    fn remove_from_flow(&mut self, part: &Part, position: usize, is_trailing: bool) {
        let (text, member) = (self.outline.text.as_str(), &part.members[position]);
        let mut range = member.start..member.comma.map_or(member.value.end, |comma| comma + 1);
        let indentation = self.indentation(member.start);
        let comments = self.comment_lines(range.clone(), indentation);
        let behind = text[range.end..].trim_start_matches(' ');
        if self.starts_line(range.start) && behind.starts_with(['\n', '\r']) {
            return self.splice(
                self.line_start(range.start)..self.line_end(range.end),
                comments,
            );
        }
        if is_trailing && !self.starts_line(range.start) {
            range.start = text[..range.start].trim_end_matches(' ').len();
        } else if !is_trailing {
            range.end = text.len() - behind.len();
        }
        // A `#` starts a comment only behind a blank.
        let is_before_comment =
            text[range.end..].starts_with('#') && !self.starts_line(member.start);
        let rest = if comments.is_empty() {
            " ".repeat(usize::from(is_before_comment))
        } else {
            format!(" {}{:indentation$} ", comments.trim_start(), "")
        };
        self.splice(range, rest);
    }

    fn flow_text(&self, part: &Part, added: &Added) -> String {
        match added {
            Added::Item(item) => self.inline(item),
            Added::Entry(key, item) => {
                format!(
                    "{}: {}",
                    self.inline(&key.as_str().into()),
                    self.inline(item)
                )
            }
            Added::Moved(from) => self.outline.source_of(&part.members[*from].value).into(),
        }
    }

    /// What goes between two members in flow style, judging by the one at `start`.
    fn gap_like(&self, start: usize) -> String {
        if self.starts_line(start) {
            format!("\n{}", &self.outline.text[self.line_start(start)..start])
        } else {
            " ".into()
        }
    }

    fn comments_in(&self, range: Range<usize>) -> &'o [Range<usize>] {
        let comments = &self.outline.comments;
        let from = comments.partition_point(|comment| comment.start < range.start);
        let to = comments.partition_point(|comment| comment.start < range.end);
        &comments[from..to]
    }

    /// The comments of a stretch that is replaced, each on a line of its own.
    fn comment_lines(&self, range: Range<usize>, column: usize) -> String {
        let mut lines = String::new();
        for comment in self.comments_in(range) {
            let column = if self.starts_line(comment.start) {
                self.column(comment.start).min(column)
            } else {
                column
            };
            lines += &format!("{:column$}{}\n", "", &self.outline.text[comment.clone()]);
        }
        lines
    }

    fn line_start(&self, at: usize) -> usize {
        let before = &self.outline.text[..at];
        before.rfind(['\n', '\r']).map_or(0, |end| end + 1)
    }

    /// Just behind the line end that follows `at`.
    fn line_end(&self, at: usize) -> usize {
        let text = self.outline.text.as_str();
        match text[at..].find(['\n', '\r']).map(|offset| at + offset) {
            Some(end) if text[end..].starts_with("\r\n") => end + 2,
            Some(end) => end + 1,
            None => text.len(),
        }
    }

    fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    /// Of the line that has `at` in it.
    fn indentation(&self, at: usize) -> usize {
        let line = &self.outline.text[self.line_start(at)..];
        line.len() - line.trim_start_matches(' ').len()
    }

    fn starts_line(&self, at: usize) -> bool {
        self.outline.text[self.line_start(at)..at].trim().is_empty()
    }
}
