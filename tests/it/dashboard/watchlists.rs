//! The watchlists' list, forms and chart.

use super::*;

const LIST: &str = "/dashboard/watchlists";
const NEW: &str = "/dashboard/watchlists/new";
const TV: (&str, &str) = ("canonical_product_id", "tv");

/// An app with these offers and an endpoint that takes alerts, and a browser signed in to `acme`.
async fn shop(offers: Value) -> (App, Browser) {
    let app = App::start().await;
    app.subscribe_with(&app.api, json!({"events": ["watchlist.triggered"]}), &[]).await;
    load_offers(&app, "1", offers).await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    (app, browser)
}

async fn newest(app: &App) -> Value {
    app.api.get("/v1/watchlists").await[0].clone()
}

async fn newest_page(app: &App) -> String {
    format!("{LIST}/{}", text(&newest(app).await["id"]))
}

#[tokio::test]
async fn a_watchlist_is_created_changed_paused_and_deleted() {
    let (app, browser) = shop(json!([offer("tv", 9)])).await;
    browser.submit(NEW, &[TV, ("target_price", "cheap")]).await.assert_shows(400, "aria-invalid");
    browser.submit(NEW, &[TV]).await.assert_shows(400, "Give a number");
    browser
        .submit(NEW, &[("canonical_product_id", " tv "), ("target_price", "7.50")])
        .await
        .assert_shows(200, "Watching");
    let page = newest_page(&app).await;
    let saved = browser.submit(&page, &[("target_price", "6.25"), ("label", "Hall")]).await;
    saved.assert_shows(200, "Below 6.25 EUR");
    browser.press(&saved, "Pause").await.assert_shows(303, "");
    let paused = browser.get(&page).await;
    paused.assert_shows(200, "It sends nothing until it is resumed");
    paused.assert_shows(200, "<h1>Hall</h1>");
    browser.submit(&page, &[("target_price", "6.25"), ("label", "")]).await.assert_shows(200, "<h1>tv</h1>");
    browser.submit(&format!("{page}/delete"), &[]).await.assert_shows(200, "No watchlists yet");
}

#[tokio::test]
async fn the_form_takes_each_condition_with_only_its_own_number() {
    let (app, browser) = shop(json!([offer("tv", 200)])).await;
    mail_bridge(&app).await;
    let filled_in = [TV, ("target_price", "150"), ("percent", "10 %"), ("language", "fi")];
    let create = async |fields: Pairs<'_>| browser.submit(NEW, &[&filled_in, fields].concat()).await;
    create(&[("condition", "back_in_stock")]).await.assert_shows(200, "when the product has sold out and come back");
    let page = create(&[("condition", "percent_drop"), ("email", "aino@example.com")]).await;
    page.assert_shows(200, "A drop of 10%");
    page.assert_shows(200, "value=\"fi\" selected");
    let edited = browser.submit(&newest_page(&app).await, &[("percent", "25"), ("language", "pl")]).await;
    edited.assert_shows(200, "From 200 to 150");
    assert_eq!(newest(&app).await["language"], "pl");
}

#[tokio::test]
async fn of_several_currencies_one_is_chosen_by_its_field_or_by_the_targets_sign() {
    let in_zloty = merged(offer("tv", 900), json!({"currency": "PLN", "seller": "Sklep"}));
    let (_app, browser) = shop(json!([offer("tv", 200), in_zloty])).await;
    let create =
        async |target, currency| browser.submit(NEW, &[TV, ("target_price", target), ("currency", currency)]).await;
    let undecided = create("150", "").await;
    for words in ["EUR", "PLN", "aria-invalid=\"true\" aria-describedby=\"currency-note\""] {
        undecided.assert_shows(400, words);
    }
    create("150", "eur").await.assert_shows(200, "Below 150 EUR");
    create("800 zł", "").await.assert_shows(200, "Below 800 PLN");
    create("800 zł", "EUR").await.assert_shows(400, "is in EUR, not in PLN");
}

