//! The smallest pieces of script text. The parser and the secret scanner both read them here.
//!
//! A *continuation* is a backslash at the end of a line, which joins the next line to it.

/// Whether `byte` separates words within a line.
pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub fn is_line_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The length of the continuation that `text` starts with, with its line break.
pub fn continuation_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', b'\r', b'\n', ..] => Some(3),
        [b'\\', b'\r' | b'\n', ..] => Some(2),
        _ => None,
    }
}

/// How far to step in a string that goes on with `text`, so that the quote of `\"` is not taken for its end.
pub fn step_in_string(text: &[u8]) -> usize {
    match text {
        [b'\\', _, ..] => continuation_length(text).unwrap_or(2),
        _ => 1,
    }
}

/// Whether RouterOS would put a variable or a command's result into a string with this inside.
pub fn substitutes(mut inside: &[u8]) -> bool {
    while !inside.is_empty() {
        if let [b'$', next, ..] = inside
            && (next.is_ascii_alphanumeric() || b"[(".contains(next))
        {
            return true;
        }
        inside = &inside[step_in_string(inside)..];
    }
    false
}

/// Whether `word` is spelled as the fields of an export are: `dst-port`, `security.ft`.
pub fn is_field_name(word: &str) -> bool {
    !word.is_empty()
        && word
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'-')
}
