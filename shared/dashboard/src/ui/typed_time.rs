//! Dates and times as people type them, in the viewer's language and time zone.
//!
//! A browser's own date field follows the browser's language and not the page's. So these are text fields, and the
//! browser's calendar only fills them in.

use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span};
use maud::{Markup, html};
use watchpost_domain::language::Language;
use watchpost_domain::time::{Moment, Timestamp};
use watchpost_service::{Error, Result};

use super::format::written;
use super::icons::Icon;
use crate::fields::Fields;
use crate::viewer;

#[derive(Clone, Copy)]
pub enum Precision {
    Day,
    Minute,
}

impl Precision {
    fn pattern(self) -> String {
        match self {
            Self::Day => t!("pattern-typed-date"),
            Self::Minute => t!("pattern-typed-time"),
        }
    }

    pub fn example(self) -> String {
        match self {
            Self::Day => t!("example-date"),
            Self::Minute => t!("example-time"),
        }
    }

    /// As a field holds it.
    pub fn write(self, time: Timestamp) -> String {
        written(time, &self.pattern())
    }

    pub fn with_picker(self, text_field: Markup) -> Markup {
        let kind = match self {
            Self::Day => "date",
            Self::Minute => "datetime-local",
        };
        html! {
            span.typed-time {
                (text_field)
                // The keyboard has the text field.
                span.calendar.scripted aria-hidden="true" {
                    (Icon::CALENDAR) input type=(kind) tabindex="-1" data-pattern=(self.pattern());
                }
            }
        }
    }
}

/// All of the day, minute or second that a field names.
pub fn read_time(fields: &Fields, name: &str) -> Result<Option<RangeInclusive<Moment>>> {
    let refuse = || Error::invalid_field(name, t!("give-a-date"));
    fields.get(name).map(|text| parse(text).ok_or_else(refuse)).transpose()
}

/// The fields `since` and `until`.
pub fn read_period(fields: &Fields) -> Result<(Option<Timestamp>, Option<Timestamp>)> {
    let since = read_time(fields, "since")?.map(|time| Timestamp::from(*time.start()));
    let until = read_time(fields, "until")?.map(|time| Timestamp::from(*time.end()));
    Ok((since, until))
}

fn parse(text: &str) -> Option<RangeInclusive<Moment>> {
    if let Ok(exact) = text.parse::<Moment>() {
        return Some(exact..=exact);
    }
    let (date, rest) = parse_date(text)?;
    let rest = rest.trim_start_matches([' ', ',', '.', 'T']);
    let words: Vec<_> = rest.split_whitespace().filter(|word| !["r.", "r.,", "godz.", "klo"].contains(word)).collect();
    let (start, length) = match words.first() {
        None => (date.at(0, 0, 0, 0), Span::new().days(1)),
        Some(clock) => parse_clock(clock).map(|(time, length)| (date.to_datetime(time), length))?,
    };
    let period = in_zone(start, length, &viewer::zone())?;
    // A time that was copied from a page brings its zone along.
    match words.get(1..).unwrap_or_default() {
        [] => Some(period),
        ["UTC"] => in_zone(start, length, &TimeZone::UTC),
        [zone] if [period.start(), period.end()].iter().any(|time| written(**time, "%Z") == *zone) => Some(period),
        _ => None,
    }
}

/// The date, and the text after it.
fn parse_date(text: &str) -> Option<(Date, &str)> {
    let mut patterns = vec!["%Y-%m-%d", "%d.%m.%Y", "%d. %m. %Y", "%d %b %Y", "%d %B %Y"];
    // In English these may begin with the day or with the month.
    if viewer::language() != Language::En {
        patterns.extend(["%d/%m/%Y", "%d-%m-%Y"]);
    }
    patterns.into_iter().find_map(|pattern| {
        let (fields, length) = jiff::fmt::strtime::BrokenDownTime::parse_prefix(pattern, text).ok()?;
        // A year of two digits could also be the day.
        Some((fields.to_date().ok().filter(|date| date.year() >= 1000)?, text.get(length..)?))
    })
}

/// The time, and how long it lasts until the next that can be written so.
fn parse_clock(text: &str) -> Option<(Time, Span)> {
    let numbers = text.split([':', '.']).map(|digits| digits.parse().ok()).collect::<Option<Vec<i8>>>()?;
    match numbers[..] {
        [hour, minute] => Some((Time::new(hour, minute, 0, 0).ok()?, Span::new().minutes(1))),
        [hour, minute, second] => Some((Time::new(hour, minute, second, 0).ok()?, Span::new().seconds(1))),
        _ => None,
    }
}

/// When the clocks go back, a time happens twice, and the period takes in both.
fn in_zone(start: DateTime, length: Span, zone: &TimeZone) -> Option<RangeInclusive<Moment>> {
    let last = start.checked_add(length).ok()?.checked_sub(SignedDuration::from_micros(1)).ok()?;
    let first = zone.to_ambiguous_timestamp(start).compatible().ok()?;
    let last = zone.to_ambiguous_timestamp(last).later().ok()?;
    Some(Moment::new(first)?..=Moment::new(last)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::format::exact;
    use crate::viewer::{Viewer, viewed_by};

    fn in_warsaw<T>(language: Language, make: impl FnOnce() -> T) -> T {
        viewed_by(Viewer { language, zone: TimeZone::get("Europe/Warsaw").ok(), ..Viewer::default() }, make)
    }

    fn read(language: Language, text: &str) -> Option<[String; 2]> {
        in_warsaw(language, || parse(text)).map(|period| [period.start().to_string(), period.end().to_string()])
    }

    #[test]
    fn a_time_is_read_however_its_language_writes_it() {
        let minute = Some(["2027-07-04T07:05:00Z".to_owned(), "2027-07-04T07:05:59.999999Z".to_owned()]);
        for (language, text) in [
            (Language::En, "2027-07-04 09:05"),
            (Language::En, "4 July 2027, 9:05"),
            (Language::En, "2027-07-04 07:05 UTC"),
            (Language::Pl, "2027-07-04T09:05"),
            (Language::Pl, "04.07.2027 r., godz. 9:05"),
            (Language::Pl, "4/7/2027 09:05"),
            (Language::Fi, "4.7.2027 klo 9.05"),
        ] {
            assert_eq!(read(language, text), minute, "{text}");
        }
    }

    #[test]
    fn what_a_page_or_a_field_shows_reads_back() {
        let time: Timestamp = "2027-03-01T23:30:00Z".parse().unwrap();
        for language in Language::ALL {
            for text in in_warsaw(language, || [exact(time), Precision::Minute.write(time)]) {
                assert_eq!(read(language, &text).unwrap()[0], time.to_string(), "{text}");
            }
        }
    }

    #[test]
    fn a_day_lasts_as_long_as_it_does_in_the_zone() {
        assert_eq!(read(Language::Pl, "31.10.2027").unwrap(), ["2027-10-30T22:00:00Z", "2027-10-31T22:59:59.999999Z"]);
        let twice = ["2027-10-31T00:30:00Z", "2027-10-31T01:30:59.999999Z"];
        assert_eq!(read(Language::Pl, "31.10.2027 02:30").unwrap(), twice);
    }

    #[test]
    fn what_could_mean_two_times_is_refused() {
        for text in ["04/07/2027", "4.7.27", "27-07-04", "2027-07-04 9:05 pm", "2027-07-04 9:05 EST", "31.2.2027"] {
            assert_eq!(read(Language::En, text), None, "{text}");
        }
    }
}
