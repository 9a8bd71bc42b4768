//! API keys: shown once, stored as hashes.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{KeyId, Mode, Tenant, WorkspaceUid, digest};
use watchpost_domain::time::Timestamp;

use super::{Caller, Credential, Grant, hash};
use crate::command::{Change, Created};
use crate::listing::{Listing, Paging};
use crate::ports::{Key, Random, SecretName};
use crate::store::{Range, Row, Seen, Tx, keys};
use crate::{Answer, Error, Result, Service};

const OPERATOR_PREFIX: &str = "wp_admin_";
const MIN_FIRST_KEY_CHARACTERS: usize = 20;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkspaceKey {
    pub mode: Mode,
    /// All of a workspace's scopes if left out.
    pub scopes: Option<Vec<Scope>>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOperatorKey {
    /// `admin` or `publish`.
    pub scopes: Vec<Scope>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ApiKey)]
pub struct ApiKeyView {
    pub id: KeyId,
    /// Shown only when the key is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub mode: Option<Mode>,
    pub scopes: Vec<Scope>,
    /// What the audit log calls this key.
    pub actor: String,
    pub created_at: Timestamp,
}

/// A key's row in its owner's list.
#[derive(Serialize, Deserialize)]
pub(crate) struct ApiKey {
    id: KeyId,
    pub hash: [u8; 32],
    grant: Grant,
}

impl Row for ApiKey {
    fn key(&self) -> Key {
        Key::new(keys::api_keys(self.grant.tenant.as_ref().map(|tenant| &tenant.workspace)), self.id.as_str())
    }
}

impl ApiKey {
    fn view(self, key: Option<String>) -> ApiKeyView {
        let Grant { actor, scopes, tenant, .. } = self.grant;
        ApiKeyView { created_at: self.id.created_at(), id: self.id, key, mode: tenant.map(|t| t.mode), scopes, actor }
    }
}

pub(super) fn new_token(prefix: &str, random: &(dyn Random + 'static)) -> String {
    [prefix, &hex::encode(random.bytes::<24>())].concat()
}

pub fn new_operator_key(random: &(dyn Random + 'static)) -> String {
    new_token(OPERATOR_PREFIX, random)
}

/// No key has a space after its prefix. A table may still hold the first operator key enrolled under such a spelling.
pub(super) fn is_respelt(token: &str) -> bool {
    token.trim().strip_prefix(OPERATOR_PREFIX).is_some_and(|rest| rest.starts_with(char::is_whitespace))
}

pub(super) fn grant(token: &str, tenant: Option<Tenant>, scopes: &[Scope]) -> Result<Grant> {
    let allowed = if tenant.is_some() { &Scope::WORKSPACE[..] } else { &Scope::OPERATOR };
    if scopes.is_empty() || !scopes.iter().all(|scope| allowed.contains(scope)) {
        let allowed: Vec<_> = allowed.iter().map(Scope::to_string).collect();
        return Err(Error::invalid(format!("scopes: give one or more of {}", allowed.join(", "))));
    }
    let actor = hex::encode(&digest(&[b"actor", &hash(token)])[..8]);
    let scopes = allowed.iter().copied().filter(|scope| scopes.contains(scope)).collect();
    Ok(Grant { actor, scopes, tenant, extras: Default::default() })
}

impl Service {
    fn add_key(&self, tx: &mut Tx, token: &str, grant: Grant) -> ApiKey {
        let row = ApiKey { id: KeyId::new(self.now(), self.random()), hash: hash(token), grant };
        tx.put_at(keys::credential(&row.hash), &Credential::Key(row.grant.clone()), Seen::ABSENT, None);
        tx.put(&row, Seen::ABSENT);
        row
    }

    fn new_key(&self, tenant: Option<Tenant>, scopes: &[Scope]) -> Result<Change<ApiKeyView>> {
        let prefix = tenant.as_ref().map_or(OPERATOR_PREFIX.to_owned(), |t| format!("wp_{}_", t.mode.as_str()));
        let (token, mut tx) = (new_token(&prefix, &*self.ports.random), self.store.tx());
        let row = self.add_key(&mut tx, &token, grant(&token, tenant, scopes)?);
        let created = Created::Row(row.key());
        Ok(Change::new(tx, row.view(Some(token))).creating(created))
    }

    /// The key in the deployment's secret becomes an ordinary one on first use, which also sets the table up.
    pub(super) async fn enrol_first_key(&self, token: &str) -> Result<Option<Grant>> {
        if !token.trim().starts_with(OPERATOR_PREFIX) {
            return Ok(None);
        }
        let Some(secret) = self.secret(SecretName::OperatorKey).await? else { return Ok(None) };
        let secret = secret.strip_prefix(OPERATOR_PREFIX).unwrap_or(&secret);
        // This is the hash that a revocation is filed under, so no other spelling can get past one. Comparing hashes
        // also keeps the time it takes from telling anything about the secret.
        if secret.len() < MIN_FIRST_KEY_CHARACTERS || hash(token) != hash(&[OPERATOR_PREFIX, secret].concat()) {
            return Ok(None);
        }
        self.create_operator_workspace().await?;
        let (grant, mut tx) = (grant(token, None, &[Scope::Admin])?, self.store.tx());
        self.add_key(&mut tx, token, grant.clone());
        self.store.commit_unless_present(tx).await?;
        Ok(Some(grant))
    }

    pub async fn create_operator_key(&self, caller: &Caller, input: &NewOperatorKey) -> Result<Answer<ApiKeyView>> {
        caller.operator(Scope::Admin)?;
        self.command(caller, || async { self.new_key(None, &input.scopes) }).await
    }

    pub async fn create_workspace_key(
        &self,
        caller: &Caller,
        id: &str,
        input: &NewWorkspaceKey,
    ) -> Result<Answer<ApiKeyView>> {
        caller.operator(Scope::Admin)?;
        let plan = || async {
            let tenant = Tenant { workspace: self.workspace_uid(id).await?, mode: input.mode };
            self.new_key(Some(tenant), input.scopes.as_deref().unwrap_or(&Scope::WORKSPACE))
        };
        self.command(caller, plan).await
    }

    async fn key_owner(&self, caller: &Caller, workspace: Option<&str>) -> Result<Option<WorkspaceUid>> {
        caller.operator(Scope::Admin)?;
        Ok(match workspace {
            Some(id) => Some(self.workspace_uid(id).await?),
            None => None,
        })
    }

    /// A workspace's keys, or with `None` the operator's.
    pub async fn list_keys(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        paging: &Paging,
    ) -> Result<Listing<ApiKeyView>> {
        let partition = keys::api_keys(self.key_owner(caller, workspace).await?.as_ref());
        self.store.list((vec![partition], Range::all()), paging, |key: ApiKey| async { Ok(key.view(None)) }).await
    }

    pub async fn revoke_key(&self, caller: &Caller, workspace: Option<&str>, id: &str) -> Result<()> {
        let partition = keys::api_keys(self.key_owner(caller, workspace).await?.as_ref());
        let key = Key::new(partition, KeyId::parse(id).ok_or_else(|| Error::not_found("key"))?.as_str());
        let plan = || async {
            let stored = self.store.load::<ApiKey>(&key).await?.ok_or_else(|| Error::not_found("key"))?;
            let mut tx = self.store.tx();
            tx.delete(key.clone(), stored.seen);
            tx.put_at(keys::credential(&stored.hash), &Credential::Revoked, Seen::ANYTHING, None);
            Ok(Change::new(tx, stored.hash))
        };
        self.caches.callers.forget(&self.command(caller, plan).await?.value);
        Ok(())
    }
}
