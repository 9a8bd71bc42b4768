//! Incidents, and who hears of them.

use super::support::*;

#[tokio::test]
async fn an_incident_reminds_daily_until_acknowledged_and_only_a_success_resolves_it() {
    let app = App::start().await;
    let (notices, _) = app.subscribe_with(&app.api, json!({"events": ["incident.*"]}), &[]).await;
    let (_, endpoint) = app.subscribe(&[400, 400, 200, 400]).await;
    app.publish("opens").await;
    let incident = app.read(&endpoint).await["incident"].take();
    assert_has(&incident, json!({"status": "open", "resolved_at": null}));
    app.advance(DAY).await;
    app.publish("fails again").await;
    app.advance(DAY).await;

    let route = under(&endpoint, "incidents/acknowledge");
    app.api.call("POST", &route, json!({"incident_id": "wi_other"})).await.assert_refused(404, "not_found");
    let acknowledgement = json!({"incident_id": incident["id"]});
    app.api.post(&route, acknowledgement.clone()).await;
    app.advance(2 * DAY).await;
    assert_eq!(app.enable(&endpoint, true).await["incident"]["status"], "acknowledged");
    app.publish("resolves").await;
    let types = ["incident.opened", "incident.reminder", "incident.reminder", "incident.resolved"];
    assert_eq!(each(&bodies(&notices), "type"), types);
    for data in notices.data() {
        assert_has(&data, json!({"endpoint_id": endpoint["id"], "incident_id": incident["id"]}));
    }

    app.publish("opens another").await;
    assert_eq!(app.api.post(&route, acknowledgement).await["status"], "resolved");
    assert_eq!(each(&app.api.all(&under(&endpoint, "incidents")).await, "status"), ["open", "resolved"]);
}

#[tokio::test]
async fn a_notice_goes_to_those_who_name_it_and_the_operator_and_by_mail() {
    let app = App::start().await;
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let other = app.workspace("other", json!({})).await;
    let listen =
        async |client: &Client, events: &[&str]| app.subscribe_with(client, json!({"events": events}), &[]).await.0;
    let named = listen(&app.api, &["incident.opened"]).await;
    let everything = listen(&app.api, &["*"]).await;
    let overseer = listen(&operator, &["incident.*"]).await;
    let bridge = listen(&operator, &["email.requested"]).await;
    let wild = listen(&operator, &["*", "email.*"]).await;
    let stranger = listen(&other, &["incident.*"]).await;
    let (failing, endpoint) = app.subscribe_with(&app.api, json!({"events": ["*", "incident.*"]}), &[400]).await;
    app.admin.patch("/v1/admin/workspaces/acme", json!({"contact_email": "it@acme.example"})).await;
    app.publish(1).await;

    assert_eq!(
        [named, overseer, everything, failing, wild, stranger].map(|hook| each(&bodies(&hook), "type")),
        [&["incident.opened"][..], &["incident.opened"], &["invoice.paid"], &["invoice.paid"], &[], &[]]
    );
    assert_eq!(app.deliveries(&endpoint).await.len(), 1);
    assert_eq!(each(&bridge.data(), "to"), ["it@acme.example"]);
    assert_eq!(bridge.data()[0]["data"]["endpoint_id"], endpoint["id"]);
}

#[tokio::test]
async fn a_mail_that_the_bridge_refuses_holds_up_no_other() {
    let app = App::start().await;
    app.admin.patch("/v1/admin/workspaces/acme", json!({"contact_email": "it@acme.example"})).await;
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let (bridge, _) = app.subscribe_with(&operator, json!({"events": ["email.requested"]}), &[422, 200]).await;
    let (_, endpoint) = app.subscribe(&[400, 200]).await;
    app.publish(1).await;
    app.send_test(&endpoint).await;
    assert_eq!(each(&bridge.data(), "template"), ["incident.opened", "incident.resolved"]);
}

#[tokio::test]
async fn receivers_of_notices_that_fail_and_recover_in_turn_fall_silent_and_every_incident_is_mailed() {
    let app = App::start().await;
    app.admin.patch("/v1/admin/workspaces/acme", json!({"contact_email": "it@acme.example"})).await;
    let operator = app.client("operator", json!({"mode": "live"})).await;
    let (bridge, _) = app.subscribe_with(&operator, json!({"events": ["email.requested"]}), &[]).await;
    let mut listeners = Vec::new();
    for _ in 0..3 {
        listeners.push(app.subscribe_with(&app.api, json!({"events": ["incident.*"]}), &[400, 200].repeat(500)).await);
    }
    let (_, endpoint) = app.subscribe(&[400]).await;
    app.publish(1).await;
    app.api.delete(&path(&endpoint)).await;
    let mut heard = Vec::new();
    for _ in 0..40 {
        app.advance(16 * MINUTE).await;
        heard.push(listeners.iter().map(|(hook, _)| hook.received().len()).sum::<usize>());
    }
    assert!(heard[34] > 3 && heard[34] == heard[39], "{heard:?}");

    let opened = bridge.data().into_iter().filter(|mail| mail["template"] == "incident.opened");
    let mailed: Vec<_> = opened.map(|mail| mail["data"]["incident_id"].clone()).collect();
    for (_, listener) in &listeners {
        for id in each(&app.api.all(&under(listener, "incidents")).await, "id") {
            assert!(mailed.contains(&id), "no mail tells of {id}");
        }
    }
}
