//! The page behind a price mail's unsubscribe link, for a recipient who has no account here.
//!
//! The token in the address is the whole authority, so the page reads no cookie and a post may come from anywhere.

use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use maud::html;
use watchpost_domain::language::Language;
use watchpost_service::Service;

use crate::failure::Page;
use crate::fields::Fields;
use crate::ui::layout::unbranded;
use crate::visit::if_found;

pub const PATH: &str = "/dashboard/unsubscribe";

struct Words {
    question: &'static str,
    consequence: &'static str,
    button: &'static str,
    done: &'static str,
    confirmation: &'static str,
    unknown: &'static str,
}

fn words(language: Language) -> Words {
    match language {
        Language::En => Words {
            question: "Stop price alerts?",
            consequence: "This stops all the price alerts that this sender mails to your address.",
            button: "Unsubscribe",
            done: "You are unsubscribed",
            confirmation: "Your price alerts from this sender have been stopped. You can close this page.",
            unknown: "This link is incomplete or no longer works. Use the link in your newest price alert.",
        },
        Language::Fi => Words {
            question: "Lopetetaanko hintahälytykset?",
            consequence: "Tämä lopettaa kaikki hintahälytykset, jotka tämä lähettäjä lähettää osoitteeseesi.",
            button: "Peru tilaus",
            done: "Tilaus on peruttu",
            confirmation: "Tämän lähettäjän hintahälytykset on lopetettu. Voit sulkea tämän sivun.",
            unknown: "Linkki on puutteellinen tai ei enää toimi. Käytä uusimman hintahälytyksesi linkkiä.",
        },
        Language::Pl => Words {
            question: "Wyłączyć alerty cenowe?",
            consequence: "Wyłączysz wszystkie alerty cenowe, które ten nadawca wysyła na Twój adres.",
            button: "Wypisz się",
            done: "Subskrypcja została anulowana",
            confirmation: "Alerty cenowe od tego nadawcy zostały wyłączone. Możesz zamknąć tę stronę.",
            unknown: "Ten link jest niepełny lub już nie działa. Użyj linku z najnowszego alertu cenowego.",
        },
    }
}

/// Mail scanners fetch links, so only the button unsubscribes.
pub async fn ask(State(service): State<Service>, uri: Uri) -> Page {
    let query = Fields::of_query(&uri);
    let Some(language) = if_found(service.unsubscribe_language(query.text("token")).await)? else {
        return unknown_link();
    };
    let words = words(language);
    let body = html! {
        p.muted { (words.consequence) }
        // With no action it is posted to this same address, as a mail provider's one-click request is.
        form method="post" { button.button.primary.wide { (words.button) } }
    };
    Ok(unbranded(language, words.question, body).into_response())
}

/// RFC 8058 forbids a redirect here. Its body, `List-Unsubscribe=One-Click`, says no more than the post itself.
pub async fn confirm(State(service): State<Service>, uri: Uri) -> Page {
    let query = Fields::of_query(&uri);
    let token = query.text("token");
    let Some(language) = if_found(service.unsubscribe_language(token).await)? else { return unknown_link() };
    service.unsubscribe(token).await?;
    let words = words(language);
    Ok(unbranded(language, words.done, html! { p.muted { (words.confirmation) } }).into_response())
}

/// Nothing tells the reader's language.
fn unknown_link() -> Page {
    let body = html! {
        @for language in [Language::En, Language::Fi, Language::Pl] {
            p.muted lang=(language) { (words(language).unknown) }
        }
    };
    Ok((StatusCode::NOT_FOUND, unbranded(Language::En, "Not found", body)).into_response())
}
