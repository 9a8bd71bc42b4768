//! Whether a sale is on, by the dates that shops export beside its price.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

/// A row's cells. Any may be empty.
pub struct SaleDates<'a> {
    /// Both ends in one, as Google writes them: `2026-02-24T13:00-0800/2026-03-01T15:30-0800`.
    pub period: &'a str,
    pub start: &'a str,
    pub end: &'a str,
}

impl SaleDates<'_> {
    pub fn include(&self, now: jiff::Timestamp) -> Result<bool, Invalid> {
        let (start, end) = match self.period.split_once('/') {
            _ if self.period.is_empty() => (self.start, self.end),
            Some((start, end)) if !end.contains('/') => (start.trim(), end.trim()),
            _ => return Err(unreadable(self.period, "a sale's period, like 2026-02-24/2026-03-01")),
        };
        let has_begun = start.is_empty() || moment(start, Time::MIN)? <= now;
        let has_ended = !end.is_empty() && moment(end, Time::MAX)? < now;
        Ok(has_begun && !has_ended)
    }
}

/// A date alone gets `time_of_day`, and a time without an offset is in UTC.
fn moment(text: &str, time_of_day: Time) -> Result<jiff::Timestamp, Invalid> {
    let local = || {
        let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, ""));
        // Not 1/2/2026, which is in January or February depending on who wrote it.
        let date = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y"].iter().find_map(|format| Date::strptime(format, date).ok())?;
        let time = match time.trim() {
            "" => time_of_day,
            time => ["%H:%M:%S%.f", "%H:%M", "%H.%M"].iter().find_map(|format| Time::strptime(format, time).ok())?,
        };
        // A year of two digits would end every sale long ago.
        (date.year() >= 1000).then(|| Offset::UTC.to_timestamp(DateTime::from_parts(date, time)).ok())?
    };
    text.parse().ok().or_else(local).ok_or_else(|| unreadable(text, "a sale's date, like 2026-03-01"))
}

fn unreadable(text: &str, expected: &str) -> Invalid {
    Invalid::request(format!("{} is not {expected}; correct it, or give --no-sale-prices", quoted(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_on(period: &str, start: &str, end: &str) -> Result<bool, Invalid> {
        SaleDates { period, start, end }.include("2026-03-01T12:00:00Z".parse().unwrap())
    }

    #[test]
    fn a_sale_is_on_from_its_first_moment_to_the_end_of_its_last_day() {
        for (period, start, end, expected) in [
            ("", "", "", true),
            ("2026-02-24T13:00-0800/2026-03-01T04:30-0800", "", "", true),
            ("2026-02-24T13:00Z / 2026-03-01T13:30+02:00", "", "", false),
            ("2026-03-01/2026-03-01", "", "", true),
            ("", "2026-03-01 0:00:00", "2026-03-01 23:59:59", true),
            ("", "2026-03-02 0:00:00", "", false),
            ("", "", "28.2.2026", false),
            ("", "01.03.2026 11:59", "1.3.2026 12.01", true),
        ] {
            assert_eq!(is_on(period, start, end), Ok(expected), "{period}{start} {end}");
        }
    }

    #[test]
    fn a_date_that_could_be_another_is_refused() {
        for date in ["1/3/2026", "1.3.26", "46082", "soon"] {
            assert!(is_on("", "", date).is_err() && is_on(date, "", "").is_err(), "{date}");
        }
    }
}
