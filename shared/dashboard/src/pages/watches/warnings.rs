//! What keeps a watch from telling of an event, and the remedy.

use std::collections::BTreeMap;

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Status;
use watchpost_domain::time::Timestamp;
use watchpost_service::watches::{ItemProblem, ItemView, WatchView};

use super::{item_title, items, name, subpath};
use crate::pages::endpoints;
use crate::ui::format::exact;
use crate::ui::notice::banner;
use crate::ui::parts::Tone;
use crate::visit::Visit;

/// Each with since when.
pub type LateTypes = BTreeMap<String, Timestamp>;

pub fn reason_and_remedy(problem: &ItemProblem) -> String {
    match problem {
        ItemProblem::UnknownPlace => t!("watch-problem-unknown-place"),
        ItemProblem::Unreachable => t!("watch-problem-unreachable"),
    }
}

/// For the watch's own page.
pub fn here(visit: &Visit, watch: &WatchView) -> Vec<Markup> {
    banners(visit, watch, None)
}

/// For a page that is about many watches.
pub fn elsewhere(visit: &Visit, watch: &WatchView) -> Vec<Markup> {
    banners(visit, watch, Some(&name(watch)))
}

/// Without a name, they speak of "this watch".
fn banners(visit: &Visit, watch: &WatchView, name: Option<&str>) -> Vec<Markup> {
    let mut banners = Vec::new();
    let mut silent = watch.items.iter().filter_map(|item| Some((item, item.problem.as_ref()?)));
    if let Some((item, problem)) = silent.next() {
        let count = 1 + silent.count();
        let title = match name {
            Some(name) => t!("watch-silent-named", name = name, count = count),
            None => t!("watch-silent", count = count),
        };
        let detail = html! { (item_title(item)) ": " (reason_and_remedy(problem)) };
        let see = html! { a.button href=(items::with_problems(watch)) { (t!("watch-silent-see")) } };
        banners.push(banner(Tone::Bad, title, detail, see));
    }
    match &watch.webhook {
        None => {
            let add = html! {
                @if visit.can(Scope::WatchesWrite) {
                    a.button.primary href=(subpath(watch, "webhook")) { (t!("watch-add-webhook")) }
                }
            };
            let title = match name {
                Some(name) => t!("watch-no-webhook-named", name = name),
                None => t!("watch-no-webhook"),
            };
            banners.push(banner(Tone::Warn, title, t!("watch-no-webhook-detail"), add));
        }
        Some(webhook) if webhook.status == Status::Disabled => {
            let look = html! { a.button href=(endpoints::path(&webhook.id)) { (t!("watch-disabled-look")) } };
            let title = match name {
                Some(name) => t!("watch-disabled-named", name = name),
                None => t!("watch-disabled"),
            };
            banners.push(banner(Tone::Bad, title, t!("watch-disabled-detail"), look));
        }
        Some(webhook) if webhook.status == Status::Paused => {
            let title = match name {
                Some(name) => t!("watch-paused-named", name = name),
                None => t!("watch-paused"),
            };
            banners.push(banner(Tone::Warn, title, t!("watch-paused-detail"), html! {}));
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
        @for (name, since) in late {
            p { (t_html!("watch-late-type", name = html! { code { (name) } }, since = exact(*since))) }
        }
        p { (t!("watch-late-advice")) }
    };
    (!late.is_empty()).then(|| banner(Tone::Warn, t!("watch-late"), detail, html! {}))
}
