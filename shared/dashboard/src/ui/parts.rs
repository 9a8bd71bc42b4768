//! Small things that many pages show.

use maud::{Markup, Render, html};
use watchpost_domain::metadata::Metadata;
use watchpost_domain::{delivery, endpoint};

use super::icons::Icon;
use crate::fields::link;
use crate::visit::Visit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    Warn,
    Info,
    Neutral,
}

/// Its CSS class.
impl Render for Tone {
    fn render_to(&self, buffer: &mut String) {
        buffer.push_str(match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Warn => "warn",
            Self::Info => "info",
            Self::Neutral => "neutral",
        });
    }
}

pub fn badge(tone: Tone, label: impl Render) -> Markup {
    html! { span.badge.(tone) { (label) } }
}

pub fn delivery_status(status: delivery::Status) -> (Tone, String) {
    match status {
        delivery::Status::Pending => (Tone::Warn, t!("delivery-pending")),
        delivery::Status::Sending => (Tone::Info, t!("delivery-sending")),
        delivery::Status::Delivered => (Tone::Good, t!("delivery-delivered")),
        delivery::Status::Failed => (Tone::Bad, t!("delivery-failed")),
        delivery::Status::Cancelled => (Tone::Neutral, t!("delivery-cancelled")),
    }
}

pub fn delivery_badge(status: delivery::Status) -> Markup {
    let (tone, label) = delivery_status(status);
    badge(tone, label)
}

pub fn status_badge(status: endpoint::Status) -> Markup {
    match status {
        endpoint::Status::Active => badge(Tone::Good, t!("status-active")),
        endpoint::Status::Paused => badge(Tone::Neutral, t!("status-paused")),
        endpoint::Status::Disabled => badge(Tone::Bad, t!("status-disabled")),
        endpoint::Status::Suspended => badge(Tone::Warn, t!("status-suspended")),
    }
}

/// A titled card. `aside` stands opposite the title.
pub fn card(title: impl Render, aside: Markup, body: Markup) -> Markup {
    html! { section.card { header { h2 { (title) } div.actions { (aside) } } (body) } }
}

pub fn tile(label: impl Render, value: impl Render, note: impl Render) -> Markup {
    html! { div.card.tile { span { (label) } strong { (value) } small { (note) } } }
}

pub fn empty(icon: Icon, title: impl Render, advice: impl Render, action: Markup) -> Markup {
    html! { div.empty { span.emblem { (icon) } strong { (title) } p { (advice) } (action) } }
}

pub fn chips(names: &[String], most: usize) -> Markup {
    html! {
        span.chips {
            @for name in names.iter().take(most) { code.chip { (name) } }
            @if names.len() > most { span.muted { "+" (names.len() - most) } }
        }
    }
}

pub fn metadata(metadata: &Metadata) -> Markup {
    html! { @for (name, value) in metadata { div { span.muted { (name) ": " } code { (value) } } } }
}

/// An id or a secret, with a button that copies it.
pub fn copyable(text: impl std::fmt::Display, button_label: impl Render) -> Markup {
    html! {
        span.copyable {
            code { (text) }
            button.ghost.scripted type="button" data-copy aria-label=(button_label) title=(t!("copy")) {
                (Icon::COPY) (Icon::CHECK)
            }
        }
    }
}

/// Said wherever silence could be taken for an answer.
pub fn silence_caveat(visit: &Visit) -> Markup {
    html! { p.caveat { (t!("silence-caveat")) @if visit.offering.land { " " (t!("silence-caveat-land")) } } }
}

pub fn new_button(label: impl Render, path: &str) -> Markup {
    html! { a.button.primary href=(path) { (Icon::PLUS) (label) } }
}

/// Links to the next and the first page of a list, keeping its filters.
pub fn pager(visit: &Visit, path: &str, filters: &[&str], next_offset: Option<&str>) -> Markup {
    page_links(visit, path, filters, next_offset, [t!("page-newest"), t!("page-older")])
}

/// The same for a list in order of name.
pub fn pager_by_name(visit: &Visit, path: &str, filters: &[&str], next_offset: Option<&str>) -> Markup {
    page_links(visit, path, filters, next_offset, [t!("page-first"), t!("page-next")])
}

fn page_links(
    visit: &Visit,
    path: &str,
    filters: &[&str],
    next_offset: Option<&str>,
    [first, next]: [String; 2],
) -> Markup {
    let page = |offset| {
        let kept = filters.iter().map(|name| (*name, visit.query.get(name)));
        link(path, &kept.chain([("offset", offset)]).collect::<Vec<_>>())
    };
    let is_later = visit.query.get("offset").is_some();
    html! {
        @if is_later || next_offset.is_some() {
            nav.pager aria-label=(t!("pages")) {
                @if is_later { a.button href=(page(None)) { (first) } }
                @if next_offset.is_some() { a.button rel="next" href=(page(next_offset)) { (next) } }
            }
        }
    }
}
