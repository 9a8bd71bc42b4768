//! How far repair has checked the events.

use serde::{Deserialize, Serialize};
use watchpost_domain::time::Timestamp;

use crate::ports::Key;
use crate::row::stored;
use crate::{Row, keys};

stored!(Watermark);

#[derive(Default, Serialize, Deserialize)]
pub struct Watermark {
    /// The events up to this key have been checked.
    pub event: String,
    pub last_run: Timestamp,
}

impl Row for Watermark {
    fn key(&self) -> Key {
        keys::watermark()
    }
}
