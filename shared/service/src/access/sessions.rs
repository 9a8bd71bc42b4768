//! Sign-ins to the dashboard, by an API key or a single-use link.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Mode, Tenant, digest};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::access::{Credential, Grant, TokenHash, load_credential};
use watchpost_store::records::workspace::load_workspace;
use watchpost_store::{Seen, Store, Tx, keys};

use super::tokens::{grant, hash, new_token};
use crate::command::{Change, command};
use crate::workspaces::workspace_uid;
use crate::{Answer, Caller, Error, Result, Service};

pub const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 3600);
const LINK_LIFETIME: Duration = Duration::from_secs(10 * 60);

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPortalLink {
    /// `live` if left out.
    pub mode: Option<Mode>,
    /// All of a workspace's scopes if left out.
    pub scopes: Option<Vec<Scope>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PortalLink {
    /// Signs in once.
    pub url: String,
    pub expires_at: Timestamp,
}

pub struct Session {
    pub caller: Caller,
    pub workspace_name: String,
    /// Known only to whoever holds the session's token.
    pub csrf_token: String,
}

impl Service {
    /// `origin` is where this request came in, and serves when no public URL is set.
    pub async fn create_portal_link(
        &self,
        caller: &Caller,
        id: &str,
        input: &NewPortalLink,
        origin: &str,
    ) -> Result<Answer<PortalLink>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let tenant = Tenant { workspace: workspace_uid(store, id).await?, mode: input.mode.unwrap_or_default() };
            let token = new_token("wp_link_", store.random());
            let expires_at = store.now() + LINK_LIFETIME;
            let grant = grant(&token, Some(tenant), input.scopes.as_deref().unwrap_or(&Scope::WORKSPACE))?;
            let mut tx = store.tx();
            tx.put_at(keys::credential(&hash(&token)), &Credential::Link(grant), Seen::ABSENT, Some(expires_at));
            let origin = self.options.public_url.as_deref().unwrap_or(origin).trim_end_matches('/');
            Ok(Change::new(tx, PortalLink { url: format!("{origin}/dashboard/link?token={token}"), expires_at }))
        };
        command(store, caller, change).await
    }

    /// Returns the token of a new session.
    pub async fn sign_in_with_key(&self, key: &str) -> Result<String> {
        let Caller { actor, scopes, tenant, .. } = self.authenticate(key).await?;
        if tenant.is_none() {
            return Err(Error::unauthorized("that is an operator's key; sign in with a workspace's key"));
        }
        let grant = Grant { actor, scopes, tenant, extras: Default::default() };
        begin_session(&self.store, self.store.tx(), grant, Some(hash(key))).await
    }

    /// Uses the link up, and returns the token of a new session.
    pub async fn sign_in_with_link(&self, token: &str) -> Result<String> {
        let store = &self.store;
        let key = keys::credential(&hash(token));
        let redeem = || async {
            let (Some(Credential::Link(grant)), seen) = store.load_for_write(&key).await? else {
                return Err(Error::unauthorized("the link has been used or has expired; ask for a new one"));
            };
            let mut tx = store.tx();
            tx.delete(key.clone(), seen);
            begin_session(store, tx, grant, None).await
        };
        store.retrying(redeem).await
    }

    /// A session ends with its time, its key or its workspace.
    pub async fn session(&self, token: &str) -> Result<Session> {
        let store = &self.store;
        let ended = || Error::unauthorized("the session has ended; sign in again");
        let Some(Credential::Session { grant, key }) = load_credential(store, &hash(token)).await? else {
            return Err(ended());
        };
        if let Some(key) = key
            && !matches!(load_credential(store, &key).await?, Some(Credential::Key(_)))
        {
            return Err(ended());
        }
        let caller = self.admit(Caller::of(grant))?;
        let workspace = load_workspace(store, &caller.any_customer()?.workspace).await?.ok_or_else(ended)?;
        let csrf_token = hex::encode(digest(&[b"csrf", token.as_bytes()]));
        Ok(Session { caller, workspace_name: workspace.row.name, csrf_token })
    }

    pub async fn sign_out(&self, token: &str) -> Result<()> {
        let hash = hash(token);
        if let Some(Credential::Session { .. }) = load_credential(&self.store, &hash).await? {
            self.store.delete(keys::credential(&hash), Seen::ANYTHING).await?;
        }
        Ok(())
    }
}

async fn begin_session(store: &Store, mut tx: Tx, grant: Grant, key: Option<TokenHash>) -> Result<String> {
    let token = new_token("wp_session_", store.random());
    let until = store.now() + SESSION_LIFETIME;
    tx.put_at(keys::credential(&hash(&token)), &Credential::Session { grant, key }, Seen::ABSENT, Some(until));
    store.commit(tx).await?;
    Ok(token)
}
