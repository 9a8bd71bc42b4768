//! JSON's values and what a filter can do with them. Each operation pays for the size of what it touches.

use std::cmp::Ordering;
use std::sync::Arc;

use super::budget::{BYTES_COMPARED_PER_STEP, BYTES_SCANNED_PER_STEP, Budget, Stop};
use super::number::{Arithmetic, Number};

/// A clone shares its contents.
#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(Number),
    Text(Arc<str>),
    List(Arc<[Value]>),
    /// Sorted by key, with no key twice.
    Map(Arc<[Entry]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Value,
    pub value: Value,
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    pub fn as_text(&self) -> Result<&str, Stop> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Stop::NoValue) }
    }

    pub fn as_number(&self) -> Result<&Number, Stop> {
        if let Self::Number(number) = self { Ok(number) } else { Err(Stop::NoValue) }
    }

    /// Only two numbers, two strings or two booleans have an order.
    pub fn compare(&self, other: &Self, budget: &mut Budget) -> Result<Ordering, Stop> {
        budget.spend(1)?;
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => Ok(left.cmp(right)),
            (Self::Number(left), Self::Number(right)) => left.compare(right, budget),
            (Self::Text(left), Self::Text(right)) => {
                budget.spend(left.len().min(right.len()) / BYTES_COMPARED_PER_STEP)?;
                Ok(left.cmp(right))
            }
            _ => Err(Stop::NoValue),
        }
    }

    /// Values of different types are unequal.
    pub fn equals(&self, other: &Self, budget: &mut Budget) -> Result<bool, Stop> {
        match (self, other) {
            (Self::Null, Self::Null) => budget.spend(1).map(|()| true),
            (Self::List(left), Self::List(right)) if left.len() == right.len() => {
                all_equal(left.iter().zip(right.iter()), budget)
            }
            (Self::Map(left), Self::Map(right)) if left.len() == right.len() => {
                let entries = left.iter().zip(right.iter());
                all_equal(
                    entries.flat_map(|(left, right)| [(&left.key, &right.key), (&left.value, &right.value)]),
                    budget,
                )
            }
            _ => match self.compare(other, budget) {
                Err(Stop::NoValue) => Ok(false),
                order => order.map(Ordering::is_eq),
            },
        }
    }

    /// An element of a list, or a field of a map.
    pub fn get(&self, key: &Self, budget: &mut Budget) -> Result<Self, Stop> {
        let found = match self {
            Self::List(elements) => elements.get(key.as_number()?.as_index(budget)?),
            Self::Map(entries) => match find(entries, key, budget)? {
                Place::At(position) => Some(&entries[position].value),
                Place::Before(_) => None,
            },
            _ => None,
        };
        found.cloned().ok_or(Stop::NoValue)
    }

    /// Whether a list has this element, or a map this key.
    pub fn holds(&self, member: &Self, budget: &mut Budget) -> Result<bool, Stop> {
        match self {
            Self::List(elements) => {
                for element in elements.iter() {
                    if element.equals(member, budget)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Self::Map(entries) => {
                Ok(member.key_rank().is_ok() && matches!(find(entries, member, budget)?, Place::At(_)))
            }
            _ => Err(Stop::NoValue),
        }
    }

    /// A substring of a string, and otherwise the same as `in`.
    pub fn contains(&self, part: &Self, budget: &mut Budget) -> Result<bool, Stop> {
        let Self::Text(text) = self else { return self.holds(part, budget) };
        let part = part.as_text()?;
        budget.spend(2 + text.len() / BYTES_SCANNED_PER_STEP + part.len() / 4)?;
        Ok(memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some())
    }

    pub fn size(&self, budget: &mut Budget) -> Result<usize, Stop> {
        match self {
            Self::Text(text) => budget.spend(text.len() / BYTES_COMPARED_PER_STEP).map(|()| text.chars().count()),
            Self::List(elements) => Ok(elements.len()),
            Self::Map(entries) => Ok(entries.len()),
            _ => Err(Stop::NoValue),
        }
    }

    /// `+` also joins two strings or two lists.
    pub fn apply(&self, operation: Arithmetic, other: &Self, budget: &mut Budget) -> Result<Self, Stop> {
        budget.spend(2)?;
        match (self, operation, other) {
            (Self::Number(left), _, Self::Number(right)) => left.apply(operation, right, budget).map(Self::Number),
            (Self::Text(left), Arithmetic::Add, Self::Text(right)) => {
                budget.spend((left.len() + right.len()) / BYTES_SCANNED_PER_STEP)?;
                Ok(Self::Text([&**left, &**right].concat().into()))
            }
            (Self::List(left), Arithmetic::Add, Self::List(right)) => {
                budget.spend(2 * (left.len() + right.len()))?;
                Ok(Self::List(left.iter().chain(right.iter()).cloned().collect()))
            }
            _ => Err(Stop::NoValue),
        }
    }

    /// A number, or a string that spells one.
    pub fn to_number(&self, budget: &mut Budget) -> Result<Number, Stop> {
        let Self::Text(text) = self else { return self.as_number().cloned() };
        budget.spend(2 + text.len() / 4)?;
        Number::parse(text.trim()).ok_or(Stop::NoValue)
    }

    pub fn to_text(&self, budget: &mut Budget) -> Result<Self, Stop> {
        match self {
            Self::Text(_) => Ok(self.clone()),
            Self::Bool(value) => Ok(Self::Text(value.to_string().into())),
            Self::Number(number) => Ok(Self::Text(number.to_text(budget)?.into())),
            _ => Err(Stop::NoValue),
        }
    }

    /// Where its type comes among a map's keys. A filter's own maps can have keys that are not strings.
    fn key_rank(&self) -> Result<u8, Stop> {
        match self {
            Self::Bool(_) => Ok(0),
            Self::Number(_) => Ok(1),
            Self::Text(_) => Ok(2),
            _ => Err(Stop::NoValue),
        }
    }
}

fn all_equal<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>, budget: &mut Budget) -> Result<bool, Stop> {
    budget.spend(1)?;
    for (left, right) in pairs {
        if !left.equals(right, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

enum Place {
    At(usize),
    Before(usize),
}

/// A binary search that can run out of budget.
fn find(entries: &[Entry], key: &Value, budget: &mut Budget) -> Result<Place, Stop> {
    let rank = key.key_rank()?;
    let mut range = 0..entries.len();
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        let order = match entries[middle].key.key_rank()?.cmp(&rank) {
            Ordering::Equal => entries[middle].key.compare(key, budget)?,
            order => order,
        };
        match order {
            Ordering::Less => range.start = middle + 1,
            Ordering::Greater => range.end = middle,
            Ordering::Equal => return Ok(Place::At(middle)),
        }
    }
    Ok(Place::Before(range.start))
}

/// Adds an entry to a map that is being built. Of two with the same key, the later stays.
pub fn insert(entries: &mut Vec<Entry>, entry: Entry, budget: &mut Budget) -> Result<(), Stop> {
    budget.spend(2)?;
    match find(entries, &entry.key, budget)? {
        Place::At(position) => entries[position] = entry,
        Place::Before(position) => entries.insert(position, entry),
    }
    Ok(())
}
