//! A healthy workspace at 50 events a second, beside each kind of neighbour that could hold it up.

use std::cell::Cell;
use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;
use watchpost_domain::time::{MINUTE, SECOND};

use super::bill::{Bill, Part};
use super::loads::BATCHES;
use super::{AFTERMATH, Report};
use crate::model::{self, Behaviour, Publishing, Stack, Template, Usage};

const HEALTHY: Publishing = Publishing::singly("healthy");
const HEALTHY_PER_SECOND: f64 = 50.0;
const LONGEST_P99_SECONDS: f64 = 2.0;
/// By then a slow or hanging endpoint has shown its nature.
const SHOWING_TIME: Duration = MINUTE;
/// The importer's requests at once.
const IMPORTERS: usize = 8;

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub workspaces: usize,
    pub behaviour: Behaviour,
    pub events_per_second: f64,
    pub lasts: Duration,
}

pub const SLOW: Neighbour = Neighbour {
    workspaces: 1,
    behaviour: Behaviour::Answers(200, SECOND.saturating_mul(10)),
    events_per_second: 5.0,
    lasts: MINUTE.saturating_mul(5),
};
/// Long enough for two rounds of probes.
pub const HANGING: Neighbour = Neighbour {
    workspaces: 200,
    behaviour: Behaviour::Hangs,
    events_per_second: 50.0,
    lasts: MINUTE.saturating_mul(12),
};
pub const MANY: Neighbour = Neighbour {
    workspaces: 2000,
    behaviour: Behaviour::Answers(200, model::assumed::HEALTHY_RECEIVER),
    events_per_second: 500.0,
    lasts: MINUTE.saturating_mul(5),
};

/// Publishes for the healthy workspace while `neighbour` runs, and reports its waits from `not_counting` later on.
async fn beside(stack: &Stack, not_counting: Duration, neighbour: impl Future, report: &mut Report) -> Usage {
    let began = stack.now();
    let goes_on = Cell::new(true);
    let neighbour = async {
        neighbour.await;
        goes_on.set(false);
    };
    let (events, ()) = futures::join!(stack.publish_steadily(HEALTHY, HEALTHY_PER_SECOND, || goes_on.get()), neighbour);
    sleep(AFTERMATH).await;

    let arrivals = stack.arrivals(HEALTHY.kind);
    let wait = |share| arrivals.wait(share, began + not_counting).as_secs_f64();
    report.line("The healthy workspace's median wait, s", format!("{:.2}", wait(0.5)));
    report.at_most("Its 99th percentile, s", wait(0.99), 2, LONGEST_P99_SECONDS);
    report.line("Its longest wait, from the very start, s", format!("{:.2}", arrivals.wait(1.0, began).as_secs_f64()));
    report.each_arrived_once(&arrivals, events);
    let usage = stack.take_usage();
    report.ran_smoothly(&usage);
    usage
}

async fn stack_for(template: &Template, neighbour: Publishing, endpoints: usize) -> Stack {
    let stack = Stack::deploy(template).await;
    stack.subscribe(HEALTHY, 1, json!({})).await;
    stack.subscribe(neighbour, endpoints, json!({})).await;
    sleep(AFTERMATH).await;
    stack.take_usage();
    stack
}

impl Neighbour {
    pub fn report(&self, template: &Template) -> Report {
        let mut report = Report::default();
        model::run(async {
            let publishing = Publishing { workspaces: self.workspaces, ..Publishing::singly("neighbour") };
            let stack = stack_for(template, publishing, 1).await;
            stack.set_receivers(publishing.kind, self.behaviour);
            let neighbour = stack.publish_for(self.lasts, publishing, self.events_per_second);
            beside(&stack, SHOWING_TIME, neighbour, &mut report).await;
            let own_wait = stack.arrivals(publishing.kind).wait(0.5, Default::default());
            report.line("The neighbour's own median wait, s", format!("{:.2}", own_wait.as_secs_f64()));
        });
        report
    }
}

/// Feed events that each match the watches of 500 workspaces.
pub fn feed_burst(template: &Template, events: usize) -> Report {
    const WATCHES: usize = 500;
    let mut report = Report::default();
    model::run(async {
        let feed = Publishing { kind: "feed", ..BATCHES.publishing };
        let stack = stack_for(template, Publishing { workspaces: 0, ..feed }, 0).await;
        stack.watch(WATCHES).await;
        let burst = async {
            stack.import(feed, events, IMPORTERS).await;
            stack.until_attempted(feed.kind, events * WATCHES).await;
        };
        beside(&stack, Duration::ZERO, burst, &mut report).await;
        let arrivals = stack.arrivals(feed.kind);
        report.line("The burst's deliveries a second", format!("{:.0}", arrivals.per_second()));
        report.each_arrived_once(&arrivals, events * WATCHES);
    });
    report
}

/// An import of events for ten endpoints, as fast as a new table takes it.
pub fn burst(template: &Template, deliveries: usize) -> Report {
    let mut report = Report::default();
    let publishing = BATCHES.publishing;
    let (usage, took) = model::run(async {
        let stack = stack_for(template, publishing, BATCHES.endpoints).await;
        let began = stack.now();
        let took = Cell::new(Duration::ZERO);
        let burst = async {
            stack.import(publishing, deliveries / BATCHES.endpoints, IMPORTERS).await;
            stack.until_attempted(publishing.kind, deliveries).await;
            took.set(stack.now().since(began));
        };
        let usage = beside(&stack, Duration::ZERO, burst, &mut report).await;
        let arrivals = stack.arrivals(publishing.kind);
        report.line("The burst's seconds", took.get().as_secs());
        report.line("Its deliveries a second", format!("{:.0}", arrivals.per_second()));
        report.line("Calls that the table throttled", usage.throttled_calls);
        report.each_arrived_once(&arrivals, deliveries);
        (usage, took.get())
    });

    let without_the_burst = model::run(async {
        let stack = stack_for(template, publishing, 0).await;
        beside(&stack, Duration::ZERO, sleep(took), &mut Report::default()).await
    });
    let bill = Bill::of(&usage).less(&Bill::of(&without_the_burst)).times(1.0 / deliveries as f64);
    bill.itemise(&mut report);
    let steady = BATCHES.bill(template, &mut Report::default()).dollars(Part::RequestsComputeAndSecrets);
    report.at_most("Dollars a million", bill.dollars(Part::RequestsComputeAndSecrets), 2, 1.1 * steady);
    report
}
