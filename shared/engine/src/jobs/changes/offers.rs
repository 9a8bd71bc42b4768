//! The changes of a version of offers: one for each product and currency whose best offer differs.

use std::collections::{BTreeMap, VecDeque};

use watchpost_domain::offer::{BestOffers, Offer};
use watchpost_domain::product::{filing_id, spellings};
use watchpost_domain::time::{SECOND, Timestamp};
use watchpost_store::keys::{self, PRODUCT_SHARDS, RECORD_BUCKETS};
use watchpost_store::records::offers::{OfferScan, as_record, load_offers};
use watchpost_store::records::snapshot::{SNAPSHOT_LIFETIME, Snapshot};
use watchpost_store::{PAGE, Range, Result, Store, Stored};

use super::event::ChangeEvent;
use super::{EVENTS_PER_STEP, TIME_FOR_A_PAGE, publish};
use crate::progress::Progress;

/// Bounds a step in which little has changed.
const PAIRS_PER_STEP: usize = 20_000;
/// The same for one in which many barcodes are looked for under their other spellings.
const LOOKUPS_PER_STEP: usize = 200;

// A snapshot counts each shard of offers as a bucket.
const _: () = assert!(PRODUCT_SHARDS == RECORD_BUCKETS);

/// A product and a currency.
type Place = (String, String);

/// The best offers of one shard in the old version and in the new, side by side and in order.
struct Pairs<'a> {
    store: &'a Store,
    source: String,
    begun_at: [Timestamp; 2],
    versions: [OfferScan<'a>; 2],
    ready: VecDeque<(Place, [Option<Offer>; 2])>,
    done: Option<Place>,
    lookups: usize,
}

impl<'a> Pairs<'a> {
    fn new(store: &'a Store, snapshot: &Snapshot, previous: Timestamp) -> Self {
        let done = snapshot.extras.offers_done.clone();
        let range = Range::all().from(done.as_ref().map_or("", |(product, _)| product));
        let shard_of = |version| keys::observations(&snapshot.source, version).partition(snapshot.buckets_done);
        let begun_at = [previous, snapshot.begun_at];
        let versions = begun_at.map(|it| OfferScan::new(store, shard_of(it), range.clone(), PAGE));
        Self { store, source: snapshot.source.clone(), begun_at, versions, ready: VecDeque::new(), done, lookups: 0 }
    }

    async fn next(&mut self) -> Result<Option<(Place, [Option<Offer>; 2])>> {
        while self.ready.is_empty() {
            let [old, new] = &mut self.versions;
            let next = [old.peek().await?, new.peek().await?].into_iter().flatten().min();
            let Some(product) = next.map(str::to_owned) else { return Ok(None) };
            let mut pairs = BTreeMap::<Place, [Option<Offer>; 2]>::new();
            match self.take(&product).await? {
                Some(sides) => {
                    for (side, offers) in sides.into_iter().enumerate() {
                        for offer in offers.available() {
                            let place = (product.clone(), offer.currency.clone());
                            pairs.entry(place).or_default()[side] = Some(offer);
                        }
                    }
                }
                // An empty pair, so that the step gets past it.
                None => pairs.extend([((product, String::new()), [None, None])]),
            }
            self.ready.extend(pairs.into_iter().filter(|(place, _)| Some(place) > self.done.as_ref()));
        }
        Ok(self.ready.pop_front())
    }

    /// The product's old and new offers. The first release filed a barcode as it was padded, and so in another shard.
    /// Such a row is compared where the new version has the product, and is `None` here.
    async fn take(&mut self, product: &str) -> Result<Option<[BestOffers; 2]>> {
        let mut old = self.versions[0].take(product).await?;
        let new = self.versions[1].take(product).await?;
        if new.0.is_empty() && filing_id(product) != product {
            if !self.look_up(self.begun_at[1], product).await?.0.is_empty() {
                return Ok(None);
            }
        } else if old.0.is_empty() && spellings(product).len() > 1 {
            old = self.look_up(self.begun_at[0], product).await?;
        }
        Ok(Some([old, new]))
    }

    async fn look_up(&mut self, version: Timestamp, product: &str) -> Result<BestOffers> {
        self.lookups += 1;
        load_offers(self.store, &self.source, version, product).await
    }
}

/// One shard to a page, so that other jobs get their turns.
pub async fn publish_page(store: &Store, mut snapshot: Stored<Snapshot>, previous: Timestamp) -> Result<Progress> {
    let stop_at = store.now() + TIME_FOR_A_PAGE;
    let mut pairs = Pairs::new(store, &snapshot, previous);
    loop {
        let mut progress = snapshot.row.clone();
        let events = next_events(&mut pairs, &mut progress).await?;
        if progress.extras.offers_done == snapshot.extras.offers_done {
            return finish_shard(store, snapshot).await;
        }
        if !store.bulk_step(events.len(), publish(store, &mut snapshot, progress, events)).await? {
            return Ok(Progress::Until(store.now() + SECOND));
        }
        if stop_at < store.now() {
            return Ok(Progress::More);
        }
    }
}

/// Moves `progress` past them, and past the unchanged among them.
async fn next_events(pairs: &mut Pairs<'_>, progress: &mut Snapshot) -> Result<Vec<ChangeEvent>> {
    let mut events = Vec::new();
    let most_lookups = pairs.lookups + LOOKUPS_PER_STEP;
    for _ in 0..PAIRS_PER_STEP {
        let Some((place, offers)) = pairs.next().await? else { break };
        if matches!(&offers, [Some(before), Some(after)] if before.has_terms_of(after)) {
            progress.counts.unchanged += 1;
        } else if offers != [None, None] {
            let [before, after] = offers.map(|offer| offer.map(|it| as_record(&progress.source, &place.0, &it)));
            events.push(ChangeEvent { before, after });
        }
        progress.extras.offers_done = Some(place);
        if events.len() == EVENTS_PER_STEP || pairs.lookups >= most_lookups {
            break;
        }
    }
    Ok(events)
}

async fn finish_shard(store: &Store, Stored { row: mut snapshot, seen }: Stored<Snapshot>) -> Result<Progress> {
    snapshot.buckets_done += 1;
    snapshot.extras.offers_done = None;
    let mut tx = store.tx();
    tx.put_until(&snapshot, seen, snapshot.is_published().then(|| store.now() + SNAPSHOT_LIFETIME));
    store.commit(tx).await?;
    Ok(Progress::more_if(!snapshot.is_published()))
}
