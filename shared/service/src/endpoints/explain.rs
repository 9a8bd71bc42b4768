//! Why an endpoint did or did not get an event, as things stood when that was accepted.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::{Endpoint, Routing};
use watchpost_domain::filter::{Budget, Facts, Filter, Verdict};
use watchpost_domain::ids::{DeliveryId, Tenant, WatchId};
use watchpost_store::matching::{Allowance, Outlines, WatchTester};
use watchpost_store::records::endpoint::{load_endpoint, routing_at};
use watchpost_store::records::event::{Event, Route};
use watchpost_store::records::subject::load_subject;
use watchpost_store::records::watch::{item_list_at, load_watch, load_watch_items};
use watchpost_store::records::workspace::standing_at;
use watchpost_store::tasks::compute;
use watchpost_store::{HISTORY_LIFETIME, Store, keys};

use crate::events::any_event_id;
use crate::workspaces::workspace_of;
use crate::{Caller, Error, Result, Service};

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ExplainQuery {
    pub event_id: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Explanation {
    pub reason: Reason,
    /// The same in a sentence, with the remedy if there is one.
    pub detail: String,
    /// Set while its delivery is kept.
    pub delivery_id: Option<DeliveryId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ExplanationReason)]
pub enum Reason {
    Queued,
    BeforeCreation,
    NotSubscribed,
    NoItemMatched,
    FilteredOut,
    Paused,
    Disabled,
    Suspended,
    NotNotified,
    Deleted,
    PayloadErased,
}

