//! The dashboard in Polish and Finnish, and in its viewer's time zone.

use std::collections::BTreeSet;

use super::*;

/// Words that all three languages have.
const SHARED_WORDS: &[&str] = &["Webhook", "GeoJSON", "min"];

/// Whether it has a word that is no id, name of a type, address or abbreviation.
fn has_words(text: &str) -> bool {
    let is_word = |word: &str| {
        word.len() > 2 && word.bytes().all(|b| b.is_ascii_alphabetic()) && word != word.to_ascii_uppercase()
    };
    let mut words = text.split(' ').map(|word| word.trim_end_matches(['.', ',', ':', '?']));
    words.any(|word| is_word(word) && !SHARED_WORDS.contains(&word))
}

/// What the pages say alike in every language. All that users wrote is in capitals.
async fn untranslated(app: &App, pages: impl AsyncFn(&Browser) -> Vec<Page>) -> Vec<String> {
    let mut shared: Option<BTreeSet<String>> = None;
    for language in ["en", "pl", "fi"] {
        let browser = by_link(app, json!({"language": language})).await;
        let pages = pages(&browser).await;
        let texts: BTreeSet<_> = pages.iter().flat_map(Page::texts).filter(|text| has_words(text)).collect();
        assert!(texts.len() > 50, "{language}: {texts:?}");
        shared = Some(shared.map_or(texts.clone(), |shared| &shared & &texts));
    }
    shared.into_iter().flatten().collect()
}

#[tokio::test]
async fn no_page_is_left_in_english() {
    let app = App::start().await;
    set_portal(&app, json!({"name": "RAHTI"})).await;
    furnish(&app, "WORDS").await;
    let pages = async |browser: &Browser| {
        let pages = browser.crawl().await.into_values();
        pages.filter(|page| page.header("content-type").starts_with("text/html")).collect()
    };
    assert_eq!(untranslated(&app, pages).await, [""; 0]);
}

#[tokio::test]
async fn a_forms_errors_are_translated_and_the_apis_are_not() {
    let app = App::start().await;
    set_portal(&app, json!({"name": "RAHTI"})).await;
    furnish(&app, "WORDS").await;
    let hook = app.receivers.hook(&[]);
    let recover = page_of(&app.api.get("/v1/webhooks").await[0], "/recover");
    let long = "A".repeat(3000);
    let endpoint: Pairs = &[("url", &hook.url), ("events", "*")];
    let watchlist: Pairs = &[("canonical_product_id", "WORDS"), ("condition", "target_price"), ("target_price", "1")];
    let mistakes: &[(&str, Pairs, Pairs)] = &[
        ("/dashboard/endpoints/new", endpoint, &[("url", "A"), ("url", "http://a.example/"), ("url", &long)]),
        ("/dashboard/endpoints/new", endpoint, &[("events", ""), ("events", "no.such"), ("description", &long)]),
        ("/dashboard/endpoints/new", endpoint, &[("filter", "NOPE == 1"), ("filter", &long), ("secret", "A")]),
        ("/dashboard/endpoints/new", endpoint, &[("headers", "A"), ("headers", "HOST: A")]),
        ("/dashboard/endpoints/new", endpoint, &[("rate_limit_per_second", "0"), ("rate_limit_per_second", "A")]),
        (&recover, &[("include", "failed")], &[("since", "31.2.2027"), ("since", "1.1.2999"), ("since", "")]),
        (
            "/dashboard/watches/new",
            &[],
            &[("parcel_id", "12"), ("gmina_teryt", "20101"), ("polygon", "[]"), ("key", ""), ("key", "A, B")],
        ),
        (
            "/dashboard/watchlists/new",
            watchlist,
            &[("target_price", "1.249"), ("target_price", "-1"), ("target_price", "A")],
        ),
        ("/dashboard/watchlists/new", watchlist, &[("canonical_product_id", ""), ("label", &long)]),
        ("/dashboard/history", &[], &[("parcel_ids", "12"), ("since", "A")]),
    ];
    let pages = async |browser: &Browser| {
        let mut pages = vec![browser.get("/dashboard/nowhere").await, browser.get("/dashboard/endpoints/a").await];
        for (path, valid, wrong_values) in mistakes {
            for wrong in *wrong_values {
                let form: Vec<_> = valid.iter().filter(|(name, _)| *name != wrong.0).chain([wrong]).copied().collect();
                let csrf = browser.get("/dashboard/usage").await.field("csrf");
                let page = browser.post(path, &[&form[..], &[("csrf", &csrf)]].concat(), &[]).await;
                assert!((400..500).contains(&page.reply.status), "{path} {wrong:?}: {}", page.reply.status);
                pages.push(page);
            }
        }
        pages
    };
    assert_eq!(untranslated(&app, pages).await, [""; 0]);
    let api = app.api.with_header("accept-language", "pl");
    api.call("POST", "/v1/webhooks", json!({"url": hook.url, "events": ["*"], "description": long}))
        .await
        .assert_invalid("give at most");
}

#[tokio::test]
async fn the_language_is_the_links_else_the_browsers_else_the_settings() {
    let app = App::start().await;
    set_portal(&app, json!({"language": "fi"})).await;
    for (link, browser, expected) in [
        (json!("pl-PL"), "en-GB,en;q=0.9", "pl"),
        (json!(null), "de-DE, en;q=0.5, pl-PL;q=0.8", "pl"),
        (json!(null), "en-US", "en"),
        (json!(null), "sv, pl;q=0, *;q=0.1", "fi"),
    ] {
        let mut visitor = Browser::new(&app);
        visitor.headers.push(("accept-language", browser));
        let link = portal_link(&app, json!({"language": link})).await;
        let expected = format!(r#"<html lang="{expected}""#);
        visitor.get(&link).await.assert_shows(200, &expected);
        open_link(&mut visitor, &link).await.assert_shows(200, &expected);
        visitor.get("/dashboard/nowhere").await.assert_shows(404, &expected);
        visitor.get("/console/sign-in").await.assert_shows(200, r#"<html lang="en""#);
    }
}

#[tokio::test]
async fn times_are_shown_and_typed_in_the_viewers_zone() {
    let app = App::start().await;
    app.subscribe_with(&app.api, json!({}), &[]).await;
    app.publish(1).await;
    app.settle().await;
    // Kathmandu is 5:45 ahead, all year.
    let there = as_typed(app.service.now() + 5 * HOUR + 45 * MINUTE);
    let (date, clock) = there.split_once('T').unwrap();
    let polish = format!("{}+{clock}", date.rsplit('-').collect::<Vec<_>>().join("."));
    let by_browser = [("key", app.api.key.as_str()), ("browser_zone", "Asia/Kathmandu")];
    for (browser, typed) in [
        (by_link(&app, json!({"language": "pl", "time_zone": "Asia/Kathmandu"})).await, &polish),
        (Browser::new(&app).enter("/dashboard/sign-in", &by_browser).await, &there),
    ] {
        let page = browser.get(&format!("/dashboard/deliveries?since={typed}&until={typed}")).await;
        assert_eq!(page.rows().len(), 1, "{typed}");
        page.assert_shows(200, &format!(", {clock}:"));
    }
    let in_utc = by_link(&app, json!({"time_zone": "UTC"})).await;
    assert!(in_utc.get(&format!("/dashboard/deliveries?since={there}")).await.rows().is_empty());
}
