//! Event types, the history, and what else any key can read.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::events::{EventTypeFilter, EventTypeView};
use watchpost_service::history::{EventCount, FeedEvent, HistoryParams, HistoryQuery};
use watchpost_service::jobs::JobView;
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::workspaces::{Usage, UsageQuery};

use crate::call::{BulkCall, Call, ListCall, Nothing, Path};
use crate::permission::AnyKey;
use crate::reply::{Reply, Success, in_turn};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(list_event_types))
        .routes(routes!(get_event_type))
        .routes(routes!(list_events))
        .routes(routes!(query_events))
        .routes(routes!(count_events))
        .routes(routes!(get_usage))
        .routes(routes!(get_job))
}

/// Lists the event types, by name.
#[utoipa::path(
    get, path = "/v1/event-types", tag = "events",
    params(EventTypeFilter, Paging),
    responses((status = 200, body = Listing<EventTypeView>))
)]
async fn list_event_types(call: ListCall<AnyKey, EventTypeFilter>) -> Reply {
    Reply::list(call.service.list_event_types(&call.caller, &call.filter, &call.paging).await)
}

/// Shows an event type, even a retired one.
#[utoipa::path(
    get, path = "/v1/event-types/{name}", tag = "events",
    responses((status = 200, body = Success<EventTypeView>))
)]
async fn get_event_type(Path(name): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(call.service.get_event_type(&call.caller, &name).await)
}

/// Reads the feed's history. Each live event returned counts towards the plan's limit.
#[utoipa::path(
    get, path = "/v1/events", tag = "events",
    params(HistoryParams, Paging),
    responses((status = 200, body = Listing<FeedEvent>))
)]
async fn list_events(call: ListCall<AnyKey, HistoryParams>) -> Reply {
    let read = async { call.service.read_history(&call.caller, &call.filter.into_query(call.paging)?).await };
    Reply::found(in_turn(read).await)
}

/// The same, with the selectors in a body.
#[utoipa::path(
    post, path = "/v1/events/query", tag = "events",
    request_body = HistoryQuery,
    responses((status = 200, body = Listing<FeedEvent>))
)]
async fn query_events(call: BulkCall<AnyKey, HistoryQuery>) -> Reply {
    Reply::found(in_turn(call.service.read_history(&call.caller, &call.body)).await)
}

/// Counts the events that a query would return, up to 10,000. It costs one read.
#[utoipa::path(
    post, path = "/v1/events/count", tag = "events",
    request_body = HistoryQuery,
    responses((status = 200, body = Success<EventCount>))
)]
async fn count_events(call: BulkCall<AnyKey, HistoryQuery>) -> Reply {
    Reply::done(in_turn(call.service.count_history(&call.caller, &call.body)).await)
}

/// Shows a month's use of the plan, and the latest suspensions.
#[utoipa::path(
    get, path = "/v1/usage", tag = "account",
    params(UsageQuery),
    responses((status = 200, body = Success<Usage>))
)]
async fn get_usage(call: Call<AnyKey, Nothing, UsageQuery>) -> Reply {
    Reply::ok(call.service.usage(&call.caller, call.query.period.as_deref()).await)
}

/// Shows a job's progress to whoever started it.
#[utoipa::path(get, path = "/v1/jobs/{id}", tag = "account", responses((status = 200, body = Success<JobView>)))]
async fn get_job(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(call.service.get_job(&call.caller, &id).await)
}
