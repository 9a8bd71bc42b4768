//! `/v1/watches`.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::deliveries::WatchAttempt;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::watches::{NewWatch, WatchPatch, WatchView, WebhookInput, webhook_id};

use crate::call::{BulkCall, Call, ListCall, Path};
use crate::permission::AnyKey;
use crate::reply::{Reply, Success, in_turn};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(create_watch, list_watches))
        .routes(routes!(get_watch, update_watch, delete_watch))
        .routes(routes!(put_watch_webhook, get_watch_webhook, delete_watch_webhook))
        .routes(routes!(rotate_watch_secret))
        .routes(routes!(list_watch_attempts))
        .routes(routes!(list_webhook_attempts))
}

/// Watches parcels, municipalities, areas or keys.
#[utoipa::path(
    post, path = "/v1/watches", tag = "watches",
    request_body = NewWatch,
    responses((status = 201, body = Success<WatchView>))
)]
async fn create_watch(call: BulkCall<AnyKey, NewWatch>) -> Reply {
    Reply::created(call.service.create_watch(&call.caller, &call.body).await)
}

/// Lists the watches.
#[utoipa::path(
    get, path = "/v1/watches", tag = "watches",
    params(Paging),
    responses((status = 200, body = Listing<WatchView>))
)]
async fn list_watches(call: ListCall<AnyKey>) -> Reply {
    Reply::list(in_turn(call.service.list_watches(&call.caller, &call.paging)).await)
}

/// Shows a watch.
#[utoipa::path(get, path = "/v1/watches/{id}", tag = "watches", responses((status = 200, body = Success<WatchView>)))]
async fn get_watch(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(in_turn(call.service.get_watch(&call.caller, &id)).await)
}

/// Pauses or resumes a watch, or changes its items.
#[utoipa::path(
    patch, path = "/v1/watches/{id}", tag = "watches",
    request_body = WatchPatch,
    responses((status = 200, body = Success<WatchView>))
)]
async fn update_watch(Path(id): Path, call: BulkCall<AnyKey, WatchPatch>) -> Reply {
    Reply::ok(in_turn(call.service.update_watch(&call.caller, &id, &call.body)).await)
}

/// Deletes a watch and cancels its queue.
#[utoipa::path(delete, path = "/v1/watches/{id}", tag = "watches", responses((status = 204)))]
async fn delete_watch(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::deleted(call.service.delete_watch(&call.caller, &id).await)
}

/// Sets the watch's webhook, with a new secret. Its earlier queue is cancelled.
#[utoipa::path(
    put, path = "/v1/watches/{id}/webhook", tag = "watches",
    request_body = WebhookInput,
    responses((status = 200, body = Success<EndpointView>))
)]
async fn put_watch_webhook(Path(id): Path, call: Call<AnyKey, WebhookInput>) -> Reply {
    Reply::done(call.service.put_watch_webhook(&call.caller, &id, &call.body).await)
}

/// Shows the watch's webhook.
#[utoipa::path(
    get, path = "/v1/watches/{id}/webhook", tag = "watches",
    responses((status = 200, body = Success<EndpointView>))
)]
async fn get_watch_webhook(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(call.service.get_endpoint(&call.caller, &webhook_id(&id)).await)
}

/// Takes the watch's webhook away and cancels its queue.
#[utoipa::path(delete, path = "/v1/watches/{id}/webhook", tag = "watches", responses((status = 204)))]
async fn delete_watch_webhook(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::deleted(call.service.delete_endpoint(&call.caller, &webhook_id(&id)).await)
}

/// Puts a new secret in force at once. The queue is kept.
#[utoipa::path(
    post, path = "/v1/watches/{id}/webhook/rotate", tag = "watches",
    responses((status = 200, body = Success<EndpointView>))
)]
async fn rotate_watch_secret(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::done(call.service.rotate_watch_secret(&call.caller, &id).await)
}

/// Lists the watch's attempts.
#[utoipa::path(
    get, path = "/v1/watches/{id}/attempts", tag = "watches",
    params(Paging),
    responses((status = 200, body = Listing<WatchAttempt>))
)]
async fn list_watch_attempts(Path(id): Path, call: ListCall<AnyKey>) -> Reply {
    Reply::list(call.service.list_watch_attempts(&call.caller, &id, &call.paging).await)
}

/// The same list, under the webhook.
#[utoipa::path(
    get, path = "/v1/watches/{id}/webhook/attempts", tag = "watches",
    params(Paging),
    responses((status = 200, body = Listing<WatchAttempt>))
)]
async fn list_webhook_attempts(Path(id): Path, call: ListCall<AnyKey>) -> Reply {
    list_watch_attempts(Path(id), call).await
}
