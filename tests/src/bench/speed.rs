//! From publish to arrival, on an empty store.

use std::time::Duration;

use super::load::{Outcome, Receiver, publish};
use super::percentile;
use super::server::Server;

const RUNS: usize = 3;

/// Publishes to a server that has this many endpoints on the receiver.
pub async fn drive(server: &Server, receiver: &Receiver, load: (usize, usize, Option<Duration>)) -> Outcome {
    let (events, endpoints, interval) = load;
    publish(server.address, &server.admin.key, interval, |number| number < events);
    receiver.collect(events * endpoints).await
}

pub async fn run(events: usize) {
    let receiver = Receiver::start();
    publish(receiver.address, "none", None, |number| number < 4 * events);
    println!("ceiling, with no server between: {:.0} a second", receiver.collect(4 * events).await.per_second);
    let paced = (1000, 1, Some(Duration::from_millis(10)));
    for (name, load) in [("single", (events, 1, None)), ("fanout", (events / 5, 10, None)), ("paced", paced)] {
        let mut rates = Vec::new();
        let mut medians = Vec::new();
        let mut tails = Vec::new();
        for _ in 0..RUNS {
            let server = Server::start().await;
            for number in 0..load.1 {
                server.subscribe(&receiver.url(number), "invoice.paid").await;
            }
            let Outcome { per_second, latencies } = drive(&server, &receiver, load).await;
            rates.push(per_second);
            medians.push(percentile(latencies.clone(), 50));
            tails.push(percentile(latencies, 99));
        }
        let rate = percentile(rates, 50);
        let median = percentile(medians, 50);
        let tail = percentile(tails, 50);
        println!("{name}: {rate:.0} deliveries a second, p50 {median:.1?}, p99 {tail:.1?}");
    }
    let server = Server::start().await;
    server.rest().await;
    println!("idle memory: {:.1} MB", server.megabytes("VmRSS"));
}
