//! Choosing the type whose example an endpoint is sent as a test.

use maud::html;
use watchpost_domain::access::Capability::CreateAttempts;
use watchpost_domain::event_type::{Audience, TEST, pattern_matches};
use watchpost_service::events::TypeSummary;

use super::{load_to_change, subpath, subscreen};
use crate::failure::Page;
use crate::pages::event_types::TypeList;
use crate::ui::forms::post;
use crate::visit::Visit;

pub async fn choose(visit: Visit) -> Page {
    let endpoint = load_to_change(&visit, CreateAttempts).await?;
    let is_wanted = |summary: &TypeSummary| match summary.audience {
        Audience::Feed => endpoint.watch_id.is_some(),
        Audience::Workspace => endpoint.events.iter().any(|pattern| pattern_matches(pattern, &summary.name)),
    };
    let send = |summary: &TypeSummary| {
        let label = t!("endpoints-send-type", name = &summary.name);
        let button = html! {
            button.button name="event_type" value=(summary.name) aria-label=(label) { (t!("endpoints-send")) }
        };
        post(&visit, &subpath(&endpoint, "test"), button)
    };
    let list = TypeList {
        path: &subpath(&endpoint, "example"),
        takes: &|summary| summary.has_example && !summary.is_retired && summary.name != TEST && is_wanted(summary),
        aside: &send,
        if_none: &t!("endpoints-no-examples"),
    };
    let about = t!("endpoints-example-is-signed");
    visit.show(subscreen(&endpoint, t!("endpoints-example-title")).about(about), list.show(&visit).await?)
}
