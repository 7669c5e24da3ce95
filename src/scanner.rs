//! Finds the secrets that people write into scripts.

use crate::text::{HIDDEN, sounds_secret};

/// `source` without the literals that it gives to secret names, as in `password=x` and `:local token "x"`.
pub fn without_secrets(source: &[u8]) -> Vec<u8> {
    /// What a switch or a counter is given, such as `passthrough` or `passCount`.
    const HARMLESS: [&[u8]; 8] = [b"", b"\"\"", b"yes", b"no", b"true", b"false", b"0", b"1"];
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    let (mut shown, mut rest, mut declares) = (Vec::with_capacity(source.len()), source, false);
    while !rest.is_empty() {
        // A word, and the byte that ends it.
        let length = rest.iter().take_while(|byte| is_word(byte)).count();
        let (word, ending) = (String::from_utf8_lossy(&rest[..length]).to_lowercase(), rest.get(length));
        let (passed, value) = rest.split_at((length + 1).min(rest.len()));
        shown.extend_from_slice(passed);
        rest = value;
        if (ending == Some(&b'=') || declares && ending == Some(&b' ')) && sounds_secret(&word) {
            let (literal, after) = value.split_at(literal_length(value));
            shown.extend_from_slice(if HARMLESS.contains(&literal) { literal } else { HIDDEN.as_bytes() });
            rest = after;
        }
        declares = matches!(word.as_str(), "local" | "global" | "set");
    }
    shown
}

/// Of the string or bare word that `text` starts with. A variable or an expression is no literal.
fn literal_length(text: &[u8]) -> usize {
    match text {
        [b'$' | b'[' | b'(', ..] => 0,
        [b'"', inside @ ..] => {
            let mut is_escaped = false;
            let ends = |byte: &u8| {
                let is_plain = !is_escaped;
                is_escaped = is_plain && *byte == b'\\';
                is_plain && *byte == b'"'
            };
            inside.iter().position(ends).map_or(text.len(), |end| end + 2)
        }
        _ => text.iter().take_while(|byte| !byte.is_ascii_whitespace() && !b";&]}\"".contains(byte)).count(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_given_to_secret_names_are_covered() {
        let source =
            br#":local myPass "a\"b"; /tool fetch password=$myPass url="http://h/?token=abc&x=1"; :put [f Password=x]"#;
        let shown = without_secrets(source);
        let expected =
            r#":local myPass *; /tool fetch password=$myPass url="http://h/?token=*&x=1"; :put [f Password=*]"#;
        assert_eq!(String::from_utf8(shown).unwrap(), expected.replace('*', HIDDEN));
        let harmless = br#":local passCount 0; :global token ""; add passthrough=yes"#;
        assert_eq!(without_secrets(harmless), harmless);
    }
}
