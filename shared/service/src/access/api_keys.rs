//! Making, listing and revoking API keys. One is shown once, and stored as a hash.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{KeyId, Mode, Tenant};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::Key;
use watchpost_store::records::access::{ApiKey, Grant, add_api_key, revoke_api_key};
use watchpost_store::records::idempotency::Created;
use watchpost_store::{Range, Row, Store, keys};

use super::tokens::{OPERATOR_PREFIX, grant, hash, new_token};
use crate::command::{Change, command};
use crate::listing::{Listing, Paging, list_rows};
use crate::workspaces::workspace_uid;
use crate::{Answer, Caller, Error, Result, Service};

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

impl From<ApiKey> for ApiKeyView {
    fn from(ApiKey { id, grant, .. }: ApiKey) -> Self {
        let Grant { actor, scopes, tenant, .. } = grant;
        Self { created_at: id.created_at(), id, key: None, mode: tenant.map(|tenant| tenant.mode), scopes, actor }
    }
}

impl Service {
    pub async fn create_operator_key(&self, caller: &Caller, input: &NewOperatorKey) -> Result<Answer<ApiKeyView>> {
        caller.operator(Scope::Admin)?;
        command(&self.store, caller, || async { new_key(&self.store, None, &input.scopes) }).await
    }

    pub async fn create_workspace_key(
        &self,
        caller: &Caller,
        id: &str,
        input: &NewWorkspaceKey,
    ) -> Result<Answer<ApiKeyView>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let tenant = Tenant { workspace: workspace_uid(store, id).await?, mode: input.mode };
            new_key(store, Some(tenant), input.scopes.as_deref().unwrap_or(&Scope::WORKSPACE))
        };
        command(store, caller, change).await
    }

    /// A workspace's keys, or with `None` the operator's.
    pub async fn list_keys(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        paging: &Paging,
    ) -> Result<Listing<ApiKeyView>> {
        caller.operator(Scope::Admin)?;
        let partition = partition_of_keys(&self.store, workspace).await?;
        list_rows(&self.store, vec![partition], Range::all(), paging, |key: ApiKey| async { Ok(key.into()) }).await
    }

    pub async fn revoke_key(&self, caller: &Caller, workspace: Option<&str>, id: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let partition = partition_of_keys(store, workspace).await?;
        let row = Key::new(partition, KeyId::parse(id).ok_or_else(|| Error::not_found("key"))?.as_str());
        let change = || async {
            let key = store.load::<ApiKey>(&row).await?.ok_or_else(|| Error::not_found("key"))?;
            let mut tx = store.tx();
            revoke_api_key(&mut tx, &key);
            Ok(Change::new(tx, key.hash))
        };
        let revoked = command(store, caller, change).await?.value;
        self.callers.0.forget(&revoked);
        Ok(())
    }
}

fn new_key(store: &Store, tenant: Option<Tenant>, scopes: &[Scope]) -> Result<Change<ApiKeyView>> {
    let prefix = match &tenant {
        Some(tenant) => format!("wp_{}_", tenant.mode.as_str()),
        None => OPERATOR_PREFIX.to_owned(),
    };
    let token = new_token(&prefix, store.random());
    let key = ApiKey { id: store.new_id(KeyId::new), hash: hash(&token), grant: grant(&token, tenant, scopes)? };
    let mut tx = store.tx();
    add_api_key(&mut tx, &key);
    let created = Created::Row(key.key());
    Ok(Change::new(tx, ApiKeyView { key: Some(token), ..key.into() }).creating(created))
}

async fn partition_of_keys(store: &Store, workspace: Option<&str>) -> Result<String> {
    match workspace {
        Some(id) => Ok(keys::api_keys(Some(&workspace_uid(store, id).await?))),
        None => Ok(keys::api_keys(None)),
    }
}
