//! Sign-ins to the dashboard and the console, by an API key or a single-use link.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Mode, Tenant, digest};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::access::{Credential, Grant, TokenHash, load_credential};
use watchpost_store::records::workspace::load_workspace;
use watchpost_store::{Seen, Store, Tx, keys};

use super::authenticate::has_ended_token;
use super::tokens::{grant, hash, new_token};
use crate::command::{Change, command};
use crate::workspaces::workspace_uid;
use crate::{Answer, Caller, Error, Result, Service};

pub const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 3600);
pub(super) const LINK_PREFIX: &str = "wp_link_";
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
    /// Of its workspace, or in the console of its key.
    pub name: String,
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
            let token = new_token(LINK_PREFIX, store.random());
            let expires_at = store.now() + LINK_LIFETIME;
            let grant = grant(&token, Some(tenant), input.scopes.as_deref().unwrap_or(&Scope::WORKSPACE))?;
            let actor = grant.actor.clone();
            let mut tx = store.tx();
            let link = PortalLink { url: self.add_link(&mut tx, &token, grant, expires_at, origin), expires_at };
            Ok(Change::new(tx, link).audited("portal_link.created", actor).concerning(Some(id)))
        };
        command(store, caller, change).await
    }

    /// Returns its URL.
    pub(super) fn add_link(&self, tx: &mut Tx, token: &str, grant: Grant, until: Timestamp, origin: &str) -> String {
        tx.put_at(keys::credential(&hash(token)), &Credential::Link(grant), Seen::ABSENT, Some(until));
        let origin = self.options.public_url.as_deref().unwrap_or(origin).trim_end_matches('/');
        format!("{origin}/dashboard/link?token={token}")
    }

    /// Returns the token of a new session of the dashboard.
    pub async fn sign_in_with_key(&self, key: &str) -> Result<String> {
        let caller = self.authenticate(key).await?;
        if caller.is_operator() {
            return Err(Error::unauthorized("that is an operator's key; sign in with a workspace's key"));
        }
        begin_session(&self.store, self.store.tx(), caller.grant(), Some(caller.credential)).await
    }

    /// Returns the token of a new session of the console.
    pub async fn sign_in_to_console(&self, key: &str) -> Result<String> {
        let caller = self.authenticate(key).await?;
        if !caller.can(Scope::Read) {
            return Err(Error::unauthorized("sign in with an operator's key that has the scope admin or read"));
        }
        begin_session(&self.store, self.store.tx(), caller.grant(), Some(caller.credential)).await
    }

    /// Returns the token of a session of that workspace's dashboard, which ends with the operator's own.
    pub async fn view_as_customer(&self, operator: &Caller, id: &str, mode: Mode) -> Result<String> {
        let store = &self.store;
        let caller = self.acting_for(operator, id, mode).await?;
        let change = || async {
            let mut tx = store.tx();
            let token = add_session(store, &mut tx, caller.grant(), Some(caller.credential));
            Ok(Change::new(tx, token).audited("dashboard.viewed", id.trim()))
        };
        Ok(command(store, &caller, change).await?.value)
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
            let parent = grant.extras.portal_token.as_ref().map(|token| token.hash);
            begin_session(store, tx, grant, parent).await
        };
        store.retrying(redeem).await
    }

    /// A session of the dashboard. It also ends with its workspace.
    pub async fn session(&self, token: &str) -> Result<Session> {
        let caller = self.admit(caller_of_session(&self.store, token).await?)?;
        let tenant = caller.tenant.as_ref().ok_or_else(ended)?;
        let workspace = load_workspace(&self.store, &tenant.workspace).await?.ok_or_else(ended)?;
        Ok(Session { caller, name: workspace.row.name, csrf_token: csrf_token(token) })
    }

    pub async fn console_session(&self, token: &str) -> Result<Session> {
        let caller = caller_of_session(&self.store, token).await?;
        if !caller.can(Scope::Read) {
            return Err(ended());
        }
        let name = caller.key_name.clone().unwrap_or_else(|| "Operator".into());
        Ok(Session { caller, name, csrf_token: csrf_token(token) })
    }

    pub async fn sign_out(&self, token: &str) -> Result<()> {
        let hash = hash(token);
        if let Some(Credential::Session { .. }) = load_credential(&self.store, &hash).await? {
            self.store.delete(keys::credential(&hash), Seen::ANYTHING).await?;
        }
        Ok(())
    }
}

fn ended() -> Error {
    Error::unauthorized("the session has ended; sign in again")
}

fn csrf_token(session_token: &str) -> String {
    hex::encode(digest(&[b"csrf", session_token.as_bytes()]))
}

/// A session ends with its time, and with the key or the session that began it.
async fn caller_of_session(store: &Store, token: &str) -> Result<Caller> {
    let hash = hash(token);
    let Some(Credential::Session { grant, key: mut parent }) = load_credential(store, &hash).await? else {
        return Err(ended());
    };
    while let Some(hash) = parent {
        parent = match load_credential(store, &hash).await? {
            Some(Credential::Key(key)) if !key.has_expired(store.now()) => None,
            Some(Credential::Session { key, .. }) => key,
            _ => return Err(ended()),
        };
    }
    let caller = Caller::of(grant, hash);
    if has_ended_token(store, &caller).await? { Err(ended()) } else { Ok(caller) }
}

fn add_session(store: &Store, tx: &mut Tx, grant: Grant, key: Option<TokenHash>) -> String {
    let token = new_token("wp_session_", store.random());
    let until = store.now() + SESSION_LIFETIME;
    tx.put_at(keys::credential(&hash(&token)), &Credential::Session { grant, key }, Seen::ABSENT, Some(until));
    token
}

async fn begin_session(store: &Store, mut tx: Tx, grant: Grant, key: Option<TokenHash>) -> Result<String> {
    let token = add_session(store, &mut tx, grant, key);
    store.commit(tx).await?;
    Ok(token)
}
