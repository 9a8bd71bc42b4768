//! Polish municipality (TERYT) codes and parcel ids.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::Invalid;
use crate::text::quoted;

const LOST_ZERO: &str = "a spreadsheet may have dropped its leading zero, as in 602062 for \"0602062\"";
/// The numbers of a province's counties, with room for new ones.
const LAND_COUNTIES: RangeInclusive<u32> = 1..=45;
const CITY_COUNTIES: RangeInclusive<u32> = 61..=85;

/// A code as a request gave it. Any JSON is taken, so that a number can be refused with a hint.
#[derive(Clone, Debug)]
pub struct GminaInput(Option<String>);

impl<'de> Deserialize<'de> for GminaInput {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(|json| Self(serde_json::from_str(json.get()).ok()))
    }
}

impl<T: Into<String>> From<T> for GminaInput {
    fn from(text: T) -> Self {
        Self(Some(text.into()))
    }
}

impl GminaInput {
    pub(super) fn text(&self) -> Result<&str, Invalid> {
        self.0.as_deref().ok_or_else(|| Invalid::request(format!("send the code as a string; {LOST_ZERO}")))
    }
}

/// `WWPPGG` and, if it was given, the kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gmina {
    code: u32,
    kind: Option<u8>,
}

impl Gmina {
    /// Reads a new code.
    pub fn from_json(input: &GminaInput) -> Result<Self, Invalid> {
        Self::parse(input.text()?)?.check()
    }

    /// Stored subjects are read with this too, so it must go on taking all that it ever took. Further refusals belong
    /// in `check`.
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        let refuse = |why: &str| Err(Invalid::request(format!("{} {why}", quoted(text))));
        let digits = match text.split_once('_') {
            Some((code, kind)) if code.len() == 6 && kind.len() == 1 => [code, kind].concat(),
            _ => text.to_owned(),
        };
        if !(6..=7).contains(&digits.len()) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return refuse(&format!("is not a municipality code of six or seven digits; {LOST_ZERO}"));
        }
        let code = digits.bytes().take(6).fold(0, |code, digit| code * 10 + u32::from(digit - b'0'));
        let province = code / 10_000;
        let kind = digits.as_bytes().get(6).map(|digit| digit - b'0');
        if province % 2 == 1 || !(2..=32).contains(&province) {
            return refuse(&format!("does not start with a province, an even number from 02 to 32; {LOST_ZERO}"));
        }
        if code % 100 == 0 || code / 100 % 100 == 0 {
            return refuse("has 00 for its county or municipality, so it names no municipality");
        }
        if matches!(kind, Some(0 | 6 | 7)) {
            return refuse("ends in an unknown kind; the seventh digit is 1 to 5, 8 or 9, or can be left out");
        }
        Ok(Self { code, kind })
    }

    /// Refuses a well-formed code that would not match the place that its sender meant.
    fn check(self) -> Result<Self, Invalid> {
        let refuse = |why: &str| Err(Invalid::request(format!("\"{self}\" {why}")));
        if self.may_have_lost_a_zero() {
            return refuse(&format!(
                "is ambiguous: a spreadsheet may have dropped the leading zero of \"0{self}\"; give all seven digits"
            ));
        }
        let is_in_a_city = CITY_COUNTIES.contains(&self.county());
        if !is_in_a_city && !LAND_COUNTIES.contains(&self.county()) {
            return refuse("names no county in its third and fourth digits; give the municipality's TERYT (TERC) code");
        }
        let is_a_district = is_in_a_city && self.code % 100 != 1;
        match self.kind {
            Some(8 | 9) if !is_in_a_city => {
                refuse("ends in 8 or 9, like a district, but is in no city; check the code")
            }
            Some(..8) if is_a_district => refuse("is a district of a city, so its seventh digit is 8 or 9"),
            _ => Ok(self),
        }
    }

    /// Only Lower Silesia's codes, `02…`, still start with a province without their zero.
    fn may_have_lost_a_zero(self) -> bool {
        let is_in_lower_silesia = |longer: Self| matches!(longer.code / 100, 201..=226 | 261..=265);
        self.kind.is_none() && Self::parse(&format!("0{self}")).is_ok_and(is_in_lower_silesia)
    }

    fn county(self) -> u32 {
        self.code / 100 % 100
    }

    /// The first six digits, which stay the same over the years.
    pub fn code(self) -> u32 {
        self.code
    }

    /// For a district, the code of its city. Counties from 61 on are cities, so there the kind may be left out.
    pub fn city(self) -> Option<u32> {
        let district = self.kind.map_or(self.county() >= 61, |kind| kind >= 8);
        Some(self.code / 100 * 100 + 1).filter(|city| district && *city != self.code)
    }

    /// 4 for the town of a municipality that has one, and 5 for its rural part.
    pub fn part(self) -> Option<u8> {
        self.kind.filter(|kind| matches!(kind, 4 | 5))
    }

    /// The kind does not count, except that a town is not the rural part around it.
    pub fn is_same_as(self, other: Self) -> bool {
        self.code == other.code && self.part().zip(other.part()).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// Whether `place` is this municipality or one of its districts.
    pub fn holds(self, place: Self) -> bool {
        self.is_same_as(place) || place.city() == Some(self.code)
    }
}

