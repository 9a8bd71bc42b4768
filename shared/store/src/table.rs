//! Typed rows over the table: reads that hide what has expired, and writes that survive a lost reply.

use std::collections::BTreeMap;
use std::time::Duration;

use watchpost_domain::time::Timestamp;

use crate::ports::{Item, Key, MAX_BATCH_KEYS, StreamRoom, TableError, Write};
use crate::tasks::{all, rare};
use crate::throttling::PATIENCE;
use crate::{AsStoreError, Error, Range, Record, Result, Row, Seen, Store, Stored, Tx, unless_unreadable};

const TABLE_TRIES: u32 = 6;
/// Of n racing writers at least one wins each round, so this many may race for one row.
const RACE_TRIES: u32 = 64;

/// How one call has failed so far.
#[derive(Default)]
struct Failures {
    throttled_for: Duration,
    others: u32,
}

#[derive(Clone, Copy)]
enum Consistency {
    Strong,
    Eventual,
}

impl Store {
    async fn back_off(&self, tries: u32, longest: Duration) {
        let ceiling = Duration::from_millis(5 << tries.min(10)).min(longest);
        self.clock.sleep(ceiling.mul_f64(self.random.fraction())).await;
    }

    /// Returns whether a call that has failed in this way is to be made again.
    async fn wait_to_retry(&self, error: &TableError, failures: &mut Failures) -> bool {
        match error {
            TableError::Throttled if failures.throttled_for < PATIENCE => {
                failures.throttled_for += self.wait_out_throttle().await;
            }
            TableError::Conflict | TableError::Unknown(_) if failures.others + 1 < TABLE_TRIES => {
                failures.others += 1;
                self.back_off(failures.others, Duration::MAX).await;
            }
            _ => return false,
        }
        true
    }

    pub(crate) async fn read<T, F: Future<Output = Result<T, TableError>>>(&self, call: impl Fn() -> F) -> Result<T> {
        let mut failures = Failures::default();
        loop {
            let error = match call().await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            if !rare(self.wait_to_retry(&error, &mut failures)).await {
                return Err(Error::Unavailable(format!("table read: {error}")));
            }
        }
    }

    /// The item as it is stored, expired or not.
    pub async fn item(&self, key: &Key) -> Result<Option<Item>> {
        Ok(self.read(|| self.table.get(std::slice::from_ref(key))).await?.pop().flatten())
    }

    /// Like [`Store::item`] for any number of keys, repeats included.
    pub async fn items(&self, keys: &[Key]) -> Result<Vec<Option<Item>>> {
        if let [key] = keys {
            return Ok(vec![self.item(key).await?]);
        }
        self.read_items(keys, Consistency::Strong).await
    }

    /// Like [`Store::items`] at about half the price, for a caller whom an outdated item cannot mislead if `will_do`
    /// accepts it. The others, and the absent, are read again consistently.
    pub async fn items_cheaply(&self, keys: &[Key], will_do: impl Fn(&Item) -> bool) -> Result<Vec<Option<Item>>> {
        let mut items = self.read_items(keys, Consistency::Eventual).await?;
        let doubtful = keys.iter().zip(&mut items).filter(|(_, item)| !item.as_ref().is_some_and(&will_do));
        let (doubtful_keys, places): (Vec<_>, Vec<_>) = doubtful.map(|(key, place)| (key.clone(), place)).unzip();
        for (place, item) in places.into_iter().zip(self.read_items(&doubtful_keys, Consistency::Strong).await?) {
            *place = item;
        }
        Ok(items)
    }

    async fn read_items(&self, keys: &[Key], consistency: Consistency) -> Result<Vec<Option<Item>>> {
        let mut distinct: Vec<Key> = keys.to_vec();
        distinct.sort_unstable();
        distinct.dedup();
        let get = |keys| match consistency {
            Consistency::Strong => self.table.get(keys),
            Consistency::Eventual => self.table.get_eventually(keys),
        };
        let pages = all(distinct.chunks(MAX_BATCH_KEYS).map(|keys| self.read(move || get(keys)))).await?;
        let found: BTreeMap<&Key, Option<Item>> = distinct.iter().zip(pages.into_iter().flatten()).collect();
        Ok(keys.iter().map(|key| found[key].clone()).collect())
    }

    /// Expiry is checked here, since the table frees space in its own time.
    pub fn open<R: Record>(&self, item: Option<&Item>) -> Result<Option<Stored<R>>> {
        let live = item.filter(|item| item.expires_at.is_none_or(|expiry| self.clock.now() < expiry));
        live.map(Stored::of).transpose()
    }

