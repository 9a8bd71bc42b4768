//! One event's whole story: each delivery with its attempts, or why there was none.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_service::Result;
use watchpost_service::events::{EventStory, EventView, StoryQuery};
use watchpost_service::jobs::{JobStatus, JobView};

use super::{deliveries, unreached};
use crate::console::{WORKSPACES, event_path, mode_of, mode_parameter, search, workspace_path};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::deliveries::is_moving;
use crate::ui::filters::text_filter;
use crate::ui::format::{count, exact};
use crate::ui::json;
use crate::ui::parts::{Tone, badge, card, copyable};
use crate::ui::skips::resend_banner;
use crate::visit::{Visit, if_found};

pub async fn show(mut visit: Visit) -> Page {
    let mut query = StoryQuery { workspace_id: visit.query.owned("workspace") };
    // A mistyped workspace is refused beside the field that it was typed in.
    if let Some(id) = &query.workspace_id
        && let Err(error) = visit.service.get_workspace(&visit.caller, id).await
    {
        visit = visit.refused(error)?;
        query.workspace_id = None;
    }
    // Before the story, which must have the delivery of a job that is done.
    let job = resending(&visit).await?;
    let story = visit.service.get_event(&visit.caller, &visit.id, &query).await?;
    let event = &story.event;
    let workspace_id = query.workspace_id.as_deref().or(event.workspace_id.as_deref());
    let deliveries = deliveries::cards(&visit, &story).await?;
    let body = html! {
        @if let Some(job) = &job { (resend_banner(job)) }
        @if story.deliveries.is_empty() { (unreached::reached_nobody(&visit, &story, workspace_id)) }
        div.columns {
            div.stack {
                (deliveries)
                @if let Some(id) = workspace_id { (unreached::list(&visit, &story, id)) }
                @if story.truncated { p.muted { "It has more deliveries or endpoints than this page shows. The customer's dashboard has them all." } }
            }
            div.stack {
                (card("Details", html! {}, facts(event)))
                @if event.workspace_id.is_none() { (narrowing(&visit, event)) }
                (payload(&visit, &story))
            }
        }
    };
    let is_live = job.is_some_and(|job| job.status == JobStatus::Running)
        || unreached::may_yet_be_routed(&visit, &story)
        || story.deliveries.iter().any(|of| is_moving(&of.delivery, visit.now));
    let about = html! {
        @if event.mode == Mode::Test { (badge(Tone::Warn, "Test mode")) }
        (count(story.deliveries.len() as u64, "delivery", "deliveries")) @if story.truncated { " shown" }
    };
    let mut screen = WORKSPACES.titled(&event.event_type).about(about).live_if(is_live);
    if let Some(id) = workspace_id {
        let workspace = visit.service.get_workspace(&visit.caller, id).await?;
        screen = screen.under(&workspace.name, &workspace_path(id));
    }
    visit.show(screen, body)
}

/// The job of the resend that led to this page.
async fn resending(visit: &Visit) -> Result<Option<JobView>> {
    let (Some(job), Some(workspace_id)) = (visit.query.get("job"), visit.query.get("workspace")) else {
        return Ok(None);
    };
    let customer = visit.service.acting_for(&visit.caller, workspace_id, mode_of(&visit.query)).await?;
    if_found(visit.service.get_job(&customer, job).await)
}

fn payload(visit: &Visit, story: &EventStory) -> Markup {
    if let Some(at) = story.event.payload_erased_at {
        return card("Data", html! {}, html! { p.padded.ruled.muted { "It was erased on " (exact(at)) "." } });
    }
    let erase = html! {
        @if visit.can(Scope::Admin) { a.button.risky href={ (event_path(&story.event.id)) "/erase" } { "Erase" } }
    };
    card("Data", erase, html! { pre.json tabindex="0" { (json::pretty(story.data.get())) } })
}

fn facts(event: &EventView) -> Markup {
    html! {
        dl.facts {
            dt { "Event" } dd { (copyable(&event.id, "Copy the event's id")) }
            dt { "For" }
            dd { @match &event.workspace_id { Some(id) => a href=(workspace_path(id)) { (id) }, None => "Every watch that matches" } }
            dt { "Accepted" } dd { (exact(event.accepted_at)) }
            dt { "Occurred" } dd { (exact(event.timestamp)) }
            @if !event.tags.is_empty() {
                dt { "Tags" }
                dd { span.chips { @for tag in &event.tags { a href=(same_tag(event, tag)) { code.chip { (tag) } } } } }
            }
            @if let Some(key) = &event.dedupe_key { dt { "Dedupe key" } dd { code { (key) } } }
        }
    }
}

fn same_tag(event: &EventView, tag: &str) -> String {
    match &event.workspace_id {
        Some(id) => link(&format!("{}/events", workspace_path(id)), &[("tag", Some(tag)), mode_parameter(event.mode)]),
        None => search::path(tag),
    }
}

fn narrowing(visit: &Visit, event: &EventView) -> Markup {
    let form = html! {
        form.filters action=(event_path(&event.id)) { (text_filter(visit, "workspace", "Workspace's id")) button.button { "Show" } }
    };
    card("What one workspace got", html! {}, form)
}
