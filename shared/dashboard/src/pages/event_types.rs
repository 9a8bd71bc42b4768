//! The catalogue of event types. The console shows the same list and the same cards.

use axum::Router;
use axum::routing::get;
use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{Audience, is_built_in};
use watchpost_service::events::{Catalogue, EventTypeView, TypeSummary};
use watchpost_service::listing::Paging;
use watchpost_service::{Result, Service};

use super::{endpoints, watches};
use crate::failure::Page;
use crate::fields::link;
use crate::site::Site;
use crate::ui::format::{count, date};
use crate::ui::layout::EVENT_TYPES;
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, badge, card, empty, pager_by_name};
use crate::ui::{json, schema_fields};
use crate::visit::Visit;

const ROWS: u64 = 50;

pub fn routes() -> Router<Service> {
    Router::new().route(EVENT_TYPES.path, get(list)).route("/dashboard/event-types/{id}", get(show))
}

pub fn path(site: Site, name: &str) -> String {
    site.path(&format!("event-types/{name}"))
}

/// A search box and a page of types.
pub struct TypeList<'a> {
    pub path: &'a str,
    pub takes: &'a (dyn Fn(&TypeSummary) -> bool + Sync),
    /// What stands at the end of a row.
    pub aside: &'a (dyn Fn(&TypeSummary) -> Markup + Sync),
    pub if_none: &'a str,
}

impl TypeList<'_> {
    pub async fn show(&self, visit: &Visit) -> Result<Markup> {
        let catalogue = visit.service.catalogue(&visit.caller).await?;
        let search = visit.query.get("words");
        let found: Vec<_> = catalogue.search(search.unwrap_or_default()).filter(|it| (self.takes)(it)).collect();
        let page = Catalogue::page(found.iter().copied(), &Paging { limit: Some(ROWS), ..visit.paging() })?;
        Ok(html! {
            form.filters action=(self.path) {
                input type="search" name="words" value=[search] aria-label="Search the event types" placeholder="Search by name or description";
                button.button { "Search" }
                span.muted { (count(found.len() as u64, "type", "types")) }
            }
            section.card {
                @if found.is_empty() {
                    (empty(EVENT_TYPES.icon, "No types", search.map_or(self.if_none, |_| "No type has all those words."), html! {}))
                }
                ul.rows.types {
                    @for summary in &page.result {
                        li {
                            div { a href=(path(visit.site, &summary.name)) { code { (summary.name) } } small { (summary.description) } }
                            ((self.aside)(summary))
                        }
                    }
                }
            }
            (pager_by_name(visit, self.path, &["words"], page.next_offset.as_deref()))
        })
    }
}

pub fn badges(summary: &TypeSummary) -> Markup {
    html! {
        @if summary.is_retired { (badge(Tone::Bad, "Retired")) }
        @else if !summary.has_producer { (badge(Tone::Warn, "Planned")) }
        @if summary.audience == Audience::Feed { (badge(Tone::Info, "For watches")) }
        @if is_built_in(&summary.name) { (badge(Tone::Neutral, "Built in")) }
    }
}

async fn list(visit: Visit) -> Page {
    let list = TypeList { path: EVENT_TYPES.path, takes: &|summary| !summary.is_retired, aside: &badges, if_none: "" };
    visit.show(
        EVENT_TYPES.screen().about("What you can be told of, and what each event holds."),
        list.show(&visit).await?,
    )
}

async fn show(visit: Visit) -> Page {
    let event_type = visit.service.get_event_type(&visit.caller, &visit.id).await?;
    let actions = html! {
        @if event_type.has_producer && event_type.retired_at.is_none() {
            @match event_type.audience {
                Audience::Workspace if visit.can(Scope::WebhooksWrite) => {
                    a.button.primary href=(link(endpoints::NEW, &[("event", Some(&event_type.name))])) { "Add an endpoint" }
                },
                Audience::Feed if visit.can(Scope::WatchesWrite) => a.button.primary href=(watches::NEW) { "Add a watch" },
                _ => {},
            }
        }
    };
    visit.show(EVENT_TYPES.titled(&event_type.name).actions(actions), describe(&event_type))
}

/// The body of a type's page.
pub fn describe(event_type: &EventTypeView) -> Markup {
    let EventTypeView { description, schema, examples, subject_fields, .. } = event_type;
    let carried: Vec<_> = subject_fields.iter().map(ToString::to_string).collect();
    html! {
        @if let Some(at) = event_type.retired_at {
            (banner(Tone::Warn, &format!("Retired on {}", date(at)), "It has no new events. Earlier ones are still delivered.", html! {}))
        } @else if !event_type.has_producer {
            (banner(Tone::Info, "Planned", "Nothing publishes this type yet, so it cannot be chosen.", html! {}))
        }
        div.card.padded.stack {
            @if let Some(description) = description { p.prose { (description) } }
            small {
                @match event_type.audience {
                    Audience::Workspace => "It goes to the endpoints that subscribe to it.",
                    Audience::Feed => "It goes to the watches that it matches, and into the history.",
                }
                @if !carried.is_empty() { " Its subject always has " code { (carried.join(", ")) } "." }
                @if schema.is_none() && examples.is_empty() { " It has no schema and no example." }
                @else { " What follows is the " code { "data" } " of a request's body." }
            }
        }
        @for (number, example) in (1..).zip(examples) {
            @let title = if examples.len() == 1 { "Example".to_owned() } else { format!("Example {number}") };
            (card(&title, html! {}, html! { pre.json tabindex="0" { (json::pretty(example.get())) } }))
        }
        @if let Some(schema) = schema {
            (schema_fields::card(schema))
            (card("JSON Schema", html! {}, html! { pre.json tabindex="0" { (json::pretty(&format!("{schema:#}"))) } }))
        }
    }
}
