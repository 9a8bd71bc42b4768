//! The catalogue of event types. The console shows the same list and the same cards.

use axum::Router;
use axum::routing::get;
use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{Audience, ENDPOINT_DISABLED, RESERVED_PREFIX, WATCHLIST_TRIGGERED, is_built_in};
use watchpost_service::events::{Catalogue, EventTypeView, TypeSummary};
use watchpost_service::listing::Paging;
use watchpost_service::offering::Offering;
use watchpost_service::{Error, RefusalKind, Result, Service};

use super::overview::may_add_endpoint;
use super::{endpoints, watches};
use crate::brand;
use crate::failure::Page;
use crate::fields::link;
use crate::site::Site;
use crate::ui::format::date;
use crate::ui::layout::EVENT_TYPES;
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, badge, card, empty, pager_by_name};
use crate::ui::{json, schema_fields};
use crate::visit::Visit;
use crate::words::translated;

const ROWS: u64 = 50;

pub fn routes() -> Router<Service> {
    Router::new().route(EVENT_TYPES.path, get(list)).route("/dashboard/event-types/{id}", get(show))
}

pub fn path(site: Site, name: &str) -> String {
    site.path(&format!("event-types/{name}"))
}

/// Whether customers are told of a type. Some built-in ones cannot happen here, and some would give the brand away.
pub fn is_listed(name: &str, offering: Offering) -> bool {
    match name {
        WATCHLIST_TRIGGERED => offering.prices,
        _ => !(name.starts_with(RESERVED_PREFIX) && brand::is_the_operators()),
    }
}

/// The operator's own descriptions stay as they were written.
pub fn described(name: &str, description: &str, offering: Offering) -> String {
    match name {
        // Its own description speaks of watches, but an endpoint with a retry schedule can be disabled too.
        ENDPOINT_DISABLED if !offering.feed => t!("type-picker-endpoint-disabled"),
        _ if is_built_in(name) => translated(description),
        _ => description.to_owned(),
    }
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
        let is_shown = |summary: &TypeSummary| visit.site == Site::Console || is_listed(&summary.name, visit.offering);
        let found = catalogue.search(search.unwrap_or_default());
        let found: Vec<_> = found.filter(|it| is_shown(it) && (self.takes)(it)).collect();
        let page = Catalogue::page(found.iter().copied(), &Paging { limit: Some(ROWS), ..visit.paging() })?;
        Ok(html! {
            form.filters action=(self.path) {
                input type="search" name="words" value=[search] aria-label=(t!("catalogue-search-label"))
                    placeholder=(t!("catalogue-search-example"));
                button.button { (t!("catalogue-search")) }
                span.muted { (t!("catalogue-count", count = found.len())) }
            }
            section.card {
                @if found.is_empty() {
                    @let advice = if search.is_some() { t!("catalogue-no-match") } else { self.if_none.to_owned() };
                    (empty(EVENT_TYPES.icon, t!("catalogue-empty"), advice, html! {}))
                }
                ul.rows.types {
                    @for summary in &page.result {
                        li {
                            div {
                                a href=(path(visit.site, &summary.name)) { code { (summary.name) } }
                                small { (described(&summary.name, &summary.description, visit.offering)) }
                            }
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
        @if summary.is_retired { (badge(Tone::Bad, t!("catalogue-retired"))) }
        @else if !summary.has_producer { (badge(Tone::Warn, t!("catalogue-planned"))) }
        @if summary.audience == Audience::Feed { (badge(Tone::Info, t!("catalogue-for-watches"))) }
        @if is_built_in(&summary.name) { (badge(Tone::Neutral, t!("catalogue-built-in"))) }
    }
}

async fn list(visit: Visit) -> Page {
    let list = TypeList { path: EVENT_TYPES.path, takes: &|summary| !summary.is_retired, aside: &badges, if_none: "" };
    visit.show(EVENT_TYPES.screen().about(t!("catalogue-about")), list.show(&visit).await?)
}

async fn show(visit: Visit) -> Page {
    let event_type = visit.service.get_event_type(&visit.caller, &visit.id).await?;
    if !is_listed(&event_type.name, visit.offering) {
        return Err(Error::refused(RefusalKind::NotFound, "not_found", t!("catalogue-unknown")).into());
    }
    let actions = html! {
        @if event_type.has_producer && event_type.retired_at.is_none() {
            @match event_type.audience {
                Audience::Workspace if may_add_endpoint(&visit) => {
                    a.button.primary href=(link(endpoints::NEW, &[("event", Some(&event_type.name))])) {
                        (t!("catalogue-add-endpoint"))
                    }
                },
                Audience::Feed if visit.can(Scope::WatchesWrite) => {
                    a.button.primary href=(watches::NEW) { (t!("catalogue-add-watch")) }
                },
                _ => {},
            }
        }
    };
    visit.show(EVENT_TYPES.titled(&event_type.name).actions(actions), describe(&visit, &event_type))
}

/// The body of a type's page.
pub fn describe(visit: &Visit, event_type: &EventTypeView) -> Markup {
    let EventTypeView { description, schema, examples, subject_fields, .. } = event_type;
    let carried: Vec<_> = subject_fields.iter().map(ToString::to_string).collect();
    html! {
        @if let Some(at) = event_type.retired_at {
            (banner(Tone::Warn, t!("catalogue-retired-on", date = date(at)), t!("catalogue-retired-about"), html! {}))
        } @else if !event_type.has_producer {
            (banner(Tone::Info, t!("catalogue-planned"), t!("catalogue-planned-about"), html! {}))
        }
        div.card.padded.stack {
            @if let Some(description) = description {
                p.prose { (described(&event_type.name, description, visit.offering)) }
            }
            small {
                @match event_type.audience {
                    Audience::Workspace => (t!("catalogue-to-endpoints")),
                    Audience::Feed => (t!("catalogue-to-watches")),
                }
                @if !carried.is_empty() {
                    " " (t_html!("catalogue-subject", fields = html! { code { (carried.join(", ")) } }))
                }
                @if schema.is_none() && examples.is_empty() { " " (t!("catalogue-undescribed")) }
                @else { " " (t_html!("catalogue-what-follows", field = html! { code { "data" } })) }
            }
        }
        @for (number, example) in (1_u32..).zip(examples) {
            @let title = if examples.len() == 1 {
                t!("catalogue-example")
            } else {
                t!("catalogue-nth-example", number = number)
            };
            (card(&title, html! {}, html! { pre.json tabindex="0" { (json::pretty(example.get())) } }))
        }
        @if let Some(schema) = schema {
            (schema_fields::card(schema))
            @let whole = html! { pre.json tabindex="0" { (json::pretty(&format!("{schema:#}"))) } };
            (card(t!("catalogue-schema"), html! {}, whole))
        }
    }
}
