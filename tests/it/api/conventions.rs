//! What every route shares: problems, strict input, limits and paging.

use axum::body::Body;
use axum::http::Request;
use watchpost_domain::limits::MAX_REQUEST_BYTES;

use super::support::*;

async fn post_bytes(client: &Client, route: &str, body: Body) -> Reply {
    let request = Request::post(route).header("authorization", format!("Bearer {}", client.key));
    client.send(request.body(body).unwrap()).await
}

#[tokio::test]
async fn a_refusal_is_a_problem_with_the_requests_id() {
    let app = App::start().await;
    let reply = app.api.call("GET", "/v1/webhooks/wh_nothing", "").await;
    assert_eq!(reply.header("content-type"), Some("application/problem+json"));
    assert_has(&reply.json(), json!({"status": 404, "code": "not_found", "request_id": reply.header("x-request-id")}));
    app.api.call("GET", "/v1/nothing", "").await.assert_refused(404, "not_found");
    app.api.call("GET", "/v1/webhooks/%FF", "").await.assert_refused(404, "not_found");
    let wrong_method = app.api.call("PUT", "/v1/webhooks", "").await;
    wrong_method.assert_refused(405, "method_not_allowed");
    assert!(wrong_method.header("allow").unwrap().contains("POST"));
}

#[tokio::test]
async fn a_bad_body_is_refused_by_the_name_of_its_field() {
    let app = App::start().await;
    for (body, words) in [
        (r#"{"url": "https://a.example/", "events": ["*"], "evnts": []}"#, "evnts"),
        (r#"{"url": "https://a.example/"}"#, "events"),
        (r#"{"url": "https://a.example/", "events": "*"}"#, "events"),
        (r#"{"url": "https://a.example/", "events": ["*", 5]}"#, "events[1]"),
        (r#"{"url": "https://a.example/", "url": "https://b.example/", "events": ["*"]}"#, "url"),
        (r#"{"url": "https://a.example/", "events": ["*"],}"#, "trailing comma"),
        (r#"{"url": "https://a.example/", "events": ["*"]} {}"#, "trailing characters"),
        (r#"["https://a.example/", ["*"]]"#, "JSON object"),
        ("url=https://a.example/&events=*", "JSON object"),
        ("", "url"),
    ] {
        app.api.call("POST", "/v1/webhooks", body).await.assert_invalid(words);
    }
    assert_eq!(app.api.all("/v1/webhooks").await, NONE);
}

#[tokio::test]
async fn a_file_with_a_bom_is_read_and_one_in_another_encoding_is_named() {
    let app = App::start().await;
    let saved = app.admin.call("POST", "/v1/admin/workspaces", "\u{feff}{\r\n\"name\": \" Łódź \"\r\n}\r\n").await;
    assert_eq!((saved.status, &saved.result()["name"]), (201, &json!("Łódź")));

    let utf_16: Vec<u8> = "\u{feff}{\"name\": \"a\"}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for body in [utf_16, b"{\"name\": \"\xa3\xf3d\x9f\"}".to_vec()] {
        post_bytes(&app.admin, "/v1/admin/workspaces", body.into()).await.assert_invalid("UTF-8");
    }
}

#[tokio::test]
async fn a_compressed_body_is_refused_by_the_name_of_its_header() {
    const GZIPPED: &[u8] = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\xae\x05\0\x43\xbf\xa6\xa3\x02\0\0\0";
    let app = App::start().await;
    let send = |client: &Client, route: &str, encoding: &str, body: &'static [u8]| {
        let request = Request::post(route).header("authorization", format!("Bearer {}", client.key));
        let request = request.header("content-encoding", encoding).body(body.into()).unwrap();
        let client = client.clone();
        async move { client.send(request).await }
    };
    for (client, route) in
        [(&app.admin, "/v1/admin/events"), (&app.api, "/v1/watches"), (&app.api, "/v1/billing/stripe")]
    {
        send(client, route, "gzip", GZIPPED).await.assert_invalid("Content-Encoding: \"gzip\"");
    }
    assert_eq!(send(&app.admin, "/v1/admin/workspaces", "UTF-8", br#"{"name": "a"}"#).await.status, 201);
}

#[tokio::test]
async fn an_unknown_or_unreadable_query_parameter_is_never_ignored() {
    let app = App::start().await;
    for (route, words) in [
        ("/v1/webhooks?status=active", "status"),
        ("/v1/usage?month=2026-01", "month"),
        ("/v1/webhook-deliveries?state=failed", "state"),
        ("/v1/webhook-deliveries?status=broken", "status"),
        ("/v1/webhook-deliveries?status=failed&status=pending", "status"),
        ("/v1/webhook-deliveries?subscription_id=7", "subscription_id"),
        ("/v1/webhook-metrics?endpoint=7", "endpoint"),
        ("/v1/webhooks?limit=0", "limit"),
        ("/v1/webhooks?limit=-1", "limit"),
        ("/v1/webhooks?limit=ten", "limit"),
        ("/v1/webhooks?offset=25", "offset"),
        ("/v1/webhook-audit?offset=%00", "offset"),
    ] {
        app.api.call("GET", route, "").await.assert_invalid(words);
    }
}

#[tokio::test]
async fn a_body_past_a_limit_is_refused_and_never_echoed() {
    let app = App::start().await;
    let padded = |size: usize| format!("{{\"name\": \"a\"}}{}", " ".repeat(size - 13));
    assert_eq!(app.admin.call("POST", "/v1/admin/workspaces", padded(MAX_REQUEST_BYTES)).await.status, 201);
    let too_large = padded(MAX_REQUEST_BYTES + 1);
    app.admin.call("POST", "/v1/admin/workspaces", &too_large).await.assert_refused(413, "payload_too_large");
    let chunked = Body::from_stream(futures::stream::iter([Ok::<_, std::io::Error>(too_large)]));
    post_bytes(&app.admin, "/v1/admin/workspaces", chunked).await.assert_refused(413, "payload_too_large");

    app.admin
        .call("POST", "/v1/admin/events", format!("{{\"data\": {}", "[".repeat(50_000)))
        .await
        .assert_invalid("nests");
    let long = "x".repeat(20_000);
    for reply in [
        app.admin.call("POST", "/v1/admin/workspaces", json!({&long: 1})).await,
        app.api.call("GET", &format!("/v1/webhooks?{long}=1"), "").await,
    ] {
        assert!(reply.assert_refused(400, "invalid_request").len() < 1000);
    }
}

#[tokio::test]
async fn a_list_is_newest_first_and_rows_that_arrive_or_leave_between_pages_shift_nothing() {
    let app = App::start().await;
    let mut endpoints = Vec::new();
    for _ in 0..27 {
        endpoints.insert(0, app.subscribe(&[]).await.1);
    }
    let first = app.api.call("GET", "/v1/webhooks", "").await.json();
    assert_eq!(each(&first["result"], "id"), each(&endpoints[..25], "id"));

    app.subscribe(&[]).await;
    app.api.delete(&path(&endpoints[24])).await;
    let second = app.api.call("GET", &format!("/v1/webhooks?limit=2&offset={}", text(&first["next_offset"])), "").await;
    assert_eq!(each(&second.result(), "id"), each(&endpoints[25..], "id"));
    assert_has(&second.json(), json!({"next_offset": null}));
}

#[tokio::test]
async fn uploads_that_stall_hold_up_nobody_else() {
    let app = App::start().await;
    let stalled = || Body::from_stream(futures::stream::pending::<std::io::Result<String>>());
    let large = format!(r#"{{"url": "https://a.example/", "events": ["*"]}}{}"#, " ".repeat(300_000));
    tokio::select! {
        biased;
        _ = join_all((0..20).map(|_| post_bytes(&app.api, "/v1/webhooks", stalled()))) => unreachable!(),
        reply = app.api.call("POST", "/v1/webhooks", large) => assert_eq!(reply.status, 201),
        () = tokio::time::sleep(2 * MINUTE) => panic!("the request never gets its turn"),
    }
}

#[tokio::test]
async fn a_list_past_its_limit_is_refused_before_the_rest_is_read() {
    let app = feed_app().await;
    for (client, route, field, element) in [
        (&app.api, "/v1/watches", "items", "{},"),
        (&app.api, "/v1/events/query", "parcel_ids", r#""","#),
        (&app.admin, "/v1/admin/events/batch", "events", "0,"),
    ] {
        let unfinished = format!(r#"{{"{field}": [{}"#, element.repeat(2000));
        client.call("POST", route, unfinished).await.assert_invalid(&format!("{field}: give at most"));
    }
    let sprawling = json!({"name": "n", "plan": {"entitlements": vec![json!({"": 0}); 100_000]}});
    app.admin.call("POST", "/v1/admin/workspaces", sprawling).await.assert_invalid("far larger");
}
