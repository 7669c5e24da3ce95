//! A tree as source text.
//!
//! Commands get their whole path, and every operation outside a filter gets its own parentheses, so
//! that the text relies neither on the current menu nor on the ranks of RouterOS's operators.

use std::fmt::{self, Display, Formatter};

use super::{Argument, Command, Expression, Operator, Script, Statement, quote};

impl Display for Script {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for statement in &self.0 {
            writeln!(f, "{statement}")?;
        }
        Ok(())
    }
}

/// A block on one line.
struct Braces<'a>(&'a [Statement]);

impl Display for Braces<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.0.split_first() else {
            return f.write_str("{}");
        };
        write!(f, "{{ {first}")?;
        for statement in rest {
            write!(f, "; {statement}")?;
        }
        f.write_str(" }")
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(expression) => write_call(f, expression),
            Self::Block(block) => write!(f, "{}", Braces(block)),
            Self::Local(name, value) => write_assignment(f, "local", name, value.as_ref()),
            Self::Global(name, value) => write_assignment(f, "global", name, value.as_ref()),
            Self::Set(name, value) => write_assignment(f, "set", name, value.as_ref()),
            Self::If {
                condition,
                then,
                otherwise: None,
            } => write!(f, ":if {condition} do={}", Braces(then)),
            Self::If {
                condition,
                then,
                otherwise: Some(otherwise),
            } => {
                write!(
                    f,
                    ":if {condition} do={} else={}",
                    Braces(then),
                    Braces(otherwise)
                )
            }
            Self::Try {
                body,
                error: None,
                handler,
            } => write!(f, ":do {} on-error={}", Braces(body), Braces(handler)),
            Self::Try {
                body,
                error: Some(error),
                handler,
            } => {
                write!(
                    f,
                    ":onerror {error} in={} do={}",
                    Braces(body),
                    Braces(handler)
                )
            }
            Self::ForEach {
                variable,
                items,
                body,
            } => write!(f, ":foreach {variable} in={items} do={}", Braces(body)),
            Self::While { condition, body } => write!(f, ":while {condition} do={}", Braces(body)),
            Self::Delay(length) => write!(f, ":delay {length}"),
        }
    }
}

fn write_assignment(
    f: &mut Formatter<'_>,
    keyword: &str,
    name: &str,
    value: Option<&Expression>,
) -> fmt::Result {
    match value {
        Some(value) => write!(f, ":{keyword} {name} {value}"),
        None => write!(f, ":{keyword} {name}"),
    }
}

/// A command or a function without the square brackets that it has as a value.
fn write_call(f: &mut Formatter<'_>, expression: &Expression) -> fmt::Result {
    match expression {
        Expression::Command(command) => write!(f, "{command}"),
        Expression::Function(function, arguments, _) => {
            write!(f, ":{}", function.name())?;
            for argument in arguments {
                write!(f, " {argument}")?;
            }
            Ok(())
        }
        value => write!(f, "{value}"),
    }
}

/// As a value: in a form that can stand wherever an argument can.
impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Opaque(text) => f.write_str(&text.lossy()),
            Self::Quoted(text) => f.write_str(&quote(text.as_bytes())),
            Self::Interpolated(parts) => write_interpolated(f, parts),
            Self::Variable(name) => write!(f, "${name}"),
            Self::Field(name) => f.write_str(name),
            Self::Array(items) => {
                let items: Vec<String> = items.iter().map(Self::to_string).collect();
                write!(f, "{{{}}}", items.join(";"))
            }
            Self::Not(inner) => write!(f, "(!{inner})"),
            Self::Chain(first, rest) => {
                write!(f, "({first}")?;
                for (operator, operand) in rest {
                    write!(f, " {} {operand}", operator.spellings()[0])?;
                }
                f.write_str(")")
            }
            Self::Function(..) | Self::Command(_) => {
                f.write_str("[")?;
                write_call(f, self)?;
                f.write_str("]")
            }
        }
    }
}

fn write_interpolated(f: &mut Formatter<'_>, parts: &[Expression]) -> fmt::Result {
    f.write_str("\"")?;
    for part in parts {
        match part {
            // `quote` escapes every quotation mark but the outer two.
            Expression::Quoted(text) => f.write_str(quote(text.as_bytes()).trim_matches('"'))?,
            Expression::Function(..)
            | Expression::Command(_)
            | Expression::Chain(..)
            | Expression::Not(_) => {
                write!(f, "${part}")?;
            }
            _ => write!(f, "$({part})")?,
        }
    }
    f.write_str("\"")
}

