//! OpenTelemetry traces: a span for each request and each attempt. Like the log, they hold only ids and codes.
//!
//! An attempt may come days after its event, and an event may have thousands. So its span begins a trace of its own, and
//! links to the publisher's.

mod export;
mod traceparent;

use std::time::{Duration, SystemTime};

use axum::extract::Request;
use axum::response::Response;
use opentelemetry::trace::{Link, Span, SpanBuilder, SpanKind, Status, TraceContextExt, TracerProvider};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};
use watchpost_domain::guard::host_of;
use watchpost_engine::{EndedAttempt, Observer};
use watchpost_http::Traceparent;

const STATUS_CODE: &str = "http.response.status_code";

pub struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

pub struct RequestSpan(opentelemetry_sdk::trace::Span);

impl Traces {
    /// A wrong variable does not stop the server, since it may have been set for all of a cluster's programs.
    pub fn if_asked_for() -> Option<Self> {
        let provider = export::provider().inspect_err(|error| tracing::error!(%error, "no traces are exported"));
        let provider = provider.ok()??;
        tracing::info!("exporting traces");
        Some(Self { tracer: provider.tracer("watchpost"), provider })
    }

    /// Also hands the request's `traceparent` on to any event that it publishes.
    pub fn begin_request(&self, method: &'static str, route: Option<&str>, request: &mut Request) -> RequestSpan {
        let mut context = Context::new();
        if let Some(parent) = traceparent::of_request(request.headers()) {
            request.extensions_mut().insert(Traceparent(traceparent::format(&parent)));
            context = context.with_remote_span_context(parent);
        }
        let name = route.map_or_else(|| method.to_owned(), |route| format!("{method} {route}"));
        let mut attributes = vec![KeyValue::new("http.request.method", method)];
        attributes.extend(route.map(|route| KeyValue::new("http.route", route.to_owned())));
        let span = SpanBuilder::from_name(name).with_kind(SpanKind::Server).with_attributes(attributes);
        RequestSpan(span.start_with_context(&self.tracer, &context))
    }

    pub async fn flush(&self, patience: Duration) {
        let provider = self.provider.clone();
        let _ = tokio::time::timeout(patience, tokio::task::spawn_blocking(move || provider.force_flush())).await;
    }

    /// The SDK logs it if spans are lost.
    pub fn shut_down(&self, patience: Duration) {
        let _ = self.provider.shutdown_with_timeout(patience);
    }
}

impl RequestSpan {
    pub fn end(self, response: &Response) {
        let Self(mut span) = self;
        let status = response.status();
        span.set_attribute(KeyValue::new(STATUS_CODE, i64::from(status.as_u16())));
        if let Some(id) = response.headers().get("x-request-id").and_then(|id| id.to_str().ok()) {
            span.set_attribute(KeyValue::new("watchpost.request_id", id.to_owned()));
        }
        if status.is_server_error() {
            span.set_status(Status::error(""));
        }
        span.end();
    }
}

impl Observer for Traces {
    fn attempt_ended(&self, attempt: &EndedAttempt) {
        // The service's clock may have been moved, and the publisher's spans go by the machine's.
        let now = SystemTime::now();
        let publisher = attempt.event.labels.traceparent.as_deref().and_then(traceparent::parse);
        let mut span = SpanBuilder::from_name("attempt")
            .with_kind(SpanKind::Client)
            .with_start_time(now - attempt.duration())
            .with_links(Vec::from_iter(publisher.map(Link::with_context)))
            .start_with_context(&self.tracer, &Context::new());
        if !span.is_recording() {
            return;
        }
        span.set_attributes(attributes_of(attempt));
        if let Some(code) = attempt.error {
            span.set_status(Status::error(
                attempt.detail.map_or_else(|| code.to_string(), |detail| detail.to_string()),
            ));
        }
        span.end_with_timestamp(now);
    }
}

fn attributes_of(attempt: &EndedAttempt) -> Vec<KeyValue> {
    let mut attributes = vec![
        KeyValue::new("watchpost.workspace_id", attempt.workspace_id.to_owned()),
        KeyValue::new("watchpost.event_id", attempt.event.id.to_string()),
        KeyValue::new("watchpost.event_type", attempt.event.event_type.clone()),
        KeyValue::new("watchpost.endpoint_id", attempt.endpoint.id.to_string()),
        KeyValue::new("watchpost.delivery_id", attempt.delivery.id.to_string()),
        KeyValue::new("watchpost.attempt", i64::from(attempt.number())),
        KeyValue::new("http.request.method", "POST"),
    ];
    attributes.extend(host_of(&attempt.endpoint.url).map(|host| KeyValue::new("server.address", host)));
    attributes.extend(attempt.http_status.map(|status| KeyValue::new(STATUS_CODE, i64::from(status))));
    attributes.extend(attempt.error.map(|code| KeyValue::new("error.type", code.to_string())));
    attributes
}
