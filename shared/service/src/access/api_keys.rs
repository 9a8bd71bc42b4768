//! Making, listing and revoking API keys. One is shown once, and stored as a hash.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{KeyId, Mode, Tenant};
use watchpost_domain::text;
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
    /// For people, such as who holds it.
    pub name: Option<String>,
    /// It works until then. If left out, it works until it is revoked.
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewOperatorKey {
    /// `admin`, `publish` or `read`.
    pub scopes: Vec<Scope>,
    /// For people, such as who holds it.
    pub name: Option<String>,
    /// It works until then. If left out, it works until it is revoked.
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ApiKey)]
pub struct ApiKeyView {
    pub id: KeyId,
    /// Shown only when the key is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub name: Option<String>,
    pub mode: Option<Mode>,
    pub scopes: Vec<Scope>,
    /// What the audit log calls this key.
    pub actor: String,
    pub created_at: Timestamp,
    /// A key that has expired is listed until it is revoked.
    pub expires_at: Option<Timestamp>,
}

impl From<ApiKey> for ApiKeyView {
    fn from(ApiKey { id, grant, .. }: ApiKey) -> Self {
        let Grant { actor, scopes, tenant, extras } = grant;
        let mode = tenant.map(|tenant| tenant.mode);
        let name = extras.name.clone();
        Self { created_at: id.created_at(), id, key: None, name, mode, scopes, actor, expires_at: extras.expires_at }
    }
}

impl Service {
    pub async fn create_operator_key(&self, caller: &Caller, input: &NewOperatorKey) -> Result<Answer<ApiKeyView>> {
        caller.operator(Scope::Admin)?;
        let change = || async { new_key(&self.store, None, &input.scopes, input.name.as_deref(), input.expires_at) };
        command(&self.store, caller, change).await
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
            let scopes = input.scopes.as_deref().unwrap_or(&Scope::WORKSPACE);
            Ok(new_key(store, Some(tenant), scopes, input.name.as_deref(), input.expires_at)?.concerning(Some(id)))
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
        caller.operator(Scope::Read)?;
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
            Ok(Change::new(tx, key.hash).audited("key.revoked", &key.id).concerning(workspace))
        };
        let revoked = command(store, caller, change).await?.value;
        self.callers.0.forget(&revoked);
        Ok(())
    }
}

fn new_key(
    store: &Store,
    tenant: Option<Tenant>,
    scopes: &[Scope],
    name: Option<&str>,
    expires_at: Option<Timestamp>,
) -> Result<Change<ApiKeyView>> {
    if expires_at.is_some_and(|expiry| expiry <= store.now()) {
        return Err(Error::invalid_field("expires_at", "give a time in the future"));
    }
    let prefix = match &tenant {
        Some(tenant) => format!("wp_{}_", tenant.mode.as_str()),
        None => OPERATOR_PREFIX.to_owned(),
    };
    let token = new_token(&prefix, store.random());
    let mut grant = grant(&token, tenant, scopes)?;
    grant.extras.name = text::optional_line("name", name)?;
    grant.extras.expires_at = expires_at;
    let id = store.new_id(KeyId::new);
    let key = ApiKey { id: id.clone(), hash: hash(&token), grant };
    let mut tx = store.tx();
    add_api_key(&mut tx, &key);
    let created = Created::Row(key.key());
    Ok(Change::new(tx, ApiKeyView { key: Some(token), ..key.into() }).audited("key.created", id).creating(created))
}

async fn partition_of_keys(store: &Store, workspace: Option<&str>) -> Result<String> {
    match workspace {
        Some(id) => Ok(keys::api_keys(Some(&workspace_uid(store, id).await?))),
        None => Ok(keys::api_keys(None)),
    }
}
