//! Makes sure that the router would run a script of the guard.

use std::time::Duration;

use crate::base::text::Text;
use crate::error::{Code, Error, Hint, Result};
use crate::router::{Client, Write};
use crate::rsc::{Expression, Function, Statement};

pub(super) fn failed(message: impl Into<String>) -> Error {
    Error::hinted(Code::GuardFailed, message, Hint::CheckGuard)
}

/// Has the router compile `source` without running it, since a script with one mistake runs no line.
///
/// `:parse` returns a mistake as text, which is known by the position in it. A router that will not
/// answer tells us nothing, and is no reason to go without the guard. The wait allows for `scripts` that are checked at once.
pub(super) async fn check_syntax(client: &Client, source: &str, scripts: usize) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(8);
    let parse = Statement::put(Function::Parse.call([Expression::quoted(source)]));
    let client = client.with_timeout(client.timeout().min(PATIENCE * scripts as u32));
    let Ok(reply) = client.write(Write::script(parse.to_string().into())).await else {
        return Ok(());
    };
    match syntax_error(&reply.output.lossy(), source) {
        Some(mistake) => Err(failed(format!(
            "the router does not compile its script: {}",
            Text::from(mistake)
        ))),
        None => Ok(()),
    }
}

/// The mistake in what `:put [:parse source]` printed, with the words before its position.
fn syntax_error<'a>(output: &'a str, source: &str) -> Option<&'a str> {
    for (start, opening) in output.match_indices("(line ") {
        let Some((inside, _)) = output[start + opening.len()..].split_once(')') else {
            continue;
        };
        let Some((line, column)) = inside.split_once(" column ") else {
            continue;
        };
        // Compiled code shows its strings, and a rule's comment may look like a position.
        let is_quoted = source.contains(&format!("line {inside}"));
        if line.parse::<usize>().is_ok() && column.parse::<usize>().is_ok() && !is_quoted {
            let words = output[..start]
                .rfind(['(', ';', '\n'])
                .map_or(0, |before| before + 1);
            return Some(&output[words..=start + opening.len() + inside.len()]);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::syntax_error;

    #[test]
    fn a_mistake_is_known_by_a_position_that_is_not_ours() {
        let cases = [
            ("(evl /putmessage=x)", None),
            (
                "syntax error (line 3 column 7)",
                Some("syntax error (line 3 column 7)"),
            ),
            (
                "(evl bad parameter mtu (line 1 column 28) /a/add)",
                Some("evl bad parameter mtu (line 1 column 28)"),
            ),
            ("(evl /a/addcomment=see (line 9 column 9))", None),
            ("(line x column y) (line ", None),
        ];
        for (output, expected) in cases {
            assert_eq!(
                syntax_error(output, r#"/a/add comment="see \28line 9 column 9\29""#),
                expected
            );
        }
    }
}
