//! The routes that only the local server has: its health, its Prometheus metrics and the test clock.

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};
use prometheus_client::encoding::prometheus_text::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Value, json};
use watchpost_domain::time::DAY;
use watchpost_embedded::Workers;
use watchpost_http::{Admin, AnyOperator, Call, Reply};
use watchpost_service::{Error, Result, Service, StoreError};

use super::metrics::Metrics;

/// Ids hold the time in a fixed number of digits, which this stays well within.
const MAX_ADVANCE_DAYS: u32 = 100 * 365;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Advance {
    advance_seconds: u32,
}

pub fn routes(workers: &Arc<Workers>, metrics: Arc<Metrics>, test_clock: bool) -> Router<Service> {
    let for_health = workers.clone();
    let for_metrics = workers.clone();
    let for_clock = workers.clone();
    let health = async move || match for_health.check_health().await {
        Ok(()) => (StatusCode::OK, "ok".to_owned()),
        Err(cause) => (StatusCode::SERVICE_UNAVAILABLE, cause),
    };
    let metrics = async move |call: Call<AnyOperator>| {
        Reply::bytes(CONTENT_TYPE, Ok(metrics.scrape(&call.service, &for_metrics).await))
    };
    let routes = Router::new().route("/healthz", get(health)).route("/metrics", get(metrics));
    let clock = async move |call: Call<Admin, Advance>| Reply::ok(advance(&call, &for_clock));
    if test_clock { routes.route("/v1/admin/clock", post(clock)) } else { routes }
}

fn advance(call: &Call<Admin, Advance>, workers: &Workers) -> Result<Value> {
    let seconds = u64::from(call.body.advance_seconds);
    if workers.clock.advanced_by().as_secs() + seconds > (DAY * MAX_ADVANCE_DAYS).as_secs() {
        return Err(Error::invalid_field("advance_seconds", "the clock goes at most 100 years ahead in all"));
    }
    workers.clock.advance(seconds).map_err(|error| StoreError::Unavailable(error.to_string()))?;
    Ok(json!({"now": call.service.now()}))
}
