//! The receiver for `watchpost doctor`.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
use watchpost_service::sink::{SinkAnswer, SinkOptions, SinkRequest};
use watchpost_service::{Error, Result, Service};

use crate::Problem;
use crate::call::{parse_query, read_body};
use crate::permission::{AnyKey, authorize};

/// Doctor's event is tiny, and a body this small needs no turn to be read.
const MAX_BODY_BYTES: usize = 32 * 1024;

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new().routes(routes!(receive_at_sink))
}

/// Receives one of the workspace's own deliveries and verifies both signatures, for `watchpost doctor`.
#[utoipa::path(
    post, path = "/v1/doctor/sink", tag = "deliveries",
    request_body = Object,
    params(
        SinkOptions,
        ("X-Webhook-Delivery" = String, Header),
        ("X-Webhook-Endpoint" = String, Header),
        ("X-Webhook-Signature" = String, Header),
        ("webhook-id" = String, Header),
        ("webhook-timestamp" = String, Header),
        ("webhook-signature" = String, Header),
        (
            "Idempotency-Key" = Option<String>, Header, nullable = false,
            description = "Ignored, since every attempt has the same."
        ),
    ),
    responses((status = 204))
)]
async fn receive_at_sink(State(service): State<Service>, request: Request) -> Result<StatusCode, Problem> {
    // Not a `Call`, which would parse the bytes that are signed.
    let (parts, body) = request.into_parts();
    let headers = &parts.headers;
    let caller = authorize::<AnyKey>(&service, headers).await?;
    let options = parse_query(parts.uri.query().unwrap_or_default())?;
    let body = read_body(headers, body, MAX_BODY_BYTES).await?;
    let _turn = caller.take_turn().await;
    let request = SinkRequest {
        delivery_id: required(headers, "X-Webhook-Delivery")?,
        endpoint_id: required(headers, "X-Webhook-Endpoint")?,
        signature: required(headers, "X-Webhook-Signature")?,
        standard_id: required(headers, "webhook-id")?,
        standard_timestamp: required(headers, "webhook-timestamp")?,
        standard_signature: required(headers, "webhook-signature")?,
        body: &body,
    };
    match service.receive_at_sink(&caller, &options, &request).await? {
        SinkAnswer::Acknowledge => Ok(StatusCode::NO_CONTENT),
        SinkAnswer::FailAsPlanned => Err(Problem::planned_failure()),
    }
}

fn required<'a>(headers: &'a HeaderMap, name: &str) -> Result<&'a str> {
    let value = headers.get(name).and_then(|value| value.to_str().ok());
    value.ok_or_else(|| Error::invalid_field(name, "send this header, as every attempt does"))
}
