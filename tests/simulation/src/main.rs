//! `cargo simulate SEEDS` runs seeds from 0, and `cargo simulate FIRST..END` a range of them. With
//! `SIMULATION_TRACE=TEXT` it prints each write whose key holds that text, such as an id from a violation.

use anyhow::{Context, ensure};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> anyhow::Result<()> {
    let seeds = std::env::args().nth(1).context("give a number of seeds, or a range like 17..18")?;
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    let seeds = first.parse()?..end.parse()?;
    let (tally, failures) = watchpost_simulation::run_many(seeds.clone());
    tally.iter().for_each(|(what, count)| println!("{count:>10}  {what}"));
    for (seed, violations) in &failures {
        violations.iter().take(4).for_each(|violation| println!("seed {seed}: {violation}"));
    }
    ensure!(failures.is_empty(), "{} of {} seeds failed", failures.len(), seeds.count());
    println!("{} seeds passed", seeds.count());
    Ok(())
}
