//! The catalogue, the picker of types, and the console's pages for them.

use futures::future::join_all;

use super::*;

const NEW_ENDPOINT: &str = "/dashboard/endpoints/new";

/// `group0.type0` and so on, ten to a group.
async fn register(app: &App, count: usize, fields: Value) {
    let register = async |number: usize| {
        let path = format!("/v1/admin/event-types/group{}.type{}", number / 10, number % 10);
        let description = if number == 405 { "Zażółć: a rare refund." } else { "Something happened." };
        app.admin.put(&path, merged(json!({"audience": "workspace", "description": description}), fields.clone())).await
    };
    join_all((0..count).map(register)).await;
}

fn ticked(page: &Page) -> Vec<&str> {
    let before_each = page.html.rsplit("\" checked").skip(1);
    let mut values: Vec<_> = before_each.map(|before| before.rsplit('"').next().unwrap()).collect();
    values.sort_unstable();
    values
}

#[tokio::test]
async fn a_search_of_the_picker_keeps_the_form_and_its_choices_and_saves_nothing() {
    let app = App::start().await;
    register(&app, 450, json!({})).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let form = browser.get(NEW_ENDPOINT).await;
    form.assert_shows(200, "The first 400 of 456 types");
    form.assert_lacks("invoice.paid");

    let typed = [("url", "https://receiver.example/"), ("events", "group1.*"), ("events", "group2.type2")];
    let search = |words| [&typed[..], &[("type_search", words), ("find_types", "yes")]].concat();
    let found = browser.submit(NEW_ENDPOINT, &search("REFUND zazolc")).await;
    found.assert_shows(200, "1 type.");
    assert_eq!(
        found.values("name=\"events\" value=\""),
        ["*", "group1.*", "group2.type2", "group40.*", "group40.type5"]
    );
    assert_eq!(ticked(&found), ["group1.*", "group2.type2"]);
    found.assert_shows(200, "value=\"https://receiver.example/\"");
    browser.submit(NEW_ENDPOINT, &search("\"><marquee>")).await.assert_lacks("<marquee");
    assert_eq!(app.api.get("/v1/webhooks").await, json!([]));

    browser.submit(NEW_ENDPOINT, &[&typed[..], &[("events", "invoice.paid")]].concat()).await;
    app.admin.delete("/v1/admin/event-types/group2.type2").await;
    let edit = browser.get(&page_of(&app.api.get("/v1/webhooks").await[0], "/edit")).await;
    assert_eq!(ticked(&edit), ["group1.*", "group2.type2", "invoice.paid"]);
    edit.assert_shows(200, "Retired");
}

#[tokio::test]
async fn searching_the_types_adds_no_watch_and_costs_no_read_of_the_history() {
    let app = App::start().await;
    register(&app, 30, json!({"audience": "feed"})).await;
    app.plan(json!({"watch_item_limit": 9, "event_read_limit": 9})).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let usage = app.api.get("/v1/usage").await;
    for form in ["/dashboard/watches/new", "/dashboard/history"] {
        let fields = [("key", "k"), ("types", "group0.type1"), ("type_search", "group2.*"), ("find_types", "yes")];
        let page = browser.submit(form, &fields).await;
        page.assert_shows(200, "10 types.");
        assert_eq!(ticked(&page), ["group0.type1"]);
    }
    assert_eq!(app.api.get("/v1/usage").await, usage);
}

#[tokio::test]
async fn forms_and_the_catalogue_read_no_schemas_and_see_a_change_at_once() {
    let read_units = async |schema_bytes| {
        let app = App::start().await;
        register(&app, 40, json!({"schema": {"description": "x".repeat(schema_bytes)}})).await;
        let browser = Browser::with_key(&app, &app.api.key).await;
        let mut units = Vec::new();
        for page in [NEW_ENDPOINT, NEW_ENDPOINT, "/dashboard/event-types", "/dashboard/watches/new"] {
            app.settle().await;
            app.meter.start();
            browser.get(page).await.assert_shows(200, "");
            units.push(app.meter.stop().read_units);
        }
        app.admin.put("/v1/admin/event-types/brand.new", json!({"audience": "workspace"})).await;
        browser.get(NEW_ENDPOINT).await.assert_shows(200, "brand.new");
        units
    };
    let with_large_schemas = read_units(20_000).await;
    assert_eq!(with_large_schemas, read_units(1).await);
    assert!(with_large_schemas[1] < with_large_schemas[0], "{with_large_schemas:?}");
}

