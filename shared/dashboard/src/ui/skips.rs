//! Why a recovery or a replay left events out, in plain words.

use maud::{Markup, html};
use watchpost_domain::skip::SkipReason;
use watchpost_service::jobs::{JobStatus, JobView};

use super::format::number;
use super::notice::banner;
use super::parts::{Tone, card};

fn wording(reason: SkipReason) -> &'static str {
    match reason {
        SkipReason::NotFound => "The event is no longer kept.",
        SkipReason::PayloadErased => "The event's payload has been erased.",
        SkipReason::NotSubscribed => {
            "The endpoint does not subscribe to the event's type. Add the type, and send it again."
        }
        SkipReason::FilteredOut => "The endpoint's filter leaves the event out.",
        SkipReason::NotMatched => "The watch did not match the event at the time, or no longer has an item that did.",
        SkipReason::MeantForOthers => "The notice or alert was meant for other endpoints.",
        SkipReason::Suspended => "The event came while the workspace was suspended.",
        SkipReason::SourceInvalid => "The prices behind the alert are no longer current.",
        SkipReason::AlertWithdrawn => "The alert has been delivered already, or its watchlist was stopped.",
        SkipReason::RetryLimit => "The delivery has no retries left. A replay can still send its event.",
        SkipReason::TooOld => "The event is over seven days old. A replay can still send it.",
        SkipReason::EndpointInactive => "The endpoint was paused, disabled or suspended meanwhile.",
        SkipReason::EndpointChanged => "The endpoint has been changed or deleted since.",
        SkipReason::NobodyListens => "No endpoint takes the alert.",
        SkipReason::Unreadable => "What is stored cannot be read. Ask your provider.",
    }
}

pub fn reasons(job: &JobView) -> Markup {
    let rows = html! {
        ul.rows { @for (reason, count) in &job.skipped_by_reason { li { div { (wording(*reason)) } strong { (number(*count)) } } } }
    };
    html! { @if !job.skipped_by_reason.is_empty() { (card("Why some were skipped", html! {}, rows)) } }
}

/// For a job that sends one event.
pub fn resend_banner(job: &JobView) -> Markup {
    let (tone, title, detail) = match (job.status, job.skipped_by_reason.keys().next()) {
        (JobStatus::Running, _) => (Tone::Info, "Queuing it", "The new delivery appears here in a moment."),
        (_, Some(reason)) => (Tone::Warn, "It was not sent again", wording(*reason)),
        _ if job.queued == 0 => (Tone::Warn, "It was not sent again", wording(SkipReason::EndpointChanged)),
        _ => (Tone::Good, "It has been queued again", "The new delivery has the same event and a new id."),
    };
    html! { div role="status" { (banner(tone, title, detail, html! {})) } }
}
