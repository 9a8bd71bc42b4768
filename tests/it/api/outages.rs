//! A subscription through an outage: waits, cooldowns, probes and deadlines.

use watchpost_domain::attempt;

use super::support::*;

/// In whole minutes, rounded up.
async fn cooldown_left(app: &App, endpoint: &Value) -> u64 {
    time(&app.read(endpoint).await["cooldown_until"]).since(app.service.now()).as_secs().div_ceil(60)
}

#[tokio::test]
async fn a_round_is_eight_attempts_at_growing_waits() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500]).await;
    app.publish(1).await;
    for (made, base) in (1..).zip([30, 120, 480, 1920, 7680, 30_720, 43_200]) {
        let delivery = app.latest(&endpoint).await;
        assert_has(&delivery, json!({"status": "pending", "attempts": made}));
        let wait =
            time(&delivery["next_attempt_at"]).since(time(&delivery["attempt_history"][made - 1]["finished_at"]));
        assert!((SECOND * base..=SECOND * base * 6 / 5).contains(&wait), "{wait:?} after {made}");
        app.advance_to(&delivery["next_attempt_at"]).await;
    }
    app.advance(3 * DAY).await;
    assert_has(
        &app.latest(&endpoint).await,
        json!({"status": "failed", "attempts": 8, "last_error_code": "http_error"}),
    );
    assert_has(&app.read(&endpoint).await, json!({"status": "active", "consecutive_failures": 8}));
    assert_eq!(hook.received().len(), 8);
}

#[tokio::test]
async fn a_cooldown_lets_one_probe_out_and_its_success_releases_the_rest() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[400, 500, 200]).await;
    app.publish("rejected").await;
    assert_eq!(cooldown_left(&app, &endpoint).await, 15);
    app.publish_many(20).await;
    app.advance(13 * MINUTE).await;
    assert_eq!(hook.received().len(), 1);

    app.advance(2 * MINUTE).await;
    assert_eq!((hook.received().len(), cooldown_left(&app, &endpoint).await), (2, 5));
    app.advance(5 * MINUTE).await;
    assert_eq!(sorted(hook.data().split_off(2)), Vec::from_iter(0..20));
    assert_has(&app.read(&endpoint).await, json!({"cooldown_until": null, "consecutive_failures": 0}));
}

#[tokio::test]
async fn only_three_failures_in_a_row_cool_down_and_the_least_tried_delivery_probes() {
    let app = App::start().await;
    app.admin.patch("/v1/admin/settings", json!({"subscription_policy": {"first_wait_seconds": 200}})).await;
    let (hook, endpoint) = app.subscribe(&[500, 500, 200, 500]).await;
    for n in 0..5 {
        app.publish(n).await;
    }
    assert_has(&app.read(&endpoint).await, json!({"cooldown_until": null, "consecutive_failures": 2}));
    app.publish("third in a row").await;
    app.publish("untried").await;
    assert_eq!((hook.received().len(), cooldown_left(&app, &endpoint).await), (6, 5));
    app.advance(5 * MINUTE).await;
    assert_eq!(hook.data()[6..], ["untried"]);
}

#[tokio::test]
async fn with_nothing_queued_the_next_event_is_the_probe() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[400, 200]).await;
    app.publish("rejected").await;
    app.advance(HOUR).await;
    app.publish("probe").await;
    assert_eq!(hook.data(), ["rejected", "probe"]);
    assert_has(&app.read(&endpoint).await, json!({"cooldown_until": null}));
}

#[tokio::test]
async fn a_busy_receiver_may_reject_the_odd_event() {
    let app = App::start().await;
    for (successes, cools_down) in [(9, true), (10, false)] {
        let (hook, endpoint) = app.subscribe(&[]).await;
        app.publish_many(successes).await;
        hook.answer(&[422]);
        app.publish("odd").await;
        assert_eq!(app.read(&endpoint).await["cooldown_until"].is_string(), cools_down, "after {successes}");
    }
}

#[tokio::test]
async fn a_held_delivery_runs_out_of_time_and_opens_an_incident() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500]).await;
    app.publish(1).await;
    app.enable(&endpoint, false).await;
    app.advance(71 * HOUR).await;
    assert_eq!(app.latest(&endpoint).await["status"], "pending");
    app.advance(HOUR).await;
    assert_has(&app.latest(&endpoint).await, json!({"status": "failed", "last_error_code": "deadline_exceeded"}));
    assert_eq!((app.read(&endpoint).await["incident"]["status"].take(), hook.received().len()), (json!("open"), 1));
}

#[tokio::test]
async fn a_passed_test_or_enabling_makes_due_all_that_no_retry_after_holds() {
    for by_test in [true, false] {
        let app = App::start().await;
        app.admin.patch("/v1/admin/settings", json!({"subscription_policy": {"first_wait_seconds": 600}})).await;
        let (hook, endpoint) = app.subscribe(&[]).await;
        hook.reply([with_retry_after(503, "3000"), attempt::Reply::status(500)]);
        for data in ["held", "waiting", "waiting too", "parked"] {
            app.publish(data).await;
        }
        hook.answer(&[200]);
        if by_test {
            app.send_test(&endpoint).await
        } else {
            app.enable(&endpoint, true).await
        };
        assert_eq!(sorted(hook.data().split_off(3 + usize::from(by_test))), ["parked", "waiting too", "waiting"]);
        app.advance(HOUR).await;
        assert_eq!(hook.data().pop().unwrap(), "held");
    }
}

#[tokio::test]
async fn a_new_url_clears_the_cooldown_and_the_count() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[404]).await;
    let moved = app.receivers.hook(&[]);
    app.publish("lost").await;
    let changed = app.api.patch(&path(&endpoint), json!({"url": moved.url})).await;
    assert_has(&changed, json!({"cooldown_until": null, "consecutive_failures": 0}));
    app.publish("found").await;
    assert_eq!(moved.data(), ["found"]);
}

#[tokio::test]
async fn a_backlog_and_its_cooldown_survive_a_restart() {
    let app = App::start().await;
    let (hook, _) = app.subscribe(&[400, 200]).await;
    app.publish("rejected").await;
    app.publish_many(3).await;
    let app = app.restart().await;
    assert_eq!(hook.received().len(), 1);
    app.advance(15 * MINUTE).await;
    assert_eq!(sorted(hook.data().split_off(1)), [0, 1, 2]);
}
