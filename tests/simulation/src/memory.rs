//! The table in memory, for the simulation and the cost meter. It passes the same conformance suite as the others.

use std::collections::BTreeMap;

use async_trait::async_trait;
use parking_lot::Mutex;
use watchpost_store::ports::*;

/// From an index's keys to their items'.
pub type IndexContents = BTreeMap<Key, Key>;

#[derive(Default)]
pub struct Contents {
    pub items: BTreeMap<Key, Item>,
    pub indexes: [IndexContents; 2],
    /// The signalled writes that nobody has taken yet.
    pub stream: Vec<Item>,
}

pub const OPERATOR_KEY: &str = "wp_admin_a0fixed0key0for0a0table0in0memory";

pub struct FixedSecrets;

#[async_trait]
impl Secrets for FixedSecrets {
    async fn read(&self, name: SecretName) -> Result<Option<String>, Unavailable> {
        Ok(match name {
            SecretName::Keyring => Some(r#"{"current": "1", "1": "a fixed key, at least 32 characters long"}"#.into()),
            SecretName::OperatorKey => Some(OPERATOR_KEY.into()),
            SecretName::Stripe => None,
        })
    }
}

#[derive(Default)]
pub struct MemoryTable(pub Mutex<Contents>);

fn page<V, T>(
    map: &BTreeMap<Key, V>,
    query: &Query,
    read: impl Fn(&Key, &V) -> (T, usize),
) -> Result<Page<T>, TableError> {
    let ends = [&query.from, &query.to].map(|sort| Key::new(&query.partition, sort));
    ends.iter().try_for_each(|end| check_keys(std::slice::from_ref(end)))?;
    if query.from > query.to || query.limit == 0 {
        return Err(TableError::Refused("a query needs a range and a limit".into()));
    }
    let mut range = map.range(&ends[0]..=&ends[1]);
    let mut items = Vec::new();
    let mut bytes = 0;
    while items.len() < query.limit && bytes < MAX_PAGE_BYTES {
        let Some((key, value)) = (if query.descending { range.next_back() } else { range.next() }) else {
            return Ok(Page { items, more: false });
        };
        let (item, size) = read(key, value);
        items.push(item);
        bytes += size;
    }
    Ok(Page { items, more: true })
}

pub fn index_page(index: &IndexContents, query: &Query) -> Result<Page<IndexEntry>, TableError> {
    page(index, query, |key, item| {
        (IndexEntry { sort: key.sort.clone(), item: item.clone() }, key.sort.len() + item.sort.len())
    })
}

#[async_trait]
impl Table for MemoryTable {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        check_keys(keys)?;
        let contents = self.0.lock();
        Ok(keys.iter().map(|key| contents.items.get(key).cloned()).collect())
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        page(&self.0.lock().items, query, |_, item| (item.clone(), item.size()))
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        index_page(&self.0.lock().indexes[index as usize], query)
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        check_writes(writes)?;
        let Contents { items, indexes, stream } = &mut *self.0.lock();
        if !writes.iter().all(|write| write.expect().holds(items.get(write.key()).map(|item| item.version))) {
            return Err(TableError::ConditionFailed);
        }
        for write in writes {
            if let Some(old) = items.remove(write.key()) {
                indexes
                    .iter_mut()
                    .zip([old.listed, old.timer])
                    .for_each(|(index, entry)| drop(entry.and_then(|entry| index.remove(&entry))));
            }
            if let Write::Put(item, _) = write {
                for (index, entry) in indexes.iter_mut().zip([&item.listed, &item.timer]) {
                    index.extend(entry.clone().map(|entry| (entry, item.key.clone())));
                }
                stream.extend(item.signal.then(|| item.clone()));
                items.insert(item.key.clone(), item.clone());
            }
        }
        Ok(())
    }
}
