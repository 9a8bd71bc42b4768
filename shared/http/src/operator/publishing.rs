//! What a key with the scope `publish` can do: events, sources and places.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::batch::BatchEntry;
use watchpost_service::events::{Accepted, NewEvent, NewEvents};
use watchpost_service::jobs::QueuedJob;
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::places::{NewPlaces, PlaceQuery, PlaceView};
use watchpost_service::sources::{Activation, Loaded, NewRecords, Observations, SourceView};

use crate::call::{BulkCall, Call, ListCall, Nothing, Path};
use crate::permission::{AnyOperator, Publisher};
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(publish_event))
        .routes(routes!(publish_events))
        .routes(routes!(load_observations))
        .routes(routes!(load_records))
        .routes(routes!(activate_version))
        .routes(routes!(list_sources))
        .routes(routes!(load_places, get_place))
}

/// Publishes an event. It is durable once this answers.
#[utoipa::path(
    post, path = "/v1/admin/events", tag = "publishing",
    request_body = NewEvent,
    responses((status = 202, body = Success<Accepted>))
)]
async fn publish_event(call: BulkCall<Publisher, NewEvent>) -> Reply {
    Reply::queued(call.service.publish(&call.caller, &call.body).await)
}

/// Publishes up to 100 events, and answers for each in order.
#[utoipa::path(
    post, path = "/v1/admin/events/batch", tag = "publishing",
    request_body = NewEvents,
    responses((status = 202, body = Success<Vec<BatchEntry>>))
)]
async fn publish_events(call: BulkCall<Publisher, NewEvents>) -> Reply {
    Reply::queued(call.service.publish_batch(&call.caller, call.body).await)
}

/// Loads up to 1,000 offers into a version that is not active yet.
#[utoipa::path(
    post, path = "/v1/admin/sources/{id}/versions/{version}/observations", tag = "publishing",
    request_body = Observations,
    responses((status = 200, body = Success<Loaded>))
)]
async fn load_observations(
    Path((id, version)): Path<(String, String)>,
    call: BulkCall<Publisher, Observations>,
) -> Reply {
    Reply::done(call.service.load_observations(&call.caller, &id, &version, &call.body).await)
}

/// Loads up to 1,000 records into a version that is not active yet.
#[utoipa::path(
    post, path = "/v1/admin/sources/{id}/versions/{version}/records", tag = "publishing",
    request_body = NewRecords,
    responses((status = 200, body = Success<Loaded>))
)]
async fn load_records(Path((id, version)): Path<(String, String)>, call: BulkCall<Publisher, NewRecords>) -> Reply {
    Reply::done(call.service.load_records(&call.caller, &id, &version, call.body).await)
}

/// Makes a version current. Its job tests the watchlists against its prices, or publishes the changes of its records.
#[utoipa::path(
    post, path = "/v1/admin/sources/{id}/versions/{version}/activate", tag = "publishing",
    request_body = Activation,
    responses((status = 202, body = Success<QueuedJob>))
)]
async fn activate_version(Path((id, version)): Path<(String, String)>, call: BulkCall<Publisher, Activation>) -> Reply {
    Reply::queued(call.service.activate_version(&call.caller, &id, &version, &call.body).await)
}

/// Lists the sources, by id.
#[utoipa::path(
    get, path = "/v1/admin/sources", tag = "publishing",
    params(Paging),
    responses((status = 200, body = Listing<SourceView>))
)]
async fn list_sources(call: ListCall<AnyOperator>) -> Reply {
    Reply::list(call.service.list_sources(&call.caller, &call.paging).await)
}

/// Adds or replaces up to 1,000 outlines. Once its job is done, all watch items are judged by them.
#[utoipa::path(
    post, path = "/v1/admin/places", tag = "publishing",
    request_body = NewPlaces,
    responses((status = 202, body = Success<QueuedJob>))
)]
async fn load_places(call: BulkCall<Publisher, NewPlaces>) -> Reply {
    Reply::queued(call.service.load_places(&call.caller, call.body).await)
}

/// Shows the outline of a parcel or a municipality.
#[utoipa::path(
    get, path = "/v1/admin/places", tag = "publishing",
    params(PlaceQuery),
    responses((status = 200, body = Success<PlaceView>))
)]
async fn get_place(call: Call<AnyOperator, Nothing, PlaceQuery>) -> Reply {
    Reply::ok(call.service.get_place(&call.caller, &call.query).await)
}
