//! Numbers, durations and times, in the viewer's language and time zone.

use std::time::Duration;

use maud::{Markup, html};
use watchpost_domain::language::Language;
use watchpost_domain::time::{Moment, Timestamp};

use crate::viewer;

pub fn number(value: u64) -> String {
    decimal(value)
}

/// How a language writes numbers.
pub struct Notation {
    pub group_mark: char,
    pub decimal_mark: &'static str,
    /// In digits. Polish leaves a number of four whole.
    fewest_grouped: usize,
}

pub fn notation() -> Notation {
    match viewer::language() {
        Language::En => Notation { group_mark: ',', decimal_mark: ".", fewest_grouped: 4 },
        Language::Fi => Notation { group_mark: '\u{a0}', decimal_mark: ",", fewest_grouped: 4 },
        Language::Pl => Notation { group_mark: '\u{a0}', decimal_mark: ",", fewest_grouped: 5 },
    }
}

/// Takes what Rust writes, such as `-1249.90`.
pub fn decimal(plain: impl ToString) -> String {
    let Notation { group_mark, decimal_mark, fewest_grouped } = notation();
    let plain = plain.to_string();
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let digits = whole.trim_start_matches('-').len();
    let mut text = whole.to_owned();
    if digits >= fewest_grouped {
        (3..digits).step_by(3).for_each(|from_end| text.insert(whole.len() - from_end, group_mark));
    }
    if fraction.is_empty() { text } else { format!("{text}{decimal_mark}{fraction}") }
}

/// For the console. The dashboard's messages choose their own plural forms.
pub fn count(value: u64, one: &str, many: &str) -> String {
    format!("{} {}", number(value), if value == 1 { one } else { many })
}

/// Rounds down, so that 100% means no failure at all.
pub fn percent(share: f64) -> String {
    t!("percent", value = decimal((share * 1000.0 + 1e-9).floor() / 10.0))
}

pub fn millis(millis: u64) -> String {
    if millis < 1000 { format!("{millis} ms") } else { decimal(format!("{:.1}", millis as f64 / 1000.0)) + " s" }
}

/// The unit, as the messages name it, and how many of it.
fn span(duration: Duration) -> (&'static str, u64) {
    match duration.as_secs() {
        seconds @ 0..60 => ("second", seconds.max(1)),
        seconds @ 60..3600 => ("minute", seconds / 60),
        seconds @ 3600..172_800 => ("hour", seconds / 3600),
        seconds => ("day", seconds / 86_400),
    }
}

/// By a `strftime` pattern.
pub fn written(time: impl Into<Moment>, pattern: &str) -> String {
    jiff::Timestamp::from(time.into()).to_zoned_datetime(viewer::zone()).strftime(pattern).to_string()
}

pub fn zone_name() -> String {
    viewer::zone().iana_name().unwrap_or("UTC").replace('_', " ")
}

/// As `31 Dec`.
pub fn day(time: impl Into<Moment>) -> String {
    written(time, &t!("pattern-day"))
}

/// As `08:30`.
pub fn clock(time: Timestamp) -> String {
    written(time, &t!("pattern-clock"))
}

/// As `31 Dec 2026`.
pub fn date(time: impl Into<Moment>) -> String {
    written(time, &t!("pattern-date"))
}

/// As `2026-12-31`, which reads the same in every language.
pub fn iso_date(time: Timestamp) -> String {
    written(time, "%F")
}

/// As `31 Dec 2026, 08:30:15 CET`.
pub fn exact(time: impl Into<Moment>) -> String {
    written(time, &t!("pattern-exact"))
}

/// As `5 min ago` or `in 2 h`, with the exact time on hover.
pub fn relative(time: Timestamp, now: Timestamp) -> Markup {
    let (unit, count) = span(time.apart_from(now));
    html! {
        time datetime=(time) title=(exact(time)) {
            @if time > now { (t!("time-ahead", unit = unit, count = count)) }
            @else if now.since(time).as_secs() < 5 { (t!("just-now")) }
            @else { (t!("time-ago", unit = unit, count = count)) }
        }
    }
}

/// The start of a value from a user's file, which may be of any length.
pub fn shortened(text: &str) -> String {
    text.chars().take(80).collect()
}

/// Makes a sentence of one of the service's details, leaving a leading name or id as it is.
pub fn sentence(detail: &str) -> String {
    let first_word = detail.split(' ').next().unwrap_or_default().trim_end_matches([',', ';']);
    let mut letters = detail.chars();
    let start = if first_word.chars().all(char::is_lowercase) { letters.next() } else { None };
    let text: String = start.into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    text + if detail.ends_with(['.', '?']) { "" } else { "." }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_failure_in_many_is_not_a_hundred_percent() {
        assert_eq!([0.99999, 1.0, 0.57, 0.0].map(percent), ["99.9%", "100%", "57%", "0%"]);
    }

    #[test]
    fn numbers_and_times_read_well() {
        assert_eq!([999, 1000, 12_003_040].map(number), ["999", "1,000", "12,003,040"]);
        assert_eq!(exact("2026-03-01T07:05:09.25Z".parse::<Moment>().unwrap()), "1 Mar 2026, 07:05:09 UTC");
    }

    #[test]
    fn numbers_and_times_follow_the_language_and_the_zone() {
        let time: Moment = "2026-07-01T22:05:09Z".parse().unwrap();
        let shown = |language, zone| {
            let viewer = viewer::Viewer { language, zone: jiff::tz::TimeZone::get(zone).ok(), ..Default::default() };
            let texts =
                viewer::viewed_by(viewer, || [decimal("1249.90"), decimal(-123_456), percent(0.995), exact(time)]);
            texts.join("|").replace('\u{a0}', "_")
        };
        assert_eq!(shown(Language::Pl, "Europe/Warsaw"), "1249,90|-123_456|99,5%|2.07.2026, 00:05:09 CEST");
        assert_eq!(shown(Language::Fi, "Europe/Helsinki"), "1_249,90|-123_456|99,5_%|2.7.2026 klo 1.05.09 EEST");
    }
}
