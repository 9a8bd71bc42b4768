//! The AWS bill for a million deliveries, from what the real service uses and a price table.

mod rig;

use serde_json::{Value, json};
use watchpost_domain::limits::{REPAIR_GRACE, REPAIR_INTERVAL};
use watchpost_domain::time::{HOUR, MINUTE};

pub use self::rig::{Rig, TICK, Usage};

/// A busy workspace: 400 deliveries a second, for ten seconds.
const DELIVERIES_PER_TICK: usize = 100;
const TICKS: usize = 40;
/// With point-in-time recovery.
const DOLLARS_PER_GIGABYTE_MONTH: f64 = 0.25 + 0.20;
pub const IDLE_LIMIT: f64 = 5.00;

pub struct Load {
    pub name: &'static str,
    pub events_per_request: usize,
    pub is_idempotent: bool,
    pub endpoints: usize,
    /// Dollars for a million deliveries.
    pub limit: f64,
}

pub const LOADS: [Load; 3] = [
    Load { name: "single", events_per_request: 1, is_idempotent: false, endpoints: 1, limit: 4.60 },
    Load { name: "idempotent", events_per_request: 1, is_idempotent: true, endpoints: 1, limit: 5.30 },
    Load { name: "batch", events_per_request: 10, is_idempotent: false, endpoints: 10, limit: 2.80 },
];

pub struct Line {
    pub what: &'static str,
    /// For one delivery, or for an idle month.
    pub amount: f64,
    /// For a million deliveries, or for that month.
    pub dollars: f64,
}

pub struct Bill {
    pub lines: Vec<Line>,
    /// For keeping a million deliveries and their events until they expire.
    pub storage_dollars: f64,
}

impl Bill {
    pub fn total(&self) -> f64 {
        self.lines.iter().map(|line| line.dollars).sum()
    }
}

/// What was used, with the dollars for a million of each: in us-east-1 in late 2026, on arm64 and with fair queues.
fn priced(usage: &Usage) -> [(&'static str, f64, f64); 6] {
    [
        ("DynamoDB write units", usage.ports.write_units as f64, 0.625),
        ("DynamoDB read units", usage.ports.read_units, 0.125),
        ("API Gateway requests", usage.gateway_requests as f64, 1.00),
        ("SQS requests", (usage.ports.queue_requests + usage.queue_polls) as f64, 0.50),
        ("Lambda invocations", usage.invocations as f64, 0.20),
        ("Lambda GB-seconds", usage.gigabyte_seconds, 13.3334),
    ]
}

/// The dollars for a million single publishes that each come alone, a minute apart, over what an idle stack costs.
pub async fn quiet_dollars() -> f64 {
    let mut rig = Rig::start(1).await;
    let mut hours = Vec::new();
    for deliveries in [0, 1] {
        rig.take_usage();
        for _ in 0..60 {
            LOADS[0].publish(&rig, deliveries).await;
            rig.run_for(MINUTE).await;
        }
        hours.push(priced(&rig.take_usage()).iter().map(|(_, used, price)| used * price).sum::<f64>());
    }
    (hours[1] - hours[0]) / 60.0
}

/// A month with no traffic: the repair job's runs, and what the template has that is billed for being there.
pub async fn idle_bill() -> Bill {
    const HOURS: f64 = 730.0;
    let mut rig = Rig::start(1).await;
    rig.take_usage();
    rig.run_for(HOUR).await;
    let running = priced(&rig.take_usage()).map(|(what, used, price)| (what, used * HOURS, price / 1e6));
    let count = |text: &str| include_str!("../../../template.yaml").matches(text).count() as f64;
    // An alarm with a condition is off by default, and Lambda keeps five polls of 20 s open on each queue.
    let alarms = count("Type: AWS::CloudWatch::Alarm\n    Properties");
    let standing = [
        ("Empty SQS polls", count("Type: SQS\n          Properties") * 5.0 * 180.0 * HOURS, 0.40 / 1e6),
        ("Secrets", count("Type: AWS::SecretsManager::Secret"), 0.40),
        ("Alarms", alarms, 0.10),
        ("CloudWatch dashboards", count("Type: AWS::CloudWatch::Dashboard"), 3.00),
    ];
    let lines = running.into_iter().filter(|(_, amount, _)| *amount > 0.0).chain(standing);
    let lines = lines.map(|(what, amount, price)| Line { what, amount, dollars: amount * price }).collect();
    Bill { lines, storage_dollars: 0.0 }
}

/// With 500 bytes of data.
fn event() -> Value {
    json!({"type": "invoice.paid", "workspace_id": "acme", "data": "x".repeat(498)})
}

impl Load {
    /// Publishes enough for this many deliveries, within one tick.
    pub async fn publish(&self, rig: &Rig, deliveries: usize) {
        for _ in 0..deliveries / self.endpoints / self.events_per_request {
            let key = format!("{:032x}", rand::random::<u128>());
            let client = if self.is_idempotent { rig.admin.idempotent(&key) } else { rig.admin.clone() };
            match self.events_per_request {
                1 => rig.post(&client, "/v1/admin/events", event()).await,
                count => rig.post(&client, "/v1/admin/events/batch", json!({"events": vec![event(); count]})).await,
            }
        }
    }

    /// It includes what follows later: the metrics' recounts and the repair job's check of every event.
    pub async fn bill(&self) -> Bill {
        let mut rig = Rig::start(self.endpoints).await;
        for _ in 0..TICKS {
            self.publish(&rig, DELIVERIES_PER_TICK).await;
            rig.run_for(TICK).await;
        }
        rig.run_for(REPAIR_GRACE + REPAIR_INTERVAL).await;
        let usage = rig.take_usage();
        let deliveries = (TICKS * DELIVERIES_PER_TICK) as f64;
        assert_eq!(usage.posts as f64, deliveries);
        let line = |(what, used, price): (_, f64, f64)| Line {
            what,
            amount: used / deliveries,
            dollars: used / deliveries * price,
        };
        let storage_dollars = rig.gigabyte_months() / deliveries * 1e6 * DOLLARS_PER_GIGABYTE_MONTH;
        Bill { lines: priced(&usage).map(line).into(), storage_dollars }
    }
}
