//! Banners: what was just done, what was refused, and what needs attention.

use maud::{Markup, Render, html};

use super::format::sentence;
use super::icons::Icon;
use super::parts::Tone;
use crate::failure::wording;
use crate::visit::Visit;

/// An address carries only the code, so a crafted link cannot put words on a page.
#[derive(Clone, Copy)]
pub struct Done {
    pub code: &'static str,
    message: &'static str,
}

macro_rules! messages {
    ($($name:ident $code:literal $message:literal,)*) => {
        impl Done {
            $(pub const $name: Self = Self { code: $code, message: $message };)*
            const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

messages! {
    ACKNOWLEDGED "acknowledged" "Incident acknowledged. Reminders stop, and the next successful delivery resolves it.",
    CREATED "created" "Created.",
    DELETED "deleted" "Deleted.",
    DISCARDED "discarded" "The new secret was discarded. Signing has not changed.",
    ERASED "erased" "The payload has been erased, and what was not yet sent is cancelled.",
    PAUSED "paused" "Paused.",
    REROUTED "rerouted" "Saved. Whatever was queued has been cancelled, and a recovery can send it again.",
    RESUMED "resumed" "Resumed.",
    RETIRED "retired" "Retired. Saving the type again brings it back.",
    RETRIED "retried" "A new round of attempts has been queued.",
    REVOKED "revoked" "Revoked. The key stops working within 30 seconds.",
    ROTATED "rotated" "The new secret is in force. Keep accepting the old one for another minute.",
    SAVED "saved" "Saved.",
    TESTED "tested" "A test event has been queued.",
}

pub fn banner(tone: Tone, title: &str, detail: impl Render, actions: Markup) -> Markup {
    let icon = match tone {
        Tone::Good => Icon::CHECK,
        Tone::Bad | Tone::Warn => Icon::ALERT,
        Tone::Info | Tone::Neutral => Icon::INFO,
    };
    html! {
        div.banner.(tone) {
            (icon)
            div.words { strong { (title) } div { (detail) } }
            div.actions { (actions) }
        }
    }
}

pub fn refused(detail: &str) -> Markup {
    html! { div.banner.bad role="alert" { (Icon::ALERT) div.words { (sentence(detail)) } } }
}

/// The outcome of the form that led to this page.
pub fn of_visit(visit: &Visit) -> Markup {
    if let Some(refusal) = &visit.refusal {
        return refused(&wording(refusal).reason);
    }
    html! {
        @if let Some(done) = Done::ALL.iter().find(|done| visit.query.has("done", done.code)) {
            div.banner.good role="status" { (Icon::CHECK) div.words { (done.message) } }
        }
    }
}
