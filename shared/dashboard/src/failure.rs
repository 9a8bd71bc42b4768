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

use crate::site::Site;
use crate::ui::format::sentence;
use crate::ui::layout;
use crate::words::translated;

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

/// A refusal in the viewer's language. The service words them for API clients, which suits people too but for a few.
pub fn wording(refusal: &Refusal) -> Detail {
    let mut detail = refusal.detail.clone();
    detail.reason = match refusal.code {
        "resource_deleted" => t!("refused-deleted-since"),
        "read_limit_exceeded" => t!("refused-no-reads-left"),
        _ => translated(&detail.reason),
    };
    detail
}

/// The error goes on to [`report`], which knows the site to make its page for.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        Extension(self.0).into_response()
    }
}

/// Shows a refusal. A fault of ours is logged under an id, and the visitor sees only that id.
pub async fn report(
    State(service): State<Service>,
    site: Site,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let (request_id, response) = run_with_request_id(&service, request, next).await;
    let Some(error) = response.extensions().get::<Error>() else { return response };
    let status = match error {
        Error::Refused(refusal) => return refusal_page(site, refusal),
        Error::Store(StoreError::Unreadable(_)) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::SERVICE_UNAVAILABLE,
    };
    tracing::error!(request_id, route = route.as_str(), status = status.as_u16(), cause = error.to_string(), "failed");
    let advice = match site {
        Site::Console => {
            format!("reload the page in a moment. If it goes on, search the log for the reference {request_id}")
        }
        Site::Dashboard => t!("our-fault-advice", reference = request_id.to_string()),
    };
    page(site, status, &t!("our-fault"), &advice)
}

pub fn refusal_page(site: Site, refusal: &Refusal) -> Response {
    let title = match refusal.kind {
        RefusalKind::NotFound | RefusalKind::Gone => t!("not-found"),
        RefusalKind::Forbidden => t!("not-allowed"),
        _ => t!("did-not-work"),
    };
    page(site, status_of(refusal), &title, &wording(refusal).to_string())
}

fn page(site: Site, status: StatusCode, title: &str, detail: &str) -> Response {
    let body = html! {
        p.muted { (sentence(detail)) }
        a.button.wide href=(site.root()) {
            @if site == Site::Console { "Back to the console" } @else { (t!("back-to-dashboard")) }
        }
    };
    (status, layout::standalone(site, title, body)).into_response()
}
