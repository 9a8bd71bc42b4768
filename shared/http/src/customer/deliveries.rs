//! Deliveries, their metrics, and the audit log.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::audit::AuditEntryView;
use watchpost_service::deliveries::{DeliveryFilter, DeliveryView, ReplyView};
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::metrics::{Metrics, MetricsFilter};

use crate::call::{Call, ListCall, Nothing, Path};
use crate::permission::AnyKey;
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(list_deliveries))
        .routes(routes!(get_delivery))
        .routes(routes!(get_payload))
        .routes(routes!(list_replies))
        .routes(routes!(retry_delivery))
        .routes(routes!(get_metrics))
        .routes(routes!(get_audit_log))
}

/// Lists deliveries.
#[utoipa::path(
    get, path = "/v1/webhook-deliveries", tag = "deliveries",
    params(DeliveryFilter, Paging),
    responses((status = 200, body = Listing<DeliveryView>))
)]
async fn list_deliveries(call: ListCall<AnyKey, DeliveryFilter>) -> Reply {
    Reply::list(call.service.list_deliveries(&call.caller, &call.filter, &call.paging).await)
}

/// Shows a delivery with its attempts.
#[utoipa::path(
    get, path = "/v1/webhook-deliveries/{id}", tag = "deliveries",
    responses((status = 200, body = Success<DeliveryView>))
)]
async fn get_delivery(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(call.service.get_delivery(&call.caller, &id).await)
}

/// Gives the exact body that the receiver gets.
#[utoipa::path(
    get, path = "/v1/webhook-deliveries/{id}/payload", tag = "deliveries",
    responses((status = 200, body = Object))
)]
async fn get_payload(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::bytes("application/json", call.service.get_payload(&call.caller, &id).await.map(|payload| payload.body))
}

/// Gives the replies to a delivery's failed attempts, oldest first, if its endpoint has `keep_replies`.
#[utoipa::path(
    get, path = "/v1/webhook-deliveries/{id}/replies", tag = "deliveries",
    responses((status = 200, body = Success<Vec<ReplyView>>))
)]
async fn list_replies(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::ok(call.service.list_replies(&call.caller, &id).await)
}

/// Starts a new round for a failed delivery, with the same ids.
#[utoipa::path(
    post, path = "/v1/webhook-deliveries/{id}/retry", tag = "deliveries",
    responses((status = 202, body = Success<DeliveryView>))
)]
async fn retry_delivery(Path(id): Path, call: Call<AnyKey>) -> Reply {
    Reply::queued(call.service.retry_delivery(&call.caller, &id).await)
}

/// Sums up the deliveries of the last seven days. It may lag by a minute.
#[utoipa::path(
    get, path = "/v1/webhook-metrics", tag = "deliveries",
    params(MetricsFilter),
    responses((status = 200, body = Success<Metrics>))
)]
async fn get_metrics(call: Call<AnyKey, Nothing, MetricsFilter>) -> Reply {
    Reply::ok(call.service.delivery_metrics(&call.caller, &call.query).await)
}

/// Gives the newest management actions, 100 by default.
#[utoipa::path(
    get, path = "/v1/webhook-audit", tag = "deliveries",
    params(Paging),
    responses((status = 200, body = Listing<AuditEntryView>))
)]
async fn get_audit_log(call: ListCall<AnyKey>) -> Reply {
    Reply::list(call.service.audit_log(&call.caller, &call.paging).await)
}
