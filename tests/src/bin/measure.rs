//! `cargo measure [NAME...] [SCALE]` runs benchmarks: all of them unless some are named, at a scale of 1 unless given.

use anyhow::ensure;
use watchpost_tests::bench::{self, NAMES};

/// As in the `watchpost` command, for the benchmarks that run in this process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut names: Vec<String> = std::env::args().skip(1).collect();
    let scale = names.pop_if(|last| last.parse::<f64>().is_ok()).map_or(Ok(1.0), |scale| scale.parse())?;
    ensure!(names.iter().all(|name| NAMES.contains(&name.as_str())), "the benchmarks are {}", NAMES.join(", "));
    if std::env::var_os("WATCHPOST_BIN").is_none() {
        ensure!(std::process::Command::new("cargo").args(["build", "--release"]).status()?.success(), "no binary");
    }
    for name in NAMES.into_iter().filter(|name| names.is_empty() || names.iter().any(|wanted| wanted == name)) {
        println!("== {name}");
        bench::run(name, scale).await;
    }
    Ok(())
}
