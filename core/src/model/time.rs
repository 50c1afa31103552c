//! Moments, to the second, in UTC.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime};
use jiff::fmt::{rfc2822, strtime};
use jiff::tz::Offset;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::model::Error;

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;
/// 9999-01-01, which leaves room to add a window without leaving the calendar.
const LATEST: i64 = 253_370_764_800;

/// A moment. It prints as RFC 3339 in UTC.
///
/// It parses from `now`, and from any usual spelling that has the year first or the month in
/// words. A date alone means its start, and a time without an offset is in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    /// The moment this many seconds after 1970 began, kept within the years 1970 to 9999.
    pub fn from_seconds(seconds: i64) -> Self {
        Self(seconds.clamp(0, LATEST))
    }

    /// Seconds since 1970 began.
    pub fn seconds(self) -> i64 {
        self.0
    }

    /// The present moment.
    pub fn now() -> Self {
        Self::from_seconds(jiff::Timestamp::now().as_second())
    }

    /// The UTC date, as `2026-03-01`.
    pub fn date(self) -> String {
        self.civil().to_string()
    }

    pub fn plus_days(self, days: impl Into<i64>) -> Self {
        Self::from_seconds(self.0 + days.into() * DAY)
    }

    pub fn minus_days(self, days: impl Into<i64>) -> Self {
        self.plus_days(-days.into())
    }

    pub fn since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    /// Counts months, so that equal numbers mean the same month.
    pub fn month(self) -> u32 {
        let date = self.civil();
        date.year() as u32 * 12 + date.month() as u32 - 1
    }

    /// Counts weeks that start on Monday. 1970 began on a Thursday.
    pub fn week(self) -> u32 {
        ((self.0 / DAY + 3) / 7) as u32
    }

    fn timestamp(self) -> jiff::Timestamp {
        jiff::Timestamp::from_second(self.0).expect("a Time is clamped to the calendar")
    }

    fn civil(self) -> Date {
        Offset::UTC.to_datetime(self.timestamp()).date()
    }
}

/// Seconds as hours, to two decimals.
pub fn hours(seconds: i64) -> f64 {
    (seconds as f64 / HOUR as f64 * 100.0).round() / 100.0
}

/// The name of a [`Time::month`], as `2026-03`.
pub fn month_name(month: u32) -> String {
    format!("{}-{:02}", month / 12, month % 12 + 1)
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timestamp().fmt(f)
    }
}

impl FromStr for Time {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("now") {
            return Ok(Self::now());
        }
        parse_moment(text)
            .filter(|moment| moment.as_second() >= 0)
            .map(|moment| Self::from_seconds(moment.as_second()))
            .ok_or_else(|| {
                Error::input(
                    format!("{text:?} is not a date that can be read one way only"),
                    "Write the year first, as in 2026-03-01 or 2026-03-01T12:00:00Z.",
                )
            })
    }
}

/// The spellings of a date that cannot be misread: the year is first, or the month is a word.
const DATES: [&str; 12] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d %B %Y",
    "%d %b %Y",
    "%d %B, %Y",
    "%d %b, %Y",
    "%d-%b-%Y",
    "%B %d, %Y",
    "%b %d, %Y",
    "%B %d %Y",
    "%b %d %Y",
];
const CLOCKS: [&str; 5] = ["", " %H:%M", " %H:%M:%S%.f", "T%H:%M", "T%H:%M:%S%.f"];
const ZONES: [&str; 6] = ["", " %z", " %:z", "Z", " UTC", " GMT"];
/// As `git log` and `date -u` print a moment.
const PRINTED: [&str; 2] = ["%a %b %d %H:%M:%S %Y %z", "%a %b %d %H:%M:%S UTC %Y"];

/// A moment without an offset is in UTC.
fn parse_moment(text: &str) -> Option<jiff::Timestamp> {
    if let Ok(moment) = text.parse() {
        return Some(moment);
    }
    if let Ok(civil) = text.parse::<DateTime>() {
        return Offset::UTC.to_timestamp(civil).ok();
    }
    let mut formats = Vec::from(PRINTED.map(String::from));
    for date in DATES {
        for clock in CLOCKS {
            // With no time before it, a zone could take the end of the date for an offset.
            let zones = if clock.is_empty() {
                &ZONES[..1]
            } else {
                &ZONES
            };
            formats.extend(zones.iter().map(|zone| format!("{date}{clock}{zone}")));
        }
    }
    let by_format = formats.iter().find_map(|format| parse_as(format, text));
    by_format.or_else(|| rfc2822::DateTimeParser::new().parse_timestamp(text).ok())
}

fn parse_as(format: &str, text: &str) -> Option<jiff::Timestamp> {
    let parsed = strtime::parse(format, text).ok()?;
    let offset = parsed.offset().unwrap_or(Offset::UTC);
    offset.to_timestamp(parsed.to_datetime().ok()?).ok()
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = Time;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a time")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Time, E> {
                text.parse().map_err(E::custom)
            }

            /// Parquet holds times as numbers.
            fn visit_i64<E: de::Error>(self, seconds: i64) -> Result<Time, E> {
                Ok(Time::from_seconds(seconds))
            }
        }

        deserializer.deserialize_str(Visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "2026-03-01",
            " 2026/3/1 ",
            "2026-03-01 00:00",
            "2026-03-01T08:00:00.514+0800",
            "2026-03-01 01:00:00 +0100",
            "2026-03-01 01:00 +01:00",
            "2026-03-01 00:00:00 UTC",
            "2026-3-1",
            "1 Mar 2026",
            "1 march 2026",
            "March 1, 2026",
            "Mar 1 2026",
            "Sun, 1 Mar 2026 01:00:00 +0100",
            "Sun Mar 1 01:00:00 2026 +0100",
        ] {
            assert_eq!(
                text.parse::<Time>().unwrap().to_string(),
                "2026-03-01T00:00:00Z",
                "{text}"
            );
        }
    }

    #[test]
    fn a_date_that_can_be_misread_is_refused() {
        for text in [
            "01/02/2026",
            "1-2-2026",
            "01.02.26",
            "26-3-1",
            "2026-02-30",
            "March 2026",
        ] {
            let error = text.parse::<Time>().unwrap_err();
            assert!(error.remedy().contains("year first"), "{text}");
        }
    }

    #[test]
    fn weeks_start_on_monday() {
        let week = |text: &str| text.parse::<Time>().unwrap().week();
        assert_eq!(week("2026-03-02"), week("2026-03-08T23:59:59Z"));
        assert_eq!(week("2026-03-02"), week("2026-03-01") + 1);
    }
}
