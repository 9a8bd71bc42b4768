//! Who is calling, and what they may do.

use std::sync::Arc;

use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{EndpointId, EndpointKind, Mode, Tenant};
use watchpost_domain::svix::HasSvixId;
use watchpost_store::Store;
use watchpost_store::records::access::{Grant, TokenHash};
use watchpost_store::records::endpoint::any_endpoint_id;
use watchpost_store::records::portal_token::PortalToken;

use crate::budget::Budget;
use crate::{Error, Idempotency, RefusalKind, Result};

/// An authenticated caller. Use cases take their tenant from here and from nowhere else.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(crate) actor: String,
    pub(crate) scopes: Vec<Scope>,
    /// `None` for the operator, unless it acts for a workspace.
    pub(crate) tenant: Option<Tenant>,
    /// The operator's id for that workspace, if the operator acts for it.
    pub(crate) acting_for: Option<String>,
    pub(crate) key_name: Option<String>,
    /// Who the operator said that a portal link was for.
    pub(crate) user: Option<String>,
    /// Set if it came with a token of Svix's application portal, or signed in by one.
    pub(crate) portal_token: Option<Box<PortalToken>>,
    /// Of the key or the session that it came with.
    pub(crate) credential: TokenHash,
    pub(crate) idempotency: Option<Idempotency>,
    /// The trace that its request belongs to, which the events that it publishes keep.
    pub(crate) traceparent: Option<String>,
    /// Its workspace's. The operator has none, even when it acts for one.
    pub(crate) budget: Option<Arc<Budget>>,
}

fn insufficient(reason: String) -> Error {
    Error::refused(RefusalKind::Forbidden, "insufficient_scope", reason)
}

const USE_A_WORKSPACE: &str = "use a workspace's key, or name the workspace in the header Watchpost-Workspace";

impl Caller {
    pub(crate) fn of(Grant { actor, scopes, tenant, extras }: Grant, credential: TokenHash) -> Self {
        let acting_for = extras.acting_for.clone();
        let key_name = extras.name.clone();
        Self {
            actor,
            scopes,
            tenant,
            acting_for,
            key_name,
            user: extras.visitor.as_ref().and_then(|visitor| visitor.user.clone()),
            portal_token: extras.portal_token.clone().map(Box::new),
            credential,
            idempotency: None,
            traceparent: None,
            budget: None,
        }
    }

    /// Whoever has access to a local server's data folder, and so to every key that it can make.
    pub fn folder_owner() -> Self {
        let grant =
            Grant { actor: "folder".into(), scopes: vec![Scope::Admin], tenant: None, extras: Extras::default() };
        Self::of(grant, TokenHash::default())
    }

    /// What a session of this caller may do.
    pub(crate) fn grant(&self) -> Grant {
        let actor = self.actor.clone();
        let mut grant =
            Grant { actor, scopes: self.scopes.clone(), tenant: self.tenant.clone(), extras: Extras::default() };
        grant.extras.name = self.key_name.clone();
        grant.extras.acting_for = self.acting_for.clone();
        grant.extras.portal_token = self.portal_token.as_deref().cloned();
        grant
    }

    pub fn with_idempotency(self, mut idempotency: Idempotency) -> Self {
        if self.acting_for.is_some() {
            // An operator who only reads stores nothing, and pays nothing for reading twice.
            if self.scopes == Scope::WORKSPACE_READING {
                return self;
            }
            // No header holds a line break, so the operator and the customer never get each other's answers.
            idempotency.key.insert_str(0, "operator\n");
        }
        Self { idempotency: Some(idempotency), ..self }
    }

    pub fn with_traceparent(self, traceparent: String) -> Self {
        Self { traceparent: Some(traceparent), ..self }
    }

    /// Whether it is the operator, as itself or for a workspace.
    pub fn is_operator(&self) -> bool {
        self.tenant.is_none() || self.acting_for.is_some()
    }

    /// What the audit logs call its key.
    pub fn actor(&self) -> &str {
        &self.actor
    }

