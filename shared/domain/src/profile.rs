//! Whose rules an endpoint follows. It is chosen when the endpoint is made, and never changes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    #[default]
    Native,
    /// Its receiver gets what Svix would send, when Svix would send it.
    Svix,
}

crate::json::display_as_serialized!(Profile);
