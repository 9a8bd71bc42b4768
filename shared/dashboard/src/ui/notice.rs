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
    message: fn() -> String,
}

macro_rules! outcomes {
    ($($name:ident $code:literal $message:expr,)*) => {
        impl Done {
            $(pub const $name: Self = Self { code: $code, message: || $message };)*
            const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

outcomes! {
    ACKNOWLEDGED "acknowledged" t!("done-acknowledged"),
    CREATED "created" t!("done-created"),
    DELETED "deleted" t!("done-deleted"),
    DISCARDED "discarded" t!("done-discarded"),
    ERASED "erased" "The payload has been erased, and what was not yet sent is cancelled.".into(),
    PAUSED "paused" t!("done-paused"),
    REROUTED "rerouted" t!("done-rerouted"),
    RESUMED "resumed" t!("done-resumed"),
    RETIRED "retired" "Retired. Saving the type again brings it back.".into(),
    RETRIED "retried" t!("done-retried"),
    REVOKED "revoked" "Revoked. The key stops working within 30 seconds.".into(),
    ROTATED "rotated" t!("done-rotated"),
    SAVED "saved" t!("done-saved"),
    TESTED "tested" t!("done-tested"),
}

pub fn banner(tone: Tone, title: impl Render, detail: impl Render, actions: Markup) -> Markup {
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
            div.banner.good role="status" { (Icon::CHECK) div.words { ((done.message)()) } }
        }
    }
}
