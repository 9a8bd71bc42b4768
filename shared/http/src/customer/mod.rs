//! The customers' routes.

mod deliveries;
mod endpoints;
mod events;
mod watches;
mod watchlists;

use utoipa_axum::router::OpenApiRouter;
use watchpost_service::Service;

pub fn routes() -> OpenApiRouter<Service> {
    deliveries::routes()
        .merge(endpoints::routes())
        .merge(events::routes())
        .merge(watches::routes())
        .merge(watchlists::routes())
}
