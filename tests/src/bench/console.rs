//! What each page of the console and each of the operator's lists takes, in a deployment and in one a tenth its size.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use axum::http::Request;
use serde_json::{Value, json};
use watchpost_domain::attempt::Reply;
use watchpost_domain::time::{DAY, HOUR, MINUTE};
use watchpost_store::ports::{Network, Ports, Post, Response};

use super::{for_each, percentile, rest};
use crate::app::App;
use crate::client::{Client, text};

/// Each has one endpoint. `acme` has four, and a quarter of all deliveries.
const EVENTS_PER_WORKSPACE: usize = 150;
/// One is down, one refuses everything, and the rest are well.
const KINDS_OF_RECEIVER: usize = 16;
const EVENT_TYPES: usize = 300;
const SOURCES: usize = 20;
const RUNS: usize = 21;

pub async fn run(workspaces: usize) {
    let tenth = measure(workspaces / 10).await;
    let whole = measure(workspaces).await;
    println!("{:44} {:>9} {:>9} {:>9}   read units: tenth, whole", "", "tenth", "whole", "its first");
    for ((name, small), (_, large)) in tenth.iter().zip(&whole) {
        let times = format!("{:>9.1?} {:>9.1?} {:>9.1?}", small.median, large.median, large.first);
        println!("{name:44} {times}   {:>7} {:>7}", small.read_units, large.read_units);
    }
}

struct Cost {
    /// After a restart, with only what the requests before it have cached.
    first: Duration,
    median: Duration,
    read_units: f64,
}

async fn measure(workspaces: usize) -> Vec<(&'static str, Cost)> {
    let app = App::start_with(|ports| Ports { network: Arc::new(ForgetfulReceivers), ..ports }).await;
    fill(&app, workspaces).await;
    let requests = requests(&app).await;
    let app = app.restart().await;
    rest(std::process::id()).await;
    let client = signed_in(&app).await;
    let mut costs = Vec::new();
    for (name, path) in requests {
        let client = if path.starts_with("/v1/webhook") { client.acting_for("acme") } else { client.clone() };
        let (mut times, mut read_units) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            app.meter.start();
            let began = Instant::now();
            let mut reply = client.call("GET", &path, "").await;
            // A search that finds one thing goes straight to its page.
            if let Some(page) = reply.header("location").filter(|page| !page.contains("sign-in")) {
                reply = client.call("GET", page.split('#').next().unwrap_or(page), "").await;
            }
            times.push(began.elapsed());
            read_units.push(app.meter.stop().read_units);
            assert_eq!(reply.status, 200, "{path}: {reply:?}");
        }
        // The median leaves out what the workers happen to read meanwhile.
        costs.push((
            name,
            Cost { first: times[0], median: percentile(times, 50), read_units: percentile(read_units, 50) },
        ));
    }
    costs
}

async fn signed_in(app: &App) -> Client {
    let form = Request::post("/console/sign-in").body(format!("key={}", app.admin.key).into()).expect("a request");
    let reply = app.admin.send(form).await;
    app.admin.with_header("cookie", reply.header("set-cookie").and_then(|all| all.split(';').next()).expect("a cookie"))
}

async fn fill(app: &App, workspaces: usize) {
    let schema = json!({"type": "object", "properties": {"order": {"type": "integer"}}});
    for number in 0..EVENT_TYPES {
        let event_type = json!({"audience": "workspace", "description": "Something happened", "schema": schema});
        app.admin.put(&format!("/v1/admin/event-types/thing.n{number}"), event_type).await;
    }
    for number in 0..SOURCES {
        let version = format!("/v1/admin/sources/shop{number}/versions/1");
        let offer = json!({"canonical_product_id": "tv", "price": 1, "currency": "EUR"});
        app.admin.post(&format!("{version}/observations"), json!({"observations": [offer]})).await;
        app.admin.post(&format!("{version}/activate"), json!({"expires_at": app.service.now() + DAY})).await;
    }
    for_each(0..workspaces, 32, async |number| {
        let id = format!("customer{number}");
        app.admin.post("/v1/admin/workspaces", json!({"id": id, "name": format!("Trading House {number}")})).await;
        subscribe(app, &id, ["down", "refusing"].get(number % KINDS_OF_RECEIVER).unwrap_or(&"up")).await;
    })
    .await;
    for path in ["a", "b", "c", "d"] {
        subscribe(app, "acme", path).await;
    }
    for round in 0..EVENTS_PER_WORKSPACE {
        let customers = (0..workspaces).map(|number| format!("customer{number}"));
        let events = customers.chain((0..workspaces.div_ceil(12)).map(|_| "acme".into())).enumerate();
        let events = Vec::from_iter(events.map(|(number, id)| order(&id, round * 2 * workspaces + number)));
        let batches = Vec::from_iter(events.chunks(100));
        for_each(0..batches.len(), 4, async |number| {
            app.admin.post("/v1/admin/events/batch", json!({"events": batches[number]})).await;
        })
        .await;
        app.advance(HOUR / 10).await;
    }
    app.advance(5 * MINUTE).await;
    let health = app.admin.get("/v1/admin/health").await;
    let (deliveries, waiting) = (&health["last_day"]["deliveries"], &health["waiting"]["count"]);
    println!("{workspaces} workspaces, {deliveries} deliveries, about {waiting} of them waiting");
}

