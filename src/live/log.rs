//! The router's log, filtered and newest first.
//!
//! All times are on the router's own clock. RouterOS shortens those of recent lines, and has spelled dates in two
//! ways, so the lines are filtered here and not on the router.

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use serde::Serialize;

use super::clock::{CLOCK, Clock};
use super::table::{self, Question};
use crate::base::text::{Name, Printable, Text};
use crate::catalog::scalar;
use crate::error::{Code, Error, Result, suggest};
use crate::model::{Fields, Row};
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

/// `14:05`, `9:05` or `14:05:30`.
fn time_of_day(typed: &str) -> Option<Time> {
    let (hour, rest) = typed.trim().split_once(':')?;
    // A `Time` can also be read from a date with a time.
    let is_hour = hour.len() <= 2;
    format!("{hour:0>2}:{rest}")
        .parse()
        .ok()
        .filter(|_| is_hour)
}

/// With `is_end`, a bare date is the end of that day, and a time without seconds the end of that minute.
fn moment(typed: &str, clock: Clock, is_end: bool) -> Option<DateTime> {
    let typed = typed.trim();
    if let Ok(instant) = typed.parse::<Timestamp>() {
        return Some(clock.offset.to_datetime(instant));
    }
    if let Some(date) = scalar::date(typed) {
        return Some(date.to_datetime(if is_end { Time::MAX } else { Time::MIN }));
    }
    if typed.contains(':') {
        let moment = match time_of_day(typed) {
            Some(time) => clock.now.date().to_datetime(time),
            None => typed.parse().ok()?,
        };
        if is_end && typed.matches(':').count() == 1 {
            return moment.with().second(59).build().ok();
        }
        return Some(moment);
    }
    let ago = typed.trim_end_matches("ago").trim().trim_start_matches('-');
    if !ago.ends_with(char::is_alphabetic) {
        return None;
    }
    clock.now.checked_sub(scalar::duration(ago)?).ok()
}

fn bound(name: &str, typed: Option<&str>, clock: Option<Clock>) -> Result<Option<DateTime>> {
    let Some(typed) = typed.filter(|typed| !typed.is_empty()) else {
        return Ok(None);
    };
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

fn has_topic(line: &Fields, topic: &str) -> bool {
    let mut topics = line.str("topics").split(',');
    topics.any(|it| it.eq_ignore_ascii_case(topic))
}

impl LogFilter<'_> {
    fn each_topic(&self) -> impl Iterator<Item = &str> {
        let topics = self.topics.iter().flat_map(|list| list.split(','));
        topics.map(str::trim).filter(|topic| !topic.is_empty())
    }

    /// Refuses a topic that RouterOS is not known to have, since "0 lines" would pass for an answer.
    fn check_topics(&self, lines: &[Row]) -> Result<()> {
        let logging = table::menu("/system/logging");
        let known = || {
            let words = logging
                .field("topics")
                .into_iter()
                .flat_map(|field| &field.words);
            words.map(Name::as_str)
        };
        for topic in self.each_topic().filter(|topic| !topic.starts_with('!')) {
            if known().any(|word| word.eq_ignore_ascii_case(topic))
                || lines.iter().any(|line| has_topic(&line.fields, topic))
            {
                continue;
            }
            let message = format!(
                "no line has the topic `{}`, and it is not a known one",
                Printable(topic)
            );
            let remedy = suggest(
                topic,
                known(),
                "Give one such as `interface` or `error`, or use `contains`.",
            );
            return Err(Error::new(Code::InvalidValue, message, remedy));
        }
        Ok(())
    }

    /// The first and the last moment that are wanted.
    fn period(&self, clock: Option<Clock>) -> Result<(DateTime, DateTime)> {
        let mut since = bound("since", self.since, clock)?.unwrap_or(DateTime::MIN);
        let mut until = bound("until", self.until, clock)?.unwrap_or(DateTime::MAX);
        let is_time_of_day = |typed: Option<&str>| typed.and_then(time_of_day).is_some();
        // In the morning, `23:50` is last night.
        if is_time_of_day(self.since) && clock.is_some_and(|clock| since > clock.now) {
            if is_time_of_day(self.until) && until >= since {
                until = until.yesterday().unwrap_or(until);
            }
            since = since.yesterday().unwrap_or(since);
        }
        if since > until {
            let message = format!(
                "`since` is after `until`: {} and {}",
                spelled(since),
                spelled(until)
            );
            return Err(Error::new(Code::InvalidValue, message, "Swap them."));
        }
        Ok((since, until))
    }

    fn accepts(&self, line: &Fields) -> bool {
        let has = |topic: &str| has_topic(line, topic);
        let mut wanted = Vec::new();
        for topic in self.each_topic() {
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
        let (since, until) = self.period(clock)?;
        self.check_topics(&answer.rows)?;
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
    fn a_time_of_day_that_is_yet_to_come_is_yesterdays() {
        let cases = [
            ("23:50", "0:10", "27 23:50 - 28 00:10"),
            ("22:00", "23:00", "27 22:00 - 27 23:00"),
            ("14:00", "15:00", "28 14:00 - 28 15:00"),
            ("23:50", "1h", "27 23:50 - 28 13:30"),
        ];
        for (since, until, expected) in cases {
            let filter = LogFilter {
                since: Some(since),
                until: Some(until),
                ..LogFilter::default()
            };
            let (since, until) = filter.period(Some(clock())).unwrap();
            let [since, until] = [since, until].map(|time| time.strftime("%d %R"));
            assert_eq!(format!("{since} - {until}"), expected);
        }
    }

    #[test]
    fn a_bound_is_a_time_ago_or_on_the_routers_clock() {
        let cases = [
            ("90m", Some("2026-09-28 13:00:00")),
            ("1d ago", Some("2026-09-27 14:30:00")),
            ("14:05", Some("2026-09-28 14:05:59")),
            ("9:05:30", Some("2026-09-28 09:05:30")),
            ("2026-09-01 08:00", Some("2026-09-01 08:00:59")),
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