    /// The rows among these items that have not expired. Those that cannot be read are logged and left out.
    pub fn readable<'a, R: Record>(
        &self,
        items: impl IntoIterator<Item = &'a Item>,
    ) -> impl Iterator<Item = Stored<R>> {
        items.into_iter().filter_map(|item| unless_unreadable(self.open(Some(item))).ok()??)
    }

    /// For unfinished work, which may be so late that what it needs is past its expiry and only waits to be dropped.
    pub async fn load_even_if_expired<R: Record>(&self, key: &Key) -> Result<Option<Stored<R>>> {
        self.item(key).await?.as_ref().map(Stored::of).transpose()
    }

    /// Keeps these items, those that are still there, at least until then.
    pub(crate) async fn prolong(&self, keys: &[Key], until: Timestamp) -> Result<()> {
        let items = self.items(keys).await?;
        let expiring = items.iter().flatten().filter(|item| item.expires_at.is_some_and(|expiry| expiry < until));
        let commits = expiring.map(|item| {
            let mut tx = self.tx();
            tx.expire(item, until);
            self.commit(tx)
        });
        all(commits).await.map(drop)
    }

    /// Whether the table has room for more than finishing what it has already accepted.
    pub fn check_room(&self) -> Result<()> {
        self.table.check_room().map_err(|error| Error::Unavailable(format!("table: {error}")))
    }

    /// Slows a publisher whose events come faster than they fan out. `source` is their [`stream_source`].
    ///
    /// [`stream_source`]: crate::records::event::stream_source
    pub async fn wait_for_stream(&self, source: &str, bytes: usize) -> Option<StreamRoom> {
        self.table.wait_for_stream(source, bytes).await
    }

    pub async fn load<R: Record>(&self, key: &Key) -> Result<Option<Stored<R>>> {
        self.open(self.item(key).await?.as_ref())
    }

    pub async fn load_many<R: Record>(&self, keys: &[Key]) -> Result<Vec<Option<Stored<R>>>> {
        self.items(keys).await?.iter().map(|item| self.open(item.as_ref())).collect()
    }

    /// For a row that may be absent or expired and is about to be written either way.
    pub async fn load_for_write<R: Record>(&self, key: &Key) -> Result<(Option<R>, Seen)> {
        let item = self.item(key).await?;
        Ok((self.open(item.as_ref())?.map(|stored| stored.row), item.as_ref().map_or(Seen::ABSENT, Seen::of)))
    }

    pub fn tx(&self) -> Tx {
        Tx::new(self.random.number())
    }

    pub async fn put<R: Row>(&self, row: &R, seen: Seen) -> Result<Seen> {
        let mut tx = self.tx();
        let seen = tx.put(row, seen);
        self.commit(tx).await.map(|()| seen)
    }

    pub async fn delete(&self, key: Key, seen: Seen) -> Result<()> {
        let mut tx = self.tx();
        tx.delete(key, seen);
        self.commit(tx).await
    }

    /// Commits writes that only create, where finding them already there is as good.
    pub async fn commit_unless_present(&self, tx: Tx) -> Result<()> {
        match self.commit(tx).await {
            Err(Error::Race) => Ok(()),
            other => other,
        }
    }

    /// [`Error::Race`] means for certain that nothing was written.
    pub async fn commit(&self, tx: Tx) -> Result<()> {
        if tx.writes.is_empty() {
            return Ok(());
        }
        let mut failures = Failures::default();
        let mut may_have_landed = false;
        loop {
            let Err(error) = self.table.write(&tx.writes).await else { return Ok(()) };
            may_have_landed |= matches!(error, TableError::Unknown(_));
            if may_have_landed && rare(self.has_landed(&tx)).await? {
                return Ok(());
            }
            if error == TableError::ConditionFailed && !may_have_landed {
                return Err(Error::Race);
            }
            if !rare(self.wait_to_retry(&error, &mut failures)).await {
                return Err(Error::Unavailable(format!("table write: {error}")));
            }
        }
    }

    /// For writes that need not happen together, as long as none happens without those before it. After an error,
    /// [`Error::Race`] too, the first few may have happened.
    pub async fn commit_in_order(&self, tx: Tx) -> Result<()> {
        if !self.table.transactions_cost_extra() {
            return self.commit(tx).await;
        }
        for write in tx.writes {
            self.commit(Tx { version: tx.version, writes: vec![write] }).await?;
        }
        Ok(())
    }

    /// Whether a write whose reply was lost went through.
    async fn has_landed(&self, tx: &Tx) -> Result<bool> {
        let keys: Vec<Key> = tx.writes.iter().map(|write| write.key().clone()).collect();
        let items = self.items(&keys).await?;
        let only_deletes = tx.writes.iter().all(|write| matches!(write, Write::Delete(..)));
        let has_our_version = items.iter().flatten().any(|item| item.version == tx.version);
        Ok(has_our_version || (only_deletes && items.iter().all(Option::is_none)))
    }

    /// Runs a read-then-write again for as long as it loses races.
    pub async fn retrying<T, E: AsStoreError, F>(&self, run: impl Fn() -> F) -> Result<T, E>
    where
        F: Future<Output = Result<T, E>>,
    {
        for tries in 0..RACE_TRIES {
            match run().await {
                Err(error) if matches!(error.as_store_error(), Some(Error::Race)) => {}
                other => return other,
            }
            self.back_off(tries, Duration::from_millis(200)).await;
        }
        Err(Error::Unavailable("too many writers race for one row".into()).into())
    }

    /// Deletes up to `limit` items of these partitions, and returns whether they were empty already.
    ///
    /// It goes on from the sort key `cursor`, since the local table is slow to pass over what was just deleted. At the
    /// end it begins again, so only a look from the very start finds them empty.
    pub async fn wipe(&self, partitions: Vec<String>, cursor: &mut String, limit: usize) -> Result<bool> {
        let items = self.scan(partitions, Range::all().from(cursor), limit).take(limit).await?;
        let were_empty = items.is_empty() && cursor.is_empty();
        *cursor = items.get(limit - 1).map(|last| last.key.sort.clone()).unwrap_or_default();
        all(items.into_iter().map(|item| self.delete(item.key, Seen::ANYTHING))).await?;
        Ok(were_empty)
    }
}
