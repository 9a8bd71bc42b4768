//! The list of watchlists, and its search.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_service::prices::{WatchlistFilter, WatchlistView};

use super::status::Status;
use super::{IMPORT, NEW, money, path, recipient, rule, seller, title};
use crate::failure::Page;
use crate::ui::layout::WATCHLISTS;
use crate::ui::parts::{badge, empty, new_button, pager};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let filter = WatchlistFilter { canonical_product_id: None, q: visit.query.owned("q") };
    let page = visit.service.list_watchlists(&visit.caller, &filter, &visit.paging()).await?;
    let actions = html! {
        @if visit.can(Scope::WatchlistsWrite) {
            a.button href=(IMPORT) { (t!("watchlists-import")) }
            (new_button(t!("watchlists-new"), NEW))
        }
    };
    let screen = WATCHLISTS.screen().about(t!("watchlists-about"));
    let is_later = visit.query.get("offset").is_some();
    if page.result.is_empty() && filter.q.is_none() && !is_later {
        let advice = t!("watchlists-empty-advice");
        let invitation = empty(WATCHLISTS.icon, t!("watchlists-empty"), advice, html! { div.actions { (actions) } });
        return visit.show(screen, html! { section.card { (invitation) } });
    }
    let body = html! {
        form.filters role="search" action=(WATCHLISTS.path) {
            input type="search" name="q" value=[&filter.q] placeholder=(t!("watchlists-search-example"))
                aria-label=(t!("watchlists-search-label")) spellcheck="false" autocapitalize="off";
            button.button { (t!("watchlists-search")) }
            @if filter.q.is_some() { a href=(WATCHLISTS.path) { (t!("watchlists-show-all")) } }
        }
        section.card {
            @if !page.result.is_empty() {
                table.watchlists {
                    thead {
                        tr {
                            th { (t!("watchlists-product")) } th { (t!("watchlists-rule")) }
                            th.end { (t!("watchlists-best-offer")) } th { (t!("watchlists-status")) }
                        }
                    }
                    tbody { @for watchlist in &page.result { (row(watchlist)) } }
                }
            } @else if page.next_offset.is_some() {
                (empty(WATCHLISTS.icon, t!("watchlists-no-match-yet"), t!("watchlists-no-match-yet-advice"), html! {}))
            } @else if is_later {
                (empty(WATCHLISTS.icon, t!("watchlists-nothing-older"), t!("watchlists-end"), html! {}))
            } @else {
                (empty(WATCHLISTS.icon, t!("watchlists-no-match"), t!("watchlists-no-match-advice"), html! {}))
            }
        }
        (pager(&visit, WATCHLISTS.path, &["q"], page.next_offset.as_deref()))
    };
    visit.show(screen.actions(actions), body)
}

fn row(watchlist: &WatchlistView) -> Markup {
    let status = Status::of(watchlist);
    let product = &watchlist.canonical_product_id;
    html! {
        tr.linked {
            td.main {
                a.row-link href=(path(&watchlist.id)) { (title(watchlist)) }
                small.clipped {
                    @if let (Some(_), Some(name)) = (&watchlist.label, &watchlist.name) { (name) " · " }
                    @if title(watchlist) != product { (product) }
                }
            }
            td { (rule(watchlist)) small.name { (recipient(watchlist)) } }
            td.end {
                @match watchlist.current_price {
                    Some(price) => strong { (money(price, watchlist)) },
                    None => (t!("watchlists-no-offer")),
                }
                @if let Some(offer) = &watchlist.offer { small.name { (seller(offer)) } }
            }
            td.wrapped { (badge(status.tone, status.label)) small { (status.reason.unwrap_or_default()) } }
        }
    }
}
