//! Sign-ins to the dashboard and the console.

use std::time::Duration;

use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Mode, digest};
use watchpost_domain::portal::Visitor;
use watchpost_store::records::access::{
    Credential, Grant, TokenHash, load_credential, next_sign_in_generation, sign_in_generation,
};
use watchpost_store::records::portal_token::{end_tokens, has_token_ended};
use watchpost_store::records::workspace::load_workspace;
use watchpost_store::{Seen, Store, Tx, keys};

use super::tokens::{hash, new_token};
use crate::command::{Change, command};
use crate::workspaces::workspace_uid;
use crate::{Caller, Error, Result, Service};

pub const SESSION_LIFETIME: Duration = Duration::from_secs(12 * 3600);

#[derive(Clone)]
pub struct Session {
    pub caller: Caller,
    /// Of its workspace, or in the console of its key.
    pub name: String,
    /// Known only to whoever holds the session's token.
    pub csrf_token: String,
    pub visitor: Visitor,
}

impl Service {
    /// Returns the token of a new session of the dashboard.
    pub async fn sign_in_with_key(&self, key: &str, browser_zone: Option<&str>) -> Result<String> {
        let caller = self.authenticate(key).await?;
        let Some(tenant) = &caller.tenant else {
            return Err(Error::unauthorized("that is an operator's key; sign in with a workspace's key"));
        };
        let generation = sign_in_generation(&self.store, &tenant.workspace).await?;
        let visitor = Visitor { generation, time_zone: browser_zone.map(str::to_owned), ..Visitor::default() };
        let mut grant = caller.grant();
        grant.extras.visitor = Some(visitor.into());
        begin_session(&self.store, self.store.tx(), grant, Some(caller.credential)).await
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

    /// A session of the dashboard. It also ends with its workspace.
    pub async fn session(&self, token: &str) -> Result<Session> {
        let grant = grant_of_session(&self.store, token).await?;
        let visitor = grant.extras.visitor.as_deref().cloned().unwrap_or_default();
        let caller = self.admit(Caller::of(grant, hash(token)))?;
        let tenant = caller.tenant.as_ref().ok_or_else(ended)?;
        let workspace = load_workspace(&self.store, &tenant.workspace).await?.ok_or_else(ended)?;
        Ok(Session { caller, name: workspace.row.name, csrf_token: csrf_token(token), visitor })
    }

    pub async fn console_session(&self, token: &str) -> Result<Session> {
        let caller = Caller::of(grant_of_session(&self.store, token).await?, hash(token));
        if !caller.can(Scope::Read) {
            return Err(ended());
        }
        let name = caller.key_name.clone().unwrap_or_else(|| "Operator".into());
        Ok(Session { caller, name, csrf_token: csrf_token(token), visitor: Visitor::default() })
    }

    /// Ends a workspace's links and sign-ins in both modes, and the portal tokens that could sign in again.
    pub async fn end_portal_sessions(&self, caller: &Caller, id: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let workspace = workspace_uid(store, id).await?;
            let mut tx = store.tx();
            next_sign_in_generation(store, &mut tx, &workspace).await?;
            end_tokens(store, &mut tx, &workspace, None, Duration::ZERO).await?;
            Ok(Change::new(tx, ()).audited("portal_sessions.ended", id.trim()).concerning(Some(id)))
        };
        command(store, caller, change).await.map(drop)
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
async fn grant_of_session(store: &Store, token: &str) -> Result<Grant> {
    let Some(Credential::Session { grant, key: mut parent }) = load_credential(store, &hash(token)).await? else {
        return Err(ended());
    };
    while let Some(hash) = parent {
        parent = match load_credential(store, &hash).await? {
            Some(Credential::Key(key)) if !key.has_expired(store.now()) => None,
            Some(Credential::Session { key, .. }) => key,
            _ => return Err(ended()),
        };
    }
    if has_been_ended(store, &grant).await? { Err(ended()) } else { Ok(grant) }
}

/// Whether the operator has ended this link or session. Its own view of a customer's dashboard is not among those.
pub(super) async fn has_been_ended(store: &Store, grant: &Grant) -> Result<bool> {
    let (Some(tenant), None) = (&grant.tenant, &grant.extras.acting_for) else { return Ok(false) };
    if let Some(token) = &grant.extras.portal_token {
        return Ok(has_token_ended(store, &tenant.workspace, token).await?);
    }
    let generation = grant.extras.visitor.as_ref().map_or(0, |visitor| visitor.generation);
    Ok(generation < sign_in_generation(store, &tenant.workspace).await?)
}

fn add_session(store: &Store, tx: &mut Tx, grant: Grant, key: Option<TokenHash>) -> String {
    let token = new_token("wp_session_", store.random());
    let until = store.now() + SESSION_LIFETIME;
    tx.put_at(keys::credential(&hash(&token)), &Credential::Session { grant, key }, Seen::ABSENT, Some(until));
    token
}

pub(super) async fn begin_session(store: &Store, mut tx: Tx, grant: Grant, key: Option<TokenHash>) -> Result<String> {
    let token = add_session(store, &mut tx, grant, key);
    store.commit(tx).await?;
    Ok(token)
}
