//! The dashboard of an application that was made through Svix's API.

use super::*;

async fn post(app: &App, path: &str, body: Value) -> Value {
    app.admin.call("POST", &format!("/api/v1{path}"), body).await.json()
}

async fn portal(app: &App, options: Value) -> Browser {
    let access = post(app, "/auth/app-portal-access/shop", options).await;
    Browser::with_key(app, &text(&access["token"])).await
}

async fn only_endpoint(app: &App) -> (String, Value) {
    let id = text(&app.admin.acting_for("shop").get("/v1/webhooks").await[0]["id"]);
    let listed = app.admin.call("GET", "/api/v1/app/shop/endpoint", "").await.json()["data"][0].take();
    (format!("/dashboard/endpoints/{id}"), listed)
}

#[tokio::test]
async fn a_customers_new_endpoint_has_the_svix_profile_and_its_secret_can_be_shown_again() {
    let app = App::start().await;
    post(&app, "/app", json!({"name": "Shop", "uid": "shop"})).await;
    let (browser, hook) = (portal(&app, json!({})).await, app.receivers.hook(&[]));
    let made = browser.submit("/dashboard/endpoints/new", &[("url", &hook.url), ("events", "*")]).await;
    made.assert_shows(200, "svix-id");
    post(&app, "/app/shop/msg", json!({"eventType": "a", "payload": {"n": 1}})).await;
    app.settle().await;
    assert_eq!(hook.received()[0].json(), json!({"n": 1}));

    let (path, listed) = only_endpoint(&app).await;
    let message = hook.received()[0].header("svix-id").unwrap().to_owned();
    let found = browser.get(&format!("/dashboard/deliveries?event={message}")).await;
    browser.get(&found.values(r#"class="row-link" href=""#)[0]).await.assert_shows(200, &message);
    browser.get(&format!("{path}/explain?event={message}")).await.assert_lacks("whole id");
    let secret = app.admin.call("GET", &format!("/api/v1/app/shop/endpoint/{}/secret", text(&listed["id"])), "").await;
    let secret = text(&secret.json()["key"]);
    let page = browser.get(&path).await;
    page.assert_lacks(&secret);
    browser.press(&page, "Show the secret").await.assert_shows(200, &secret);
    let viewer = portal(&app, json!({"capabilities": ["ViewBase"]})).await;
    viewer.get(&path).await.assert_lacks("Show the secret");
    viewer.post_form(&format!("{path}/secret"), &[]).await.assert_lacks(&secret);
}

#[tokio::test]
async fn an_edit_keeps_what_the_form_does_not_show() {
    let app = App::start().await;
    post(&app, "/app", json!({"name": "Shop", "uid": "shop"})).await;
    let imported = json!({"url": "https://jo:pass@a.example:8443/old", "uid": "main", "channels": ["eu"], "disabled": true,
        "description": "two\nlines",
        "eventTypes": ["Gone-Long_Ago"], "importedId": "ep_2NfvGXuB0HzTrJm8WcVqLyKd3aP", "pausedReason": "It has a transformation."});
    post(&app, "/app/shop/endpoint", imported).await;
    let (browser, (path, before)) = (portal(&app, json!({})).await, only_endpoint(&app).await);
    browser.get(&path).await.assert_shows(200, "It has a transformation.");
    let found =
        app.service.search(&app.service.authenticate(&app.admin.key).await.unwrap(), &text(&before["id"])).await;
    assert!(path.ends_with(found.unwrap().endpoints[0].id.as_str()));

    let edit = format!("{path}/edit");
    let form = browser.get(&edit).await;
    assert!(form.html.contains(r#"value="Gone-Long_Ago" checked"#) && form.html.contains(r#"value="eu""#));
    form.assert_lacks("incident.opened");
    let typed = [("url", "https://a.example:8443/new"), ("events", "Gone-Long_Ago"), ("description", "twolines")];
    browser.submit(&edit, &[&typed[..], &[("channels", "us, eu")]].concat()).await;
    let after = only_endpoint(&app).await.1;
    assert_eq!(
        after,
        merged(
            before,
            json!({"url": "https://jo:pass@a.example:8443/new", "channels": ["eu", "us"], "updatedAt": after["updatedAt"]})
        )
    );
}
