//! One watch: its map, its matches, its items and its webhook.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_NAME_CHARACTERS;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::watches::WatchView;

use super::{adding, features, items, load, matches, name, subpath, warnings};
use crate::failure::Page;
use crate::pages::{deliveries, endpoints, history, standing};
use crate::ui::format::count;
use crate::ui::forms::post;
use crate::ui::icons::Icon;
use crate::ui::layout::WATCHES;
use crate::ui::map::Map;
use crate::ui::parts::{card, copyable, silence_caveat, status_badge};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let watch = load(&visit).await?;
    let (usage, matches, shapes) = futures::try_join!(
        visit.service.usage(&visit.caller, None),
        matches::recent(&visit, &watch),
        features::of_items(&visit, &watch),
    )?;
    let late = warnings::late_for(&watch, &visit.service.late_types(&visit.caller).await?);
    let recovery = match &watch.webhook {
        Some(webhook) => endpoints::offer_recovery(&visit, webhook).await?,
        None => html! {},
    };
    let may_change = visit.can(Scope::WatchesWrite);
    let on_land = watch.items.iter().filter(|item| item.key.is_none()).count();
    let undrawn = on_land.saturating_sub(shapes.len()) as u64;
    let mut map = Map::load(&visit, shapes, features::of_matches(&matches, &watch)).await?;
    if may_change {
        map = map.drawing_into("polygon");
    }
    let body = html! {
        (adding::summary(&visit.query))
        (standing::suspension(&visit, &usage))
        @for warning in warnings::here(&visit, &watch).into_iter().chain(warnings::late_data(&late)) { (warning) }
        (recovery)
        div.columns.watch {
            @if on_land > 0 || map.has_events() {
                section.card {
                    (map.figure())
                    @if may_change { (drawn_area(&visit, &watch)) }
                    @if undrawn > 0 {
                        footer { small { "Not on the map, for lack of an outline: " (count(undrawn, "item", "items")) "." } }
                    }
                }
            }
            div.stack {
                (matches::list(&visit, &watch, &matches, &map))
                @if let Some(webhook) = &watch.webhook { (webhook_card(webhook)) }
                (history::look_back(&visit, &watch))
                (endpoints::ask_why(&watch.id.webhook()))
            }
            (items::list(&visit, &watch, &map))
        }
        (silence_caveat())
    };
    let about = html! { (status_badge(watch.status)) (copyable(&watch.id, "Copy the watch's id")) };
    let buttons = html! { @if may_change { (buttons(&visit, &watch)) } };
    visit.show(WATCHES.titled(&name(&watch)).about(about).actions(buttons), body)
}

fn buttons(visit: &Visit, watch: &WatchView) -> Markup {
    html! {
        a.button href=(subpath(watch, "rename")) { "Rename" }
        (post(visit, &subpath(watch, "change"), html! {
            button.button name="enabled" value=(!watch.enabled) {
                @if watch.enabled { (Icon::PAUSE) "Pause" } @else { "Resume" }
            }
        }))
        a.button.risky href=(subpath(watch, "delete")) { "Delete" }
    }
}

/// The map's script shows it once an area has been drawn.
fn drawn_area(visit: &Visit, watch: &WatchView) -> Markup {
    html! {
        form.drawn method="post" action=(subpath(watch, "add")) data-when-drawn hidden {
            (visit.tokens())
            input #polygon type="hidden" name="polygon";
            input name="label" placeholder="A label for this area" aria-label="Label" maxlength=(MAX_NAME_CHARACTERS) autocomplete="off";
            button.button.primary { "Add the area" }
        }
    }
}

fn webhook_card(webhook: &EndpointView) -> Markup {
    card(
        "Webhook",
        html! { a href=(deliveries::of_endpoint(&webhook.id)) { "View its deliveries" } },
        html! { ul.rows { li.linked { (endpoints::summary(webhook)) (endpoints::health(webhook)) } } },
    )
}
