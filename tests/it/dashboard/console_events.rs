//! A workspace's events in the console: their list, each one's story, sending one again and erasing it.

use super::*;

#[tokio::test]
async fn the_list_has_events_that_went_nowhere_and_is_narrowed_by_each_filter() {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/order.placed", json!({"audience": "workspace"})).await;
    let early = story_of(&app.publish_with(json!({"tags": ["order:1"], "dedupe_key": "first"})).await);
    app.advance(HOUR).await;
    let between = as_typed(app.service.now());
    app.advance(HOUR).await;
    let late = story_of(&app.publish_with(json!({"type": "order.placed"})).await);
    let in_test_mode = story_of(&app.publish_with(json!({"mode": "test"})).await);
    let console = Browser::in_console(&app, &app.admin.key).await;

    let list = async |query: &str| console.get(&format!("{ACME}/events?{query}")).await;
    assert_eq!(list("").await.rows(), [late.as_str(), &early]);
    for (query, only) in [
        ("tag=order:1", &early),
        ("type=order.placed", &late),
        ("dedupe_key=first", &early),
        (&format!("since={between}"), &late),
        (&format!("until={between}"), &early),
        ("mode=test", &in_test_mode),
    ] {
        assert_eq!(list(query).await.rows(), [only.as_str()], "{query}");
    }
    list("tag=order:1&type=order.placed").await.assert_shows(200, "No events match");
    list("since=yesterday").await.assert_shows(400, "Give a date like");
}

#[tokio::test]
async fn a_story_tells_each_attempt_and_why_the_other_endpoints_got_nothing() {
    let app = App::start().await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    console.get(&story_of(&app.publish(0).await)).await.assert_shows(200, "The workspace has no endpoints");

    refusing(&app, "<marquee>no such currency").await;
    app.subscribe(&[]).await;
    app.subscribe_with(&app.api, json!({"events": ["order.*"]}), &[]).await;
    app.subscribe_with(&app.api, json!({"filter": "event.data > 5"}), &[]).await;
    let story = story_of(&app.publish(1).await);
    app.advance(SECOND).await;
    app.subscribe(&[]).await;

    let page = console.get(&story).await;
    for words in [
        "2 deliveries",
        "HTTP 200",
        "Request rejected",
        "HTTP 422",
        "&lt;marquee&gt;no such currency",
        "not subscribed to the event's type",
        "filter did not match",
        "accepted before this endpoint",
    ] {
        page.assert_shows(200, words);
    }
}

#[tokio::test]
async fn an_event_is_sent_again_and_the_cooldown_that_holds_it_is_ended_on_the_same_page() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[400, 200]).await;
    let story = story_of(&app.publish("order").await);
    let console = Browser::in_console(&app, &app.admin.key).await;

    let page = press_and_settle(&app, &console, &story, "Send again").await;
    page.assert_shows(200, "It has been queued again");
    page.assert_shows(200, "This delivery is being held");
    press_and_settle(&app, &console, &story, "Resume the endpoint").await.assert_shows(200, "HTTP 200");
    assert_eq!(hook.data(), ["order", "order"]);
    let log = app.admin.get("/v1/admin/audit").await;
    assert_eq!([&log[0]["action"], &log[1]["action"]], ["endpoint.enabled", "endpoint.replayed"]);
}

#[tokio::test]
async fn a_delivery_that_waits_for_a_retry_is_tried_now_and_not_sent_twice() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[503, 200]).await;
    let story = story_of(&app.publish("order").await);
    let console = Browser::in_console(&app, &app.admin.key).await;
    console.get(&story).await.assert_lacks("Send again");
    press_and_settle(&app, &console, &story, "Try now").await.assert_shows(200, "HTTP 200");
    app.advance(HOUR).await;
    assert_eq!(hook.data(), ["order", "order"]);
}

