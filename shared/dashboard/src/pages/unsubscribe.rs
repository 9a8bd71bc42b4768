//! The page behind a price mail's unsubscribe link, for a recipient who has no account here.
//!
//! The token in the address is the whole authority, so the page needs no session and a post may come from anywhere.

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use maud::html;
use watchpost_domain::language::Language;
use watchpost_service::Service;

use crate::failure::Page;
use crate::fields::Fields;
use crate::ui::layout::unbranded;
use crate::viewer::in_language;
use crate::visit::if_found;

pub const PATH: &str = "/dashboard/unsubscribe";

/// Mail scanners fetch links, so only the button unsubscribes.
pub async fn ask(State(service): State<Service>, uri: Uri) -> Page {
    let query = Fields::of_query(&uri);
    let Some(language) = if_found(service.unsubscribe_language(query.text("token")).await)? else {
        return unknown_link();
    };
    let page = || {
        let body = html! {
            p.muted { (t!("unsubscribe-consequence")) }
            // With no action it is posted to this same address, as a mail provider's one-click request is.
            form method="post" { button.button.primary.wide { (t!("unsubscribe-button")) } }
        };
        unbranded(&t!("unsubscribe-question"), body)
    };
    Ok(in_language(language, page).into_response())
}

/// RFC 8058 forbids a redirect here. Its body, `List-Unsubscribe=One-Click`, says no more than the post itself.
pub async fn confirm(State(service): State<Service>, uri: Uri) -> Page {
    let query = Fields::of_query(&uri);
    let token = query.text("token");
    let Some(language) = if_found(service.unsubscribe_language(token).await)? else { return unknown_link() };
    service.unsubscribe(token).await?;
    let page = || unbranded(&t!("unsubscribe-done"), html! { p.muted { (t!("unsubscribe-confirmation")) } });
    Ok(in_language(language, page).into_response())
}

/// Nothing tells the reader's language.
fn unknown_link() -> Page {
    let body = html! {
        @for language in Language::ALL {
            p.muted lang=(language) { (in_language(language, || t!("unsubscribe-unknown"))) }
        }
    };
    Ok((StatusCode::NOT_FOUND, unbranded(&t!("not-found"), body)).into_response())
}
