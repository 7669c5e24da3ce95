//! The values of expressions: operators, and functions such as `:len`.

use std::cmp::Ordering;

use super::compile::compile;
use super::job::Job;
use super::value::ScriptValue;
use crate::lab::device::Device;
use crate::rsc::{Expression, Function, Operator};

const MAX_LENGTH: usize = 1 << 20;

/// The row that a `where` is looking at.
type Subject<'a> = Option<&'a dyn Fn(&str) -> ScriptValue>;

impl Job {
    pub(super) fn evaluate(
        &mut self,
        expression: &Expression,
        device: &mut Device,
        row: Subject,
    ) -> Result<ScriptValue, String> {
        let mut each = |parts: &[Expression]| {
            parts
                .iter()
                .map(|part| self.evaluate(part, device, row))
                .collect::<Result<Vec<_>, _>>()
        };
        Ok(match expression {
            Expression::Word(word) => ScriptValue::literal(word.as_bytes()),
            Expression::Quoted(text) => ScriptValue::Text(text.clone()),
            Expression::Variable(name) => self.variable(name, device).cloned().unwrap_or_default(),
            Expression::Field(name) => row.map(|field| field(name)).unwrap_or_default(),
            Expression::Interpolated(parts) => concatenate(&each(parts)?)?,
            Expression::Array(items) => ScriptValue::Array(bounded(
                each(items)?
                    .into_iter()
                    .flat_map(ScriptValue::items)
                    .collect(),
            )?),
            Expression::Not(inner) => {
                ScriptValue::Bool(!self.evaluate(inner, device, row)?.is_true())
            }
            Expression::Chain(first, rest) => {
                let mut left = self.evaluate(first, device, row)?;
                for (operator, right) in rest {
                    left = operate(left, *operator, self.evaluate(right, device, row)?)?;
                }
                left
            }
            Expression::Function(function, arguments, position) => {
                let arguments = each(arguments)?;
                self.function(*function, &arguments, device)
                    .map_err(|words| {
                        format!("{words} (:{}; line {})", function.name(), position.line)
                    })?
            }
            Expression::Command(command) => self.call(command, device)?,
            Expression::Opaque(_) => return Err("syntax error".into()),
        })
    }

    pub(super) fn function(
        &mut self,
        function: Function,
        arguments: &[ScriptValue],
        device: &mut Device,
    ) -> Result<ScriptValue, String> {
        let first = arguments.first().unwrap_or(&ScriptValue::Nil);
        let text = first.text();
        let index = |position: usize| {
            arguments
                .get(position)
                .and_then(ScriptValue::number)
                .and_then(|n| usize::try_from(n).ok())
        };
        let number = |size: usize| ScriptValue::Number(size.try_into().unwrap_or(i64::MAX));
        let span = |length: usize| {
            let start = index(1)?;
            Some(start..index(2).unwrap_or(start.saturating_add(1)).min(length))
        };
        Ok(match (function, first) {
            (Function::Put, _) => {
                self.output.extend([text.as_bytes(), b"\r\n"].concat());
                self.output = bounded(std::mem::take(&mut self.output))?;
                ScriptValue::Nil
            }
            (Function::Error, _) => return Err(text.lossy().into()),
            (Function::Len, ScriptValue::Array(items)) => number(items.len()),
            (Function::Len, _) => number(text.as_bytes().len()),
            (Function::Pick, ScriptValue::Array(items)) => {
                match span(items.len()).and_then(|span| items.get(span)) {
                    Some([item]) if arguments.len() == 2 => item.clone(),
                    Some(items) if arguments.len() > 2 => ScriptValue::Array(items.to_vec()),
                    _ => ScriptValue::Nil,
                }
            }
            (Function::Pick, _) => {
                let part = span(text.as_bytes().len()).and_then(|span| text.as_bytes().get(span));
                ScriptValue::Text(part.unwrap_or_default().into())
            }
            (Function::Find, _) if let Some(wanted) = arguments.get(1) => match first {
                ScriptValue::Array(items) => items.iter().position(|item| item.equals(wanted)),
                _ => bstr::ByteSlice::find(text.as_bytes(), wanted.text().as_bytes()),
            }
            .map_or(ScriptValue::Nil, number),
            // RouterOS returns a mistake as text. The lab cannot call the code that it would return otherwise.
            (Function::Parse, _) => match compile(text.as_bytes(), device, true) {
                Ok(_) => ScriptValue::Text("(code)".into()),
                Err(mistake) => ScriptValue::Text(mistake.to_string().into()),
            },
            (Function::TypeOf, _) => ScriptValue::Text(first.type_name().into()),
            (Function::ToStr | Function::ToId, _) => ScriptValue::Text(text),
            (Function::ToNum, _) => first.number().map_or(ScriptValue::Nil, ScriptValue::Number),
            (Function::ToArray, ScriptValue::Array(_)) => first.clone(),
            (Function::ToArray, _) => ScriptValue::Array(
                text.items()
                    .map(|item| ScriptValue::Text(item.into()))
                    .collect(),
            ),
            _ => ScriptValue::Nil,
        })
    }
}

fn concatenate(parts: &[ScriptValue]) -> Result<ScriptValue, String> {
    let bytes: Vec<u8> = parts
        .iter()
        .flat_map(|part| part.text().as_bytes().to_vec())
        .collect();
    Ok(ScriptValue::Text(bounded(bytes)?.into()))
}

/// Stops a script that doubles a value until memory runs out.
fn bounded<T>(items: Vec<T>) -> Result<Vec<T>, String> {
    if items.len() > MAX_LENGTH {
        Err("Script Error: value is too long".into())
    } else {
        Ok(items)
    }
}

fn operate(
    left: ScriptValue,
    operator: Operator,
    right: ScriptValue,
) -> Result<ScriptValue, String> {
    let cannot = |verb| {
        format!(
            "Script Error: cannot {verb} {} and {}",
            left.type_name(),
            right.type_name()
        )
    };
    let order = |wanted: fn(Ordering) -> bool| {
        left.order(&right)
            .map(wanted)
            .ok_or_else(|| cannot("compare"))
    };
    let sum = |combine: fn(i64, i64) -> Option<i64>| {
        combine(left.number()?, right.number()?).map(ScriptValue::Number)
    };
    Ok(ScriptValue::Bool(match operator {
        Operator::Or => left.is_true() || right.is_true(),
        Operator::And => left.is_true() && right.is_true(),
        Operator::Equal => left.equals(&right),
        Operator::NotEqual => !left.equals(&right),
        Operator::Less => order(Ordering::is_lt)?,
        Operator::Greater => order(Ordering::is_gt)?,
        Operator::LessOrEqual => order(Ordering::is_le)?,
        Operator::GreaterOrEqual => order(Ordering::is_ge)?,
        Operator::Add => return sum(i64::checked_add).ok_or_else(|| cannot("add")),
        Operator::Subtract => return sum(i64::checked_sub).ok_or_else(|| cannot("subtract")),
        Operator::Concatenate => return concatenate(&[left, right]),
        Operator::Append => {
            return Ok(ScriptValue::Array(bounded(
                [left.items(), right.items()].concat(),
            )?));
        }
    }))
}
