//! Why a recovery or a replay left events out, in plain words.

use maud::{Markup, html};
use watchpost_domain::skip::SkipReason;
use watchpost_service::jobs::{JobStatus, JobView};

use super::format::number;
use super::notice::banner;
use super::parts::{Tone, card};

fn wording(reason: SkipReason) -> String {
    match reason {
        SkipReason::NotFound => t!("skips-not-found"),
        SkipReason::PayloadErased => t!("skips-payload-erased"),
        SkipReason::NotSubscribed => {
            t!("skips-not-subscribed")
        }
        SkipReason::FilteredOut => t!("skips-filtered-out"),
        SkipReason::NotMatched => t!("skips-not-matched"),
        SkipReason::MeantForOthers => t!("skips-meant-for-others"),
        SkipReason::Suspended => t!("skips-suspended"),
        SkipReason::SourceInvalid => t!("skips-source-invalid"),
        SkipReason::AlertWithdrawn => t!("skips-alert-withdrawn"),
        SkipReason::RetryLimit => t!("skips-retry-limit"),
        SkipReason::TooOld => t!("skips-too-old"),
        SkipReason::EndpointInactive => t!("skips-endpoint-inactive"),
        SkipReason::EndpointChanged => t!("skips-endpoint-changed"),
        SkipReason::NobodyListens => t!("skips-nobody-listens"),
        SkipReason::Unreadable => t!("skips-unreadable"),
    }
}

pub fn reasons(job: &JobView) -> Markup {
    let rows = html! {
        ul.rows {
            @for (reason, count) in &job.skipped_by_reason {
                li { div { (wording(*reason)) } strong { (number(*count)) } }
            }
        }
    };
    html! { @if !job.skipped_by_reason.is_empty() { (card(t!("skips-title"), html! {}, rows)) } }
}

/// For a job that sends one event.
pub fn resend_banner(job: &JobView) -> Markup {
    let (tone, title, detail) = match (job.status, job.skipped_by_reason.keys().next()) {
        (JobStatus::Running, _) => (Tone::Info, t!("skips-queuing"), t!("skips-queuing-about")),
        (_, Some(reason)) => (Tone::Warn, t!("skips-not-sent"), wording(*reason)),
        _ if job.queued == 0 => (Tone::Warn, t!("skips-not-sent"), wording(SkipReason::EndpointChanged)),
        _ => (Tone::Good, t!("skips-queued"), t!("skips-queued-about")),
    };
    html! { div role="status" { (banner(tone, title, detail, html! {})) } }
}
