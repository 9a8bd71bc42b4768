//! Points in time. The domain is told the time; it never reads a clock.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The smallest step between two timestamps.
pub const INSTANT: Duration = Duration::from_micros(1);
pub const SECOND: Duration = Duration::from_secs(1);
pub const MINUTE: Duration = Duration::from_secs(60);
pub const HOUR: Duration = Duration::from_secs(3600);
pub const DAY: Duration = Duration::from_secs(86_400);

/// Microseconds since the Unix epoch: RFC 3339 in JSON, a number in a stored row.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, utoipa::ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Timestamp(u64);

impl Timestamp {
    pub const EPOCH: Self = Self(0);
    /// Late in the year 9999, the last that RFC 3339 can write.
    pub const MAX: Self = Self(253_402_207_200_000_000);

    pub fn from_micros(micros: u64) -> Self {
        Self(micros.min(Self::MAX.0))
    }

    pub fn from_secs(seconds: u64) -> Self {
        Self::from_micros(seconds.saturating_mul(1_000_000))
    }

    pub fn micros(self) -> u64 {
        self.0
    }

    pub fn secs(self) -> u64 {
        self.0 / 1_000_000
    }

    /// The time from `earlier` until this, or zero.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }

    /// In either direction, so that nothing stays fresh because a clock has stepped back.
    pub fn apart_from(self, other: Self) -> Duration {
        Duration::from_micros(self.0.abs_diff(other.0))
    }

    /// The start of the period of this length that holds this time.
    pub fn floor(self, period: Duration) -> Self {
        Self(self.0 - self.0 % micros(period))
    }

    /// The UTC month, as `2026-12`.
    pub fn month(self) -> String {
        self.to_string()[.."2026-12".len()].to_owned()
    }

    /// Its month, and then each one before that.
    pub fn months_back(self) -> impl Iterator<Item = String> {
        let month_before = |time: &Self| Some(format!("{}-01T00:00:00Z", time.month()).parse::<Self>().ok()? - INSTANT);
        std::iter::successors(Some(self), month_before).map(Self::month)
    }
}

fn micros(duration: Duration) -> u64 {
    duration.as_micros().try_into().unwrap_or(u64::MAX)
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self::from_micros(self.0.saturating_add(micros(duration)))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(micros(duration)))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Moment::from(*self).fmt(f)
    }
}

impl fmt::Debug for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Timestamp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<Moment>().map(Self::from)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { serializer.serialize_u64(self.0) }
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
        } else {
            u64::deserialize(deserializer).map(Self::from_micros)
        }
    }
}

/// When something happened in the world, which unlike our own times may be before 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, utoipa::ToSchema)]
#[schema(value_type = String, format = DateTime)]
pub struct Moment(i64);

impl Moment {
    /// `None` before the year 0, which RFC 3339 cannot write.
    pub fn new(time: jiff::Timestamp) -> Option<Self> {
        const YEAR_ZERO: i64 = -62_167_219_200_000_000;
        let micros = time.as_microsecond();
        (micros >= YEAR_ZERO).then(|| Self(micros.min(Timestamp::MAX.0 as i64)))
    }

    /// Reads the start of a range: a time, or a plain date as the start of that UTC day.
    pub fn parse_start(text: &str) -> Result<Self, String> {
        Self::parse_with_date(text, "T00:00:00Z")
    }

    /// Reads the end of a range: a time, or a plain date as the end of that UTC day.
    pub fn parse_end(text: &str) -> Result<Self, String> {
        Self::parse_with_date(text, "T23:59:59.999999Z")
    }

    fn parse_with_date(text: &str, time_of_day: &str) -> Result<Self, String> {
        let on_that_day = || [text.trim(), time_of_day].concat().parse().ok();
        // In a query string, the `+` of an offset arrives as a space unless it was escaped.
        let with_its_plus =
            || text.trim().rsplit_once(' ').and_then(|(time, offset)| [time, offset].join("+").parse().ok());
        text.parse()
            .or_else(|why| on_that_day().or_else(with_its_plus).ok_or(format!("{why}, or a date like 2026-03-01")))
    }
}

/// A time before 1970 reads as 1970, which is the same for every bound and expiry.
impl From<Moment> for Timestamp {
    fn from(moment: Moment) -> Self {
        Self::from_micros(moment.0.try_into().unwrap_or(0))
    }
}

impl From<Timestamp> for Moment {
    fn from(time: Timestamp) -> Self {
        Self(time.0 as i64)
    }
}

impl From<Moment> for jiff::Timestamp {
    fn from(moment: Moment) -> Self {
        Self::from_microsecond(moment.0).unwrap_or(Self::MAX)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", jiff::Timestamp::from_microsecond(self.0).map_err(|_| fmt::Error)?)
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = text.trim().parse().ok().and_then(Self::new);
        Ok(time.ok_or("write a time as RFC 3339 with its offset, like 2026-03-01T12:00:00Z")?)
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { serializer.serialize_i64(self.0) }
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_offset_reads_as_utc() {
        let time: Timestamp = " 2026-03-01T01:30:00+02:00 ".parse().unwrap();
        assert_eq!((time.to_string().as_str(), time.month().as_str()), ("2026-02-28T23:30:00Z", "2026-02"));
    }

    #[test]
    fn a_time_without_an_offset_is_refused() {
        assert!("2026-03-01T01:30:00".parse::<Timestamp>().is_err());
    }

    #[test]
    fn a_range_takes_an_offset_whose_plus_became_a_space() {
        assert_eq!(Moment::parse_start("2026-03-01T01:30:00 02:00").unwrap().to_string(), "2026-02-28T23:30:00Z");
        assert!(Moment::parse_start("2026-03-01 02:00").is_err());
    }

    #[test]
    fn a_moment_may_be_older_than_the_epoch() {
        assert_eq!("1934-07-16T00:00:00Z".parse::<Moment>().unwrap().to_string(), "1934-07-16T00:00:00Z");
    }

    #[test]
    fn the_latest_time_can_be_written() {
        assert!((Timestamp::MAX + DAY).to_string().starts_with("9999-"));
    }
}
