//! The selectors of a search.

use maud::{Markup, html};
use watchpost_domain::ids::Mode;
use watchpost_service::Result;
use watchpost_service::workspaces::Usage;

use crate::pages::{catalogue, watches};
use crate::ui::format::count;
use crate::ui::forms::field;
use crate::ui::layout::HISTORY;
use crate::ui::map::Map;
use crate::ui::type_picker::{Purpose, TypePicker, is_searching};
use crate::visit::Visit;

pub fn is_free(visit: &Visit) -> bool {
    visit.caller.mode() == Some(Mode::Test)
}

pub fn price_of_counting(visit: &Visit) -> &'static str {
    if is_free(visit) { "Reads are free in test mode." } else { "Counting costs one read." }
}

/// `None` if there is no limit.
pub fn reads_left(usage: &Usage) -> Option<u64> {
    usage.event_read_limit.map(|limit| limit.saturating_sub(usage.events_read))
}

pub async fn show(visit: &Visit, usage: &Usage) -> Result<Markup> {
    let watches = watch_options(visit).await?;
    let picker = TypePicker::load(visit, Purpose::History).await?;
    let map = Map::load(visit, Vec::new(), Vec::new()).await?.drawing_into("area");
    let is_used = |names: &[&str]| names.iter().any(|name| visit.form.get(name).is_some());
    Ok(html! {
        form.card method="post" action=(HISTORY.path) {
            (visit.tokens())
            div.padded.search {
                div.grid {
                    (field(visit, "q", "Words").example("plan miejscowy").hint("In the event's label.").input("text"))
                    (field(visit, "gmina_teryt", "Municipality").example("146501_1").hint("Its TERYT code.").input("text"))
                    (field(visit, "key", "Key").input("text"))
                    @if watches.len() > 1 { (field(visit, "watch_id", "Watch").hint("What its items match.").select(&watches)) }
                }
                (field(visit, "parcel_ids", "Parcels").example("146510_8.0502.1/3").hint("Any of these, one on each line.").lines(2))
                (dates(visit))
                @if !picker.is_empty() {
                    details open[is_used(&["types"]) || is_searching(visit)] {
                        summary { "Only some types of event" }
                        (picker.show(visit, field(visit, "types", "Types")))
                    }
                }
                details open[is_used(&["point", "area"])] { summary { "Only at a place on the map" } (place(visit, &map)) }
            }
            footer {
                button.button.primary { "Count the events" }
                small {
                    (price_of_counting(visit)) " "
                    @match reads_left(usage) {
                        Some(0) => "Your plan has no reads left this month; ask your provider for more.",
                        Some(left) => { "You have " (count(left, "read", "reads")) " left this month." },
                        None => {},
                    }
                }
            }
        }
    })
}

fn dates(visit: &Visit) -> Markup {
    html! {
        div.grid {
            (field(visit, "since", "Detected from").hint("When it reached us, by UTC days.").input("date"))
            (field(visit, "until", "Detected until").input("date"))
            (field(visit, "occurred_since", "Occurred from").hint("The date that its source gives.").input("date"))
            (field(visit, "occurred_until", "Occurred until").input("date"))
        }
    }
}

fn place(visit: &Visit, map: &Map) -> Markup {
    html! {
        div.stack {
            (map.figure())
            div.pair {
                (field(visit, "area", "Area")
                    .example("20.9,52.1,21.2,52.4")
                    .hint("Drawn above, GeoJSON, or west,south,east,north.")
                    .input("text"))
                (field(visit, "point", "Point").example("21.0122,52.2297").hint("Longitude, then latitude.").input("text"))
            }
        }
    }
}

/// A watch that is asked for is always among them, or the form would drop it and search everything.
async fn watch_options(visit: &Visit) -> Result<Vec<(String, String)>> {
    let mut options = vec![(String::new(), "Any, or none".to_owned())];
    options.extend(catalogue::watches(visit, |watch| (watch.id.to_string(), watches::name(&watch))).await?.result);
    let unlisted = visit.form.get("watch_id").filter(|wanted| options.iter().all(|(id, _)| id != wanted));
    options.extend(unlisted.map(|id| (id.to_owned(), id.to_owned())));
    Ok(options)
}
