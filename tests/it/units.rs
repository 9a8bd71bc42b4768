//! What deliveries use of DynamoDB and SQS, which decides the bill.

use watchpost_domain::time::{HOUR, MINUTE, SECOND};
use watchpost_tests::cost::{IDLE_LIMIT, LOADS, Load, Rig, TICK, Usage, idle_bill};

async fn usage_of(load: &Load, deliveries: usize) -> Usage {
    let mut rig = Rig::start(load.endpoints).await;
    rig.run_for(SECOND).await;
    rig.take_usage();
    load.publish(&rig, deliveries).await;
    rig.run_for(TICK).await;
    rig.take_usage()
}

/// Without the job that one delivery in a few hundred starts for the metrics.
fn written(usage: &Usage) -> u64 {
    let is_for_metrics = |partition: &str| partition.starts_with("job#count#") || partition.starts_with("index timer#");
    let by_partition = usage.ports.write_units_by_partition.iter();
    by_partition.filter(|(partition, _)| !is_for_metrics(partition)).map(|(_, units)| units).sum()
}

#[tokio::test(start_paused = true)]
async fn a_hundred_more_deliveries_take_these_units() {
    for (load, write_units) in LOADS.iter().zip([400, 500, 310]) {
        let few = usage_of(load, 100).await;
        let more = usage_of(load, 200).await;
        assert_eq!((few.posts, more.posts), (100, 200));
        assert_eq!(written(&more) - written(&few), write_units, "{}", load.name);
        assert_eq!(more.ports.queue_requests - few.ports.queue_requests, 10, "{}", load.name);
    }
    let few = usage_of(&LOADS[0], 100).await;
    let more = usage_of(&LOADS[0], 200).await;
    assert_eq!(more.ports.read_units - few.ports.read_units, 222.0);
}

#[tokio::test(start_paused = true)]
async fn each_load_and_an_idle_month_are_within_their_limits() {
    for load in LOADS {
        let total = load.bill().await.total();
        assert!(total <= load.limit, "{} costs {total}", load.name);
    }
    let idle = idle_bill().await;
    assert!(idle.lines.iter().all(|line| line.amount > 0.0) && idle.total() <= IDLE_LIMIT, "{}", idle.total());
}

#[tokio::test(start_paused = true)]
async fn no_partition_takes_1000_write_units_for_5000_deliveries_a_second() {
    for status in [200, 503] {
        let mut rig = Rig::start(1).await;
        rig.run_for(SECOND).await;
        rig.answer(status);
        for _ in 0..4 {
            LOADS[0].publish(&rig, 1250).await;
            rig.run_for(TICK).await;
        }
        let reading = rig.take_usage().ports;
        let (hottest, units) = reading.write_units_by_partition.iter().max_by_key(|(_, units)| **units).unwrap();
        assert!(reading.write_units >= 4 * 5000 && *units <= 1000, "{hottest} takes {units} at {status}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_hour_of_outage_costs_the_same_for_10_000_held_deliveries_as_for_100() {
    let mut calls = Vec::new();
    for held in [100, 10_000] {
        let mut rig = Rig::start(1).await;
        rig.answer(503);
        Load { events_per_request: 100, ..LOADS[0] }.publish(&rig, held).await;
        rig.run_for(4 * MINUTE).await;
        rig.take_usage();
        rig.run_for(HOUR).await;
        let hour = rig.take_usage();
        assert!((11..=12).contains(&hour.posts), "one probe every five minutes, not {}", hour.posts);
        calls.push((hour.ports.calls() + hour.queue_polls) as f64);
        println!("{held} held: {} calls, {} read units", calls[calls.len() - 1], hour.ports.read_units);

        rig.answer(200);
        rig.run_for(15 * MINUTE).await;
        assert_eq!(rig.api.get("/v1/webhook-metrics").await["by_status"]["delivered"], held);
    }
    assert!(calls[1] < 1.2 * calls[0], "{calls:?}");
}
