//! An undo that is too long for one script is stored in *parts*: the rows `mikromcp-guard-1` and so on of
//! `/system/script`.
//!
//! They are added after the guard's own row and removed together with it, so that wherever we are killed, a guard
//! is there to clean them up.

use futures_util::future::join_all;

use super::check::{check_syntax, failed};
use crate::error::Result;
use crate::model::{Fields, Id};
use crate::plan::GUARD_NAME;
use crate::router::{Client, Query, Write};
use crate::rsc::{Command, Expression, Operator, Script, Statement};

const SCRIPTS: &str = "/system/script";

/// Parts that go out together share their round trips. Each crosses the link three times, so more could time out.
pub(super) const AT_A_TIME: usize = 4;

fn part_name(index: usize) -> String {
    format!("{GUARD_NAME}-{}", index + 1)
}

/// Stores the part `first` and those that go out with it.
pub(super) async fn store_from(
    first: usize,
    parts: &[Script],
    token: &str,
    policy: Option<&str>,
    client: &Client,
) -> Result<()> {
    let together = first..parts.len().min(first + AT_A_TIME);
    let count = together.len();
    let stores = together.map(|index| store(client, index, &parts[index], token, policy, count));
    // Each is waited for even if another fails, so that none lands after the clearing up.
    join_all(stores).await.into_iter().collect()
}

/// Stores one of `count` parts that share the link, and checks that the router has it whole and compiles it.
async fn store(
    client: &Client,
    index: usize,
    part: &Script,
    token: &str,
    policy: Option<&str>,
    count: usize,
) -> Result<()> {
    let name = part_name(index);
    let source = part.to_string();
    let mut fields = Fields::from([("name", &*name), ("comment", token), ("source", &source)]);
    if let Some(policy) = policy {
        fields.set("policy", policy);
    }
    let added = client.write(Write::add(SCRIPTS, fields, None)).await;
    let query = Query {
        filter: vec![format!("name={name}").into()],
        ..Query::all(SCRIPTS)
    };
    let (rows, compiled) = tokio::join!(client.read(&query), check_syntax(client, &source, count));
    if !rows?
        .iter()
        .flatten()
        .any(|row| row.fields.str("source") == source)
    {
        return added.and(Err(failed(format!(
            "its script `{name}` does not read back as it was written"
        ))));
    }
    compiled
}

/// Removes the parts of a guard that will never run, such as a job that was cancelled or ended by a reboot.
/// Call it only with the lock held.
pub(crate) async fn remove_leftovers(client: &Client) -> Result<()> {
    let query = Query {
        fields: vec!["name".into()],
        ..Query::all(SCRIPTS)
    };
    let scripts = client.read(&query).await?.unwrap_or_default();
    let ids: Vec<Id> = scripts
        .iter()
        .filter(|row| row.fields.is_guard_part())
        .map(|row| row.id)
        .collect();
    if !ids.is_empty() {
        client.write(Write::remove(SCRIPTS, &ids)).await?;
    }
    Ok(())
}

/// The line that removes the parts of the apply `token`.
pub(super) fn removal(token: &str) -> Statement {
    let remove =
        Command::new(SCRIPTS, "remove").on(Command::find_by(SCRIPTS, &[("comment", token)]));
    Statement::attempt(vec![remove.into()], Vec::new())
}

/// Runs the parts in order. One that is missing or fails does not stop the others.
pub(super) fn run_all(count: usize) -> Statement {
    let part = Expression::variable("part");
    let run = Command::new(SCRIPTS, "run").on(part.clone());
    let failure =
        Expression::quoted("mikromcp: failed to run ").binary(Operator::Concatenate, part);
    Statement::ForEach {
        variable: "part".into(),
        items: Expression::Array(
            (0..count)
                .map(|index| Expression::quoted(part_name(index)))
                .collect(),
        ),
        body: [Statement::attempt(
            vec![run.into()],
            vec![Statement::log_warning(failure)],
        )]
        .into(),
    }
}
