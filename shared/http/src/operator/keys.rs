//! API keys, the workspaces' and the operator's own, and the log of what the operator's have done.

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::access::{ApiKeyView, NewOperatorKey, NewWorkspaceKey};
use watchpost_service::audit::{OperatorAuditEntry, OperatorAuditFilter};
use watchpost_service::listing::{Listing, Paging};

use crate::call::{Call, ListCall, Path};
use crate::permission::{Admin, Reader};
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(create_workspace_key, list_workspace_keys))
        .routes(routes!(revoke_workspace_key))
        .routes(routes!(create_operator_key, list_operator_keys))
        .routes(routes!(revoke_operator_key))
        .routes(routes!(list_operator_audit))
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
async fn list_workspace_keys(Path(id): Path, call: ListCall<Reader>) -> Reply {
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
async fn list_operator_keys(call: ListCall<Reader>) -> Reply {
    Reply::list(call.service.list_keys(&call.caller, None, &call.paging).await)
}

/// Revokes an operator key, within 30 seconds.
#[utoipa::path(delete, path = "/v1/admin/keys/{key_id}", tag = "keys", responses((status = 204)))]
async fn revoke_operator_key(Path(key_id): Path, call: Call<Admin>) -> Reply {
    Reply::deleted(call.service.revoke_key(&call.caller, None, &key_id).await)
}

/// Lists what the operator's keys have changed in the last year, 100 to a page. Publishing and loading are left out.
#[utoipa::path(
    get, path = "/v1/admin/audit", tag = "keys",
    params(OperatorAuditFilter, Paging),
    responses((status = 200, body = Listing<OperatorAuditEntry>))
)]
async fn list_operator_audit(call: ListCall<Reader, OperatorAuditFilter>) -> Reply {
    Reply::list(call.service.operator_audit_log(&call.caller, &call.filter, &call.paging).await)
}
