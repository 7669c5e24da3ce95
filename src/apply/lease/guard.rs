//! The revert timer on the router: a scheduler entry, or failing that a background job.
//!
//! Either has one row. Its comment is our token until it fires, and the row is gone once it has run.
//!
//! An undo that is too long for one script is stored in *parts*, the rows `mikromcp-guard-1` and so on
//! of `/system/script`. They are added after the guard's own row and removed together with it, so
//! that wherever we are killed, a guard is there to clean them up.

use std::time::{Duration, Instant};

use super::lock;
use crate::base::text::Text;
use crate::catalog::scalar::{datetime, show_duration};
use crate::error::{Code, Error, Hint, Result};
use crate::model::{Fields, Id, Row};
use crate::plan::{DEVICE_MODE, GUARD_NAME, GuardScript, SCHEDULER, allows_scheduler};
use crate::router::{Client, Query, Write};
use crate::rsc::{Command, Expression, Function, Operator, Script, Statement};

const SCRIPTS: &str = "/system/script";
const JOBS: &str = "/system/script/job";

pub(crate) struct Guard {
    token: String,
    /// What takes the steps back, or else runs the parts that do.
    undo: Vec<Statement>,
    parts: Vec<Script>,
    afterwards: Statement,
    policy: Option<String>,
    timeout: Duration,
    /// `None` for a scheduler entry. Of a job's renewals, only the one that the row names acts.
    jobs: Option<Vec<Id>>,
    row: Option<Id>,
    armed: Instant,
    pub fires: Instant,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Armed,
    Running,
    Gone,
}

fn failed(message: impl Into<String>) -> Error {
    Error::hinted(Code::GuardFailed, message, Hint::CheckGuard)
}

pub(crate) async fn scheduler_row(client: &Client) -> Result<Option<Row>> {
    let rows = client
        .read(&Query {
            filter: vec![format!("name={GUARD_NAME}").into()],
            ..Query::all(SCHEDULER)
        })
        .await?;
    Ok(rows
        .into_iter()
        .flatten()
        .find(|row| row.fields.str("name") == GUARD_NAME))
}

/// Whether some apply has a guard on the router. An address list can be slow to search, so that comes last.
pub async fn is_any_armed(client: &Client) -> Result<bool> {
    let mode = Query::all(DEVICE_MODE);
    let (entry, mode) = tokio::try_join!(scheduler_row(client), client.read(&mode))?;
    let uses_jobs = mode
        .iter()
        .flatten()
        .any(|mode| !allows_scheduler(&mode.fields));
    Ok(entry.is_some() || uses_jobs && !lock::rows_of(client, GUARD_NAME).await?.is_empty())
}

/// Makes a scheduler entry fire within a second.
pub(crate) fn fire_now(id: Id) -> Write {
    Write::set(SCHEDULER, &[id], Fields::from([("interval", "1s")]), &[])
}

fn part_name(index: usize) -> String {
    format!("{GUARD_NAME}-{}", index + 1)
}

async fn stored_parts(client: &Client) -> Result<Vec<Row>> {
    let rows = client
        .read(&Query {
            fields: vec!["name".into()],
            ..Query::all(SCRIPTS)
        })
        .await?;
    let is_part = |row: &Row| {
        let number = row
            .fields
            .str("name")
            .strip_prefix(GUARD_NAME)
            .and_then(|rest| rest.strip_prefix('-'));
        number.is_some_and(|number| number.parse::<usize>().is_ok())
    };
    Ok(rows.into_iter().flatten().filter(is_part).collect())
}

/// Removes the parts of a guard that will never run, such as a job that was cancelled or ended by a reboot.
/// Call it only with the lock held.
pub(crate) async fn remove_leftovers(client: &Client) -> Result<()> {
    let ids: Vec<Id> = stored_parts(client)
        .await?
        .iter()
        .map(|row| row.id)
        .collect();
    if !ids.is_empty() {
        client.write(Write::remove(SCRIPTS, &ids)).await?;
    }
    Ok(())
}

