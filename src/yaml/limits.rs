//! Refuses a file that is too deep or too long, before the loader sees it.
//!
//! The loader holds all of a document in memory before it hands out the first value, and its time grows with the
//! square of the depth: 200 kB of `[` would take it minutes. A streaming parser can stop at the first level too many.

use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Marker, Parser};

use crate::error::{Code, Error, Result, Source};

pub const MAX_DEPTH: usize = 64;
pub const MAX_NODES: usize = 5_000_000;

/// No file up to this size can keep the loader busy for long, so it is spared the extra pass.
const HARMLESS_BYTES: usize = 8 << 10;

pub fn too_deep() -> String {
    format!("the file is nested more than {MAX_DEPTH} levels deep")
}

pub fn check(source: &Arc<Source>) -> Result<()> {
    if source.text().len() <= HARMLESS_BYTES {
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
