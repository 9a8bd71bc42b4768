//! Svix's API, at `/api/v1`. This crate only translates: paths, queries, statuses and errors. The rules are the
//! service's.

mod applications;
mod attempts;
mod auth;
mod call;
mod document;
mod endpoints;
mod event_types;
mod failure;
mod import_checks;
mod messages;
mod openapi_import;
mod operation;
mod query;
mod tasks;
mod unsupported;

use std::time::Duration;

use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get};
use axum::{Json, Router};
use tower_http::cors::{AllowHeaders, AllowMethods, Any, CorsLayer};
use watchpost_service::Service;

pub use self::document::openapi;
use self::operation::{Operation, operation};

const ROOT: &str = "/api/v1";

fn operations() -> Vec<Operation> {
    let healthy = |request| operation(request, "Check that it is up, with no token", async || StatusCode::NO_CONTENT);
    let all = [
        vec![healthy("GET /health"), healthy("GET /health/ping")],
        applications::operations(),
        attempts::operations(),
        auth::operations(),
        endpoints::operations(),
        event_types::operations(),
        import_checks::operations(),
        messages::operations(),
        tasks::operations(),
    ];
    all.into_iter().flatten().collect()
}

pub fn router(service: Service) -> Router {
    let mut router = Router::new().route(&format!("{ROOT}/openapi.json"), get(async || Json(openapi())));
    for Operation { path, handler, .. } in operations() {
        // Old libraries end every path with a slash, and follow no redirect.
        router = router.route(&format!("{ROOT}{path}"), handler.clone()).route(&format!("{ROOT}{path}/"), handler);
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
