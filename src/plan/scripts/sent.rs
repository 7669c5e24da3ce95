//! The script that an apply sends to run several steps in one request.
//!
//! The steps run in order, and the first refusal ends the script. Each prints a *receipt*: the id of its new row, or
//! `ok`. So the output tells how far the script got. A new row that a later step needs is kept in a variable:
//!
//! ```text
//! :local row0 [/ip/firewall/filter/add chain="input" action="drop"]
//! :put $row0
//! /ip/firewall/filter/move *A destination=$row0
//! :put "ok"
//! ```

use foldhash::{HashMap, HashSet};

use super::command::command;
use crate::base::text::Text;
use crate::model::Id;
use crate::plan::{Step, Verb};
use crate::rsc::{Expression, Statement};

const DONE: &str = "ok";

/// The most bytes that the step takes in a script. `None` if it cannot be in one, as when it writes a secret.
pub fn length(step: &Step) -> Option<usize> {
    /// The receipt and a variable, at their longest.
    const OVERHEAD: usize = 32;
    if step.written().any(|(name, _)| step.is_secret(name)) {
        return None;
    }
    let command = command(step, |_| Some(Expression::word("*FFFFFFFF")))?;
    Some(command.to_string().len() + OVERHEAD)
}

/// The lines of each step. `real_id` gives the id of a row that is on the router already.
///
/// `None` if a step cannot be in a script, or needs a row that is neither there nor added before it.
pub fn lines(steps: &[&Step], real_id: impl Fn(Id) -> Option<Id>) -> Option<Vec<Vec<Statement>>> {
    let mut needed_later: HashSet<Id> = HashSet::default();
    for step in steps {
        needed_later.extend(step.anchor().flatten());
        if step.verb != Verb::Create {
            needed_later.insert(step.row.id);
        }
    }
    let mut variables: HashMap<Id, Expression> = HashMap::default();
    let mut lines = Vec::with_capacity(steps.len());
    for (number, step) in steps.iter().enumerate() {
        let command = command(step, |id| match variables.get(&id) {
            Some(variable) => Some(variable.clone()),
            None => real_id(id).map(Expression::word),
        })?;
        if step.verb != Verb::Create {
            lines.push(vec![
                command.into(),
                Statement::put(Expression::quoted(DONE)),
            ]);
        } else if needed_later.contains(&step.row.id) {
            let name = format!("row{number}");
            let variable = Expression::variable(&name);
            variables.insert(step.row.id, variable.clone());
            lines.push(vec![
                Statement::local(&name, command),
                Statement::put(variable),
            ]);
        } else {
            lines.push(vec![Statement::put(command)]);
        }
    }
    Some(lines)
}

/// What a script printed.
pub struct Output {
    /// One for each step that is done, with the id of the row that it added.
    pub receipts: Vec<Option<Id>>,
    /// What follows them: the router's words, if it stopped the script.
    pub complaint: Text,
}

impl Output {
    pub fn read(output: &Text, steps: &[&Step]) -> Self {
        let lines: Vec<&[u8]> = output
            .as_bytes()
            .split(|byte| matches!(byte, b'\r' | b'\n'))
            .filter(|line| !line.is_empty())
            .collect();
        let mut receipts = Vec::new();
        for (step, line) in steps.iter().zip(&lines) {
            let new_row = Id::parse(line);
            let is_receipt = if step.verb == Verb::Create {
                new_row.is_some()
            } else {
                *line == DONE.as_bytes()
            };
            if !is_receipt {
                break;
            }
            receipts.push(new_row);
        }
        let complaint = lines[receipts.len()..].join(&b' ').into();
        Self {
            receipts,
            complaint,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::testing;
    use crate::rsc::Script;

    #[test]
    fn a_script_names_new_rows_by_variables_and_its_output_says_how_far_it_got() {
        let plan = testing::plan(
            "/ip/pool: [{name: old, ranges: 10.0.0.1}]",
            "prune: true\n/ip/pool: []\n/interface/gre: [{name: t, remote-address: 192.0.2.1, keepalive: null}]",
        );
        let steps: Vec<&Step> = plan.steps.iter().collect();
        let script = Script(lines(&steps, Some).unwrap().concat());
        insta::assert_snapshot!(script, @r#"
        :local row0 [/interface/gre/add name="t" remote-address="192.0.2.1"]
        :put $row0
        /interface/gre/set $row0 disabled=no !keepalive
        :put "ok"
        /ip/pool/remove *10
        :put "ok"
        "#);

        let read = |output: &str| {
            let Output {
                receipts,
                complaint,
            } = Output::read(&output.into(), &steps);
            (receipts, complaint.to_string())
        };
        let new_row = Some(Id(0x1A));
        assert_eq!(
            read("*1A\r\nok\r\nok"),
            (vec![new_row, None, None], String::new())
        );
        assert_eq!(
            read("*1A\r\nfailure: no\r\nok"),
            (vec![new_row], "failure: no ok".into())
        );
        assert_eq!(read("ok"), (Vec::new(), "ok".into()));
    }

    #[test]
    fn a_step_that_writes_a_secret_is_in_no_script() {
        let plan = testing::plan(
            "",
            "/ppp/secret: [{name: ann, password: hush}, {name: bob}]",
        );
        let fits: Vec<bool> = plan.steps.iter().map(|it| length(it).is_some()).collect();
        assert_eq!(fits, [false, true]);
    }
}
