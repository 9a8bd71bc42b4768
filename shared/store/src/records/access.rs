//! API keys, sign-in links and sessions. A token itself is never stored, only its hash.

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{KeyId, Tenant};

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
    pub extras: Extras,
}

/// Stored under the hash of its token.
#[derive(Debug, Serialize, Deserialize)]
pub enum Credential {
    Key(Grant),
    /// Kept, so that the first operator key is not enrolled again from its secret.
    Revoked,
    Link(Grant),
    /// `key` is the hash of the key that signed in, if one did.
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
    tx.put_at(keys::credential(&key.hash), &Credential::Key(key.grant.clone()), Seen::ABSENT, None);
    tx.put(key, Seen::ABSENT);
}

pub fn revoke_api_key(tx: &mut Tx, key: &Stored<ApiKey>) {
    tx.delete(key.key(), key.seen);
    tx.put_at(keys::credential(&key.hash), &Credential::Revoked, Seen::ANYTHING, None);
}
