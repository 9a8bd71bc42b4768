//! Who is failing, and the health of the whole.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::health::{Failures, HealthView, OpenIncident};
use watchpost_service::listing::{Listing, Paging};

use crate::call::{Call, ListCall};
use crate::permission::Reader;
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new().routes(routes!(list_open_incidents)).routes(routes!(get_failures)).routes(routes!(get_health))
}

/// Lists the unresolved incidents of all workspaces, newest first.
#[utoipa::path(
    get, path = "/v1/admin/incidents", tag = "deployment",
    params(Paging),
    responses((status = 200, body = Listing<OpenIncident>))
)]
async fn list_open_incidents(call: ListCall<Reader>) -> Reply {
    Reply::list(call.service.list_open_incidents(&call.caller, &call.paging).await)
}

/// Shows the endpoints that have had the most deliveries fail for good in the last 24 hours, with or without an incident.
#[utoipa::path(
    get, path = "/v1/admin/failures", tag = "deployment",
    responses((status = 200, body = Success<Failures>))
)]
async fn get_failures(call: Call<Reader>) -> Reply {
    Reply::ok(call.service.recent_failures(&call.caller).await)
}

/// Shows the traffic, the backlog and whatever is late, across all workspaces.
#[utoipa::path(
    get, path = "/v1/admin/health", tag = "deployment",
    responses((status = 200, body = Success<HealthView>))
)]
async fn get_health(call: Call<Reader>) -> Reply {
    Reply::ok(call.service.health(&call.caller).await)
}
