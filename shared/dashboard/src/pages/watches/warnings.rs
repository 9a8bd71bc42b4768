//! What keeps a watch from telling of an event, and the remedy.

use std::collections::BTreeMap;

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Status;
use watchpost_domain::time::Timestamp;
use watchpost_service::watches::{ItemProblem, ItemView, WatchView};

use super::{item_title, items, name, subpath};
use crate::pages::endpoints;
use crate::ui::format::{count, exact};
use crate::ui::notice::banner;
use crate::ui::parts::Tone;
use crate::visit::Visit;

/// Each with since when.
pub type LateTypes = BTreeMap<String, Timestamp>;

pub fn reason_and_remedy(problem: &ItemProblem) -> &'static str {
    match problem {
        ItemProblem::UnknownPlace => {
            "Your provider's map has no such place. It may be mistyped, or have been divided, merged or renumbered. \
             Look up its current id, add that, and remove this one."
        }
        ItemProblem::Unreachable => {
            "None of its event types says anything that this kind of item can match. \
             Add it again with other types or as another kind of item, and remove this one."
        }
    }
}

/// For the watch's own page.
pub fn here(visit: &Visit, watch: &WatchView) -> Vec<Markup> {
    banners(visit, watch, "This watch", "this watch")
}

/// For a page that is about many watches.
pub fn elsewhere(visit: &Visit, watch: &WatchView) -> Vec<Markup> {
    let name = format!("“{}”", name(watch));
    banners(visit, watch, &name, &name)
}

/// The watch is called `subject` at the start of a sentence, and `object` within one.
fn banners(visit: &Visit, watch: &WatchView, subject: &str, object: &str) -> Vec<Markup> {
    let mut banners = Vec::new();
    let mut silent = watch.items.iter().filter_map(|item| Some((item, item.problem.as_ref()?)));
    if let Some((item, problem)) = silent.next() {
        let title = format!("{} of {object} cannot fire", count(1 + silent.count() as u64, "item", "items"));
        let detail = html! { (item_title(item)) ": " (reason_and_remedy(problem)) };
        banners.push(banner(
            Tone::Bad,
            &title,
            detail,
            html! { a.button href=(items::with_problems(watch)) { "See which" } },
        ));
    }
    match &watch.webhook {
        None => {
            let add = html! {
                @if visit.can(Scope::WatchesWrite) { a.button.primary href=(subpath(watch, "webhook")) { "Add a webhook" } }
            };
            let title = format!("{subject} has no webhook");
            banners.push(banner(Tone::Warn, &title, "Nothing is sent until you give it a URL.", add));
        }
        Some(webhook) if webhook.status == Status::Disabled => {
            let look = html! { a.button href=(endpoints::path(&webhook.id)) { "Look into it" } };
            let title = format!("The webhook of {object} has been disabled");
            banners.push(banner(
                Tone::Bad,
                &title,
                "Nothing is sent until you repair its receiver and resume it.",
                look,
            ));
        }
        Some(webhook) if webhook.status == Status::Paused => {
            let detail = "Nothing is sent until you resume it. You can then recover the last seven days.";
            banners.push(banner(Tone::Warn, &format!("{subject} is paused"), detail, html! {}));
        }
        Some(_) => {}
    }
    banners
}

/// Those of the provider's late types that can reach one of its items.
pub fn late_for(watch: &WatchView, late: &LateTypes) -> LateTypes {
    let takes = |item: &ItemView, name: &String| {
        item.types.as_ref().is_none_or(|types| types.contains(name))
            && item.unreached_types.as_ref().is_none_or(|types| !types.contains(name))
    };
    let mut late = late.clone();
    late.retain(|name, _| watch.items.iter().any(|item| takes(item, name)));
    late
}

pub fn late_data(late: &LateTypes) -> Option<Markup> {
    let detail = html! {
        @for (name, since) in late { p { "New data for " code { (name) } " has been overdue since " (exact(*since)) "." } }
        p { "Changes will be sent when it arrives. Until then, check the official source or ask your provider." }
    };
    (!late.is_empty()).then(|| banner(Tone::Warn, "Some of your provider's data is late", detail, html! {}))
}
