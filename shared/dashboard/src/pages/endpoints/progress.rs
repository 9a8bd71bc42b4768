//! How far a recovery or a replay has come.

use maud::html;
use watchpost_domain::skip::SkipReason;
use watchpost_service::jobs::JobStatus;

use super::{load, subscreen};
use crate::failure::Page;
use crate::pages::deliveries;
use crate::ui::format::number;
use crate::ui::parts::{Tone, badge, tile};
use crate::ui::skips;
use crate::visit::Visit;

pub async fn of_recovery(visit: Visit) -> Page {
    show(visit, "Recovery", &[]).await
}

pub async fn of_replay(visit: Visit) -> Page {
    // A period holds the events of all the workspace's endpoints.
    show(visit, "Replay", &[SkipReason::NotSubscribed, SkipReason::FilteredOut]).await
}

/// Skips for the `expected` reasons are listed, and are no cause for a warning.
async fn show(visit: Visit, title: &str, expected: &[SkipReason]) -> Page {
    let endpoint = load(&visit).await?;
    let job = visit.service.get_job(&visit.caller, visit.query.text("job")).await?;
    let running = job.status == JobStatus::Running;
    let unwanted: u64 = expected.iter().filter_map(|reason| job.skipped_by_reason.get(reason)).sum();
    let unsent = job.skipped.saturating_sub(unwanted);
    let about = html! {
        @if running { (badge(Tone::Info, "Running")) "It carries on if you leave this page." }
        @else if unsent > 0 {
            (badge(Tone::Warn, "Not all sent")) (number(unsent)) " could not be sent again."
        }
        @else if job.queued == 0 { (badge(Tone::Good, "Done")) "There was nothing to send in that period." }
        @else { (badge(Tone::Good, "Done")) "What it queued is being sent like any other delivery." }
    };
    let body = html! {
        @if running { progress.info aria-label=(title) {} }
        div.tiles role="status" {
            (tile("Queued", number(job.queued), "Deliveries set going again"))
            (tile("Skipped", number(job.skipped), "Not wanted by the endpoint, or no longer fit to send"))
        }
        (skips::reasons(&job))
        div.actions {
            a.button.primary href=(deliveries::of_endpoint(&endpoint.id)) { "See the deliveries" }
            @if running { a.button href={ "?job=" (job.id) } { "Refresh" } }
        }
    };
    visit.show(subscreen(&endpoint, title).about(about).live_if(running), body)
}
