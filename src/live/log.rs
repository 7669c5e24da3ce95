//! The router's log, filtered and newest first.
//!
//! All times are on the router's own clock. RouterOS shortens those of recent lines, and has spelled dates in two
//! ways, so the lines are filtered here and not on the router.

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use serde::Serialize;

use super::clock::{CLOCK, Clock};
use super::table::{self, Question};
use crate::base::text::{Printable, Text};
use crate::catalog::scalar;
use crate::error::{Code, Error, Result};
use crate::model::Fields;
use crate::router::Client;

pub const LOG: &str = "/log";

/// Which lines are wanted.
#[derive(Default)]
pub struct LogFilter<'a> {
    /// A time ago such as `2h`, a time of day, or a date with or without a time.
    pub since: Option<&'a str>,
    pub until: Option<&'a str>,
    /// A line must have one of these, and none of those that start with `!`.
    pub topics: Vec<&'a str>,
    /// A part of the message, in any case.
    pub contains: Option<&'a str>,
}

#[derive(Serialize)]
pub struct LogLine {
    /// In full where it can be understood, and otherwise as the router gave it.
    pub time: Text,
    pub topics: Text,
    pub message: Text,
}

pub struct Log {
    /// Newest first.
    pub lines: Vec<LogLine>,
    /// The router's time.
    pub now: Option<String>,
    /// The time of the first line that the router still has. Of what came before, nothing is known.
    pub oldest: Option<Text>,
}

fn spelled(time: DateTime) -> String {
    time.strftime("%F %T").to_string()
}

/// The time of a line: `2026-09-28 14:00:05` or `sep/28/2026 14:00:05`, without the year if that is this one, and
/// without the date if that is today.
fn time_of_line(text: &str, now: DateTime) -> Option<DateTime> {
    let Some((day, time)) = text.split_once(' ') else {
        return Some(now.date().to_datetime(text.parse().ok()?));
    };
    let year = now.year();
    let date = [
        format!("{year}-{day}"),
        format!("{day}/{year}"),
        day.to_owned(),
    ]
    .iter()
    .find_map(|whole| scalar::date(whole))?;
    Some(date.to_datetime(time.parse().ok()?))
}

/// `ends_day` takes a bare date for the end of that day.
fn moment(typed: &str, clock: Clock, ends_day: bool) -> Option<DateTime> {
    let typed = typed.trim();
    if let Ok(instant) = typed.parse::<Timestamp>() {
        return Some(clock.offset.to_datetime(instant));
    }
    if let Some(date) = scalar::date(typed) {
        return Some(date.to_datetime(if ends_day { Time::MAX } else { Time::MIN }));
    }
    if typed.contains(':') {
        let today = |time| clock.now.date().to_datetime(time);
        return typed.parse().ok().or_else(|| typed.parse().ok().map(today));
    }
    let ago = typed.trim_end_matches("ago").trim().trim_start_matches('-');
    if !ago.ends_with(char::is_alphabetic) {
        return None;
    }
    clock.now.checked_sub(scalar::duration(ago)?).ok()
}

fn bound(name: &str, typed: Option<&str>, clock: Option<Clock>) -> Result<Option<DateTime>> {
    let Some(typed) = typed else { return Ok(None) };
    let Some(clock) = clock else {
        let message = "the router's clock cannot be read, so its log cannot be cut by time";
        let remedy = format!("Leave out `{name}`.");
        return Err(Error::new(Code::ResponseParseError, message, remedy));
    };
    let Some(moment) = moment(typed, clock, name == "until") else {
        let message = format!("`{name}` is not a time: `{}`", Printable(typed));
        let remedy = "Write a time ago, as in `30m`, or the router's own time, as in `14:05` or `2026-09-28 14:05`.";
        return Err(Error::new(Code::InvalidValue, message, remedy));
    };
    Ok(Some(moment))
}

