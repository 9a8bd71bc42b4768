//! The notes that workspaces and endpoints take.

use super::support::*;

#[tokio::test]
async fn metadata_is_kept_until_it_is_replaced_and_holds_four_kibibytes_of_text() {
    let app = feed_app().await;
    let (_, endpoint) = app.subscribe_with(&app.api, json!({"metadata": {"crm": "7"}}), &[]).await;
    let (_, _, webhook) = app.watch(json!([{"key": "k"}]), &[]).await;
    let workspace =
        app.admin.post("/v1/admin/workspaces", json!({"name": "B", "id": "b", "metadata": {"a": ""}})).await;
    assert_eq!(
        each(&[&endpoint, &webhook, &workspace], "metadata"),
        [json!({"crm": "7"}), json!({}), json!({"a": ""})]
    );

    let owners =
        [(&app.api, path(&endpoint)), (&app.api, path(&webhook)), (&app.admin, "/v1/admin/workspaces/b".into())];
    for (client, path) in owners {
        let full = json!({"żółw": "x".repeat(4096 - "żółw".len())});
        client.patch(&path, json!({"metadata": full})).await;
        client.patch(&path, json!({})).await;
        for bad in [json!({"a": "x".repeat(4096)}), json!({"a": 1}), json!({" ": "b"}), json!(["a"])] {
            client.call("PATCH", &path, json!({"metadata": bad})).await.assert_invalid("metadata");
        }
        assert_eq!(client.get(&path).await["metadata"], full);
        assert_eq!(client.patch(&path, json!({"metadata": null})).await["metadata"], json!({}));
    }
}

#[tokio::test]
async fn changing_it_cancels_nothing() {
    let app = App::start().await;
    let (_, endpoint) = app.subscribe(&[500]).await;
    app.publish(1).await;
    app.api.patch(&path(&endpoint), json!({"metadata": {"team": "billing"}})).await;
    assert_eq!(app.latest(&endpoint).await["status"], "pending");
}
