//! Price watchlists: their list, and the forms that create and change one.

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use serde_json::value::{RawValue, to_raw_value};
use watchpost_domain::Invalid;
use watchpost_domain::access::Scope;
use watchpost_domain::amount::{self, Amount};
use watchpost_domain::price::Price;
use watchpost_service::prices::{Channel, Condition, NewWatchlist, WatchlistPatch, WatchlistView};
use watchpost_service::{Result, Service};

use crate::failure::Page;
use crate::ui::forms::{self, field, sheet};
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::Done;
use crate::ui::parts::{Tone, badge, empty, new_button, pager};
use crate::visit::{Visit, done};

const NEW: &str = "/dashboard/watchlists/new";

pub fn routes() -> Router<Service> {
    Router::new()
        .route(WATCHLISTS.path, get(list))
        .route(NEW, get(new_form).post(create))
        .route("/dashboard/watchlists/{id}", get(edit_form).post(save))
        .route("/dashboard/watchlists/{id}/delete", post(delete))
}

fn path(watchlist: &WatchlistView) -> String {
    format!("{}/{}", WATCHLISTS.path, watchlist.id)
}

fn state(watchlist: &WatchlistView) -> Markup {
    match (watchlist.enabled, watchlist.armed) {
        (false, _) => badge(Tone::Neutral, "Paused"),
        (true, true) => badge(Tone::Good, "Watching"),
        (true, false) => badge(Tone::Info, "Triggered"),
    }
}

fn current_price(watchlist: &WatchlistView) -> String {
    watchlist.current_price.map_or("Unknown".to_owned(), |price| format!("{price} {}", watchlist.currency))
}

async fn list(visit: Visit) -> Page {
    let page = visit.service.list_watchlists(&visit.caller, &Default::default(), &visit.paging()).await?;
    let may_change = visit.can(Scope::WatchlistsWrite);
    let create = html! { @if may_change { (new_button("New watchlist", NEW)) } };
    let screen = WATCHLISTS.screen().about("Be told when a product's price falls below your target.");
    if page.result.is_empty() {
        let advice = "Name a product and a target price, and get a webhook or an e-mail when the price falls below it.";
        return visit
            .show(screen, html! { section.card { (empty(WATCHLISTS.icon, "No watchlists yet", advice, create)) } });
    }
    let body = html! {
        section.card {
            table {
                thead { tr { th { "Product" } th.end.optional { "Price now" } th.end { "Target" } th { "Status" } } }
                tbody {
                    @for watchlist in &page.result {
                        tr.linked[may_change] {
                            td.main {
                                a.row-link href=[may_change.then(|| path(watchlist))] { (watchlist.canonical_product_id) }
                                small.clipped { (watchlist.email.as_deref().unwrap_or("By webhook")) }
                            }
                            td.end.optional { (current_price(watchlist)) }
                            td.end { strong { (watchlist.threshold().unwrap_or(Price::ZERO)) " " (watchlist.currency) } }
                            td { (state(watchlist)) }
                        }
                    }
                }
            }
        }
        (pager(&visit, WATCHLISTS.path, &[], page.next_offset.as_deref()))
    };
    visit.show(screen.actions(create), body)
}

fn target_field(visit: &Visit, hint: &str) -> Markup {
    field(visit, "target_price", "Target price").example("249.99").hint(hint).required().input("text")
}

/// `currency` is the watchlist's, which a typed one must not contradict.
fn read_target(visit: &Visit, currency: &str) -> Result<Price> {
    let read = |amount: Amount| match amount.currency {
        Some(typed) if !typed.allows(currency) => {
            Err(Invalid::request(format!("the product's price is in {currency}, not in {typed}")))
        }
        _ => amount.number.alone(),
    };
    Ok(Amount::parse(visit.form.text("target_price")).and_then(read).map_err(|invalid| invalid.at("target_price"))?)
}

fn as_json(price: Price) -> Box<RawValue> {
    to_raw_value(&price).expect("a price can be written")
}

