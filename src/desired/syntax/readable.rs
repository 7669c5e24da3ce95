//! The parts of a var that an error may quote.
//!
//! Any var could feed a password, so its plain text is never shown. The *code* of its expressions is, since that
//! is where the mistake lies. A *literal*, the quoted text in an expression, is shown only if it cannot be a secret:
//! `${{ lan | default('10.0.0.0/24') }}` is shown whole, and `${{ key | default('*******') }}` is not.

use std::ops::Range;

use crate::desired::expr::{CLOSE, OPEN};

/// The stretches of `scalar`, a value as the file has it, that may be shown. They are in order.
pub(super) fn readable_code(scalar: &str) -> Vec<Range<usize>> {
    let mut readable = Vec::new();
    let mut searched = 0;
    while let Some(offset) = scalar[searched..].find(OPEN) {
        let start = searched + offset;
        searched = start + OPEN.len();
        let is_escaped = scalar[..start].ends_with('$');
        // A password may hold `${{` by chance, but hardly starts with it and a space.
        let starts_the_value = scalar[..start].trim_matches(['"', '\'']).is_empty()
            && scalar[searched..].starts_with(' ');
        if !is_escaped && (starts_the_value || scalar[searched..].contains(CLOSE)) {
            searched = read_expression(scalar, start, &mut readable);
        }
    }
    readable
}

/// Adds the readable stretches of the expression at `start`, and returns where it ends.
fn read_expression(scalar: &str, mut start: usize, readable: &mut Vec<Range<usize>>) -> usize {
    let mut at = start;
    loop {
        let rest = &scalar[at..];
        let length = rest
            .find(CLOSE)
            .map_or(rest.len(), |close| close + CLOSE.len());
        let Some(quote) = rest[..length].find(['"', '\'']) else {
            readable.push(start..at + length);
            return at + length;
        };
        let opening = at + quote;
        let mark = &scalar[opening..=opening];
        let literal = scalar[opening + 1..].split_once(mark).map(|(text, _)| text);
        match literal {
            // With an escape, or YAML's doubled quote, it is not certain where a literal ends.
            Some(text) if !text.contains('\\') && !is_doubled_quote(scalar, opening) => {
                at = opening + 1 + text.len() + 1;
                if !is_harmless(text, &scalar[start..opening]) {
                    readable.push(start..opening + 1);
                    start = at - 1;
                }
            }
            _ => {
                readable.push(start..opening + 1);
                return scalar.len();
            }
        }
    }
}

fn is_doubled_quote(scalar: &str, at: usize) -> bool {
    scalar.starts_with('\'') && scalar[at..].starts_with("''")
}

/// An address, a separator, or the name of a variable, a file or a key.
fn is_harmless(literal: &str, code_before: &str) -> bool {
    let is_address = literal.matches('.').count() >= 2
        && literal
            .chars()
            .all(|c| c.is_ascii_digit() || "./-".contains(c));
    let is_ipv6 = literal.contains("::")
        && literal
            .chars()
            .all(|c| c.is_ascii_hexdigit() || ":/".contains(c));
    let is_separator = literal.len() <= 2 && !literal.contains(char::is_alphanumeric);
    let is_subscript = code_before
        .strip_suffix('[')
        .is_some_and(|name| name.ends_with(|c: char| c.is_alphanumeric() || c == ']'));
    let is_name = ["env(", "secret(", "data(", "map(", "attr(", "attribute="]
        .iter()
        .any(|call| code_before.trim_end().ends_with(call));
    is_address || is_ipv6 || is_separator || is_subscript || is_name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_shown_and_what_could_be_a_secret_is_not() {
        let cases = [
            ("hunter2", "*******"),
            ("a${{ b }}c", "*${{ b }}*"),
            ("$${{ b }}", "*********"),
            ("a${{b", "*****"),
            ("${{ 1 + 2", "${{ 1 + 2"),
            (
                "${{ '10.0.0.0/33' | host(1) }}",
                "${{ '10.0.0.0/33' | host(1) }}",
            ),
            ("${{ s['lan'] | join(',') }}", "${{ s['lan'] | join(',') }}"),
            (
                "${{ env('K') | default('a}}b') }}x",
                "${{ env('K') | default('****') }}*",
            ),
            ("${{ ['ab'] }}", "${{ ['**'] }}"),
            ("${{ 'ab }}", "${{ '*****"),
            (r"${{ 'a\'b' }}", "${{ '********"),
            ("'${{ ''ab'' }}'", "*${{ '*********"),
        ];
        for (scalar, expected) in cases {
            let mut shown = "*".repeat(scalar.len());
            for code in readable_code(scalar) {
                shown.replace_range(code.clone(), &scalar[code]);
            }
            assert_eq!(shown, expected);
        }
    }
}
