//! The service's errors as pages.

use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use maud::html;
use watchpost_domain::Detail;
use watchpost_http::{run_with_request_id, status_of};
use watchpost_service::{Error, Refusal, RefusalKind, Service, StoreError};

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

/// The service words its refusals for API clients, which suits people too but for a few.
pub fn wording(refusal: &Refusal) -> Detail {
    match refusal.code {
        "resource_deleted" => Detail::new("this form was sent before, and what it concerned has been deleted since"),
        "read_limit_exceeded" => {
            Detail::new("your plan has no history reads left this month; ask your provider for more")
        }
        _ => refusal.detail.clone(),
    }
}

/// A fault of ours, on its way to [`report`].
#[derive(Clone)]
struct Cause(String);

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let cause = Extension(Cause(self.0.to_string()));
        let refusal = match self.0 {
            Error::Refused(refusal) => refusal,
            Error::Store(StoreError::Unreadable(_)) => {
                return (StatusCode::INTERNAL_SERVER_ERROR, cause).into_response();
            }
            _ => return (StatusCode::SERVICE_UNAVAILABLE, cause).into_response(),
        };
        let title = match refusal.kind {
            RefusalKind::NotFound | RefusalKind::Gone => "Not found",
            RefusalKind::Forbidden => "Not allowed",
            _ => "That did not work",
        };
        page(status_of(&refusal), title, &wording(&refusal).to_string())
    }
}

/// Logs a fault of ours under an id, and shows the visitor only that id.
pub async fn report(State(service): State<Service>, route: MatchedPath, request: Request, next: Next) -> Response {
    let (request_id, response) = run_with_request_id(&service, request, next).await;
    let Some(Cause(cause)) = response.extensions().get() else { return response };
    let status = response.status();
    tracing::error!(request_id, route = route.as_str(), status = status.as_u16(), cause, "failed");
    let advice = format!("reload the page in a moment. If it goes on, give your provider the reference {request_id}");
    page(status, "Something went wrong on our side", &advice)
}

fn page(status: StatusCode, title: &str, detail: &str) -> Response {
    let body = html! {
        p.muted { (sentence(detail)) }
        a.button.wide href="/dashboard" { "Back to the dashboard" }
    };
    (status, layout::standalone(title, body)).into_response()
}
