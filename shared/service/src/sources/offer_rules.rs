//! Holding a version's best offers to the type that their changes are published as.

use watchpost_domain::time::DAY;
use watchpost_store::records::offers::{OfferScan, as_record};
use watchpost_store::records::source::Version;
use watchpost_store::records::subject::parse_subject;
use watchpost_store::tasks::concurrently;
use watchpost_store::{Mark, PAGE, Range, Seen, Store, keys};

use super::record_rules::{RecordRules, TIME_FOR_CHECKS};
use crate::{Error, RefusalKind, Result};

const SHARDS_AT_ONCE: usize = 4;

/// Each shard that passes is marked, so a request that runs out of time is taken up where it ended. The marks name the
/// `count` of offers, so that a later load is checked too.
pub async fn check_offers(store: &Store, version: &Version, count: u64, rules: &RecordRules<'_>) -> Result<()> {
    let Some(hash) = rules.hash() else { return Ok(()) };
    let stop_at = store.now() + TIME_FOR_CHECKS;
    let check = async |shard: String| {
        let mark = keys::dedupe(&["checked", &shard, &hash, &count.to_string()]);
        if store.item(&mark).await?.is_some() {
            return Ok(());
        }
        if stop_at < store.now() {
            let reason = "its offers are still being held to the type; send this again until it is accepted";
            return Err(Error::refused(RefusalKind::Unfinished, "unavailable", reason));
        }
        check_shard(OfferScan::new(store, shard, Range::all(), PAGE), &version.source, rules).await?;
        let mut tx = store.tx();
        tx.put_at(mark, &Mark, Seen::ANYTHING, Some(store.now() + DAY));
        Ok(store.commit(tx).await?)
    };
    let shards = keys::observations(&version.source, version.begun_at).partitions();
    concurrently(SHARDS_AT_ONCE, shards.into_iter().map(check)).await.into_iter().collect()
}

async fn check_shard(mut products: OfferScan<'_>, source: &str, rules: &RecordRules<'_>) -> Result<()> {
    while let Some((product, offers)) = products.next().await? {
        let mut records = Vec::new();
        for record in offers.available().map(|offer| as_record(source, &product, &offer)) {
            let subject = parse_subject(&record.subject)?;
            records.push((record, subject));
        }
        if let Some((_, refusal)) = rules.breaches(&records).await?.into_iter().next() {
            return Err(refusal);
        }
    }
    Ok(())
}
