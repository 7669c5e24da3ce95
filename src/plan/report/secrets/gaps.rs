//! Fills the gaps of a declared text with the parts that the router has there.
//!
//! The rest of the text is then compared as usual. A gap must never swallow an edit: were `bot${{ … }}/send` cut
//! down to `bot${{ … }}`, the router's `TOKEN/send` would fit the gap, and the plan would be empty. So a part is
//! taken only if it looks like one secret and nothing more.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;

use crate::base::text::{Printable, Text};
use crate::catalog::Menu;
use crate::desired::{Declared, Desired, DesiredMenu, Gapped, Wanted};
use crate::error::{Code, Error, Result};
use crate::import::{WORD_ENDS, with_all_secrets, with_likely_secrets};
use crate::model::{Fields, Table};
use crate::plan::Snapshot;
use crate::plan::edit::holds;

/// The declared text, with the router's parts in its gaps.
pub fn fill(
    menu: &Menu,
    declared: &Declared,
    gapped: &Gapped,
    live: Option<&Text>,
) -> Result<Text> {
    let name = &declared.name;
    let filled = Live::new(menu, name, live)
        .fill(gapped)
        .or_else(|gap| match live {
            // A pull also replaces the secrets that the files have elsewhere, whatever those look like.
            Some(live) if menu.is_script(name) => {
                Live::marked(&with_all_secrets(menu, name, live)).fill(gapped)
            }
            _ => Err(gap),
        });
    filled.map_err(|gap| {
        let variable = Printable(&gapped.variables[gap]);
        let message = format!(
            "`{variable}` is not set, and the router's `{}` in {} does not show which part of it that is",
            declared.name, menu.path
        );
        let remedy = format!("The text around it differs from the router's. Set `{variable}` to apply this change.");
        Error::new(Code::MissingSecret, message, remedy).at(&declared.value_place).with("menu", &menu.path)
    })
}

/// `desired` with the gaps in its keys filled, as in the URL of an adlist, so that those rows can be paired.
/// `None` if it has no such gap.
pub fn with_keys_filled(desired: &Desired, snapshot: &Snapshot) -> Option<Desired> {
    let mut filled: Option<Desired> = None;
    for (path, declared) in &desired.menus {
        let Some(table) = snapshot.model.table(path) else {
            continue;
        };
        for name in &table.menu().key {
            for (row, text) in fill_key(table, declared, name) {
                let rows = &mut filled.get_or_insert_with(|| desired.clone()).menus[path].rows;
                if let Some(field) = rows[row]
                    .fields
                    .iter_mut()
                    .find(|field| field.name == *name)
                {
                    field.value = Wanted::Text(text);
                }
            }
        }
    }
    filled
}

/// The value of the key field `name` for each declared row that has a gap there, and that one live row fits.
fn fill_key(table: &Table, declared: &DesiredMenu, name: &str) -> Vec<(usize, Text)> {
    let menu = table.menu();
    let gapped: Vec<(usize, &Gapped)> = declared
        .rows
        .iter()
        .enumerate()
        .filter_map(|(number, row)| Some((number, gaps_of(row.get(name)?)?)))
        .collect();
    if gapped.is_empty() {
        return Vec::new();
    }
    let mut taken: HashSet<&Text> = declared
        .rows
        .iter()
        .filter_map(|row| row.text(name))
        .collect();
    let mut filled = Vec::new();
    for (position, (number, gaps)) in gapped.iter().enumerate() {
        let mut fitting: Vec<(&Fields, &Text, Text)> = Vec::new();
        for live in table.rows().map(|row| &row.fields) {
            if let Some(key) = live.get(name).filter(|key| !taken.contains(key))
                && let Ok(text) = Live::new(menu, name, Some(key)).fill(gaps)
                && text == *key
            {
                fitting.push((live, key, text));
            }
        }
        if fitting.len() > 1 {
            let values = declared.rows[*number].values();
            fitting.retain(|(live, ..)| {
                values
                    .iter()
                    .all(|(field, text)| holds(menu, live, field, Some(text)))
            });
        }
        // Rows that differ in nothing but their secrets can be dealt out in any order, unless one is left over.
        let alike = gapped[position..]
            .iter()
            .filter(|(_, other)| other.pieces == gaps.pieces)
            .count();
        if let Some((_, key, text)) = fitting.first()
            && fitting.len() <= alike
        {
            taken.insert(key);
            filled.push((*number, text.clone()));
        }
    }
    filled
}

