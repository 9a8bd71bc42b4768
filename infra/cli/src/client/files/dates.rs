//! When an event occurred, as GIS tools and databases write it. What could mean two moments is refused.

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{AmbiguousOffset, TimeZone};
use serde_json::Value;
use watchpost_domain::text::quoted;
use watchpost_domain::time::Moment;

const FORMS: &str = "write it with the year first, like 2026-03-01 or RFC 3339's 2026-03-01T12:00:00Z, \
                     or as milliseconds since 1970";

pub fn time_zone(name: &str) -> Result<TimeZone, &'static str> {
    TimeZone::get(name.trim()).map_err(|_| "give a name like Europe/Warsaw, or UTC")
}

/// Returns RFC 3339. What the API takes as it is stays as it is, since dedupe keys are made from it.
pub fn read(value: &Value, zone: Option<&TimeZone>) -> Result<String, String> {
    let text = match value {
        Value::String(text) if text.parse::<Moment>().is_ok() => return Ok(text.clone()),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    };
    let number = text.strip_suffix(".0").unwrap_or(&text);
    let time = match number.parse() {
        Ok(18_000_101..=21_991_231) => of_text(number, zone),
        Ok(milliseconds) => of_milliseconds(milliseconds),
        Err(_) => of_text(&text, zone),
    };
    time.map(|time| time.to_string()).map_err(|why| format!("{} {why}", quoted(&text)))
}

fn of_milliseconds(number: i64) -> Result<Timestamp, String> {
    const YEARS_1000_TO_2200: std::ops::Range<i64> = -30_610_224_000_000..7_258_118_400_000;
    const HOUR: i64 = 3_600_000;
    // As milliseconds these are within four months of 1970. They are seconds, a year, a spreadsheet's day or "none".
    let is_too_small = number.unsigned_abs() < 10_000_000_000;
    let may_be_a_date_with_minutes = (190_001_010_000..210_001_010_000).contains(&number) && number % HOUR != 0;
    if is_too_small || may_be_a_date_with_minutes || !YEARS_1000_TO_2200.contains(&number) {
        return Err(format!("is a number that may not be milliseconds; {FORMS}"));
    }
    Timestamp::from_millisecond(number).map_err(|error| error.to_string())
}

fn of_text(text: &str, zone: Option<&TimeZone>) -> Result<Timestamp, String> {
    let unreadable = || format!("is not a date; {FORMS}");
    let iso = as_iso_8601(text);
    let pieces = Pieces::parse(&iso).map_err(|_| unreadable())?;
    let clock = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    let time = match (pieces.to_numeric_offset(), pieces.time(), zone) {
        _ if pieces.time_zone_annotation().is_some() => return Err(unreadable()),
        (Some(offset), ..) => offset.to_timestamp(clock),
        // Where the clocks skip midnight, this is the first moment that the day has.
        (None, None, zone) => zone.unwrap_or(&TimeZone::UTC).to_timestamp(clock),
        (None, Some(_), None) => {
            return Err("is a local time; say where with --timezone, like --timezone Europe/Warsaw".to_owned());
        }
        (None, Some(_), Some(zone)) => match zone.to_ambiguous_timestamp(clock).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset.to_timestamp(clock),
            AmbiguousOffset::Fold { before, after } => {
                return Err(format!("came twice, as the clocks went back; add its offset, {before} or {after}"));
            }
            AmbiguousOffset::Gap { .. } => {
                return Err("never came, as the clocks went forward; check it and --timezone".to_owned());
            }
        },
    };
    time.map_err(|_| unreadable())
}

/// GDAL writes `2024/04/27 10:22:34`, databases may set the offset apart, and GeoServer's dates are `2024-04-27Z`.
fn as_iso_8601(text: &str) -> String {
    let Some((date, rest)) = text.split_at_checked("2024-04-27".len()) else { return text.to_owned() };
    let date = date.replace(['/', '.'], "-");
    let rest = rest.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
    let midnight = if rest.starts_with(['Z', '+', '-']) { "T00:00" } else { "" };
    format!("{date}{midnight}{rest}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_time_that_says_where_it_is_reads_the_same_in_any_zone() {
        let warsaw = time_zone("europe/warsaw").unwrap();
        for (written, meant) in [
            (json!(1_714_213_354_000_i64), "2024-04-27T10:22:34Z"),
            (json!(1_714_213_354_000.0), "2024-04-27T10:22:34Z"),
            (json!(" 1714213354500 "), "2024-04-27T10:22:34.5Z"),
            (json!(-1_119_225_600_000_i64), "1934-07-15T00:00:00Z"),
            (json!(199_929_600_000_i64), "1976-05-03T00:00:00Z"),
            (json!("2024/04/27 10:22:34+00"), "2024-04-27T10:22:34Z"),
            (json!("2024/04/27 15:52:34.250+0530"), "2024-04-27T10:22:34.25Z"),
            (json!("2024-04-27 12:22:34 +02:00"), "2024-04-27T10:22:34Z"),
            (json!("2024-04-27 10:22:34 UTC"), "2024-04-27T10:22:34Z"),
            (json!("2024-04-27Z"), "2024-04-27T00:00:00Z"),
            (json!("2024-04-27T12:22:34+02:00"), "2024-04-27T12:22:34+02:00"),
        ] {
            assert_eq!([read(&written, None), read(&written, Some(&warsaw))], [Ok(meant.into()), Ok(meant.into())]);
        }
    }

    #[test]
    fn a_date_begins_and_a_local_time_is_read_in_the_zone() {
        let warsaw = time_zone("Europe/Warsaw").unwrap();
        for date in [json!("2024-04-27"), json!("2024/04/27"), json!("2024.04.27"), json!(20_240_427)] {
            assert_eq!(read(&date, None).unwrap(), "2024-04-27T00:00:00Z");
            assert_eq!(read(&date, Some(&warsaw)).unwrap(), "2024-04-26T22:00:00Z");
        }
        assert_eq!(read(&json!("2024/01/27 10:22"), Some(&warsaw)).unwrap(), "2024-01-27T09:22:00Z");
        assert!(read(&json!("2024-04-27T10:22:34"), None).unwrap_err().contains("--timezone"));
    }

    #[test]
    fn what_could_mean_two_moments_or_none_is_refused() {
        let warsaw = time_zone("Europe/Warsaw").unwrap();
        for (written, cause) in [
            (json!("2024-10-27 02:30:00"), "came twice"),
            (json!("2024-03-31 02:30:00"), "never came"),
            (json!("01/02/2024"), "year first"),
            (json!("2024-02-30"), "not a date"),
            (json!("0000/00/00"), "not a date"),
            (json!("2024-04-27T10:22[Asia/Tokyo]"), "not a date"),
            (json!(true), "not a date"),
            (json!(45_409.43), "not a date"),
            (json!(0), "milliseconds"),
            (json!(2024), "milliseconds"),
            (json!(1_714_213_354), "milliseconds"),
            (json!(202_404_271_022_i64), "milliseconds"),
            (json!(20_240_427_102_234_i64), "milliseconds"),
        ] {
            let why = read(&written, Some(&warsaw)).unwrap_err();
            assert!(why.contains(cause), "{written}: {why}");
        }
    }
}
