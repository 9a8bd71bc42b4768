//! Deliveries over time, as stacked bars. Sizes are SVG attributes, since the CSP allows no inline style.

use maud::{Markup, html};
use watchpost_domain::delivery::Status;
use watchpost_domain::time::{DAY, HOUR, Moment, Timestamp};
use watchpost_service::metrics::MetricsHour;

use super::format::{clock, day, decimal, number, zone_name};
use super::parts::delivery_status;
use crate::viewer;

/// From the bottom of a bar to its top. What is being sent counts as pending.
const LAYERS: [Status; 4] = [Status::Delivered, Status::Pending, Status::Failed, Status::Cancelled];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Range {
    Day,
    Week,
}

struct Bar {
    start: Timestamp,
    layers: [u64; 4],
}

impl Bar {
    fn total(&self) -> u64 {
        self.layers.iter().sum()
    }
}

impl Range {
    /// The shorter one, if it shows everything.
    pub fn fitting(series: &[MetricsHour], now: Timestamp) -> Self {
        if series.iter().all(|hour| hour.hour + DAY > now) { Self::Day } else { Self::Week }
    }

    /// In hours: how far back it goes, how long a bar is, and how far apart the labels stand.
    fn scale(self) -> (u32, u8, u8) {
        match self {
            Self::Day => (23, 1, 4),
            Self::Week => (168, 3, 24),
        }
    }

    fn bars(self, series: &[MetricsHour], now: Timestamp) -> Vec<Bar> {
        let (hours_back, bar_hours, _) = self.scale();
        let mut bars = Vec::new();
        for start in (0..=hours_back).rev().map(|back| now.floor(HOUR) - HOUR * back) {
            // An hour that the clocks repeat has a bar of its own.
            if bars.is_empty() || bar_hours == 1 || begins_period(start, bar_hours) {
                bars.push(Bar { start, layers: [0; 4] });
            }
            let Some(Bar { layers, .. }) = bars.last_mut() else { continue };
            for (status, count) in series.iter().filter(|hour| hour.hour == start).flat_map(|hour| &hour.by_status) {
                layers[LAYERS.iter().position(|layer| layer == status).unwrap_or(1)] += count;
            }
        }
        bars
    }
}

/// Whether this is the first hour to begin in a period of so many hours, counted from the viewer's midnight.
///
/// The metrics go by the hours of UTC, so in a zone like India's a day's first bar begins at half past.
fn begins_period(hour: Timestamp, hours: u8) -> bool {
    let period = |time: Timestamp| {
        let local = viewer::zone().to_datetime(Moment::from(time).into());
        (local.date(), local.hour().unsigned_abs() / hours)
    };
    period(hour) != period(hour - HOUR)
}

/// A round number, at least `most`, whose quarters are whole.
fn ceiling(most: u64) -> u64 {
    let steps = (0..18).flat_map(|power| [1, 2, 3, 4, 5, 6, 8].map(|digit| digit * 10_u64.pow(power)));
    steps.map(|step| step * 4).find(|top| *top >= most).unwrap_or(most)
}

fn share(part: f64, whole: f64) -> String {
    format!("{:.2}%", part * 100.0 / whole)
}

pub fn chart(series: &[MetricsHour], range: Range, now: Timestamp) -> Markup {
    let bars = range.bars(series, now);
    let (.., label_hours) = range.scale();
    let top = ceiling(bars.iter().map(Bar::total).max().unwrap_or(0));
    let slots = bars.len() as f64;
    let sums: Vec<u64> = (0..LAYERS.len()).map(|layer| bars.iter().map(|bar| bar.layers[layer]).sum()).collect();
    html! {
        figure.chart {
            svg role="img" aria-label=(t!("chart-summary", count = sums.iter().sum::<u64>())) {
                @for quarter in 0..=4 {
                    @let y = share((4 - quarter) as f64, 4.0);
                    line x1="0" x2="100%" y1=(y) y2=(y) {}
                    text x="-10" y=(y) dy="4" text-anchor="end" { (short(top / 4 * quarter)) }
                }
                @for (slot, bar) in bars.iter().enumerate() {
                    (column(bar, slot as f64, slots, top as f64))
                    @if begins_period(bar.start, label_hours) {
                        text.when x=(share(slot as f64 + 0.5, slots)) y="100%" dy="20" text-anchor="middle" {
                            @if range == Range::Day { (clock(bar.start)) } @else { (day(bar.start)) }
                        }
                    }
                }
            }
            figcaption {
                @for (status, sum) in LAYERS.into_iter().zip(sums) {
                    @let (tone, label) = delivery_status(status);
                    span.legend.(tone) { (label) " " b { (number(sum)) } }
                }
                span.zone { (t!("chart-zone", zone = zone_name())) }
            }
        }
    }
}

fn short(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        1000..1_000_000 => format!("{}k", decimal(value as f64 / 1e3)),
        _ => format!("{}M", decimal(value as f64 / 1e6)),
    }
}

fn column(bar: &Bar, slot: f64, slots: f64, top: f64) -> Markup {
    let mut reached = 0.0;
    let layers = LAYERS.into_iter().zip(bar.layers).filter(|(_, count)| *count > 0).map(|(status, count)| {
        // One failure among thousands must still show.
        let height = (count as f64).max(top / 120.0);
        reached += height;
        (delivery_status(status), count, top - reached, height)
    });
    let layers: Vec<_> = layers.collect();
    html! {
        g {
            title {
                (t!("chart-bar", day = day(bar.start), clock = clock(bar.start)))
                @for ((_, label), count, ..) in &layers { "\n" (label) ": " (number(*count)) }
            }
            rect.slot x=(share(slot, slots)) width=(share(1.0, slots)) height="100%" {}
            @for ((tone, _), _, y, height) in &layers {
                rect.(tone) x=(share(slot + 0.16, slots)) y=(share(*y, top)) width=(share(0.68, slots))
                    height=(share(*height, top)) rx="1.5" {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_of_bars_holds_every_hour_that_the_metrics_cover() {
        let now: Timestamp = "2026-03-08T13:20:00Z".parse().unwrap();
        let by_status = || [(Status::Delivered, 2), (Status::Sending, 1)].into();
        let hour = |back| MetricsHour { hour: (now - HOUR * back).floor(HOUR), total: 3, by_status: by_status() };
        let bars = Range::Week.bars(&(0..=168).map(hour).collect::<Vec<_>>(), now);
        assert_eq!(bars.iter().map(Bar::total).sum::<u64>(), 3 * 169);
        assert_eq!(bars[1].layers, [6, 3, 0, 0]);
    }

    #[test]
    fn a_day_begins_at_the_viewers_midnight_or_as_near_as_the_metrics_allow() {
        // Helsinki's clocks skip 03:00 on 29 March.
        let now: Timestamp = "2026-03-31T13:20:00Z".parse().unwrap();
        for (zone, midnight) in [("Europe/Helsinki", "00:00"), ("America/Denver", "00:00"), ("Asia/Kolkata", "00:30")] {
            let viewer = viewer::Viewer { zone: jiff::tz::TimeZone::get(zone).ok(), ..Default::default() };
            let labelled: Vec<_> = viewer::viewed_by(viewer, || {
                let starts = Range::Week.bars(&[], now).into_iter().map(|bar| bar.start);
                starts.filter(|start| begins_period(*start, 24)).map(clock).collect()
            });
            assert_eq!(labelled, [midnight; 7], "{zone}");
        }
    }
}
