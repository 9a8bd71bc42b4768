//! Errors as RFC 9457 problems. They are turned into HTTP and logged once, here.

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use watchpost_service::{Error, Refusal, RefusalKind, Service, StoreError};

use crate::request_id::run_with_request_id;

const RETRY_UNAVAILABLE_AFTER_SECONDS: u64 = 5;
/// A detail may quote the input, which can be megabytes long.
const MAX_DETAIL_CHARACTERS: usize = 800;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// Stable, for programs.
    code: &'static str,
    /// Names the field and the remedy.
    detail: String,
    /// The operator's log has the same.
    request_id: String,
    #[serde(skip)]
    retry_after_seconds: Option<u64>,
    /// For the log only.
    #[serde(skip)]
    cause: Option<Box<str>>,
    /// Plain JSON that is sent in its place.
    #[serde(skip)]
    other_body: Option<Box<str>>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: &str) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        let status = status.as_u16();
        let detail = detail.chars().take(MAX_DETAIL_CHARACTERS).collect();
        Self {
            kind: "about:blank",
            title,
            status,
            code,
            detail,
            request_id: String::new(),
            retry_after_seconds: None,
            cause: None,
            other_body: None,
        }
    }

    /// For an API that words its errors in another way. `word` is given the code and the detail.
    pub fn reworded(self, word: impl FnOnce(&'static str, &str) -> serde_json::Value) -> Self {
        Self { other_body: Some(word(self.code, &self.detail).to_string().into()), ..self }
    }

    /// It has no cause, so it logs no error and raises no alarm. With no `Retry-After`, the policy sets the wait.
    pub(crate) fn planned_failure() -> Self {
        let detail = "the sink fails a delivery's first attempt, as fail_first asks; the retry will succeed";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "planned_failure", detail)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let cause = Some(error.to_string().into());
        let refusal = match error {
            Error::Refused(refusal) => refusal,
            Error::Outrun => {
                let problem = Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", &error.to_string());
                return Self { retry_after_seconds: Some(1), ..problem };
            }
            Error::Store(StoreError::Unreadable(_)) => {
                let detail = "something stored cannot be read; tell the operator the request_id";
                return Self { cause, ..Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", detail) };
            }
            Error::Store(StoreError::Race | StoreError::Unavailable(_)) => {
                let detail = "the store did not confirm this request; send it again, with the same Idempotency-Key if it has one";
                let retry_after_seconds = Some(RETRY_UNAVAILABLE_AFTER_SECONDS);
                return Self {
                    cause,
                    retry_after_seconds,
                    ..Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
                };
            }
        };
        let retry_after_seconds = match refusal.kind {
            RefusalKind::RateLimited(wait) => Some(wait.as_secs_f64().ceil() as u64),
            RefusalKind::Unfinished => Some(1),
            _ => None,
        };
        Self { retry_after_seconds, ..Self::new(status_of(&refusal), refusal.code, &refusal.detail.to_string()) }
    }
}

pub fn status_of(refusal: &Refusal) -> StatusCode {
    match refusal.kind {
        RefusalKind::Invalid => StatusCode::BAD_REQUEST,
        RefusalKind::Unauthorized => StatusCode::UNAUTHORIZED,
        RefusalKind::OverReadLimit => StatusCode::PAYMENT_REQUIRED,
        RefusalKind::Forbidden => StatusCode::FORBIDDEN,
        RefusalKind::NotFound => StatusCode::NOT_FOUND,
        RefusalKind::Conflict => StatusCode::CONFLICT,
        RefusalKind::Gone => StatusCode::GONE,
        RefusalKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        RefusalKind::RateLimited(_) => StatusCode::TOO_MANY_REQUESTS,
        RefusalKind::Unfinished => StatusCode::SERVICE_UNAVAILABLE,
    }
}

impl IntoResponse for Problem {
    /// [`finish_response`] writes the body, since it has the request's id.
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, axum::Extension(self)).into_response()
    }
}

pub async fn no_route() -> Problem {
    Error::not_found("route; /openapi.json lists them").into()
}

pub async fn no_method() -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "use a method that the Allow header names")
}

/// The log names the route's pattern and never the path or the detail, which hold what users typed.
pub async fn finish_response(State(service): State<Service>, request: Request, next: Next) -> Response {
    let method = request.method().clone();
    let route = request.extensions().get::<MatchedPath>().cloned();
    let (request_id, mut response) = run_with_request_id(&service, request, next).await;
    let route = route.as_ref().map(MatchedPath::as_str);
    let status = response.status().as_u16();
    let problem = response.extensions_mut().remove::<Problem>();
    let headers = response.headers_mut();
    headers.extend(HeaderValue::from_str(&request_id).map(|id| (header::HeaderName::from_static("x-request-id"), id)));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let Some(problem) = problem else {
        tracing::debug!(request_id, %method, route, status, "answered");
        return response;
    };
    match &problem.cause {
        Some(cause) => tracing::error!(request_id, %method, route, status, cause, "failed"),
        // A flood must not fill the disk through the log.
        None if status == 429 => tracing::debug!(request_id, %method, route, status, code = problem.code, "refused"),
        None => tracing::info!(request_id, %method, route, status, code = problem.code, "refused"),
    }
    let content_type = if problem.other_body.is_some() { "application/json" } else { "application/problem+json" };
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    headers.extend(problem.retry_after_seconds.map(|seconds| (header::RETRY_AFTER, seconds.into())));
    headers.extend((status == 401).then_some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))));
    headers.remove(header::CONTENT_LENGTH);
    *response.body_mut() = match problem.other_body {
        Some(json) => String::from(json).into(),
        None => serde_json::to_vec(&Problem { request_id, ..problem }).unwrap_or_default().into(),
    };
    response
}
