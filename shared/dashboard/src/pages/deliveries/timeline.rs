//! What has happened to a delivery, oldest first, and what happens next.

use maud::{Markup, Render, html};
use watchpost_domain::delivery::Status;
use watchpost_domain::time::Timestamp;
use watchpost_service::deliveries::{AttemptView, DeliveryView, ReplyView};

use crate::ui::explain::{explain, explain_after};
use crate::ui::format::{exact, millis, relative};
use crate::ui::icons::Icon;
use crate::ui::parts::Tone;

fn step(tone: Tone, icon: Icon, title: impl Render, detail: impl Render) -> Markup {
    step_with(tone, icon, title, detail, html! {})
}

fn step_with(tone: Tone, icon: Icon, title: impl Render, detail: impl Render, more: Markup) -> Markup {
    html! { li { span.mark.(tone) { (icon) } div { strong { (title) } small { (detail) } (more) } } }
}

pub fn timeline(delivery: &DeliveryView, replies: &[ReplyView], now: Timestamp) -> Markup {
    let history = &delivery.attempt_history;
    // Of a run of attempts that failed alike, the first is explained.
    let is_new_cause = |index: usize| {
        let detail = history[index].error_detail;
        detail.is_some() && (index == 0 || history[index - 1].error_detail != detail)
    };
    let cause = delivery.last_error_code.map_or("", |code| explain(code, None).title);
    let unlisted = (delivery.attempts as usize).saturating_sub(history.len());
    html! {
        ol.timeline {
            (step(Tone::Neutral, Icon::PLUS, "Queued", exact(delivery.created_at)))
            @for (index, made) in history.iter().enumerate() {
                @let number = unlisted + index + 1;
                (attempt(number, made, is_new_cause(index), replies.iter().find(|reply| reply.attempt as usize == number)))
            }
            @match (delivery.status, delivery.next_attempt_at) {
                (Status::Pending, Some(at)) if at > now => {
                    (step(Tone::Warn, Icon::CLOCK, html! { "Next attempt " (relative(at, now)) }, exact(at)))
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

/// `advise` adds what its failure means, and the remedy.
fn attempt(number: usize, attempt: &AttemptView, advise: bool, reply: Option<&ReplyView>) -> Markup {
    let why = attempt.error_code.map(|code| explain_after(code, Some(attempt)));
    let (tone, icon, result) = match &why {
        None => (Tone::Good, Icon::CHECK, "Delivered"),
        Some(why) => (Tone::Bad, Icon::CROSS, why.title),
    };
    let title = html! {
        (result)
        @if let Some(status) = attempt.http_status { " " code.status { "HTTP " (status) } }
        @if let Some(detail) = attempt.error_detail { " " code.status { (detail) } }
    };
    let detail = html! { "Attempt " (number) " · " (exact(attempt.started_at)) " · " (millis(attempt.duration_ms)) };
    let more = html! {
        @if let Some(why) = why.filter(|_| advise) { p.advice { (why.meaning) " " (why.remedy) } }
        @if let Some(reply) = reply { (reply_text(reply)) }
    };
    step_with(tone, icon, title, detail, more)
}

fn reply_text(reply: &ReplyView) -> Markup {
    html! {
        @if !reply.body.trim().is_empty() {
            pre.reply tabindex="0" aria-label={ "The reply to attempt " (reply.attempt) } { (reply.body.trim()) }
            @if reply.truncated { small { "Only the start of the reply was kept." } }
        } @else if reply.truncated {
            small { "The reply's body did not arrive." }
        } @else {
            small { "The reply had no body." }
        }
    }
}
