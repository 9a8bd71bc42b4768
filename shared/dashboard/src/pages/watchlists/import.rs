//! Importing watchlists from a spreadsheet. Each row stands alone, and importing it again changes nothing.

use maud::{Markup, html};
use serde_json::value::to_raw_value;
use watchpost_domain::Invalid;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_BATCH_WATCHLISTS;
use watchpost_service::prices::{NewWatchlist, NewWatchlists};
use watchpost_service::{Error, Result};
use watchpost_sheets::watchlists::{self, Entry};

use super::{IMPORT, path};
use crate::failure::Page;
use crate::fields::SPREADSHEET;
use crate::ui::format::{sentence, shortened};
use crate::ui::forms::field;
use crate::ui::layout::WATCHLISTS;
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, badge, card};
use crate::visit::Visit;
use crate::words::translated;

/// As many as are created well within one request's time.
const MAX_ROWS: usize = 1000;

/// With the reason, or the watchlist's id.
enum Outcome {
    Refused(String),
    Created(String),
    Existing(String),
}

impl Outcome {
    fn show(&self) -> Markup {
        html! {
            @match self {
                Self::Refused(why) => span.fault { (sentence(why)) },
                Self::Created(id) => a href=(path(id)) { (badge(Tone::Good, t!("watchlists-import-row-created"))) },
                Self::Existing(id) => a href=(path(id)) { (badge(Tone::Neutral, t!("watchlists-import-row-existed"))) },
            }
        }
    }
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
    let hint = t!("watchlists-import-hint");
    let body = html! {
        (results)
        form.card.sheet method="post" action=(IMPORT) enctype="multipart/form-data" {
            (visit.tokens())
            div.padded.stack {
                (field(visit, SPREADSHEET, t!("watchlists-import-file")).hint(hint).required().input("file"))
            }
            dl.facts {
                dt { (t!("watchlists-product")) } dd { (t!("watchlists-import-product-about")) }
                dt { (t!("watchlists-import-target")) } dd { (t!("watchlists-import-target-about")) }
                dt { (t!("watchlists-import-percent")) } dd { (t!("watchlists-import-percent-about")) }
                dt { (t!("watchlists-import-condition")) } dd { (t!("watchlists-import-condition-about")) }
                dt { (t!("watchlists-import-email")) } dd { (t!("watchlists-import-email-about")) }
                dt { (t!("watchlists-import-others")) } dd { (t!("watchlists-import-others-about")) }
            }
            footer {
                button.button.primary { (t!("watchlists-import")) }
                a.button href=(WATCHLISTS.path) { (t!("watchlists-import-back")) }
            }
        }
    };
    visit.show(WATCHLISTS.titled(t!("watchlists-import-title")), body)
}

async fn import(visit: &Visit) -> Result<Report> {
    let read = |bytes: &[u8]| watchlists::read(bytes).map_err(|invalid| invalid.at(SPREADSHEET).into());
    let import = visit.form.read_spreadsheet(read).await?;
    let import = import.ok_or_else(|| Error::invalid_field(SPREADSHEET, t!("watchlists-import-choose")))?;
    if import.entries.len() > MAX_ROWS {
        let reason = t!("watchlists-import-too-long", most = MAX_ROWS);
        return Err(Error::invalid_field(SPREADSHEET, reason));
    }
    let mut rows = Vec::new();
    let mut readable = Vec::new();
    for (position, Entry { row, product, watchlist }) in import.entries.into_iter().enumerate() {
        let result = move |outcome| RowResult { position, row, product, outcome };
        match watchlist {
            Ok(watchlist) => readable.push((result, watchlist)),
            Err(Invalid { mut detail, .. }) => {
                detail.reason = translated(&detail.reason);
                rows.push(result(Outcome::Refused(detail.to_string())));
            }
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
        (None, _) => Outcome::Refused(answer.error.map(|error| reason(&error.detail)).unwrap_or_default()),
    });
    Ok(outcomes.collect())
}

/// Without the API's name for the field, which is none that the file has.
fn reason(detail: &str) -> String {
    let field_and_reason = detail.split_once(": ").filter(|(field, _)| !field.contains(' '));
    translated(field_and_reason.map_or(detail, |(_, reason)| reason))
}

/// Takes an [`Entry::row`].
fn row_name(row: &str) -> String {
    match row.split_once(" of ") {
        Some((row, sheet)) => t!("watchlists-import-row-of-sheet", row = row, sheet = sheet),
        None => t!("watchlists-import-row", row = row),
    }
}

/// Takes one of [`watchlists::Import::unused`].
fn place_name(place: &str) -> String {
    if let Some(sheet) = place.strip_prefix("the sheet ") {
        return t!("watchlists-import-sheet", sheet = sheet);
    }
    let column = place.trim_start_matches("column ");
    match column.split_once("\") of ") {
        Some((start, sheet)) => {
            let column = [start, "\")"].concat();
            t!("watchlists-import-column-of-sheet", column = column, sheet = sheet)
        }
        None => t!("watchlists-import-column", column = column),
    }
}

fn results(Report { rows, unused }: &Report) -> Markup {
    let tally = |wanted: fn(&Outcome) -> bool| rows.iter().filter(|row| wanted(&row.outcome)).count() as u64;
    let created = tally(|outcome| matches!(outcome, Outcome::Created(_)));
    let existing = tally(|outcome| matches!(outcome, Outcome::Existing(_)));
    let refused = tally(|outcome| matches!(outcome, Outcome::Refused(_)));
    let unused: Vec<_> = unused.iter().map(|place| place_name(place)).collect();
    let detail = html! {
        @if existing > 0 { (t!("watchlists-import-existing", count = existing)) " " }
        @if refused > 0 { (t!("watchlists-import-refused", count = refused)) " " }
        @if !unused.is_empty() { (t!("watchlists-import-unread", places = unused.join(", "))) }
    };
    let table = html! {
        table.faults {
            thead {
                tr {
                    th { (t!("watchlists-import-where")) } th { (t!("watchlists-product")) }
                    th { (t!("watchlists-import-result")) }
                }
            }
            tbody {
                @for RowResult { row, product, outcome, .. } in rows {
                    tr {
                        td { (row_name(row)) }
                        td.wrapped { code { (shortened(product)) } }
                        td.wrapped { (outcome.show()) }
                    }
                }
            }
        }
    };
    let tone = if refused > 0 { Tone::Warn } else { Tone::Good };
    html! {
        (banner(tone, t!("watchlists-import-created", count = created), detail, html! {}))
        (card(t!("watchlists-import-rows"), html! {}, table))
    }
}
