//! What deliveries use of DynamoDB and SQS, and the model's scenarios on a small scale. `cargo cost` has them in full.

use serde_json::json;
use tokio::time::sleep;
use watchpost_domain::time::{HOUR, MINUTE, SECOND};
use watchpost_tests::cost::loads::{BATCHES, KEYED, Load, SINGLE, SVIX, watch_deliveries};
use watchpost_tests::cost::neighbours::{Neighbour, SLOW};
use watchpost_tests::cost::{Report, bill, troubles};
use watchpost_tests::model::assumed::HEALTHY_RECEIVER;
use watchpost_tests::model::{self, Behaviour, Publishing, Stack, Template};

#[track_caller]
fn assert_holds(report: Report) {
    assert!(report.broken.is_empty(), "{}", report.text);
}

#[track_caller]
fn assert_breaks(report: Report, bound: &str) {
    assert!(report.broken.iter().any(|broken| broken.starts_with(bound)), "{}", report.text);
}

fn with(parameter: &str, value: impl ToString) -> Template {
    Template::default().with(parameter, value).unwrap()
}

#[test]
fn a_delivery_takes_these_write_units() {
    for (load, write_units) in [(SINGLE, 400), (KEYED, 500), (SVIX, 500), (BATCHES, 320)] {
        let usage = model::run(async {
            let stack = Stack::deploy(&Template::default()).await;
            let publishing =
                Publishing { events_per_request: load.publishing.events_per_request.min(10), ..load.publishing };
            stack.subscribe(publishing, load.endpoints, json!({})).await;
            stack.take_usage();
            stack.import(publishing, 100 / load.endpoints, 10).await;
            sleep(10 * SECOND).await;
            stack.take_usage()
        });
        // Without the job that one delivery in a few hundred starts for the metrics.
        let is_for_metrics =
            |partition: &str| partition.starts_with("job#count#") || partition.starts_with("index timer#");
        let by_partition = usage.table.write_units_by_partition.iter();
        let written: u64 =
            by_partition.filter(|(partition, _)| !is_for_metrics(partition)).map(|(_, units)| units).sum();
        assert_eq!(written, write_units);
    }
}

#[test]
fn a_busy_load_holds_its_limit_and_a_trickle_breaks_it() {
    let short = Load { lasts: 15 * SECOND, ..SINGLE };
    assert_holds(short.report(&Template::default()));
    assert_breaks(Load { deliveries_per_second: 5.0, ..short }.report(&Template::default()), "Dollars a million");
}

#[test]
fn an_idle_month_holds_its_limit_and_breaks_it_with_the_dashboard() {
    assert_holds(bill::idle_month(&Template::default()));
    assert_breaks(bill::idle_month(&with("CloudWatchDashboard", true)), "Dollars");
}

#[test]
fn a_parameter_that_the_model_would_ignore_or_the_template_refuse_is_refused() {
    for (name, value) in [("FixedOutboundAddress", "true"), ("SenderConcurrency", "1"), ("FairQueues", "True")] {
        assert!(Template::default().with(name, value).is_err(), "{name}={value}");
    }
}

#[test]
fn a_watchs_delivery_crosses_the_stream_once_and_takes_few_write_units() {
    assert_holds(watch_deliveries(&Template::default(), 1, 100));
    assert_holds(watch_deliveries(&Template::default(), 500, 2));
}

#[test]
fn a_slow_endpoint_takes_none_of_the_prompt_ones_senders() {
    let short = Neighbour { lasts: 80 * SECOND, ..SLOW };
    // It needs about fifty senders, and the healthy workspace about five.
    assert_holds(short.report(&with("SenderConcurrency", 12)));
    let prompt =
        Neighbour { behaviour: Behaviour::Answers(200, 9 * HEALTHY_RECEIVER), events_per_second: 50.0, ..short };
    assert_breaks(prompt.report(&with("SenderConcurrency", 2)), "Its 99th percentile");
}

#[test]
fn a_burst_leaves_the_stream_to_the_others() {
    let longest_wait = model::run(async {
        let stack = Stack::deploy(&Template::default()).await;
        stack.subscribe(SINGLE.publishing, 1, json!({})).await;
        let flood = Publishing { kind: "flood", ..BATCHES.publishing };
        stack.subscribe(flood, 10, json!({})).await;
        futures::join!(stack.import(flood, 1000, 2), stack.publish_for(10 * SECOND, SINGLE.publishing, 5.0));
        stack.until_attempted(flood.kind, 10_000).await;
        assert_eq!(stack.arrivals(flood.kind).count(), 10_000);
        stack.arrivals(SINGLE.publishing.kind).wait(1.0, Default::default())
    });
    // Done in the stream, the flood's rows alone would take each dispatcher over five seconds.
    assert!(longest_wait < 3 * SECOND, "{longest_wait:?}");
}

