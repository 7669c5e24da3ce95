//! Text that is secret by its own shape, whatever it is given to: a random string, a private key, a login.

use std::ops::Range;

use bstr::ByteSlice;

use super::source::{Source, is_word_byte};
use crate::base::text::url;

pub fn find(source: &Source) -> Vec<Range<usize>> {
    [
        random_strings(source),
        private_keys(source.bytes),
        whole_strings(source),
    ]
    .concat()
}

/// Whether letters and digits look drawn at random, as `Zq81xTa0Lm3v` does and `ether1vlan100` does not.
fn is_random(run: &[u8]) -> bool {
    let changes = |class: fn(&u8) -> bool| {
        run.windows(2)
            .filter(|pair| class(&pair[0]) != class(&pair[1]))
            .count()
    };
    let of_digits = changes(u8::is_ascii_digit);
    let of_case = changes(u8::is_ascii_uppercase);
    let is_hex = run.iter().all(u8::is_ascii_hexdigit);
    (run.len() >= 12 && of_digits >= 4)
        || (run.len() >= 20 && (of_digits >= 2 || is_hex))
        || (run.len() >= 16 && (of_case + of_digits) * 5 >= run.len() * 2)
}

fn is_uuid(word: &[u8]) -> bool {
    let lengths: Vec<usize> = word.split_str("-").map(<[u8]>::len).collect();
    lengths == [8, 4, 4, 4, 12]
        && word
            .iter()
            .all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
}

/// A key in base64, which `+` and `/` may cut into pieces that are too short to judge.
fn is_padded_base64(token: &[u8]) -> bool {
    token.len() >= 24
        && token.len().is_multiple_of(4)
        && token.ends_with(b"=")
        && !token.contains(&b'-')
}

/// Where the token that starts with `word` ends, with its `=` padding unless a value follows that.
fn token_end(source: &Source, word: &Range<usize>, is_in_url: bool) -> usize {
    let mut end = if is_in_url {
        word.end
    } else {
        source.skip(word.end, |byte| {
            is_word_byte(byte) || b"+/.".contains(&byte)
        })
    };
    let padding = source.skip(end, |byte| byte == b'=');
    if !source
        .from(padding)
        .first()
        .is_some_and(|byte| is_word_byte(*byte) || b"$([".contains(byte))
    {
        end = padding;
    }
    end
}

fn random_strings(source: &Source) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut scanned_to = 0;
    let urls = url::find_all(source.bytes);
    for word in source.words() {
        if word.start < scanned_to {
            continue;
        }
        let before = source.before(word.start);
        let is_variable = before.ends_with(b"$")
            || [":local ", ":global ", ":set "]
                .iter()
                .any(|it| before.ends_with_str(it));
        // A URL is judged piece by piece. Other text is taken with the signs that tokens have.
        let next_url = urls.partition_point(|url| url.end <= word.start);
        let is_in_url = urls
            .get(next_url)
            .is_some_and(|url| url.contains(&word.start));
        let end = token_end(source, &word, is_in_url);
        scanned_to = end;
        // Base64 may start with a sign.
        let signs = before
            .iter()
            .rev()
            .take_while(|byte| b"+/".contains(byte))
            .count();
        let start = if source.before(end).ends_with(b"=") && !is_in_url {
            word.start - signs
        } else {
            word.start
        };
        let token = &source.bytes[start..end];
        let has_random_run = token
            .split(|byte| !byte.is_ascii_alphanumeric())
            .any(is_random);
        let is_argument =
            source.from(end.saturating_sub(1)).starts_with(b"=\"") && !source.is_in_string(end);
        if is_variable
            || is_argument
            || !(has_random_run || token.split_str("/").any(is_uuid) || is_padded_base64(token))
        {
            continue;
        }
        // A Telegram token starts with the bot's number and a colon.
        let number = before.strip_suffix(b":").map_or(0, |it| {
            it.iter()
                .rev()
                .take_while(|byte| byte.is_ascii_digit())
                .count()
        });
        found.push(if number >= 6 {
            word.start - number - 1..end
        } else {
            start..end
        });
    }
    found
}

/// What follows the first line of a private key in PEM form, up to its last line.
fn private_keys(bytes: &[u8]) -> Vec<Range<usize>> {
    const MARK: &str = "PRIVATE KEY-----";
    let mut found = Vec::new();
    let mut cursor = 0;
    while let Some(offset) = bytes[cursor..].find(MARK) {
        let start = cursor + offset + MARK.len();
        let Some(length) = bytes[start..].find("-----END") else {
            break;
        };
        let body = &bytes[start..start + length];
        let indent = body.len() - body.trim_ascii_start().len();
        found.push(start + indent..start + body.trim_ascii_end().len());
        cursor = start + length;
        cursor += bytes[cursor..]
            .find(MARK)
            .map_or(0, |offset| offset + MARK.len());
    }
    found
}

/// Strings that are a password or a login from end to end.
fn whole_strings(source: &Source) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut cursor = 0;
    while let Some(offset) = source.from(cursor).find_byte(b'"') {
        let open = cursor + offset;
        let Some((inside, end)) = source.string_at(open) else {
            cursor = open + 1;
            continue;
        };
        cursor = end;
        let text = &source.bytes[inside.clone()];
        let is_pattern = source.before(open).trim_ascii_end().ends_with(b"~");
        if text.find_byteset(" =$/").is_some() || is_pattern {
            continue;
        }
        match text.split_once_str(":") {
            // `user:password@host`, or `user:password` on its way into an `Authorization` header.
            Some((user, rest))
                if rest.contains(&b'@') || source.before(open).ends_with(b":convert ") =>
            {
                let start = inside.start + user.len() + 1;
                found.push(start..start + rest.rfind_byte(b'@').unwrap_or(rest.len()));
            }
            _ if looks_like_password(text) => found.push(inside),
            _ => {}
        }
    }
    found
}

/// Letters, a digit and one of the signs that password rules ask for, as in `Summer2024!`.
fn looks_like_password(text: &[u8]) -> bool {
    let is_address = text
        .split_once_str("@")
        .is_some_and(|(_, host)| host.contains(&b'.'));
    text.len() >= 8
        && text.iter().any(u8::is_ascii_alphabetic)
        && text.iter().any(u8::is_ascii_digit)
        && text.find_byteset("!@#&*").is_some()
        && text.find_byteset("[^").is_none()
        && !is_address
}
