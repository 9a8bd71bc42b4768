//! Keys, links and sessions: how a request becomes a [`Caller`](crate::Caller).

mod acting;
mod api_keys;
mod authenticate;
mod first_key;
mod links;
mod portal_tokens;
mod sessions;
mod tokens;

pub use self::api_keys::{ApiKeyView, NewOperatorKey, NewWorkspaceKey};
pub(crate) use self::authenticate::CallerCache;
pub use self::links::{NewPortalLink, PortalLink};
pub use self::portal_tokens::{PortalAccess, PortalAccessIn, TokenExpiryIn};
pub use self::sessions::{SESSION_LIFETIME, Session};
pub use self::tokens::new_operator_key;
