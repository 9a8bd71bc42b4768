//! Whether the workspace's plan lets events through: now, soon, and in the past.

use std::time::Duration;

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::suspension::SuspensionReason;
use watchpost_domain::time::{DAY, Timestamp};
use watchpost_service::workspaces::Usage;

use crate::fields::link;
use crate::ui::format::{exact, relative};
use crate::ui::layout::{HISTORY, WATCHES};
use crate::ui::notice::banner;
use crate::ui::parts::Tone;
use crate::ui::typed_time::Precision;
use crate::visit::Visit;

const EXPIRY_NOTICE: Duration = DAY.saturating_mul(14);
const SHOWN_GAPS: usize = 3;

fn expired_at(visit: &Visit, usage: &Usage) -> Option<Timestamp> {
    usage.expires_at.filter(|expiry| *expiry <= visit.now)
}

/// The plan's limit, if more watch items than that are in use.
fn exceeded_limit(visit: &Visit, usage: &Usage) -> Option<u64> {
    usage.watch_item_limit.filter(|limit| visit.offering.feed && usage.watch_items > *limit)
}

/// What is not being sent, in a few words, if the workspace is suspended.
pub fn stoppage(visit: &Visit, usage: &Usage) -> Option<String> {
    let expired = expired_at(visit, usage).map(|_| t!("standing-nothing-sent"));
    expired.or(exceeded_limit(visit, usage).map(|_| t!("standing-watches-suspended")))
}

pub fn banners(visit: &Visit, usage: &Usage) -> Markup {
    html! { (suspension(visit, usage)) (coming_expiry(visit, usage)) (gaps(visit, usage)) }
}

pub fn suspension(visit: &Visit, usage: &Usage) -> Markup {
    html! {
        @if let Some(expiry) = expired_at(visit, usage) {
            @let detail = if visit.offering.feed {
                t!("standing-expired-with-watches", time = exact(expiry))
            } else {
                t!("standing-expired", time = exact(expiry))
            };
            (banner(Tone::Bad, t!("standing-suspended"), detail, html! {}))
        }
        @if let Some(limit) = exceeded_limit(visit, usage) {
            @let count = usage.watch_items;
            @let detail = t!("standing-too-many-items", count = count, limit = limit, excess = count - limit);
            @let watches = html! {
                @if visit.can(Scope::WatchesRead) { a.button href=(WATCHES.path) { (t!("standing-see-watches")) } }
            };
            (banner(Tone::Bad, t!("standing-watches-suspended"), detail, watches))
        }
    }
}

fn coming_expiry(visit: &Visit, usage: &Usage) -> Markup {
    let is_near = |expiry: &Timestamp| *expiry > visit.now && expiry.since(visit.now) <= EXPIRY_NOTICE;
    let Some(expiry) = usage.expires_at.filter(is_near) else { return html! {} };
    let detail = t_html!("standing-expiring-detail", when = relative(expiry, visit.now), time = exact(expiry));
    banner(Tone::Warn, t!("standing-expiring"), detail, html! {})
}

fn gaps(visit: &Visit, usage: &Usage) -> Markup {
    let has_feed = visit.offering.feed;
    let gaps = usage.suspensions.iter().filter(|gap| has_feed || matches!(gap.reason, SuspensionReason::PlanExpired));
    let ended: Vec<_> = gaps.filter_map(|gap| Some((gap.from, gap.until?, &gap.reason))).collect();
    let Some((oldest, ..)) = ended.last() else { return html! {} };
    let search = |from, until| {
        let [since, until] = [from, until].map(|time| Precision::Day.write(time));
        link(HISTORY.path, &[("since", Some(&since)), ("until", Some(&until))])
    };
    let detail = html! {
        @for (from, until, reason) in ended.iter().take(SHOWN_GAPS) {
            p {
                (describe_gap(*from, *until, reason)) " "
                @if has_feed && visit.can(Scope::EventsRead) {
                    a href=(search(*from, *until)) { (t!("standing-search-gap")) }
                }
            }
        }
        p {
            @if ended.len() > SHOWN_GAPS {
                (t!("standing-more-gaps", count = ended.len() - SHOWN_GAPS, time = exact(*oldest))) " "
            }
            @if has_feed { (t!("standing-gap-advice-with-history")) } @else { (t!("standing-gap-advice")) }
        }
    };
    let title = if ended.len() == 1 { t!("standing-gap") } else { t!("standing-gaps") };
    banner(Tone::Warn, title, detail, html! {})
}

fn describe_gap(from: Timestamp, until: Timestamp, reason: &SuspensionReason) -> String {
    match reason {
        SuspensionReason::PlanExpired => t!("standing-gap-expired", from = exact(from), until = exact(until)),
        SuspensionReason::WatchItemLimit => t!("standing-gap-items", from = exact(from), until = exact(until)),
    }
}
