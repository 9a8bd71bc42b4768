//! From an API key to its caller.

use watchpost_domain::access::Scope;
use watchpost_domain::ids::KeyId;
use watchpost_domain::time::SECOND;
use watchpost_store::Store;
use watchpost_store::cache::Expiring;
use watchpost_store::records::access::{ApiKey, Credential, Grant, TokenHash, add_api_key, load_credential};
use watchpost_store::records::portal_token::has_token_ended;
use watchpost_store::records::workspace::workspace_exists;
use watchpost_store::tasks::rare;

use super::tokens::{OPERATOR_PREFIX, grant, hash};
use crate::workspaces::create_operator_workspace;
use crate::{Caller, Error, Result, Service};

const MIN_FIRST_KEY_CHARACTERS: usize = 20;

pub(crate) struct CallerCache(pub(super) Expiring<TokenHash, Grant>);

impl Default for CallerCache {
    fn default() -> Self {
        Self(Expiring::new(2048, 20 * SECOND))
    }
}

impl Service {
    /// It counts as one of the workspace's requests. A key's own row is cached for 20 s. Its workspace's is not, so a deletion binds at once.
    pub async fn authenticate(&self, key: &str) -> Result<Caller> {
        if is_respelt(key) {
            return Err(unknown_key());
        }
        let hash = hash(key);
        let now = self.now();
        let grant = self.callers.0.get(hash, now, || load_grant(&self.store, key)).await?;
        if grant.has_expired(now) {
            return Err(unknown_key());
        }
        let caller = self.admit(Caller::of(grant, hash))?;
        if let Some(tenant) = &caller.tenant
            && !workspace_exists(&self.store, &tenant.workspace).await?
        {
            return Err(unknown_key());
        }
        if let (Some(tenant), Some(token)) = (&caller.tenant, &caller.portal_token)
            && rare(has_token_ended(&self.store, &tenant.workspace, token)).await?
        {
            return Err(unknown_key());
        }
        Ok(caller)
    }
}

fn unknown_key() -> Error {
    Error::unauthorized("the key is unknown or revoked, or has expired")
}

/// No key has a space after its prefix. A table may still hold the first operator key enrolled under such a spelling.
fn is_respelt(token: &str) -> bool {
    token.trim().strip_prefix(OPERATOR_PREFIX).is_some_and(|rest| rest.starts_with(char::is_whitespace))
}

async fn load_grant(store: &Store, key: &str) -> Result<Grant> {
    match load_credential(store, &hash(key)).await? {
        Some(Credential::Key(grant)) => Ok(grant),
        None if is_first_key(store, key).await? => enrol_first_key(store, key).await,
        _ => Err(unknown_key()),
    }
}

/// Whether it is the operator key in the deployment's secret.
async fn is_first_key(store: &Store, token: &str) -> Result<bool> {
    if !token.trim().starts_with(OPERATOR_PREFIX) {
        return Ok(false);
    }
    let Some(secret) = store.operator_key().await? else { return Ok(false) };
    let secret = secret.strip_prefix(OPERATOR_PREFIX).unwrap_or(&secret);
    // This is the hash that a revocation is filed under, so no other spelling can get past one. Comparing hashes
    // also keeps the time it takes from telling anything about the secret.
    Ok(secret.len() >= MIN_FIRST_KEY_CHARACTERS && hash(token) == hash(&[OPERATOR_PREFIX, secret].concat()))
}

/// The first key becomes an ordinary one on its first use, which also sets the table up.
async fn enrol_first_key(store: &Store, token: &str) -> Result<Grant> {
    create_operator_workspace(store).await?;
    let key = ApiKey { id: store.new_id(KeyId::new), hash: hash(token), grant: grant(token, None, &[Scope::Admin])? };
    let mut tx = store.tx();
    add_api_key(&mut tx, &key);
    store.commit_unless_present(tx).await?;
    Ok(key.grant)
}
