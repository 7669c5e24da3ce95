//! Wording for messages: counts, short lists, and the word that a typo was meant to be.

use std::fmt;

/// The candidate that `typed` was most likely meant to be.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    closest_of(typed, &mut candidates.into_iter())
}

fn closest_of<'a>(typed: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    // Dropping case and separators makes `dstAddress` and `dst_address` exact hits.
    let plain = |word: &str| word.to_lowercase().replace(['-', '_', '.', ' '], "");
    let typed = plain(typed);
    let allowed = (typed.len() / 3).clamp(1, 3);
    candidates
        .map(|candidate| (plain(candidate), candidate))
        .filter(|(word, _)| word.len().abs_diff(typed.len()) <= allowed)
        .map(|(word, candidate)| (strsim::osa_distance(&typed, &word), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A count with thousands set apart.
pub struct Number(pub usize);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1000 => write!(f, "{}", self.0),
            _ => write!(f, "{},{:03}", Self(self.0 / 1000), self.0 % 1000),
        }
    }
}

/// `a, b, c and 7 more`, with at most `most` of the `total` named.
pub fn first_of(
    items: impl Iterator<Item = impl fmt::Display>,
    total: usize,
    most: usize,
) -> String {
    let named = items
        .take(most)
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ");
    if total > most {
        format!("{named} and {} more", Number(total - most))
    } else {
        named
    }
}

/// `edge:443` or `[2001:db8::1]:443`.
pub fn with_port(host: &str, port: u16) -> String {
    if host.contains(':') {
        format!("[{host}]:{port}")
    } else {
        format!("{host}:{port}")
    }
}

/// `text` as one word for a shell, in which nothing is expanded.
pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "'\\''"))
}

/// `1 row`, `2,000 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        Number(number),
        if number == 1 { "" } else { "s" }
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggestions_see_through_case_and_swaps() {
        assert_eq!(
            closest("dstAddress", ["src-address", "dst-address"]),
            Some("dst-address")
        );
        assert_eq!(closest("WNA", ["LAN", "WAN"]), Some("WAN"));
        assert_eq!(closest("soon", ["never", "immediately"]), None);
    }
}
