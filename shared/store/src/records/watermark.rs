//! How far repair has checked the events, and what it has counted on the way.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::time::Timestamp;

use super::traffic::Traffic;
use crate::ports::Key;
use crate::row::private::Marked;
use crate::row::{decode_with_trailers, encode_with_trailers};
use crate::{Result, Row, encode, keys};

#[derive(Default, Serialize, Deserialize)]
pub struct Watermark {
    /// The events up to this key have been checked.
    pub event: String,
    pub last_run: Timestamp,
    /// It shares the watermark's conditional write, so no event is counted twice or left out.
    #[serde(skip)]
    pub traffic: Traffic,
    /// As it was read. Earlier releases drop the traffic, so this tells of an upgrade, or of a rollback.
    #[serde(skip)]
    pub is_from_earlier_release: bool,
}

impl Marked for Watermark {
    /// A release that misses the first trailer takes the row for one of 0.1.0.
    fn to_body(&self) -> Bytes {
        encode_with_trailers(self, &[Some(encode(&true)), Some(encode(&self.traffic))])
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let (watermark, mut trailers) = decode_with_trailers::<Self>(body)?;
        trailers.read::<bool>();
        let traffic = trailers.read::<Traffic>();
        let is_from_earlier_release = traffic.is_none();
        let traffic = traffic.unwrap_or_else(|| Traffic::starting_at(watermark.last_run));
        Ok(Self { traffic, is_from_earlier_release, ..watermark })
    }
}

impl Row for Watermark {
    fn key(&self) -> Key {
        keys::watermark()
    }
}
