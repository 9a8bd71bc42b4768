//! Prometheus metrics. Every label has a fixed set of values, so none names a workspace or an endpoint.

mod readings;

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use watchpost_embedded::Workers;
use watchpost_engine::{EndedAttempt, Observer};
use watchpost_service::Service;
use watchpost_store::Store;

/// In seconds, up to an attempt's deadline.
const CALL_BUCKETS: [f64; 12] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0];
/// In seconds, up to a day of retries.
const DELIVERY_BUCKETS: [f64; 13] =
    [0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0, 300.0, 3600.0, 21_600.0, 86_400.0];
const SUCCESS: &str = "success";

type Label<T = &'static str> = (&'static str, T);
type TwoLabels<A, B> = ([Label<A>; 1], [Label<B>; 1]);
type Seconds = Counter<f64>;

/// What is counted as it happens.
pub struct Metrics {
    store: Arc<Store>,
    attempts: Family<[Label<String>; 1], Counter>,
    attempt_seconds: Seconds,
    attempt_lateness: Seconds,
    attempt_duration: Histogram,
    delivery_latency: Family<[Label; 1], Histogram>,
    request_duration: Family<TwoLabels<&'static str, String>, Histogram>,
    errors: Family<TwoLabels<String, u16>, Counter>,
}

impl Metrics {
    pub fn new(store: Arc<Store>) -> Self {
        let metrics = Self {
            store,
            attempts: Family::default(),
            attempt_seconds: Seconds::default(),
            attempt_lateness: Seconds::default(),
            attempt_duration: Histogram::new(CALL_BUCKETS),
            delivery_latency: Family::new_with_constructor(|| Histogram::new(DELIVERY_BUCKETS)),
            request_duration: Family::new_with_constructor(|| Histogram::new(CALL_BUCKETS)),
            errors: Family::default(),
        };
        // Prometheus sees no increase in a series that it first meets above zero.
        metrics.attempts_with(SUCCESS.into());
        for is_first in [true, false] {
            metrics.latency_of(is_first);
        }
        for route in ["/v1/admin/events", "/v1/admin/events/batch"] {
            metrics.duration_of("POST", route);
            metrics.errors_of(route, StatusCode::SERVICE_UNAVAILABLE);
        }
        metrics
    }

    pub fn count_request(&self, method: &'static str, route: &str, status: StatusCode, took: Duration) {
        self.duration_of(method, route).observe(took.as_secs_f64());
        if status.is_client_error() || status.is_server_error() {
            self.errors_of(route, status).inc();
        }
    }

    /// In Prometheus's text format.
    pub async fn scrape(&self, service: &Service, workers: &Workers) -> String {
        let mut registry = Registry::with_prefix("watchpost");
        self.add_to(&mut registry);
        readings::add_process(&mut registry, service, &self.store, workers);
        match service.health_for_metrics().await {
            Ok(health) => readings::add_health(&mut registry, &health, service.now()),
            // The rest is most needed when the store is in trouble.
            Err(error) => tracing::warn!(%error, "the metrics lack the backlog and the incidents"),
        }
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }

    fn add_to(&self, registry: &mut Registry) {
        registry.register("attempts", "Attempts, by outcome", self.attempts.clone());
        registry.register("attempt_seconds", "Time spent waiting for receivers", self.attempt_seconds.clone());
        let help = "Time from when attempts were due until they began";
        registry.register("attempt_lateness_seconds", help, self.attempt_lateness.clone());
        registry.register("attempt_duration_seconds", "How long attempts took", self.attempt_duration.clone());
        let help = "Time from when an event was accepted until a receiver acknowledged it";
        registry.register("delivery_latency_seconds", help, self.delivery_latency.clone());
        registry.register("api_request_duration_seconds", "How long requests took", self.request_duration.clone());
        registry.register("api_errors", "Requests that were answered with 4xx or 5xx", self.errors.clone());
    }

    fn attempts_with(&self, outcome: String) -> Counter {
        self.attempts.get_or_create_owned(&[("outcome", outcome)])
    }

    fn latency_of(&self, is_first_attempt: bool) -> Histogram {
        self.delivery_latency.get_or_create_owned(&[("attempt", if is_first_attempt { "first" } else { "later" })])
    }

    fn duration_of(&self, method: &'static str, route: &str) -> Histogram {
        self.request_duration.get_or_create_owned(&([("method", method)], [("route", route.to_owned())]))
    }

    fn errors_of(&self, route: &str, status: StatusCode) -> Counter {
        self.errors.get_or_create_owned(&([("route", route.to_owned())], [("status", status.as_u16())]))
    }
}

impl Observer for Metrics {
    fn attempt_ended(&self, attempt: &EndedAttempt) {
        let duration = attempt.duration().as_secs_f64();
        self.attempts_with(attempt.error.map_or_else(|| SUCCESS.into(), |code| code.to_string())).inc();
        self.attempt_seconds.inc_by(duration);
        self.attempt_duration.observe(duration);
        self.attempt_lateness.inc_by(attempt.lateness().as_secs_f64());
        if attempt.error.is_none() {
            // A delivery's id has its event's time, unless a replay or a recovery made it.
            let latency = attempt.finished_at.since(attempt.delivery.id.created_at());
            self.latency_of(attempt.number() == 1).observe(latency.as_secs_f64());
        }
    }
}