fn gaps_of(declared: &Declared) -> Option<&Gapped> {
    match &declared.value {
        Wanted::Withheld { around, .. } => around.as_deref(),
        _ => None,
    }
}

struct Live {
    /// With LF for CRLF, in a script.
    text: Vec<u8>,
    /// What `import` would have replaced.
    secrets: Vec<Range<usize>>,
}

impl Live {
    fn new(menu: &Menu, name: &str, value: Option<&Text>) -> Self {
        Self::marked(&with_likely_secrets(
            menu,
            name,
            &value.cloned().unwrap_or_default(),
        ))
    }

    fn marked(marked: &Text) -> Self {
        Self {
            text: marked.as_bytes().to_vec(),
            secrets: marked.secret_ranges().to_vec(),
        }
    }

    /// The error is the number of a gap that cannot be filled.
    fn fill(&self, gapped: &Gapped) -> Result<Text, usize> {
        let pieces: Vec<Vec<u8>> = gapped
            .pieces
            .iter()
            .map(|piece| piece.as_bytes().replace("\r\n", "\n"))
            .collect();
        let parts = match self.parts_if_unchanged(&pieces) {
            Some(parts) => parts,
            None => self.parts_by_context(gapped, &pieces)?,
        };
        let mut filled = vec![gapped.pieces[0].clone()];
        for (part, piece) in parts.into_iter().zip(&gapped.pieces[1..]) {
            filled.extend([Text::from(&self.text[part]).as_secret(), piece.clone()]);
        }
        Ok(Text::join(&filled, ""))
    }

    /// The parts between the pieces, if the router has all of the pieces and nothing else.
    fn parts_if_unchanged(&self, pieces: &[Vec<u8>]) -> Option<Vec<Range<usize>>> {
        let (first, rest) = pieces.split_first()?;
        let mut start = self.text.starts_with(first).then_some(first.len())?;
        let mut parts = Vec::new();
        for (number, piece) in rest.iter().enumerate() {
            let is_last = number + 1 == rest.len();
            let part = self.part_at(start, |end| {
                if is_last {
                    self.text[end..] == piece[..]
                } else {
                    self.text[end..].starts_with(piece)
                }
            })?;
            start = part.end + piece.len();
            parts.push(part);
        }
        Some(parts)
    }

    /// In a text that was edited: each part by what stands around it, on its line or else in the words before it.
    fn parts_by_context(
        &self,
        gapped: &Gapped,
        pieces: &[Vec<u8>],
    ) -> Result<Vec<Range<usize>>, usize> {
        let mut parts: Vec<Range<usize>> = Vec::new();
        for (gap, variable) in gapped.variables.iter().enumerate() {
            let before = pieces[gap].rsplit_str("\n").next().unwrap_or_default();
            let after = pieces[gap + 1]
                .lines_with_terminator()
                .next()
                .unwrap_or_default();
            let last_words = |count: usize| {
                before
                    .rfind_iter(" ")
                    .nth(count - 1)
                    .map_or(before, |space| &before[space + 1..])
            };
            let is_word_shared = gap > 0 && !pieces[gap].iter().any(u8::is_ascii_whitespace);
            let part = if let (true, Some(previous)) = (is_word_shared, parts.last()) {
                // In `user:${{ … }}@host/${{ … }}`, only the first gap has words before it.
                let is_next = self.text[previous.end..].starts_with(before);
                is_next
                    .then(|| self.part_before(previous.end + before.len(), first_byte(after)))
                    .flatten()
            } else {
                let contexts = [
                    (before, after),
                    (last_words(2), first_byte(after)),
                    (last_words(1), first_byte(after)),
                ];
                contexts
                    .into_iter()
                    .find_map(|(before, after)| self.only_part(before, after))
            };
            let part = part.ok_or(gap)?;
            // A line that was copied for a second variable says nothing of that variable's value.
            if parts
                .iter()
                .zip(&gapped.variables)
                .any(|(taken, owner)| *taken == part && owner != variable)
            {
                return Err(gap);
            }
            parts.push(part);
        }
        Ok(parts)
    }

    /// The part that follows `before`, if it is the same wherever the router has that.
    fn only_part(&self, before: &[u8], after: &[u8]) -> Option<Range<usize>> {
        if !before.iter().any(u8::is_ascii_alphanumeric) {
            return None;
        }
        let starts_word = |at: &usize| *at == 0 || !self.text[at - 1].is_ascii_alphanumeric();
        let starts = self.text.find_iter(before).filter(starts_word);
        let mut parts = starts.filter_map(|at| self.part_before(at + before.len(), after));
        let first = parts.next()?;
        parts
            .all(|other| self.text[other] == self.text[first.clone()])
            .then_some(first)
    }