#[test]
fn a_throttled_table_causes_no_second_post() {
    assert_holds(troubles::throttled_table(&Template::default(), 10.0, 40 * SECOND));
}

#[test]
fn an_hour_without_secrets_manager_stops_nothing_that_is_warm() {
    assert_holds(troubles::secrets_manager_down(&Template::default()));
}

#[test]
fn a_rate_limit_is_reached_and_never_passed() {
    assert_holds(troubles::rate_limit(&Template::default(), 200, 4000));
}

#[test]
fn no_partition_key_takes_1000_write_units_for_5000_deliveries() {
    for status in [200, 503] {
        let reading = model::run(async {
            let stack = Stack::deploy(&with("WarmWriteUnits", 40_000)).await;
            let publishing = Publishing { events_per_request: 100, ..SINGLE.publishing };
            stack.subscribe(publishing, 1, json!({})).await;
            stack.set_receivers(publishing.kind, Behaviour::Answers(status, HEALTHY_RECEIVER));
            stack.take_usage();
            stack.import(publishing, 5000, 2).await;
            sleep(10 * SECOND).await;
            stack.take_usage().table
        });
        let (hottest, units) = reading.write_units_by_partition.iter().max_by_key(|(_, units)| **units).unwrap();
        assert!(reading.write_units >= 4 * 5000 && *units <= 1000, "{hottest} takes {units} at {status}");
    }
}

#[test]
fn an_hour_of_outage_costs_the_same_for_10_000_held_deliveries_as_for_100() {
    let calls = [100, 10_000].map(|held| {
        model::run(async {
            let stack = Stack::deploy(&Template::default()).await;
            let publishing = Publishing { events_per_request: 100, ..SINGLE.publishing };
            let customer = stack.subscribe(publishing, 1, json!({})).await;
            stack.set_receivers(publishing.kind, Behaviour::Answers(503, HEALTHY_RECEIVER));
            stack.import(publishing, held, 1).await;
            sleep(8 * MINUTE).await;
            let posts = || stack.arrivals(publishing.kind).count();
            let posts_before = posts();
            stack.take_usage();
            sleep(HOUR).await;
            let hour = stack.take_usage();
            assert!((11..=12).contains(&(posts() - posts_before)), "one probe every five minutes");

            stack.set_receivers(publishing.kind, Behaviour::default());
            sleep(15 * MINUTE).await;
            assert_eq!(customer.get("/v1/webhook-metrics").await["by_status"]["delivered"], held);
            (hour.table.table_reads + hour.table.table_writes + hour.queue_requests) as f64
        })
    });
    assert!(calls[1] < 1.2 * calls[0], "{calls:?}");
}

#[test]
fn a_long_backlog_is_estimated() {
    model::run(async {
        let stack = Stack::deploy(&Template::default()).await;
        let publishing = Publishing { events_per_request: 100, ..SINGLE.publishing };
        stack.subscribe(publishing, 1, json!({})).await;
        stack.set_receivers(publishing.kind, Behaviour::Answers(503, HEALTHY_RECEIVER));
        stack.import(publishing, 3000, 1).await;
        sleep(6 * MINUTE).await;
        let health = stack.operator.get("/v1/admin/health").await;
        assert_eq!(health["last_hour"]["delayed"], 3000);
        assert_eq!(health["waiting"]["accuracy"], "about");
        assert!((2400..3600).contains(&health["waiting"]["count"].as_u64().unwrap()), "{health}");
    });
}

#[test]
fn deliveries_that_the_senders_do_not_get_to_are_in_the_backlog() {
    model::run(async {
        let stack = Stack::deploy(&with("SenderConcurrency", 2).with("SlowSenderConcurrency", 2).unwrap()).await;
        let publishing = Publishing { events_per_request: 100, ..SINGLE.publishing };
        stack.subscribe(publishing, 1, json!({})).await;
        stack.set_receivers(publishing.kind, Behaviour::Answers(200, 14 * SECOND));
        stack.import(publishing, 12_000, 1).await;
        sleep(6 * MINUTE).await;
        let health = stack.operator.get("/v1/admin/health").await;
        let left = 12_000 - stack.arrivals(publishing.kind).count() as u64;
        let unattempted = &health["unattempted"];
        assert!((left / 4..left * 5 / 4).contains(&unattempted["count"].as_u64().unwrap()), "{left}: {unattempted}");
        assert!(unattempted["oldest_at"].is_string() && health["overdue_since"].is_string(), "{health}");
    });
}
