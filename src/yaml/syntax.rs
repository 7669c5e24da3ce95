//! The parser's errors, in terms of what people usually did.

use std::sync::Arc;

use crate::error::{Code, Error, Source};

pub fn explain(source: &Arc<Source>, cause: &serde_yaml::Error) -> Error {
    let (text, said) = (source.text(), cause.to_string());
    let said = said.split(" at line ").next().unwrap_or_default();
    let at = match said.split_once(" at position ") {
        Some((_, position)) => position.parse().ok(),
        None => cause.location().map(|location| location.index()),
    };
    let at = text.floor_char_boundary(at.unwrap_or(0));
    let (before, after) = text.split_at(at);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let word = before
        .rsplit([' ', '[', '{'])
        .find(|word| !word.is_empty())
        .unwrap_or_default();
    let line = format!("{before}{}", after.lines().next().unwrap_or_default());
    let indentation = &line[..line.len() - line.trim_start().len()];
    let nearby = || text[..at].rsplit('\n').take(4).chain([line.as_str()]);

    let (message, remedy) = match said {
        _ if said.contains("limit exceeded") => {
            let (message, remedy) = (
                "aliases or nesting go too deep",
                "Use fewer aliases and less nesting.",
            );
            return Error::new(Code::LimitExceeded, message, remedy).at(&source.place(at..at));
        }
        // These two would repeat the value.
        _ if said.contains("invalid value") || said.contains("invalid type") => {
            ("the value does not fit its `!!` tag", "Remove the tag.")
        }
        _ if said.contains("control characters") => (
            "the file holds a control character",
            "Save it as UTF-8, and write such a character as \"\\x1B\".",
        ),
        _ if after.starts_with('\t') || indentation.contains('\t') && said.contains("tab") => (
            "the line is indented with a tab, which YAML forbids",
            "Indent with spaces.",
        ),
        _ if line.trim_start().starts_with("```") => (
            "the line is a Markdown code fence",
            "Remove it, and the one at the end.",
        ),
        _ if nearby().any(|line| line.trim_start().starts_with("//")) => (
            "there is a `//` comment on this line or just above it",
            "Start a comment with `#`, also in JSON.",
        ),
        _ if nearby().any(|line| {
            line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}')
        }) =>
        {
            (
                "there is a no-break space on this line or just above it, which YAML does not take for a space",
                "Replace it with a plain one. Text copied from a web page often has them.",
            )
        }
        _ if word.ends_with('$') && after.starts_with("{{") => (
            "inside `{ }` or `[ ]`, YAML reads the braces of `${{ }}` as its own",
            "Put the whole value in quotes, as in \"${{ name }}\".",
        ),
        _ if word.starts_with('!') || after.starts_with('!') => (
            "YAML reads a value that starts with `!` as a tag",
            "Put the whole value in quotes, as in \"!80,443\".",
        ),
        _ if said.contains("unknown anchor") || word.starts_with('*') => (
            "YAML reads a value that starts with `*` as an alias, and there is no such anchor",
            "Put the whole value in quotes, or define the anchor earlier in this file.",
        ),
        _ if said.contains("mapping values are not allowed") => (
            "YAML reads this `:` as the end of a key",
            "Put the whole value in quotes if the colon is part of it; otherwise check the indentation.",
        ),
        _ if said.contains("escape") => (
            "YAML does not know this `\\` escape",
            "Use single quotes, inside which a backslash is plain text, and write other characters as themselves.",
        ),
        _ => (
            said,
            "Check the indentation, brackets and quotes here and on the lines before.",
        ),
    };
    Error::new(Code::InvalidSyntax, message, remedy)
        .at(&source.place(at..text.ceil_char_boundary(at + 1)))
}