    /// An empty `after` stands for the end of a line.
    fn part_before(&self, start: usize, after: &[u8]) -> Option<Range<usize>> {
        self.part_at(start, |end| match after {
            [] | [b'\n'] => matches!(self.text.get(end), None | Some(b'\n')),
            _ => self.text[end..].starts_with(after),
        })
    }

    /// The one secret that starts at `start` and ends where `fits` agrees.
    fn part_at(&self, start: usize, fits: impl Fn(usize) -> bool) -> Option<Range<usize>> {
        if let Some(secret) = self.secrets.iter().find(|secret| secret.contains(&start)) {
            if fits(secret.end) {
                return Some(start..secret.end);
            }
            // A gap that was written by hand may be narrower than what `import` would hide.
            return Some(start..self.word_end(start).min(secret.end))
                .filter(|part| !part.is_empty() && fits(part.end));
        }
        let is_quoted = start > 0 && self.text[start - 1] == b'"';
        let literal_end = match self.text[start..].find_byte(b'"') {
            Some(length) if is_quoted => Some(start + length),
            _ => None,
        };
        let is_one_secret = |end: &usize| {
            *end > start
                && !self
                    .secrets
                    .iter()
                    .any(|secret| start < secret.start && secret.start < *end)
        };
        let end = [Some(self.word_end(start)), literal_end]
            .into_iter()
            .flatten()
            .filter(is_one_secret)
            .find(|end| fits(*end));
        Some(start..end?)
    }

    fn word_end(&self, start: usize) -> usize {
        self.text[start..]
            .find_byteset(WORD_ENDS)
            .map_or(self.text.len(), |length| start + length)
    }
}

fn first_byte(text: &[u8]) -> &[u8] {
    text.get(..1).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// In `declared`, each `*` is a gap of its own variable.
    fn filled(declared: &str, live: &str) -> Option<String> {
        let pieces: Vec<Text> = declared.split('*').map(Text::from).collect();
        let variables = (1..pieces.len())
            .map(|number| format!("V{number}").into())
            .collect();
        let live = Live::new(
            crate::catalog::menu("/system/script").unwrap(),
            "source",
            Some(&live.into()),
        );
        live.fill(&Gapped { pieces, variables })
            .ok()
            .map(|text| text.lossy().into_owned())
    }

    const LIVE: &str =
        ":local pwd \"two words\"\n/tool fetch url=\"https://me:Zq81xTa0@h.example/send?key=k9\"\n";

    #[test]
    fn the_routers_parts_are_kept_and_the_rest_is_as_declared() {
        let same = ":local pwd \"*\"\n/tool fetch url=\"https://me:*@h.example/send?key=*\"\n";
        assert_eq!(filled(same, LIVE).unwrap(), LIVE);
        for (from, to) in [
            (":local pwd", ":put 1\n:local pwd"),
            ("fetch url", "fetch mode=https url"),
            ("\"\n", "\"; :put 2\n"),
        ] {
            assert_eq!(
                filled(&same.replace(from, to), LIVE).unwrap(),
                LIVE.replace(from, to)
            );
        }
        assert_eq!(
            filled(":local pwd \"*\"", LIVE).unwrap(),
            ":local pwd \"two words\""
        );
    }

    #[test]
    fn a_part_that_cannot_be_told_is_never_guessed() {
        let cases = [
            // The gap would swallow what the edit took away.
            (":local pwd \"*\"\n/tool fetch url=\"https://me:*\"\n", LIVE),
            (
                "fetch url=https://h.example/*",
                "fetch url=https://h.example/abc/send",
            ),
            // The secret would go to another place than it had.
            (":local other \"*\"", LIVE),
            (":local pwd \"*\"\n:local pwd \"*\"", LIVE),
            (":put 1; :local a \"*\"", ":local a \"x\"\n:local a \"y\""),
            (":local pwd \"*\"", ""),
        ];
        for (declared, live) in cases {
            assert_eq!(filled(declared, live), None, "{declared}");
        }
    }

    #[test]
    fn what_was_added_on_the_router_is_no_part_of_a_secret() {
        let live = ":local a \"x\"; /system reboot; :put \"y\"";
        assert_eq!(filled(":local a \"*\"", live).unwrap(), ":local a \"x\"");
    }
}
