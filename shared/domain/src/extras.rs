//! How a stored record gains a field while two releases run side by side.
//!
//! A record's fields are stored by position, and a reader refuses more of them than it knows. So new fields go into one
//! last field, which holds them by name:
//!
//! ```text
//! #[serde(default, skip_serializing_if = "Extras::is_empty")]
//! pub extras: Extras<WatchExtras>,
//! ```
//!
//! A field at its default is left out, and so is the whole of `extras` when all are. A row that uses no new feature
//! therefore keeps the bytes that the release before reads.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

type Fields = BTreeMap<String, rmpv::Value>;

/// `T` is a struct of the added fields, marked `#[serde(default)]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras<T = NoneYet> {
    known: T,
    /// What a newer release wrote. It is written back, so that a rollback loses nothing.
    unknown: Fields,
}

/// For a record that has gained no field so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoneYet {}

impl<T: Eq> Eq for Extras<T> {}

impl<T: Default + PartialEq> Extras<T> {
    pub fn is_empty(&self) -> bool {
        self.unknown.is_empty() && self.known == T::default()
    }
}

impl<T> Deref for Extras<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.known
    }
}

impl<T> DerefMut for Extras<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.known
    }
}

/// Turns a struct into its fields by name, or back.
fn convert<To: DeserializeOwned>(from: &impl Serialize) -> Result<To, Box<dyn std::error::Error>> {
    Ok(rmp_serde::from_slice(&rmp_serde::to_vec_named(from)?)?)
}

impl<T: Default + Serialize> Serialize for Extras<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let defaults: Fields = convert(&T::default()).map_err(ser::Error::custom)?;
        let mut fields: Fields = convert(&self.known).map_err(ser::Error::custom)?;
        fields.retain(|name, value| defaults.get(name) != Some(value));
        fields.extend(self.unknown.clone());
        fields.serialize(serializer)
    }
}

impl<'de, T: Serialize + DeserializeOwned> Deserialize<'de> for Extras<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut unknown = Fields::deserialize(deserializer)?;
        let known: T = convert(&unknown).map_err(de::Error::custom)?;
        let known_fields: Fields = convert(&known).map_err(de::Error::custom)?;
        unknown.retain(|name, _| !known_fields.contains_key(name));
        Ok(Self { known, unknown })
    }
}

#[cfg(test)]
mod tests {
    use bytes::Bytes;

    use super::*;
    use crate::time::Timestamp;

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(bound = "T: Default + PartialEq + Serialize + DeserializeOwned")]
    struct Record<T> {
        count: u32,
        #[serde(default, skip_serializing_if = "Extras::is_empty")]
        extras: Extras<T>,
    }

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    struct Older {
        name: Option<String>,
    }

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    struct Newer {
        expires_at: Option<Timestamp>,
        logo: Bytes,
        name: Option<String>,
    }

    fn stored(value: &impl Serialize) -> Vec<u8> {
        rmp_serde::to_vec(value).unwrap()
    }

    #[test]
    fn a_row_that_uses_no_new_field_keeps_its_bytes() {
        let mut record = Record::<Newer> { count: 7, ..Record::default() };
        assert_eq!(stored(&record), stored(&(7,)));
        assert_eq!(rmp_serde::from_slice::<Record<Newer>>(&stored(&(7,))).unwrap(), record);

        record.extras.name = Some("tea".into());
        assert_eq!(stored(&record), stored(&(7, BTreeMap::from([("name", "tea")]))));
    }

    #[test]
    fn an_older_release_keeps_the_fields_that_it_does_not_know() {
        let mut written = Record::<Newer>::default();
        *written.extras =
            Newer { expires_at: Some(Timestamp::MAX), logo: Bytes::from_static(b"\xff"), name: Some("tea".into()) };

        let oldest: Record<NoneYet> = rmp_serde::from_slice(&stored(&written)).unwrap();
        let mut older: Record<Older> = rmp_serde::from_slice(&stored(&oldest)).unwrap();
        assert_eq!(older.extras.name.take().as_deref(), Some("tea"));

        written.extras.name = None;
        assert_eq!(rmp_serde::from_slice::<Record<Newer>>(&stored(&older)).unwrap(), written);
    }
}
