//! The feed's history. Reading it is metered, so a GET only fills in the form, and each button says what it costs.

mod export;
mod form;
mod results;
mod search;

use axum::Router;
use axum::routing::get;
use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::time::DAY;
use watchpost_service::history::export::Format;
use watchpost_service::watches::WatchView;
use watchpost_service::{Result, Service};

use self::export::Export;
use self::search::Search;
use super::standing;
use crate::failure::Page;
use crate::ui::forms::post;
use crate::ui::layout::HISTORY;
use crate::ui::parts::{card, silence_caveat};
use crate::ui::type_picker::is_searching;
use crate::ui::typed_time::Precision;
use crate::visit::Visit;

pub fn routes() -> Router<Service> {
    Router::new().route(HISTORY.path, get(blank).post(submit))
}

async fn blank(mut visit: Visit) -> Page {
    visit.require(Scope::EventsRead)?;
    visit.form = visit.query.clone();
    show(visit, html! {}).await
}

async fn show(visit: Visit, outcome: Markup) -> Page {
    let usage = visit.service.usage(&visit.caller, None).await?;
    let body = html! {
        (standing::suspension(&visit, &usage))
        (outcome)
        (form::show(&visit, &usage).await?)
        (silence_caveat(&visit))
    };
    visit.show(HISTORY.screen().about(t!("history-about")), body)
}

async fn submit(visit: Visit) -> Page {
    visit.require(Scope::EventsRead)?;
    if is_searching(&visit) {
        return show(visit, html! {}).await;
    }
    match respond(&visit).await {
        Ok(Response::Section(outcome)) => show(visit, outcome).await,
        Ok(Response::File(file)) => Ok(file),
        Err(error) => show(visit.refused(error)?, html! {}).await,
    }
}

enum Response {
    /// To stand above the form.
    Section(Markup),
    File(axum::response::Response),
}

async fn respond(visit: &Visit) -> Result<Response> {
    let search = Search::read(visit)?;
    let format = match visit.form.text("action") {
        "csv" => Format::Csv,
        "geojson" => Format::GeoJson,
        "list" => return Ok(Response::Section(results::list(&search).await?)),
        _ => return Ok(Response::Section(results::quote(&search).await?)),
    };
    let export = Export::gather(&search, format).await?;
    Ok(if export.may_be_sent(&search) {
        Response::File(export.into_file())
    } else {
        Response::Section(export.notice(&search))
    })
}

/// For a watch's page.
pub fn look_back(visit: &Visit, watch: &WatchView) -> Markup {
    if !visit.can(Scope::EventsRead) {
        return html! {};
    }
    let fields = html! {
        input type="hidden" name="watch_id" value=(watch.id);
        input type="hidden" name="since" value=(Precision::Day.write(visit.now - DAY * 30));
        button.button { (t!("history-count")) }
    };
    let body = html! {
        div.words {
            small { (t!("history-look-back-about")) " " (form::price_of_counting(visit)) }
            (post(visit, HISTORY.path, fields))
        }
    };
    card(t!("history-look-back"), html! {}, body)
}
