//! The router's clock, which runs in its own time zone and may be wrong.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::catalog::scalar;
use crate::model::Fields;

pub const CLOCK: &str = "/system/clock";

const TOLERATED_SKEW_SECONDS: u64 = 120;

/// A reading of `/system/clock`.
#[derive(Clone, Copy)]
pub struct Clock {
    pub now: DateTime,
    pub offset: Offset,
}

/// RouterOS gives its `gmt-offset` as `7200` or as `+02:00`.
fn offset_seconds(offset: &str) -> Option<i32> {
    if let Ok(seconds) = offset.parse() {
        return Some(seconds);
    }
    let (hours, minutes) = offset.trim_start_matches(['+', '-']).split_once(':')?;
    let seconds =
        i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
    Some(if offset.starts_with('-') {
        -seconds
    } else {
        seconds
    })
}

impl Clock {
    pub fn parse(record: &Fields) -> Option<Self> {
        let time = record.str("time").parse().ok()?;
        Some(Self {
            now: scalar::date(record.str("date"))?.to_datetime(time),
            offset: Offset::from_seconds(offset_seconds(record.str("gmt-offset"))?).ok()?,
        })
    }

    /// What is wrong with the clock that shows `record` at `now`, as in `is 5m behind this machine's`.
    pub fn fault(record: &Fields, now: Timestamp) -> Option<String> {
        let shown = Self::parse(record).and_then(|it| it.offset.to_timestamp(it.now).ok());
        let Some(skew) = shown.map(|shown| shown.duration_since(now).as_secs()) else {
            return Some("cannot be read".into());
        };
        if skew.unsigned_abs() <= TOLERATED_SKEW_SECONDS {
            return None;
        }
        let size = scalar::show_duration(Duration::from_secs(skew.unsigned_abs()));
        let direction = if skew > 0 { "ahead of" } else { "behind" };
        Some(format!("is {size} {direction} this machine's"))
    }
}
