//! Settings, event types and upkeep.

use serde_json::{Map, Value};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::Service;
use watchpost_service::events::{EventTypeInput, EventTypeView};
use watchpost_service::jobs::QueuedJob;
use watchpost_service::settings::SettingsView;

use crate::call::{Call, Path};
use crate::permission::{Admin, Reader};
use crate::reply::{Reply, Success};

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new()
        .routes(routes!(get_settings, update_settings))
        .routes(routes!(put_event_type, retire_event_type))
        .routes(routes!(start_repair))
        .routes(routes!(start_reseal))
}

/// Shows the settings.
#[utoipa::path(
    get, path = "/v1/admin/settings", tag = "deployment",
    responses((status = 200, body = Success<SettingsView>))
)]
async fn get_settings(call: Call<Reader>) -> Reply {
    Reply::ok(call.service.get_settings(&call.caller).await)
}

/// Merges into the settings. They are in force within 30 seconds.
#[utoipa::path(
    patch, path = "/v1/admin/settings", tag = "deployment",
    request_body = SettingsView,
    responses((status = 200, body = Success<SettingsView>))
)]
async fn update_settings(call: Call<Admin, Map<String, Value>>) -> Reply {
    Reply::ok(call.service.update_settings(&call.caller, &call.body).await)
}

/// Registers or replaces an event type, or brings a retired one back.
#[utoipa::path(
    put, path = "/v1/admin/event-types/{name}", tag = "deployment",
    request_body = EventTypeInput,
    responses((status = 200, body = Success<EventTypeView>))
)]
async fn put_event_type(Path(name): Path, call: Call<Admin, EventTypeInput>) -> Reply {
    Reply::done(call.service.put_event_type(&call.caller, &name, &call.body).await)
}

/// Retires an event type: it can no longer be published or chosen. Subscriptions and waiting deliveries stay.
#[utoipa::path(delete, path = "/v1/admin/event-types/{name}", tag = "deployment", responses((status = 204)))]
async fn retire_event_type(Path(name): Path, call: Call<Admin>) -> Reply {
    Reply::deleted(call.service.retire_event_type(&call.caller, &name).await)
}

/// Starts a job that sets every timer again and finishes any fan-out that never ran.
#[utoipa::path(
    post, path = "/v1/admin/repair", tag = "deployment",
    responses((status = 202, body = Success<QueuedJob>))
)]
async fn start_repair(call: Call<Admin>) -> Reply {
    Reply::queued(call.service.start_repair(&call.caller).await)
}

/// Starts a job that moves every sealed secret to the keyring's current version.
#[utoipa::path(
    post, path = "/v1/admin/reseal", tag = "deployment",
    responses((status = 202, body = Success<QueuedJob>))
)]
async fn start_reseal(call: Call<Admin>) -> Reply {
    Reply::queued(call.service.start_reseal(&call.caller).await)
}
