//! Our refusals in the shapes and with the codes that Svix's libraries expect.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use watchpost_domain::Detail;
use watchpost_http::Problem;
use watchpost_service::{Error, Refusal, RefusalKind};

/// Bad input that Svix answers with 400. All other is 422.
const BAD_REQUESTS: [&str; 5] =
    ["generic_error", "invalid_range", "invalid_scheme", "limit_reached", "missing_payload"];
const QUERY_FIELDS: [&str; 2] = ["iterator", "limit"];

pub struct Failure(Box<Problem>);

impl Failure {
    pub fn plain(problem: Problem) -> Self {
        let in_svix_words = |code| match code {
            "unauthorized" => "authentication_failed",
            "insufficient_scope" => "insufficient access",
            "workspace_exists" => "conflict",
            "internal_error" => "server_error",
            code => code,
        };
        Self(Box::new(problem.reworded(|code, detail| json!({"code": in_svix_words(code), "detail": detail}))))
    }

    /// `place` is `body` or `query`, and `kind` what Svix calls the error's type.
    pub fn validation(place: &str, detail: &Detail, kind: &str) -> Self {
        let loc = Vec::from_iter([place].into_iter().chain(detail.path().iter().flat_map(|field| field.split('.'))));
        let problem = Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_request", &detail.reason);
        Self(Box::new(problem.reworded(|_, reason| json!({"detail": [{"loc": loc, "msg": reason, "type": kind}]}))))
    }

    /// For a body that is no JSON, or has a field of the wrong type.
    pub fn undecodable(error: Error) -> Self {
        match error {
            Error::Refused(refusal) => Self::validation("body", &refusal.detail, "value_error.jsondecode"),
            ours => ours.into(),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Refused(Refusal { kind: RefusalKind::Invalid, code, detail }) if !BAD_REQUESTS.contains(code) => {
                let is_in_query = detail.field().is_some_and(|field| QUERY_FIELDS.contains(&field));
                let kind = if code.starts_with("application_uid_") { code } else { "value_error" };
                Self::validation(if is_in_query { "query" } else { "body" }, detail, kind)
            }
            _ => Self::plain(error.into()),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}
