//! How much of a script, or of a file, its diff shows.
//!
//! The change that takes a token out of a script must not print it. Nobody can tell a token from other text for
//! sure, but the files can: a quoted literal or a URL that the router has and the files lack is hidden.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;

use super::repeats::SHORTEST_SOUGHT;
use crate::base::text::{Text, url};
use crate::plan::{Options, Step};
use crate::rsc::scanner;

/// The old and the new text of the field `name`, each with the marks that its diff needs.
pub fn shown_sides(
    step: &Step,
    name: &str,
    sides: [Option<&Text>; 2],
    options: &Options,
) -> [Option<Text>; 2] {
    let is_declared = step
        .declaration
        .fields
        .iter()
        .any(|field| field.name == name);
    let [old, new] = sides;
    // The journal knows that a script held a secret, but not where.
    let has_unplaced_secret = if is_declared {
        step.declaration.secrets.iter().any(|secret| secret == name)
            && new.is_none_or(Text::is_all_secret)
    } else {
        step.declaration
            .secrets
            .iter()
            .chain(step.declaration.nearby_secrets.iter())
            .any(|secret| secret == name)
    };
    // With nothing declared to hold it against, as when its row goes, none of it is known to be harmless.
    let stands_alone = !is_declared && (step.row.old.is_none() || step.row.new.is_none());
    if options.hide_private || has_unplaced_secret || (stands_alone && !options.show_scripts) {
        return sides.map(|side| side.map(Text::as_secret));
    }
    let nothing = Text::default();
    let mut shown_old = old.map(|old| without_former_secrets(old, new.unwrap_or(&nothing)));
    let mut shown_new = new.cloned();
    // A file that has no line in common with the declared one is another file, and may be a key.
    if !options.show_scripts && !step.menu.is_script(name) && !shares_a_line(old, new) {
        shown_old = old.map(Text::as_secret);
    }
    if !options.show_scripts {
        shown_old = shown_old.map(|old| without_literals(&old, new.unwrap_or(&nothing)));
        // An undo writes back what the router had, which was never in the files either.
        if !is_declared {
            shown_new = shown_new.map(|new| without_literals(&new, old.unwrap_or(&nothing)));
        }
        for side in [&mut shown_old, &mut shown_new].into_iter().flatten() {
            *side = side.hiding(scanner::find(side.as_bytes()));
        }
    }
    [shown_old, shown_new]
}

fn shares_a_line(one: Option<&Text>, other: Option<&Text>) -> bool {
    let [one, other] = [one, other].map(|text| text.map_or(&[][..], Text::as_bytes));
    let known: HashSet<&[u8]> = one.lines().collect();
    other
        .lines()
        .any(|line| line.iter().any(u8::is_ascii_alphanumeric) && known.contains(line))
}

/// Hides, in the router's text, what stands or stood where `declared` has its secret parts.
fn without_former_secrets(live: &Text, declared: &Text) -> Text {
    if !declared.has_secret() {
        return live.clone();
    }
    let long_parts = declared
        .secret_parts()
        .filter(|part| part.len() >= SHORTEST_SOUGHT);
    let marked = live.hiding_each(long_parts);
    let is_still_there =
        |part: &[u8]| part.len() >= SHORTEST_SOUGHT && live.as_bytes().contains_str(part);
    if declared.secret_parts().all(is_still_there) {
        return marked;
    }
    // A secret has been replaced, and any line that the files do not show could hold the former one.
    let shown = declared.shown();
    let known: HashSet<&[u8]> = shown.as_bytes().lines().collect();
    let (mut unknown, mut start) = (Vec::new(), 0);
    for line in live.as_bytes().lines_with_terminator() {
        let content = line.trim_end_with(|c| c == '\r' || c == '\n');
        if !known.contains(content) {
            unknown.push(start..start + content.len());
        }
        start += line.len();
    }
    marked.hiding(unknown)
}

