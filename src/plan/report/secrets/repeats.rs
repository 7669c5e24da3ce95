//! Finds the passwords and tokens of the files where the router repeats them: in a script, or in a comment.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use crate::base::text::Text;
use crate::catalog::Menu;
use crate::desired::{Declared, Desired, Wanted, is_hidden, menu_or_unknown};
use crate::import::is_prose;

/// A shorter secret turns up inside other words by chance, and hiding it there would give it away.
pub(super) const SHORTEST_SOUGHT: usize = 6;
/// From this length, which is that of a PIN, a secret is still sought where it stands by itself.
const SHORTEST_WORD: usize = 4;

#[derive(Default)]
pub(super) struct Repeats {
    /// By their first bytes, so that thousands of passwords cost no more to seek than one.
    secrets: HashMap<[u8; SHORTEST_SOUGHT], HashSet<Text>>,
    /// The secrets that are sought only as whole words.
    words: HashSet<Text>,
    /// Prose that the files have in the clear. To hide it would tell that it holds a secret.
    in_the_clear: HashSet<Text>,
}

/// The texts in which a secret field holds passwords or tokens. A variable in an ordinary field is as often a port or
/// a site, which comments name by chance.
fn texts_with_passwords<'a>(menu: &Menu, field: &'a Declared) -> &'a [Text] {
    if !is_hidden(menu, &field.name) && !menu.is_script(&field.name) {
        return &[];
    }
    match &field.value {
        Wanted::Text(text) => std::slice::from_ref(text),
        Wanted::Withheld {
            around: Some(gapped),
            ..
        } => &gapped.pieces,
        _ => &[],
    }
}

impl Repeats {
    pub fn new(desired: &Desired) -> Self {
        let mut repeats = Self::default();
        for declared in desired.menus.values() {
            let menu = menu_or_unknown(&declared.path);
            let fields = declared.rows.iter().flat_map(|row| &row.fields);
            for field in fields.filter(|field| field.secret) {
                for text in texts_with_passwords(&menu, field) {
                    repeats.add_parts_of(text);
                }
            }
        }
        if repeats.is_empty() {
            return repeats;
        }
        for row in desired.menus.values().flat_map(|declared| &declared.rows) {
            let plain = row.fields.iter().filter(|field| !field.secret);
            for text in plain.filter_map(Declared::text) {
                repeats.note_plain(text);
            }
        }
        repeats
    }

    /// Each secret part, as it is and as a script would quote it.
    fn add_parts_of(&mut self, text: &Text) {
        for secret in text.secret_parts() {
            let in_quotes = secret
                .replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("$", "\\$");
            self.add(secret);
            self.add(&in_quotes);
        }
    }

    fn add(&mut self, secret: &[u8]) {
        if let Some(start) = secret.first_chunk() {
            self.secrets
                .entry(*start)
                .or_default()
                .insert(secret.into());
        } else if secret.len() >= SHORTEST_WORD {
            self.words.insert(secret.into());
        }
    }

    /// Takes in a value that the files have in the clear.
    fn note_plain(&mut self, text: &Text) {
        // With a user `admin` in the files, a hidden word in `user=admin` would tell whose password that is too.
        for place in self.find_words(text.as_bytes()) {
            if !is_marked(text, &place) {
                self.words.remove(&text.as_bytes()[place]);
            }
        }
        if !self.find(text).is_empty() {
            self.in_the_clear.insert(text.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty() && self.words.is_empty()
    }

    /// The secrets in `text` that are not marked yet.
    fn find(&self, text: &Text) -> Vec<Range<usize>> {
        let bytes = text.as_bytes();
        let mut found = self.find_words(bytes);
        for (at, start) in bytes.windows(SHORTEST_SOUGHT).enumerate() {
            for secret in self.secrets.get(start).into_iter().flatten() {
                if bytes[at..].starts_with(secret.as_bytes()) {
                    found.push(at..at + secret.as_bytes().len());
                }
            }
        }
        found.retain(|place| !is_marked(text, place));
        found
    }

    /// The short secrets that have no letter or digit on either side.
    fn find_words(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        if self.words.is_empty() {
            return found;
        }
        let goes_on = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
        for length in SHORTEST_WORD..SHORTEST_SOUGHT {
            for (at, word) in bytes.windows(length).enumerate() {
                let is_whole = !goes_on(bytes[..at].last()) && !goes_on(bytes.get(at + length));
                if is_whole && self.words.contains(word) {
                    found.push(at..at + length);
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

fn is_marked(text: &Text, place: &Range<usize>) -> bool {
    let mut marks = text.secret_ranges().iter();
    marks.any(|mark| mark.start <= place.start && place.end <= mark.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_secret_is_hidden_only_where_it_stands_by_itself() {
        let scripts = menu_or_unknown("/system/script");
        for (secret, plain, script, shown) in [
            ("7431", "", ":local p 7431", ":local p (secret)"),
            ("7431", "", "7431", "(secret)"),
            ("ab!1c", "", r#"$f "ab!1c" 1"#, r#"$f "(secret)" 1"#),
            (
                "7431",
                "",
                ":put 17431; :put 7431a",
                ":put 17431; :put 7431a",
            ),
            ("admin", "admin", "$f admin", "$f admin"),
            ("set", "", ":set a 1", ":set a 1"),
            ("winter", "", ":put winter77", ":put (secret)77"),
        ] {
            let mut repeats = Repeats::default();
            repeats.add_parts_of(&Text::from(secret).as_secret());
            repeats.note_plain(&plain.into());
            let marked = repeats.mark(&scripts, "source", &script.into());
            assert_eq!(marked.unwrap_or(script.into()).to_string(), shown);
        }
    }
}
