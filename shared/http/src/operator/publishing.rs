//! What a key with the scope `publish` can do: events and sources.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::events::{Accepted, BatchEntry, NewEvent, NewEvents};
use watchpost_service::jobs::QueuedJob;
use watchpost_service::prices::{Activation, Loaded, Observations};

use crate::call::{BulkCall, Path};
use crate::permission::Publisher;
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(publish_event))
        .routes(routes!(publish_events))
        .routes(routes!(load_observations))
        .routes(routes!(activate_version))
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

/// Loads up to 1,000 prices into a version that is not active yet.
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

/// Makes a version current, and starts the job that tests the watchlists against it.
#[utoipa::path(
    post, path = "/v1/admin/sources/{id}/versions/{version}/activate", tag = "publishing",
    request_body = Activation,
    responses((status = 202, body = Success<QueuedJob>))
)]
async fn activate_version(Path((id, version)): Path<(String, String)>, call: BulkCall<Publisher, Activation>) -> Reply {
    Reply::queued(call.service.activate_version(&call.caller, &id, &version, &call.body).await)
}
