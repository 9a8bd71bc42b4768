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
    show(visit, &t!("endpoints-recovery"), &[]).await
}

pub async fn of_replay(visit: Visit) -> Page {
    // A period holds the events of all the workspace's endpoints.
    show(visit, &t!("endpoints-replay"), &[SkipReason::NotSubscribed, SkipReason::FilteredOut]).await
}

/// Skips for the `expected` reasons are listed, and are no cause for a warning.
async fn show(visit: Visit, title: &str, expected: &[SkipReason]) -> Page {
    let endpoint = load(&visit).await?;
    let job = visit.service.get_job(&visit.caller, visit.query.text("job")).await?;
    let running = job.status == JobStatus::Running;
    let unwanted: u64 = expected.iter().filter_map(|reason| job.skipped_by_reason.get(reason)).sum();
    let unsent = job.skipped.saturating_sub(unwanted);
    let about = html! {
        @if running { (badge(Tone::Info, t!("endpoints-running"))) (t!("endpoints-running-about")) }
        @else if unsent > 0 {
            (badge(Tone::Warn, t!("endpoints-not-all-sent"))) (t!("endpoints-unsent", count = unsent))
        }
        @else if job.queued == 0 { (badge(Tone::Good, t!("endpoints-done"))) (t!("endpoints-nothing-to-send")) }
        @else { (badge(Tone::Good, t!("endpoints-done"))) (t!("endpoints-being-sent")) }
    };
    let body = html! {
        @if running { progress.info aria-label=(title) {} }
        div.tiles role="status" {
            (tile(t!("endpoints-queued"), number(job.queued), t!("endpoints-queued-about")))
            (tile(t!("endpoints-skipped"), number(job.skipped), t!("endpoints-skipped-about")))
        }
        (skips::reasons(&job))
        div.actions {
            a.button.primary href=(deliveries::of_endpoint(&endpoint.id)) { (t!("endpoints-see-deliveries")) }
            @if running { a.button href={ "?job=" (job.id) } { (t!("endpoints-refresh")) } }
        }
    };
    visit.show(subscreen(&endpoint, title).about(about).live_if(running), body)
}
