//! A table that throttles, a Secrets Manager that is down, and a rate limit that is high.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;
use watchpost_domain::time::{HOUR, SECOND};

use super::{AFTERMATH, Report};
use crate::model::{self, Keys, Publishing, Stack, Template};

const KEYED: Publishing = Publishing { keys: Keys::Idempotency, ..Publishing::singly("healthy") };

/// The table takes no write at all for this long, with attempts on the wire when it begins.
pub fn throttled_table(template: &Template, per_second: f64, lasts: Duration) -> Report {
    let mut report = Report::default();
    model::run(async {
        let stack = Stack::deploy(template).await;
        stack.subscribe(KEYED, 1, json!({})).await;
        let throttle = async {
            sleep(10 * SECOND).await;
            stack.throttle_all_writes_for(lasts);
        };
        let (events, ()) = futures::join!(stack.publish_for(12 * SECOND, KEYED, per_second), throttle);
        sleep(2 * AFTERMATH).await;
        report.at_least("Calls that the table throttled", stack.take_usage().throttled_calls as f64, 0, 1.0);
        report.each_arrived_once(&stack.arrivals(KEYED.kind), events);
    });
    report
}

/// Publishing with a key seals an answer, and sending opens a secret. Both need the keyring. The events come evenly and
/// far enough apart that no new process is needed, since that could not read it.
pub fn secrets_manager_down(template: &Template) -> Report {
    const APART: Duration = Duration::from_secs(3);
    let mut report = Report::default();
    model::run(async {
        let stack = Stack::deploy(template).await;
        stack.subscribe(KEYED, 1, json!({})).await;
        stack.publish(KEYED).await;
        sleep(APART).await;
        let began = stack.now();
        stack.stop_secrets_manager_for(HOUR);
        let mut events = 1;
        while stack.now() < began + HOUR {
            futures::join!(stack.publish(KEYED), sleep(APART));
            events += 1;
        }
        let arrivals = stack.arrivals(KEYED.kind);
        report.at_most(
            "Longest wait in the outage, s",
            arrivals.wait(1.0, began).as_secs_f64(),
            2,
            APART.as_secs_f64(),
        );
        report.each_arrived_once(&arrivals, events);
        report.ran_smoothly(&stack.take_usage());
    });
    report
}

/// A backlog drains to one endpoint. A delivery that waits in line takes more write units than a new table has for
/// this rate, so the table is warmed.
pub fn rate_limit(template: &Template, limit: usize, deliveries: usize) -> Report {
    let mut report = Report::default();
    model::run(async {
        let stack = Stack::deploy(&template.clone().with("WarmWriteUnits", 40_000).expect("a parameter")).await;
        let publishing = Publishing { events_per_request: 100, keys: Keys::Dedupe, ..Publishing::singly("paced") };
        stack.subscribe(publishing, 1, json!({"rate_limit_per_second": limit})).await;
        stack.take_usage();
        stack.import(publishing, deliveries, 8).await;
        stack.until_attempted(publishing.kind, deliveries).await;
        sleep(AFTERMATH).await;

        let arrivals = stack.arrivals(publishing.kind);
        let times: Vec<_> = arrivals.first_attempts.iter().map(|(_, arrived_at)| *arrived_at).collect();
        let in_the_second_from = |first: usize| times[first..].partition_point(|time| *time < times[first] + SECOND);
        let busiest = (0..times.len()).map(in_the_second_from).max().unwrap_or(0);
        report.at_least("Deliveries a second", arrivals.per_second(), 0, 0.95 * limit as f64);
        report.at_most("In the busiest second", busiest as f64, 0, limit as f64);
        let usage = stack.take_usage();
        report.line("Write units for each", format!("{:.1}", usage.table.write_units as f64 / deliveries as f64));
        report.each_arrived_once(&arrivals, deliveries);
        report.ran_smoothly(&usage);
    });
    report
}
