//! Each error code in plain words, with what to do about it.

use maud::{Markup, html};
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::endpoint::Failure;
use watchpost_service::deliveries::AttemptView;

use super::explain_detail::explain_detail;
use crate::brand;
use crate::site::Site;

pub struct Explanation {
    pub title: String,
    pub meaning: String,
    pub remedy: String,
}

impl Explanation {
    /// The words speak to the customer, so the console quotes them.
    pub fn advice(&self, site: Site) -> Markup {
        let words = html! { (self.meaning) " " (self.remedy) };
        html! { @if site == Site::Console { "The customer is told: " q { (words) } } @else { (words) } }
    }
}

/// Explains a code as exactly as the attempt allows, if that is the one that failed with it.
pub fn explain_after(code: ErrorCode, attempt: Option<&AttemptView>) -> Explanation {
    let attempt = attempt.filter(|attempt| attempt.error_code == Some(code));
    explain_failure(code, attempt.map(|it| Failure { http_status: it.http_status, detail: it.error_detail }))
}

pub fn explain_failure(code: ErrorCode, failure: Option<Failure>) -> Explanation {
    let Failure { http_status, detail } = failure.unwrap_or_default();
    detail.map_or_else(|| explain(code, http_status), explain_detail)
}

pub fn explain(code: ErrorCode, http_status: Option<u16>) -> Explanation {
    let (title, meaning, remedy) = match code {
        ErrorCode::HttpError => of_status(http_status.unwrap_or_default()),
        ErrorCode::DnsError => (t!("explain-dns"), t!("explain-dns-meaning"), t!("explain-dns-remedy")),
        ErrorCode::TlsError => (t!("explain-tls"), t!("explain-tls-meaning"), t!("explain-tls-remedy")),
        ErrorCode::Timeout => (t!("explain-timeout"), t!("explain-timeout-meaning"), t!("explain-timeout-remedy")),
        ErrorCode::TransportError => {
            (t!("explain-transport"), t!("explain-transport-meaning"), t!("explain-transport-remedy"))
        }
        ErrorCode::BlockedDestination => {
            (t!("explain-blocked"), t!("explain-blocked-meaning"), t!("explain-blocked-remedy"))
        }
        ErrorCode::Interrupted => {
            (t!("explain-interrupted"), t!("explain-interrupted-meaning"), t!("explain-interrupted-remedy"))
        }
        ErrorCode::EncryptionError => {
            (t!("explain-unsigned"), t!("explain-unsigned-meaning"), t!("explain-unsigned-remedy"))
        }
        ErrorCode::DeadlineExceeded => {
            (t!("explain-deadline"), t!("explain-deadline-meaning"), t!("explain-deadline-remedy"))
        }
        ErrorCode::EndpointChanged => (
            t!("explain-endpoint-changed"),
            t!("explain-endpoint-changed-meaning"),
            t!("explain-endpoint-changed-remedy"),
        ),
        ErrorCode::EndpointDeleted => (
            t!("explain-endpoint-deleted"),
            t!("explain-endpoint-deleted-meaning"),
            t!("explain-endpoint-deleted-remedy"),
        ),
        ErrorCode::SourceSuperseded => {
            (t!("explain-superseded"), t!("explain-superseded-meaning"), t!("explain-superseded-remedy"))
        }
        ErrorCode::SourceExpired => {
            (t!("explain-source-expired"), t!("explain-source-expired-meaning"), t!("explain-source-expired-remedy"))
        }
        ErrorCode::PayloadExpired => {
            (t!("explain-payload-expired"), t!("explain-payload-expired-meaning"), t!("explain-payload-expired-remedy"))
        }
        ErrorCode::PayloadErased => {
            (t!("explain-payload-erased"), t!("explain-payload-erased-meaning"), t!("explain-payload-erased-remedy"))
        }
        ErrorCode::AlreadyAcknowledged => {
            (t!("explain-already-told"), t!("explain-already-told-meaning"), t!("explain-already-told-remedy"))
        }
        ErrorCode::WatchlistStopped => (
            t!("explain-watchlist-stopped"),
            t!("explain-watchlist-stopped-meaning"),
            t!("explain-watchlist-stopped-remedy"),
        ),
        ErrorCode::TestMode => (t!("explain-test-mode"), t!("explain-test-mode-meaning"), test_mode_remedy()),
    };
    Explanation { title, meaning, remedy }
}

/// The command would give away what an operator's own portal runs on.
fn test_mode_remedy() -> String {
    if brand::is_the_operators() {
        t!("explain-test-mode-remedy")
    } else {
        t!("explain-test-mode-forward", command = "watchpost listen")
    }
}

fn of_status(status: u16) -> (String, String, String) {
    match status {
        300..=399 => (t!("explain-redirect"), t!("explain-redirect-meaning"), t!("explain-redirect-remedy")),
        401 | 403 => (t!("explain-access"), t!("explain-access-meaning"), t!("explain-access-remedy")),
        404 | 405 | 410 => (t!("explain-no-route"), t!("explain-no-route-meaning"), t!("explain-no-route-remedy")),
        413 => (t!("explain-too-large"), t!("explain-too-large-meaning"), t!("explain-too-large-remedy")),
        429 => (t!("explain-rate-limited"), t!("explain-rate-limited-meaning"), t!("explain-rate-limited-remedy")),
        400..=499 => (t!("explain-rejected"), t!("explain-rejected-meaning"), t!("explain-rejected-remedy")),
        500..=599 => {
            (t!("explain-server-error"), t!("explain-server-error-meaning"), t!("explain-server-error-remedy"))
        }
        _ => (t!("explain-error-response"), t!("explain-error-response-meaning"), t!("explain-error-response-remedy")),
    }
}
