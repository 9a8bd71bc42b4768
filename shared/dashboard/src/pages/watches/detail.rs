//! One watch: its outline, its items and its webhook.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_service::watches::WatchView;

use super::{describe, load, name, subpath};
use crate::failure::Page;
use crate::pages::{deliveries, endpoints};
use crate::ui::forms::post;
use crate::ui::icons::Icon;
use crate::ui::layout::WATCHES;
use crate::ui::notice::banner;
use crate::ui::outline::Outline;
use crate::ui::parts::{Tone, card, chips, copyable, status_badge};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let watch = load(&visit).await?;
    let may_change = visit.can(Scope::WatchesWrite);
    let buttons = html! {
        @if may_change {
            (post(&visit, &subpath(&watch, "change"), html! {
                button.button name="enabled" value=(!watch.enabled) {
                    @if watch.enabled { (Icon::PAUSE) "Pause" } @else { "Resume" }
                }
            }))
            a.button.risky href=(subpath(&watch, "delete")) { "Delete" }
        }
    };
    let add = html! { @if may_change { a href=(subpath(&watch, "add")) { "Add items" } } };
    let body = html! {
        (webhook(&watch, may_change))
        @if let Some(outline) = Outline::of_items(&watch.items) { section.card { (outline.figure()) } }
        (card("Items", add, items(&visit, &watch, may_change && watch.items.len() > 1)))
    };
    let about = html! { (status_badge(watch.status)) (copyable(&watch.id, "watch's id")) };
    visit.show(WATCHES.titled(&name(&watch)).about(about).actions(buttons), body)
}

fn webhook(watch: &WatchView, may_change: bool) -> Markup {
    let Some(webhook) = &watch.webhook else {
        let add = html! { @if may_change { a.button.primary href=(subpath(watch, "webhook")) { "Add a webhook" } } };
        return banner(Tone::Warn, "This watch has no webhook", "Nothing is sent until you give it a URL.", add);
    };
    card(
        "Webhook",
        html! { a href=(deliveries::of_endpoint(&webhook.id)) { "View its deliveries" } },
        html! { ul.rows { li.linked { (endpoints::summary(webhook)) (endpoints::health(webhook)) } } },
    )
}

fn items(visit: &Visit, watch: &WatchView, removable: bool) -> Markup {
    let table = html! {
        table {
            thead { tr { @if removable { th { span.unseen { "Remove" } } } th { "Item" } th { "Events" } } }
            tbody {
                @for item in &watch.items {
                    @let (kind, what) = describe(item);
                    tr {
                        @if removable {
                            td { input type="checkbox" name="remove" value=(item.id) aria-label={ "Remove " (what) }; }
                        }
                        td.main { strong { (what) } small { (kind) } }
                        td { @match &item.types { Some(types) => (chips(types, 3)), None => span.muted { "All types" } } }
                    }
                }
            }
        }
        @if removable { footer { button.button.risky { "Remove the ticked items" } } }
    };
    if removable { post(visit, &subpath(watch, "change"), table) } else { table }
}
