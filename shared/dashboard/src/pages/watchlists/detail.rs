//! One watchlist: its best offer, its price history and its settings.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_service::prices::{PricePoint, WatchlistView};

use super::status::Status;
use super::{edit, money, recipient, rule, seller, title};
use crate::failure::Page;
use crate::ui::format::{exact, relative};
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::banner;
use crate::ui::parts::{badge, card, copyable, empty};
use crate::ui::price_chart::price_chart;
use crate::visit::Visit;

pub async fn show(mut visit: Visit) -> Page {
    let (watchlist, history) = futures::try_join!(
        visit.service.get_watchlist(&visit.caller, &visit.id),
        visit.service.price_history(&visit.caller, &visit.id),
    )?;
    edit::fill_in(&mut visit, &watchlist);
    let may_change = visit.can(Scope::WatchlistsWrite);
    let status = Status::of(&watchlist);
    let body = html! {
        @if let Some(reason) = status.reason { (banner(status.tone, status.label, reason, html! {})) }
        div.columns.watch {
            (card("Price history", html! {}, history_figure(&visit, &watchlist, &history)))
            div.stack {
                (card("Best offer", html! {}, best_offer(&watchlist)))
                (card("Alert", html! {}, alert(&visit, &watchlist)))
            }
            @if may_change { (edit::form(&visit, &watchlist)) }
        }
    };
    let about = html! { (badge(status.tone, status.label)) (copyable(&watchlist.id, "Copy the watchlist's id")) };
    let buttons = html! { @if may_change { (edit::buttons(&visit, &watchlist)) } };
    visit.show(WATCHLISTS.titled(title(&watchlist)).about(about).actions(buttons), body)
}

fn history_figure(visit: &Visit, watchlist: &WatchlistView, history: &[PricePoint]) -> Markup {
    let Some(chart) = price_chart(history, watchlist.threshold(), &watchlist.currency, visit.now) else {
        return empty(WATCHLISTS.icon, "No prices yet", "The chart begins with the product's first offer.", html! {});
    };
    html! {
        (chart)
        details.price-changes {
            summary { "Show as a table" }
            table {
                thead { tr { th { "From" } th.end { "Best offer" } } }
                tbody {
                    @for PricePoint { at, price } in history.iter().rev() {
                        tr { td { (exact(*at)) } td.end { (price.map_or("No offer".to_owned(), |price| money(price, watchlist))) } }
                    }
                }
            }
        }
    }
}

fn best_offer(watchlist: &WatchlistView) -> Markup {
    html! {
        dl.facts {
            dt { "Price" }
            dd {
                @match watchlist.current_price {
                    Some(price) => strong { (money(price, watchlist)) },
                    None => { "No offer in " (watchlist.currency) },
                }
                @if let Some(offer) = &watchlist.offer {
                    @if let Some(shipping) = offer.shipping {
                        small { (offer.price.with_cents()) " and " (shipping.with_cents()) " for shipping" }
                    }
                }
            }
            @if let Some(seller) = watchlist.offer.as_ref().map(seller).filter(|seller| !seller.0.is_empty()) {
                dt { "Seller" } dd { (seller) }
            }
            @if let Some(name) = &watchlist.name { dt { "Product" } dd { (name) } }
            dt { "Product id" } dd { code { (watchlist.canonical_product_id) } }
        }
    }
}

fn alert(visit: &Visit, watchlist: &WatchlistView) -> Markup {
    html! {
        dl.facts {
            dt { "Rule" }
            dd {
                (rule(watchlist))
                @if let (Some(reference), Some(threshold)) = (watchlist.reference_price, watchlist.threshold()) {
                    small { "From " (reference) " to " (money(threshold, watchlist)) " or less" }
                }
            }
            dt { "Sent" } dd { @if watchlist.email.is_some() { "To " } (recipient(watchlist)) }
            dt { "Created" } dd { (relative(watchlist.created_at, visit.now)) }
        }
    }
}
