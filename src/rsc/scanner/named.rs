//! Literals that are secret because of the name that they are given to: `password=x`, `:local token "x"`,
//! `"apikey": "x"`, `Authorization: Bearer x`.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;

use super::source::{Source, is_word_byte};
use crate::base::text::{sounds_secret, url};

/// Secret wherever they stand in a name.
const STEMS: [&str; 11] = [
    "pwd",
    "pswd",
    "psw",
    "credential",
    "authoriz",
    "authoris",
    "bearer",
    "webhook",
    "community",
    "cookie",
    "signature",
];
/// Secret as one word of a name, as in `wifiPw`; as a part of a word they mean nothing.
const WORDS: [&str; 12] = [
    "pw", "auth", "pin", "cpin", "sig", "hook", "cred", "creds", "sid", "session", "otp", "tok",
];
/// These only sound secret.
const LOOKALIKES: [&str; 7] = [
    "passthrough",
    "bypass",
    "passive",
    "passed",
    "passing",
    "keyword",
    "keyboard",
];
/// A name that ends in one of these says something about a secret, and holds none.
const DESCRIPTIONS: [&str; 9] = [
    "count", "file", "filename", "index", "interval", "len", "length", "size", "timeout",
];
/// What a switch or a counter is given.
const HARMLESS: [&str; 7] = ["yes", "no", "true", "false", "0", "1", "nil"];
/// They stand before the secret in an `Authorization` header.
const SCHEMES: [&str; 7] = ["apikey", "basic", "bearer", "bot", "digest", "key", "token"];
/// The value of every other header is hidden.
const PLAIN_HEADERS: [&str; 8] = [
    "accept",
    "accept-encoding",
    "accept-language",
    "cache-control",
    "connection",
    "content-length",
    "content-type",
    "user-agent",
];
/// How far one value is followed. It keeps the scan linear when brackets are never closed.
const LONGEST_VALUE: usize = 4096;

fn is_among(list: &[&str], word: &[u8]) -> bool {
    list.iter()
        .any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

pub fn is_plainly_secret_name(name: &[u8]) -> bool {
    const ENDINGS: [&str; 9] = [
        "password",
        "passwd",
        "passphrase",
        "pwd",
        "secret",
        "token",
        "psk",
        "apikey",
        "api-key",
    ];
    let name = name.to_ascii_lowercase();
    is_among(&["pass", "pw"], &name) || ENDINGS.iter().any(|ending| name.ends_with_str(ending))
}

pub fn is_secret_name(name: &[u8]) -> bool {
    // `wifiPw`, `WIFI_PW` and `wifi-pw2` all become `wifi pw`.
    let mut spaced = String::new();
    let mut after_lower_case = false;
    for &byte in name {
        if after_lower_case && byte.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if byte.is_ascii_alphabetic() {
            char::from(byte.to_ascii_lowercase())
        } else {
            ' '
        });
        after_lower_case = byte.is_ascii_lowercase();
    }
    let words: Vec<&str> = spaced
        .split_whitespace()
        .filter(|word| !LOOKALIKES.contains(word))
        .collect();
    if words.last().is_none_or(|last| DESCRIPTIONS.contains(last)) {
        return false;
    }
    let joined = words.concat();
    sounds_secret(&joined)
        || STEMS.iter().any(|stem| joined.contains(stem))
        || words
            .iter()
            .any(|word| WORDS.contains(word) || word.ends_with("auth") || word.ends_with("pw"))
}

struct Scan<'a> {
    source: &'a Source<'a>,
    is_secret_name: fn(&[u8]) -> bool,
    found: Vec<Range<usize>>,
    /// The variables that were passed as secrets, as `p` is in `password=$p`.
    carriers: HashSet<&'a [u8]>,
    /// Where the last value ended. A name inside a value needs no scan of its own.
    scanned_to: usize,
}

