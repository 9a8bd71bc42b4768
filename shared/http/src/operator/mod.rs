//! The operator's routes.

mod deployment;
mod events;
mod health;
mod keys;
mod publishing;
mod workspaces;

use utoipa_axum::router::OpenApiRouter;
use watchpost_service::Service;

pub fn routes() -> OpenApiRouter<Service> {
    deployment::routes()
        .merge(events::routes())
        .merge(health::routes())
        .merge(keys::routes())
        .merge(publishing::routes())
        .merge(workspaces::routes())
}
