//! The id that ties a response to its lines in the log.

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use tracing::{Instrument, info_span};
use watchpost_service::Service;

/// Handles a request under a span with a new id, and returns that id with the response.
pub async fn run_with_request_id(service: &Service, request: Request, next: Next) -> (String, Response) {
    let request_id = format!("req_{:016x}", service.random());
    let response = next.run(request).instrument(info_span!("request", request_id)).await;
    (request_id, response)
}
