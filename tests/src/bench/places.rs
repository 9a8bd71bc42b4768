//! Matching by outline among many parcels: a small event, and one the size of a province.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::matching::watch;
use super::{for_each, median_time, rest};
use crate::app::App;

/// Square municipalities, twenty to a side, over about as much land as Poland has.
pub const GMINAS: usize = 400;
const GMINA_DEGREES: f64 = 0.25;
const WATCHES: usize = 2000;
const ITEMS_PER_WATCH: usize = 10;
const WORKSPACES: usize = 50;
const SAMPLES: usize = 300;

/// All the land, cut into parcels of one size.
#[derive(Clone, Copy)]
pub struct Land {
    /// Along a municipality's side.
    parcels_across: usize,
}

pub fn square([west, south]: [f64; 2], side: f64) -> Value {
    let [east, north] = [west + side, south + side];
    json!({"type": "Polygon", "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]]})
}

fn gmina_code(gmina: usize) -> String {
    format!("14{:02}{:02}", 1 + gmina / 20, 1 + gmina % 20)
}

fn gmina_corner(gmina: usize) -> [f64; 2] {
    [16.0 + (gmina % 20) as f64 * GMINA_DEGREES, 49.5 + (gmina / 20) as f64 * GMINA_DEGREES]
}

impl Land {
    pub fn of_about(parcels: usize) -> Self {
        Self { parcels_across: (parcels as f64 / GMINAS as f64).sqrt().ceil() as usize }
    }

    pub fn parcels(self) -> usize {
        GMINAS * self.parcels_across.pow(2)
    }

    pub fn side(self) -> f64 {
        GMINA_DEGREES / self.parcels_across as f64
    }

    /// Municipalities of all kinds take turns.
    pub fn id(self, parcel: usize) -> String {
        let gmina = parcel / self.parcels_across.pow(2);
        format!("{}_{}.0001.{parcel}", gmina_code(gmina), [2, 5, 2, 1][gmina % 4])
    }

    pub fn corner(self, parcel: usize) -> [f64; 2] {
        let across = self.parcels_across;
        let [west, south] = gmina_corner(parcel / across.pow(2));
        [west + (parcel % across) as f64 * self.side(), south + (parcel / across % across) as f64 * self.side()]
    }

    /// The bodies of the calls that load it.
    pub fn calls(self) -> usize {
        1 + self.parcels().div_ceil(1000)
    }

    pub fn call(self, number: usize) -> Value {
        let gmina = |n| json!({"gmina_teryt": gmina_code(n) + "2", "geometry": square(gmina_corner(n), GMINA_DEGREES)});
        let parcel = |n| json!({"parcel_id": self.id(n), "geometry": square(self.corner(n), self.side())});
        match number.checked_sub(1) {
            None => json!({"places": Vec::from_iter((0..GMINAS).map(gmina))}),
            Some(n) => json!({"places": Vec::from_iter((n * 1000..self.parcels().min((n + 1) * 1000)).map(parcel))}),
        }
    }

    /// A watch's parcels lie in a row.
    fn first_watched_by(self, watch: usize) -> usize {
        watch * self.parcels() / WATCHES
    }
}

/// With a ragged border of 5,000 vertices.
fn province() -> Value {
    let vertex = |n: u32| {
        let angle = TAU * f64::from(n) / 5000.0;
        let radius = 1.0 + 0.1 * (7.0 * angle).sin() + 0.02 * (131.0 * angle).sin();
        [18.4 + 1.3 * radius * angle.cos(), 52.1 + 0.8 * radius * angle.sin()]
    };
    json!({"type": "Polygon", "coordinates": [Vec::from_iter((0..5000).map(vertex))]})
}

async fn publish(app: &App, geometry: Value) {
    app.admin
        .post("/v1/admin/events", json!({"type": "flood.changed", "subject": {"geometry": geometry}, "data": 0}))
        .await;
    while !app.workers.are_idle() {
        std::thread::sleep(Duration::from_micros(20));
    }
}

pub async fn run(parcels: usize) {
    for land in [parcels / 10, parcels].map(Land::of_about) {
        let app = App::start().await;
        let fields = json!({"audience": "feed", "subject_fields": ["parcel_ids", "geometry"]});
        app.admin.put("/v1/admin/event-types/flood.changed", fields).await;
        let began = Instant::now();
        for_each(0..land.calls(), 2, async |call| drop(app.admin.post("/v1/admin/places", land.call(call)).await))
            .await;
        app.settle().await;
        println!("{} parcels loaded in {:.1?}", land.parcels(), began.elapsed());

        let mut clients = Vec::new();
        for number in 0..WORKSPACES {
            clients.push(app.workspace(&format!("w{number}"), json!({"watch_item_limit": null})).await);
        }
        let hook = app.receivers.hook(&[]);
        for_each(0..WATCHES, 4, async |number| {
            let items = (0..ITEMS_PER_WATCH).map(|n| json!({"parcel_id": land.id(land.first_watched_by(number) + n)}));
            watch(&clients[number % WORKSPACES], items.collect(), &hook.url).await;
        })
        .await;
        app.advance(Duration::from_secs(300)).await;
        rest(std::process::id()).await;

        let small = async |sample: usize| {
            let inside =
                land.corner(land.first_watched_by(sample * WATCHES / SAMPLES)).map(|it| it + land.side() / 3.0);
            publish(&app, square(inside, 0.0003)).await;
        };
        for (name, samples, event) in [("a small event", SAMPLES, None), ("a province", 5, Some(province()))] {
            let deliver = async |sample| match &event {
                Some(geometry) => publish(&app, geometry.clone()).await,
                None => small(sample).await,
            };
            let before = hook.received().len();
            let time = median_time(samples, &deliver).await;
            let deliveries = (hook.received().len() - before) as f64 / samples as f64;
            app.meter.start();
            median_time(samples, &deliver).await;
            let reading = app.meter.stop();
            let [reads, units] = [reading.table_reads as f64, reading.read_units].map(|total| total / samples as f64);
            println!("  {name}: {time:.2?}, {reads:.1} reads and {units:.1} read units for {deliveries:.1} deliveries");
        }
    }
}
