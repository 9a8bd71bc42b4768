//! Numbers, durations and times for people.

use std::time::Duration;

use maud::{Markup, html};
use watchpost_domain::time::{Moment, Timestamp};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

pub fn number(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

pub fn count(value: u64, one: &str, many: &str) -> String {
    format!("{} {}", number(value), if value == 1 { one } else { many })
}

/// Rounds down, so that 100% means no failure at all.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

pub fn millis(millis: u64) -> String {
    if millis < 1000 { format!("{millis} ms") } else { format!("{:.1} s", millis as f64 / 1000.0) }
}

fn span(duration: Duration) -> String {
    match duration.as_secs() {
        seconds @ 0..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min", seconds / 60),
        seconds @ 3600..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// As `31 Dec`.
pub fn day(time: impl Into<Moment>) -> String {
    let text = time.into().to_string();
    let month = text[5..7].parse().map_or("", |month: usize| MONTHS[month - 1]);
    format!("{} {month}", text[8..10].trim_start_matches('0'))
}

/// As `08:30`.
pub fn clock(time: Timestamp) -> String {
    time.to_string()[11..16].to_owned()
}

/// As `31 Dec 2026`.
pub fn date(time: impl Into<Moment>) -> String {
    let time = time.into();
    format!("{} {}", day(time), &time.to_string()[..4])
}

/// As `2026-12-31`, which is what a date field holds.
pub fn iso_date(time: Timestamp) -> String {
    time.to_string()[..10].to_owned()
}

pub fn exact(time: impl Into<Moment>) -> String {
    let time = time.into();
    format!("{}, {} UTC", date(time), &time.to_string()[11..19])
}

/// As `5 min ago` or `in 2 h`, with the exact time on hover.
pub fn relative(time: Timestamp, now: Timestamp) -> Markup {
    html! {
        time datetime=(time) title=(exact(time)) {
            @if time > now { "in " (span(time.since(now).max(Duration::from_secs(1)))) }
            @else if now.since(time).as_secs() < 5 { "just now" }
            @else { (span(now.since(time))) " ago" }
        }
    }
}

/// The start of a value from a user's file, which may be of any length.
pub fn shortened(text: &str) -> String {
    text.chars().take(80).collect()
}

/// In lower case and without diacritics, for comparing what people type.
pub fn folded(text: &str) -> String {
    deunicode::deunicode_with_tofu(text, " ").to_ascii_lowercase()
}

/// Makes a sentence of one of the service's details, leaving a leading name or id as it is.
pub fn sentence(detail: &str) -> String {
    let mut text = detail.to_owned();
    if detail.split(' ').next().is_some_and(|word| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase())) {
        text[..1].make_ascii_uppercase();
    }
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
}
