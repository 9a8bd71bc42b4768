//! The event log.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::events::{EventFilter, EventStory, EventView, StoryQuery};
use watchpost_service::listing::{Listing, Paging};

use crate::call::{Call, ListCall, Nothing, Path};
use crate::permission::{Admin, Reader};
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new().routes(routes!(list_events)).routes(routes!(get_event)).routes(routes!(erase_payload))
}

/// Lists a workspace's events, without their data. It may lag by seconds.
#[utoipa::path(
    get, path = "/v1/admin/events", tag = "event log",
    params(EventFilter, Paging),
    responses((status = 200, body = Listing<EventView>))
)]
async fn list_events(call: ListCall<Reader, EventFilter>) -> Reply {
    Reply::list(call.service.list_events(&call.caller, &call.filter, &call.paging).await)
}

/// Shows an event with its data and deliveries, and why other endpoints got none.
#[utoipa::path(
    get, path = "/v1/admin/events/{id}", tag = "event log",
    params(StoryQuery),
    responses((status = 200, body = Success<EventStory>))
)]
async fn get_event(Path(id): Path, call: Call<Reader, Nothing, StoryQuery>) -> Reply {
    Reply::ok(call.service.get_event(&call.caller, &id, &call.query).await)
}

/// Erases an event's data and its kept replies, and cancels its unsent deliveries.
#[utoipa::path(delete, path = "/v1/admin/events/{id}/payload", tag = "event log", responses((status = 204)))]
async fn erase_payload(Path(id): Path, call: Call<Admin>) -> Reply {
    Reply::deleted(call.service.erase_payload(&call.caller, &id).await)
}
