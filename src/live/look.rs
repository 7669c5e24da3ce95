//! One look at one check. Whatever cannot be seen fails it: a menu, a field or a row that is not there, and a router
//! that cannot be read.

use super::ailments::Examination;
use super::reach;
use super::secrets::DeclaredSecrets;
use super::standard::{Baseline, Changes};
use super::table::{self, Answer, Question};
use crate::base::text::Printable;
use crate::base::words::count;
use crate::catalog::Menu;
use crate::config::ReadableMenus;
use crate::desired::{Condition, RowsTest, Test};
use crate::error::{Code, Error, Result, RouterFault};
use crate::model::{Id, Row, label};
use crate::router::Client;

/// One lost packet must not make it seem that a check had failed before the apply.
const PINGS: u64 = 2;
const MOST_NAMED: usize = 5;

/// What one look has shown.
pub struct Look {
    pub has_passed: bool,
    /// Safe to print.
    pub seen: String,
    /// It has failed for a reason that waiting cannot cure.
    pub is_hopeless: bool,
}

/// What a look needs besides the router.
#[derive(Default)]
pub struct Background {
    pub secrets: DeclaredSecrets,
    /// `None` outside an apply.
    pub baseline: Option<Baseline>,
    pub changes: Changes,
    pub readable: ReadableMenus,
}

impl Look {
    fn new(has_passed: bool, seen: impl Into<String>) -> Self {
        Self {
            has_passed,
            seen: seen.into(),
            is_hopeless: false,
        }
    }

    fn of_error(error: &Error) -> Self {
        let is_hopeless = matches!(
            error.fault(),
            Some(RouterFault::NoSuchMenu | RouterFault::NotPermitted)
        ) || matches!(
            error.code,
            Code::UnknownMenu | Code::InvalidValue | Code::InvalidParameter
        );
        let mut seen = error.message.clone();
        if error.fault() == Some(RouterFault::NotPermitted) {
            seen += " (a probe takes the policy `test`, and a read `read`)";
        } else if error.fault().is_none() {
            seen += &format!(". {}", error.remedy.trim_end_matches('.'));
        }
        Self {
            has_passed: false,
            seen,
            is_hopeless,
        }
    }
}

pub async fn look(test: &Test, client: &Client, background: &Background) -> Look {
    let outcome = match test {
        Test::Standard => standard(client, background).await,
        Test::Ping { target, from } => {
            let pinged = reach::ping(client, target, *from, PINGS).await;
            pinged.map(|pinged| Look::new(pinged.received > 0, pinged.to_string()))
        }
        Test::Resolve(name) => reach::resolve(client, name).await.map(|found| match found {
            Ok(address) => Look::new(true, address.to_string()),
            Err(why) => Look::new(false, why.to_string()),
        }),
        Test::Rows(test) => rows(test, client, &background.secrets)
            .await
            .map(|look| Look {
                seen: background.readable.quote(&test.menu, look.seen),
                ..look
            }),
    };
    outcome.unwrap_or_else(|error| Look::of_error(&error))
}

fn listed(items: &[String]) -> String {
    let mut text = items[..items.len().min(MOST_NAMED)].join("; ");
    if items.len() > MOST_NAMED {
        text += &format!("; and {} more", items.len() - MOST_NAMED);
    }
    text
}

async fn standard(client: &Client, background: &Background) -> Result<Look> {
    let secrets = &background.secrets;
    let (wrong, otherwise) = if let Some(baseline) = &background.baseline {
        let losses = baseline
            .losses(client, secrets, &background.changes)
            .await?;
        let watched = count(baseline.size(), "row");
        (losses, format!("all that was up is up ({watched})"))
    } else {
        let ailments = Examination::read(client, secrets).await?.ailments();
        let messages = ailments.into_iter().map(|it| (it.menu.into(), it.message));
        let otherwise = "no uplink, DHCP client, default route or BGP connection is down";
        (messages.collect(), otherwise.into())
    };
    if wrong.is_empty() {
        return Ok(Look::new(true, otherwise));
    }
    let mut messages = Vec::new();
    for (menu, message) in wrong {
        messages.push(background.readable.quote(&menu, message));
    }
    messages.dedup();
    Ok(Look::new(false, listed(&messages)))
}

