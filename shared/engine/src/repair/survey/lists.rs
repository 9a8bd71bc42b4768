//! The length of a list across workspaces: counted if it is short, and otherwise told from a sample.

use watchpost_store::keys::Sampled;
use watchpost_store::ports::{Index, IndexEntry};
use watchpost_store::records::survey::Count;
use watchpost_store::tasks::all;
use watchpost_store::{Range, Result, Store};

/// About how many entries are read of the whole list, and at most how many of each sample.
const MOST_READ: usize = 990;
/// A partition of a short list may hold more than its even share.
const MARGIN: usize = 20;

pub struct Measure {
    pub count: Count,
    /// The sort key of its first entry.
    pub first: Option<String>,
}

pub async fn measure_list(store: &Store, list: Sampled, range: Range) -> Result<Measure> {
    let partitions = list.partitions();
    let share = MOST_READ / (partitions.len() - 1) + MARGIN;
    let heads = all(partitions.into_iter().map(|partition| head(store, partition, &range, share))).await?;
    let first = heads.iter().filter_map(|head| head.first()).map(|entry| &entry.sort).min().cloned();
    let seen = heads.iter().map(Vec::len).sum::<usize>() as u64;
    if heads.iter().all(|head| head.len() < share) {
        return Ok(Measure { count: Count::Exact(seen), first });
    }
    let mut at_least = seen;
    for (partition, weight) in list.samples() {
        let sampled = head(store, partition, &range, MOST_READ).await?.len();
        at_least = at_least.max((sampled * weight) as u64);
        if sampled < MOST_READ {
            return Ok(Measure { count: Count::About(at_least), first });
        }
    }
    Ok(Measure { count: Count::AtLeast(at_least), first })
}

/// In one call.
async fn head(store: &Store, partition: String, range: &Range, count: usize) -> Result<Vec<IndexEntry>> {
    store.scan_index(Index::Listed, vec![partition], range.clone(), count).take(count).await
}
