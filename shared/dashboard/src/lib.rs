//! The customer's dashboard: server-rendered pages over the same use cases as the API.
//!
//! Scopes, audit and idempotency are the service's. A page only hides what its visitor could not do anyway.

mod assets;
mod failure;
mod fields;
mod pages;
mod security;
mod ui;
mod visit;

use axum::http::Uri;
use axum::response::Redirect;
use axum::routing::{any, get, post};
use axum::{Router, middleware};
use watchpost_service::{Error, Service};

use self::failure::Failure;
use self::pages::{
    audit, deliveries, endpoints, history, municipalities, overview, sign_in, unsubscribe, usage, watches, watchlists,
};

/// Serves everything under `/dashboard`.
pub fn router(service: Service) -> Router {
    Router::new()
        .route("/dashboard", get(overview::show))
        .route("/dashboard/", get(Redirect::to("/dashboard")))
        .route("/dashboard/assets/{name}", get(assets::serve))
        .route("/dashboard/sign-in", get(sign_in::key_form).post(sign_in::with_key))
        .route("/dashboard/link", get(sign_in::link_form).post(sign_in::with_link))
        .route("/dashboard/sign-out", post(sign_in::sign_out))
        .route(unsubscribe::PATH, get(unsubscribe::ask).post(unsubscribe::confirm))
        .route("/dashboard/usage", get(usage::show))
        .route("/dashboard/audit", get(audit::show))
        .route("/dashboard/map/municipalities", get(municipalities::within))
        .merge(endpoints::routes())
        .merge(deliveries::routes())
        .merge(watches::routes())
        .merge(history::routes())
        .merge(watchlists::routes())
        .method_not_allowed_fallback(back_to_page)
        .route("/dashboard/{*rest}", any(|| async { Failure(Error::not_found("page")) }))
        .route_layer(middleware::from_fn_with_state(service.clone(), failure::report))
        .route_layer(middleware::from_fn_with_state(security::policy(service.options()), security::guard))
        .with_state(service)
}

/// A form's address ends up in the address bar and in bookmarks. Its page is one level up.
async fn back_to_page(uri: Uri) -> Redirect {
    let parent = uri.path().rsplit_once('/').map(|(parent, _)| parent);
    Redirect::to(parent.filter(|parent| !parent.is_empty()).unwrap_or("/dashboard"))
}