type Finding = (Reason, &'static str);

impl Service {
    pub async fn explain(&self, caller: &Caller, endpoint: &str, event: &str) -> Result<Explanation> {
        let store = &self.store;
        let (tenant, id) = caller.endpoint(store, endpoint, Scope::to_read).await?;
        // A watch that has no webhook yet has the row, and the answer is what its owner needs to hear.
        let endpoint = load_endpoint(store, tenant, &id).await?.filter(|endpoint| endpoint.retired_at.is_none());
        let endpoint = endpoint.ok_or_else(|| Error::not_found("endpoint"))?;
        let event = any_event_id(event)
            .ok_or_else(|| Error::invalid_field("event_id", "give an event's id, which starts with evt_"))?;
        let event = store.load::<Event>(&keys::event(&event)).await?.filter(|event| event.is_visible_to(tenant));
        let event = event.ok_or_else(|| Error::not_found("event"))?.row;

        let delivery = store.item(&keys::original_delivery(tenant, &event.id, &id)).await?;
        if let Some(delivery) = delivery {
            let detail = "A delivery was queued. Its attempts show what became of it.".to_owned();
            return Ok(Explanation {
                reason: Reason::Queued,
                detail,
                delivery_id: DeliveryId::parse(&delivery.key.sort),
            });
        }
        explain_absence(store, &endpoint, &event).await
    }
}

/// For an endpoint that has no delivery of the event.
pub async fn explain_absence(store: &Store, endpoint: &Endpoint, event: &Event) -> Result<Explanation> {
    let (reason, detail) = find_reason(store, endpoint, event).await?;
    let mut detail = detail.to_owned();
    if event.accepted_at() + HISTORY_LIFETIME < store.now() && event.accepted_at() >= endpoint.id.created_at() {
        detail += " The event is over 30 days old, so this goes by the oldest settings that are still kept.";
    }
    Ok(Explanation { reason, detail, delivery_id: None })
}

/// The first thing that kept it away. What the endpoint asked for comes before its state, so that `paused` means that a
/// recovery would bring the event.
async fn find_reason(store: &Store, endpoint: &Endpoint, event: &Event) -> Result<Finding> {
    let accepted_at = event.accepted_at();
    if matches!(event.route, Route::Feed { notify: false, .. }) {
        return Ok((Reason::NotNotified, "The event was only loaded into the history, and was sent to nobody."));
    }
    if accepted_at < endpoint.id.created_at() {
        return Ok((Reason::BeforeCreation, "The event was accepted before this endpoint or watch was created."));
    }
    if endpoint.retired_at.is_some_and(|deleted_at| deleted_at <= accepted_at) {
        return Ok((Reason::Deleted, "The endpoint had been deleted when the event was accepted."));
    }
    let routing = routing_at(store, endpoint, accepted_at).await?;
    let routing = routing.as_deref().unwrap_or(&endpoint.routing);
    if !routing.attached {
        return Ok((Reason::BeforeCreation, "The watch had no webhook when the event was accepted."));
    }
    let unwanted = match endpoint.id.watch() {
        Some(watch) => unwanted_by_watch(store, &endpoint.tenant, &watch, event).await?,
        None => unwanted_by_subscription(endpoint, routing, event),
    };
    if let Some(finding) = unwanted {
        return Ok(finding);
    }
    if !event.has_payload(store.now()) {
        return Ok((Reason::PayloadErased, "The event's payload has been erased, and nothing more is made of it."));
    }
    if is_filtered_out(store, routing, event).await? {
        return Ok((Reason::FilteredOut, "The endpoint's filter did not match the event."));
    }
    let workspace = workspace_of(store, &endpoint.tenant).await?;
    let standing = standing_at(store, &workspace, accepted_at).await?;
    Ok(match routing {
        _ if standing.suspends(endpoint.id.kind(), endpoint.tenant.mode, accepted_at) => (
            Reason::Suspended,
            "The plan had expired, or allowed fewer items than were watched. Such events are not sent later.",
        ),
        Routing { paused: true, .. } => {
            (Reason::Paused, "The endpoint was paused. Enable it, and recover what it missed within seven days.")
        }
        Routing { disabled: Some(_), .. } => (
            Reason::Disabled,
            "Failures had disabled the endpoint. Enable it, and recover what it missed within seven days.",
        ),
        _ => {
            (Reason::Queued, "The event was for this endpoint. Its delivery is about to be made, or is no longer kept.")
        }
    })
}

fn unwanted_by_subscription(endpoint: &Endpoint, routing: &Routing, event: &Event) -> Option<Finding> {
    let detail = match &event.route {
        Route::Feed { .. } => "The event is of a feed type, which reaches only watches.",
        Route::Workspace(_, recipients) if !recipients.include(&endpoint.id) => "The event was for other endpoints.",
        Route::Direct(_) => "The event was a test of another endpoint.",
        Route::Workspace(..) if event.is_chosen_by(routing) => return None,
        Route::Workspace(..) if !routing.listens_to(&event.extras.channels) => {
            "The event had none of the endpoint's channels."
        }
        Route::Workspace(..) => "The endpoint was not subscribed to the event's type.",
    };
    Some((Reason::NotSubscribed, detail))
}

async fn unwanted_by_watch(store: &Store, tenant: &Tenant, id: &WatchId, event: &Event) -> Result<Option<Finding>> {
    let Some(subject) = load_subject(store, event).await? else {
        return Ok(Some((Reason::NotSubscribed, "The event is not of a feed type, so it reaches only subscriptions.")));
    };
    let Some(watch) = load_watch(store, tenant, id).await?.map(|stored| stored.row) else {
        return Ok(Some((Reason::Deleted, "The watch has been deleted.")));
    };
    let current = watch.items.clone();
    let list = item_list_at(store, id, Some(watch), event.accepted_at()).await?.unwrap_or(current);
    let items = load_watch_items(store, &list).await?;
    let outlines = Outlines::as_of(store, event.accepted_at());
    if WatchTester::new(id.clone()).matches_any(&items, &subject, &outlines, &Allowance::unlimited()).await? {
        return Ok(None);
    }
    Ok(Some((Reason::NoItemMatched, "None of the items that the watch had then matched the event's type and place.")))
}

async fn is_filtered_out(store: &Store, routing: &Routing, event: &Event) -> Result<bool> {
    let Some(source) = routing.filter.clone() else { return Ok(false) };
    let event_type = event.event_type.clone();
    let data = event.data.load(store).await?;
    let judge = move || {
        let filter = Filter::compile_stored(&source).ok()?;
        Some(filter.judge(&Facts::new(&event_type, &data), &mut Budget::share(data.len(), 1)))
    };
    Ok(compute(event.data.size(), judge).await == Some(Verdict::NoMatch))
}
