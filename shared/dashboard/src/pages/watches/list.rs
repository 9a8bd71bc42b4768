//! The list of watches.

use maud::html;
use watchpost_domain::access::Scope;

use super::{NEW, has_places, kinds, name, path};
use crate::failure::Page;
use crate::pages::endpoints;
use crate::ui::format::relative;
use crate::ui::icons::Icon;
use crate::ui::layout::WATCHES;
use crate::ui::parts::{Tone, badge, empty, new_button, pager};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let page = visit.service.list_watches_without_polygons(&visit.caller, &visit.paging()).await?;
    let may_create = visit.offering.feed && visit.can(Scope::WatchesWrite);
    let create = html! { @if may_create { (new_button(t!("watch-new"), NEW)) } };
    let about = if has_places(visit.offering) { t!("watches-about-places") } else { t!("watches-about-keys") };
    let screen = WATCHES.screen().about(about);
    if page.result.is_empty() {
        let advice = t!("watches-none-advice", kinds = kinds(visit.offering));
        let nothing = empty(WATCHES.icon, t!("watches-none"), advice, create);
        return visit.show(screen, html! { section.card { (nothing) } });
    }
    let body = html! {
        section.card {
            table {
                thead {
                    tr {
                        th { (t!("watches-watch")) } th { (t!("watches-status")) }
                        th.end.optional { (t!("watches-created")) }
                    }
                }
                tbody {
                    @for watch in &page.result {
                        tr.linked {
                            td.main {
                                div.with-thumbnail {
                                    span.thumbnail { @if watch.items.iter().all(|item| item.key.is_some()) { (Icon::LIST) } @else { (Icon::AREA) } }
                                    div {
                                        a.row-link href=(path(&watch.id)) { (name(watch)) }
                                        small.clipped {
                                            (t!("watch-item-count", count = watch.items.len()))
                                            @if let Some(webhook) = &watch.webhook { " · " (webhook.url) }
                                        }
                                    }
                                }
                            }
                            td {
                                @match &watch.webhook {
                                    Some(webhook) => (endpoints::health(webhook)),
                                    None => (badge(Tone::Warn, t!("watches-no-webhook"))),
                                }
                                @if let silent @ 1.. = watch.items.iter().filter(|item| item.problem.is_some()).count() {
                                    small.fault { (t!("watches-silent-items", count = silent)) }
                                }
                            }
                            td.end.optional { (relative(watch.created_at, visit.now)) }
                        }
                    }
                }
            }
        }
        (pager(&visit, WATCHES.path, &[], page.next_offset.as_deref()))
    };
    visit.show(screen.actions(create), body)
}
