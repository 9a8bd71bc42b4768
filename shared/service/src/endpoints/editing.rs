//! What every change that an owner makes to an endpoint goes through.

use serde::Serialize;
use serde::de::DeserializeOwned;
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::endpoint::{Endpoint, Status};
use watchpost_domain::ids::{EndpointId, Tenant};
use watchpost_domain::profile::Profile;
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::records::endpoint::{load_endpoint, save_endpoint};
use watchpost_store::records::idempotency::Created;
use watchpost_store::records::operational::report_change;
use watchpost_store::records::workspace::Workspace;
use watchpost_store::{Store, Stored, Tx};

use super::view::EndpointView;
use crate::command::{Change, command};
use crate::workspaces::workspace_of;
use crate::{Answer, Caller, Error, Result};

/// An endpoint that its owner is changing.
pub struct Editing {
    pub endpoint: Endpoint,
    pub workspace: Workspace,
    pub tx: Tx,
    pub now: Timestamp,
}

pub struct Edited<T> {
    editing: Editing,
    answer: T,
}

impl Editing {
    pub fn view(&self) -> EndpointView {
        EndpointView::of(&self.endpoint, &self.workspace, self.now)
    }

    /// For a change that Svix's API shows. On a `svix` endpoint it has a time, and an operational webhook.
    pub fn note_update(&mut self) {
        if self.endpoint.profile() == Profile::Svix {
            let last = self.endpoint.extras.updated_at;
            self.endpoint.extras.updated_at = Some(self.now).max(last.map(|last| last + INSTANT));
            self.endpoint.throttle(self.workspace.extras.rate_limit, self.now);
        }
    }

    pub fn answer<T>(self, answer: T) -> Edited<T> {
        Edited { editing: self, answer }
    }

    pub fn answer_with_view(self) -> Edited<EndpointView> {
        let view = self.view();
        self.answer(view)
    }
}

/// Commits what `edit` makes of an endpoint as one audited command.
pub async fn edit_endpoint<T, F>(
    store: &Store,
    caller: &Caller,
    id: &str,
    action: &'static str,
    edit: impl Fn(Editing) -> F,
) -> Result<Answer<T>>
where
    T: Serialize + DeserializeOwned,
    F: Future<Output = Result<Edited<T>>>,
{
    let (tenant, id) = caller.endpoint(store, id, Scope::to_write).await?;
    caller.check_capability(capability_for(action))?;
    let change = || async {
        let before = attached_endpoint(store, tenant, &id).await?;
        let workspace = workspace_of(store, tenant).await?.row;
        let editing = Editing { endpoint: before.row.clone(), workspace, tx: store.tx(), now: store.now() };
        let Edited { editing: Editing { endpoint, mut tx, .. }, answer } = edit(editing).await?;
        save_endpoint(&mut tx, &before, &endpoint);
        report_change(store, &mut tx, Some(&before), &endpoint).await?;
        let only_stops = matches!(action, "endpoint.paused" | "endpoint.deleted");
        Ok(Change::new(tx, answer).audited(action, &id).stopping_if(only_stops).creating(Created::endpoint(&before)))
    };
    let answer = command(store, caller, change).await;
    store.forget_notice_subscribers(tenant);
    answer
}

fn capability_for(action: &str) -> Capability {
    match action {
        "endpoint.tested" => Capability::CreateAttempts,
        _ if action.starts_with("rotation.") || action.starts_with("secret.") => Capability::ManageEndpointSecret,
        _ => Capability::ManageEndpoint,
    }
}

/// An endpoint as its owner knows it, which is while it has a URL.
pub async fn attached_endpoint(store: &Store, tenant: &Tenant, id: &EndpointId) -> Result<Stored<Endpoint>> {
    let endpoint = load_endpoint(store, tenant, id).await?;
    endpoint.filter(|endpoint| endpoint.routing.attached).ok_or_else(|| Error::not_found("endpoint"))
}

pub fn check_active(endpoint: &Endpoint, workspace: &Workspace, now: Timestamp) -> Result<()> {
    let remedy = match workspace.status_of(endpoint, now) {
        Status::Active => return Ok(()),
        Status::Paused => "is paused; enable it first",
        Status::Disabled => "is disabled; enable it first",
        Status::Suspended => "is suspended; renew the plan first",
    };
    Err(Error::conflict("endpoint_inactive", format!("the endpoint {remedy}")))
}
