//! A workspace's event log, with its filters.

use maud::{Markup, html};
use watchpost_domain::ids::Mode;
use watchpost_service::Result;
use watchpost_service::events::{EventFilter, EventView};
use watchpost_service::listing::Listing;

use super::path_for;
use crate::console::workspaces::{load, subscreen};
use crate::console::{mode_of, workspace_path};
use crate::failure::Page;
use crate::ui::filters::{has_typed_filter, period_filter, text_filter, whole_names_advice};
use crate::ui::format::{exact, relative};
use crate::ui::icons::Icon;
use crate::ui::parts::{Tone, badge, chips, empty, pager};
use crate::ui::typed_time::read_period;
use crate::visit::Visit;

const FILTERS: [&str; 6] = ["mode", "type", "tag", "dedupe_key", "since", "until"];

pub async fn show(mut visit: Visit) -> Page {
    let workspace = load(&visit).await?;
    let page = match search(&visit).await {
        Ok(page) => page,
        Err(error) => {
            visit = visit.refused(error)?;
            Listing { result: Vec::new(), next_offset: None }
        }
    };
    let path = format!("{}/events", workspace_path(&workspace.id));
    let whole_names = whole_names_advice();
    let (title, advice) = match page.next_offset {
        Some(_) => ("No match so far", "There are older events still to search. Choose Older to go on."),
        None if has_typed_filter(&visit) => ("No events match", whole_names.as_str()),
        None => ("No events match", "An event is listed within seconds, and for as long as deliveries are kept."),
    };
    let body = html! {
        form.filters role="search" action=(path) {
            select name="mode" aria-label="Mode" {
                option value="" { "Live" }
                option value="test" selected[mode_of(&visit.query) == Mode::Test] { "Test mode" }
            }
            (text_filter(&visit, "tag", "Tag"))
            (text_filter(&visit, "type", "Event type"))
            (text_filter(&visit, "dedupe_key", "Dedupe key"))
            (period_filter(&visit))
            button.button { "Filter" }
            @if FILTERS.iter().any(|name| visit.query.get(name).is_some()) { a href=(path) { "Clear" } }
        }
        section.card {
            @if page.result.is_empty() { (empty(Icon::LIST, title, advice, html! {})) } @else { (table(&visit, &page.result, Some(&workspace.id))) }
        }
        (pager(&visit, &path, &FILTERS, page.next_offset.as_deref()))
    };
    visit.show(subscreen(&workspace, "Events").about("All that was published for it, delivered or not."), body)
}

async fn search(visit: &Visit) -> Result<Listing<EventView>> {
    let query = &visit.query;
    let (since, until) = read_period(query)?;
    let filter = EventFilter {
        workspace_id: Some(visit.id.clone()),
        event_type: query.owned("type"),
        tag: query.owned("tag"),
        dedupe_key: query.owned("dedupe_key"),
        since,
        until,
        mode: Some(mode_of(query)),
    };
    visit.service.list_events(&visit.caller, &filter, &visit.paging()).await
}

/// Without `within`, the events are of any workspaces, and each row names its own.
pub fn table(visit: &Visit, events: &[EventView], within: Option<&str>) -> Markup {
    let names_workspaces = within.is_none();
    let story = |event: &EventView| path_for(&event.id, within.filter(|_| event.workspace_id.is_none()));
    html! {
        table {
            thead { tr { th { "Event" } @if names_workspaces { th { "Workspace" } } th.optional { "Tags" } th.end { "Accepted" } } }
            tbody {
                @for event in events {
                    tr.linked {
                        td.main {
                            a.row-link href=(story(event)) { (event.event_type) }
                            small.clipped { (event.id) @if event.payload_erased_at.is_some() { " · erased" } }
                            small.clipped.phone-only { (event.tags.join(", ")) }
                        }
                        @if names_workspaces {
                            td {
                                span.name.clipped { (event.workspace_id.as_deref().unwrap_or("The feed")) }
                                @if event.mode == Mode::Test { (badge(Tone::Warn, "Test mode")) }
                            }
                        }
                        td.optional { span.name.clipped { (chips(&event.tags, 2)) } }
                        td.end { (relative(event.accepted_at, visit.now)) small.optional { (exact(event.accepted_at)) } }
                    }
                }
            }
        }
    }
}
