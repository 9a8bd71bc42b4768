//! The tokens of Svix's application portal. There may be one for every page view, so ending them all is one write that
//! each use of a token reads.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Capability;
use watchpost_domain::ids::WorkspaceUid;
use watchpost_domain::time::{DAY, Timestamp};

use super::access::TokenHash;
use crate::row::stored;
use crate::{Result, Store, Tx, keys};

pub const LONGEST_TOKEN_LIFETIME: Duration = DAY.saturating_mul(7);

stored!(Endings);

/// What a grant holds if it is such a token's, or that of its link or session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PortalToken {
    pub hash: TokenHash,
    pub issued_at: Timestamp,
    pub session_id: Option<String>,
    pub capabilities: Vec<Capability>,
    pub feature_flags: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Endings(pub Vec<Ending>);

#[derive(Serialize, Deserialize)]
pub struct Ending {
    pub issued_by: Timestamp,
    pub ends_at: Timestamp,
}

pub async fn has_token_ended(store: &Store, workspace: &WorkspaceUid, token: &PortalToken) -> Result<bool> {
    let keys = [None, token.session_id.as_deref()].map(|session| keys::ended_tokens(workspace, session));
    let rows = store.load_many::<Endings>(&keys).await?;
    let mut endings = rows.iter().flatten().flat_map(|row| &row.0);
    Ok(endings.any(|ending| token.issued_at <= ending.issued_by && ending.ends_at <= store.now()))
}

/// Ends the tokens that have been issued so far, or only those of one session id.
pub async fn end_tokens(
    store: &Store,
    tx: &mut Tx,
    workspace: &WorkspaceUid,
    session: Option<&str>,
    after: Duration,
) -> Result<()> {
    let key = keys::ended_tokens(workspace, session);
    let (endings, seen) = store.load_for_write::<Endings>(&key).await?;
    let Endings(mut endings) = endings.unwrap_or_default();
    let now = store.now();
    let ends_at = now + after;
    // The new one covers those that end later, and of those in force the last covers the rest.
    endings.retain(|ending| ending.ends_at < ends_at);
    let in_force = endings.iter().filter(|ending| ending.ends_at <= now).count();
    endings.drain(..in_force.saturating_sub(1));
    endings.push(Ending { issued_by: now, ends_at });
    tx.put_at(key, &Endings(endings), seen, Some(now + LONGEST_TOKEN_LIFETIME));
    Ok(())
}
