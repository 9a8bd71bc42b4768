//! `cargo cost` prints the dollars for a million deliveries, and fails above a load's limit.

use watchpost_tests::cost::LOADS;

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn main() -> anyhow::Result<()> {
    let mut over = Vec::new();
    for load in LOADS {
        let bill = load.bill().await;
        println!("{:<24}{:>14}{:>12}", load.name, "per delivery", "$ a million");
        for line in &bill.lines {
            println!("  {:<22}{:>14.3}{:>12.2}", line.what, line.per_delivery, line.dollars);
        }
        println!("  {:<36}{:>12.2}", format!("Total, of at most {:.2}", load.limit), bill.total());
        println!("  {:<36}{:>12.2}\n", "Storage until it expires, besides", bill.storage_dollars);
        over.extend((bill.total() > load.limit).then_some(load.name));
    }
    anyhow::ensure!(over.is_empty(), "above the limit: {}", over.join(", "));
    Ok(())
}
