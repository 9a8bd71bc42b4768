//! The events that Watchpost publishes itself: of incidents, of failed deliveries, and of whatever else stops alerts.

use serde_json::{Value, json};
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::{Endpoint, Notice};
use watchpost_domain::event_type::{DELIVERY_FAILED, EMAIL_REQUESTED, is_notice};
use watchpost_domain::ids::{EndpointId, EventId, Mode, Tenant};
use watchpost_domain::profile::Profile;
use watchpost_store::records::event::{Event, Recipients, Route, add_event};
use watchpost_store::records::workspace::load_workspace;
use watchpost_store::{Result, Store, Tx};

/// A notice may tell of the failure of a notice, in a chain of at most this many.
const MAX_NOTICE_DEPTH: u8 = 4;

/// Adds the events for these notices to the commit that causes them. `depth` is that of the cause.
pub async fn add_notices(store: &Store, tx: &mut Tx, endpoint: &Endpoint, notices: &[Notice], depth: u8) -> Result<()> {
    // A customer's mail is sent at any depth, since it reaches only the operator's endpoints and ends there.
    let is_too_deep = depth >= MAX_NOTICE_DEPTH;
    if notices.is_empty() || (is_too_deep && endpoint.tenant.is_operator()) {
        return Ok(());
    }
    let Some(workspace) = load_workspace(store, &endpoint.tenant.workspace).await? else { return Ok(()) };
    let settings = store.settings().await?;
    let incident = endpoint.incident.as_ref();
    let data = json!({
        "workspace_id": workspace.id,
        "endpoint_id": endpoint.id,
        "watch_id": endpoint.id.watch(),
        "incident_id": incident.map(|incident| &incident.id),
        "error_code": endpoint.health.last_error.or(incident.and_then(|incident| incident.cause)),
        "disabled_reason": endpoint.routing.disabled,
    });
    let mut publish = |event_type: &str, data: String, tenant: Tenant| {
        let route = Route::Workspace(tenant, Recipients::About(endpoint.id.clone()));
        let mut event = Event::new(store.new_id(EventId::new), event_type, data, route);
        event.notice_depth = depth + 1;
        add_event(tx, &event, &settings);
    };
    for notice in notices {
        if !is_too_deep {
            publish(notice.event_type(), data.to_string(), endpoint.tenant.clone());
        }
        if let Some(to) = &workspace.contact_email {
            let mail = json!({"to": to, "template": notice.event_type(), "data": data});
            publish(EMAIL_REQUESTED, mail.to_string(), Tenant::operator(endpoint.tenant.mode));
        }
    }
    Ok(())
}

/// Adds `watchpost.delivery.failed` to the commit that ends a delivery as failed, if anyone subscribes to it.
pub async fn add_failure_notice(store: &Store, tx: &mut Tx, before: &Delivery, after: &Delivery) -> Result<()> {
    let Delivery { tenant, endpoint, event, .. } = after;
    let has_just_failed = after.status() == Status::Failed && before.status() != Status::Failed;
    if !has_just_failed || event.notice_depth > 0 || is_notice(&event.event_type) {
        return Ok(());
    }
    let is_wanted = has_failure_subscriber(store, tenant, endpoint).await?
        || has_failure_subscriber(store, &Tenant::operator(tenant.mode), endpoint).await?;
    if !is_wanted {
        return Ok(());
    }
    let Some(workspace) = load_workspace(store, &tenant.workspace).await? else { return Ok(()) };
    let data = json!({
        "delivery_id": after.id,
        "event_id": event.id,
        "endpoint_id": endpoint,
        "workspace_id": workspace.id,
        "error_code": after.last_error,
    });
    let route = Route::Workspace(tenant.clone(), Recipients::About(endpoint.clone()));
    let mut notice = Event::new(store.new_id(EventId::new), DELIVERY_FAILED, data.to_string(), route);
    notice.notice_depth = 1;
    add_event(tx, &notice, &*store.settings().await?);
    Ok(())
}

/// The failing endpoint itself is not told.
async fn has_failure_subscriber(store: &Store, tenant: &Tenant, failing: &EndpointId) -> Result<bool> {
    Ok(store.notice_subscribers(tenant, Profile::Native, DELIVERY_FAILED).await?.iter().any(|id| id != failing))
}

/// Adds an event for the subscriptions of the workspace `operator`.
pub async fn add_operator_notice(store: &Store, tx: &mut Tx, event_type: &str, data: &Value) -> Result<()> {
    let route = Route::Workspace(Tenant::operator(Mode::Live), Recipients::All);
    let event = Event::new(store.new_id(EventId::new), event_type, data.to_string(), route);
    add_event(tx, &event, &*store.settings().await?);
    Ok(())
}
