//! The figures, chart and latest deliveries of a workspace or of one endpoint.

use maud::{Markup, html};
use watchpost_domain::delivery::Status;
use watchpost_domain::ids::EndpointId;
use watchpost_domain::time::MINUTE;
use watchpost_service::Result;
use watchpost_service::deliveries::{DeliveryFilter, DeliveryView};
use watchpost_service::metrics::{Metrics, MetricsFilter};

use crate::ui::chart::{Range, chart};
use crate::ui::explain::explain;
use crate::ui::format::{millis, number, percent};
use crate::ui::icons::Icon;
use crate::ui::layout::DELIVERIES;
use crate::ui::parts::{card, empty, tile};
use crate::visit::{Visit, first};

const LATEST: u64 = 8;

pub struct Traffic {
    metrics: Metrics,
    pub latest: Vec<DeliveryView>,
}

impl Traffic {
    pub async fn load(visit: &Visit, endpoint: Option<&EndpointId>) -> Result<Self> {
        let subscription_id = endpoint.map(ToString::to_string);
        let filter = DeliveryFilter { subscription_id: subscription_id.clone(), ..Default::default() };
        Ok(Self {
            metrics: visit.service.delivery_metrics(&visit.caller, &MetricsFilter { subscription_id }).await?,
            latest: visit.service.list_deliveries(&visit.caller, &filter, &first(LATEST)).await?.result,
        })
    }

    /// Whether there are deliveries so new that the metrics may not have them all.
    pub fn is_fresh(&self, visit: &Visit) -> bool {
        self.latest.first().is_some_and(|newest| visit.now < newest.created_at + MINUTE)
    }

    fn awaits_first_count(&self, visit: &Visit) -> bool {
        self.metrics.total == 0 && self.is_fresh(visit)
    }

    pub fn tiles(&self, visit: &Visit) -> Markup {
        let Metrics { total, by_status, success_rate, latency_ms, .. } = &self.metrics;
        let or_dash = |value: Option<String>| value.unwrap_or_else(|| "–".to_owned());
        let failed = by_status.get(&Status::Failed).copied().unwrap_or(0);
        let counting = self.awaits_first_count(visit);
        let seen = self.latest.len() as u64;
        let most_within = latency_ms.p95.map(|p95| t!("traffic-most-within", time = millis(p95)));
        let note = |known: Option<String>, unknown: String| {
            known.unwrap_or_else(|| if counting { t!("traffic-counting") } else { unknown })
        };
        html! {
            @if counting {
                (tile(DELIVERIES.name(), html! { (seen) @if seen == LATEST { "+" } }, t!("traffic-last-minute")))
            } @else {
                (tile(DELIVERIES.name(), number(*total), t!("traffic-last-week")))
            }
            (tile(
                t!("traffic-success-rate"),
                or_dash(success_rate.map(percent)),
                note(success_rate.map(|_| t!("traffic-failed", count = failed)), t!("traffic-none-finished")),
            ))
            (tile(
                t!("traffic-latency"),
                or_dash(latency_ms.p50.map(millis)),
                note(most_within, t!("traffic-no-attempts")),
            ))
        }
    }

    /// `path` is the page that shows it.
    pub fn chart(&self, visit: &Visit, path: &str) -> Markup {
        if self.awaits_first_count(visit) {
            let advice = t!("traffic-first-advice");
            return html! { section.card { (empty(Icon::BARS, t!("traffic-first"), advice, html! {})) } };
        }
        let range = match visit.query.text("range") {
            "day" => Range::Day,
            "week" => Range::Week,
            _ => Range::fitting(&self.metrics.series, visit.now),
        };
        let choices = [(Range::Day, "day", t!("traffic-day")), (Range::Week, "week", t!("traffic-week"))];
        let switch = html! {
            nav.switch aria-label=(t!("traffic-period")) {
                @for (choice, code, label) in choices {
                    a href={ (path) "?range=" (code) } aria-current=[(choice == range).then_some("true")] { (label) }
                }
            }
        };
        html! {
            @if self.metrics.total > 0 {
                (card(t!("traffic-over-time"), switch, chart(&self.metrics.series, range, visit.now)))
            }
        }
    }

    /// Why deliveries have not arrived, most common first.
    pub fn errors(&self) -> Markup {
        let mut errors: Vec<_> = self.metrics.by_error_code.iter().collect();
        errors.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let rows = html! {
            ul.rows {
                @for (code, count) in &errors {
                    @let why = explain(**code, None);
                    li { div { strong { (why.title) } small { (why.meaning) } } b { (number(**count)) } }
                }
            }
        };
        html! { @if !errors.is_empty() { (card(t!("traffic-causes"), html! {}, rows)) } }
    }
}
