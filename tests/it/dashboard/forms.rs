//! Endpoints and deliveries.

use super::*;

#[tokio::test]
async fn a_form_that_is_sent_twice_has_one_effect() {
    let app = App::start().await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let path = "/dashboard/endpoints/new";
    let form = browser.get(path).await;
    let csrf = form.field("csrf");
    let once = form.field("once");
    let fields = [&[("csrf", &*csrf), ("once", &*once)], FILLED_IN].concat();
    for _ in 0..2 {
        browser.post(path, &fields, &[]).await.assert_shows(200, "whsec_");
    }
    assert_eq!(app.api.all("/v1/webhooks").await.len(), 1);
}

#[tokio::test]
async fn a_change_that_cancels_the_queue_is_saved_only_after_a_warning() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500]).await;
    let api_path = format!("/v1/webhooks/{}", text(&endpoint["id"]));
    app.api.patch(&api_path, json!({"headers": {"X-Team": "billing"}})).await;
    app.publish_many(2).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let edit = page_of(&endpoint, "/edit");
    let same = [("url", hook.url.as_str()), ("events", "invoice.paid")];
    browser.submit(&edit, &[same[0], same[1], ("description", "Billing")]).await.assert_shows(200, "Saved.");
    assert_eq!(app.api.get(&api_path).await["header_names"].as_array().unwrap().len(), 1);

    let changes: [Pairs; 3] = [
        &[("url", "https://moved.example/"), same[1]],
        &[same[0], ("patterns", "invoice.*")],
        &[same[0], same[1], ("filter", "event.data > 0")],
    ];
    for change in changes {
        browser.submit(&edit, change).await.assert_shows(200, "2 queued deliveries will be cancelled");
    }
    browser.get(&page_of(&endpoint, "/delete")).await.assert_shows(200, "2 queued deliveries will be cancelled");
    assert_eq!(app.deliveries(&endpoint).await[0]["status"], "pending");
    browser.submit(&edit, &[changes[0], &[("confirm", "yes")]].concat()).await.assert_shows(200, "moved.example");
    assert_eq!(app.deliveries(&endpoint).await[0]["last_error_code"], "endpoint_changed");
    browser.submit(&page_of(&endpoint, "/delete"), &[]).await.assert_shows(200, "No endpoints yet");
}

#[tokio::test]
async fn the_warning_counts_a_retry_that_waits_behind_many_successes() {
    let app = App::start().await;
    let (_hook, endpoint) = app.subscribe(&[500, 204]).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let delete = page_of(&endpoint, "/delete");
    browser.get(&delete).await.assert_shows(200, "Nothing is queued");
    app.publish_many(1).await;
    app.publish_many(120).await;
    let page = browser.get(&delete).await;
    page.assert_shows(200, "1 queued delivery will be cancelled");
    assert!(!page.html.contains("At least"));
}

#[tokio::test]
async fn an_incident_names_its_cause_when_the_newest_deliveries_are_untried() {
    let app = App::start().await;
    let (_hook, endpoint) = app.subscribe(&[401]).await;
    app.publish_many(1).await;
    app.publish_many(10).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    for path in [page_of(&endpoint, ""), "/dashboard".to_owned()] {
        let page = browser.get(&path).await;
        let (_, banner) = page.html.split_once("It began").unwrap();
        assert!(banner[..400].contains("signature or credentials"), "{banner}");
    }
}

#[tokio::test]
async fn recovery_is_offered_when_an_endpoint_comes_back_until_it_has_run() {
    const OFFER: &str = "Recover what it missed";
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[404, 200]).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let page = page_of(&endpoint, "");
    app.publish("lost").await;
    assert!(!browser.get(&page).await.html.contains(OFFER));
    browser.submit(&page_of(&endpoint, "/test"), &[]).await.assert_shows(200, "A test event has been queued");
    app.settle().await;
    browser.get(&page).await.assert_shows(200, OFFER);

    let since =
        browser.get(&page_of(&endpoint, "/recover")).await.values("name=\"since\" type=\"text\" value=\"").remove(0);
    browser.submit(&page_of(&endpoint, "/recover"), &[("since", &since), ("include", "failed")]).await;
    app.settle().await;
    assert_eq!(hook.data(), [json!("lost"), json!({"test": true}), json!("lost")]);
    assert!(!browser.get(&page).await.html.contains(OFFER));
}

#[tokio::test]
async fn the_offered_recovery_sends_what_failed_to_a_corrected_url_and_owns_up_to_what_it_skips() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[404]).await;
    let corrected = app.receivers.hook(&[]);
    let browser = Browser::with_key(&app, &app.api.key).await;
    let page = page_of(&endpoint, "");
    app.publish("wanted").await;
    app.publish("no longer wanted").await;
    let change = json!({"url": corrected.url, "filter": "event.data == 'wanted'"});
    app.api.patch(&format!("/v1/webhooks/{}", text(&endpoint["id"])), change).await;
    let link = browser.get(&page).await.values("href=\"").into_iter().find(|link| link.contains("/recover?since="));

    let since = browser.get(&link.unwrap()).await.values("name=\"since\" type=\"text\" value=\"").remove(0);
    let form = [("since", since.as_str()), ("include", "failed"), ("include", "missed")];
    browser.submit(&page_of(&endpoint, "/recover"), &form).await;
    app.settle().await;
    assert_eq!(corrected.data(), ["wanted"]);

    let again = json!({"since": "2020-01-01T00:00:00Z", "include": ["missed"], "confirm": true});
    let job = app.api.post(&format!("/v1/webhooks/{}/recover", text(&endpoint["id"])), again).await;
    app.settle().await;
    let progress = browser.get(&page_of(&endpoint, &format!("/recovery?job={}", text(&job["job_id"])))).await;
    progress.assert_shows(200, "1 could not be sent again");
}

#[tokio::test]
async fn the_list_of_deliveries_pages_and_keeps_its_filter() {
    let app = App::start().await;
    let (_, wanted) = app.subscribe(&[]).await;
    let _ = app.subscribe(&[]).await;
    app.publish_many(30).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let first = browser.get(&format!("/dashboard/deliveries?status=delivered&endpoint={}", text(&wanted["id"]))).await;
    let second = browser.get(&first.values("rel=\"next\" href=\"")[0]).await;
    let shown = [first, second].map(|page| page.values("href=\"/dashboard/deliveries/")).concat();
    assert_eq!(shown, app.deliveries(&wanted).await.iter().map(|row| text(&row["id"])).collect::<Vec<_>>());
}
