//! Publishing Svix's operational webhooks. They tell of `svix` endpoints, and only if an operational endpoint listens.

use serde_json::{Value, json};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EventId, Mode, Tenant};
use watchpost_domain::profile::Profile;
use watchpost_domain::svix::Operational;

use super::event::{Event, Recipients, Route, add_event};
use super::workspace::load_workspace;
use crate::{Result, Store, Tx};

/// Adds it to the commit that causes it. `data` is worked out only if someone listens, and `None` publishes nothing.
pub async fn add_operational(
    store: &Store,
    tx: &mut Tx,
    kind: Operational,
    data: impl Future<Output = Result<Option<Value>>>,
) -> Result<()> {
    let operator = Tenant::operator(Mode::Live);
    let event_type = kind.event_type();
    let listeners = store.notice_subscribers(&operator, Profile::Svix, &event_type).await?;
    if listeners.is_empty() {
        return Ok(());
    }
    let Some(data) = data.await? else { return Ok(()) };
    let body = json!({"type": kind.0, "data": data}).to_string();
    let route = Route::Workspace(operator, Recipients::Only(listeners));
    let mut event = Event::new(store.new_id(EventId::new), &event_type, body, route);
    event.notice_depth = 1;
    add_event(tx, &event, &*store.settings().await?);
    Ok(())
}

/// Whether operational webhooks tell of it. They do not tell of each other.
pub fn is_reported(endpoint: &Endpoint) -> bool {
    endpoint.profile() == Profile::Svix && !endpoint.tenant.is_operator()
}

/// The `data` of one about an endpoint: these fields, and the ids of the endpoint and its application.
pub async fn about_endpoint(store: &Store, endpoint: &Endpoint, mut fields: Value) -> Result<Option<Value>> {
    let Some(workspace) = load_workspace(store, &endpoint.tenant.workspace).await? else { return Ok(None) };
    fields["appId"] = workspace.svix_id().into();
    fields["appUid"] = workspace.svix_uid().into();
    fields["endpointId"] = endpoint.svix_id().into();
    Ok(Some(fields))
}

/// Adds those that a change of an endpoint calls for. `before` is `None` for a new one.
pub async fn report_change(store: &Store, tx: &mut Tx, before: Option<&Endpoint>, after: &Endpoint) -> Result<()> {
    if !is_reported(after) {
        return Ok(());
    }
    let mut kinds = Vec::new();
    match before {
        None => kinds.push(Operational::ENDPOINT_CREATED),
        Some(_) if !after.routing.attached => kinds.push(Operational::ENDPOINT_DELETED),
        Some(before) => {
            kinds
                .extend((before.extras.updated_at != after.extras.updated_at).then_some(Operational::ENDPOINT_UPDATED));
            match (before.routing.is_active(), after.routing.is_active()) {
                (false, true) => kinds.push(Operational::ENDPOINT_ENABLED),
                (true, false) => kinds.push(Operational::ENDPOINT_DISABLED),
                _ => {}
            }
        }
    }
    // A deletion has freed the uid.
    let named = before.filter(|_| !after.routing.attached).unwrap_or(after);
    for kind in kinds {
        let mut fields = json!({"endpointUid": named.extras.uid});
        if kind == Operational::ENDPOINT_DISABLED {
            fields["trigger"] = json!(if after.routing.paused { "manual" } else { "automatic" });
            fields["failSince"] = json!(after.extras.exhausted_since);
        }
        add_operational(store, tx, kind, about_endpoint(store, after, fields)).await?;
    }
    Ok(())
}
