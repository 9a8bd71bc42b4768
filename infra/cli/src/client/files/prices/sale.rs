//! Whether a sale is on, by the dates that shops export beside its price.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use watchpost_domain::Invalid;
use watchpost_domain::text::quoted;

use super::heading::Heading;

/// A row's cells. Any may be empty.
pub struct SaleDates<'a> {
    /// Both ends in one, as Google writes them: `2026-02-24T13:00-0800/2026-03-01T15:30-0800`.
    pub period: &'a str,
    pub start: &'a str,
    pub end: &'a str,
}

impl SaleDates<'_> {
    pub fn include(&self, now: jiff::Timestamp) -> Result<bool, Invalid> {
        let (start, end) = if self.period.is_empty() { (self.start, self.end) } else { ends_of(self.period)? };
        let has_begun = start.is_empty() || moment(start, Time::MIN)? <= now;
        Ok(has_begun && (end.is_empty() || !self.has_ended(end, now)?))
    }

    fn has_ended(&self, end: &str, now: jiff::Timestamp) -> Result<bool, Invalid> {
        let last = moment(end, Time::MAX)?;
        // Google's periods are exact. Elsewhere `T00:00:00Z` may be too, or be how a program writes a bare date.
        let is_zoned_midnight = end.parse::<jiff::Timestamp>().is_ok() && is_midnight(end);
        if self.period.is_empty() && is_zoned_midnight && (0..24 * 3600).contains(&(now.as_second() - last.as_second()))
        {
            let remedy = "write the sale's last day without a time, or give --no-sale-prices";
            return Err(Invalid::request(format!("{} may or may not include today; {remedy}", quoted(end))));
        }
        Ok(last < now)
    }
}

/// A date alone lasts to the end of its day.
pub fn last_moment(date: &str) -> Option<jiff::Timestamp> {
    moment(date, Time::MAX).ok()
}

/// Refuses a sale beside a date that we do not read, since the sale may be over or yet to come.
pub fn check_unread(heading: &Heading, cell: &str) -> Result<(), Invalid> {
    // Such as `Nov 30`, or a spreadsheet's day number.
    let may_be_date = cell.len() > 4 && cell.contains(|c: char| c.is_ascii_digit()) && heading.suggests_date();
    if !may_be_date && !cell.split_whitespace().any(begins_with_date) {
        return Ok(());
    }
    Err(Invalid::request(format!(
        "the date under {} may bound the sale; name the column \"Sale start\" or \"Sale end\", \
         or give --ignore-column or --no-sale-prices",
        quoted(&heading.text)
    )))
}

/// In any order, like `2026-11-30T12:00`, `11/30/26` or `30-Nov-26`.
fn begins_with_date(word: &str) -> bool {
    ['-', '.', '/'].into_iter().any(|separator| {
        let mut parts = word.trim_start_matches('(').split(separator);
        let (Some(first), Some(middle), Some(last)) = (parts.next(), parts.next(), parts.next()) else { return false };
        let is_month_name = middle.chars().count() == 3 && middle.chars().all(char::is_alphabetic);
        let last_digits = last.bytes().take_while(u8::is_ascii_digit).count();
        let has_ends = matches!((first.parse::<u32>(), last_digits), (Ok(1900..=2999), 1 | 2) | (Ok(1..=31), 2 | 4));
        has_ends && (is_month_name || matches!(middle.parse::<u32>(), Ok(1..=31)))
    })
}

/// Dates have slashes and hyphens of their own, so a period parts where both sides read as dates.
fn ends_of(period: &str) -> Result<(&str, &str), Invalid> {
    let is_end = |text: &str| text.is_empty() || moment(text, Time::MIN).is_ok();
    ["/", "-", "–", "—", " to ", " do ", " bis "]
        .into_iter()
        .flat_map(|separator| period.match_indices(separator))
        .map(|(at, separator)| (period[..at].trim(), period[at + separator.len()..].trim()))
        .find(|(start, end)| is_end(start) && is_end(end))
        .ok_or_else(|| unreadable(period, "a sale's period, like 2026-02-24/2026-03-01"))
}

fn is_midnight(timestamp: &str) -> bool {
    let time = timestamp.split_once(['T', ' ']).and_then(|(_, rest)| rest.split(['Z', '+', '-']).next());
    time.is_some_and(|time| time.chars().all(|c| matches!(c, '0' | ':' | '.')))
}

/// A date alone gets `time_of_day`, as does one at `00:00:00`, which is how databases and spreadsheets write a date.
/// A time without an offset is in UTC.
fn moment(text: &str, time_of_day: Time) -> Result<jiff::Timestamp, Invalid> {
    let local = || {
        let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, ""));
        // Not 1/2/2026, which is in January or February depending on who wrote it.
        let date = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y"].iter().find_map(|format| Date::strptime(format, date).ok())?;
        let time = match time.trim() {
            "" => time_of_day,
            time => ["%H:%M:%S%.f", "%H:%M", "%H.%M"].iter().find_map(|format| Time::strptime(format, time).ok())?,
        };
        let time = if time == Time::MIN { time_of_day } else { time };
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
            ("", "", "2026-03-01 00:00:00", true),
            ("", "", "28.2.2026 0:00", false),
            ("", "", "2026-02-28T00:00:00Z", false),
            ("1.2.2026 - 1.3.2026", "", "", true),
            ("1.2.2026-28.2.2026", "", "", false),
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