    /// The id of the workspace that the operator acts for.
    pub fn acts_for(&self) -> Option<&str> {
        self.acting_for.as_deref()
    }

    /// Refuses a customer whose changes have stored all that they may today.
    pub(crate) async fn check_storage(&self, store: &Store, bytes: usize) -> Result<()> {
        let Some(budget) = &self.budget else { return Ok(()) };
        budget.storage.check(store, bytes).await
    }

    pub(crate) async fn count_stored(&self, store: &Store, bytes: usize) {
        if let Some(budget) = &self.budget {
            budget.storage.spend(store, bytes).await;
        }
    }

    pub fn can(&self, needed: Scope) -> bool {
        self.scopes.iter().any(|scope| scope.covers(needed))
    }

    /// Only a portal token can lack one.
    pub fn is_capable_of(&self, needed: Capability) -> bool {
        self.portal_token.as_ref().is_none_or(|token| token.capabilities.contains(&needed))
    }

    pub(crate) fn check_capability(&self, needed: Capability) -> Result<()> {
        if self.is_capable_of(needed) {
            Ok(())
        } else {
            Err(insufficient(format!("this needs the capability {needed}")))
        }
    }

    /// A `svix` endpoint's secret, header values and credentials. Whoever has them can forge its deliveries, so a key
    /// that only reads gets none.
    pub fn may_see_secrets(&self) -> bool {
        match self.portal_token {
            Some(_) => self.is_capable_of(Capability::ViewEndpointSecret),
            None => self.can(Scope::WebhooksWrite),
        }
    }

    /// Whether it may see an event type that has these feature flags.
    pub(crate) fn may_see_flagged(&self, flags: &[String]) -> bool {
        let mut own = self.portal_token.iter().flat_map(|token| &token.feature_flags);
        flags.is_empty() || self.is_operator() || own.any(|flag| flags.contains(flag))
    }

    /// `None` for the operator as itself.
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

    /// For what both a publisher and a reader may see.
    pub fn any_operator(&self) -> Result<()> {
        if self.can(Scope::Publish) { Ok(()) } else { self.operator(Scope::Read) }
    }

    pub(crate) fn customer(&self, needed: Scope) -> Result<&Tenant> {
        match &self.tenant {
            Some(tenant) if self.can(needed) => Ok(tenant),
            Some(_) if self.is_operator() => Err(insufficient("use an operator key with the scope admin".into())),
            None if self.can(Scope::Read) => Err(insufficient(USE_A_WORKSPACE.into())),
            _ => Err(insufficient(format!("use a workspace's key with the scope {needed}"))),
        }
    }

    pub(crate) fn any_customer(&self) -> Result<&Tenant> {
        self.tenant.as_ref().ok_or_else(|| insufficient(USE_A_WORKSPACE.into()))
    }

    /// Checks the scope that this kind of endpoint needs, which its id tells. Only a subscription has one of Svix's.
    pub(crate) async fn endpoint(
        &self,
        store: &Store,
        id: &str,
        scope: fn(EndpointKind) -> Scope,
    ) -> Result<(&Tenant, EndpointId)> {
        let id = id.trim();
        let kind =
            if id.starts_with(EndpointId::SVIX_PREFIX) { EndpointKind::Subscription } else { EndpointKind::of(id) };
        let tenant = self.customer(scope(kind))?;
        Ok((tenant, any_endpoint_id(store, tenant, id).await?.ok_or_else(|| Error::not_found("endpoint"))?))
    }

    /// For what spans subscriptions and watches' webhooks: the kinds that this caller may see.
    pub(crate) fn readable_endpoints(&self) -> Result<(&Tenant, Vec<EndpointKind>)> {
        let kinds = [EndpointKind::Subscription, EndpointKind::Watch].into_iter();
        let kinds: Vec<_> = kinds.filter(|kind| self.can(Scope::to_read(*kind))).collect();
        let needed = kinds.first().map_or(Scope::WebhooksRead, |kind| Scope::to_read(*kind));
        Ok((self.customer(needed)?, kinds))
    }
}
