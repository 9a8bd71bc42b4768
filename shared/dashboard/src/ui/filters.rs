//! The controls above a list, which show what the address asks for.

use maud::{Markup, html};
use watchpost_domain::time::{INSTANT, MINUTE, Timestamp};
use watchpost_service::{Error, Result};

use crate::fields::Fields;
use crate::visit::Visit;

/// For when [`has_typed_filter`], and nothing matches.
pub const WHOLE_NAMES: &str =
    "Give a wildcard like order.* or the whole name of a type. A tag must be whole, and its case counts.";

pub fn has_typed_filter(visit: &Visit) -> bool {
    ["tag", "type"].iter().any(|name| visit.query.get(name).is_some())
}

pub fn text_filter(visit: &Visit, name: &str, label: &str) -> Markup {
    html! {
        input type="search" name=(name) value=[visit.query.get(name)] placeholder=(label) aria-label=(label)
            spellcheck="false" autocapitalize="off";
    }
}

pub fn period_filter(visit: &Visit) -> Markup {
    html! {
        @for (name, label) in [("since", "From"), ("until", "Until")] {
            label.period { span.muted { (label) " (UTC)" } input type="datetime-local" name=(name) value=[visit.query.get(name)]; }
        }
    }
}

/// As a `datetime-local` input holds it.
pub fn as_input(time: Timestamp) -> String {
    time.floor(MINUTE).to_string().trim_end_matches(":00Z").to_owned()
}

/// The fields `since` and `until`. They hold whole minutes, so all of the last one is taken in.
pub fn read_period(fields: &Fields) -> Result<(Option<Timestamp>, Option<Timestamp>)> {
    let read = |name| {
        let parse = |text| format!("{text}Z").parse().map_err(|_| Error::invalid_field(name, "give a date and a time"));
        fields.get(name).map(parse).transpose()
    };
    Ok((read("since")?, read("until")?.map(|until: Timestamp| until.floor(MINUTE) + MINUTE - INSTANT)))
}
