//! The customer's deliveries: finding them, reading why they failed, and sending them again.

use watchpost_domain::attempt::{ErrorCode, ErrorDetail};

use super::*;

const LIST: &str = "/dashboard/deliveries";

#[tokio::test]
async fn the_list_is_narrowed_by_type_tag_and_time() {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/order.placed", json!({"audience": "workspace"})).await;
    app.subscribe_with(&app.api, json!({"events": ["*"]}), &[]).await;
    app.publish_with(json!({"tags": ["order:1"]})).await;
    app.advance(HOUR).await;
    let between = as_typed(app.service.now());
    app.advance(HOUR).await;
    app.publish_with(json!({"type": "order.placed"})).await;
    let browser = Browser::with_key(&app, &app.api.key).await;

    let list = async |query: &str| browser.get(&format!("{LIST}?{query}")).await;
    let [late, early] = &list("").await.rows()[..] else { panic!("not two deliveries") };
    for (query, only) in [
        ("tag=order:1", early),
        ("type=order.placed", late),
        (&format!("since={between}"), late),
        (&format!("until={between}"), early),
    ] {
        assert_eq!(list(query).await.rows(), [only.as_str()], "{query}");
    }
    let tagged = text(&app.api.get("/v1/webhook-deliveries?tag=order:1").await[0]["id"]);
    browser.get(&format!("/dashboard/deliveries/{tagged}")).await.assert_shows(200, "deliveries?tag=order%3A1");
    list(&format!("tag=order:1&since={between}")).await.assert_shows(200, "No deliveries match");
    list("until=today").await.assert_shows(400, "Give a date like");
}

#[tokio::test]
async fn a_delivery_shows_each_cause_and_each_reply_once_or_offers_to_keep_replies() {
    let app = App::start().await;
    let keeping = refusing(&app, "<marquee>no such currency").await;
    let (_, not_keeping) = app.subscribe(&[422]).await;
    let (hook, insecure) = app.subscribe(&[]).await;
    hook.reply([Response {
        detail: Some(ErrorDetail::CertificateExpired),
        ..Reply::Failed(ErrorCode::TlsError).into()
    }]);
    let (unavailable, repeating) = app.subscribe_with(&app.api, json!({"keep_replies": true}), &[]).await;
    unavailable.reply([answer(503, "down for repairs")]);
    app.publish(1).await;
    app.advance(MINUTE).await;
    assert_eq!(unavailable.received().len(), 2);
    let browser = Browser::with_key(&app, &app.api.key).await;

    for (endpoint, words) in [
        (&keeping, "&lt;marquee&gt;no such currency"),
        (&not_keeping, "Keep your server's replies"),
        (&insecure, "is past its end date"),
        (&repeating, "down for repairs"),
    ] {
        let page = browser.get(&format!("{LIST}/{}", text(&app.deliveries(endpoint).await[0]["id"]))).await;
        assert_eq!(page.html.matches(words).count(), 1, "{words}: {}", page.html);
    }
}

#[tokio::test]
async fn what_was_delivered_is_sent_again_once_for_each_copy_of_the_form() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.publish("order").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let delivery = browser.get(&browser.get(LIST).await.rows()[0]).await;

    browser.press(&delivery, "Send again").await;
    let again = browser.press(&delivery, "Send again").await;
    app.settle().await;
    let list = browser.get(again.header("location")).await;
    list.assert_shows(200, "It has been queued again");
    assert_eq!(list.rows().len(), 2);
    assert_eq!(hook.data(), ["order", "order"]);

    app.admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace", "examples": [1]})).await;
    let example = press_and_settle(&app, &browser, &page_of(&endpoint, "/example"), "Send invoice.paid").await;
    example.assert_shows(200, "HTTP 200");
    example.assert_lacks("Send again");
}

#[tokio::test]
async fn a_replay_sends_the_chosen_period_and_types_and_says_what_it_skipped() {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/order.placed", json!({"audience": "workspace"})).await;
    app.publish("too early").await;
    app.advance(HOUR).await;
    let since = as_typed(app.service.now());
    app.publish("wanted").await;
    app.publish_with(json!({"type": "order.placed"})).await;
    app.admin.delete(&format!("/v1/admin/events/{}/payload", app.publish("erased").await)).await;
    app.advance(MINUTE).await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"events": ["*"]}), &[]).await;
    let browser = Browser::with_key(&app, &app.api.key).await;

    let form = page_of(&endpoint, "/replay");
    browser.submit(&form, &[]).await.assert_shows(400, "Give a date and a time");
    let mistyped = browser.submit(&form, &[("since", &since), ("types", "invoice.payed")]).await;
    mistyped.assert_shows(400, "value=\"invoice.payed\"");
    let started = browser.post_form(&form, &[("since", &since), ("types", "invoice.*, ")]).await;
    app.settle().await;
    let progress = browser.get(started.header("location")).await;
    for words in ["Queued</span><strong>1<", "Skipped</span><strong>1<", "payload has been erased"] {
        progress.assert_shows(200, words);
    }
    assert_eq!(hook.data(), ["wanted"]);
}

#[tokio::test]
async fn a_replay_does_not_warn_of_events_that_the_endpoint_never_wanted() {
    let app = App::start().await;
    let since = as_typed(app.service.now());
    let (_, endpoint) = app.subscribe_with(&app.api, json!({"events": ["order.*"]}), &[]).await;
    app.publish(1).await;
    app.advance(MINUTE).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let started = browser.post_form(&page_of(&endpoint, "/replay"), &[("since", &since)]).await;
    app.settle().await;
    browser.get(started.header("location")).await.assert_shows(200, "There was nothing to send");
}
