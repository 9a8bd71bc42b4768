//! Each error code in plain words, with what to do about it.

use maud::{Markup, html};
use watchpost_domain::attempt::ErrorCode;
use watchpost_service::deliveries::AttemptView;

use super::explain_detail::explain_detail;
use crate::site::Site;

pub struct Explanation {
    pub title: &'static str,
    pub meaning: &'static str,
    pub remedy: &'static str,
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
    match attempt.filter(|attempt| attempt.error_code == Some(code)) {
        Some(AttemptView { error_detail: Some(detail), .. }) => explain_detail(*detail),
        attempt => explain(code, attempt.and_then(|attempt| attempt.http_status)),
    }
}

pub fn explain(code: ErrorCode, http_status: Option<u16>) -> Explanation {
    let (title, meaning, remedy) = match code {
        ErrorCode::HttpError => of_status(http_status.unwrap_or_default()),
        ErrorCode::DnsError => (
            "Host not found",
            "The host name in the URL could not be looked up.",
            "Check its spelling, and that it has a public A or AAAA record.",
        ),
        ErrorCode::TlsError => (
            "TLS failed",
            "No secure connection could be made to your server.",
            "Check that its certificate is current, names this host, and is served with its full chain.",
        ),
        ErrorCode::Timeout => (
            "Timed out",
            "Your server did not answer within 15 seconds.",
            "Store the event and answer 2xx at once, then do the slow work in the background.",
        ),
        ErrorCode::TransportError => (
            "Connection failed",
            "The connection was refused, or broke before an answer came.",
            "Check that your server is running and that no firewall or proxy is in the way.",
        ),
        ErrorCode::BlockedDestination => (
            "Address blocked",
            "The host name now points to a private or reserved address, so nothing was sent.",
            "Point it to a public address, or change the endpoint's URL.",
        ),
        ErrorCode::Interrupted => (
            "Interrupted",
            "Our worker stopped during the attempt, so the request may or may not have arrived.",
            "It is sent again, and does not count against you. Use the body's id to spot a duplicate.",
        ),
        ErrorCode::EncryptionError => (
            "Could not be signed",
            "We could not open the signing secret, so nothing was sent.",
            "It is tried again, and does not count against you. Contact support if it goes on.",
        ),
        ErrorCode::DeadlineExceeded => (
            "Ran out of time",
            "No attempt succeeded in the time that a delivery is given.",
            "Once the endpoint is active and working, retry the delivery or run a recovery.",
        ),
        ErrorCode::EndpointChanged => (
            "Endpoint changed",
            "The endpoint's URL, events or filter changed while this was queued.",
            "To have it sent with the new settings, recover the endpoint's missed events.",
        ),
        ErrorCode::EndpointDeleted => (
            "Endpoint deleted",
            "The endpoint was deleted while this was queued.",
            "It cannot be sent any more. Download the payload if you still need it.",
        ),
        ErrorCode::SourceSuperseded => (
            "Newer data arrived",
            "The data that this came from was replaced before it could be sent.",
            "There is nothing to do. A price alert that still holds is sent afresh.",
        ),
        ErrorCode::SourceExpired => (
            "Data expired",
            "The data that this came from expired before it could be sent.",
            "There is nothing to do. A price alert that still holds is sent with the next refresh.",
        ),
        ErrorCode::PayloadExpired => (
            "Payload expired",
            "The event is no longer kept, so there was nothing to send.",
            "Ask for the event to be published again if you still need it.",
        ),
        ErrorCode::PayloadErased => (
            "Payload erased",
            "The event's data was erased before it could be sent.",
            "There is nothing to do. It cannot be sent again.",
        ),
        ErrorCode::AlreadyAcknowledged => (
            "Already told",
            "Another delivery of the same event or price alert had reached this endpoint.",
            "There is nothing to do.",
        ),
        ErrorCode::WatchlistStopped => (
            "Watchlist stopped",
            "Its watchlist was paused, unsubscribed from or deleted before the mail was sent.",
            "There is nothing to do. If the watchlist is resumed, an alert that still holds is sent afresh.",
        ),
        ErrorCode::TestMode => (
            "Test mode",
            "Deliveries in test mode are recorded and never sent.",
            "Forward them to your own machine with the command watchpost listen, or use a live key.",
        ),
    };
    Explanation { title, meaning, remedy }
}

fn of_status(status: u16) -> (&'static str, &'static str, &'static str) {
    match status {
        300..=399 => (
            "Redirected",
            "Your server answered with a redirect, and redirects are never followed.",
            "Set the endpoint's URL to the final address. A missing slash or www is the usual cause.",
        ),
        401 | 403 => (
            "Access refused",
            "Your server did not accept the request's signature or credentials.",
            "Check that it has the current secret, verifies the raw body, and needs no login or CSRF token here.",
        ),
        404 | 405 | 410 => (
            "No such route",
            "Your server takes no POST at this path.",
            "Check the path in the endpoint's URL, and that the receiver is deployed.",
        ),
        413 => ("Too large", "Your server refused the body for its size.", "Raise its limit on request bodies."),
        429 => (
            "Rate limited",
            "Your server asked us to slow down.",
            "Give the endpoint a rate limit that your server can keep up with.",
        ),
        400..=499 => (
            "Request rejected",
            "Your server received the request and turned it down.",
            "Its log should say why. Answer 2xx to duplicates and to events that you do not need.",
        ),
        500..=599 => (
            "Server error",
            "Your server, or a proxy in front of it, failed while handling the request.",
            "Look in its log at the time of the attempt.",
        ),
        _ => (
            "Error response",
            "Your server answered with a status other than 2xx.",
            "Open a failed delivery to see the status and what to do about it.",
        ),
    }
}
