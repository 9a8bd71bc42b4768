//! The bill of a million deliveries, under each of a few steady loads.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;
use watchpost_domain::time::{HOUR, MINUTE, Timestamp};

use super::bill::{Bill, DOLLARS_PER_GIGABYTE_MONTH, Part};
use super::{AFTERMATH, Report};
use crate::model::{self, Api, Keys, Publishing, Stack, Template};

#[derive(Clone, Copy)]
pub struct Load {
    pub publishing: Publishing,
    pub endpoints: usize,
    pub deliveries_per_second: f64,
    pub lasts: Duration,
    /// Dollars for a million deliveries: requests, compute and secrets, through the function URL.
    pub limit: f64,
}

pub const SINGLE: Load = Load {
    publishing: Publishing::singly("busy"),
    endpoints: 1,
    deliveries_per_second: 400.0,
    lasts: MINUTE.saturating_mul(3),
    limit: 3.50,
};
pub const KEYED: Load =
    Load { publishing: Publishing { keys: Keys::Idempotency, ..SINGLE.publishing }, limit: 4.25, ..SINGLE };
/// Svix's libraries always send an idempotency key.
pub const SVIX: Load = Load { publishing: Publishing { api: Api::Svix(90), ..KEYED.publishing }, ..KEYED };
pub const SVIX_BRIEF: Load =
    Load { publishing: Publishing { api: Api::Svix(5), ..KEYED.publishing }, limit: 7.50, ..KEYED };
pub const BATCHES: Load = Load {
    publishing: Publishing { events_per_request: 100, keys: Keys::Dedupe, ..SINGLE.publishing },
    endpoints: 10,
    limit: 2.50,
    ..SINGLE
};
/// Long enough for most workspaces to have their metrics counted.
pub const SPREAD: Load = Load {
    publishing: Publishing { workspaces: 1000, ..KEYED.publishing },
    lasts: MINUTE.saturating_mul(20),
    limit: 5.00,
    ..SINGLE
};
/// Long enough for every process to be replaced many times.
pub const QUIET: Load =
    Load { deliveries_per_second: 1.0 / 60.0, lasts: HOUR.saturating_mul(48), limit: 9.00, ..SINGLE };

const WATCH_WRITE_UNITS: f64 = 5.0;

impl Load {
    /// Returns the bill of one delivery, over what the stack would have used idle.
    pub fn bill(&self, template: &Template, report: &mut Report) -> Bill {
        let idle_hour = model::run(Bill::of_an_idle_hour(template));
        model::run(async {
            let stack = Stack::deploy(template).await;
            stack.subscribe(self.publishing, self.endpoints, json!({})).await;
            sleep(AFTERMATH).await;
            stack.take_usage();

            let began = stack.now();
            let deliveries = self.publish(&stack).await * self.endpoints;
            sleep(AFTERMATH).await;
            let usage = stack.take_usage();
            let idle = idle_hour.times(stack.now().since(began).div_duration_f64(HOUR));
            let bill = Bill::of(&usage).less(&idle).times(1.0 / deliveries as f64);

            let arrivals = stack.arrivals(self.publishing.kind);
            report.line("Deliveries", deliveries);
            report.line("Deliveries a second", format!("{:.2}", arrivals.per_second()));
            for (what, share) in [("Median wait for the first attempt, s", 0.5), ("99th percentile, s", 0.99)] {
                report.line(what, format!("{:.2}", arrivals.wait(share, Timestamp::EPOCH).as_secs_f64()));
            }
            let storage = stack.gigabyte_months() / deliveries as f64 * 1e6 * DOLLARS_PER_GIGABYTE_MONTH;
            report.line("Dollars to store a million until they expire", format!("{storage:.2}"));
            report.each_arrived_once(&arrivals, deliveries);
            report.ran_smoothly(&usage);
            bill
        })
    }

    /// Returns how many events it published.
    async fn publish(&self, stack: &Stack) -> usize {
        let requests_per_second =
            self.deliveries_per_second / (self.endpoints * self.publishing.events_per_request) as f64;
        stack.publish_for(self.lasts, self.publishing, requests_per_second).await
    }

    pub fn report(&self, template: &Template) -> Report {
        let mut report = Report::default();
        let bill = self.bill(template, &mut report);
        bill.itemise(&mut report);
        let dollars = bill.dollars(Part::RequestsComputeAndSecrets);
        report.at_most("Dollars a million, through the function URL", dollars, 2, self.limit);
        report.line("Through API Gateway", format!("{:.2}", dollars + bill.dollars(Part::Gateway)));
        report.line("Logs and transfer, besides", format!("{:.2}", bill.dollars(Part::LogsAndTransfer)));
        report
    }
}

/// What each delivery adds to an event that matches no watch.
pub fn watch_deliveries(template: &Template, watches: usize, events: usize) -> Report {
    let usage_with = |watches| {
        model::run(async {
            let stack = Stack::deploy(template).await;
            stack.watch(watches).await;
            sleep(AFTERMATH).await;
            stack.take_usage();
            for _ in 0..events {
                futures::join!(stack.publish(Publishing::singly("feed")), sleep(Duration::from_secs(5)));
            }
            sleep(AFTERMATH).await;
            (stack.take_usage(), stack.arrivals("feed"))
        })
    };
    let (unmatched, _) = usage_with(0);
    let (usage, arrivals) = usage_with(watches);
    let deliveries = watches * events;
    let each = |with: u64, without: u64| (with - without) as f64 / deliveries as f64;

    let mut report = Report::default();
    report.each_arrived_once(&arrivals, deliveries);
    report.ran_smoothly(&usage);
    report.line(
        "Median wait for the first attempt, s",
        format!("{:.2}", arrivals.wait(0.5, Timestamp::EPOCH).as_secs_f64()),
    );
    report.at_most("Stream records, beside the event's", each(usage.stream_records, unmatched.stream_records), 2, 0.1);
    report.at_most("Write units", each(usage.table.write_units, unmatched.table.write_units), 2, WATCH_WRITE_UNITS);
    let bill = Bill::of(&usage).less(&Bill::of(&unmatched)).times(1.0 / deliveries as f64);
    report.line("Dollars a million", format!("{:.2}", bill.dollars(Part::RequestsComputeAndSecrets)));
    report
}