async fn new_form(visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    let fields = html! {
        (field(&visit, "canonical_product_id", "Product id").hint("As it is in the price data.").required().input("text"))
        (target_field(&visit, "In the product's currency. You are told when a refresh has the price below it."))
        (field(&visit, "email", "E-mail address")
            .hint("Optional. Without one, the alert goes to your endpoints that take watchlist.triggered.")
            .input("email"))
    };
    let form = sheet(&visit, NEW, WATCHLISTS.path, fields, html! { button.button.primary { "Create the watchlist" } });
    visit.show(WATCHLISTS.titled("New watchlist"), form)
}

async fn create(visit: Visit) -> Page {
    match create_from_form(&visit).await {
        Ok(()) => done(WATCHLISTS.path, Done::CREATED),
        Err(error) => new_form(visit.refused(error)?).await,
    }
}

async fn create_from_form(visit: &Visit) -> Result<()> {
    let product = visit.form.text("canonical_product_id");
    let currency = visit.service.product_currencies(&visit.caller, product).await?.remove(0);
    let email = visit.form.owned("email");
    let input = NewWatchlist {
        canonical_product_id: product.to_owned(),
        condition: Condition::TargetPrice,
        target_price: Some(as_json(read_target(visit, &currency)?)),
        percent: None,
        currency: Some(currency),
        label: None,
        language: None,
        channel: if email.is_some() { Channel::Email } else { Channel::Webhook },
        email,
    };
    visit.service.create_watchlist(&visit.caller, &input).await.map(drop)
}

async fn edit_form(mut visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    let watchlist = visit.service.get_watchlist(&visit.caller, &visit.id).await?;
    if visit.form.get("target_price").is_none() {
        visit.form.set("target_price", &amount::unambiguous(watchlist.target_price.unwrap_or(Price::ZERO)));
    }
    let buttons = html! {
        (forms::post(&visit, &path(&watchlist), html! {
            button.button name="enabled" value=(!watchlist.enabled) { @if watchlist.enabled { "Pause" } @else { "Resume" } }
        }))
        (forms::post(&visit, &format!("{}/delete", path(&watchlist)), html! { button.button.risky { "Delete" } }))
    };
    let hint =
        format!("In {}. After an alert, a new target or a price back at the target arms it again.", watchlist.currency);
    let submit = html! { button.button.primary { "Save" } };
    let form = sheet(&visit, &path(&watchlist), WATCHLISTS.path, target_field(&visit, &hint), submit);
    let about = html! { (state(&watchlist)) "Price now: " (current_price(&watchlist)) };
    visit.show(WATCHLISTS.titled(&watchlist.canonical_product_id).about(about).actions(buttons), form)
}

async fn save(visit: Visit) -> Page {
    match save_form(&visit).await {
        Ok(()) => done(WATCHLISTS.path, Done::SAVED),
        Err(error) => edit_form(visit.refused(error)?).await,
    }
}

async fn save_form(visit: &Visit) -> Result<()> {
    let enabled = visit.form.text("enabled").parse().ok();
    let target_price = if enabled.is_none() { Some(as_json(edited_target(visit).await?)) } else { None };
    visit
        .service
        .update_watchlist(&visit.caller, &visit.id, &WatchlistPatch { enabled, target_price, ..Default::default() })
        .await
        .map(drop)
}

async fn edited_target(visit: &Visit) -> Result<Price> {
    let watchlist = visit.service.get_watchlist(&visit.caller, &visit.id).await?;
    // What the form itself filled in keeps its very digits.
    if visit.form.text("target_price") == amount::unambiguous(watchlist.target_price.unwrap_or(Price::ZERO)) {
        return Ok(watchlist.target_price.unwrap_or(Price::ZERO));
    }
    read_target(visit, &watchlist.currency)
}

async fn delete(visit: Visit) -> Page {
    visit.service.delete_watchlist(&visit.caller, &visit.id).await?;
    done(WATCHLISTS.path, Done::DELETED)
}
