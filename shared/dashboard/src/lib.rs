//! The customer's dashboard: server-rendered pages over the same use cases as the API.

use axum::Router;
use watchpost_service::Service;

pub fn router(_service: Service) -> Router {
    Router::new()
}
