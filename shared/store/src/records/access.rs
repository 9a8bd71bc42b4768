//! API keys, sign-in links and sessions. A token itself is never stored, only its hash.

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{KeyId, Tenant, WorkspaceUid};
use watchpost_domain::portal::Visitor;
use watchpost_domain::time::Timestamp;

use super::portal_token::PortalToken;
use crate::ports::Key;
use crate::row::stored;
use crate::{Result, Row, Seen, Store, Stored, Tx, keys};

stored!(Credential, ApiKey);

pub type TokenHash = [u8; 32];

/// What a key, a link or a session may do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grant {
    /// What the audit log calls its holder.
    pub actor: String,
    pub scopes: Vec<Scope>,
    /// `None` for the operator.
    pub tenant: Option<Tenant>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<GrantExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GrantExtras {
    /// What its maker calls the key.
    pub name: Option<String>,
    pub expires_at: Option<Timestamp>,
    /// Set if the operator holds it: the id of the workspace that it acts for.
    pub acting_for: Option<String>,
    pub portal_token: Option<PortalToken>,
    /// Of a link or a session of the dashboard.
    pub visitor: Option<Box<Visitor>>,
}

impl Grant {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.extras.expires_at.is_some_and(|expiry| expiry <= now)
    }
}

/// Stored under the hash of its token.
#[derive(Debug, Serialize, Deserialize)]
pub enum Credential {
    Key(Grant),
    /// Kept, so that the first operator key is not enrolled again from its secret.
    Revoked,
    Link(Grant),
    /// `key` is the hash of what signed in, unless that was a link: a key, or a session of the console.
    Session {
        grant: Grant,
        key: Option<TokenHash>,
    },
}

/// A key's row in its owner's list.
#[derive(Serialize, Deserialize)]
pub struct ApiKey {
    pub id: KeyId,
    pub hash: TokenHash,
    pub grant: Grant,
}

impl Row for ApiKey {
    fn key(&self) -> Key {
        Key::new(keys::api_keys(self.grant.tenant.as_ref().map(|tenant| &tenant.workspace)), self.id.as_str())
    }
}

pub async fn load_credential(store: &Store, hash: &TokenHash) -> Result<Option<Credential>> {
    Ok(store.load(&keys::credential(hash)).await?.map(|stored| stored.row))
}

pub fn add_api_key(tx: &mut Tx, key: &ApiKey) {
    // The row itself expires, which a release that knows nothing of a key's expiry also heeds.
    let expires_at = key.grant.extras.expires_at;
    tx.put_at(keys::credential(&key.hash), &Credential::Key(key.grant.clone()), Seen::ABSENT, expires_at);
    tx.put(key, Seen::ABSENT);
}

pub fn revoke_api_key(tx: &mut Tx, key: &Stored<ApiKey>) {
    tx.delete(key.key(), key.seen);
    tx.put_at(keys::credential(&key.hash), &Credential::Revoked, Seen::ANYTHING, None);
}

pub async fn sign_in_generation(store: &Store, workspace: &WorkspaceUid) -> Result<u64> {
    Ok(store.load(&keys::sign_in_generation(workspace)).await?.map_or(0, |stored| stored.row))
}

/// Ends every link and session that the workspace has, with one write.
pub async fn next_sign_in_generation(store: &Store, tx: &mut Tx, workspace: &WorkspaceUid) -> Result<()> {
    let key = keys::sign_in_generation(workspace);
    let (generation, seen) = store.load_for_write::<u64>(&key).await?;
    tx.put_at(key, &(generation.unwrap_or(0) + 1), seen, None);
    Ok(())
}
