//! The selectors of a search.

use maud::{Markup, html};
use watchpost_domain::ids::Mode;
use watchpost_service::Result;
use watchpost_service::workspaces::Usage;

use crate::pages::{catalogue, watches};
use crate::ui::format::zone_name;
use crate::ui::forms::field;
use crate::ui::layout::HISTORY;
use crate::ui::map::Map;
use crate::ui::type_picker::{Purpose, TypePicker, is_searching};
use crate::ui::typed_time::Precision;
use crate::visit::Visit;

pub fn is_free(visit: &Visit) -> bool {
    visit.caller.mode() == Some(Mode::Test)
}

pub fn price_of_counting(visit: &Visit) -> String {
    if is_free(visit) { t!("history-free") } else { t!("history-price-of-counting") }
}

/// `None` if there is no limit.
pub fn reads_left(usage: &Usage) -> Option<u64> {
    usage.event_read_limit.map(|limit| limit.saturating_sub(usage.events_read))
}

pub async fn show(visit: &Visit, usage: &Usage) -> Result<Markup> {
    let watches = watch_options(visit).await?;
    let picker = TypePicker::load(visit, Purpose::History).await?;
    let has_place = is_shown(visit, visit.offering.areas, &["point", "area"]);
    let map = if has_place { Some(Map::load(visit, Vec::new(), Vec::new()).await?.drawing_into("area")) } else { None };
    Ok(html! {
        form.card method="post" action=(HISTORY.path) {
            (visit.tokens())
            div.padded.search {
                (subject(visit, &watches))
                (dates(visit))
                @if !picker.is_empty() {
                    details open[is_used(visit, &["types"]) || is_searching(visit)] {
                        summary { (t!("history-some-types")) }
                        (picker.show(visit, field(visit, "types", t!("history-types"))))
                    }
                }
                @if let Some(map) = &map {
                    details open[is_used(visit, &["point", "area"])] {
                        summary { (t!("history-place")) }
                        (place(visit, map))
                    }
                }
            }
            footer {
                button.button.primary { (t!("history-count")) }
                small {
                    (price_of_counting(visit)) " "
                    @match reads_left(usage) {
                        Some(0) => (t!("history-no-reads-left")),
                        Some(left) => (t!("history-reads-left", count = left)),
                        None => {},
                    }
                }
            }
        }
    })
}

fn is_used(visit: &Visit, names: &[&str]) -> bool {
    names.iter().any(|name| visit.form.get(name).is_some())
}

/// A selector that a link has filled in is shown too, or the form would drop it and search everything.
fn is_shown(visit: &Visit, is_offered: bool, names: &[&str]) -> bool {
    is_offered || is_used(visit, names)
}

fn subject(visit: &Visit, watches: &[(String, String)]) -> Markup {
    let has_land = is_shown(visit, visit.offering.land, &["gmina_teryt", "parcel_ids"]);
    let words = field(visit, "q", t!("history-words")).hint(t!("history-words-hint"));
    let words = if has_land { words.example("plan miejscowy") } else { words };
    html! {
        div.grid {
            (words.input("text"))
            @if has_land {
                (field(visit, "gmina_teryt", t!("history-municipality"))
                    .example("146501_1")
                    .hint(t!("history-municipality-hint"))
                    .input("text"))
            }
            @if is_shown(visit, visit.offering.keys, &["key"]) {
                (field(visit, "key", t!("history-key")).input("text"))
            }
            @if watches.len() > 1 {
                (field(visit, "watch_id", t!("history-watch")).hint(t!("history-watch-hint")).select(watches))
            }
        }
        @if has_land {
            (field(visit, "parcel_ids", t!("history-parcels"))
                .example("146510_8.0502.1/3")
                .hint(t!("history-parcels-hint"))
                .lines(2))
        }
    }
}

fn dates(visit: &Visit) -> Markup {
    let fields = [
        field(visit, "since", t!("history-detected-from")).hint(t!("history-detected-hint", zone = zone_name())),
        field(visit, "until", t!("history-detected-until")),
        field(visit, "occurred_since", t!("history-occurred-from")).hint(t!("history-occurred-hint")),
        field(visit, "occurred_until", t!("history-occurred-until")),
    ];
    html! { div.grid { @for field in fields { (field.time(Precision::Day)) } } }
}

fn place(visit: &Visit, map: &Map) -> Markup {
    html! {
        div.stack {
            (map.figure())
            div.pair {
                (field(visit, "area", t!("history-area"))
                    .example(t!("history-area-example"))
                    .hint(t!("history-area-hint"))
                    .input("text"))
                (field(visit, "point", t!("history-point"))
                    .example(t!("history-point-example"))
                    .hint(t!("history-point-hint"))
                    .input("text"))
            }
        }
    }
}

/// A watch that is asked for is always among them, or the form would drop it and search everything.
async fn watch_options(visit: &Visit) -> Result<Vec<(String, String)>> {
    let mut options = vec![(String::new(), t!("history-any-watch"))];
    options.extend(catalogue::watches(visit, |watch| (watch.id.to_string(), watches::name(&watch))).await?.result);
    let unlisted = visit.form.get("watch_id").filter(|wanted| options.iter().all(|(id, _)| id != wanted));
    options.extend(unlisted.map(|id| (id.to_owned(), id.to_owned())));
    Ok(options)
}