#[tokio::test]
async fn the_catalogue_pages_and_searches_and_its_example_can_be_sent() {
    let app = App::start().await;
    register(&app, 60, json!({})).await;
    let line = json!({"required": ["sku"], "properties": {"sku": {"type": "string", "description": "Ours."},
        "parent": {"anyOf": [{"$ref": "#/$defs/Line"}, {"type": "null"}]}}});
    let schema =
        json!({"properties": {"lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}}}, "$defs": {"Line": line}});
    let example = json!({"lines": [{"sku": "tea"}]});
    let paid =
        json!({"audience": "workspace", "description": "Paid in full.", "schema": schema, "examples": [example]});
    app.admin.put("/v1/admin/event-types/invoice.paid", paid).await;
    app.admin.delete("/v1/admin/event-types/group0.type0").await;
    let browser = Browser::with_key(&app, &app.api.key).await;

    let first = browser.get("/dashboard/event-types").await;
    let second = browser.get(&first.values("rel=\"next\" href=\"")[0]).await;
    let listed = [&first, &second].map(|page| page.values("href=\"/dashboard/event-types/")).concat();
    assert_eq!(
        listed.len(),
        59 + 1 + 6,
        "without the retired one, the price alert, and the operator's own: {listed:?}"
    );
    let found = browser.get("/dashboard/event-types?words=in+full").await;
    assert_eq!(found.values("href=\"/dashboard/event-types/"), ["invoice.paid"]);
    let page = browser.get("/dashboard/event-types/invoice.paid").await;
    for words in ["Paid in full.", "&quot;tea&quot;", "lines[].parent.sku", "Ours.", "$defs"] {
        page.assert_shows(200, words);
    }
    assert_eq!(ticked(&browser.get(&format!("{NEW_ENDPOINT}?event=invoice.paid")).await), ["invoice.paid"]);

    let (hook, endpoint) = app.subscribe(&[]).await;
    let choices = browser.get(&page_of(&endpoint, "/example")).await;
    browser.press(&choices, "Send invoice.paid").await.assert_shows(303, "");
    app.settle().await;
    assert_eq!(hook.data(), [example]);
}

#[tokio::test]
async fn the_console_makes_edits_retires_and_brings_back_a_type() {
    let app = App::start().await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    let create = async |name, examples| {
        let fields = [("name", name), ("schema", r#"{"type": "object"}"#), ("examples", examples)];
        console.submit("/console/new-event-type", &fields).await
    };
    create("invoice.paid", "").await.assert_shows(400, "exists already");
    create("new", "{} [").await.assert_shows(400, "not JSON");
    create("new", "{} 2").await.assert_shows(400, "Example 2 does not satisfy the schema");
    create("new", "{\"b\": 1,\r\n \"a\": 2}\r\n{}").await.assert_shows(200, "Example 2");

    let page = "/console/event-types/new";
    console.submit(&format!("{page}/retire"), &[]).await.assert_shows(200, "Retired on");
    console.get("/console/event-types?words=new").await.assert_shows(200, "Retired");
    console.get(&format!("{page}/edit")).await.assert_shows(200, "{&quot;b&quot;:1,&quot;a&quot;:2}\n{}");
    let fields = [("audience", "feed"), ("subject_fields", "keys"), ("is_planned", "on")];
    console.submit(&format!("{page}/edit"), &fields).await.assert_shows(200, "Planned");
    let saved = app.api.get("/v1/event-types/new").await;
    assert_eq!((&saved["retired_at"], &saved["subject_fields"]), (&Value::Null, &json!(["keys"])));
}
