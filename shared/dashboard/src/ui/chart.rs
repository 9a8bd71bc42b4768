//! Deliveries over time, as stacked bars. Sizes are SVG attributes, since the CSP allows no inline style.

use std::time::Duration;

use maud::{Markup, html};
use watchpost_domain::delivery::Status;
use watchpost_domain::time::{DAY, HOUR, Timestamp};
use watchpost_service::metrics::MetricsHour;

use super::format::{clock, count, day, number};
use super::parts::delivery_status;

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

    /// How long a bar is, how many bars there are, and how far apart the labels stand.
    fn scale(self) -> (Duration, u32, Duration) {
        match self {
            Self::Day => (HOUR, 24, 4 * HOUR),
            Self::Week => (3 * HOUR, 57, DAY),
        }
    }

    fn bars(self, series: &[MetricsHour], now: Timestamp) -> Vec<Bar> {
        let (step, bars, _) = self.scale();
        let bar = |start| {
            let mut layers = [0; 4];
            for (status, count) in
                series.iter().filter(|hour| hour.hour.floor(step) == start).flat_map(|h| &h.by_status)
            {
                layers[LAYERS.iter().position(|layer| layer == status).unwrap_or(1)] += count;
            }
            Bar { start, layers }
        };
        (0..bars).rev().map(|back| bar(now.floor(step) - step * back)).collect()
    }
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
    let (.., label_step) = range.scale();
    let top = ceiling(bars.iter().map(Bar::total).max().unwrap_or(0));
    let slots = bars.len() as f64;
    let sums: Vec<u64> = (0..LAYERS.len()).map(|layer| bars.iter().map(|bar| bar.layers[layer]).sum()).collect();
    html! {
        figure.chart {
            svg role="img" aria-label={ (count(sums.iter().sum(), "delivery", "deliveries")) " over time" } {
                @for quarter in 0..=4 {
                    @let y = share((4 - quarter) as f64, 4.0);
                    line x1="0" x2="100%" y1=(y) y2=(y) {}
                    text x="-10" y=(y) dy="4" text-anchor="end" { (short(top / 4 * quarter)) }
                }
                @for (slot, bar) in bars.iter().enumerate() {
                    (column(bar, slot as f64, slots, top as f64))
                    @if bar.start.floor(label_step) == bar.start {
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
                span.zone { "Times in UTC" }
            }
        }
    }
}

fn short(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        1000..1_000_000 => format!("{}k", value as f64 / 1e3),
        _ => format!("{}M", value as f64 / 1e6),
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
                (day(bar.start)) ", from " (clock(bar.start)) " UTC"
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
}