#[tokio::test]
async fn a_typed_target_means_what_was_meant_or_is_questioned() {
    let app = App::start().await;
    load_price(&app, "tv").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    let create = async |target| {
        browser.submit("/dashboard/watchlists/new", &[("canonical_product_id", "tv"), ("target_price", target)]).await
    };
    create("1.249").await.assert_shows(400, "write 1249, or 1.2490");
    create("249,90 zł").await.assert_shows(400, "is in EUR, not in PLN");
    create("249,90 €").await.assert_shows(200, "249.90 EUR");

    let id = text(&app.api.get("/v1/watchlists").await[0]["id"]).to_owned();
    let page = format!("/dashboard/watchlists/{id}");
    for (typed, saved) in [("1 249", "1,249 EUR"), ("1.299,-", "1,299 EUR"), ("1,249.50", "1,249.50 EUR")] {
        browser.submit(&page, &[("target_price", typed)]).await.assert_shows(200, saved);
    }
    browser.submit(&page, &[("target_price", "1,249")]).await.assert_shows(200, "1,249 EUR");
    browser.submit(&page, &[("target_price", "1.249")]).await.assert_shows(400, "write 1249, or 1.2490");
    browser.submit(&page, &[("target_price", "$5")]).await.assert_shows(400, "is in EUR, not in USD");

    for target in ["1.249", "19.989999999999998"] {
        app.api.patch(&format!("/v1/watchlists/{id}"), json!({"target_price": target})).await;
        let filled_in = browser.get(&page).await.values("name=\"target_price\" type=\"text\" value=\"").remove(0);
        browser.submit(&page, &[("target_price", &filled_in)]).await.assert_shows(200, &format!("{target} EUR"));
    }
}

#[tokio::test]
async fn the_list_shows_the_best_offer_and_is_searched() {
    let sold_by = |seller, price| {
        let details =
            json!({"seller": seller, "name": "<i>Telly", "url": "https://shop.example/?a=\"b", "shipping": 5});
        merged(offer("tv", price), details)
    };
    let (_app, browser) = shop(json!([sold_by("<b>Cheap", 200), sold_by("Dear", 300), offer("radio", 9)])).await;
    browser.submit(NEW, &[TV, ("target_price", "150")]).await;
    browser.submit(NEW, &[("canonical_product_id", "radio"), ("target_price", "5"), ("label", "Kitchen")]).await;
    let list = browser.get(LIST).await;
    for words in ["&lt;i&gt;Telly", "205 EUR", "rel=\"noopener noreferrer nofollow\">&lt;b&gt;Cheap</a>", "Kitchen"] {
        list.assert_shows(200, words);
    }
    list.assert_lacks("a=\"b");
    let found = browser.get(&format!("{LIST}?q=kitchen")).await;
    found.assert_shows(200, "Below 5 EUR");
    found.assert_lacks("Telly");
    browser.get(&format!("{LIST}?q=%22%3E%3Cb%3E")).await.assert_shows(200, "No watchlist matches");
}

#[tokio::test]
async fn the_list_says_why_a_watchlist_cannot_fire() {
    let app = App::start().await;
    load_price(&app, "tv").await;
    let browser = Browser::with_key(&app, &app.api.key).await;
    browser.submit(NEW, &[TV, ("target_price", "5")]).await;
    browser.get(LIST).await.assert_shows(200, "No active endpoint takes watchlist.triggered");
    app.subscribe_with(&app.api, json!({"events": ["watchlist.triggered"]}), &[]).await;
    app.advance(MINUTE).await;
    browser.get(LIST).await.assert_shows(200, "Watching");
    load_offers(&app, "2", json!([offer("tv", 4)])).await;
    browser.get(LIST).await.assert_shows(200, "after the price has been back at the target");
    load_offers(&app, "3", json!([merged(offer("tv", 4), json!({"available": false}))])).await;
    browser.get(LIST).await.assert_shows(200, "while nobody sells the product");
    let version = "/v1/admin/sources/shops/versions/4";
    app.admin.post(&format!("{version}/observations"), json!({"observations": [offer("tv", 9)]})).await;
    app.admin.post(&format!("{version}/activate"), json!({"expires_at": app.service.now() + HOUR})).await;
    app.advance(2 * HOUR).await;
    browser.get(LIST).await.assert_shows(200, "until your provider refreshes the prices");
}

#[tokio::test]
async fn the_chart_steps_with_the_price_and_breaks_where_there_was_no_offer() {
    let (app, browser) = shop(json!([offer("tv", 300)])).await;
    browser.submit(NEW, &[TV, ("target_price", "150")]).await;
    for (version, offer) in [("2", offer("tv", 250)), ("3", offer("radio", 9)), ("4", offer("tv", 200))] {
        app.advance(HOUR).await;
        load_offers(&app, version, json!([offer])).await;
    }
    app.advance(HOUR).await;
    let page = browser.get(&newest_page(&app).await).await;
    page.assert_shows(200, "lowest 200, highest 300, now 200");
    // The axis runs from 350 at the top to 100.
    let [line] = &page.values("<path class=\"info\" d=\"")[..] else { panic!("{}", page.html) };
    assert_eq!(line, "M0.00 20.00H25.00V40.00H50.00M75.00 60.00H100.00");
    page.assert_shows(200, "x=\"50.00%\" width=\"25.00%\"");
    page.assert_shows(200, "class=\"target good\" x1=\"0\" x2=\"100%\" y1=\"80.00%\"");
}
