//! Svix's API, at `/api/v1`. This crate only translates: paths, queries, statuses and errors. The rules are the
//! service's.

mod applications;
mod attempts;
mod auth;
mod call;
mod endpoints;
mod event_types;
mod failure;
mod import_checks;
mod messages;
mod openapi_import;
mod query;
mod tasks;
mod unsupported;

use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodRouter, any, get};
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};
use watchpost_service::Service;

const ROOT: &str = "/api/v1";

/// Each path under [`ROOT`], with its methods.
type Routes = Vec<(String, MethodRouter<Service>)>;

fn routes<const N: usize>(routes: [(&str, MethodRouter<Service>); N]) -> Routes {
    routes.map(|(path, methods)| (path.to_owned(), methods)).into()
}

pub fn router(service: Service) -> Router {
    let healthy = || get(async || StatusCode::NO_CONTENT);
    let all = [
        routes([("/health", healthy()), ("/health/ping", healthy())]),
        applications::routes(),
        attempts::routes(),
        auth::routes(),
        endpoints::routes(),
        event_types::routes(),
        import_checks::routes(),
        messages::routes(),
        tasks::routes(),
    ];
    let mut router = Router::new();
    for (path, methods) in all.into_iter().flatten() {
        // Old libraries end every path with a slash, and follow no redirect.
        router = router.route(&format!("{ROOT}{path}"), methods.clone()).route(&format!("{ROOT}{path}/"), methods);
    }
    // Browsers call it with an application's token. No cookie counts here, so any site may.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(AllowMethods::any())
        .allow_headers(AllowHeaders::mirror_request())
        .max_age(Duration::from_secs(600));
    router
        .route(&format!("{ROOT}/{{*rest}}"), any(unsupported::answer))
        .route(&format!("/ingest{ROOT}/{{*rest}}"), any(unsupported::answer))
        .method_not_allowed_fallback(unsupported::answer)
        .layer((cors, from_fn_with_state(service.clone(), watchpost_http::finish_response)))
        .with_state(service)
}

/// Whether a `POST` there sends a message.
pub fn is_path_of_messages(path: &str) -> bool {
    let app = path.strip_prefix(ROOT).and_then(|rest| rest.strip_prefix("/app/")?.split_once('/'));
    matches!(app, Some((_, "msg" | "msg/")))
}
