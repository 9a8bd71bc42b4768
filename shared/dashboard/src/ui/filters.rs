//! The controls above a list, which show what the address asks for.

use maud::{Markup, Render, html};

use super::format::zone_name;
use super::typed_time::Precision;
use crate::visit::Visit;

/// For when [`has_typed_filter`], and nothing matches.
pub fn whole_names_advice() -> String {
    t!("filter-whole-names")
}

pub fn has_typed_filter(visit: &Visit) -> bool {
    ["tag", "type"].iter().any(|name| visit.query.get(name).is_some())
}

pub fn text_filter(visit: &Visit, name: &str, label: impl Render) -> Markup {
    html! {
        input type="search" name=(name) value=[visit.query.get(name)] placeholder=(label) aria-label=(label)
            spellcheck="false" autocapitalize="off";
    }
}

pub fn period_filter(visit: &Visit) -> Markup {
    html! {
        @for (name, label) in [("since", t!("from")), ("until", t!("until"))] {
            div.period {
                label.muted for=(name) title=(zone_name()) { (label) }
                (Precision::Minute.with_picker(html! {
                    input id=(name) name=(name) value=[visit.query.get(name)] placeholder=(Precision::Minute.example())
                        title=(zone_name()) autocomplete="off";
                }))
            }
        }
    }
}
