//! One module for each command or group of commands.

pub mod apply;
mod controls;
pub mod deliveries;
pub mod doctor;
pub mod endpoints;
pub mod jobs;
pub mod keys;
pub mod listen;
pub mod publish;
pub mod settings;
pub mod source;
pub mod watches;
pub mod workspaces;

use serde_json::Value;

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
