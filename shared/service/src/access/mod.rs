//! Who is calling, and what they may do.

mod api_keys;
mod sessions;

use serde::{Deserialize, Serialize};
use watchpost_domain::access::Scope;
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{EndpointKind, Mode, Tenant, digest};

pub(crate) use self::api_keys::ApiKey;
pub use self::api_keys::{ApiKeyView, NewOperatorKey, NewWorkspaceKey, new_operator_key};
pub use self::sessions::{NewPortalLink, PortalLink, SESSION_LIFETIME, Session};
use crate::store::keys;
use crate::{Error, Idempotency, RefusalKind, Result, Service};

/// An authenticated caller. Use cases take their tenant from here and from nowhere else.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(crate) actor: String,
    pub(crate) scopes: Vec<Scope>,
    /// `None` for the operator.
    pub(crate) tenant: Option<Tenant>,
    pub(crate) idempotency: Option<Idempotency>,
}

/// What a key, a link or a session may do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Grant {
    actor: String,
    scopes: Vec<Scope>,
    tenant: Option<Tenant>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

/// Stored under the hash of its token, which is itself never stored.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Credential {
    Key(Grant),
    /// Kept, so that the first operator key is not enrolled again from its secret.
    Revoked,
    Link(Grant),
    /// `key` is the hash of the key that signed in, if one did.
    Session {
        grant: Grant,
        key: Option<[u8; 32]>,
    },
}

/// Tokens are long and random, so a fast hash is enough.
fn hash(token: &str) -> [u8; 32] {
    digest(&[b"token", token.trim().as_bytes()])
}

fn insufficient(detail: String) -> Error {
    Error::refused(RefusalKind::Forbidden, "insufficient_scope", detail)
}

impl Caller {
    fn of(Grant { actor, scopes, tenant, .. }: Grant) -> Self {
        Self { actor, scopes, tenant, idempotency: None }
    }

    pub fn with_idempotency(self, idempotency: Idempotency) -> Self {
        Self { idempotency: Some(idempotency), ..self }
    }

    pub fn can(&self, needed: Scope) -> bool {
        self.scopes.iter().any(|scope| scope.covers(needed))
    }

    /// `None` for the operator.
    pub fn mode(&self) -> Option<Mode> {
        self.tenant.as_ref().map(|tenant| tenant.mode)
    }

    pub fn operator(&self, needed: Scope) -> Result<()> {
        if self.can(needed) {
            Ok(())
        } else {
            Err(insufficient(format!("use an operator key with the scope {needed}")))
        }
    }

    pub(crate) fn customer(&self, needed: Scope) -> Result<&Tenant> {
        let tenant = self.tenant.as_ref().filter(|_| self.can(needed));
        tenant.ok_or_else(|| insufficient(format!("use a workspace's key with the scope {needed}")))
    }

    pub(crate) fn any_customer(&self) -> Result<&Tenant> {
        self.tenant.as_ref().ok_or_else(|| insufficient("use a workspace's key".into()))
    }

    /// For what spans subscriptions and watches' webhooks: the kinds that this caller may see.
    pub(crate) fn readable_endpoints(&self) -> Result<(&Tenant, Vec<EndpointKind>)> {
        let kinds = [EndpointKind::Subscription, EndpointKind::Watch].into_iter();
        let kinds: Vec<_> = kinds.filter(|kind| self.can(Scope::to_read(*kind))).collect();
        Ok((self.customer(kinds.first().map_or(Scope::WebhooksRead, |kind| Scope::to_read(*kind)))?, kinds))
    }
}

impl Service {
    /// A key's own row is cached for 20 s. Its workspace's is not, so a deletion binds at once.
    pub async fn authenticate(&self, key: &str) -> Result<Caller> {
        if api_keys::is_respelt(key) {
            return Err(unknown_key());
        }
        let hash = hash(key);
        let load = async {
            match self.store.load(&keys::credential(&hash)).await?.map(|stored| stored.row) {
                Some(Credential::Key(grant)) => Ok(Caller::of(grant)),
                Some(_) => Err(unknown_key()),
                None => self.enrol_first_key(key).await?.map(Caller::of).ok_or_else(unknown_key),
            }
        };
        self.if_workspace_exists(self.caches.callers.get(hash, self.now(), load).await?).await
    }

    async fn if_workspace_exists(&self, caller: Caller) -> Result<Caller> {
        match &caller.tenant {
            Some(tenant) if self.store.item(&keys::workspace(&tenant.workspace)).await?.is_none() => Err(unknown_key()),
            _ => Ok(caller),
        }
    }
}

fn unknown_key() -> Error {
    Error::unauthorized("the key is unknown or revoked")
}
