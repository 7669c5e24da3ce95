//! Finds the passwords and tokens of the files where the router repeats them: in a script, or in a comment.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use crate::base::text::Text;
use crate::catalog::{self, Menu};
use crate::desired::{Desired, Wanted, is_hidden};
use crate::import::is_prose;

/// A shorter secret turns up in any script by chance, and hiding it there would give it away.
pub(super) const SHORTEST_SOUGHT: usize = 6;

#[derive(Default)]
pub(super) struct Repeats {
    /// By their first bytes, so that thousands of passwords cost no more to seek than one.
    secrets: HashMap<[u8; SHORTEST_SOUGHT], HashSet<Text>>,
    /// Prose that the files have in the clear. To hide it would tell that it holds a secret.
    in_the_clear: HashSet<Text>,
}

impl Repeats {
    pub fn new(desired: &Desired) -> Self {
        let mut repeats = Self::default();
        let fields = || {
            let menus = desired.menus.values();
            let known = menus.filter_map(|it| Some((catalog::menu(&it.path)?, &it.rows)));
            known.flat_map(|(menu, rows)| {
                rows.iter()
                    .flat_map(|row| &row.fields)
                    .map(move |field| (menu, field))
            })
        };
        // A variable in any other field is as often a port or a site, which comments name by chance.
        for (menu, field) in fields().filter(|(_, field)| field.secret) {
            let texts = match &field.value {
                _ if !is_hidden(menu, &field.name) && !menu.is_script(&field.name) => continue,
                Wanted::Text(text) => std::slice::from_ref(text),
                Wanted::Withheld {
                    around: Some(gapped),
                    ..
                } => &gapped.pieces,
                _ => continue,
            };
            for secret in texts.iter().flat_map(Text::secret_parts) {
                let in_quotes = secret
                    .replace("\\", "\\\\")
                    .replace("\"", "\\\"")
                    .replace("$", "\\$");
                repeats.add(secret);
                repeats.add(&in_quotes);
            }
        }
        if !repeats.is_empty() {
            for text in fields()
                .filter(|(_, it)| !it.secret)
                .filter_map(|(_, it)| it.text())
            {
                if !repeats.find(text).is_empty() {
                    repeats.in_the_clear.insert(text.clone());
                }
            }
        }
        repeats
    }

    fn add(&mut self, secret: &[u8]) {
        if let Some(start) = secret.first_chunk() {
            self.secrets
                .entry(*start)
                .or_default()
                .insert(secret.into());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// The secrets in `text` that are not marked yet.
    fn find(&self, text: &Text) -> Vec<Range<usize>> {
        let bytes = text.as_bytes();
        let mut found = Vec::new();
        for (at, start) in bytes.windows(SHORTEST_SOUGHT).enumerate() {
            for secret in self.secrets.get(start).into_iter().flatten() {
                let end = at + secret.as_bytes().len();
                let is_marked = |mark: &Range<usize>| mark.start <= at && end <= mark.end;
                if bytes[at..].starts_with(secret.as_bytes())
                    && !text.secret_ranges().iter().any(is_marked)
                {
                    found.push(at..end);
                }
            }
        }
        found
    }

    /// A live value with more marks; `None` if it needs none.
    pub fn mark(&self, menu: &Menu, name: &str, text: &Text) -> Option<Text> {
        let is_script = menu.is_script(name);
        if !is_script && !is_prose(menu, name) {
            return None;
        }
        let found = self.find(text);
        if found.is_empty() || self.in_the_clear.contains(text) {
            None
        } else if is_script {
            Some(text.hiding(found))
        } else {
            // Nothing in prose shows where a secret ends, so no later plan could find that part again.
            Some(text.as_secret())
        }
    }
}
