//! The console's search box.

use super::*;

/// Where it leads: straight to the one result, or by a list to each.
async fn found(console: &Browser, typed: &str) -> Vec<String> {
    let query = form_urlencoded::Serializer::new(String::new()).append_pair("q", typed).finish();
    let page = console.get(&format!("/console/search?{query}")).await;
    if page.reply.status == 303 {
        return vec![page.header("location").to_owned()];
    }
    page.assert_shows(200, "<h1>Search</h1>");
    page.rows()
}

#[tokio::test]
async fn an_id_leads_to_its_page_however_it_was_copied() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[]).await;
    let event = app.publish(1).await;
    let delivery = text(&app.deliveries(&endpoint).await[0]["id"]);
    let endpoint = text(&endpoint["id"]);
    let console = Browser::in_console(&app, &app.admin.key).await;
    for (id, page) in [
        ("acme", ACME.to_owned()),
        (&endpoint, format!("{ACME}/endpoints/{endpoint}")),
        (&event, story_of(&event)),
        (&delivery, format!("{}?workspace=acme#{delivery}", story_of(&event))),
    ] {
        for typed in [id.to_owned(), format!(" \"{id}\", "), id.to_uppercase()] {
            assert_eq!(found(&console, &typed).await, [page.as_str()], "{typed}");
        }
        console.get(page.split('#').next().unwrap()).await.assert_shows(200, id);
    }
}

#[tokio::test]
async fn a_whole_url_finds_its_own_endpoint_among_those_of_a_shared_host() {
    let app = App::start().await;
    let (_, first) = app.subscribe_with(&app.api, json!({"url": "https://hooks.example/1"}), &[]).await;
    app.subscribe_with(&app.api, json!({"url": "https://hooks.example/2"}), &[]).await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    let page = format!("/console/workspaces/acme/endpoints/{}", text(&first["id"]));
    assert_eq!(found(&console, "https://hooks.example/1").await, [page]);
    assert_eq!(found(&console, "https://hooks.example/3").await.len(), 2);
}

#[tokio::test]
async fn a_workspace_is_found_by_the_starts_of_its_words_and_an_endpoint_by_its_host() {
    let app = App::start().await;
    for (id, name) in [("c1", "Żółty Rower"), ("c2", "Rower & Co")] {
        app.admin.post("/v1/admin/workspaces", json!({"id": id, "name": name})).await;
    }
    let (hook, endpoint) = app.subscribe(&[]).await;
    app.subscribe(&[]).await;
    let console = Browser::in_console(&app, &app.admin.key).await;

    assert_eq!(found(&console, "row zolty").await, ["/console/workspaces/c1"]);
    assert_eq!(found(&console, "ROWER").await.len(), 2);
    app.admin.patch("/v1/admin/workspaces/c1", json!({"name": "Yellow Bicycle"})).await;
    assert_eq!(found(&console, "rower").await, ["/console/workspaces/c2"]);
    for typed in [&hook.url, "receiver0.example", "Receiver0.example/hook"] {
        assert_eq!(found(&console, typed).await, [format!("{ACME}/endpoints/{}", text(&endpoint["id"]))], "{typed}");
    }
}

#[tokio::test]
async fn a_workspace_is_found_by_the_late_words_of_a_long_name_and_by_words_that_are_all_common() {
    let app = App::start().await;
    let numbered = |letter: char| Vec::from_iter((0..40).map(|number| format!("{letter}{number}"))).join(" ");
    let namesakes = (0..102).map(|number| (format!("n{number}"), ["Nordic", "Timber"][number % 2].to_owned()));
    let wanted = [("c1", "Żółć 株式会社 🎉 247"), ("c2", "Nordic Timber"), ("c3", &numbered('x'))];
    for (id, name) in namesakes.chain(wanted.map(|(id, name)| (id.to_owned(), name.to_owned()))) {
        app.admin.post("/v1/admin/workspaces", json!({"id": id, "name": name})).await;
    }
    app.admin.patch("/v1/admin/workspaces/c3", json!({"name": numbered('y')})).await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    for (typed, id) in [("Żółć 247", "c1"), ("247", "c1"), ("会社", "c1"), ("timber nordic", "c2"), ("y39 y0", "c3")]
    {
        assert_eq!(found(&console, typed).await, [format!("/console/workspaces/{id}")], "{typed}");
    }
}

#[tokio::test]
async fn a_tag_is_found_as_people_write_it_and_a_workspaces_id_narrows_it() {
    let app = App::start().await;
    app.workspace("other", json!({})).await;
    let ours = story_of(&app.publish_with(json!({"tags": ["order:1234"]})).await);
    app.publish_with(json!({"tags": ["order:12345"]})).await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    for typed in
        ["order:1234", "Order #1234", "order 1234", "order: 1234", "order#1234", "\"order:1234\"", "order 1234?"]
    {
        assert_eq!(found(&console, typed).await, [ours.as_str()], "{typed}");
    }

    app.advance(SECOND).await;
    let theirs = story_of(&app.publish_with(json!({"workspace_id": "other", "tags": ["order:1234"]})).await);
    assert_eq!(found(&console, "order:1234").await, [theirs.as_str(), &ours]);
    for typed in ["acme order:1234", "acme Order #1234", "Acme order 1234"] {
        assert_eq!(found(&console, typed).await, [ours.as_str()], "{typed}");
    }
    let nothing = console.get("/console/search?q=%22%3E%3Cmarquee%3E").await;
    nothing.assert_shows(200, "Nothing was found");
    nothing.assert_lacks("<marquee");
}
