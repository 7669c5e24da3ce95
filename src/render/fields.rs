//! The fields of a step, as the lines under its title.

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::{DiffOp, DiffTag, group_diff_ops};

use super::{DIM, GREEN, RED, put};
use crate::base::text::{Printable, Text};
use crate::base::words::Number;
use crate::catalog::Type;
use crate::catalog::scalar::show_rate;
use crate::plan::{Difference, Step, Verb};

const INDENT: &str = "      ";
const WIDTH: usize = 110;
/// A longer value that changes is shown in pieces.
const LONG: usize = 60;
/// Of one script, unless verbose.
const MOST_LINES: usize = 200;
/// Comparing is quadratic at worst. Past this many differing lines, the old ones go and the new ones come.
const MOST_COMPARED: usize = 4000;

fn shown(step: &Step, field: &Difference, value: Option<&Text>) -> String {
    let Some(value) = value else {
        return "(unset)".into();
    };
    let mut text = value.to_string();
    if step
        .menu
        .field(&field.property)
        .is_some_and(|field| field.kind == Type::Rate)
    {
        text = text.split('/').map(show_rate).collect::<Vec<_>>().join("/");
    }
    if text.is_empty() || text.contains([' ', '"']) {
        format!("\"{}\"", text.replace('"', "\\\""))
    } else {
        text
    }
}

fn values(field: &Difference) -> impl Iterator<Item = &Text> {
    [&field.before, &field.after].into_iter().flatten()
}

fn has_lines(field: &Difference) -> bool {
    values(field).any(|text| text.as_bytes().contains(&b'\n'))
}

pub(super) fn write(out: &mut String, step: &Step, verbose: bool) {
    let is_whole_row = matches!(step.verb, Verb::Create | Verb::Remove);
    let is_long = |field: &Difference| {
        values(field).count() == 2 && values(field).any(|text| text.as_bytes().len() > LONG)
    };
    let (in_pieces, short): (Vec<_>, Vec<_>) = step
        .view
        .diff
        .iter()
        .partition(|field| has_lines(field) || is_long(field));
    if is_whole_row {
        let pair = |field: &&Difference| {
            format!(
                "{}={}",
                Printable(&field.property),
                shown(step, field, values(field).last())
            )
        };
        wrapped(out, short.iter().map(pair));
    } else {
        aligned(out, step, &short);
    }
    for field in in_pieces {
        pieces(out, field, verbose);
    }
}

fn wrapped(out: &mut String, words: impl Iterator<Item = String>) {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if INDENT.len() + line.len() + word.len() < WIDTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word),
        }
    }
    for line in lines {
        put!(out, "{INDENT}{DIM}{line}{DIM:#}");
    }
}

fn aligned(out: &mut String, step: &Step, fields: &[&Difference]) {
    let cells = |field: &&Difference| {
        [
            format!("{}:", Printable(&field.property)),
            shown(step, field, field.before.as_ref()),
            shown(step, field, field.after.as_ref()),
        ]
    };
    let rows: Vec<_> = fields.iter().map(cells).collect();
    let [names, olds] = [0, 1].map(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(LONG)
    });
    for [name, before, after] in rows {
        put!(
            out,
            "{INDENT}{name:names$} {RED}{before:olds$}{RED:#} -> {GREEN}{after}{GREEN:#}"
        );
    }
}

/// A diff by lines, or for a value of one line, by statements, items or words.
fn pieces(out: &mut String, field: &Difference, verbose: bool) {
    let has = |byte: &u8| values(field).any(|text| text.as_bytes().contains(byte));
    let separator = b"\n;, ".iter().copied().find(has).unwrap_or(b'\n');
    let [old, new] = [&field.before, &field.after].map(|text| {
        let pieces = text.iter().flat_map(|text| {
            text.as_bytes()
                .split_inclusive(move |byte| *byte == separator)
        });
        pieces.collect::<Vec<_>>()
    });
    let lines = marked_lines(&old, &new);
    put!(out, "{INDENT}{}:", Printable(&field.property));
    let most = if verbose { usize::MAX } else { MOST_LINES };
    for (mark, line) in lines.iter().take(most) {
        let style = match mark {
            '-' => RED,
            '+' => GREEN,
            _ => DIM,
        };
        let text = Text::from(line.strip_suffix(b"\n").unwrap_or(line));
        put!(
            out,
            "{INDENT}  {style}{}{style:#}",
            format!("{mark} {text}").trim_end()
        );
    }
    if lines.len() > most {
        put!(
            out,
            "{INDENT}  {DIM}... and {} more lines (--verbose shows them){DIM:#}",
            Number(lines.len() - most)
        );
    }
}

/// The fewest edits that turn one list of lines into another.
pub(super) fn edits(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    // `capture_diff_slices` does the same, but has every other algorithm compiled too.
    let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut hook, old, 0..old.len(), new, 0..new.len());
    hook.into_inner().into_inner().into_ops()
}

/// The pieces that go (`-`) and come (`+`), with two that stay (`|`) around them. A `:` stands for those left out.
fn marked_lines<'a>(old: &[&'a [u8]], new: &[&'a [u8]]) -> Vec<(char, &'a [u8])> {
    let same_start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let same_end = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let ops = if (old.len() + new.len()).saturating_sub(2 * (same_start + same_end)) > MOST_COMPARED
    {
        vec![DiffOp::Replace {
            old_index: 0,
            old_len: old.len(),
            new_index: 0,
            new_len: new.len(),
        }]
    } else {
        edits(old, new)
    };

    let mut lines = Vec::new();
    for (index, hunk) in group_diff_ops(ops, 2).iter().enumerate() {
        if index > 0 {
            lines.push((':', &b""[..]));
        }
        for (tag, olds, news) in hunk.iter().map(DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                lines.extend(old[olds].iter().map(|line| ('|', *line)));
            } else {
                lines.extend(old[olds].iter().map(|line| ('-', *line)));
                lines.extend(new[news].iter().map(|line| ('+', *line)));
            }
        }
    }
    lines
}
