//! One event's whole story: each delivery with its attempts, or why there was none.

use futures::future::try_join_all;
use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EndpointId, Mode};
use watchpost_domain::time::MINUTE;
use watchpost_service::Result;
use watchpost_service::deliveries::ReplyView;
use watchpost_service::endpoints::{EndpointView, Reason};
use watchpost_service::events::{EventDelivery, EventStory, EventView, StoryQuery, Unreached};
use watchpost_service::jobs::{JobStatus, JobView};

use super::actions::resend_button;
use super::path_for;
use crate::console::{WORKSPACES, endpoint_path, event_path, mode_of, mode_parameter, search, workspace_path};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::deliveries::timeline::timeline;
use crate::pages::deliveries::{hold, is_moving, outcome, problem};
use crate::pages::endpoints::{self, absence_title};
use crate::ui::filters::text_filter;
use crate::ui::format::{count, exact};
use crate::ui::json;
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, badge, card, copyable, delivery_badge, delivery_status};
use crate::ui::skips::resend_banner;
use crate::visit::{Visit, if_found};

/// The others get a row each.
const TOLD_IN_FULL: usize = 10;

/// A delivery with what is needed to explain it.
struct Told<'a> {
    of: &'a EventDelivery,
    /// `None` if it has been deleted.
    endpoint: Option<EndpointView>,
    replies: Vec<ReplyView>,
}

pub async fn show(visit: Visit) -> Page {
    let query = StoryQuery { workspace_id: visit.query.owned("workspace") };
    // Before the story, which must have the delivery of a job that is done.
    let job = resending(&visit).await?;
    let story = visit.service.get_event(&visit.caller, &visit.id, &query).await?;
    let event = &story.event;
    let workspace_id = query.workspace_id.as_deref().or(event.workspace_id.as_deref());
    // What went wrong is what the reader has come for.
    let mut deliveries: Vec<_> = story.deliveries.iter().collect();
    if deliveries.len() > TOLD_IN_FULL {
        deliveries.sort_by_key(|of| problem(&of.delivery).is_none());
    }
    let (in_full, in_brief) = deliveries.split_at(deliveries.len().min(TOLD_IN_FULL));
    let told = try_join_all(in_full.iter().map(|of| tell(&visit, event.mode, of))).await?;
    let body = html! {
        @if let Some(job) = &job { (resend_banner(job)) }
        @if story.deliveries.is_empty() { (reached_nobody(&visit, &story, workspace_id)) }
        div.columns {
            div.stack {
                @for told in &told { (delivery_card(&visit, event, told)) }
                @if !in_brief.is_empty() { (card("More deliveries", html! {}, brief_table(&visit, event, in_brief))) }
                @if let Some(id) = workspace_id.filter(|_| !story.unreached.is_empty()) {
                    (card("Not sent to", html! {}, html! { ul.rows { @for each in &story.unreached { (unreached(&visit, event, id, each)) } } }))
                }
                @if story.truncated { p.muted { "It has more deliveries or endpoints than this page shows. The customer's dashboard has them all." } }
                (payload(&visit, &story))
            }
            div.stack {
                (card("Details", html! {}, facts(event)))
                @if event.workspace_id.is_none() { (narrowing(&visit, event)) }
            }
        }
    };
    let is_live = job.is_some_and(|job| job.status == JobStatus::Running)
        || story.deliveries.iter().any(|of| is_moving(&of.delivery, visit.now));
    let about = html! {
        @if event.mode == Mode::Test { (badge(Tone::Warn, "Test mode")) }
        (count(story.deliveries.len() as u64, "delivery", "deliveries")) @if story.truncated { " shown" }
    };
    let mut screen = WORKSPACES.titled(&event.event_type).about(about).live_if(is_live);
    if let Some(id) = workspace_id {
        screen = screen.under(id, &workspace_path(id));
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

async fn tell<'a>(visit: &Visit, mode: Mode, of: &'a EventDelivery) -> Result<Told<'a>> {
    let service = &visit.service;
    let customer = service.acting_for(&visit.caller, &of.workspace_id, mode).await?;
    let endpoint = if_found(service.get_endpoint(&customer, of.delivery.subscription_id.as_str()).await)?;
    let replies = if_found(service.list_replies(&customer, of.delivery.id.as_str()).await)?.unwrap_or_default();
    Ok(Told { of, endpoint, replies })
}

