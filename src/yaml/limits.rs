//! Refuses a file that is too deep or too long, before the loader sees it.
//!
//! The loader holds all of a document in memory before it hands out the first value, and its time grows with the
//! square of the depth: 200 kB of `[` would take it minutes. A streaming parser can stop at the first level too many.

use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Marker, Parser};

use crate::error::{Code, Error, Result, Source};

pub const MAX_DEPTH: usize = 64;
pub const MAX_NODES: usize = 5_000_000;

/// Up to this depth of brackets the loader is still quick, and `shape` then refuses what is too deep.
const HARMLESS_DEPTH: usize = 4_000;

pub fn too_deep() -> String {
    format!("the file is nested more than {MAX_DEPTH} levels deep")
}

/// The brackets of a line that may still be open after it. That is none in `- {list: a, address: 192.0.2.1}`, but a
/// closing bracket behind a quote, a `#` or a tag may be text.
fn left_open(line: &str) -> usize {
    let opened = line.bytes().filter(|it| matches!(it, b'[' | b'{')).count();
    let is_closed = opened == 1
        && line.ends_with([']', '}'])
        && !line
            .bytes()
            .any(|it| matches!(it, b'"' | b'\'' | b'#' | b'!'));
    if is_closed { 0 } else { opened }
}

/// Most files are spared the extra pass, which would take a quarter of the time to load them.
fn is_harmless(text: &str) -> bool {
    text.len() <= MAX_NODES && text.lines().map(left_open).sum::<usize>() <= HARMLESS_DEPTH
}

pub fn check(source: &Arc<Source>) -> Result<()> {
    if is_harmless(source.text()) {
        return Ok(());
    }
    let refuse = |message: String, marker: &Marker| {
        let offset = marker.byte_offset().unwrap_or_default();
        let error = Error::new(
            Code::LimitExceeded,
            message,
            "Use less nesting, or split the file.",
        );
        Err(error.at(&source.place(offset..offset)))
    };
    let mut depth = 0_usize;
    let mut nodes = 0_usize;
    for parsed in Parser::new_from_str(source.text()) {
        let (event, span) = match parsed {
            Ok(parsed) => parsed,
            Err(cause) if matches!(cause.kind(), ErrorKind::RecursionLimitExceeded) => {
                return refuse(too_deep(), cause.marker());
            }
            // The loader has the last word on syntax.
            Err(_) => break,
        };
        match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                depth += 1;
                nodes += 1;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => depth = depth.saturating_sub(1),
            Event::Scalar { .. } | Event::Alias { .. } => nodes += 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            return refuse(too_deep(), &span.start);
        }
        if nodes > MAX_NODES {
            return refuse(
                format!("the file holds more than {MAX_NODES} values"),
                &span.start,
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bracket_that_surely_closes_is_taken_for_closed() {
        for (line, expected) in [
            ("- {list: a, address: 192.0.2.1}", true),
            ("a: b", true),
            ("[", false),
            ("[[]", false),
            ("[ # ]", false),
            ("[ ']", false),
            ("[ \"]", false),
            ("[ !a]", false),
        ] {
            let text = format!("{line}\n").repeat(HARMLESS_DEPTH + 1);
            assert_eq!(is_harmless(&text), expected, "{line}");
        }
    }
}
