//! The service's errors as pages.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use maud::html;
use watchpost_service::{Error, Refusal, RefusalKind};

use crate::ui::format::sentence;
use crate::ui::layout;

/// What every handler returns.
pub type Page = Result<Response, Failure>;

pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

/// A refusal is shown on the form that caused it. Anything else ends the request.
pub fn refusal(error: Error) -> Result<Refusal, Failure> {
    match error {
        Error::Refused(refusal) => Ok(refusal),
        ours => Err(Failure(ours)),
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
    }
}

/// The service words its refusals for API clients, which suits people too but for a few.
pub fn wording(refusal: &Refusal) -> &str {
    match refusal.code {
        "resource_deleted" => "this form was sent before, and what it concerned has been deleted since",
        _ => &refusal.detail,
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, title, detail) = match &self.0 {
            Error::Refused(refusal) => {
                let title = match refusal.kind {
                    RefusalKind::NotFound | RefusalKind::Gone => "Not found",
                    RefusalKind::Forbidden => "Not allowed",
                    _ => "That did not work",
                };
                (status_of(refusal), title, wording(refusal))
            }
            error => {
                tracing::error!(%error, "a dashboard request failed");
                let status = match error {
                    Error::Unreadable(_) => StatusCode::INTERNAL_SERVER_ERROR,
                    _ => StatusCode::SERVICE_UNAVAILABLE,
                };
                (status, "Something went wrong on our side", "reload the page in a moment")
            }
        };
        let body = html! {
            p.muted { (sentence(detail)) }
            a.button.wide href="/dashboard" { "Back to the dashboard" }
        };
        (status, layout::standalone(title, body)).into_response()
    }
}