impl Display for Command {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.menu.as_str(), self.verb.as_str()) {
            ("", "") => f.write_str("/")?,
            (menu, "") => f.write_str(menu)?,
            ("/log", severity) if super::SEVERITIES.contains(&severity) => {
                write!(f, ":log {severity}")?
            }
            (menu, verb) => write!(f, "{menu}/{verb}")?,
        }
        for argument in &self.arguments {
            match argument {
                Argument::Unnamed(value) => write!(f, " {value}")?,
                Argument::Named(name, value) => write!(f, " {name}={value}")?,
                Argument::Unset(name) => write!(f, " !{name}")?,
            }
        }
        match &self.filter {
            Some(filter) => write!(f, " where {}", Filter(filter)),
            None => Ok(()),
        }
    }
}

/// A filter as exports and the manual write one: `chain="input" and !src-address`.
struct Filter<'a>(&'a Expression);

impl Display for Filter<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Expression::Chain(first, rest) = self.0 else {
            return write_condition(f, self.0);
        };
        write_condition(f, first)?;
        for (operator, operand) in rest {
            let spelling = operator.spellings()[0];
            if matches!(operator, Operator::And | Operator::Or) {
                write!(f, " {spelling} ")?;
                write_condition(f, operand)?;
            } else {
                write!(f, "{spelling}{operand}")?;
            }
        }
        Ok(())
    }
}

/// One operand of `and` or `or` in a filter. Only a comparison with a field goes without parentheses.
fn write_condition(f: &mut Formatter<'_>, condition: &Expression) -> fmt::Result {
    match condition {
        Expression::Not(inner) if matches!(**inner, Expression::Field(_)) => write!(f, "!{inner}"),
        Expression::Not(inner) => write!(f, "!({})", Filter(inner)),
        Expression::Chain(first, rest) => {
            let is_logical = rest
                .iter()
                .any(|(operator, _)| matches!(operator, Operator::And | Operator::Or));
            if matches!(**first, Expression::Field(_)) && !is_logical {
                write!(f, "{}", Filter(condition))
            } else {
                write!(f, "({})", Filter(condition))
            }
        }
        other => write!(f, "{other}"),
    }
}

#[cfg(test)]
mod tests {
    use crate::rsc::{Command, parse};

    #[test]
    fn a_users_text_is_printed_so_that_nothing_in_it_runs() {
        let rows = Command::find_by("/ip/pool", &[("name", "a $b")]);
        let text = Command::new("/ip/pool", "remove").on(rows).to_string();
        assert_eq!(
            text,
            r#"/ip/pool/remove [/ip/pool/find where name="a \24b"]"#
        );
        assert_eq!(reprinted(&text), text);
    }

    fn reprinted(source: &str) -> String {
        parse(source.as_bytes())
            .unwrap()
            .script
            .to_string()
            .trim_end()
            .to_owned()
    }

    #[test]
    fn a_parsed_script_prints_in_one_form_that_parses_to_itself() {
        let cases = [
            (
                "/ip pool\nadd name=a \\\n  ranges=\"x y\"",
                "/ip/pool\n/ip/pool/add name=a ranges=\"x y\"",
            ),
            (
                "/ip route set [ find !gateway a=1 ] !b fib",
                "/ip/route/set [/ip/route/find where !gateway and a=1] !b fib",
            ),
            (
                "/a find (x=1 || y!=\"2\") && !(z=3)",
                "/a/find where (x=1 or y!=\"2\") and !(z=3)",
            ),
            (
                "/a set rates-a/g=6Mbps comment=",
                "/a/set rates-a/g=6Mbps comment=\"\"",
            ),
            (
                ":if ($a=1 && !$b) do={:put 1;:put 2} else={}",
                ":if (($a = 1) and (!$b)) do={ :put 1; :put 2 } else={}",
            ),
            (
                ":put \"a $b\\$ $[:len $c]\"",
                ":put \"a $($b)\\24 $[:len $c]\"",
            ),
            (
                ":foreach i in={1;\"b\"} do={:set a ($a,$i)}",
                ":foreach i in={1;\"b\"} do={ :set a ($a , $i) }",
            ),
            (
                ":onerror e {:error x} do={/log error $e}",
                ":onerror e in={ :error x } do={ :log error $e }",
            ),
            (
                ":do {:local a; :delay 1s} on-error={}",
                ":do { :local a; :delay 1s } on-error={}",
            ),
            (
                ":global g 1; :while (true) do={{}}",
                ":global g 1\n:while true do={ {} }",
            ),
        ];
        for (source, printed) in cases {
            assert_eq!(reprinted(source), printed);
            assert_eq!(reprinted(printed), printed);
        }
    }
}
