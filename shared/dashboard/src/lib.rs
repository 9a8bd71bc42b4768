//! The customers' dashboard and the operator's console: server-rendered pages over the same use cases as the API.
//!
//! Scopes, audit and idempotency are the service's. A page only hides what its visitor could not do anyway.

#[macro_use]
mod words;

mod assets;
mod brand;
mod console;
mod failure;
mod fields;
mod pages;
mod security;
mod site;
mod ui;
mod viewer;
mod visit;

use axum::http::Uri;
use axum::response::Redirect;
use axum::routing::{any, get, post};
use axum::{Router, middleware};
use watchpost_service::{Error, Service};

use self::failure::Failure;
use self::pages::{
    audit, deliveries, endpoints, event_types, history, municipalities, overview, portal_link, sign_in, svix_paths,
    unsubscribe, usage, watches, watchlists,
};
use self::site::Site;

/// Serves everything under `/dashboard`.
pub fn router(service: Service) -> Router {
    let pages = Router::new()
        .route("/dashboard", get(overview::show))
        .route(portal_link::PATH, get(portal_link::show).post(portal_link::sign_in))
        .route(svix_paths::PATH, get(svix_paths::follow))
        .route(unsubscribe::PATH, get(unsubscribe::ask).post(unsubscribe::confirm))
        .route("/dashboard/usage", get(usage::show))
        .route("/dashboard/audit", get(audit::show))
        .route("/dashboard/map/municipalities", get(municipalities::within))
        .merge(endpoints::routes())
        .merge(deliveries::routes())
        .merge(event_types::routes())
        .merge(watches::routes())
        .merge(history::routes())
        .merge(watchlists::routes());
    let files = Router::new().route(brand::LOGO_PATH, get(brand::logo)).route(brand::THEME_PATH, get(brand::theme));
    finish(Site::Dashboard, pages, files, service)
}

/// Serves everything under `/console`.
pub fn console_router(service: Service) -> Router {
    finish(Site::Console, console::routes(), Router::new(), service)
}

/// Adds what both sites have: assets, signing in and out, pages for failures, and the protections.
fn finish(site: Site, pages: Router<Service>, files: Router<Service>, service: Service) -> Router {
    let protect = |routes: Router<Service>| {
        routes
            .route_layer(middleware::from_fn_with_state(service.clone(), failure::report))
            .route_layer(middleware::from_fn_with_state(service.clone(), security::guard))
    };
    let pages = pages
        .route(&site.path(""), get(Redirect::to(site.root())))
        .route(&site.path("sign-in"), get(sign_in::key_form).post(sign_in::with_key))
        .route(&site.path("sign-out"), post(sign_in::sign_out))
        .method_not_allowed_fallback(back_to_page)
        .route(&site.path("{*rest}"), any(|| async { Failure(Error::not_found("page")) }));
    // Files are the same for everyone, so no session is read for them.
    let files = files.route(&site.path("assets/{name}"), get(assets::serve));
    protect(pages)
        .route_layer(middleware::from_fn_with_state(service.clone(), viewer::identify))
        .merge(protect(files))
        .with_state(service.clone())
}

/// A form's address ends up in the address bar and in bookmarks. Its page is one level up.
async fn back_to_page(site: Site, uri: Uri) -> Redirect {
    let parent = uri.path().rsplit_once('/').map(|(parent, _)| parent);
    Redirect::to(parent.filter(|parent| !parent.is_empty()).unwrap_or(site.root()))
}