async fn subscribe(app: &App, workspace: &str, path: &str) {
    let endpoint = json!({"url": format!("https://{workspace}.example/{path}"), "events": ["invoice.paid"]});
    app.admin.acting_for(workspace).post("/v1/webhooks", endpoint).await;
}

fn order(workspace: &str, number: usize) -> Value {
    json!({"type": "invoice.paid", "workspace_id": workspace, "tags": [format!("order:{number}")],
        "data": {"order": number, "note": "x".repeat(300)}})
}

async fn requests(app: &App) -> Vec<(&'static str, String)> {
    let events = "/v1/admin/events?workspace_id=acme";
    let earlier = app.service.now() - 5 * HOUR;
    let event = app.admin.get(&format!("{events}&until={earlier}")).await[0].take();
    let (tag, event) = (text(&event["tags"][0]), text(&event["id"]));
    let delivery = app.admin.get(&format!("/v1/admin/events/{event}")).await["deliveries"][0].take();
    let (endpoint, delivery) = (text(&delivery["subscription_id"]), text(&delivery["id"]));
    let failing = text(&app.admin.acting_for("customer0").get("/v1/webhooks").await[0]["id"]);
    let held = text(&app.admin.get("/v1/admin/events?workspace_id=customer0").await[0]["id"]);
    let acme = "/console/workspaces/acme";
    vec![
        ("console: overview", "/console".into()),
        ("console: workspaces", "/console/workspaces".into()),
        ("console: new workspace", "/console/new-workspace".into()),
        ("console: the largest workspace", acme.into()),
        ("console: a failing workspace", "/console/workspaces/customer0".into()),
        ("console: a workspace's form", format!("{acme}/edit")),
        ("console: a workspace's keys", format!("{acme}/keys")),
        ("console: endpoints", format!("{acme}/endpoints")),
        ("console: the busiest endpoint", format!("{acme}/endpoints/{endpoint}")),
        ("console: a failing endpoint", format!("/console/workspaces/customer0/endpoints/{failing}")),
        ("console: events", format!("{acme}/events")),
        ("console: events with a tag", format!("{acme}/events?tag={tag}")),
        ("console: a delivered event", format!("/console/events/{event}")),
        ("console: a waiting event", format!("/console/events/{held}")),
        ("console: erasing", format!("/console/events/{event}/erase")),
        ("console: event types", "/console/event-types".into()),
        ("console: an event type", "/console/event-types/thing.n7".into()),
        ("console: sources", "/console/sources".into()),
        ("console: operator keys", "/console/keys".into()),
        ("console: audit log", "/console/audit".into()),
        ("search: a tag", format!("/console/search?q={tag}")),
        ("search: a common name", "/console/search?q=trading".into()),
        ("search: a name", "/console/search?q=trading+house+77".into()),
        ("search: a host", "/console/search?q=acme.example".into()),
        ("search: a delivery", format!("/console/search?q={delivery}")),
        ("search: nothing", "/console/search?q=order:none".into()),
        ("API: incidents", "/v1/admin/incidents?limit=100".into()),
        ("API: failures", "/v1/admin/failures".into()),
        ("API: health", "/v1/admin/health".into()),
        ("API: audit log", "/v1/admin/audit?limit=100".into()),
        ("API: events", format!("{events}&limit=100")),
        ("API: events of a period", format!("{events}&limit=100&until={earlier}")),
        ("API: events with a tag", format!("{events}&tag={tag}")),
        ("API: events with a dedupe key", format!("{events}&dedupe_key=none")),
        ("API: events of a type that has none", format!("{events}&type=thing.n7")),
        ("API: an event", format!("/v1/admin/events/{event}")),
        ("API: deliveries of a period", format!("/v1/webhook-deliveries?limit=100&until={earlier}")),
        ("API: deliveries with a tag", format!("/v1/webhook-deliveries?tag={tag}")),
        ("API: deliveries of a type that has none", "/v1/webhook-deliveries?event_type=thing.n7".into()),
        ("API: replies", format!("/v1/webhook-deliveries/{delivery}/replies")),
    ]
}

/// They keep nothing of millions of requests.
struct ForgetfulReceivers;

#[async_trait]
impl Network for ForgetfulReceivers {
    async fn resolve(&self, _: &str) -> Vec<IpAddr> {
        Vec::new()
    }

    async fn post(&self, post: Post) -> Response {
        let status = match post.url.rsplit('/').next() {
            Some("down") => 503,
            Some("refusing") => 400,
            _ => 200,
        };
        Reply::status(status).into()
    }
}
