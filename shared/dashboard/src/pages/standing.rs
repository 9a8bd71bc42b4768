//! Whether the workspace's plan lets events through: now, soon, and in the past.

use std::time::Duration;

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::suspension::SuspensionReason;
use watchpost_domain::time::{DAY, Timestamp};
use watchpost_service::workspaces::Usage;

use crate::fields::link;
use crate::ui::format::{count, exact, iso_date, number, relative};
use crate::ui::layout::{HISTORY, WATCHES};
use crate::ui::notice::banner;
use crate::ui::parts::Tone;
use crate::visit::Visit;

const EXPIRY_NOTICE: Duration = DAY.saturating_mul(14);
const SHOWN_GAPS: usize = 3;

fn expired_at(visit: &Visit, usage: &Usage) -> Option<Timestamp> {
    usage.expires_at.filter(|expiry| *expiry <= visit.now)
}

/// The plan's limit, if more watch items than that are in use.
fn exceeded_limit(usage: &Usage) -> Option<u64> {
    usage.watch_item_limit.filter(|limit| usage.watch_items > *limit)
}

/// What is not being sent, in a few words, if the workspace is suspended.
pub fn stoppage(visit: &Visit, usage: &Usage) -> Option<&'static str> {
    let expired = expired_at(visit, usage).map(|_| "Suspended: nothing is being sent");
    expired.or(exceeded_limit(usage).map(|_| "Your watches are suspended"))
}

pub fn banners(visit: &Visit, usage: &Usage) -> Markup {
    html! { (suspension(visit, usage)) (coming_expiry(visit, usage)) (gaps(visit, usage)) }
}

pub fn suspension(visit: &Visit, usage: &Usage) -> Markup {
    html! {
        @if let Some(expiry) = expired_at(visit, usage) {
            @let detail = html! {
                "Your plan expired on " (exact(expiry)) ". Nothing is sent to any endpoint or watch, and events from "
                "this time will not be sent later. Renew the plan with your provider."
            };
            (banner(Tone::Bad, "This workspace is suspended", detail, html! {}))
        }
        @if let Some(limit) = exceeded_limit(usage) {
            @let detail = html! {
                "You have " (count(usage.watch_items, "watch item", "watch items")) ", and your plan allows " (number(limit))
                ". No watch sends anything, and events from this time will not be sent later. Remove "
                (count(usage.watch_items - limit, "item", "items")) ", or ask your provider for a larger plan."
            };
            @let watches = html! { @if visit.can(Scope::WatchesRead) { a.button href=(WATCHES.path) { "See the watches" } } };
            (banner(Tone::Bad, "Your watches are suspended", detail, watches))
        }
    }
}

fn coming_expiry(visit: &Visit, usage: &Usage) -> Markup {
    let is_near = |expiry: &Timestamp| *expiry > visit.now && expiry.since(visit.now) <= EXPIRY_NOTICE;
    let Some(expiry) = usage.expires_at.filter(is_near) else { return html! {} };
    let detail = html! {
        "It ends " (relative(expiry, visit.now)) ", on " (exact(expiry)) ". From then on nothing is sent. "
        "Unless it renews by itself, renew it with your provider before that."
    };
    banner(Tone::Warn, "Your plan is about to expire", detail, html! {})
}

fn gaps(visit: &Visit, usage: &Usage) -> Markup {
    let ended: Vec<_> = usage.suspensions.iter().filter_map(|gap| Some((gap.from, gap.until?, &gap.reason))).collect();
    let Some((oldest, ..)) = ended.last() else { return html! {} };
    let search =
        |from, until| link(HISTORY.path, &[("since", Some(&iso_date(from))), ("until", Some(&iso_date(until)))]);
    let detail = html! {
        @for (from, until, reason) in ended.iter().take(SHOWN_GAPS) {
            p {
                "From " (exact(*from)) " to " (exact(*until))
                @match reason {
                    SuspensionReason::PlanExpired => " nothing was sent, because your plan had expired. ",
                    SuspensionReason::WatchItemLimit => " no watch sent anything, because you had more items than your plan allowed. ",
                }
                @if visit.can(Scope::EventsRead) { a href=(search(*from, *until)) { "Search those days" } }
            }
        }
        p {
            @if ended.len() > SHOWN_GAPS {
                "There were " (ended.len() - SHOWN_GAPS) " more, the first from " (exact(*oldest)) ". "
            }
            "Events from a gap are not sent later. The history has those that watches missed; for others, ask your provider."
        }
    };
    let title = if ended.len() == 1 { "There was a gap in your notices" } else { "There were gaps in your notices" };
    banner(Tone::Warn, title, detail, html! {})
}
