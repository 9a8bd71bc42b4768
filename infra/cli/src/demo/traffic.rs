//! A day of made-up events, really delivered on the demo's clock, so that the dashboard has something to show.

use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use watchpost_domain::time::{HOUR, MINUTE, SECOND};

use super::deployment::Deployment;
use super::receiver::Receiver;

const EVENTS_BY_HOUR: [usize; 22] =
    [14, 9, 7, 6, 8, 13, 22, 35, 46, 52, 48, 41, 44, 55, 58, 50, 43, 37, 31, 34, 27, 21];
/// The hours in which the CRM turns an event down.
const REJECTIONS: [usize; 3] = [8, 13, 14];
const TYPES: [(&str, &str); 4] = [
    ("invoice.paid", "An invoice was paid in full."),
    ("order.shipped", "An order left the warehouse."),
    ("invoice.created", "An invoice was issued."),
    ("customer.updated", "A customer's details changed."),
];

/// Ends with the CRM down, so that there is an incident to look into until its cooldown ends.
pub async fn play_a_day(deployment: &Deployment, receiver: &Receiver) -> anyhow::Result<()> {
    for (name, description) in TYPES {
        let event_type = json!({"audience": "workspace", "description": description});
        deployment.call(Method::PUT, &format!("/v1/admin/event-types/{name}"), event_type).await?;
    }
    let subscribe = async |path, description, events: Value| {
        let subscription = json!({"url": receiver.url(path), "description": description, "events": events});
        receiver.trust(&deployment.post("/v1/webhooks", subscription).await?)
    };
    subscribe("warehouse", "Data warehouse", json!(["order.*", "invoice.*", "customer.*"])).await?;
    subscribe("crm", "CRM sync", json!(["customer.updated"])).await?;

    let mut numbers = 2000..;
    for (hour, count) in EVENTS_BY_HOUR.into_iter().enumerate() {
        deployment.advance(HOUR).await?;
        if REJECTIONS.contains(&hour) {
            receiver.fail_next("crm", StatusCode::UNPROCESSABLE_ENTITY, 1);
        }
        publish(deployment, numbers.by_ref().take(count)).await?;
    }
    deployment.advance(HOUR - 10 * MINUTE).await?;
    receiver.fail_next("crm", StatusCode::SERVICE_UNAVAILABLE, 4);
    for (count, pause) in [(16, 10 * SECOND), (4, 45 * SECOND)] {
        publish(deployment, numbers.by_ref().take(count)).await?;
        deployment.advance(pause).await?;
    }
    Ok(())
}

async fn publish(deployment: &Deployment, numbers: impl Iterator<Item = usize>) -> anyhow::Result<Value> {
    let event = |number: usize| {
        let name = TYPES[number % TYPES.len()].0;
        let customer = format!("cus_{}", 100 + number % 89);
        let data = match name {
            "order.shipped" => json!({"order": number, "customer": customer, "carrier": "Posti"}),
            "customer.updated" => json!({"customer": customer, "changed": ["email", "address"]}),
            _ => json!({"invoice": number, "customer": customer, "amount": 40 + number * 37 % 900, "currency": "EUR"}),
        };
        json!({"type": name, "workspace_id": "acme", "data": data})
    };
    deployment.post("/v1/admin/events/batch", json!({"events": numbers.map(event).collect::<Vec<_>>()})).await
}
