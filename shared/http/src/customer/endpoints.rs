//! `/v1/webhooks`. The routes with an id also take a watch's webhook.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::deliveries::{NewReplay, Recover};
use watchpost_service::endpoints::*;
use watchpost_service::jobs::QueuedJob;
use watchpost_service::listing::{Listing, Paging};

use crate::call::{Call, ListCall, Nothing, Path};
use crate::permission::AnyKey;
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(create_subscription, list_subscriptions))
        .routes(routes!(get_endpoint, update_endpoint, delete_endpoint))
        .routes(routes!(send_test))
        .routes(routes!(explain))
        .routes(routes!(recover))
        .routes(routes!(replay))
        .routes(routes!(list_incidents))
        .routes(routes!(acknowledge_incident))
        .routes(routes!(stage_rotation))
        .routes(routes!(activate_rotation))
        .routes(routes!(cancel_rotation))
}

/// Subscribes a URL to event types. The answer has the secret, which is shown only here.
#[utoipa::path(
    post, path = "/v1/webhooks", tag = "endpoints",
    request_body = NewSubscription,
    responses((status = 201, body = Success<EndpointView>))
)]
async fn create_subscription(call: Call<AnyKey, NewSubscription>) -> Reply {
    Reply::created(call.service.create_subscription(&call.caller, &call.body).await)
}

/// Lists the subscriptions.
#[utoipa::path(
    get, path = "/v1/webhooks", tag = "endpoints",
    params(Paging),
    responses((status = 200, body = Listing<EndpointView>))
)]
async fn list_subscriptions(call: ListCall<AnyKey>) -> Reply {
    Reply::list(call.service.list_subscriptions(&call.caller, &call.paging).await)
}

/// Shows an endpoint.
#[utoipa::path(
    get, path = "/v1/webhooks/{id}", tag = "endpoints",
    responses((status = 200, body = Success<EndpointView>))
)]
async fn get_endpoint(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(call.service.get_endpoint(&call.caller, &id).await)
}

/// Says why an endpoint did or did not get an event, as things stood when that was accepted.
#[utoipa::path(
    get, path = "/v1/webhooks/{id}/explain", tag = "endpoints",
    params(ExplainQuery),
    responses((status = 200, body = Success<Explanation>))
)]
async fn explain(Path(id): Path, call: Call<AnyKey, Nothing, ExplainQuery>) -> Reply {
    Reply::ok(call.service.explain(&call.caller, &id, &call.query.event_id).await)
}

/// Changes, pauses or resumes an endpoint.
#[utoipa::path(
    patch, path = "/v1/webhooks/{id}", tag = "endpoints",
    request_body = EndpointPatch,
    responses((status = 200, body = Success<EndpointView>))
)]
async fn update_endpoint(Path(id): Path, call: Call<AnyKey, EndpointPatch>) -> Reply {
    Reply::ok(call.service.update_endpoint(&call.caller, &id, &call.body).await)
}

/// Deletes an endpoint and cancels its queue. Its deliveries stay readable.
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "endpoints", responses((status = 204)))]
async fn delete_endpoint(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::deleted(call.service.delete_endpoint(&call.caller, &id).await)
}

/// Sends a `webhook.test` event, or an example of another type, at once, even in a cooldown. One a minute.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/test", tag = "endpoints",
    request_body = NewTest,
    responses((status = 202, body = Success<QueuedTest>))
)]
async fn send_test(Path(id): Path, call: Call<AnyKey, NewTest>) -> Reply {
    Reply::queued(call.service.send_test(&call.caller, &id, &call.body).await)
}

/// Starts a job that sends again what failed or was missed.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/recover", tag = "endpoints",
    request_body = Recover,
    responses((status = 202, body = Success<QueuedJob>))
)]
async fn recover(Path(id): Path, call: Call<AnyKey, Recover>) -> Reply {
    Reply::queued(call.service.recover(&call.caller, &id, &call.body).await)
}

/// Starts a job that makes new deliveries of kept events that the endpoint wants now, delivered ones too.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/replay", tag = "endpoints",
    request_body = NewReplay,
    responses((status = 202, body = Success<QueuedJob>))
)]
async fn replay(Path(id): Path, call: Call<AnyKey, NewReplay>) -> Reply {
    Reply::queued(call.service.replay(&call.caller, &id, &call.body).await)
}

/// Lists an endpoint's incidents.
#[utoipa::path(
    get, path = "/v1/webhooks/{id}/incidents", tag = "endpoints",
    params(Paging),
    responses((status = 200, body = Listing<IncidentView>))
)]
async fn list_incidents(Path(id): Path, call: ListCall<AnyKey>) -> Reply {
    Reply::list(call.service.list_incidents(&call.caller, &id, &call.paging).await)
}

/// Stops an incident's reminders.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/incidents/acknowledge", tag = "endpoints",
    request_body = Acknowledgement,
    responses((status = 200, body = Success<IncidentView>))
)]
async fn acknowledge_incident(Path(id): Path, call: Call<AnyKey, Acknowledgement>) -> Reply {
    Reply::done(call.service.acknowledge_incident(&call.caller, &id, &call.body).await)
}

/// Makes a new secret, which signs nothing until it is activated.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/secret-rotation", tag = "endpoints",
    responses((status = 201, body = Success<StagedRotation>))
)]
async fn stage_rotation(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::created(call.service.stage_rotation(&call.caller, &id).await)
}

/// Signs every later attempt with the staged secret.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/secret-rotation/activate", tag = "endpoints",
    request_body = ActivateRotation,
    responses((status = 200, body = Success<EndpointView>))
)]
async fn activate_rotation(Path(id): Path, call: Call<AnyKey, ActivateRotation>) -> Reply {
    Reply::done(call.service.activate_rotation(&call.caller, &id, &call.body).await)
}

/// Discards the staged secret.
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/secret-rotation/cancel", tag = "endpoints",
    request_body = CancelRotation,
    responses((status = 200, body = Success<EndpointView>))
)]
async fn cancel_rotation(Path(id): Path, call: Call<AnyKey, CancelRotation>) -> Reply {
    Reply::done(call.service.cancel_rotation(&call.caller, &id, &call.body).await)
}
