//! The HTTP API: routes by resource over the service's use cases, and the OpenAPI document made from them.

mod call;
mod customer;
mod openapi;
mod operator;
mod permission;
mod problem;
mod reply;
mod request_id;
mod upload;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use watchpost_service::{Error, Service};

pub use self::call::{
    Call, MAX_ORDINARY_BODY_BYTES, Traceparent, Turns, check_not_compressed, counted_bytes, json_in, origin_of,
    receive, with_trace,
};
pub use self::openapi::openapi;
pub use self::permission::{Admin, AnyOperator, MODE_HEADER, Publisher, Reader, WORKSPACE_HEADER, authenticate};
pub use self::problem::{Problem, finish_response, status_of};
pub use self::reply::{Reply, in_turn};
pub use self::request_id::run_with_request_id;

/// What the `api` Lambda serves, apart from the dashboard.
pub fn customer_router(service: Service) -> Router {
    finish(customer_routes().route("/healthz", get(|| async { "ok" })), service)
}

/// What the `admin` Lambda serves.
pub fn operator_router(service: Service) -> Router {
    finish(operator::routes().into(), service)
}

/// Both, with the routes of a host that has its own, `/healthz` among them.
pub fn router(service: Service, host_routes: Router<Service>) -> Router {
    finish(customer_routes().merge(Router::from(operator::routes())).merge(host_routes), service)
}

/// Answers every request with `error`, for a host that turns some away before they are routed.
pub fn refusing_router(service: Service, error: Error) -> Router {
    Router::new()
        .fallback(|| async { Problem::from(error) })
        .layer(from_fn_with_state(service, problem::finish_response))
}

fn customer_routes() -> Router<Service> {
    Router::from(customer::routes()).route("/openapi.json", get(|| async { axum::Json(openapi()) }))
}

fn finish(routes: Router<Service>, service: Service) -> Router {
    routes
        .fallback(problem::no_route)
        .method_not_allowed_fallback(problem::no_method)
        .layer(from_fn_with_state(service.clone(), problem::finish_response))
        .with_state(service)
}
