//! A map of items and events, on which an area can be drawn. `assets/map` brings it to life.

mod figure;
mod outline;

use maud::{Markup, html};
use serde::Serialize;
use watchpost_domain::matching::Bounds;
use watchpost_service::Result;

pub use self::figure::{Figure, Point, thin_all};
use self::outline::Outline;
pub use self::outline::place;
use super::icons::Icon;
use crate::assets;
use crate::site::Site;
use crate::visit::Visit;

/// At about 22 bytes each, these leave a page well within what Lambda can send.
const MAX_ITEM_VERTICES: usize = 50_000;
const MAX_EVENT_VERTICES: usize = 20_000;
/// The script drops the item with this id once the field that it shows has changed.
const PREVIEW: &str = "preview";

/// Something on the map, and what is said when it is chosen.
#[derive(Default, Serialize)]
pub struct Feature {
    pub id: String,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// Where an event is marked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin: Option<Point>,
    #[serde(flatten)]
    pub figure: Figure,
}

impl Feature {
    /// Of the area that a form holds.
    pub fn preview(figure: Figure) -> Self {
        Self { id: PREVIEW.to_owned(), figure, ..Self::default() }
    }
}

/// A page has at most one.
#[derive(Serialize)]
pub struct Map {
    items: Vec<Feature>,
    events: Vec<Feature>,
    /// What is shown when there is nothing else.
    extent: Bounds,
    tiles: Option<String>,
    #[serde(skip)]
    credit: Option<String>,
    #[serde(skip)]
    has_municipalities: bool,
    /// The id of the form's field that takes a drawn area.
    field: Option<&'static str>,
}

impl Map {
    pub async fn load(visit: &Visit, mut items: Vec<Feature>, mut events: Vec<Feature>) -> Result<Self> {
        thin_all(items.iter_mut().map(|item| &mut item.figure), MAX_ITEM_VERTICES);
        thin_all(events.iter_mut().map(|event| &mut event.figure), MAX_EVENT_VERTICES);
        let tile_url = visit.service.options().tile_url.as_ref();
        Ok(Self {
            items,
            events,
            extent: visit.service.map_extent(&visit.caller).await?,
            tiles: tile_url.map(|url| url.template.clone()),
            credit: tile_url.and_then(|url| url.credit.clone()),
            has_municipalities: visit.offering.land,
            field: None,
        })
    }

    pub fn drawing_into(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && self.events.is_empty()
    }

    fn shows(&self, id: &str) -> bool {
        self.items.iter().chain(&self.events).any(|feature| feature.id == id)
    }

    /// A button that goes to an item or an event, if that is on the map.
    pub fn locator(&self, id: &str, title: &str) -> Markup {
        html! {
            @if self.shows(id) {
                button.ghost.scripted type="button" data-show=(id) aria-label=(t!("map-show-named", title = title))
                    title=(t!("map-show")) { (Icon::PIN) }
            }
        }
    }

    pub fn figure(&self) -> Markup {
        let outline = Outline::of(self.items.iter().map(|item| &item.figure).collect());
        html! {
            figure.map.tiled[self.tiles.is_some()] data-map=(serde_json::to_string(self).unwrap_or_default()) {
                @if self.has_municipalities || self.field.is_some() { (self.tools()) }
                (self.frame())
                @if let Some(outline) = outline {
                    div.still { (outline.drawing()) }
                    figcaption {
                        span.legend.item { (t!("map-watched")) }
                        @if !self.events.is_empty() { span.legend.event.scripted { (t!("map-matched")) } }
                        span.zone { (outline.caption()) }
                    }
                }
            }
            script src=(assets::url(Site::Dashboard, "map.js")) defer {}
        }
    }

    fn tools(&self) -> Markup {
        html! {
            div.tools.scripted {
                @if self.has_municipalities {
                    input type="search" data-part="search" list="municipalities" placeholder=(t!("watch-municipality"))
                        aria-label=(t!("map-search")) autocomplete="off" spellcheck="false";
                    datalist #municipalities {}
                }
                @if self.field.is_some() {
                    button.button type="button" data-act="start" { (Icon::AREA) (t!("map-draw")) }
                    button.button type="button" data-act="undo" hidden { (t!("map-undo")) }
                    button.button type="button" data-act="clear" hidden { (t!("map-discard")) }
                    button.button.primary type="button" data-act="finish" hidden { (t!("map-finish")) }
                }
            }
        }
    }

    fn frame(&self) -> Markup {
        let buttons = [
            ("in", t!("map-zoom-in"), Icon::PLUS),
            ("out", t!("map-zoom-out"), Icon::MINUS),
            ("fit", t!("map-fit"), Icon::FRAME),
        ];
        html! {
            div.frame.scripted {
                div.surface data-part="surface" tabindex="0" role="application"
                    aria-label=(t!("map-surface")) { div data-part="tiles" {} }
                div.zoom {
                    @for (action, label, icon) in buttons {
                        button.button type="button" data-act=(action) aria-label=(label) title=(label) { (icon) }
                    }
                }
                div.note data-part="note" aria-live="polite" hidden {
                    strong {} small {} a.small { (t!("map-open-delivery")) }
                }
                p.advice data-part="advice" aria-live="polite" data-first-corners=(t!("map-first-corners"))
                    data-more-corners=(t!("map-more-corners")) data-adjust=(t!("map-adjust"))
                    data-not-found=[self.has_municipalities.then(|| t!("map-not-found"))] {}
                span.scale data-part="scale" {}
                @if let Some(credit) = &self.credit { span.credit { (credit) } }
            }
        }
    }
}
