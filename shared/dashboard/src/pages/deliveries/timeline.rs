//! What has happened to a delivery, oldest first, and what happens next.

use maud::{Markup, Render, html};
use watchpost_domain::delivery::Status;
use watchpost_service::deliveries::{AttemptView, DeliveryView, ReplyView};

use super::problem;
use crate::ui::explain::{explain, explain_after};
use crate::ui::explain_detail::explain_detail;
use crate::ui::format::{exact, millis, relative};
use crate::ui::icons::Icon;
use crate::ui::parts::Tone;
use crate::visit::Visit;

fn step(tone: Tone, icon: Icon, title: impl Render, detail: impl Render) -> Markup {
    step_with(tone, icon, title, detail, html! {})
}

fn step_with(tone: Tone, icon: Icon, title: impl Render, detail: impl Render, more: Markup) -> Markup {
    html! { li { span.mark.(tone) { (icon) } div { strong { (title) } small { (detail) } (more) } } }
}

pub fn timeline(visit: &Visit, delivery: &DeliveryView, replies: &[ReplyView]) -> Markup {
    let now = visit.now;
    let history = &delivery.attempt_history;
    // Each cause is explained once: the present one by the page's banner, and any other at its first attempt.
    let mut explained = Vec::from_iter(problem(delivery).map(|why| why.title));
    let mut advice = |made: &AttemptView| {
        let why = explain_detail(made.error_detail?);
        if explained.contains(&why.title) {
            return None;
        }
        let advice = why.advice(visit.site);
        explained.push(why.title);
        Some(advice)
    };
    let cause = delivery.last_error_code.map(|code| explain(code, None).title).unwrap_or_default();
    let unlisted = (delivery.attempts as usize).saturating_sub(history.len());
    html! {
        ol.timeline {
            (step(Tone::Neutral, Icon::PLUS, t!("deliveries-queued"), exact(delivery.created_at)))
            @for (index, made) in history.iter().enumerate() {
                @let number = unlisted + index + 1;
                (attempt(number, made, html! {
                    @if let Some(advice) = advice(made) { p.advice { (advice) } }
                    (reply_to(number, replies))
                }))
            }
            @match (delivery.status, delivery.next_attempt_at) {
                (Status::Pending, Some(at)) if at > now => {
                    @let title = t_html!("deliveries-next-attempt", when = relative(at, now));
                    (step(Tone::Warn, Icon::CLOCK, title, exact(at)))
                },
                (Status::Pending, _) => {
                    (step(Tone::Warn, Icon::CLOCK, t!("deliveries-waiting"), t!("deliveries-waiting-about")))
                },
                (Status::Sending, _) => {
                    (step(Tone::Info, Icon::SEND, t!("delivery-sending"), t!("deliveries-sending-about")))
                },
                (Status::Failed, _) => {
                    (step(Tone::Neutral, Icon::PAUSE, t!("deliveries-stopped"), t!("deliveries-stopped-about")))
                },
                (Status::Cancelled, _) => (step(Tone::Neutral, Icon::CROSS, t!("delivery-cancelled"), cause)),
                (Status::Delivered, _) => {},
            }
        }
    }
}

fn attempt(number: usize, attempt: &AttemptView, more: Markup) -> Markup {
    let why = attempt.error_code.map(|code| explain_after(code, Some(attempt)));
    let (tone, icon, result) = match why {
        None => (Tone::Good, Icon::CHECK, t!("delivery-delivered")),
        Some(why) => (Tone::Bad, Icon::CROSS, why.title),
    };
    let title = html! {
        (result)
        @if let Some(status) = attempt.http_status { " " code.status { "HTTP " (status) } }
        @if let Some(detail) = attempt.error_detail { " " code.status { (detail) } }
    };
    let detail = [t!("deliveries-attempt", number = number), exact(attempt.started_at), millis(attempt.duration_ms)];
    step_with(tone, icon, title, detail.join(" · "), more)
}

fn reply_to(number: usize, replies: &[ReplyView]) -> Markup {
    let kept = |number| replies.iter().find(|reply| reply.attempt as usize == number);
    let Some(reply) = kept(number) else { return html! {} };
    let has_body = !reply.body.trim().is_empty();
    html! {
        @if has_body && kept(number - 1).is_some_and(|earlier| earlier.body == reply.body) {
            small { (t!("deliveries-reply-same")) }
        } @else if has_body {
            pre.reply tabindex="0" aria-label=(t!("deliveries-reply", number = number)) { (reply.body.trim()) }
            @if reply.truncated { small { (t!("deliveries-reply-cut")) } }
        } @else if reply.truncated {
            small { (t!("deliveries-reply-lost")) }
        } @else {
            small { (t!("deliveries-reply-empty")) }
        }
    }
}
