//! A router behind API Gateway, or behind a function URL.

use std::mem;

use axum::Router;
use axum::body::HttpBody;
use axum::http::header::CONTENT_ENCODING;
use axum::http::{HeaderValue, Method};
use axum::middleware::map_response;
use axum::response::Response;
use lambda_http::aws_lambda_events::apigw::ApiGatewayV2httpRequest as GatewayRequest;
use lambda_http::request::LambdaRequest;
use lambda_http::tower::ServiceExt;
use lambda_http::{Adapter, Request};
use lambda_runtime::{Error, LambdaEvent, service_fn};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use watchpost_service::Service;

/// Lambda carries at most 6 MiB, and text goes inside a JSON string, where escapes can double it.
const MAX_TEXT_REPLY_BYTES: u64 = 2 * 1024 * 1024;

/// What a URL parser would drop from a path, or decode a second time.
const ESCAPED_IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'%');
/// What makes lambda_http panic, or cuts a query short.
const ESCAPED_IN_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');

const UNSAFE_PATH: &str = r"the path has a . or .. segment, or a \, # or ?, which no id can; check the ids in it";

const PUBLISHING_PATHS: [&str; 2] = ["/v1/admin/events", "/v1/admin/events/batch"];
const ONLY_PUBLISHING: &str = "this address takes only POST /v1/admin/events, /v1/admin/events/batch and /api/v1/app/{app}/msg; \
    send the rest to the stack's Url";

/// An HTTP API decodes the path, and lambda_http then parses it as a URL. Left to them, the key id `..%2F..%2Fother`
/// would name the workspace `other`.
pub async fn serve(router: Router, service: Service) -> Result<(), Error> {
    let routes = router.layer(map_response(encode_if_large));
    let refusing = |reason| watchpost_http::refusing_router(service.clone(), watchpost_service::Error::invalid(reason));
    let unsafe_path = refusing(UNSAFE_PATH);
    let only_publishing = refusing(ONLY_PUBLISHING);
    lambda_runtime::run(service_fn(|mut event: LambdaEvent<GatewayRequest>| {
        let path = event.payload.raw_path.take().filter(|path| is_safe(path));
        let router = match path.as_deref() {
            None => &unsafe_path,
            Some(path) if came_by_function_url(&event.payload) && !publishes(&event.payload, path) => &only_publishing,
            Some(_) => &routes,
        };
        event.payload.raw_path = path.map(|path| escape(&path, ESCAPED_IN_PATH));
        event.payload.raw_query_string = event.payload.raw_query_string.map(|query| escape(&query, ESCAPED_IN_QUERY));
        answer(router.clone(), event)
    }))
    .await
}

/// That has none of the gateway's limits, so it is kept to what it is for.
fn came_by_function_url(request: &GatewayRequest) -> bool {
    request.request_context.domain_name.as_ref().is_some_and(|name| name.contains(".lambda-url."))
}

/// The event log is read at the same path.
fn publishes(request: &GatewayRequest, path: &str) -> bool {
    request.request_context.http.method == Method::POST
        && (PUBLISHING_PATHS.contains(&path) || watchpost_svix::is_path_of_messages(path))
}

fn is_safe(path: &str) -> bool {
    let has_dot_segment = path.split('/').any(|segment| matches!(segment, "." | ".."));
    path.starts_with('/') && !has_dot_segment && !path.contains(['\\', '#', '?'])
}

fn escape(text: &str, bytes: &'static AsciiSet) -> String {
    utf8_percent_encode(text, bytes).to_string()
}

/// The headers bypass lambda_http, which would paste `X-Forwarded-Proto` and `Host` unchecked in front of the path.
async fn answer(router: Router, event: LambdaEvent<GatewayRequest>) -> Result<impl Serialize, Error> {
    let mut payload = event.payload;
    let headers = mem::take(&mut payload.headers);
    payload.request_context.domain_name = None;
    let with_headers = ServiceExt::<Request>::map_request(router, move |mut request: Request| {
        request.headers_mut().extend(headers.clone());
        request
    });
    let event = LambdaEvent::new(LambdaRequest::ApiGatewayV2(payload), event.context);
    Ok(Adapter::from(with_headers).oneshot(event).await?)
}

/// lambda_http sends any reply that names an encoding as base64, in which a full page of 4 MiB always fits.
async fn encode_if_large(mut response: Response) -> Response {
    if response.body().size_hint().lower() > MAX_TEXT_REPLY_BYTES {
        response.headers_mut().entry(CONTENT_ENCODING).or_insert(HeaderValue::from_static("identity"));
    }
    response
}
