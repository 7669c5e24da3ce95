//! The parser's errors, in terms of what people usually did.
//!
//! The parser says what it expected. We look at the text around that place, and name the slip: a tab, a code fence,
//! or a value that needs quotes.

use std::sync::Arc;

use crate::error::{Code, Error, Source};

/// A message and its remedy.
type Explanation = (&'static str, &'static str);

pub fn explain(source: &Arc<Source>, cause: &serde_yaml::Error) -> Error {
    let text = source.text();
    let said = cause.to_string();
    let said = said.split(" at line ").next().unwrap_or_default();
    let offset = match said.split_once(" at position ") {
        Some((_, position)) => position.parse().ok(),
        None => cause.location().map(|location| location.index()),
    };
    let offset = text.floor_char_boundary(offset.unwrap_or(0));
    if said.contains("limit exceeded") {
        let message = "aliases or nesting go too deep";
        let remedy = "Use fewer aliases and less nesting.";
        return Error::new(Code::LimitExceeded, message, remedy).at(&source.place(offset..offset));
    }
    let (before, after) = text.split_at(offset);
    let (message, remedy) = foreign_text(said, before, after)
        .or_else(|| missing_quotes(said, before, after))
        .unwrap_or((
            said,
            "Check the indentation, brackets and quotes here and on the lines before.",
        ));
    Error::new(Code::InvalidSyntax, message, remedy)
        .at(&source.place(offset..text.ceil_char_boundary(offset + 1)))
}

/// Something that does not belong in the file. The parser `said` its words between the texts `before` and `after`.
fn foreign_text(said: &str, before: &str, after: &str) -> Option<Explanation> {
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    let line = format!("{line_start}{}", after.lines().next().unwrap_or_default());
    let indentation = &line[..line.len() - line.trim_start().len()];
    let nearby = || before.rsplit('\n').take(4).chain([line.as_str()]);

    // The parser's own words for these two would repeat the value.
    if said.contains("invalid value") || said.contains("invalid type") {
        return Some(("the value does not fit its `!!` tag", "Remove the tag."));
    }
    if said.contains("control characters") {
        return Some((
            "the file holds a control character",
            "Save it as UTF-8, and write such a character as \"\\x1B\".",
        ));
    }
    if after.starts_with('\t') || (indentation.contains('\t') && said.contains("tab")) {
        return Some((
            "the line is indented with a tab, which YAML forbids",
            "Indent with spaces.",
        ));
    }
    if line.trim_start().starts_with("```") {
        return Some((
            "the line is a Markdown code fence",
            "Remove it, and the one at the end.",
        ));
    }
    if nearby().any(|line| line.trim_start().starts_with("//")) {
        return Some((
            "there is a `//` comment on this line or just above it",
            "Start a comment with `#`, also in JSON.",
        ));
    }
    if nearby().any(|line| {
        line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}')
    }) {
        return Some((
            "there is a no-break space on this line or just above it, which YAML does not take for a space",
            "Replace it with a plain one. Text copied from a web page often has them.",
        ));
    }
    None
}

/// A value with a character that YAML takes for its own syntax.
fn missing_quotes(said: &str, before: &str, after: &str) -> Option<Explanation> {
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    let word = line_start
        .rsplit([' ', '[', '{'])
        .find(|word| !word.is_empty())
        .unwrap_or_default();
    if word.ends_with('$') && after.starts_with("{{") {
        return Some((
            "inside `{ }` or `[ ]`, YAML reads the braces of `${{ }}` as its own",
            "Put the whole value in quotes, as in \"${{ name }}\".",
        ));
    }
    if word.starts_with('!') || after.starts_with('!') {
        return Some((
            "YAML reads a value that starts with `!` as a tag",
            "Put the whole value in quotes, as in \"!80,443\".",
        ));
    }
    if said.contains("unknown anchor") || word.starts_with('*') {
        return Some((
            "YAML reads a value that starts with `*` as an alias, and there is no such anchor",
            "Put the whole value in quotes, or define the anchor earlier in this file.",
        ));
    }
    if said.contains("mapping values are not allowed") {
        return Some((
            "YAML reads this `:` as the end of a key",
            "Put the whole value in quotes if the colon is part of it; otherwise check the indentation.",
        ));
    }
    if said.contains("escape") {
        return Some((
            "YAML does not know this `\\` escape",
            "Use single quotes, inside which a backslash is plain text, and write other characters as themselves.",
        ));
    }
    None
}
