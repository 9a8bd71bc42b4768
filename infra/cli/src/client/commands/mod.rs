//! One module for each command or group of commands.

pub mod apply;
mod controls;
pub mod deliveries;
pub mod doctor;
pub mod endpoints;
pub mod event_types;
pub mod events;
pub mod health;
pub mod import;
pub mod jobs;
pub mod keys;
pub mod layer;
pub mod listen;
pub mod log;
mod metadata;
pub mod places;
pub mod publish;
mod selectors;
mod sending_again;
pub mod settings;
pub mod source;
mod versions;
pub mod watches;
pub mod watchlists;
pub mod workspaces;

use serde_json::Value;

/// What to do about the API's `subject_incomplete`, in the command line's terms.
const INCOMPLETE_SUBJECT_HINT: &str = "An event that a watch could miss is refused. Load the outlines of its \
    municipalities and parcels with `watchpost places load`, or give its subject the missing field, as with \
    --map parcel_ids=PROPERTY.";

/// Leaves out the fields that no option set, since to the API `null` means "remove".
fn given(mut body: Value) -> Value {
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    body
}

/// A text field of an answer.
fn text<'a>(value: &'a Value, field: &str) -> &'a str {
    value[field].as_str().unwrap_or_default()
}
