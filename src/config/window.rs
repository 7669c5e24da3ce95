//! Maintenance windows.

use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::reader::Item;

const DAYS: [(&str, Weekday); 7] = [
    ("Mon", Weekday::Monday),
    ("Tue", Weekday::Tuesday),
    ("Wed", Weekday::Wednesday),
    ("Thu", Weekday::Thursday),
    ("Fri", Weekday::Friday),
    ("Sat", Weekday::Saturday),
    ("Sun", Weekday::Sunday),
];

/// Local minutes, both ends included. One that ends before it starts crosses midnight.
#[derive(Debug, Clone)]
pub struct Window {
    /// The days on which it opens.
    days: Vec<Weekday>,
    start: Time,
    end: Time,
    zone: TimeZone,
}

impl Window {
    pub(super) fn read(item: &Item<'_>) -> Option<Self> {
        let keys = item.record(&["days", "startTime", "endTime", "timezone"])?;
        let days = keys.required("days", "[Sat, Sun]", |days| {
            days.list(|day| day.choice(&DAYS))
        });
        let start = keys.required("startTime", "\"02:00\"", time_of_day);
        let end = keys.required("endTime", "\"06:00\"", time_of_day);
        let zone = keys.required("timezone", "Europe/Riga", |zone| {
            let remedy = "Write an IANA name, such as `Europe/Riga`. The machine needs its `tzdata` package.";
            zone.parsed("a known time zone", remedy, |name| TimeZone::get(name).ok().filter(|zone| !zone.is_unknown()))
        });
        Some(Self {
            days: days?,
            start: start?,
            end: end?,
            zone: zone?,
        })
    }

    pub(super) fn contains(&self, now: Timestamp) -> bool {
        let local = self.zone.to_datetime(now);
        let minute = |time: Time| (time.hour(), time.minute());
        let started = minute(self.start) <= minute(local.time());
        let not_ended = minute(local.time()) <= minute(self.end);
        let opened_today = started && self.days.contains(&local.weekday());
        if self.start > self.end {
            opened_today || (not_ended && self.days.contains(&local.weekday().previous()))
        } else {
            self.start != self.end && opened_today && not_ended
        }
    }

    pub(super) fn next_opening(&self, now: Timestamp) -> Option<Timestamp> {
        // Two weeks, since a change of the clocks can skip a whole window.
        let days = self
            .zone
            .to_datetime(now)
            .date()
            .series(jiff::Span::new().days(1))
            .take(16);
        let starts =
            days.filter_map(|day| self.zone.to_timestamp(day.to_datetime(self.start)).ok());
        // Such a change can also land in the middle of one.
        let horizon = now.checked_add(SignedDuration::from_hours(16 * 24)).ok()?;
        let changes = self
            .zone
            .following(now)
            .map(|change| change.timestamp())
            .take_while(|at| *at < horizon);
        starts
            .chain(changes)
            .filter(|at| *at > now && self.contains(*at))
            .min()
    }
}

fn time_of_day(item: &Item<'_>) -> Option<Time> {
    let remedy = "Write `HH:MM`, from `00:00` to `23:59`.";
    item.parsed("a time of day", remedy, |time| {
        let (hour, minute) = time.split_once(':')?;
        if minute.len() != 2 {
            return None;
        }
        Time::new(hour.parse().ok()?, minute.parse().ok()?, 0, 0).ok()
    })
}

/// As routers.yaml spells it.
impl Serialize for Window {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let days: Vec<_> = DAYS
            .iter()
            .filter(|(_, day)| self.days.contains(day))
            .map(|(name, _)| name)
            .collect();
        let [start, end] = [self.start, self.end].map(|time| time.strftime("%R").to_string());
        json!({"days": days, "startTime": start, "endTime": end, "timezone": self.zone.iana_name()})
            .serialize(serializer)
    }
}
