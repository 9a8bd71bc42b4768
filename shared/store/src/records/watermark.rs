//! How far repair has checked the events.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::time::Timestamp;

use crate::ports::Key;
use crate::row::private::Marked;
use crate::row::{decode_with_trailer, encode_with_trailer};
use crate::{Result, Row, keys};

#[derive(Default, Serialize, Deserialize)]
pub struct Watermark {
    /// The events up to this key have been checked.
    pub event: String,
    pub last_run: Timestamp,
    /// As it was read. The first release drops the trailer that all later ones write, so this tells of a rollback.
    #[serde(skip)]
    pub is_from_first_release: bool,
}

impl Marked for Watermark {
    fn to_body(&self) -> Bytes {
        encode_with_trailer(self, Some(true))
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let (watermark, trailer) = decode_with_trailer::<_, bool>(body)?;
        Ok(Self { is_from_first_release: trailer.is_none(), ..watermark })
    }
}

impl Row for Watermark {
    fn key(&self) -> Key {
        keys::watermark()
    }
}
