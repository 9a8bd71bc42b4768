//! What the workspace has used of its plan.

use maud::{Markup, html};
use watchpost_service::workspaces::Usage;

use super::standing;
use crate::failure::Page;
use crate::ui::format::number;
use crate::ui::layout::USAGE;
use crate::ui::parts::Tone;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let usage = visit.service.usage(&visit.caller, None).await?;
    let body = html! { (standing::banners(&visit, &usage)) (meters(&usage)) };
    visit.show(USAGE.screen().about("What you use of your plan. Deliveries and retries are not metered."), body)
}

pub fn meters(usage: &Usage) -> Markup {
    let reads = format!("Events read from the history in {}. The count starts again each month, by UTC.", usage.period);
    html! {
        div.meters {
            (meter("Endpoints", usage.endpoints, usage.endpoint_limit, "The webhooks of watches do not count."))
            (meter("Watch items", usage.watch_items, usage.watch_item_limit, "An item takes one slot, however large its area."))
            (meter("Watchlists", usage.watchlists, usage.watchlist_limit, "One for each product and target price."))
            (meter("History reads", usage.events_read, usage.event_read_limit, &reads))
        }
    }
}

fn meter(label: &str, used: u64, limit: Option<u64>, note: &str) -> Markup {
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
                        None => "with no limit",
                        Some(0) => "· not in the plan",
                        Some(limit) => { "of " (number(limit)) },
                    }
                }
            }
            progress.(tone) aria-label=(label) value=(limit.map_or(0, |_| used)) max=(limit.unwrap_or(1).max(1)) {}
            small { (note) }
        }
    }
}
