//! `cargo cost` prints the dollars for a million deliveries and for an idle month, and fails above a limit.

use watchpost_tests::cost::{Bill, IDLE_LIMIT, LOADS, idle_bill, quiet_dollars};

/// Returns whether it is within the limit.
fn show(name: &str, bill: &Bill, limit: f64) -> bool {
    println!("{name}");
    for line in &bill.lines {
        println!("  {:<22}{:>14.3}{:>8.2}", line.what, line.amount, line.dollars);
    }
    println!("  {:<36}{:>8.2}", format!("Dollars, of at most {limit:.2}"), bill.total());
    bill.total() <= limit
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> anyhow::Result<()> {
    let mut is_within = show("An idle month", &idle_bill().await, IDLE_LIMIT);
    for load in LOADS {
        let bill = load.bill().await;
        is_within &=
            show(&format!("\n{}: the use of one delivery, and dollars a million", load.name), &bill, load.limit);
        println!("  {:<36}{:>8.2}", "Storage until it expires, besides", bill.storage_dollars);
    }
    println!("\nOne delivery a minute, dollars a million: {:.2}", quiet_dollars().await);
    anyhow::ensure!(is_within, "a bill is above its limit");
    Ok(())
}