fn reached_nobody(visit: &Visit, story: &EventStory, workspace_id: Option<&str>) -> Markup {
    let is_of_the_feed = story.event.workspace_id.is_none();
    let detail = match (story.unreached.is_empty(), workspace_id) {
        (false, _) => "The reason for each endpoint is below.",
        (true, None) => "No watch with a webhook matched it. Name a workspace to see why its watches did not.",
        (true, Some(_)) if is_of_the_feed => "The workspace has no watches.",
        (true, Some(_)) => "The workspace has no endpoints in this mode. Once it has one, the event can be sent to it.",
    };
    let is_new = visit.now < story.event.accepted_at + MINUTE;
    banner(Tone::Warn, if is_new { "It has no delivery so far" } else { "It has no delivery" }, detail, html! {})
}

fn delivery_card(visit: &Visit, event: &EventView, Told { of, endpoint, replies }: &Told) -> Markup {
    let EventDelivery { workspace_id, delivery } = of;
    let to = &delivery.subscription_id;
    html! {
        section.card id=(delivery.id) {
            header {
                h2 {
                    @match endpoint {
                        Some(endpoint) => a href=(endpoint_path(workspace_id, to)) { (endpoints::name(endpoint)) },
                        None => "A deleted endpoint",
                    }
                    " " (delivery_badge(delivery.status))
                }
                div.actions { @if endpoint.is_some() { (resend_button(visit, event, workspace_id, to, "Send again")) } }
            }
            div.padded.ruled.stack {
                small.wrapped {
                    @if event.workspace_id.as_ref() != Some(workspace_id) { a href=(path_for(&event.id, Some(workspace_id))) { (workspace_id) } " · " }
                    @if let Some(endpoint) = endpoint { (endpoint.url) " · " }
                    code { (delivery.id) }
                }
                @if let Some(why) = problem(delivery) {
                    (banner(delivery_status(delivery.status).0, why.title, html! { (why.meaning) " " (why.remedy) }, html! {}))
                }
                @if let Some(reason) = endpoint.as_ref().and_then(|endpoint| hold(delivery, endpoint, visit.now)) {
                    (banner(Tone::Neutral, "This delivery is being held", reason, html! {}))
                }
            }
            (timeline(delivery, replies, visit.now))
        }
    }
}

fn brief_table(visit: &Visit, event: &EventView, deliveries: &[&EventDelivery]) -> Markup {
    html! {
        table {
            tbody {
                @for EventDelivery { workspace_id, delivery } in deliveries {
                    tr id=(delivery.id) {
                        td.main {
                            a href=(path_for(&event.id, Some(workspace_id))) { (workspace_id) }
                            small.clipped { a href=(endpoint_path(workspace_id, &delivery.subscription_id)) { (delivery.subscription_id) } }
                        }
                        td { (delivery_badge(delivery.status)) }
                        td.optional { (outcome(delivery)) }
                        td.end { (resend_button(visit, event, workspace_id, &delivery.subscription_id, "Send again")) }
                    }
                }
            }
        }
    }
}

/// Whether a replay could send what was kept away for this reason, once the endpoint has been put right.
fn can_be_made_good(reason: Reason, endpoint: &EndpointId) -> bool {
    match reason {
        Reason::Paused | Reason::Disabled => true,
        Reason::BeforeCreation | Reason::NotSubscribed | Reason::FilteredOut => endpoint.watch().is_none(),
        _ => false,
    }
}

fn unreached(visit: &Visit, event: &EventView, workspace_id: &str, unreached: &Unreached) -> Markup {
    let Unreached { endpoint_id, url, explanation } = unreached;
    html! {
        li {
            div {
                strong { (absence_title(explanation.reason)) }
                small { (explanation.detail) }
                small.wrapped {
                    @if url.is_empty() { code { (endpoint_id) } } @else { a href=(endpoint_path(workspace_id, endpoint_id)) { (url) } }
                }
            }
            @if !url.is_empty() && can_be_made_good(explanation.reason, endpoint_id) {
                (resend_button(visit, event, workspace_id, endpoint_id, "Send now"))
            }
        }
    }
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
            dt { "Event" } dd { (copyable(&event.id, "event's id")) }
            dt { "For" }
            dd { @match &event.workspace_id { Some(id) => a href=(workspace_path(id)) { (id) }, None => "Every watch that matches" } }
            dt { "Accepted" } dd { (exact(event.accepted_at)) }
            dt { "Occurred" } dd { (event.timestamp) }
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
