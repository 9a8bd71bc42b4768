//! A router behind API Gateway.

use axum::Router;
use axum::body::HttpBody;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_ENCODING;
use axum::middleware::map_response;
use axum::response::Response;
use lambda_runtime::Error;

/// Lambda carries at most 6 MiB, and text goes inside a JSON string, where escapes can double it.
const MAX_TEXT_REPLY_BYTES: u64 = 2 * 1024 * 1024;

pub async fn serve(router: Router) -> Result<(), Error> {
    lambda_http::run(router.layer(map_response(encode_if_large))).await
}

/// lambda_http sends any reply that names an encoding as base64, in which a full page of 4 MiB always fits.
async fn encode_if_large(mut response: Response) -> Response {
    if response.body().size_hint().lower() > MAX_TEXT_REPLY_BYTES {
        response.headers_mut().entry(CONTENT_ENCODING).or_insert(HeaderValue::from_static("identity"));
    }
    response
}
