//! The benchmarks behind `docs/performance.md`. Those that count table calls run in this process, and the rest
//! drive a real `watchpost serve` over loopback.

mod console;
mod growth;
mod history;
mod layer;
mod load;
mod matching;
mod places;
mod prices;
mod receiver;
mod scaling;
mod server;
mod speed;

use std::time::{Duration, Instant};

use futures::StreamExt;

pub const NAMES: [&str; 12] = [
    "speed", "svix", "growth", "backlog", "watches", "crowd", "places", "layer", "history", "prices", "console",
    "scaling",
];

/// `scale` multiplies the amount of data.
pub async fn run(name: &str, scale: f64) {
    let scaled = |count: usize| (count as f64 * scale) as usize;
    match name {
        "speed" => speed::run(scaled(20_000)).await,
        "svix" => speed::svix_beside_native(scaled(20_000)).await,
        "growth" => growth::stored(scaled(2_000_000)).await,
        "backlog" => growth::held(scaled(1_000_000)).await,
        "watches" => matching::among_items(scaled(1_000_000)).await,
        "crowd" => matching::crowd(scaled(50_000)).await,
        "places" => places::run(scaled(1_000_000)).await,
        "layer" => layer::run(scaled(1_000_000)).await,
        "history" => history::run(scaled(1_000_000)).await,
        "prices" => prices::run(scaled(200_000)).await,
        "console" => console::run(scaled(10_000)).await,
        _ => scaling::run(scale).await,
    }
}

fn percentile<T: PartialOrd + Copy>(mut values: Vec<T>, percent: usize) -> T {
    values.sort_by(|a, b| a.partial_cmp(b).expect("no measurement is NaN"));
    values[(values.len() * percent / 100).min(values.len() - 1)]
}

/// The median time of `count` runs.
async fn median_time(count: usize, run: impl AsyncFn(usize)) -> Duration {
    let mut times = Vec::new();
    for number in 0..count {
        let began = Instant::now();
        run(number).await;
        times.push(began.elapsed());
    }
    percentile(times, 50)
}

/// Runs a step for each number, `width` at a time.
async fn for_each(numbers: std::ops::Range<usize>, width: usize, step: impl AsyncFn(usize)) {
    futures::stream::iter(numbers).for_each_concurrent(width, |number| step(number)).await;
}

async fn until(holds: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(1200);
    while !holds().await {
        assert!(Instant::now() < deadline, "the work never ends");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// Waits until a process has used next to no processor time for a second, so that its store has finished compacting.
async fn rest(process: u32) {
    let ticks = || {
        let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).expect("this is Linux");
        stat.split_whitespace().skip(13).take(2).filter_map(|ticks| ticks.parse::<u64>().ok()).sum::<u64>()
    };
    until(async || {
        let before = ticks();
        tokio::time::sleep(Duration::from_secs(1)).await;
        ticks() <= before + 1
    })
    .await;
}

/// An even spread of points over Poland, however many are taken.
fn point(number: usize) -> [f64; 2] {
    let spread = |step: f64| (number as f64 * step).fract();
    [14.5 + 9.0 * spread(0.754_877_666_246_692_7), 49.5 + 5.0 * spread(0.569_840_290_998_053_2)]
}

fn parcel(number: usize) -> String {
    format!("14{:02}01_1.0001.{}", 1 + number % 60, 1 + number)
}
