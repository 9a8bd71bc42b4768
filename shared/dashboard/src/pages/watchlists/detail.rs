//! One watchlist: its best offer, its price history and its settings.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_service::prices::{PricePoint, WatchlistView};

use super::status::Status;
use super::{edit, money, rule, seller, title};
use crate::failure::Page;
use crate::ui::format::{exact, relative};
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::banner;
use crate::ui::parts::{badge, card, copyable, empty};
use crate::ui::price_chart::{amount, price_chart};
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
        @if let Some(reason) = &status.reason { (banner(status.tone, &status.label, reason, html! {})) }
        div.columns.watch {
            (card(t!("watchlists-history"), html! {}, history_figure(&visit, &watchlist, &history)))
            div.stack {
                (card(t!("watchlists-best-offer"), html! {}, best_offer(&watchlist)))
                (card(t!("watchlists-alert"), html! {}, alert(&visit, &watchlist)))
            }
            @if may_change { (edit::form(&visit, &watchlist)) }
        }
    };
    let about = html! { (badge(status.tone, status.label)) (copyable(&watchlist.id, t!("watchlists-copy-id"))) };
    let buttons = html! { @if may_change { (edit::buttons(&visit, &watchlist)) } };
    visit.show(WATCHLISTS.titled(title(&watchlist)).about(about).actions(buttons), body)
}

fn history_figure(visit: &Visit, watchlist: &WatchlistView, history: &[PricePoint]) -> Markup {
    let Some(chart) = price_chart(history, watchlist.threshold(), &watchlist.currency, visit.now) else {
        return empty(WATCHLISTS.icon, t!("watchlists-no-prices"), t!("watchlists-no-prices-advice"), html! {});
    };
    html! {
        (chart)
        details.price-changes {
            summary { (t!("watchlists-as-table")) }
            table {
                thead { tr { th { (t!("from")) } th.end { (t!("watchlists-best-offer")) } } }
                tbody {
                    @for PricePoint { at, price } in history.iter().rev() {
                        tr {
                            td { (exact(*at)) }
                            td.end { (price.map_or(t!("watchlists-no-offer"), |price| money(price, watchlist))) }
                        }
                    }
                }
            }
        }
    }
}

fn best_offer(watchlist: &WatchlistView) -> Markup {
    html! {
        dl.facts {
            dt { (t!("watchlists-price")) }
            dd {
                @match watchlist.current_price {
                    Some(price) => strong { (money(price, watchlist)) },
                    None => (t!("watchlists-no-offer-in", currency = &watchlist.currency)),
                }
                @if let Some(offer) = &watchlist.offer {
                    @if let Some(shipping) = offer.shipping {
                        small {
                            (t!("watchlists-with-shipping", price = amount(offer.price), shipping = amount(shipping)))
                        }
                    }
                }
            }
            @if let Some(seller) = watchlist.offer.as_ref().map(seller).filter(|seller| !seller.0.is_empty()) {
                dt { (t!("watchlists-seller")) } dd { (seller) }
            }
            @if let Some(name) = &watchlist.name { dt { (t!("watchlists-product")) } dd { (name) } }
            dt { (t!("watchlists-product-id")) } dd { code { (watchlist.canonical_product_id) } }
        }
    }
}

fn alert(visit: &Visit, watchlist: &WatchlistView) -> Markup {
    html! {
        dl.facts {
            dt { (t!("watchlists-rule")) }
            dd {
                (rule(watchlist))
                @if let (Some(reference), Some(threshold)) = (watchlist.reference_price, watchlist.threshold()) {
                    @let price = money(threshold, watchlist);
                    small { (t!("watchlists-drop-range", reference = amount(reference), price = price)) }
                }
            }
            dt { (t!("watchlists-sent")) }
            dd {
                @match &watchlist.email {
                    Some(address) => (t!("watchlists-sent-to", address = address)),
                    None => (t!("watchlists-by-webhook")),
                }
            }
            dt { (t!("watchlists-created")) } dd { (relative(watchlist.created_at, visit.now)) }
        }
    }
}
