//! The answer to every route of Svix's that is not built, with what to use in its place.

use axum::http::{StatusCode, Uri};
use watchpost_http::Problem;

use crate::failure::Failure;

/// By a segment of the path.
const ADVICE: [(&[&str], &str); 11] = [
    (&["transformation", "connector"], "transformations are not supported; send the payload as its receiver needs it"),
    (&["poller", "polling-endpoint", "events"], "polling is not supported; page through GET /api/v1/app/{app}/msg"),
    (&["destination", "sink"], "only webhooks are supported; create one with POST /api/v1/app/{app}/endpoint"),
    (&["oauth", "mtls", "ca"], "it is not supported; set an Authorization header with PUT on the endpoint's /headers"),
    (&["bulk-expunge", "expunge-all-contents"], "use DELETE /api/v1/app/{app}/msg/{msg}/content for each message"),
    (&["precheck"], "it is not supported; send the message, which goes nowhere if no endpoint wants it"),
    (&["broadcast"], "it is not supported; create the message in each application"),
    (&["attempt-stats", "stats"], "use the endpoint's /stats, or GET /v1/webhook-metrics"),
    (&["integration"], "give the customer a key from POST /v1/admin/workspaces/{app}/keys"),
    (&["environment"], "a deployment is one environment; copy one with `watchpost import svix`"),
    (&["redrive-dlq"], "there is nothing to redrive; `watchpost repair` wakes all waiting work"),
];
const OTHERWISE: &str = "this method and path are not among the routes of Svix's that are supported: applications, \
    endpoints, messages, attempts, event types, the portal, background tasks and operational webhooks";

pub async fn answer(uri: Uri) -> Failure {
    let applies = |segments: &[&str]| uri.path().split('/').any(|segment| segments.contains(&segment));
    let advice = ADVICE.iter().find(|(segments, _)| applies(segments)).map_or(OTHERWISE, |(_, advice)| advice);
    Failure::plain(Problem::new(StatusCode::NOT_IMPLEMENTED, "not_implemented", advice))
}
