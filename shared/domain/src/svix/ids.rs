//! Our ids in Svix's spelling, which is a prefix and a KSUID in 27 base62 digits.
//!
//! Both hold a time and random bits, so one is worked out from the other and nothing is stored to connect them. The
//! KSUID's 160 bits are the seconds (32), the 4 ms step within the second (8) as Svix has them, the microseconds within
//! that step (12), our random bits (60), and a number (48) that only an attempt uses.

use std::fmt;

use crate::attempt::Attempt;
use crate::delivery::Delivery;
use crate::ids::{EndpointId, EventId, JobId, WorkspaceUid};
use crate::time::Timestamp;

pub const ATTEMPT_PREFIX: &str = "atmpt_";

const DIGITS: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const LENGTH: usize = 27;
const KSUID_EPOCH: u64 = 1_400_000_000;
const MICROS_PER_STEP: u64 = 4000;

/// Without its prefix. Ids sort as their texts do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SvixId {
    pub time: Timestamp,
    pub random: u64,
    pub number: u64,
}

impl SvixId {
    pub fn first_at(time: Timestamp) -> Self {
        Self { time, random: 0, number: 0 }
    }

    pub fn last_at(time: Timestamp) -> Self {
        Self { time, random: (1 << 60) - 1, number: (1 << 48) - 1 }
    }

    /// Its time is where a list finds it: its own if it has a line in the log, and otherwise its delivery's.
    pub fn of_attempt(delivery: &Delivery, number: u32, attempt: &Attempt) -> Self {
        let time = if delivery.is_logged(number, attempt) { attempt.started_at } else { delivery.id.created_at() };
        Self { time, random: delivery.id.random(), number: number.into() }
    }

    /// It also reads the ids that Svix made, with their time to within a few milliseconds.
    pub fn parse(prefix: &str, text: &str) -> Option<Self> {
        let digits = text.strip_prefix(prefix).filter(|digits| digits.len() == LENGTH)?;
        let mut words = [0_u32; 5];
        for digit in digits.bytes() {
            let mut carry = DIGITS.iter().position(|known| *known == digit)? as u64;
            for word in words.iter_mut().rev() {
                carry += u64::from(*word) * 62;
                *word = carry as u32;
                carry >>= 32;
            }
            if carry > 0 {
                return None;
            }
        }
        let rest = words[1..].iter().fold(0, |bits, word| bits << 32 | u128::from(*word));
        let field = |shift: u32, width: u32| (rest >> shift) as u64 & ((1 << width) - 1);
        let micros = (u64::from(words[0]) + KSUID_EPOCH) * 1_000_000 + field(120, 8) * MICROS_PER_STEP + field(108, 12);
        Some(Self { time: Timestamp::from_micros(micros), random: field(48, 60), number: field(0, 48) })
    }

    pub fn with_prefix(self, prefix: &str) -> String {
        format!("{prefix}{self}")
    }
}

impl fmt::Display for SvixId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = u32::try_from(self.time.secs().saturating_sub(KSUID_EPOCH)).unwrap_or(u32::MAX);
        let micros = self.time.micros() % 1_000_000;
        let rest = u128::from(micros / MICROS_PER_STEP) << 120
            | u128::from(micros % MICROS_PER_STEP) << 108
            | u128::from(self.random) << 48
            | u128::from(self.number);
        let mut words = [seconds, (rest >> 96) as u32, (rest >> 64) as u32, (rest >> 32) as u32, rest as u32];
        let mut digits = [0; LENGTH];
        for digit in digits.iter_mut().rev() {
            let mut remainder = 0;
            for word in &mut words {
                let dividend = remainder << 32 | u64::from(*word);
                *word = (dividend / 62) as u32;
                remainder = dividend % 62;
            }
            *digit = DIGITS[remainder as usize];
        }
        f.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
    }
}

pub trait HasSvixId: Sized {
    const SVIX_PREFIX: &str;

    fn to_svix(&self) -> SvixId;

    fn of_svix(id: SvixId) -> Self;

    fn svix_id(&self) -> String {
        self.to_svix().with_prefix(Self::SVIX_PREFIX)
    }

    /// `None` unless [`Self::svix_id`] gives this text.
    fn from_svix_id(text: &str) -> Option<Self> {
        let id = Self::of_svix(SvixId::parse(Self::SVIX_PREFIX, text)?);
        (id.svix_id() == text).then_some(id)
    }
}

macro_rules! has_svix_id {
    ($($name:ident: $prefix:literal),+) => {$(
        impl HasSvixId for $name {
            const SVIX_PREFIX: &str = $prefix;

            fn to_svix(&self) -> SvixId {
                SvixId { time: self.created_at(), random: self.random(), number: 0 }
            }

            fn of_svix(id: SvixId) -> Self {
                Self::new(id.time, id.random)
            }
        }
    )+};
}

has_svix_id!(WorkspaceUid: "app_", EndpointId: "ep_", EventId: "msg_", JobId: "qtask_");

#[cfg(test)]
mod tests {
    use super::*;

    /// Times and random numbers that are spread over all their bits.
    fn pairs() -> impl Iterator<Item = (u64, u64)> {
        (1..2000_u64).map(|n| {
            let bits = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (1_700_000_000_000_000 + (bits >> (14 + n % 50)), bits.rotate_left(17))
        })
    }

    #[test]
    fn an_id_comes_back_from_its_svix_spelling_and_sorts_the_same() {
        let mut ids: Vec<_> =
            pairs().map(|(time, random)| EventId::new(Timestamp::from_micros(time), random)).collect();
        ids.sort();
        let spelt: Vec<_> = ids.iter().map(EventId::svix_id).collect();
        assert!(spelt.is_sorted() && spelt.iter().all(|text| text.len() == 31));
        assert_eq!(Vec::from_iter(spelt.iter().filter_map(|text| EventId::from_svix_id(text))), ids);
    }

    #[test]
    fn an_id_that_svix_made_tells_its_time_and_is_none_of_ours() {
        // The KSUID specification's example, made at this second.
        let made = "msg_0ujtsYcgvSTl8PAuAdqWYSMnLOv";
        assert_eq!(SvixId::parse("msg_", made).unwrap().time.secs(), 1_507_608_047);
        assert_eq!(EventId::from_svix_id(made), None);
        assert_eq!(SvixId::parse("msg_", &format!("msg_{}", "z".repeat(27))), None);
    }
}
