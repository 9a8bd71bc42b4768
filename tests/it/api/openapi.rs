//! The served OpenAPI document is a committed file, so that a change of the API is a reviewed diff.

use super::support::*;

const SNAPSHOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/openapi.json");

#[tokio::test]
async fn the_served_document_equals_its_snapshot() {
    let served = App::start().await.api.with_key("").call("GET", "/openapi.json", "").await.json();
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(SNAPSHOT, format!("{served:#}\n")).unwrap();
    }
    let saved: Value = std::fs::read_to_string(SNAPSHOT).unwrap().parse().unwrap();
    assert!(served == saved, "run `UPDATE_SNAPSHOTS=1 cargo test --workspace --test it openapi` and review the diff");
}

#[test]
fn every_reference_resolves() {
    for document in [watchpost_http::openapi(), watchpost_svix::openapi()] {
        let json = document.to_string();
        let references: Vec<_> =
            json.split(r##""$ref":"#"##).skip(1).filter_map(|rest| rest.split('"').next()).collect();
        let dangling: Vec<_> = references.iter().filter(|pointer| document.pointer(pointer).is_none()).collect();
        assert!(!references.is_empty() && dangling.is_empty(), "{dangling:?}");
    }
}

#[tokio::test]
async fn it_describes_exactly_what_a_receiver_gets() {
    let app = feed_app().await;
    let (hook, _, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    app.detect("news", json!({"keys": ["k"]})).await;
    let request = hook.received().remove(0);
    let document = watchpost_http::openapi();
    let fields = |object: &Value| object.as_object().unwrap().keys().map(|name| json!(name)).collect();
    let described = &document["components"]["schemas"]["WebhookBody"]["properties"];
    assert_eq!(sorted(fields(&request.json())), sorted(fields(described)));

    let sent = request.headers.iter().filter(|(name, _)| !["Content-Type", "User-Agent"].contains(&name.as_str()));
    let parameters = document["webhooks"]["event"]["post"]["parameters"].as_array().unwrap();
    let described = each(&Vec::from_iter(parameters.iter().filter(|header| header["required"] == true)), "name");
    assert_eq!(sorted(sent.map(|(name, _)| json!(name)).collect()), sorted(described));
}
