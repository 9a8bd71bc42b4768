//! Timing each request, for the metrics and the traces. They get its route's pattern, and never what a caller typed.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;

use super::metrics::Metrics;
use super::traces::Traces;

/// Monitoring itself calls these, and would drown out a quiet server's own traffic.
const UNOBSERVED: [&str; 2] = ["/healthz", "/metrics"];
/// Each is one route in the metrics, since a histogram for every page would be thousands of series.
const SITES: [&str; 2] = ["/dashboard", "/console"];
const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

type Observers = (Arc<Metrics>, Option<Arc<Traces>>);

pub fn observed(router: Router, metrics: Arc<Metrics>, traces: Option<Arc<Traces>>) -> Router {
    router.layer(from_fn_with_state((metrics, traces), observe))
}

async fn observe(State((metrics, traces)): State<Observers>, mut request: Request, next: Next) -> Response {
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map(MatchedPath::as_str);
    if route.is_some_and(|route| UNOBSERVED.contains(&route)) {
        return next.run(request).await;
    }
    let method = name_of(request.method());
    let span = traces.map(|traces| Box::new(traces.begin_request(method, route, &mut request)));
    let began = Instant::now();
    let response = next.run(request).await;
    metrics.count_request(method, label_of(route, response.status()), response.status(), began.elapsed());
    if let Some(span) = span {
        span.end(&response);
    }
    response
}

/// A caller may make up a method. `_OTHER` is OpenTelemetry's word for one.
fn name_of(method: &Method) -> &'static str {
    METHODS.into_iter().find(|known| method.as_str() == *known).unwrap_or("_OTHER")
}

fn label_of(route: Option<&str>, status: StatusCode) -> &str {
    match route {
        Some(route) if status != StatusCode::METHOD_NOT_ALLOWED => {
            SITES.into_iter().find(|site| route.starts_with(site)).unwrap_or(route)
        }
        _ => "unmatched",
    }
}
