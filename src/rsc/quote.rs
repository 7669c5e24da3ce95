//! Quoted strings: from bytes to their spelling in a script, and back.

use std::fmt::Write;

/// `bytes` as a double-quoted string in which nothing is substituted or run.
///
/// Apply it once per level of nesting. RouterOS cannot hold a NUL, so callers refuse those first.
pub fn quote(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    for byte in bytes {
        if byte.is_ascii_alphanumeric() || b" .,:/_-+=@!".contains(byte) {
            quoted.push(char::from(*byte));
        } else {
            let _ = write!(quoted, "\\{byte:02X}");
        }
    }
    quoted + "\""
}

/// A backslash that starts no escape, at this offset in the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BadEscape(pub usize);

/// The bytes that the inside of a quoted string stands for. A bare `$` is left as it is.
pub fn unescape(inside: &[u8]) -> Result<Vec<u8>, BadEscape> {
    let mut bytes = Vec::with_capacity(inside.len());
    let mut rest = inside;
    loop {
        let (byte, tail) = match rest {
            [] => return Ok(bytes),
            [b'\\', space, tail @ ..] if space.is_ascii_whitespace() => {
                rest = tail.trim_ascii_start();
                continue;
            }
            [b'\\', high, low, tail @ ..]
                if let (Some(high), Some(low)) = (hex_digit(*high), hex_digit(*low)) =>
            {
                (high << 4 | low, tail)
            }
            [b'\\', letter, tail @ ..] if let Some(byte) = named_escape(*letter) => (byte, tail),
            [b'\\', ..] => return Err(BadEscape(inside.len() - rest.len())),
            [byte, tail @ ..] => (*byte, tail),
        };
        bytes.push(byte);
        rest = tail;
    }
}

/// Only upper case is hex: `\ff` is a form feed and an `f`.
fn hex_digit(byte: u8) -> Option<u8> {
    match byte {
        b'0'..=b'9' => Some(byte - b'0'),
        b'A'..=b'F' => Some(byte - b'A' + 10),
        _ => None,
    }
}

/// The byte that a backslash and `letter` stand for.
fn named_escape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'"' | b'\\' | b'$' | b'?' => letter,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'_' => b' ',
        b'a' => 0x07,
        b'b' => 0x08,
        b'v' => 0x0B,
        b'f' => 0x0C,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn quoting_leaves_nothing_to_substitute() {
        assert_eq!(
            quote("a \"$[x]\"\\\nö".as_bytes()),
            r#""a \22\24\5Bx\5D\22\5C\0A\C3\B6""#
        );
    }

    #[test]
    fn named_escapes_and_continuations_are_read() {
        assert_eq!(
            unescape(br#"\"\\\n\r\t\$\_\?\a\b\ff\v"#).unwrap(),
            b"\"\\\n\r\t$ ?\x07\x08\x0Cf\x0B"
        );
        assert_eq!(
            unescape(b"one\\\r\n    \\_two\\\n    \\nthree").unwrap(),
            b"one two\nthree"
        );
    }

    #[test]
    fn other_escapes_are_errors() {
        assert_eq!(unescape(br"ab\0a"), Err(BadEscape(2)));
        assert_eq!(unescape(br"\x41"), Err(BadEscape(0)));
        assert_eq!(unescape(br"a\"), Err(BadEscape(1)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_bytes_survive(bytes: Vec<u8>) {
            let quoted = quote(&bytes);
            let inside = &quoted[1..quoted.len() - 1];
            prop_assert!(!inside.contains(['"', '$', '\n']));
            prop_assert_eq!(unescape(inside.as_bytes()), Ok(bytes));
        }
    }
}