/// Has the router compile `source` without running it, since a script with one mistake runs no line.
///
/// `:parse` returns a mistake as text, which is known by the position in it. A router that will not
/// answer tells us nothing, and is no reason to go without the guard.
async fn check_syntax(client: &Client, source: &str) -> Result<()> {
    const PATIENCE: Duration = Duration::from_secs(8);
    let parse = Statement::put(Function::Parse.call([Expression::quoted(source)]));
    let client = client.with_timeout(client.timeout().min(PATIENCE));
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

/// Runs the parts in order. One that is missing or fails does not stop the others.
fn run_parts(count: usize) -> Statement {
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

impl Guard {
    /// `afterwards` is a script line to run once the steps are reverted.
    pub fn new(
        revert: &GuardScript,
        token: &str,
        timeout: Duration,
        afterwards: &Statement,
    ) -> Self {
        let (undo, parts) = match revert.parts.as_slice() {
            [only] => (only.0.clone(), Vec::new()),
            parts => (vec![run_parts(parts.len())], parts.to_vec()),
        };
        let now = Instant::now();
        Self {
            token: token.to_owned(),
            undo,
            parts,
            afterwards: afterwards.clone(),
            policy: revert.policy.clone(),
            timeout,
            jobs: (!revert.has_scheduler).then(Vec::new),
            row: None,
            armed: now,
            fires: now,
        }
    }

    fn menu(&self) -> &'static str {
        if self.jobs.is_some() {
            lock::MENU
        } else {
            SCHEDULER
        }
    }

    fn name_field(&self) -> &'static str {
        if self.jobs.is_some() { "list" } else { "name" }
    }

    fn own_row(&self) -> Command {
        Command::find_by(self.menu(), &[(self.name_field(), GUARD_NAME)])
    }

    /// The lines that take the guard off the router.
    fn removal(&self) -> Vec<Statement> {
        let mut lines = Vec::new();
        if !self.parts.is_empty() {
            let remove = Command::new(SCRIPTS, "remove")
                .on(Command::find_by(SCRIPTS, &[("comment", &self.token)]));
            lines.push(Statement::attempt(vec![remove.into()], Vec::new()));
        }
        lines.push(
            Command::new(self.menu(), "remove")
                .on(self.own_row())
                .into(),
        );
        lines
    }

    /// It marks itself first, so that we never undo beside it, and removes itself last.
    fn whole_script(&self) -> Script {
        let mut mark = Command::new(self.menu(), "set")
            .on(self.own_row())
            .with("comment", Expression::quoted("fired"));
        if self.jobs.is_none() {
            mark = mark.with("disabled", Expression::word("yes"));
        }
        let message = format!(
            "mikromcp: apply {} was not confirmed, so its guard has run",
            self.token
        );
        let mut lines = vec![mark.into()];
        lines.extend(self.undo.iter().cloned());
        lines.push(Statement::attempt(
            vec![self.afterwards.clone()],
            Vec::new(),
        ));
        lines.push(Statement::log_warning(Expression::quoted(message)));
        lines.extend(self.removal());
        Script(lines)
    }

    fn mark(&self) -> String {
        self.jobs.as_ref().map_or(self.token.clone(), |jobs| {
            format!("{}/{}", self.token, jobs.len())
        })
    }

    /// The router starts counting at a whole second, no earlier than this.
    fn start_counting(&mut self, asked: Instant) {
        self.fires = asked + self.timeout.saturating_sub(Duration::from_secs(1));
    }

    async fn start_job(&mut self, client: &Client) -> Result<()> {
        self.jobs.iter_mut().for_each(|jobs| jobs.push(Id::NONE));
        let marker = Command::find_by(
            lock::MENU,
            &[("list", GUARD_NAME), ("comment", &self.mark())],
        );
        let job = Script(vec![
            Statement::Delay(Expression::word(show_duration(self.timeout))),
            Statement::when(
                Expression::from(marker).has_length(1),
                self.whole_script().0,
            ),
        ]);
        let written = client
            .write(Write::background(job.to_string().into()))
            .await?;
        if let Some((job, id)) = self
            .jobs
            .as_mut()
            .and_then(|jobs| jobs.last_mut())
            .zip(written.id)
        {
            *job = id;
        }
        Ok(())
    }

    /// Arms it, and checks that the router has it whole, compiles it, and will run it on time.
    pub async fn arm(&mut self, client: &Client) -> Result<()> {
        self.start_timer(client).await?;
        if !self.parts.is_empty() || self.jobs.is_some() {
            remove_leftovers(client).await?;
        }
        for index in 0..self.parts.len() {
            if self.fires.saturating_duration_since(Instant::now()) < self.timeout / 2 {
                self.renew(client).await?;
            }
            self.store_part(client, index).await?;
        }
        Ok(())
    }

    async fn store_part(&self, client: &Client, index: usize) -> Result<()> {
        let (name, source) = (part_name(index), self.parts[index].to_string());
        let mut fields = Fields::from([
            ("name", &*name),
            ("comment", &self.token),
            ("source", &source),
        ]);
        if let Some(policy) = &self.policy {
            fields.set("policy", policy.as_str());
        }
        let added = client.write(Write::add(SCRIPTS, fields, None)).await;
        let query = Query {
            filter: vec![format!("name={name}").into()],
            ..Query::all(SCRIPTS)
        };
        let (rows, compiled) = tokio::join!(client.read(&query), check_syntax(client, &source));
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

    async fn start_timer(&mut self, client: &Client) -> Result<()> {
        let source = self.whole_script().to_string();
        self.armed = Instant::now();
        self.start_counting(self.armed);
        let write = if self.jobs.is_some() {
            self.start_job(client).await?;
            lock::expiring_row(GUARD_NAME, 0, &self.mark(), Duration::from_secs(86_400))
        } else {
            let mut fields = Fields::from([
                ("name", GUARD_NAME),
                ("comment", &self.token),
                ("interval", &show_duration(self.timeout)),
                ("on-event", &source),
            ]);
            self.policy
                .iter()
                .for_each(|policy| fields.set("policy", policy.as_str()));
            Write::add(SCHEDULER, fields, None)
        };
        let added = client.write(write).await;
        self.row = added.as_ref().ok().and_then(|written| written.id);
        let clock = Query::all("/system/clock");
        let (row, clock, compiled) = tokio::join!(
            self.read(client),
            client.read(&clock),
            check_syntax(client, &source)
        );
        let (row, clock) = (row?, clock?);
        let Some(row) = row else {
            return added.and(Err(failed(
                "the router took the guard, but does not show it",
            )));
        };
        self.row = Some(row.id);
        compiled?;
        if self.jobs.is_some() {
            return Ok(());
        }
        let now = clock.iter().flatten().next().and_then(|clock| {
            datetime(&format!(
                "{} {}",
                clock.fields.str("date"),
                clock.fields.str("time")
            ))
        });
        let left = datetime(row.fields.str("next-run"))
            .zip(now)
            .map(|(next, now)| next.duration_since(now).as_secs_f64());
        let expected = self.timeout.as_secs_f64();
        match left {
            _ if row.fields.str("on-event") != source => Err(failed(
                "the guard's script does not read back as it was written",
            )),
            _ if !row.fields.is_enabled() || !row.fields.has("next-run") => Err(failed(
                "the router took the guard, but has not scheduled it",
            )),
            Some(left)
                if left > expected + 5.0
                    || left < expected - self.armed.elapsed().as_secs_f64() - 5.0 =>
            {
                Err(failed(format!(
                    "the guard would fire in {left} s instead of {expected} s"
                )))
            }
            _ => Ok(()),
        }
    }

    async fn read(&self, client: &Client) -> Result<Option<Row>> {
        if self.jobs.is_some() {
            Ok(lock::rows_of(client, GUARD_NAME).await?.pop())
        } else {
            scheduler_row(client).await
        }
    }

    pub async fn standing(&self, client: &Client) -> Result<Standing> {
        Ok(
            match self
                .read(client)
                .await?
                .filter(|row| self.row.is_none_or(|id| id == row.id))
            {
                Some(row)
                    if row.fields.str("comment").starts_with(&self.token)
                        && matches!(row.fields.str("run-count"), "" | "0") =>
                {
                    Standing::Armed
                }
                Some(_) => Standing::Running,
                None => Standing::Gone,
            },
        )
    }

    /// Runs fall at multiples of the interval from the start, so a longer interval is a later first run.
    pub async fn renew(&mut self, client: &Client) -> Result<()> {
        let asked = Instant::now();
        let fields = if self.jobs.is_some() {
            self.start_job(client).await?;
            Fields::from([("comment", self.mark())])
        } else {
            Fields::from([(
                "interval",
                show_duration(
                    Duration::from_secs(self.armed.elapsed().as_secs() + 1) + self.timeout,
                ),
            )])
        };
        client
            .write(Write::set(self.menu(), self.row.as_slice(), fields, &[]))
            .await?;
        self.start_counting(asked);
        Ok(())
    }

    /// Has it run now rather than when its time is up. Only worth trying, since we may be cut off.
    pub async fn hasten(&self, client: &Client) {
        let write = match self.row {
            Some(id) if self.jobs.is_none() => fire_now(id),
            _ => Write::background(self.whole_script().to_string().into()),
        };
        let _ = client.write(write).await;
    }

    /// Call only while it is armed and has time left.
    pub async fn disarm(&self, client: &Client) -> Result<()> {
        let removed = self.remove(client).await;
        if removed
            .as_ref()
            .is_err_and(|error| error.status() == Some(404) || error.code == Code::GuardFailed)
        {
            return Err(failed("the guard fired just as it was being disarmed"));
        }
        if removed.is_err() && self.standing(client).await? == Standing::Armed {
            client
                .write(Write::script(Script(self.removal()).to_string().into()))
                .await?;
            if self.standing(client).await? != Standing::Gone {
                return removed;
            }
        }
        self.end_jobs(client).await;
        Ok(())
    }

    /// The row and the parts go in one request, so that no kill can leave the one without the other.
    async fn remove(&self, client: &Client) -> Result<()> {
        if self.parts.is_empty() {
            return client
                .write(Write::remove(self.menu(), self.row.as_slice()))
                .await
                .map(drop);
        }
        // The row goes first here: a guard that fired without some of its parts would revert by halves.
        let mut lines = self.removal();
        lines.reverse();
        lines.push(Statement::put(Expression::quoted("disarmed")));
        let armed = Command::find_by(
            self.menu(),
            &[(self.name_field(), GUARD_NAME), ("comment", &self.mark())],
        );
        let fired = vec![Statement::put(Expression::quoted("fired"))];
        let script = Statement::either(Expression::from(armed).has_length(1), lines, fired);
        let output = client
            .write(Write::script(script.to_string().into()))
            .await?
            .output;
        match output.lossy().trim() {
            "disarmed" => Ok(()),
            "fired" => Err(failed("the guard has fired")),
            _ => Err(Error::new(
                Code::VerifyFailed,
                format!("the guard could not be removed: {output}"),
                "It reverts the apply when its time is up. Plan again after that.",
            )),
        }
    }

    /// Clears up once the guard's row is gone. The jobs and parts do nothing without it, so a failure is harmless.
    pub async fn end_jobs(&self, client: &Client) {
        // A part that was on its way when the guard fired has outlived it.
        if !self.parts.is_empty() && matches!(self.read(client).await, Ok(None)) {
            let _ = remove_leftovers(client).await;
        }
        for id in self.jobs.iter().flatten().filter(|id| **id != Id::NONE) {
            let _ = client.write(Write::remove(JOBS, &[*id])).await;
        }
    }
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