pub fn find(source: &Source, is_secret_name: fn(&[u8]) -> bool) -> Vec<Range<usize>> {
    /// `password=$a` makes a secret of `a`, and then `:local a $b` one of `b`.
    const MOST_HANDOVERS: usize = 4;
    let words = source.words();
    let mut scan = Scan {
        source,
        is_secret_name,
        found: Vec::new(),
        carriers: HashSet::default(),
        scanned_to: 0,
    };
    for _ in 0..MOST_HANDOVERS {
        let known = scan.carriers.len();
        scan.scanned_to = 0;
        for word in &words {
            scan.word(word.clone());
        }
        if scan.carriers.len() == known {
            break;
        }
    }
    scan.found
}

impl<'a> Scan<'a> {
    fn word(&mut self, word: Range<usize>) {
        let source = self.source;
        let name = &source.bytes[word.clone()];
        let before = source.before(word.start);
        if word.start < self.scanned_to {
            return;
        }
        // As in `https://user:$p@host`.
        if before.ends_with(b":$") && source.from(word.end).starts_with(b"@") {
            self.carriers.insert(name);
        }
        let after_name = self.past_closing_quote(&word);
        if self.is_declaration(word.start) {
            if (self.is_secret_name)(name) || self.carriers.contains(name) {
                let cursor = source.skip_spaces(after_name);
                self.value(if source.from(cursor).starts_with(b"value=") {
                    cursor + "value=".len()
                } else {
                    cursor
                });
            }
        } else if name == b"http-header-field" {
            self.headers(word.end);
        } else if source.is_in_string(word.start)
            && is_among(&["bearer"], name)
            && source.from(word.end).starts_with(b" ")
        {
            self.value(source.skip_spaces(word.end));
        } else if ((self.is_secret_name)(name) || self.is_custom_header(&word))
            && let Some(cursor) = self.past_separator(&word, after_name)
        {
            self.value(cursor);
        }
    }

    /// Whether the word at `start` follows `:local`, `:global` or `:set`.
    fn is_declaration(&self, start: usize) -> bool {
        let before = self.source.before(start);
        let sigils = before
            .iter()
            .rev()
            .take(3)
            .take_while(|byte| b"$\"\\".contains(byte))
            .count();
        let before = &before[..before.len() - sigils];
        let command = before.trim_ascii_end();
        let length = command
            .iter()
            .rev()
            .take(8)
            .take_while(|byte| byte.is_ascii_alphabetic())
            .count();
        let is_argument = self
            .source
            .from(self.source.skip(start, is_word_byte))
            .starts_with(b"=");
        command.len() < before.len()
            && is_among(
                &["local", "global", "set", "nlocal", "nglobal"],
                &command[command.len() - length..],
            )
            && !is_argument
    }

    fn is_custom_header(&self, word: &Range<usize>) -> bool {
        matches!(self.source.from(word.start), [b'X' | b'x', b'-', ..])
            && self.source.from(word.end).starts_with(b":")
    }

    /// The name may be quoted itself, as in JSON and in `($config->"token")`.
    fn past_closing_quote(&self, word: &Range<usize>) -> usize {
        let before = self.source.before(word.start);
        let is_quoted =
            before.ends_with(b"\"") || before.ends_with(b"'") || before.ends_with(b"\\22");
        match self.source.quote_length(word.end) {
            Some(length) if is_quoted => word.end + length,
            _ => word.end,
        }
    }

