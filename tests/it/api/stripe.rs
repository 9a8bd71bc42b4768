//! `/v1/billing/stripe`.

use axum::http::Request;
use watchpost_domain::signature::Secret;
use watchpost_store::ports::{Clock, Ports, SecretName, Secrets, SystemClock, Unavailable};
use watchpost_tests::app::STRIPE_SECRET;

use super::support::*;

fn event(kind: &str, created: u64, subscription: &str, status: &str, price: &str) -> String {
    let object = json!({"id": subscription, "status": status, "metadata": {"workspace_id": "acme"},
        "items": {"data": [{"price": {"id": "price_addon"}}, {"price": {"id": price}}]}});
    json!({"type": format!("customer.subscription.{kind}"), "created": created, "data": {"object": object}}).to_string()
}

async fn post(app: &App, body: &str, secret: &str, age_seconds: u64) -> Reply {
    let signature = Secret::from_stored(secret.into()).sign(SystemClock.now().secs() - age_seconds, &[body.as_bytes()]);
    let request = Request::post("/v1/billing/stripe").header("stripe-signature", signature);
    app.api.send(request.body(body.to_owned().into()).unwrap()).await
}

async fn billed_app() -> App {
    let app = App::start().await;
    let prices = json!({"price_basic": {"watch_item_limit": 10}, " price_pro ": {"watch_item_limit": 100}});
    app.admin.patch("/v1/admin/settings", json!({"stripe_prices": prices})).await;
    app
}

/// The plan's item limit, and whether it has expired.
async fn plan(app: &App) -> (u64, bool) {
    let plan = app.admin.get("/v1/admin/workspaces/acme").await["plan"].take();
    (plan["watch_item_limit"].as_u64().unwrap(), plan["expires_at"].is_string())
}

#[tokio::test]
async fn the_plan_follows_the_newest_word_whatever_repeats_or_comes_late() {
    let app = billed_app().await;
    for (body, expected) in [
        (event("created", 10, "sub_1", "incomplete", "price_basic"), (0, false)),
        (event("updated", 10, "sub_1", "active", "price_basic"), (10, false)),
        (event("created", 10, "sub_1", "incomplete", "price_basic"), (10, false)),
        (event("updated", 30, "sub_1", "past_due", "price_pro"), (100, false)),
        (event("updated", 20, "sub_1", "active", "price_basic"), (100, false)),
        (event("updated", 40, "sub_1", "active", "price_unlisted"), (100, false)),
        (event("deleted", 50, "sub_1", "canceled", "price_pro"), (100, true)),
        (event("updated", 50, "sub_1", "active", "price_pro"), (100, true)),
        (event("created", 60, "sub_2", "trialing", "price_basic"), (10, false)),
        (event("deleted", 50, "sub_1", "canceled", "price_pro"), (10, false)),
        (event("deleted", 70, "sub_2", "canceled", "price_basic").replace("acme", "nobody"), (10, false)),
        (json!({"type": "invoice.paid"}).to_string(), (10, false)),
    ] {
        post(&app, &body, STRIPE_SECRET, 0).await.result();
        assert_eq!(plan(&app).await, expected, "{body}");
    }
}

/// Lays these fields over an event.
fn with(event: String, fields: Value) -> String {
    merged(event.parse().unwrap(), fields).to_string()
}

#[tokio::test]
async fn of_two_subscriptions_the_one_created_last_decides() {
    let app = billed_app().await;
    let begun = |at: u64| json!({"data": {"object": {"created": at}}});
    for (body, expected) in [
        (with(event("updated", 30, "sub_new", "active", "price_pro"), begun(20)), (100, false)),
        (with(event("updated", 40, "sub_old", "active", "price_basic"), begun(10)), (100, false)),
        (with(event("created", 50, "sub_unpaid", "incomplete", "price_basic"), begun(50)), (100, false)),
        (with(event("deleted", 60, "sub_new", "canceled", "price_pro"), begun(20)), (10, false)),
    ] {
        post(&app, &body, STRIPE_SECRET, 0).await.result();
        assert_eq!(plan(&app).await, expected, "{body}");
    }
}

#[tokio::test]
async fn changes_within_one_second_are_ordered_by_what_each_replaced() {
    let was = |previous: Value| json!({"data": {"previous_attributes": previous}});
    let paid = with(event("updated", 10, "sub_1", "active", "price_pro"), was(json!({"status": "incomplete"})));
    let on_pro = json!({"items": {"data": [{"price": {"id": "price_pro"}}]}});
    let downgraded = with(event("updated", 10, "sub_1", "active", "price_basic"), was(on_pro));
    for order in [[&paid, &downgraded], [&downgraded, &paid]] {
        let app = billed_app().await;
        for body in order {
            post(&app, body, STRIPE_SECRET, 0).await.result();
        }
        assert_eq!(plan(&app).await, (10, false));
    }
}

#[tokio::test]
async fn the_answer_says_that_a_thin_event_changes_nothing() {
    let app = billed_app().await;
    let thin = json!({"id": "evt_1", "object": "v2.core.event", "type": "v1.customer.subscription.updated",
        "created": "2027-01-01T00:00:00.000Z", "related_object": {"id": "sub_1", "type": "subscription"}});
    let receipt = post(&app, &thin.to_string(), STRIPE_SECRET, 0).await.result();
    assert!(text(&receipt["ignored"]).contains("send snapshot events"), "{receipt}");
}

#[tokio::test]
async fn only_a_fresh_signature_with_the_right_secret_is_heard() {
    let app = billed_app().await;
    let body = event("created", 10, "sub_1", "active", "price_pro");
    post(&app, &body, "whsec_another", 0).await.assert_invalid("Stripe-Signature");
    post(&app, &body, STRIPE_SECRET, 301).await.assert_invalid("Stripe-Signature");
    app.admin.call("POST", "/v1/billing/stripe", &body).await.assert_invalid("Stripe-Signature");
    assert_eq!(plan(&app).await, (0, false));
}

#[tokio::test]
async fn without_its_secret_the_route_does_not_exist() {
    struct WithoutStripe(std::sync::Arc<dyn Secrets>);

    #[async_trait::async_trait]
    impl Secrets for WithoutStripe {
        async fn read(&self, name: SecretName) -> Result<Option<String>, Unavailable> {
            Ok(self.0.read(name).await?.filter(|_| name != SecretName::Stripe))
        }
    }

    let app =
        App::start_with(|ports| Ports { secrets: std::sync::Arc::new(WithoutStripe(ports.secrets)), ..ports }).await;
    post(&app, "{}", "", 0).await.assert_refused(404, "not_found");
}

#[tokio::test]
async fn a_subscription_that_is_moved_to_another_workspace_stops_paying_for_this_one() {
    let app = billed_app().await;
    let moved = |from: &str, to: &str| {
        let names = |workspace: &str| json!({"metadata": {"workspace_id": workspace}});
        json!({"data": {"object": names(to), "previous_attributes": names(from)}})
    };
    for (body, expected) in [
        (event("created", 10, "sub_1", "active", "price_pro"), (100, false)),
        (with(event("updated", 20, "sub_1", "active", "price_pro"), moved("acme", "other")), (100, true)),
        (event("updated", 15, "sub_1", "active", "price_pro"), (100, true)),
        (with(event("updated", 30, "sub_1", "active", "price_pro"), moved("other", "acme")), (100, false)),
    ] {
        post(&app, &body, STRIPE_SECRET, 0).await.result();
        assert_eq!(plan(&app).await, expected, "{body}");
    }
}
