//! The traffic, the backlog and whatever is late.

use maud::{Markup, html};
use watchpost_domain::delivery::Status;
use watchpost_domain::time::HOUR;
use watchpost_service::health::{Accuracy, HealthView, TrafficView};
use watchpost_service::metrics::MetricsHour;

use crate::console::SOURCES;
use crate::ui::chart::{Range, chart};
use crate::ui::format::{clock, count, number, relative};
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, card, tile};
use crate::visit::Visit;

const SHOWN_SOURCES: usize = 5;

pub fn qualified(value: u64, accuracy: Accuracy) -> String {
    match accuracy {
        Accuracy::Exact => number(value),
        Accuracy::About => format!("~{}", number(value)),
        Accuracy::AtLeast => format!("{}+", number(value)),
    }
}

/// Trouble on our side, which no customer can mend.
pub fn alarms(visit: &Visit, health: &HealthView) -> Markup {
    let doctor = html! { "Run " code { "watchpost doctor" } " to find the part that has stopped." };
    if health.is_stale {
        let detail = html! { "The repair job, which counts them, has not run in the last ten minutes. " (doctor) };
        return banner(Tone::Bad, "These figures are out of date", detail, html! {});
    }
    let late = &health.unattempted;
    let detail = html! {
        @if let Some(oldest) = late.oldest_at {
            "Deliveries whose first attempt is overdue: " (qualified(late.count, late.accuracy)) ". "
            "The oldest was made " (relative(oldest, visit.now)) ". "
        }
        @if let Some(due) = health.overdue_since { "The most overdue work was due " (relative(due, visit.now)) ". " }
        (doctor)
    };
    let is_behind = late.oldest_at.is_some() || health.overdue_since.is_some();
    html! { @if is_behind { (banner(Tone::Bad, "Watchpost is falling behind", detail, html! {})) } }
}

pub fn late_sources(visit: &Visit, health: &HealthView) -> Markup {
    let late = health.expired_sources + health.expiring_sources;
    if late == 0 {
        return html! {};
    }
    let detail = html! {
        @for source in health.late_sources.iter().take(SHOWN_SOURCES) {
            div {
                code { (source.id) }
                (if source.expires_at <= visit.now { " expired " } else { " expires " })
                (relative(source.expires_at, visit.now))
            }
        }
    };
    let tone = if health.expired_sources > 0 { Tone::Bad } else { Tone::Warn };
    let all = html! { a.button href=(SOURCES.path) { "See the sources" } };
    banner(tone, count(late, "source is late", "sources are late"), detail, all)
}

pub fn tiles(visit: &Visit, health: &HealthView) -> Markup {
    let HealthView { last_hour, waiting, given_up_last_hour: given_up, given_up_last_day: in_a_day, .. } = health;
    let oldest = html! {
        @match waiting.oldest_at {
            Some(oldest) => { "The oldest was made " (relative(oldest, visit.now)) }
            None => "Nothing waits for an endpoint",
        }
    };
    let events = format!("Of {}, up to {} UTC", count(last_hour.events, "event", "events"), clock(last_hour.until));
    let in_a_day = format!("{} in the last day", qualified(in_a_day.count, in_a_day.accuracy));
    html! {
        (tile("Backlog", qualified(waiting.count, waiting.accuracy), oldest))
        (tile("Deliveries, last hour", qualified(last_hour.deliveries, last_hour.accuracy), events))
        (tile("Given up, last hour", qualified(given_up.count, given_up.accuracy), in_a_day))
    }
}

pub fn traffic(visit: &Visit, health: &HealthView) -> Markup {
    let hours = Vec::from_iter(health.hours.iter().map(as_hour));
    let caveat = html! { span.caveat { "As each stood a few minutes after its event" } };
    html! {
        @if health.last_day.deliveries > 0 {
            (card("Deliveries in the last day", caveat, chart(&hours, Range::Day, visit.now)))
        }
    }
}

fn as_hour(traffic: &TrafficView) -> MetricsHour {
    let by_status = [
        (Status::Delivered, traffic.delivered),
        (Status::Pending, traffic.delayed),
        (Status::Failed, traffic.failed),
        (Status::Cancelled, traffic.cancelled),
    ];
    MetricsHour { hour: traffic.since.floor(HOUR), total: traffic.deliveries, by_status: by_status.into() }
}