async fn rows(test: &RowsTest, client: &Client, secrets: &DeclaredSecrets) -> Result<Look> {
    let menu = table::menu(&test.menu);
    let mut question = Question {
        conditions: [&test.pick[..], &test.expect].concat(),
        ..Question::about(menu.clone())
    };
    question.check()?;
    // Where a number of rows is all that matters, the router can count its routes without printing them.
    let is_number_enough = test.expect.is_empty() && named_rows(test, &menu).is_empty();
    if question.is_large() && (test.count.is_some() || is_number_enough) {
        let answer = question.count(client).await?;
        let least = test.count.unwrap_or(1);
        let seen = format!("found {}, and needs {least}", count(answer.total, "row"));
        let verdict = Look::new(answer.total >= least, seen);
        return Ok(mistake(test, &menu, &answer).unwrap_or(verdict));
    }
    question.conditions.clone_from(&test.pick);
    let mut answer = question.rows(client).await?;
    for row in &mut answer.rows {
        secrets.mark(&menu.path, &mut row.fields);
    }
    let verdict = judge(test, &menu, &answer.rows);
    Ok(mistake(test, &menu, &answer).unwrap_or(verdict))
}

/// A field that is absent counts as unset, or as `no`. So a mistyped one would meet `{establishd: no}`. And any row
/// meets `{running: "!=flase"}`.
fn mistake(test: &RowsTest, menu: &Menu, answer: &Answer) -> Option<Look> {
    for condition in test.pick.iter().chain(&test.expect) {
        match answer.doubt(menu, &condition.field) {
            Ok(None) => {}
            Ok(Some(warning)) => return Some(Look::new(false, warning.message)),
            Err(error) => return Some(Look::of_error(&error)),
        }
        if let Some(text) = condition.impossible_exception(menu, &answer.rows) {
            let field = Printable(&condition.field);
            let message = format!("`{field}` is never `{text}`, so `{condition}` tests nothing");
            let error = Error::new(
                Code::InvalidValue,
                message,
                "Write a value that it can have.",
            );
            return Some(Look::of_error(&error));
        }
    }
    None
}

/// Whether the field says which row it is, rather than of what kind or in what state.
fn names_rows(menu: &Menu, field: &str) -> bool {
    const ENDINGS: [&str; 8] = [
        "name",
        "address",
        "interface",
        "gateway",
        "id",
        "identity",
        "host",
        "comment",
    ];
    let last_word = field.rsplit(['-', '.']).next().unwrap_or(field);
    ENDINGS.contains(&last_word) || menu.key.iter().any(|name| name == field)
}

/// A condition for each row that a list in `where` names. Without `count`, all of them must be there.
fn named_rows(test: &RowsTest, menu: &Menu) -> Vec<Condition> {
    let mut named = Vec::new();
    for condition in &test.pick {
        if test.count.is_none() && names_rows(menu, &condition.field) {
            named.extend(condition.each_listed());
        }
    }
    named
}

/// `picked` are the rows that meet the check's `where`.
fn judge(test: &RowsTest, menu: &Menu, picked: &[Row]) -> Look {
    if picked.is_empty() {
        let mut seen = format!("{} has no row", menu.path);
        for (position, condition) in test.pick.iter().enumerate() {
            seen += &format!(
                " {} {condition}",
                if position == 0 { "with" } else { "and" }
            );
        }
        return Look::new(false, seen);
    }
    let mut wrong = Vec::new();
    for row in picked {
        let mut expected = test.expect.iter();
        if let Some(unmet) = expected.find(|condition| !condition.holds(menu, &row.fields)) {
            wrong.push(shortfall(menu, row, unmet));
        }
    }
    let good = picked.len() - wrong.len();
    for named in named_rows(test, menu) {
        if !picked.iter().any(|row| named.holds(menu, &row.fields)) {
            wrong.push(format!("no row with {named} is picked"));
        }
    }
    let total = good + wrong.len();
    let least = test.count.unwrap_or(total);
    let mut seen = format!("{good} of {} as expected", count(total, "row"));
    if good < least && test.count.is_some() {
        seen += &format!(", and it needs {least}");
    }
    if good < least && !wrong.is_empty() {
        seen += &format!(": {}", listed(&wrong));
    }
    Look::new(good >= least, seen)
}

/// `` `transit-1` has prefix-count=12 ``.
fn shortfall(menu: &Menu, row: &Row, unmet: &Condition) -> String {
    let who = match label(menu, &row.fields) {
        label if !label.is_empty() => format!("`{label}`"),
        _ if row.id < Id::NONE => row.id.to_string(),
        _ => "it".to_owned(),
    };
    let field = Printable(&unmet.field);
    match row.fields.get(&unmet.field) {
        Some(text) => format!("{who} has {field}={text}"),
        None => format!("{who} lacks `{field}`"),
    }
}
