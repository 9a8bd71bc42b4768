//! The endpoints that got no delivery of an event, and why.

use maud::{Markup, html};
use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::MINUTE;
use watchpost_service::endpoints::Reason;
use watchpost_service::events::{EventStory, EventView, Unreached};

use super::actions::{resend_button, resume_button};
use crate::console::endpoint_path;
use crate::pages::endpoints::absence_title;
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, card};
use crate::visit::Visit;

/// Deliveries are made a moment after their event is accepted.
pub fn may_yet_be_routed(visit: &Visit, story: &EventStory) -> bool {
    story.deliveries.is_empty() && visit.now < story.event.accepted_at + MINUTE
}

pub fn reached_nobody(visit: &Visit, story: &EventStory, workspace_id: Option<&str>) -> Markup {
    let is_of_the_feed = story.event.workspace_id.is_none();
    let detail = match (story.unreached.is_empty(), workspace_id) {
        (false, _) => "The reason for each endpoint is below.",
        (true, None) => "No watch with a webhook matched it. Name a workspace to see why its watches did not.",
        (true, Some(_)) if is_of_the_feed => "The workspace has no watches.",
        (true, Some(_)) => "The workspace has no endpoints in this mode.",
    };
    let title = if may_yet_be_routed(visit, story) { "It has no delivery so far" } else { "It has no delivery" };
    banner(Tone::Warn, title, detail, html! {})
}

pub fn list(visit: &Visit, story: &EventStory, workspace_id: &str) -> Markup {
    let rows = html! { ul.rows.unreached { @for each in &story.unreached { (row(visit, &story.event, workspace_id, each)) } } };
    html! { @if !story.unreached.is_empty() { (card("Not sent to", html! {}, rows)) } }
}

fn row(visit: &Visit, event: &EventView, workspace_id: &str, unreached: &Unreached) -> Markup {
    let Unreached { endpoint_id, url, is_stopped, explanation } = unreached;
    let has_page = !url.is_empty() && explanation.reason != Reason::Deleted;
    html! {
        li {
            div {
                @match endpoint_id.watch().filter(|_| url.is_empty()) {
                    Some(watch) => code { (watch) },
                    None => a href=[has_page.then(|| endpoint_path(workspace_id, endpoint_id))] { (url) },
                }
                p { strong { (absence_title(explanation.reason)) } }
                small { (explanation.detail) }
            }
            @if has_page && can_be_made_good(explanation.reason, endpoint_id) {
                div.actions {
                    @if *is_stopped {
                        (resume_button(visit, event, workspace_id, endpoint_id, "Resume the endpoint"))
                    }
                    (resend_button(visit, event, workspace_id, endpoint_id, "Send now"))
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
