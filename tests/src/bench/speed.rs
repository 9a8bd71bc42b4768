//! From publish to arrival, on an empty store.

use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::json;
use tempfile::NamedTempFile;

use super::load::{Traffic, workspace};
use super::receiver::{Outcome, Receiver};
use super::server::Server;
use super::{for_each, percentile};

const RUNS: usize = 3;
const PAIRS: usize = 11;
const CUSTOMERS: usize = 500;

#[derive(Clone, Copy)]
pub struct Load {
    pub traffic: Traffic,
    pub events: usize,
    /// Of each workspace.
    pub endpoints: usize,
}

impl Load {
    pub fn new(traffic: Traffic, events: usize) -> Self {
        Self { traffic, events, endpoints: 1 }
    }

    /// Publishes to a server that has the load's endpoints on the receiver.
    pub async fn drive(self, server: &Server, receiver: &Receiver) -> Outcome {
        self.traffic.publish(server.address, &server.admin.key, |number| number < self.events);
        receiver.collect(self.events * self.endpoints).await
    }

    /// Many workspaces each have a customer's host, and a single one has the receiver's own.
    async fn subscribe(self, server: &Server, receiver: &Receiver, customers: &[String]) {
        let subscribe = async |id: &str, url: &str| match self.traffic.is_svix {
            true => server.admin.post(&format!("/api/v1/app/{id}/endpoint"), json!({"url": url})).await,
            false => {
                server.client(id).await.post("/v1/webhooks", json!({"url": url, "events": ["invoice.paid"]})).await
            }
        };
        if self.traffic.workspaces == 1 {
            return for_each(0..self.endpoints, 1, async |n| drop(subscribe(&workspace(0), &receiver.url(n)).await))
                .await;
        }
        for (number, url) in customers.iter().enumerate() {
            let id = workspace(number);
            if number > 0 {
                server.admin.post("/v1/admin/workspaces", json!({"id": id, "name": id})).await;
            }
            subscribe(&id, url).await;
        }
    }
}

fn loads(events: usize) -> [(&'static str, Load); 7] {
    let steady = Some(Duration::from_millis(10));
    let keyed = Traffic { has_idempotency_keys: true, ..Traffic::PLAIN };
    [
        ("customers", Load::new(Traffic { workspaces: CUSTOMERS, data_bytes: 2000, ..keyed }, events)),
        ("single", Load::new(Traffic::PLAIN, events)),
        ("keyed", Load::new(keyed, events)),
        ("fanout", Load { endpoints: 10, ..Load::new(Traffic::PLAIN, events / 5) }),
        ("large", Load::new(Traffic { data_bytes: 64_000, ..Traffic::PLAIN }, events * 3 / 20)),
        ("trickle", Load::new(Traffic { workspaces: CUSTOMERS, interval: steady, ..keyed }, events / 10)),
        ("paced", Load::new(Traffic { interval: steady, ..Traffic::PLAIN }, events / 20)),
    ]
}

/// Also returns the file with their root certificate, and the customers' URLs.
fn start_receivers() -> (Receiver, NamedTempFile, Vec<String>) {
    let most_files = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most_files, maximum: most_files }).expect("it may be raised");
    let receiver = Receiver::start();
    let roots = NamedTempFile::new().expect("a file");
    let customers = receiver.add_customers(CUSTOMERS, roots.path());
    (receiver, roots, customers)
}

/// Runs differ by more than the two APIs do, so they take turns and each pair is compared.
pub async fn svix_beside_native(events: usize) {
    let (receiver, roots, customers) = start_receivers();
    for (name, load) in loads(events).into_iter().filter(|(name, _)| ["keyed", "customers"].contains(name)) {
        let mut pairs = Vec::new();
        for pair in 0..PAIRS {
            let mut rates = [0.0; 2];
            for is_svix in [pair % 2 == 0, pair % 2 == 1] {
                let load = Load { traffic: Traffic { is_svix, ..load.traffic }, ..load };
                let server = Server::trusting(Some(roots.path())).await;
                load.subscribe(&server, &receiver, &customers).await;
                rates[usize::from(is_svix)] = load.drive(&server, &receiver).await.per_second;
                assert_eq!(server.failed_attempts().await, Vec::<String>::new());
            }
            pairs.push(rates);
        }
        let [native, svix] = [0, 1].map(|api| percentile(pairs.iter().map(|rates| rates[api]).collect(), 50));
        let ratios = Vec::from_iter(pairs.iter().map(|[native, svix]| svix / native));
        let [low, median, high] = [25, 50, 75].map(|percent| percentile(ratios.clone(), percent));
        println!(
            "{name}: {native:.0} a second natively, {svix:.0} through Svix's API; ratio {median:.2}, quartiles {low:.2} and {high:.2}"
        );
    }
}

pub async fn run(events: usize) {
    let (receiver, roots, customers) = start_receivers();
    Traffic::PLAIN.publish(receiver.address, "none", |number| number < 5 * events);
    println!("ceiling, with no server between: {:.0} a second", receiver.collect(5 * events).await.per_second);
    for (name, load) in loads(events) {
        let mut outcomes = Vec::new();
        let mut memory = Vec::new();
        for _ in 0..RUNS {
            let server = Server::trusting(Some(roots.path())).await;
            load.subscribe(&server, &receiver, &customers).await;
            outcomes.push(load.drive(&server, &receiver).await);
            assert_eq!(server.failed_attempts().await, Vec::<String>::new());
            memory.push(server.megabytes("VmHWM"));
        }
        let rate = percentile(outcomes.iter().map(|outcome| outcome.per_second).collect(), 50);
        let connections = percentile(outcomes.iter().map(|outcome| outcome.connections).collect(), 50);
        let latency_at = |percent| outcomes.iter().map(move |outcome| percentile(outcome.latencies.clone(), percent));
        let [median, tail] = [50, 99].map(|percent| percentile(latency_at(percent).collect(), 50));
        let memory = percentile(memory, 50);
        println!(
            "{name}: {rate:.0} deliveries a second, p50 {median:.1?}, p99 {tail:.1?}, {connections} connections, {memory:.0} MB"
        );
    }
    let server = Server::start().await;
    server.rest().await;
    println!("idle memory: {:.1} MB", server.megabytes("VmRSS"));
}
