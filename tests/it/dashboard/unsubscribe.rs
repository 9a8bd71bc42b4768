//! The link in a price mail.

use super::*;

const ONE_CLICK: &str = "List-Unsubscribe=One-Click";

/// An app that has mailed a price alert, and the path of that mail's unsubscribe link.
async fn mailed(language: &str) -> (App, String) {
    let app = App::start().await;
    let bridge = mail_bridge(&app).await;
    load_price(&app, "tv").await;
    let rule = json!({"canonical_product_id": "tv", "condition": "target_price", "target_price": 5});
    let recipient = json!({"channel": "email", "email": "aino@example.com", "language": language});
    app.api.post("/v1/watchlists", merged(rule, recipient)).await;
    load_offers(&app, "2", json!([offer("tv", 4)])).await;
    let url = text(&bridge.data()[0]["unsubscribe_url"]);
    (app, url[url.find("/dashboard/unsubscribe?").unwrap()..].to_owned())
}

async fn is_enabled(app: &App) -> bool {
    app.api.get("/v1/watchlists").await[0]["enabled"] == true
}

#[tokio::test]
async fn opening_the_link_only_shows_a_button_in_the_mails_language() {
    for (language, button) in [("en", "Unsubscribe"), ("fi", "Peru tilaus"), ("pl", "Wypisz się")] {
        let (app, link) = mailed(language).await;
        let page = Browser::new(&app).get(&link).await;
        page.assert_shows(200, &format!("{button}</button>"));
        page.assert_shows(200, &format!("<html lang=\"{language}\""));
        for unwanted in ["aino", "<a ", "Watchpost", link.split_once('=').unwrap().1] {
            page.assert_lacks(unwanted);
        }
        assert_eq!((page.header("referrer-policy"), page.header("cache-control")), ("no-referrer", "no-store"));
        assert!(page.header("content-security-policy").contains("frame-ancestors 'none'"));
        assert!(is_enabled(&app).await);
    }
}

#[tokio::test]
async fn a_post_unsubscribes_from_anywhere_and_is_not_redirected() {
    let (app, link) = mailed("en").await;
    let watchlist = format!("/v1/watchlists/{}", text(&app.api.get("/v1/watchlists").await[0]["id"]));
    let multipart =
        "--edge\r\nContent-Disposition: form-data; name=\"List-Unsubscribe\"\r\n\r\nOne-Click\r\n--edge--\r\n";
    let posts: [(&str, Pairs); 4] = [
        ("", &[("origin", "null")]),
        (ONE_CLICK, &[("content-type", "application/x-www-form-urlencoded")]),
        (ONE_CLICK, &[("origin", "https://mail.example"), ("sec-fetch-site", "cross-site")]),
        (multipart, &[("content-type", "multipart/form-data; boundary=edge")]),
    ];
    for (body, headers) in posts {
        app.api.patch(&watchlist, json!({"enabled": true})).await;
        for _ in 0..2 {
            Browser::new(&app).send("POST", &link, body, headers).await.assert_shows(200, "You are unsubscribed");
        }
        app.settle().await;
        assert!(!is_enabled(&app).await, "{headers:?}");
    }
}

#[tokio::test]
async fn an_unknown_token_is_not_found_and_changes_nothing() {
    let (app, link) = mailed("en").await;
    for link in [&link[..link.len() - 3], "/dashboard/unsubscribe?token=%00", "/dashboard/unsubscribe"] {
        for method in ["GET", "POST"] {
            let page = Browser::new(&app).send(method, link, ONE_CLICK, &[]).await;
            page.assert_shows(404, "no longer works");
            page.assert_lacks("<a ");
        }
    }
    assert!(is_enabled(&app).await);
}
