//! The list of watches.

use maud::html;
use watchpost_domain::access::Scope;

use super::{NEW, name, path};
use crate::failure::Page;
use crate::pages::endpoints;
use crate::ui::format::{count, relative};
use crate::ui::icons::Icon;
use crate::ui::layout::WATCHES;
use crate::ui::parts::{Tone, badge, empty, new_button, pager};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let page = visit.service.list_watches_without_polygons(&visit.caller, &visit.paging()).await?;
    let create = html! { @if visit.can(Scope::WatchesWrite) { (new_button("New watch", NEW)) } };
    let screen = WATCHES.screen().about("Be told when something changes in the places that you follow.");
    if page.result.is_empty() {
        let advice = "Import your parcels or draw an area, and get a webhook when an event concerns them.";
        return visit.show(screen, html! { section.card { (empty(WATCHES.icon, "No watches yet", advice, create)) } });
    }
    let body = html! {
        section.card {
            table {
                thead { tr { th { "Watch" } th { "Status" } th.end.optional { "Created" } } }
                tbody {
                    @for watch in &page.result {
                        tr.linked {
                            td.main {
                                div.with-thumbnail {
                                    span.thumbnail { @if watch.items.iter().all(|item| item.key.is_some()) { (Icon::LIST) } @else { (Icon::AREA) } }
                                    div {
                                        a.row-link href=(path(&watch.id)) { (name(watch)) }
                                        small.clipped {
                                            (count(watch.items.len() as u64, "item", "items"))
                                            @if let Some(webhook) = &watch.webhook { " · " (webhook.url) }
                                        }
                                    }
                                }
                            }
                            td {
                                @match &watch.webhook {
                                    Some(webhook) => (endpoints::health(webhook)),
                                    None => (badge(Tone::Warn, "No webhook")),
                                }
                                @if let silent @ 1.. = watch.items.iter().filter(|item| item.problem.is_some()).count() {
                                    small.fault { (count(silent as u64, "item", "items")) " cannot fire" }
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
