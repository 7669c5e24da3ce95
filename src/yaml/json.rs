//! The one thing that JSON writes and YAML does not read.

use std::fmt::Write;

/// `text` with each `\ud83d\ude00` as `\U0001F600`, if it is JSON that has such a pair. Python writes every emoji so.
pub fn join_surrogates(text: &str) -> Option<String> {
    // In YAML a backslash can be plain text. In JSON it always starts an escape.
    let may_have_pair = text.contains("\\ud") || text.contains("\\uD");
    if !may_have_pair || serde_json::from_slice::<serde::de::IgnoredAny>(text.as_bytes()).is_err() {
        return None;
    }
    let mut joined = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        joined.push_str(&rest[..at]);
        let unit = |from: usize| {
            u16::from_str_radix(rest.get(from..from + 6)?.strip_prefix("\\u")?, 16).ok()
        };
        let decoded = char::decode_utf16([at, at + 6].into_iter().map_while(unit)).next();
        let end = match decoded {
            Some(Ok(c)) if c.len_utf16() == 2 => {
                let _ = write!(joined, "\\U{:08X}", u32::from(c));
                at + 12
            }
            _ => {
                joined.push_str(rest.get(at..at + 2)?);
                at + 2
            }
        };
        rest = &rest[end..];
    }
    Some(joined + rest)
}

/// Undoes [`join_surrogates`], for a JSON file that is written back.
pub fn split_surrogates(text: &str) -> String {
    let mut split = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        let digits = rest[at..].strip_prefix("\\U").and_then(|it| it.get(..8));
        let joined = digits.and_then(|it| char::from_u32(u32::from_str_radix(it, 16).ok()?));
        let end = match joined {
            Some(c) => {
                split.push_str(&rest[..at]);
                for unit in c.encode_utf16(&mut [0; 2]) {
                    let _ = write!(split, "\\u{unit:04x}");
                }
                at + 10
            }
            None => {
                let end = rest.ceil_char_boundary(at + 2);
                split.push_str(&rest[..end]);
                end
            }
        };
        rest = &rest[end..];
    }
    split + rest
}
