//! Who is calling, and what they may do.

use std::sync::Arc;

use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EndpointId, EndpointKind, Mode, Tenant};
use watchpost_store::Store;
use watchpost_store::records::access::Grant;

use crate::budget::Budget;
use crate::{Error, Idempotency, RefusalKind, Result};

/// An authenticated caller. Use cases take their tenant from here and from nowhere else.
#[derive(Clone, Debug)]
pub struct Caller {
    pub(crate) actor: String,
    pub(crate) scopes: Vec<Scope>,
    /// `None` for the operator.
    pub(crate) tenant: Option<Tenant>,
    pub(crate) idempotency: Option<Idempotency>,
    /// Its workspace's.
    pub(crate) budget: Option<Arc<Budget>>,
}

fn insufficient(reason: String) -> Error {
    Error::refused(RefusalKind::Forbidden, "insufficient_scope", reason)
}

impl Caller {
    pub(crate) fn of(Grant { actor, scopes, tenant, .. }: Grant) -> Self {
        Self { actor, scopes, tenant, idempotency: None, budget: None }
    }

    pub fn with_idempotency(self, idempotency: Idempotency) -> Self {
        Self { idempotency: Some(idempotency), ..self }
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
        match &self.tenant {
            Some(tenant) if self.can(needed) => Ok(tenant),
            _ => Err(insufficient(format!("use a workspace's key with the scope {needed}"))),
        }
    }

    pub(crate) fn any_customer(&self) -> Result<&Tenant> {
        self.tenant.as_ref().ok_or_else(|| insufficient("use a workspace's key".into()))
    }

    /// Checks the scope that this kind of endpoint needs, which its id tells.
    pub(crate) fn endpoint(&self, id: &str, scope: fn(EndpointKind) -> Scope) -> Result<(&Tenant, EndpointId)> {
        let tenant = self.customer(scope(EndpointKind::of(id.trim())))?;
        Ok((tenant, EndpointId::parse(id).ok_or_else(|| Error::not_found("endpoint"))?))
    }

    /// For what spans subscriptions and watches' webhooks: the kinds that this caller may see.
    pub(crate) fn readable_endpoints(&self) -> Result<(&Tenant, Vec<EndpointKind>)> {
        let kinds = [EndpointKind::Subscription, EndpointKind::Watch].into_iter();
        let kinds: Vec<_> = kinds.filter(|kind| self.can(Scope::to_read(*kind))).collect();
        let needed = kinds.first().map_or(Scope::WebhooksRead, |kind| Scope::to_read(*kind));
        Ok((self.customer(needed)?, kinds))
    }
}
