//! Endpoints: subscriptions and watches' webhooks, and what their owners do to them.

mod controls;
mod incidents;
mod missed_since;
mod reseal;
mod rotation;
mod subscriptions;
mod test_event;
pub(crate) mod tour;
mod view;

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::{Endpoint, Routing, Status};
use watchpost_domain::ids::{EndpointId, EndpointKind, Tenant};
use watchpost_domain::time::Timestamp;

pub(crate) use self::controls::Controls;
pub use self::incidents::{Acknowledgement, IncidentView};
pub use self::rotation::{ActivateRotation, CancelRotation, StagedRotation};
pub use self::subscriptions::{EndpointPatch, NewSubscription};
pub use self::test_event::QueuedTest;
pub use self::view::{EndpointView, PendingRotation};
use crate::access::Caller;
use crate::command::{Change, Created};
use crate::ports::Key;
use crate::store::{HISTORY_LIFETIME, Row, Seen, Stored, Tx, keys};
use crate::workspaces::Workspace;
use crate::{Answer, Error, Result, Service};

impl Row for Endpoint {
    fn key(&self) -> Key {
        let mut key = keys::endpoint(&self.tenant, &self.id);
        if let (Some(deleted_at), EndpointKind::Subscription) = (self.retired_at, self.id.kind()) {
            key.sort.insert_str(0, &keys::deleted_since(deleted_at));
        }
        key
    }

    fn expires_at(&self) -> Option<Timestamp> {
        self.retired_at.map(|at| at + HISTORY_LIFETIME)
    }

    fn alarm(&self) -> Option<Timestamp> {
        self.chores.alarm
    }
}

impl Tx {
    /// Also keeps the routing that it replaces, and files its incident.
    pub(crate) fn save_endpoint(&mut self, before: &Stored<Endpoint>, after: &Endpoint) {
        if after.routing_since != before.routing_since {
            self.remember(after.id.as_str(), &before.routing, after.routing_since);
        }
        if let Some(incident) = after.incident.as_ref().filter(|_| after.incident != before.incident) {
            let until = incident.resolved_at.map(|at| at + HISTORY_LIFETIME);
            self.put_at(Key::new(keys::incidents(&after.id), incident.id.as_str()), incident, Seen::ANYTHING, until);
        }
        if after.key() == before.key() {
            self.put(after, before.seen);
        } else {
            self.delete(before.key(), before.seen);
            self.put(after, Seen::ABSENT);
        }
    }
}

/// An endpoint that its owner is changing.
pub(crate) struct Editing {
    pub endpoint: Endpoint,
    pub workspace: Workspace,
    pub tx: Tx,
    pub now: Timestamp,
}

impl Editing {
    pub fn check_active(&self) -> Result<()> {
        check_active(&self.endpoint, &self.workspace, self.now)
    }

    fn answer_with_view(self) -> Result<(Self, EndpointView)> {
        let view = EndpointView::of(&self.endpoint, &self.workspace, self.now);
        Ok((self, view))
    }
}

pub(crate) fn check_active(endpoint: &Endpoint, workspace: &Workspace, now: Timestamp) -> Result<()> {
    let remedy = match endpoint.status(workspace.suspends_endpoint(endpoint, now)) {
        Status::Active => return Ok(()),
        Status::Paused => "is paused; enable it first",
        Status::Disabled => "is disabled; enable it first",
        Status::Suspended => "is suspended; renew the plan first",
    };
    Err(Error::conflict("endpoint_inactive", format!("the endpoint {remedy}")))
}

pub(crate) fn secret_place(id: &EndpointId) -> String {
    format!("{id}/secret")
}

pub(crate) fn headers_place(id: &EndpointId) -> String {
    format!("{id}/headers")
}

impl Workspace {
    pub(crate) fn suspends_endpoint(&self, endpoint: &Endpoint, now: Timestamp) -> bool {
        self.suspends(endpoint.id.kind(), endpoint.tenant.mode, now)
    }
}

impl Caller {
    /// Checks the scope that this kind of endpoint needs, which its id tells.
    pub(crate) fn endpoint(&self, id: &str, scope: fn(EndpointKind) -> Scope) -> Result<(&Tenant, EndpointId)> {
        let tenant = self.customer(scope(EndpointKind::of(id.trim())))?;
        Ok((tenant, EndpointId::parse(id).ok_or_else(|| Error::not_found("endpoint"))?))
    }
}

impl Service {
    pub(crate) async fn load_endpoint(&self, tenant: &Tenant, id: &EndpointId) -> Result<Option<Stored<Endpoint>>> {
        self.store.load(&keys::endpoint(tenant, id)).await
    }

    /// An endpoint as its owner knows it, which is while it has a URL.
    pub(crate) async fn attached_endpoint(&self, tenant: &Tenant, id: &EndpointId) -> Result<Stored<Endpoint>> {
        let endpoint = self.load_endpoint(tenant, id).await?;
        endpoint.filter(|endpoint| endpoint.routing.attached).ok_or_else(|| Error::not_found("endpoint"))
    }

    /// Commits what `edit` makes of an endpoint as one audited command.
    pub(crate) async fn edit_endpoint<T, F>(
        &self,
        caller: &Caller,
        id: &str,
        action: &'static str,
        edit: impl Fn(Editing) -> F,
    ) -> Result<Answer<T>>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = Result<(Editing, T)>>,
    {
        let (tenant, id) = caller.endpoint(id, Scope::to_write)?;
        let plan = || async {
            let before = self.attached_endpoint(tenant, &id).await?;
            let (workspace, tx) = (self.workspace_of(tenant).await?.row, self.store.tx());
            let (mut edited, answer) =
                edit(Editing { endpoint: before.row.clone(), workspace, tx, now: self.now() }).await?;
            edited.tx.save_endpoint(&before, &edited.endpoint);
            Ok(Change::new(edited.tx, answer).audited(action, &id).creating(Created::endpoint(&before)))
        };
        self.command(caller, plan).await
    }

    /// Applies a worker's change to an endpoint's row as it is now. Returns the result, unless the row is gone.
    pub(crate) async fn update_endpoint(&self, key: &Key, change: impl Fn(&mut Endpoint)) -> Result<Option<Endpoint>> {
        let update = || async {
            let Some(before) = self.store.load::<Endpoint>(key).await? else { return Ok(None) };
            let (mut after, mut tx) = (before.row.clone(), self.store.tx());
            change(&mut after);
            if after != before.row {
                tx.save_endpoint(&before, &after);
            }
            self.store.commit(tx).await.map(|()| Some(after))
        };
        self.store.retrying(update).await
    }

    /// The routing in force at a time, which is `None` before the endpoint's creation.
    pub(crate) async fn routing_at<'a>(
        &self,
        endpoint: &'a Endpoint,
        at: Timestamp,
    ) -> Result<Option<Cow<'a, Routing>>> {
        Ok(match at {
            at if at >= endpoint.routing_since => Some(Cow::Borrowed(&endpoint.routing)),
            at if at < endpoint.id.created_at() => None,
            at => Box::pin(self.store.recall(endpoint.id.as_str(), at)).await?.map(Cow::Owned),
        })
    }
}
