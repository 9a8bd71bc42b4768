//! What the workspace has used of its plan.

use maud::{Markup, html};
use watchpost_service::workspaces::Usage;

use super::standing;
use crate::failure::Page;
use crate::site::Site;
use crate::ui::format::number;
use crate::ui::layout::{ENDPOINTS, USAGE, WATCHLISTS};
use crate::ui::parts::Tone;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let usage = visit.service.usage(&visit.caller, None).await?;
    let body = html! { (standing::banners(&visit, &usage)) (meters(&visit, &usage)) };
    visit.show(USAGE.screen().about(t!("usage-about")), body)
}

/// The console has them all, since the operator sets a limit for each.
pub fn meters(visit: &Visit, usage: &Usage) -> Markup {
    let [feed, prices] = [visit.offering.feed, visit.offering.prices].map(|has| has || visit.site == Site::Console);
    let endpoints_note = if feed { t!("usage-endpoints-note") } else { String::new() };
    let items_note = if visit.offering.areas { t!("usage-items-note") } else { String::new() };
    let reads_note = t!("usage-reads-note");
    html! {
        div.meters {
            (meter(ENDPOINTS.name(), usage.endpoints, usage.endpoint_limit, endpoints_note))
            @if feed { (meter(t!("usage-items"), usage.watch_items, usage.watch_item_limit, items_note)) }
            @if prices {
                (meter(WATCHLISTS.name(), usage.watchlists, usage.watchlist_limit, t!("usage-watchlists-note")))
            }
            @if feed { (meter(t!("usage-reads"), usage.events_read, usage.event_read_limit, reads_note)) }
        }
    }
}

fn meter(label: String, used: u64, limit: Option<u64>, note: String) -> Markup {
    let tone = match limit {
        Some(limit) if used > limit => Tone::Bad,
        Some(limit) if used as f64 >= limit as f64 * 0.8 => Tone::Warn,
        _ => Tone::Info,
    };
    html! {
        div.card.tile {
            span { (label) }
            strong {
                (number(used)) " "
                small {
                    @match limit {
                        None => (t!("usage-no-limit")),
                        Some(0) => { "· " (t!("usage-not-in-plan")) },
                        Some(limit) => (t!("usage-of", limit = limit)),
                    }
                }
            }
            progress.(tone) aria-label=(label) value=(limit.map_or(0, |_| used)) max=(limit.unwrap_or(1).max(1)) {}
            small { (note) }
        }
    }
}
