//! Times as people type them: RFC 3339, or a distance from now.

use std::str::FromStr;
use std::time::{Duration, SystemTime};

use watchpost_domain::time::{DAY, HOUR, MINUTE, SECOND, Timestamp};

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
        let away = |(letter, unit): (char, Duration)| {
            Some(Self::Away(unit * text.trim().strip_suffix(letter)?.trim().parse::<u32>().ok()?))
        };
        let away = [('s', SECOND), ('m', MINUTE), ('h', HOUR), ('d', DAY)].into_iter().find_map(away);
        away.or_else(|| text.parse().ok().map(Self::At))
            .ok_or("give a distance like 30m, 12h or 7d, or a time with its offset like 2026-03-01T12:00:00Z")
    }
}