    /// Where the value starts, if one follows the name.
    fn past_separator(&self, word: &Range<usize>, after_name: usize) -> Option<usize> {
        let source = self.source;
        let is_array_key = after_name > word.end && source.from(after_name).starts_with(b")");
        let cursor = source.skip_spaces(after_name + usize::from(is_array_key));
        let is_spaced = cursor > after_name;
        let separator = match source.from(cursor) {
            // `://`, or the next command after a name that ends a statement.
            [b':', b'/', ..] => return None,
            [b':', next, ..] if is_spaced && next.is_ascii_alphabetic() => return None,
            [b'=', b'=', ..] | [b'!', b'=', ..] => 2,
            [b'=' | b':', ..] => 1,
            [b'%', b'3', b'D' | b'd', ..] => 3,
            [b'>', ..] if source.before(word.start).ends_with(b"<") => 1,
            [b'i', b's', b' ', ..]
                if is_spaced
                    && is_among(
                        &["password", "passphrase", "secret"],
                        &source.bytes[word.clone()],
                    ) =>
            {
                2
            }
            _ if is_spaced
                && (source.string_at(cursor).is_some()
                    || source.before(word.start + 2).ends_with(b"--")) =>
            {
                0
            }
            _ => return None,
        };
        // In `password= user=me` the password is empty.
        let is_tight = !is_spaced
            && source.from(cursor).starts_with(b"=")
            && source.from(cursor + 1).starts_with(b" ");
        let start = source.skip_spaces(cursor + separator);
        if is_tight
            && source
                .from(source.skip(start, is_word_byte))
                .starts_with(b"=")
        {
            return None;
        }
        Some(start)
    }

    /// Hides the literals of the value that starts at `cursor`.
    fn value(&mut self, cursor: usize) {
        let source = self.source;
        if source.closes_string(cursor) {
            // As in `"token=" . "abc"` and `"token=" . $t`.
            let dot = source.skip_spaces(cursor + 1);
            let next = source.skip_spaces(dot + 1);
            if source.from(dot).starts_with(b".") && !source.closes_string(next) {
                self.value(next);
            }
            return;
        }
        if let Some((inside, end)) = source.string_at(cursor) {
            self.literal(inside);
            self.scanned_to = end;
            return;
        }
        match source.from(cursor) {
            [b'(' | b'{', ..] if !source.is_in_string(cursor) => self.bracketed(cursor),
            // `[:toarray "a,b"]` passes its literal on, and `[/file get "a.txt" contents]` does not.
            rest if rest.starts_with(b"[:to") || rest.starts_with(b"[:convert") => {
                self.bracketed(cursor)
            }
            [b'[', ..] if !source.is_in_string(cursor) => {}
            [b'$', b'(' | b'[', ..] => {}
            _ => {
                let mut word = cursor..self.end_of_bare(cursor);
                if is_among(&SCHEMES, &source.bytes[word.clone()])
                    && source.from(word.end).starts_with(b" ")
                {
                    let start = source.skip_spaces(word.end);
                    if source.closes_string(start) {
                        return self.value(start);
                    }
                    word = start..self.end_of_bare(start);
                }
                self.scanned_to = word.end;
                self.literal(word);
            }
        }
    }

    fn end_of_bare(&self, start: usize) -> usize {
        let source = self.source;
        let mut end = start;
        loop {
            let is_in_string = source.is_in_string(end);
            match source.from(end) {
                [] | [b'\\', b'"' | b'r' | b'n', ..] | [b'"', ..] | [b'<', b'/', ..] => return end,
                [b'\\', b'\r' | b'\n', ..] => end = source.skip_spaces(end),
                [b'\\', _, ..] => end += 2,
                [byte, ..] if byte.is_ascii_whitespace() => return end,
                [b';' | b']' | b'}' | b')', ..] if !is_in_string => return end,
                // The next parameter or header. Else the sign is a part of the secret.
                [b'&' | b',', ..] if self.starts_pair(end + 1) => return end,
                _ => end += 1,
            }
        }
    }

    fn starts_pair(&self, cursor: usize) -> bool {
        let start = self.source.skip(cursor, |byte| byte == b' ');
        let end = self.source.skip(start, is_word_byte);
        end > start && matches!(self.source.from(end), [b'=' | b':', ..])
    }

