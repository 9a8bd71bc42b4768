//! The customers' routes.

mod deliveries;
mod endpoints;
mod events;
mod sink;
mod watches;
mod watchlists;

use utoipa_axum::router::OpenApiRouter;
use watchpost_service::Service;

pub fn routes() -> OpenApiRouter<Service> {
    deliveries::routes()
        .merge(endpoints::routes())
        .merge(events::routes())
        .merge(sink::routes())
        .merge(watches::routes())
        .merge(watchlists::routes())
}
