//! Importing watchlists from a spreadsheet. Each row stands alone, and importing it again changes nothing.

use maud::{Markup, html};
use serde_json::value::to_raw_value;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_BATCH_WATCHLISTS;
use watchpost_service::prices::{NewWatchlist, NewWatchlists};
use watchpost_service::{Error, Result};
use watchpost_sheets::watchlists::{self, Entry};

use super::{IMPORT, path};
use crate::failure::Page;
use crate::fields::SPREADSHEET;
use crate::ui::format::{count, number, sentence, shortened};
use crate::ui::forms::field;
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, badge, card};
use crate::visit::Visit;

/// As many as are created well within one request's time.
const MAX_ROWS: usize = 1000;

/// With the reason, or the watchlist's id.
enum Outcome {
    Refused(String),
    Created(String),
    Existing(String),
}

struct RowResult {
    position: usize,
    row: String,
    product: String,
    outcome: Outcome,
}

struct Report {
    rows: Vec<RowResult>,
    unused: Vec<String>,
}

pub async fn form(visit: Visit) -> Page {
    show(&visit, html! {})
}

pub async fn submit(visit: Visit) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    match import(&visit).await {
        Ok(report) => show(&visit, results(&report)),
        Err(error) => form(visit.refused(error)?).await,
    }
}

fn show(visit: &Visit, results: Markup) -> Page {
    visit.require(Scope::WatchlistsWrite)?;
    let hint = "An xlsx or CSV file with a row for each watchlist. Those that you have already are left as they are.";
    let body = html! {
        (results)
        form.card.sheet method="post" action=(IMPORT) enctype="multipart/form-data" {
            (visit.tokens())
            div.padded.stack { (field(visit, SPREADSHEET, "Spreadsheet").hint(hint).required().input("file")) }
            dl.facts {
                dt { "Product" } dd { "Its id, as it is in the price data." }
                dt { "Target price" } dd { "Like 249.99 or 1 249,90 zł. Or else one of the next two." }
                dt { "Percent" } dd { "A drop from today's best offer, like 10." }
                dt { "Condition" } dd { "Needed only to say back in stock." }
                dt { "E-mail" } dd { "Optional. Without one, the alert goes to your endpoints." }
                dt { "Others" } dd { "Currency, Label and Language are optional. Headings may also be Finnish or Polish." }
            }
            footer { button.button.primary { "Import" } a.button href=(WATCHLISTS.path) { "Back to the list" } }
        }
    };
    visit.show(WATCHLISTS.titled("Import watchlists"), body)
}

async fn import(visit: &Visit) -> Result<Report> {
    let read = |bytes: &[u8]| watchlists::read(bytes).map_err(|invalid| invalid.at(SPREADSHEET).into());
    let import = visit.form.read_spreadsheet(read).await?;
    let import = import.ok_or_else(|| Error::invalid_field(SPREADSHEET, "choose a file"))?;
    if import.entries.len() > MAX_ROWS {
        let reason = format!("this page takes {} rows at a time; split the file", number(MAX_ROWS as u64));
        return Err(Error::invalid_field(SPREADSHEET, reason));
    }
    let mut rows = Vec::new();
    let mut readable = Vec::new();
    for (position, Entry { row, product, watchlist }) in import.entries.into_iter().enumerate() {
        let result = move |outcome| RowResult { position, row, product, outcome };
        match watchlist {
            Ok(watchlist) => readable.push((result, watchlist)),
            Err(invalid) => rows.push(result(Outcome::Refused(invalid.to_string()))),
        }
    }
    while !readable.is_empty() {
        let (results, batch): (Vec<_>, _) = readable.drain(..readable.len().min(MAX_BATCH_WATCHLISTS)).unzip();
        let outcomes = create(visit, batch, rows.len()).await?;
        rows.extend(results.into_iter().zip(outcomes).map(|(result, outcome)| result(outcome)));
    }
    rows.sort_by_key(|row| (!matches!(row.outcome, Outcome::Refused(_)), row.position));
    Ok(Report { rows, unused: import.unused })
}

async fn create(visit: &Visit, watchlists: Vec<NewWatchlist>, step: usize) -> Result<Vec<Outcome>> {
    let watchlists = watchlists.iter().map(|new| to_raw_value(new).expect("a watchlist can be written")).collect();
    let input = NewWatchlists { watchlists, skip_existing: true };
    let answers = visit.service.create_watchlists(&visit.caller_for_step(step)?, input).await?.value;
    let outcomes = answers.into_iter().map(|answer| match (answer.id, answer.duplicate) {
        (Some(id), None) => Outcome::Created(id),
        (Some(id), Some(_)) => Outcome::Existing(id),
        (None, _) => Outcome::Refused(answer.error.map(|error| without_field(&error.detail)).unwrap_or_default()),
    });
    Ok(outcomes.collect())
}

/// The API's names for the product and the address are none that the file has.
fn without_field(detail: &str) -> String {
    detail.trim_start_matches("canonical_product_id: ").trim_start_matches("channel: ").to_owned()
}

fn results(Report { rows, unused }: &Report) -> Markup {
    let tally = |wanted: fn(&Outcome) -> bool| rows.iter().filter(|row| wanted(&row.outcome)).count() as u64;
    let created = tally(|outcome| matches!(outcome, Outcome::Created(_)));
    let existing = tally(|outcome| matches!(outcome, Outcome::Existing(_)));
    let refused = tally(|outcome| matches!(outcome, Outcome::Refused(_)));
    let detail = html! {
        @if existing > 0 { (number(existing)) " existed already. " }
        @if refused > 0 { (count(refused, "row needs", "rows need")) " correcting; then import the whole file again. " }
        @if !unused.is_empty() { "Not read: " (unused.join(", ")) "." }
    };
    let table = html! {
        table.faults {
            thead { tr { th { "Where" } th { "Product" } th { "Result" } } }
            tbody {
                @for RowResult { row, product, outcome, .. } in rows {
                    tr {
                        td { "Row " (row) }
                        td.wrapped { code { (shortened(product)) } }
                        td.wrapped {
                            @match outcome {
                                Outcome::Refused(why) => span.fault { (sentence(why)) },
                                Outcome::Created(id) => a href=(path(id)) { (badge(Tone::Good, "Created")) },
                                Outcome::Existing(id) => a href=(path(id)) { (badge(Tone::Neutral, "Existed already")) },
                            }
                        }
                    }
                }
            }
        }
    };
    let tone = if refused > 0 { Tone::Warn } else { Tone::Good };
    html! {
        (banner(tone, &format!("{} created", count(created, "watchlist", "watchlists")), detail, html! {}))
        (card("Rows", html! {}, table))
    }
}