impl LogFilter<'_> {
    fn accepts(&self, line: &Fields) -> bool {
        let has = |topic: &str| {
            line.str("topics")
                .split(',')
                .any(|it| it.eq_ignore_ascii_case(topic))
        };
        let mut wanted = Vec::new();
        for topic in self
            .topics
            .iter()
            .flat_map(|list| list.split(','))
            .map(str::trim)
        {
            match topic.strip_prefix('!') {
                Some(unwanted) if has(unwanted) => return false,
                Some(_) => {}
                None => wanted.push(topic),
            }
        }
        let message = line.get("message").map(Text::lossy).unwrap_or_default();
        let is_in_message = |part: &str| message.to_lowercase().contains(&part.to_lowercase());
        (wanted.is_empty() || wanted.into_iter().any(has))
            && self.contains.is_none_or(is_in_message)
    }

    pub async fn read(&self, client: &Client) -> Result<Log> {
        let question = Question::about(table::menu(LOG));
        let (answer, clock) = tokio::try_join!(question.rows(client), client.settings(CLOCK))?;
        let clock = Clock::parse(&clock);
        let since = bound("since", self.since, clock)?.unwrap_or(DateTime::MIN);
        let until = bound("until", self.until, clock)?.unwrap_or(DateTime::MAX);
        if since > until {
            let message = format!(
                "`since` is after `until`: {} and {}",
                spelled(since),
                spelled(until)
            );
            return Err(Error::new(Code::InvalidValue, message, "Swap them."));
        }
        let mut dated = Vec::new();
        let mut previous = DateTime::MIN;
        for row in &answer.rows {
            let time = clock.and_then(|clock| time_of_line(row.fields.str("time"), clock.now));
            // A line whose time cannot be read keeps its place, and is never filtered out by time.
            previous = time.unwrap_or(previous);
            dated.push((previous, time, &row.fields));
        }
        dated.sort_by_key(|(place, ..)| *place);
        let mut log = Log {
            lines: Vec::new(),
            now: clock.map(|clock| spelled(clock.now)),
            oldest: None,
        };
        for (_, time, fields) in dated {
            let text = |name| fields.get(name).cloned().unwrap_or_default();
            let line = LogLine {
                time: time.map_or_else(|| text("time"), |time| spelled(time).into()),
                topics: text("topics"),
                message: text("message"),
            };
            log.oldest.get_or_insert_with(|| line.time.clone());
            if time.is_none_or(|time| (since..=until).contains(&time)) && self.accepts(fields) {
                log.lines.push(line);
            }
        }
        log.lines.reverse();
        Ok(log)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock() -> Clock {
        let record = [
            ("date", "2026-09-28"),
            ("time", "14:30:00"),
            ("gmt-offset", "+02:00"),
        ];
        Clock::parse(&record.into()).unwrap()
    }

    #[test]
    fn every_spelling_of_a_lines_time_is_understood() {
        let cases = [
            ("14:00:05", "2026-09-28 14:00:05"),
            ("09-27 01:02:03", "2026-09-27 01:02:03"),
            ("sep/27 01:02:03", "2026-09-27 01:02:03"),
            ("2025-12-31 23:59:59", "2025-12-31 23:59:59"),
            ("jan/02/1970 00:00:10", "1970-01-02 00:00:10"),
        ];
        for (shown, whole) in cases {
            let time = time_of_line(shown, clock().now);
            assert_eq!(time.map(spelled).as_deref(), Some(whole), "{shown}");
        }
        assert_eq!(time_of_line("soon", clock().now), None);
    }

    #[test]
    fn a_bound_is_a_time_ago_or_on_the_routers_clock() {
        let cases = [
            ("90m", Some("2026-09-28 13:00:00")),
            ("1d ago", Some("2026-09-27 14:30:00")),
            ("14:05", Some("2026-09-28 14:05:00")),
            ("2026-09-01 08:00", Some("2026-09-01 08:00:00")),
            ("2026-09-01T08:00:00Z", Some("2026-09-01 10:00:00")),
            ("2026-09-01", Some("2026-09-01 23:59:59")),
            ("15", None),
            ("yesterday", None),
            ("99999999w", None),
        ];
        for (typed, expected) in cases {
            let moment = moment(typed, clock(), true).map(spelled);
            assert_eq!(moment.as_deref(), expected, "{typed}");
        }
    }
}