    /// The strings and variables directly inside brackets, as in `("abc" . $rest)` and `{"a"; "b"}`.
    fn bracketed(&mut self, open: usize) {
        let source = self.source;
        let mut cursor = open + 1;
        let mut depth = 1;
        let mut commands = 0_usize;
        while depth > 0 && cursor < source.bytes.len().min(open + LONGEST_VALUE) {
            if let Some((inside, end)) = source.string_at(cursor) {
                let is_key =
                    source.before(cursor).ends_with(b"->") || source.from(end).starts_with(b"=");
                if commands == 0 && !is_key {
                    self.literal(inside);
                }
                cursor = end;
                continue;
            }
            match source.bytes[cursor] {
                b'(' | b'{' => depth += 1,
                b'[' => commands += 1,
                b']' if commands > 0 => commands -= 1,
                b')' | b'}' | b']' => depth -= 1,
                b'$' if commands == 0 => {
                    _ = self
                        .carriers
                        .insert(&source.bytes[cursor + 1..source.skip(cursor + 1, is_word_byte)])
                }
                _ => {}
            }
            cursor += 1;
        }
        self.scanned_to = cursor;
    }

    /// Hides `range`, unless it is only variables, or a value that no secret has.
    fn literal(&mut self, mut range: Range<usize>) {
        let bytes: &'a [u8] = self.source.bytes;
        let text = &bytes[range.clone()];
        if let Some((scheme, _)) = text.split_once_str(" ")
            && is_among(&SCHEMES, scheme)
        {
            range.start += scheme.len() + 1;
        }
        // A webhook's host is worth reading, and its path is the secret.
        if url::find_all(text)
            .first()
            .is_some_and(|url| url.start == 0)
        {
            let host = text.find("://").unwrap_or_default() + "://".len();
            range.start += text[host..]
                .find_byteset("/?")
                .map_or(text.len(), |length| host + length + 1);
        }
        let mut cursor = range.start;
        let mut has_own_text = false;
        while cursor < range.end {
            match &bytes[cursor..range.end] {
                [b'\\', _, ..] => {
                    has_own_text = true;
                    cursor += 2;
                }
                [b'$', b'(' | b'[', rest @ ..] => {
                    cursor += 2 + rest.find_byteset(")]").unwrap_or(rest.len())
                }
                [b'$', rest @ ..] => {
                    let length = rest
                        .iter()
                        .take_while(|byte| byte.is_ascii_alphanumeric())
                        .count();
                    self.carriers.insert(&rest[..length]);
                    cursor += 1 + length;
                }
                [byte, ..] => {
                    has_own_text |= !b" .,:;/-_=&()[]'".contains(byte);
                    cursor += 1;
                }
                [] => break,
            }
        }
        if has_own_text && !is_among(&HARMLESS, &bytes[range.clone()]) {
            self.found.push(range);
        }
    }

    /// The value of `http-header-field`: one string, or several in brackets.
    fn headers(&mut self, after_name: usize) {
        let source = self.source;
        let start = source.skip_spaces(after_name + 1);
        let end = match source.string_at(start) {
            Some((inside, _)) => inside.end,
            None => {
                let is_list = matches!(source.from(start), [b'(' | b'{', ..]);
                let ends = |cursor: &usize| {
                    let byte = source.bytes[*cursor];
                    !source.is_in_string(*cursor)
                        && if is_list {
                            b")}".contains(&byte)
                        } else {
                            byte.is_ascii_whitespace()
                        }
                };
                let limit = source.bytes.len().min(start + LONGEST_VALUE);
                (start..limit).find(ends).unwrap_or(limit)
            }
        };
        let mut cursor = start;
        while cursor < end {
            let name_end = source.skip(cursor, is_word_byte);
            if name_end > cursor && source.from(name_end).starts_with(b":") {
                let value = source.skip_spaces(name_end + 1).min(end);
                let is_last = |cursor: &usize| {
                    source.quote_length(*cursor).is_some()
                        || (source.bytes[*cursor] == b',' && self.starts_pair(cursor + 1))
                };
                let value_end = (value..end).find(is_last).unwrap_or(end);
                if !is_among(&PLAIN_HEADERS, &source.bytes[cursor..name_end]) {
                    self.literal(value..value_end);
                    if source.closes_string(value_end) {
                        self.value(value_end);
                    }
                }
                cursor = value_end;
            }
            cursor = cursor.max(name_end) + 1;
        }
        self.scanned_to = end;
    }
}
