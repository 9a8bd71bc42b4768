//! The events that a watch matched lately. They are read from its deliveries, which unlike the history are not metered.

use futures::future::try_join_all;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;
use watchpost_domain::ids::ItemId;
use watchpost_domain::matching::Bounds;
use watchpost_service::Result;
use watchpost_service::deliveries::{DeliveryFilter, DeliveryView};
use watchpost_service::watches::WatchView;

use crate::pages::deliveries;
use crate::ui::format::relative;
use crate::ui::map::{Figure, Map};
use crate::ui::parts::card;
use crate::visit::{Visit, first, if_found};

const RECENT: u64 = 25;
const NAMED_ITEMS: usize = 3;

pub struct Match {
    pub delivery: DeliveryView,
    label: Option<String>,
    /// Empty if the event has no shape.
    pub figure: Figure,
    pub items: Vec<MatchedItem>,
}

/// What is used of a delivery's body. One from an earlier release has no subject.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    subject: Option<Subject>,
    matched: Vec<MatchedItem>,
}

#[derive(Default, Deserialize)]
struct Subject {
    label: Option<String>,
    geometry: Option<Value>,
    /// In place of a large geometry.
    bbox: Option<Bounds>,
}

#[derive(Deserialize)]
pub struct MatchedItem {
    pub id: ItemId,
    label: Option<String>,
    parcel_id: Option<String>,
    gmina_teryt: Option<String>,
    key: Option<String>,
}

impl Match {
    /// `None` for a test event, which matched nothing.
    async fn load(visit: &Visit, delivery: DeliveryView) -> Result<Option<Self>> {
        let payload = if_found(visit.service.get_payload(&visit.caller, delivery.id.as_str()).await)?;
        let Body { subject, matched } =
            payload.and_then(|payload| serde_json::from_slice(&payload.body).ok()).unwrap_or_default();
        let Subject { label, geometry, bbox } = subject.unwrap_or_default();
        let figure = geometry.as_ref().map(Figure::of_geojson).or(bbox.map(Figure::of_bounds)).unwrap_or_default();
        Ok((!matched.is_empty()).then_some(Self { delivery, label, figure, items: matched }))
    }

    pub fn title(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.delivery.event_type)
    }

    pub fn item_names(&self) -> String {
        let names = self.items.iter().take(NAMED_ITEMS).map(|item| {
            let names = [&item.label, &item.parcel_id, &item.gmina_teryt, &item.key];
            names.into_iter().find_map(Option::clone).unwrap_or_else(|| t!("watch-an-area"))
        });
        let names = names.collect::<Vec<_>>().join(", ");
        match self.items.len().saturating_sub(NAMED_ITEMS) {
            0 => names,
            others => t!("watch-names-and-more", names = names, count = others),
        }
    }
}

/// Newest first.
pub async fn recent(visit: &Visit, watch: &WatchView) -> Result<Vec<Match>> {
    let filter = DeliveryFilter { subscription_id: Some(watch.id.webhook().to_string()), ..Default::default() };
    let deliveries = visit.service.list_deliveries(&visit.caller, &filter, &first(RECENT)).await?.result;
    let matches = try_join_all(deliveries.into_iter().map(|delivery| Match::load(visit, delivery))).await?;
    Ok(matches.into_iter().flatten().collect())
}

pub fn list(visit: &Visit, watch: &WatchView, matches: &[Match], map: &Map) -> Markup {
    let rows = html! {
        ul.rows.matches {
            @for found in matches {
                li {
                    div {
                        a.clipped href=(deliveries::path(&found.delivery.id)) { strong { (found.title()) } }
                        small.clipped { (relative(found.delivery.created_at, visit.now)) " · " (found.item_names()) }
                    }
                    (map.locator(found.delivery.id.as_str(), found.title()))
                }
            }
            @if matches.is_empty() {
                li.muted {
                    @if watch.webhook.is_some() { (t!("watch-matches-none")) }
                    @else { (t!("watch-matches-need-webhook")) }
                }
            }
        }
    };
    let all = html! {
        @if !matches.is_empty() { a href=(deliveries::of_endpoint(&watch.id.webhook())) { (t!("watch-matches-all")) } }
    };
    card(t!("watch-matches"), all, rows)
}
