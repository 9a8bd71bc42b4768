//! One search, through the several forms that count, list and export it.
//!
//! Each read is made under an idempotency key that names the search and the page. A reload, the back button or a second
//! download therefore gets the same answer again, and is not charged.

use maud::{Markup, html};
use serde_json::value::RawValue;
use watchpost_domain::ids::digest;
use watchpost_domain::json::check_nesting;
use watchpost_service::history::{EventCount, FeedEvent, HistoryParams, HistoryQuery};
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::{Caller, Error, Idempotency, Result};

use crate::fields::Fields;
use crate::ui::forms::post;
use crate::ui::layout::HISTORY;
use crate::ui::typed_time::read_time;
use crate::visit::Visit;

const SELECTORS: [&str; 12] = [
    "watch_id",
    "q",
    "parcel_ids",
    "gmina_teryt",
    "key",
    "point",
    "area",
    "types",
    "since",
    "until",
    "occurred_since",
    "occurred_until",
];

pub struct Search<'a> {
    pub visit: &'a Visit,
    query: HistoryQuery,
    /// Tells this search from a later one with the same selectors, which should find newer events.
    ticket: &'a str,
}

impl<'a> Search<'a> {
    pub fn read(visit: &'a Visit) -> Result<Self> {
        let form = &visit.form;
        let ticket = form.get("ticket").or(form.get("once"));
        let ticket = ticket.ok_or_else(|| Error::invalid(t!("history-incomplete")))?;
        Ok(Self { visit, query: read_query(form)?, ticket })
    }

    fn selectors(&self) -> impl Iterator<Item = (&'static str, &'a str)> {
        SELECTORS.into_iter().flat_map(|name| self.visit.form.all(name).map(move |value| (name, value)))
    }

    fn caller_for(&self, step: &str) -> Result<Caller> {
        let selectors = self.selectors().flat_map(|(name, value)| [name, value]);
        let parts: Vec<_> = [self.ticket, step].into_iter().chain(selectors).map(str::as_bytes).collect();
        let key = format!("dashboard history {}", hex::encode(digest(&parts)));
        Ok(self.visit.caller.clone().with_idempotency(Idempotency::new(&key, "POST", HISTORY.path, &[])?))
    }

    pub async fn count(&self) -> Result<EventCount> {
        Ok(self.visit.service.count_history(&self.caller_for("count")?, &self.query).await?.value)
    }

    pub async fn page(&self, limit: u64, offset: Option<&str>) -> Result<Listing<FeedEvent>> {
        let caller = self.caller_for(&format!("page {limit} {}", offset.unwrap_or_default()))?;
        let query = HistoryQuery { limit: Some(limit), offset: offset.map(str::to_owned), ..self.query.clone() };
        Ok(self.visit.service.read_history(&caller, &query).await?.value)
    }

    /// A form that goes on with this search, whatever has been typed into the page's own since.
    pub fn form(&self, fields: &[(&str, Option<&str>)], buttons: Markup) -> Markup {
        let extra = fields.iter().filter_map(|(name, value)| Some((*name, (*value)?)));
        let content = html! {
            input type="hidden" name="ticket" value=(self.ticket);
            @for (name, value) in self.selectors() { input type="hidden" name=(name) value=(value); }
            @for (name, value) in extra { input type="hidden" name=(name) value=(value); }
            div.actions { (buttons) }
        };
        post(self.visit, HISTORY.path, content)
    }
}

fn read_query(form: &Fields) -> Result<HistoryQuery> {
    let list = |values: Vec<&str>| (!values.is_empty()).then(|| values.join(","));
    let drawn = form.get("area").filter(|area| area.starts_with('{'));
    let start = |name| read_time(form, name).map(|day| day.map(|day| day.start().to_string()));
    let end = |name| read_time(form, name).map(|day| day.map(|day| day.end().to_string()));
    let params = HistoryParams {
        watch_id: form.owned("watch_id"),
        q: form.owned("q"),
        parcel_ids: list(form.words("parcel_ids").collect()),
        gmina_teryt: form.owned("gmina_teryt"),
        key: form.owned("key"),
        point: form.get("point").map(|point| with_decimal_points(point, 2)),
        area: form.get("area").filter(|_| drawn.is_none()).map(|area| with_decimal_points(area, 4)),
        types: list(form.all("types").collect()),
        since: start("since")?,
        until: end("until")?,
        occurred_since: start("occurred_since")?,
        occurred_until: end("occurred_until")?,
        ..HistoryParams::default()
    };
    let mut query = params.into_query(Paging::default())?;
    if let Some(json) = drawn {
        check_nesting(json.as_bytes()).map_err(|invalid| invalid.at("area"))?;
        let damaged =
            |error: serde_json::Error| Error::invalid_field("area", t!("history-not-json", error = error.to_string()));
        query.area = Some(RawValue::from_string(json.to_owned()).map_err(damaged)?);
    }
    Ok(query)
}

/// So many numbers as the API takes them. A comma is a decimal mark only where spaces or semicolons part the numbers.
fn with_decimal_points(typed: &str, wanted: usize) -> String {
    let words = typed.split(|c: char| c.is_whitespace() || c == ';').map(|word| word.trim_end_matches(','));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    // In `21 ,52` the comma parts the numbers.
    if words.len() != wanted || words.iter().any(|word| word.starts_with(',')) {
        return typed.to_owned();
    }
    words.iter().map(|word| word.replace(',', ".")).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_comma_is_taken_where_it_cannot_part_the_numbers() {
        for typed in ["21,5 52,25", "21,5; 52,25", "21,5;52,25", "21,5, 52,25", "21.5, 52.25", "21.5,52.25"] {
            assert_eq!(with_decimal_points(typed, 2), "21.5,52.25", "{typed}");
        }
        for typed in ["21,52", "21 ,52", "21,5,52", "20,51,22,53"] {
            assert_eq!(with_decimal_points(typed, 2), typed);
        }
    }
}
