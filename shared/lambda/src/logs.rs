//! One JSON object a line. The template's `Errors` alarm counts the lines whose `level` is `ERROR`.

use std::time::Duration;

use serde_json::json;
use watchpost_store::ports::{Clock, SystemClock};

/// The level is fixed, since below INFO the runtime and the SDK print requests, with their keys and payloads.
pub fn init() {
    let lines = tracing_subscriber::fmt().json().flatten_event(true).with_current_span(false).with_target(false);
    lines.with_max_level(tracing::Level::INFO).init();
}

/// CloudWatch makes a metric of a line in its embedded format, with no call and no permission.
pub fn report_lateness(lateness: Duration) {
    let Some(namespace) = crate::start::optional("WATCHPOST_METRICS_NAMESPACE") else { return };
    let metrics = json!([{"Name": "DeliveryLateness", "Unit": "Seconds"}]);
    let line = json!({
        "_aws": {
            "Timestamp": SystemClock.now().micros() / 1000,
            "CloudWatchMetrics": [{"Namespace": namespace, "Dimensions": [[]], "Metrics": metrics}],
        },
        "DeliveryLateness": lateness.as_secs_f64(),
    });
    println!("{line}");
}
