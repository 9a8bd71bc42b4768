//! Which of the two sites a request is for. They share their parts, and nothing of a sign-in.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// The customers'.
    Dashboard,
    /// The operator's.
    Console,
}

impl Site {
    pub fn of(uri: &Uri) -> Self {
        if uri.path().starts_with(Self::Console.root()) { Self::Console } else { Self::Dashboard }
    }

    pub fn root(self) -> &'static str {
        match self {
            Self::Dashboard => "/dashboard",
            Self::Console => "/console",
        }
    }

    pub fn path(self, page: &str) -> String {
        format!("{}/{page}", self.root())
    }

    pub fn cookie(self) -> &'static str {
        match self {
            Self::Dashboard => "dashboard_session",
            Self::Console => "watchpost_console",
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Site {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(&parts.uri))
    }
}
