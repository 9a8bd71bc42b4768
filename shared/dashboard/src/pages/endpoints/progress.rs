//! How far a recovery or a replay has come.

use maud::html;
use watchpost_service::jobs::JobStatus;

use super::{load, subscreen};
use crate::failure::Page;
use crate::pages::deliveries;
use crate::ui::format::number;
use crate::ui::parts::{Tone, badge, tile};
use crate::ui::skips;
use crate::visit::Visit;

pub async fn of_recovery(visit: Visit) -> Page {
    show(visit, "Recovery").await
}

pub async fn of_replay(visit: Visit) -> Page {
    show(visit, "Replay").await
}

async fn show(visit: Visit, title: &str) -> Page {
    let endpoint = load(&visit).await?;
    let job = visit.service.get_job(&visit.caller, visit.query.text("job")).await?;
    let running = job.status == JobStatus::Running;
    let about = html! {
        @if running { (badge(Tone::Info, "Running")) "It carries on if you leave this page." }
        @else if job.skipped > 0 {
            (badge(Tone::Warn, "Not all sent")) (number(job.skipped)) " could not be sent again."
        }
        @else if job.queued == 0 { (badge(Tone::Good, "Done")) "There was nothing to send in that period." }
        @else { (badge(Tone::Good, "Done")) "What it queued is being sent like any other delivery." }
    };
    let body = html! {
        @if running { progress.info aria-label=(title) {} }
        div.tiles role="status" {
            (tile("Queued", number(job.queued), "Deliveries set going again"))
            (tile("Skipped", number(job.skipped), "Out of retries, outdated, or no longer wanted by the endpoint"))
        }
        (skips::reasons(&job))
        div.actions {
            a.button.primary href=(deliveries::of_endpoint(&endpoint.id)) { "See the deliveries" }
            @if running { a.button href={ "?job=" (job.id) } { "Refresh" } }
        }
    };
    visit.show(subscreen(&endpoint, title).about(about).live_if(running), body)
}
