//! API keys: the workspaces' and the operator's own.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::access::{ApiKeyView, NewOperatorKey, NewWorkspaceKey};
use watchpost_service::listing::{Listing, Paging};

use crate::call::{Call, ListCall, Path};
use crate::permission::Admin;
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(create_workspace_key, list_workspace_keys))
        .routes(routes!(revoke_workspace_key))
        .routes(routes!(create_operator_key, list_operator_keys))
        .routes(routes!(revoke_operator_key))
}

/// Makes a key for a workspace. It is shown only here.
#[utoipa::path(
    post, path = "/v1/admin/workspaces/{id}/keys", tag = "keys",
    request_body = NewWorkspaceKey,
    responses((status = 201, body = Success<ApiKeyView>))
)]
async fn create_workspace_key(Path(id): Path, call: Call<Admin, NewWorkspaceKey>) -> Reply {
    Reply::created(call.service.create_workspace_key(&call.caller, &id, &call.body).await)
}

/// Lists a workspace's keys.
#[utoipa::path(
    get, path = "/v1/admin/workspaces/{id}/keys", tag = "keys",
    params(Paging),
    responses((status = 200, body = Listing<ApiKeyView>))
)]
async fn list_workspace_keys(Path(id): Path, call: ListCall<Admin>) -> Reply {
    Reply::list(call.service.list_keys(&call.caller, Some(&id), &call.paging).await)
}

/// Revokes a workspace's key, within 30 seconds.
#[utoipa::path(delete, path = "/v1/admin/workspaces/{id}/keys/{key_id}", tag = "keys", responses((status = 204)))]
async fn revoke_workspace_key(Path((id, key_id)): Path<(String, String)>, call: Call<Admin>) -> Reply {
    Reply::deleted(call.service.revoke_key(&call.caller, Some(&id), &key_id).await)
}

/// Makes an operator key. It is shown only here.
#[utoipa::path(
    post, path = "/v1/admin/keys", tag = "keys",
    request_body = NewOperatorKey,
    responses((status = 201, body = Success<ApiKeyView>))
)]
async fn create_operator_key(call: Call<Admin, NewOperatorKey>) -> Reply {
    Reply::created(call.service.create_operator_key(&call.caller, &call.body).await)
}

/// Lists the operator keys.
#[utoipa::path(
    get, path = "/v1/admin/keys", tag = "keys",
    params(Paging),
    responses((status = 200, body = Listing<ApiKeyView>))
)]
async fn list_operator_keys(call: ListCall<Admin>) -> Reply {
    Reply::list(call.service.list_keys(&call.caller, None, &call.paging).await)
}

/// Revokes an operator key, within 30 seconds.
#[utoipa::path(delete, path = "/v1/admin/keys/{key_id}", tag = "keys", responses((status = 204)))]
async fn revoke_operator_key(Path(key_id): Path, call: Call<Admin>) -> Reply {
    Reply::deleted(call.service.revoke_key(&call.caller, None, &key_id).await)
}