impl fmt::Display for Gmina {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:06}", self.code)?;
        self.kind.map_or(Ok(()), |kind| write!(f, "{kind}"))
    }
}

/// `WWPPGG_R.XXXX.[AR_n.]number`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Parcel {
    id: String,
    gmina: Gmina,
}

impl Parcel {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let id = text.trim().to_ascii_uppercase();
        let malformed = || {
            let example = "like 146510_8.0502.1/3 or 066301_1.0021.AR_10.5/1";
            Invalid::request(format!("{} is not a whole parcel id, {example}", quoted(text)))
        };
        let (gmina, rest) = id.split_once('.').filter(|(gmina, _)| gmina.contains('_')).ok_or_else(malformed)?;
        let (precinct, rest) = rest.split_once('.').ok_or_else(malformed)?;
        let (sheet, number) = match rest.strip_prefix("AR_") {
            Some(rest) => rest.split_once('.').ok_or_else(malformed)?,
            None => ("1", rest),
        };
        let plain = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./-_".contains(&byte));
        let well_formed = id.len() <= 64
            && gmina.trim() == gmina
            && precinct.len() == 4
            && precinct.bytes().all(|byte| byte.is_ascii_digit())
            && !sheet.is_empty()
            && plain(rest)
            && number.bytes().any(|byte| byte.is_ascii_digit())
            && number.ends_with(|last: char| last.is_ascii_alphanumeric());
        if !well_formed {
            return Err(malformed());
        }
        Ok(Self { gmina: Gmina::parse(gmina)?, id })
    }

    pub fn as_str(&self) -> &str {
        &self.id
    }

    pub fn gmina(&self) -> Gmina {
        self.gmina
    }

    /// Its precinct, its map sheet if it names one, and its number.
    fn fields(&self) -> (&str, Option<&str>, &str) {
        let (_, rest) = self.id.split_once('.').unwrap_or_default();
        let (precinct, rest) = rest.split_once('.').unwrap_or_default();
        match rest.strip_prefix("AR_").and_then(|rest| rest.split_once('.')) {
            Some((sheet, number)) => (precinct, Some(sheet.trim_start_matches('0')), number),
            None => (precinct, None, rest),
        }
    }

    pub fn sheet(&self) -> Option<&str> {
        self.fields().1
    }

    /// The one id that all spellings of it share: with no sheet, and with the kind 2, which most parcels have anyway.
    pub fn common_id(&self) -> String {
        let (precinct, _, number) = self.fields();
        format!("{:06}_2.{precinct}.{number}", self.gmina.code)
    }

    /// The part of a common id that a division keeps: the halves of 801 are numbered 801/1 and 801/2, and those of
    /// 801/1 perhaps 801/3 and 801/4.
    pub fn family_of(common_id: &str) -> &str {
        common_id.split('/').next().unwrap_or_default()
    }

    /// An id with no sheet means that parcel on any sheet.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let (precinct, sheet, number) = self.fields();
        let (other_precinct, other_sheet, other_number) = other.fields();
        self.gmina.is_same_as(other.gmina)
            && (precinct, number) == (other_precinct, other_number)
            && sheet.zip(other_sheet).is_none_or(|(ours, theirs)| ours == theirs)
    }
}

/// What can have an outline.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    Parcel(Parcel),
    Gmina(Gmina),
}

impl Place {
    /// From the two fields of a request, of which one must be given.
    pub fn from_json(parcel_id: Option<&str>, gmina_teryt: Option<&GminaInput>) -> Result<Self, Invalid> {
        match (parcel_id, gmina_teryt) {
            (Some(id), None) => Parcel::parse(id).map(Self::Parcel).map_err(|invalid| invalid.at("parcel_id")),
            (None, Some(code)) => Gmina::from_json(code).map(Self::Gmina).map_err(|invalid| invalid.at("gmina_teryt")),
            _ => Err(Invalid::request("give exactly one of parcel_id and gmina_teryt")),
        }
    }

    /// The one that it is, or lies in.
    pub fn gmina(&self) -> Gmina {
        match self {
            Self::Parcel(parcel) => parcel.gmina,
            Self::Gmina(gmina) => *gmina,
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Parcel(ours), Self::Parcel(theirs)) => ours.is_same_as(theirs),
            (Self::Gmina(ours), Self::Gmina(theirs)) => ours.is_same_as(*theirs),
            _ => false,
        }
    }

    /// Whether a new outline of it takes the place of the other's. Each sheet's parcel has its own, and so have a
    /// municipality, its town and its rural part.
    pub fn replaces(&self, other: &Self) -> bool {
        self.is_same_as(other)
            && match (self, other) {
                (Self::Parcel(ours), Self::Parcel(theirs)) => ours.sheet() == theirs.sheet(),
                _ => self.gmina().part() == other.gmina().part(),
            }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parcel(parcel) => f.write_str(&parcel.id),
            Self::Gmina(gmina) => gmina.fmt(f),
        }
    }
}
