//! Two daily exports of a large layer that differ in one feature of a hundred: from the second file to its last alert.

use std::f64::consts::TAU;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::matching::watch;
use super::places::{Land, square};
use super::receiver::Receiver;
use super::server::{Server, megabytes, watchpost};
use super::{for_each, until};
use crate::app::App;
use crate::client::Client;

const TYPE: &str = "mpzp.changed";

/// Twelve vertices and eight fields, about 600 bytes. Its coordinates are irregular, as they would compress too well if not.
fn feature(land: Land, number: usize, day: usize) -> Value {
    let noise = |n: usize| ((number * 13 + n) as f64 * 0.618_033_988_749_895).fract();
    let [x, y] = land.corner(number).map(|degrees| degrees + land.side() / 2.0);
    let vertex = |n: usize| {
        let (angle, radius) = (TAU * (n % 12) as f64 / 12.0, land.side() * (0.2 + 0.25 * noise(n % 12)));
        [x + radius * angle.cos(), y + radius * angle.sin()].map(|degrees| (degrees * 1e7).round() / 1e7)
    };
    let purpose = if day > 0 && number % 100 == 37 { "ZP" } else { ["MN", "U", "R", "KD"][number % 4] };
    let properties = json!({"ID": number, "symbol": format!("{}{purpose}", number % 97), "purpose": purpose,
        "plan": format!("Uchwała nr {}/{}/2024", number % 61, number % 409), "area_m2": (noise(12) * 1e6).round() / 100.0,
        "max_height_m": 6 + number % 20, "in_force_since": format!("2024-{:02}-{:02}", 1 + number % 12, 1 + number % 28)});
    json!({"type": "Feature", "properties": properties,
        "geometry": {"type": "Polygon", "coordinates": [Vec::from_iter((0..=12).map(vertex))]}})
}

fn write_export(path: &Path, land: Land, day: usize) -> std::io::Result<()> {
    let mut file = BufWriter::new(std::fs::File::create(path)?);
    write!(file, r#"{{"type":"FeatureCollection","features":["#)?;
    for number in 0..land.parcels() {
        let mut feature = feature(land, number, day);
        feature["properties"]["exported"] = json!(format!("2027-01-{:02}", 1 + day));
        writeln!(file, "{}{feature}", if number == 0 { "" } else { "," })?;
    }
    write!(file, "]}}")?;
    file.into_inner()?.sync_all()
}

/// The type asks what the land preset's do, so each record is held against the municipalities. One parcel each will do.
async fn prepare(admin: &Client) {
    let fields = json!({"audience": "feed", "subject_fields": ["parcel_ids", "geometry"]});
    admin.put(&format!("/v1/admin/event-types/{TYPE}"), fields).await;
    let land = Land::of_about(1);
    for call in 0..land.calls() {
        let job = admin.post("/v1/admin/places", land.call(call)).await;
        let job = format!("/v1/jobs/{}", crate::client::text(&job["job_id"]));
        until(async || admin.get(&job).await["status"] == "done").await;
    }
}

/// Returns the command's peak memory.
async fn load_file(server: &Server, file: &Path) -> f64 {
    let mut command = watchpost();
    command
        .args(["layer", "load"])
        .arg(file)
        .args(["--source", "zones", "--type", TYPE, "--id", "ID", "--ignore", "exported"]);
    command.env("WATCHPOST_URL", format!("http://{}", server.address)).env("WATCHPOST_KEY", &server.admin.key);
    let mut process = command.stdout(Stdio::null()).spawn().expect("it starts");
    let mut peak = 0.0;
    loop {
        peak = megabytes(&process, "VmHWM").unwrap_or(peak);
        if let Some(status) = process.try_wait().expect("it is our child") {
            assert!(status.success(), "the load failed");
            return peak;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

pub async fn run(features: usize) {
    for land in [features / 10, features].map(Land::of_about) {
        time_the_command(land).await;
        count_the_writes(land).await;
    }
}

async fn time_the_command(land: Land) {
    let folder = TempDir::new_in("target").expect("a folder");
    let file = folder.path().join("zones.geojson");
    let server = Server::start().await;
    let receiver = Receiver::start();
    prepare(&server.admin).await;
    watch(&server.api, vec![json!({"polygon": square([16.0, 49.5], 5.0)})], &receiver.url(0)).await;
    write_export(&file, land, 0).expect("the disk has room");
    load_file(&server, &file).await;
    write_export(&file, land, 1).expect("the disk has room");
    server.rest().await;

    let changed = land.parcels() / 100;
    let began = Instant::now();
    let client_memory = load_file(&server, &file).await;
    until(async || receiver.others() >= changed).await;
    println!(
        "{} features ({} MB) to {} alerts in {:.1?}; peak memory {client_memory:.0} MB in the command and {:.0} MB in the server",
        land.parcels(),
        std::fs::metadata(&file).map_or(0, |file| file.len() / 1_000_000),
        receiver.others(),
        began.elapsed(),
        server.megabytes("VmHWM"),
    );
}

async fn count_the_writes(land: Land) {
    let app = App::start().await;
    prepare(&app.admin).await;
    for day in 0..2 {
        app.meter.start();
        let version = format!("/v1/admin/sources/zones/versions/{day}");
        for_each(0..land.parcels().div_ceil(1000), 2, async |call| {
            let record = |number| {
                let feature = feature(land, number, day);
                json!({"id": number.to_string(), "data": feature["properties"], "subject": {"geometry": feature["geometry"]}})
            };
            let records = Vec::from_iter((call * 1000..land.parcels().min((call + 1) * 1000)).map(record));
            app.admin.post(&format!("{version}/records"), json!({"type": TYPE, "records": records})).await;
        })
        .await;
        let loading = app.meter.stop();
        app.meter.start();
        app.admin
            .post(&format!("{version}/activate"), json!({"type": TYPE, "expires_at": "2100-01-01T00:00:00Z"}))
            .await;
        app.advance(Duration::from_secs(300)).await;
        let rest = app.meter.stop();
        let is_a_record = |name: &String| ["blk#", "ids#", "seg#"].iter().any(|kind| name.starts_with(kind));
        let clearing: u64 =
            rest.write_units_by_partition.iter().filter(|(name, _)| is_a_record(name)).map(|it| it.1).sum();
        if day == 1 {
            println!(
                "  write units: {} to load, {} to publish and file the events, {clearing} to delete the old version; {:.0} read units",
                loading.write_units,
                rest.write_units - clearing,
                loading.read_units + rest.read_units
            );
        }
    }
}
