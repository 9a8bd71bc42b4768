//! Scopes: what a key may do.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::ids::EndpointKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub enum Scope {
    #[serde(rename = "admin")]
    Admin,
    #[serde(rename = "publish")]
    Publish,
    #[serde(rename = "webhooks:read")]
    WebhooksRead,
    #[serde(rename = "webhooks:write")]
    WebhooksWrite,
    #[serde(rename = "watches:read")]
    WatchesRead,
    #[serde(rename = "watches:write")]
    WatchesWrite,
    #[serde(rename = "watchlists:read")]
    WatchlistsRead,
    #[serde(rename = "watchlists:write")]
    WatchlistsWrite,
    #[serde(rename = "events:read")]
    EventsRead,
    #[serde(rename = "read")]
    Read,
}

impl Scope {
    pub const OPERATOR: [Self; 3] = [Self::Admin, Self::Publish, Self::Read];
    pub const WORKSPACE: [Self; 7] = [
        Self::WebhooksRead,
        Self::WebhooksWrite,
        Self::WatchesRead,
        Self::WatchesWrite,
        Self::WatchlistsRead,
        Self::WatchlistsWrite,
        Self::EventsRead,
    ];
    pub const WORKSPACE_READING: [Self; 4] =
        [Self::WebhooksRead, Self::WatchesRead, Self::WatchlistsRead, Self::EventsRead];

    pub fn covers(self, needed: Self) -> bool {
        self == needed
            || matches!(
                (self, needed),
                (Self::Admin, Self::Publish | Self::Read)
                    | (Self::WebhooksWrite, Self::WebhooksRead)
                    | (Self::WatchesWrite, Self::WatchesRead)
                    | (Self::WatchlistsWrite, Self::WatchlistsRead)
            )
    }

    pub fn to_read(kind: EndpointKind) -> Self {
        match kind {
            EndpointKind::Subscription => Self::WebhooksRead,
            EndpointKind::Watch => Self::WatchesRead,
        }
    }

    pub fn to_write(kind: EndpointKind) -> Self {
        match kind {
            EndpointKind::Subscription => Self::WebhooksWrite,
            EndpointKind::Watch => Self::WatchesWrite,
        }
    }
}

crate::json::display_as_serialized!(Scope);

/// What a token of Svix's application portal may do, within its scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum Capability {
    ViewBase,
    ViewEndpointSecret,
    ManageEndpointSecret,
    /// It is taken, and allows nothing: there are no transformations.
    ManageTransformations,
    CreateAttempts,
    ManageEndpoint,
}

crate::json::display_as_serialized!(Capability);

impl Capability {
    pub const WRITING: [Self; 3] = [Self::ManageEndpointSecret, Self::CreateAttempts, Self::ManageEndpoint];
}
