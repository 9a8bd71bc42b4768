//! The console's front page: who is failing now, and the health of the whole.

mod failing;
mod health;

use maud::html;

use super::OVERVIEW;
use crate::failure::Page;
use crate::ui::format::relative;
use crate::ui::parts::pager;
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let health = visit.service.health(&visit.caller).await?;
    let incidents = visit.service.list_open_incidents(&visit.caller, &visit.short_paging()).await?;
    let failures = visit.service.recent_failures(&visit.caller).await?;
    let body = html! {
        (health::alarms(&visit, &health))
        (health::late_sources(&visit, &health))
        div.tiles { (failing::count_tile(&visit, &incidents, &health)) (health::tiles(&visit, &health)) }
        (failing::table(&visit, &incidents, &failures))
        (pager(&visit, OVERVIEW.path, &[], incidents.next_offset.as_deref()))
        (failing::given_up(&visit, &failures))
        (health::traffic(&visit, &health))
    };
    let about = html! {
        span { "All workspaces." @if let Some(at) = health.measured_at { " Counted " (relative(at, visit.now)) "." } }
    };
    visit.show(OVERVIEW.screen().about(about), body)
}
