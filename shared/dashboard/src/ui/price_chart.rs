//! A price over time as a line of steps, which breaks where there was no offer.

use std::fmt::Write;

use maud::{Markup, html};
use watchpost_domain::price::Price;
use watchpost_domain::time::{DAY, HOUR, Timestamp};
use watchpost_service::prices::PricePoint;

use super::format::{clock, date, day, decimal, zone_name};

/// The part of the width, at least, that the newest price takes. It may have begun a moment ago.
const NEWEST_SHARE: f64 = 0.03;

/// A price that held from one place to another. Places are in percent of the width.
struct Step {
    from: f64,
    to: f64,
    price: Option<Price>,
}

/// A price axis with round marks.
struct Axis {
    bottom: f64,
    interval: f64,
    intervals: u32,
}

impl Axis {
    fn around(lowest: f64, highest: f64) -> Self {
        // A price that never moved still needs a height.
        let range = (highest - lowest).max(highest / 20.0).max(1e-6);
        let magnitude = 10_f64.powf((range / 4.0).log10().floor());
        let round = [1.0, 2.0, 5.0].map(|digit| digit * magnitude).into_iter().find(|round| *round >= range / 4.0);
        let interval = round.unwrap_or(10.0 * magnitude);
        let first = (lowest / interval - 0.25).floor().max(0.0);
        let last = (highest / interval + 0.25).ceil();
        Self { bottom: first * interval, interval, intervals: (last - first) as u32 }
    }

    /// In percent of the height, from the top.
    fn y(&self, value: f64) -> f64 {
        100.0 - (value - self.bottom) * 100.0 / (self.interval * f64::from(self.intervals))
    }

    /// Each with its place and its label.
    fn marks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = if self.interval >= 1.0 { 0 } else { (-self.interval.log10()).ceil().max(2.0) as usize };
        (0..=self.intervals).map(move |mark| {
            let value = self.bottom + self.interval * f64::from(mark);
            (self.y(value), decimal(format!("{value:.decimals$}")))
        })
    }
}

/// Near enough to draw.
fn approximately(price: Price) -> f64 {
    price.to_string().parse().unwrap_or_default()
}

fn percent(place: f64) -> String {
    format!("{place:.2}%")
}

fn steps(history: &[PricePoint], start: Timestamp, end: Timestamp) -> Vec<Step> {
    let x = |at: Timestamp| at.since(start).div_duration_f64(end.since(start)) * 100.0;
    let ends = history.iter().skip(1).map(|next| x(next.at)).chain([100.0]);
    history.iter().zip(ends).map(|(point, to)| Step { from: x(point.at), to, price: point.price }).collect()
}

fn line(steps: &[Step], axis: &Axis) -> String {
    let mut path = String::new();
    let mut is_drawing = false;
    for Step { from, to, price } in steps {
        if let Some(y) = price.map(|price| axis.y(approximately(price))) {
            let start = if is_drawing { "V".to_owned() } else { format!("M{from:.2} ") };
            write!(path, "{start}{y:.2}H{to:.2}").expect("a string takes any text");
        }
        is_drawing = price.is_some();
    }
    path
}

/// As the viewer's language writes it.
pub fn amount(price: Price) -> String {
    decimal(price.with_cents())
}

pub fn money(price: Price, currency: &str) -> String {
    format!("{} {currency}", amount(price))
}

/// For those who cannot see the chart.
fn summary(currency: &str, start: Timestamp, extremes: [Price; 2], latest: Option<Price>) -> String {
    let date = date(start);
    let [lowest, highest] = extremes.map(amount);
    match latest.map(amount) {
        Some(latest) => t!(
            "watchlists-chart-summary",
            currency = currency,
            date = date,
            lowest = lowest,
            highest = highest,
            latest = latest
        ),
        None => t!(
            "watchlists-chart-summary-no-offer",
            currency = currency,
            date = date,
            lowest = lowest,
            highest = highest
        ),
    }
}

/// `history` is oldest first. `None` if it has no price to draw.
pub fn price_chart(history: &[PricePoint], target: Option<Price>, currency: &str, now: Timestamp) -> Option<Markup> {
    let prices = history.iter().filter_map(|point| point.price);
    let lowest = prices.clone().min()?;
    let highest = prices.max()?;
    let axis = Axis::around(
        approximately(lowest.min(target.unwrap_or(lowest))),
        approximately(highest.max(target.unwrap_or(highest))),
    );
    let start = history.first()?.at;
    let newest = history.last()?;
    let end = now.max(newest.at + newest.at.since(start).mul_f64(NEWEST_SHARE)).max(start + HOUR);
    let steps = steps(history, start, end);
    let when = |at| if end.since(start) < 3 * DAY { format!("{} {}", day(at), clock(at)) } else { date(at) };
    let summary = summary(currency, start, [lowest, highest], newest.price);
    let in_bold = |price| html! { b { (money(price, currency)) } };
    Some(html! {
        figure.chart.prices {
            svg role="img" aria-label=(summary) {
                @for Step { from, to, .. } in steps.iter().filter(|step| step.price.is_none()) {
                    rect.gap.neutral x=(percent(*from)) width=(percent(to - from)) height="100%" {}
                }
                @for (y, label) in axis.marks() {
                    line x1="0" x2="100%" y1=(percent(y)) y2=(percent(y)) {}
                    text x="-10" y=(percent(y)) dy="4" text-anchor="end" { (label) }
                }
                @for (share, anchor) in [(0.0, "start"), (0.5, "middle"), (1.0, "end")] {
                    text.(anchor) x=(percent(share * 100.0)) y="100%" dy="20" text-anchor=(anchor) {
                        (when(start + end.since(start).mul_f64(share)))
                    }
                }
                @if let Some(y) = target.map(|target| percent(axis.y(approximately(target)))) {
                    line.target.good x1="0" x2="100%" y1=(y) y2=(y) {}
                }
                // A path cannot be given in percent, so it has a frame of its own that stretches.
                svg viewBox="0 0 100 100" preserveAspectRatio="none" overflow="visible" {
                    path.info d=(line(&steps, &axis)) {}
                }
            }
            figcaption {
                span.legend.info { (t_html!("watchlists-chart-lowest", price = in_bold(lowest))) }
                @if let Some(target) = target {
                    span.legend.good.dashed { (t_html!("watchlists-chart-target", price = in_bold(target))) }
                }
                @if steps.iter().any(|step| step.price.is_none()) {
                    span.legend.neutral { (t!("watchlists-no-offer")) }
                }
                span.zone { (t!("chart-zone", zone = zone_name())) }
            }
        }
    })
}
