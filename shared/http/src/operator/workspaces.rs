//! `/v1/admin/workspaces`, and what bears on their plans.

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::access::{NewPortalLink, PortalLink};
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::workspaces::{NewWorkspace, StripeReceipt, Usage, UsageQuery, WorkspacePatch, WorkspaceView};

use crate::call::{Call, ListCall, Path, origin_of, read_body};
use crate::permission::{Admin, Reader};
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(create_workspace, list_workspaces))
        .routes(routes!(get_workspace, update_workspace, delete_workspace))
        .routes(routes!(list_usage))
        .routes(routes!(create_portal_link))
        .routes(routes!(end_portal_sessions))
        .routes(routes!(hear_stripe))
}

/// Adds a customer.
#[utoipa::path(
    post, path = "/v1/admin/workspaces", tag = "workspaces",
    request_body = NewWorkspace,
    responses((status = 201, body = Success<WorkspaceView>))
)]
async fn create_workspace(call: Call<Admin, NewWorkspace>) -> Reply {
    Reply::created(call.service.create_workspace(&call.caller, call.body).await)
}

/// Lists the workspaces.
#[utoipa::path(
    get, path = "/v1/admin/workspaces", tag = "workspaces",
    params(Paging),
    responses((status = 200, body = Listing<WorkspaceView>))
)]
async fn list_workspaces(call: ListCall<Reader>) -> Reply {
    Reply::list(call.service.list_workspaces(&call.caller, &call.paging).await)
}

/// Shows a workspace.
#[utoipa::path(
    get, path = "/v1/admin/workspaces/{id}", tag = "workspaces",
    responses((status = 200, body = Success<WorkspaceView>))
)]
async fn get_workspace(Path(id): Path, call: Call<Reader>) -> Reply {
    Reply::ok(call.service.get_workspace(&call.caller, &id).await)
}

/// Changes a workspace, merging inside `plan` too.
#[utoipa::path(
    patch, path = "/v1/admin/workspaces/{id}", tag = "workspaces",
    request_body = WorkspacePatch,
    responses((status = 200, body = Success<WorkspaceView>))
)]
async fn update_workspace(Path(id): Path, call: Call<Admin, WorkspacePatch>) -> Reply {
    Reply::ok(call.service.update_workspace(&call.caller, &id, &call.body).await)
}

/// Erases a workspace and its data.
#[utoipa::path(delete, path = "/v1/admin/workspaces/{id}", tag = "workspaces", responses((status = 204)))]
async fn delete_workspace(Path(id): Path, call: Call<Admin>) -> Reply {
    Reply::deleted(call.service.delete_workspace(&call.caller, &id).await)
}

/// Lists every workspace's use of its plan in a month.
#[utoipa::path(
    get, path = "/v1/admin/usage", tag = "workspaces",
    params(UsageQuery, Paging),
    responses((status = 200, body = Listing<Usage>))
)]
async fn list_usage(call: ListCall<Reader, UsageQuery>) -> Reply {
    Reply::list(call.service.list_usage(&call.caller, call.filter.period.as_deref(), &call.paging).await)
}

/// Makes a link that signs in to the dashboard once, within ten minutes.
#[utoipa::path(
    post, path = "/v1/admin/workspaces/{id}/portal-links", tag = "workspaces",
    request_body = NewPortalLink,
    responses((status = 201, body = Success<PortalLink>))
)]
async fn create_portal_link(Path(id): Path, headers: HeaderMap, call: Call<Admin, NewPortalLink>) -> Reply {
    Reply::created(call.service.create_portal_link(&call.caller, &id, &call.body, &origin_of(&headers)).await)
}

/// Ends a workspace's portal links, and signs everyone out of its dashboard.
#[utoipa::path(delete, path = "/v1/admin/workspaces/{id}/portal-sessions", tag = "workspaces", responses((status = 204)))]
async fn end_portal_sessions(Path(id): Path, call: Call<Admin>) -> Reply {
    Reply::deleted(call.service.end_portal_sessions(&call.caller, &id).await)
}

/// Takes Stripe's subscription webhooks, signed with the deployment's Stripe secret, and sets plans by them.
#[utoipa::path(
    post, path = "/v1/billing/stripe", tag = "workspaces",
    security(()),
    request_body = Object,
    params(("Stripe-Signature" = String, Header)),
    responses((status = 200, body = Success<StripeReceipt>))
)]
async fn hear_stripe(State(service): State<Service>, headers: HeaderMap, request: Request) -> Reply {
    // Anyone can post here, so the limit is lower than for callers with a key.
    const MAX_BYTES: usize = 512 * 1024;
    let signature = headers.get("stripe-signature").and_then(|value| value.to_str().ok()).unwrap_or_default();
    let body = read_body(&headers, request.into_body(), MAX_BYTES);
    Reply::ok(async { service.receive_stripe_event(signature, &body.await?).await }.await)
}
