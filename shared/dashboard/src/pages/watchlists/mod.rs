//! Price watchlists: a product, a rule for its best offer, and whom to tell.

mod create;
mod detail;
mod edit;
mod import;
mod inputs;
mod list;
mod status;

use std::fmt::Display;

use axum::Router;
use axum::routing::get;
use maud::{Markup, html};
use watchpost_domain::offer::web_link;
use watchpost_domain::price::Price;
use watchpost_service::Service;
use watchpost_service::prices::{OfferView, WatchlistView};

use crate::ui::format::decimal;
use crate::ui::layout::WATCHLISTS;
use crate::ui::price_chart;

const NEW: &str = "/dashboard/watchlists/new";
const IMPORT: &str = "/dashboard/watchlists/import";

pub fn routes() -> Router<Service> {
    Router::new()
        .route(WATCHLISTS.path, get(list::show))
        .route(NEW, get(create::form).post(create::submit))
        .route(IMPORT, get(import::form).post(import::submit))
        .route("/dashboard/watchlists/{id}", get(detail::show).post(edit::save))
        .route("/dashboard/watchlists/{id}/delete", get(edit::confirm_deletion).post(edit::delete))
}

fn path(id: impl Display) -> String {
    format!("{}/{id}", WATCHLISTS.path)
}

fn title(watchlist: &WatchlistView) -> &str {
    watchlist.label.as_ref().or(watchlist.name.as_ref()).unwrap_or(&watchlist.canonical_product_id)
}

fn money(price: Price, watchlist: &WatchlistView) -> String {
    price_chart::money(price, &watchlist.currency)
}

fn rule(watchlist: &WatchlistView) -> String {
    match (watchlist.target_price, watchlist.percent) {
        (Some(target), _) => t!("watchlists-rule-below", price = money(target, watchlist)),
        (None, Some(percent)) => t!("watchlists-rule-drop", percent = decimal(percent)),
        (None, None) => t!("watchlists-rule-stock"),
    }
}

fn recipient(watchlist: &WatchlistView) -> String {
    watchlist.email.clone().unwrap_or_else(|| t!("watchlists-by-webhook"))
}

/// A link to the offer if its feed gives one that a browser may safely follow.
fn seller(offer: &OfferView) -> Markup {
    let name = offer.seller.as_deref();
    html! {
        @match offer.url.as_deref().and_then(web_link) {
            Some(url) => a.offer href=(url) target="_blank" rel="noopener noreferrer nofollow" {
                @if let Some(name) = name { (name) } @else { (t!("watchlists-see-offer")) }
            },
            None => (name.unwrap_or_default()),
        }
    }
}
