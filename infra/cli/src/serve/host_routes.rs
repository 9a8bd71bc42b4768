//! The routes that only the local server has: its health, its Prometheus metrics and the test clock.

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};
use serde::Deserialize;
use serde_json::{Value, json};
use watchpost_domain::time::DAY;
use watchpost_embedded::Workers;
use watchpost_http::{Admin, AnyOperator, Call, Reply};
use watchpost_service::{Error, Result, Service, StoreError};

/// Ids hold the time in a fixed number of digits, which this stays well within.
const MAX_ADVANCE_DAYS: u32 = 100 * 365;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Advance {
    advance_seconds: u32,
}

pub fn routes(workers: &Arc<Workers>, test_clock: bool) -> Router<Service> {
    let for_health = workers.clone();
    let for_metrics = workers.clone();
    let for_clock = workers.clone();
    let health = async move || match for_health.check_health().await {
        Ok(()) => (StatusCode::OK, "ok".to_owned()),
        Err(cause) => (StatusCode::SERVICE_UNAVAILABLE, cause),
    };
    let metrics = async move |call: Call<AnyOperator>| {
        Reply::bytes("text/plain; version=0.0.4", Ok(prometheus(&call.service, &for_metrics)))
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

fn prometheus(service: &Service, workers: &Workers) -> String {
    let attempts = workers.engine.attempts_made();
    let outcomes = attempts.by_error.iter().map(|(code, count)| {
        (format!("{{outcome=\"{}\"}}", code.map_or("success".to_owned(), |code| code.to_string())), *count as f64)
    });
    let depths = workers.queue_depths().into_iter().flat_map(|(queue, counts)| {
        let states = ["ready", "in_flight", "delayed"].into_iter().zip(counts);
        states.map(move |(state, count)| (format!("{{queue=\"{queue}\",state=\"{state}\"}}"), count as f64))
    });
    let plain = |value: f64| vec![(String::new(), value)];
    let families = [
        ("events_accepted_total", "Events that publishers were answered for.", plain(service.events_accepted() as f64)),
        ("attempts_total", "Attempts, by outcome.", outcomes.collect()),
        ("attempt_seconds_total", "Time spent waiting for receivers.", plain(attempts.total_duration.as_secs_f64())),
        (
            "attempt_lateness_seconds_total",
            "Time from when attempts were due until they began.",
            plain(attempts.total_lateness.as_secs_f64()),
        ),
        ("queue_messages", "Events and alarms in the stream, and wake-ups in the queues.", depths.collect()),
        ("store_bytes", "The store's size on disk.", plain(workers.table.disk_bytes() as f64)),
        (
            "clock_ahead_seconds",
            "How far the service's time is ahead of the machine's.",
            plain(workers.clock.drift_seconds()),
        ),
    ];
    let mut lines = Vec::new();
    for (name, help, samples) in families {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        lines.push(format!("# HELP watchpost_{name} {help}\n# TYPE watchpost_{name} {kind}\n"));
        lines.extend(samples.into_iter().map(|(labels, value)| format!("watchpost_{name}{labels} {value}\n")));
    }
    lines.concat()
}
