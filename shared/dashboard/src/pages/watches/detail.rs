//! One watch: its map, its matches, its items and its webhook.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_NAME_CHARACTERS;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::watches::WatchView;

use super::{adding, features, has_places, items, load, matches, name, subpath, warnings};
use crate::failure::Page;
use crate::pages::{deliveries, endpoints, history, standing};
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
    let undrawn = on_land.saturating_sub(shapes.len());
    let has_places = has_places(visit.offering);
    let events = if has_places { features::of_matches(&matches, &watch) } else { Vec::new() };
    let may_draw = may_change && visit.offering.areas;
    let mut map = Map::load(&visit, shapes, events).await?;
    if may_draw {
        map = map.drawing_into("polygon");
    }
    let body = html! {
        (adding::summary(&visit))
        (standing::suspension(&visit, &usage))
        @for warning in warnings::here(&visit, &watch).into_iter().chain(warnings::late_data(&late)) { (warning) }
        (recovery)
        div.columns.watch {
            @if !map.is_empty() || has_places && on_land > 0 {
                section.card {
                    (map.figure())
                    @if may_draw { (drawn_area(&visit, &watch)) }
                    @if undrawn > 0 { footer { small { (t!("watch-undrawn", count = undrawn)) } } }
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
        (silence_caveat(&visit))
    };
    let about = html! { (status_badge(watch.status)) (copyable(&watch.id, t!("watch-copy-id"))) };
    let buttons = html! { @if may_change { (buttons(&visit, &watch)) } };
    visit.show(WATCHES.titled(name(&watch)).about(about).actions(buttons), body)
}

fn buttons(visit: &Visit, watch: &WatchView) -> Markup {
    html! {
        a.button href=(subpath(watch, "rename")) { (t!("watch-rename")) }
        (post(visit, &subpath(watch, "change"), html! {
            button.button name="enabled" value=(!watch.enabled) {
                @if watch.enabled { (Icon::PAUSE) (t!("watch-pause")) } @else { (t!("watch-resume")) }
            }
        }))
        a.button.risky href=(subpath(watch, "delete")) { (t!("watch-delete")) }
    }
}

/// The map's script shows it once an area has been drawn.
fn drawn_area(visit: &Visit, watch: &WatchView) -> Markup {
    html! {
        form.drawn method="post" action=(subpath(watch, "add")) data-when-drawn hidden {
            (visit.tokens())
            input #polygon type="hidden" name="polygon";
            input name="label" placeholder=(t!("watch-area-label")) aria-label=(t!("watch-label"))
                maxlength=(MAX_NAME_CHARACTERS) autocomplete="off";
            button.button.primary { (t!("watch-add-area")) }
        }
    }
}

fn webhook_card(webhook: &EndpointView) -> Markup {
    card(
        t!("watch-webhook"),
        html! { a href=(deliveries::of_endpoint(&webhook.id)) { (t!("watch-view-deliveries")) } },
        html! { ul.rows { li.linked { (endpoints::summary(webhook)) (endpoints::health(webhook)) } } },
    )
}
