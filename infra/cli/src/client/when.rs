//! Times as people type them: RFC 3339, a distance from now, or in a search a date.

use std::str::FromStr;
use std::time::{Duration, SystemTime};

use clap::Args;
use jiff::{Span, SpanRelativeTo};
use watchpost_domain::time::{Moment, Timestamp};

#[derive(Clone, Copy)]
pub enum When {
    At(Timestamp),
    Away(Duration),
}

pub fn now() -> Timestamp {
    Timestamp::EPOCH + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl When {
    pub fn past(self) -> Timestamp {
        match self {
            Self::At(time) => time,
            Self::Away(distance) => now() - distance,
        }
    }

    pub fn future(self) -> Timestamp {
        match self {
            Self::At(time) => time,
            Self::Away(distance) => now() + distance,
        }
    }
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let distance = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok();
        (text.trim().parse().ok().and_then(distance).map(Self::Away))
            .or_else(|| text.parse().ok().map(Self::At))
            .ok_or("give a distance like 30m, 12h or 7d, or a time with its offset like 2026-03-01T12:00:00Z")
    }
}

#[derive(Args)]
pub struct Period {
    /// From a time, the start of a UTC date, or a distance back like 12h
    #[arg(long, value_name = "WHEN", value_parser = search_bound)]
    pub since: Option<String>,
    /// Up to a time, the end of a UTC date, or a distance back
    #[arg(long, value_name = "WHEN", value_parser = search_bound)]
    pub until: Option<String>,
}

/// One end of a search, as the API takes it. A date stays one, since it means a day's start or its end.
pub fn search_bound(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    if text.len() == "2026-03-01".len() && text.parse::<jiff::civil::Date>().is_ok() {
        return Ok(text.to_owned());
    }
    // Unlike our own times, an event's may be before 1970.
    if text.parse::<Moment>().is_ok() {
        return Ok(text.to_owned());
    }
    let forms = "give a date like 2026-03-01, a distance back like 12h or 30d, or a time like 2026-03-01T12:00:00Z";
    text.parse().map(|when: When| when.past().to_string()).map_err(|_| forms)
}
