//! What has happened to a delivery, oldest first, and what happens next.

use maud::{Markup, Render, html};
use watchpost_domain::delivery::Status;
use watchpost_service::deliveries::{AttemptView, DeliveryView};

use crate::ui::explain::explain;
use crate::ui::format::{exact, millis, relative};
use crate::ui::icons::Icon;
use crate::ui::parts::Tone;
use crate::visit::Visit;

fn step(tone: Tone, icon: Icon, title: impl Render, detail: impl Render) -> Markup {
    html! { li { span.mark.(tone) { (icon) } div { strong { (title) } small { (detail) } } } }
}

pub fn timeline(visit: &Visit, delivery: &DeliveryView) -> Markup {
    let cause = delivery.last_error_code.map_or("", |code| explain(code, None).title);
    let unlisted = (delivery.attempts as usize)
        .saturating_sub(delivery.attempt_history.len() + usize::from(delivery.status == Status::Sending));
    html! {
        ol.timeline {
            (step(Tone::Neutral, Icon::PLUS, "Queued", exact(delivery.created_at)))
            @for (number, made) in (unlisted + 1..).zip(&delivery.attempt_history) { (attempt(number, made)) }
            @match (delivery.status, delivery.next_attempt_at) {
                (Status::Pending, Some(at)) if at > visit.now => {
                    (step(Tone::Warn, Icon::CLOCK, html! { "Next attempt " (relative(at, visit.now)) }, exact(at)))
                },
                (Status::Pending, _) => (step(Tone::Warn, Icon::CLOCK, "Waiting for its turn", "It goes once the endpoint can take it")),
                (Status::Sending, _) => (step(Tone::Info, Icon::SEND, "Sending", "Waiting for your server's answer")),
                (Status::Failed, _) => (step(Tone::Neutral, Icon::PAUSE, "Stopped", "No more attempts are made unless it is retried")),
                (Status::Cancelled, _) => (step(Tone::Neutral, Icon::CROSS, "Cancelled", cause)),
                (Status::Delivered, _) => {},
            }
        }
    }
}

fn attempt(number: usize, attempt: &AttemptView) -> Markup {
    let (tone, icon, result) = match attempt.error_code {
        None => (Tone::Good, Icon::CHECK, "Delivered"),
        Some(code) => (Tone::Bad, Icon::CROSS, explain(code, attempt.http_status).title),
    };
    let title = html! { (result) @if let Some(status) = attempt.http_status { " " code.status { "HTTP " (status) } } };
    let detail = html! { "Attempt " (number) " · " (exact(attempt.started_at)) " · " (millis(attempt.duration_ms)) };
    step(tone, icon, title, detail)
}