#[tokio::test]
async fn an_endpoint_that_got_nothing_is_sent_the_event_once_it_wants_it() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"events": ["order.*"]}), &[]).await;
    let story = story_of(&app.publish("late").await);
    let console = Browser::in_console(&app, &app.admin.key).await;

    press_and_settle(&app, &console, &story, "Send now").await.assert_shows(200, "does not subscribe to the event");
    let path = format!("/v1/webhooks/{}", text(&endpoint["id"]));
    app.api.patch(&path, json!({"events": ["*"], "enabled": false})).await;
    console.press(&console.get(&story).await, "Send now").await.assert_shows(409, "The endpoint is paused");
    app.api.patch(&path, json!({"enabled": true})).await;
    press_and_settle(&app, &console, &story, "Send now").await.assert_shows(200, "HTTP 200");
    assert_eq!(hook.data(), ["late"]);
}

#[tokio::test]
async fn a_feed_events_story_is_narrowed_to_one_workspace_which_tells_of_its_other_watches() {
    let (app, _) = on_land().await;
    let (_, webhook) = watch(&app, json!([{"key": "here"}])).await;
    watch(&app, json!([{"key": "elsewhere"}])).await;
    let story = story_of(&announce(&app, json!({"keys": ["here"]})).await);
    let console = Browser::in_console(&app, &app.admin.key).await;

    console.get(&story).await.assert_shows(200, "1 delivery");
    let from_the_webhook = console.get(&format!("{ACME}/endpoints/{}", text(&webhook["id"]))).await.rows();
    console.get(&from_the_webhook[0]).await.assert_shows(200, "None of the items matched");
    console.get(&format!("{story}?workspace=acne")).await.assert_shows(404, "What one workspace got");
}

#[tokio::test]
async fn erasing_takes_the_data_and_the_replies_and_leaves_the_attempts() {
    let app = App::start().await;
    let endpoint = refusing(&app, "unknown: personal").await;
    let story = story_of(&app.publish("personal").await);
    let console = Browser::in_console(&app, &app.admin.key).await;
    console.get(&story).await.assert_shows(200, "unknown: personal");

    let erased = press_and_settle(&app, &console, &format!("{story}/erase"), "Erase the payload").await;
    erased.assert_shows(200, "It was erased on");
    erased.assert_shows(200, "HTTP 422");
    let delivery = format!("/dashboard/deliveries/{}", text(&app.deliveries(&endpoint).await[0]["id"]));
    let for_the_customer = Browser::with_key(&app, &app.api.key).await.get(&delivery).await;
    for_the_customer.assert_shows(200, "It has been erased");
    for page in [erased, for_the_customer] {
        ["personal", "/resend", "/retry", "/erase"].iter().for_each(|unwanted| page.assert_lacks(unwanted));
    }
}

#[tokio::test]
async fn a_reader_sees_the_story_and_can_neither_send_nor_resume_nor_erase() {
    let app = App::start().await;
    let endpoint = refusing(&app, "no such currency").await;
    app.publish("starts a cooldown").await;
    let story = story_of(&app.publish("is held").await);
    let (_, reader) = operator(&app, json!({"scopes": ["read"]})).await;
    let page = reader.get(&story).await;
    page.assert_shows(200, "This delivery is being held");
    assert_eq!(page.values("method=\"post\" action=\""), ["/console/sign-out"]);
    page.assert_lacks("/erase");

    let before = app.deliveries(&endpoint).await;
    let id = text(&endpoint["id"]);
    for action in ["resend", "resume", "erase"] {
        let refused = reader.submit(&format!("{story}/{action}"), &[("workspace", "acme"), ("endpoint", &id)]).await;
        assert_eq!(refused.reply.status, 403, "{action}");
    }
    let viewing = view_as(&reader, ACME).await;
    let resend = format!("/dashboard/deliveries/{}/resend", text(&before[1]["id"]));
    for form in [resend, page_of(&endpoint, "/replay")] {
        assert_eq!(viewing.submit(&form, &[("since", &as_typed(app.service.now() - HOUR))]).await.reply.status, 403);
    }
    app.settle().await;
    assert_eq!(app.deliveries(&endpoint).await, before);
}
