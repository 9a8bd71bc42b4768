//! The answer for one entry of a batch.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Has either `id` or `error`.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct BatchEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Present if `id` is an earlier one's: an event with this `dedupe_key`, or a watchlist like this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate: Option<Duplicate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<EntryError>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Duplicate {
    /// How long ago the earlier one was accepted. It tells whether that was by your own try whose answer was lost.
    pub age_ms: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EntryError {
    pub code: String,
    pub detail: String,
}

impl BatchEntry {
    pub(crate) fn accepted(id: impl ToString) -> Self {
        Self { id: Some(id.to_string()), duplicate: None, error: None }
    }

    pub(crate) fn duplicate(id: impl ToString, age: Duration) -> Self {
        Self { duplicate: Some(Duplicate { age_ms: age.as_millis() as u64 }), ..Self::accepted(id) }
    }

    pub(crate) fn failed(code: &str, detail: impl ToString) -> Self {
        let error = EntryError { code: code.to_owned(), detail: detail.to_string() };
        Self { id: None, duplicate: None, error: Some(error) }
    }
}