/// Hides the quoted literals and the URLs of `text` that `other` does not have.
fn without_literals(text: &Text, other: &Text) -> Text {
    let known: HashSet<&[u8]> = literals(other.as_bytes())
        .into_iter()
        .map(|at| &other.as_bytes()[at])
        .collect();
    let unknown = literals(text.as_bytes())
        .into_iter()
        .filter(|at| !known.contains(&text.as_bytes()[at.clone()]));
    text.hiding(unknown)
}

/// The inside of each quoted string, and each URL.
fn literals(source: &[u8]) -> Vec<Range<usize>> {
    let mut found = url::find_all(source);
    let (mut at, mut comment_end) = (0, 0);
    while at < source.len() {
        match source[at] {
            // A stray quote in a comment, as in `# 19" rack`, must not turn the lines after it inside out.
            b'#' if at >= comment_end => {
                comment_end = source[at..]
                    .find_byte(b'\n')
                    .map_or(source.len(), |length| at + length);
            }
            b'"' if at < comment_end => {
                let last = source[at + 1..comment_end]
                    .rfind_byte(b'"')
                    .map_or(comment_end, |length| at + 1 + length);
                found.push(at + 1..last);
                at = last;
            }
            b'"' => {
                let end = string_end(source, at + 1);
                found.push(at + 1..end);
                at = end;
            }
            _ => {}
        }
        at += 1;
    }
    found
}

/// The quote that closes the string whose inside starts at `start`. `"a $[f "b"] c"` is one string.
fn string_end(source: &[u8], start: usize) -> usize {
    let mut closers = vec![b'"'];
    let mut at = start;
    while let (Some(&byte), Some(&closer)) = (source.get(at), closers.last()) {
        let opens_code =
            closer != b'"' || (source[at - 1] == b'$' && source[at.saturating_sub(2)] != b'\\');
        match byte {
            b'\\' => at += 1,
            _ if byte == closer => {
                closers.pop();
                if closers.is_empty() {
                    return at;
                }
            }
            b'"' => closers.push(b'"'),
            b'(' if opens_code => closers.push(b')'),
            b'[' if opens_code => closers.push(b']'),
            _ => {}
        }
        at += 1;
    }
    source.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::text::HIDDEN;

    #[test]
    fn literals_and_urls_that_the_files_lack_are_hidden() {
        let declared = Text::from(r#":log info "kept"; fetch url=https://kept.example/a"#);
        let cases = [
            (
                r#":log info "kept"; :local a "gone""#,
                r#":log info "kept"; :local a "*""#,
            ),
            (r#":local a "kep""#, r#":local a "*""#),
            (
                "fetch url=https://kept.example/a\nfetch url=https://kept.example/b",
                "fetch url=https://kept.example/a\nfetch url=*",
            ),
            (r#":local a "x\"y\\"; :put 1"#, r#":local a "*"; :put 1"#),
            (
                r#":put "a $[f "gone"] $(1 . "gone") c"; :put 1"#,
                r#":put "*"; :put 1"#,
            ),
            (r#":put "\$[" ; :put 1"#, r#":put "*" ; :put 1"#),
            (
                "# 19\" rack, was \"gone\"\n:local a \"gone\"",
                "# 19\"*\"\n:local a \"*\"",
            ),
            (
                ":local a \"first\nsecond\"\n:put \"open",
                ":local a \"*\"\n:put \"*",
            ),
        ];
        for (live, shown) in cases {
            assert_eq!(
                without_literals(&live.into(), &declared).shown(),
                *shown.replace('*', HIDDEN)
            );
        }
    }

    #[test]
    fn a_secret_that_was_replaced_is_hidden_with_its_line() {
        let declared = Text::join(
            &[
                ":put 1\n:local a ".into(),
                Text::from("new-secret").as_secret(),
            ],
            "",
        );
        let shown = |live: &str| without_former_secrets(&live.into(), &declared).shown();
        assert_eq!(
            shown(":put 2\n:local a new-secret"),
            ":put 2\n:local a (secret)"
        );
        assert_eq!(
            shown(":put 1\r\n:local a old-secret\r\n"),
            ":put 1\r\n(secret)\r\n"
        );
    }
}
