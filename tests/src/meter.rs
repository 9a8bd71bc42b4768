//! Counts at the ports what AWS would bill: DynamoDB's read and write units, and SQS's requests.
//!
//! A write costs a unit for each KB of the larger of the old and new item, twice that in a transaction, and the same
//! when its condition fails. An index entry that comes or goes costs a unit, and one that moves costs two. A
//! consistent read costs a unit for each 4 KB, of each item or of a query's page, and a read of an index half that.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use watchpost_store::ports::*;

const SQS_BATCH: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub write_units: u64,
    pub read_units: f64,
    pub table_reads: u64,
    pub table_writes: u64,
    /// `SendMessageBatch` calls.
    pub queue_requests: u64,
    pub messages: u64,
    /// By partition key, of the table or of an index.
    pub write_units_by_partition: BTreeMap<String, u64>,
}

impl Reading {
    pub fn calls(&self) -> u64 {
        self.table_reads + self.table_writes + self.queue_requests
    }

    fn bill(&mut self, partition: &str, units: u64) {
        self.write_units += units;
        *self.write_units_by_partition.entry(partition.to_owned()).or_default() += units;
    }
}

#[derive(Default)]
pub struct Meter {
    /// `None` while it is off, since billing a write takes an extra read.
    reading: Mutex<Option<Reading>>,
}

impl Meter {
    pub fn around(self: &Arc<Self>, ports: Ports) -> Ports {
        let metered = Arc::new(Metered { meter: self.clone(), table: ports.table, queue: ports.queue });
        Ports { table: metered.clone(), queue: metered, ..ports }
    }

    pub fn start(&self) {
        *self.reading.lock() = Some(Reading::default());
    }

    pub fn stop(&self) -> Reading {
        self.reading.lock().take().expect("the meter was started")
    }

    /// So far.
    pub fn calls(&self) -> u64 {
        self.reading.lock().as_ref().map_or(0, Reading::calls)
    }

    fn count(&self, count: impl FnOnce(&mut Reading)) {
        self.reading.lock().as_mut().map(count);
    }

    fn count_read(&self, units: f64) {
        self.count(|reading| {
            (reading.table_reads, reading.read_units) = (reading.table_reads + 1, reading.read_units + units)
        });
    }
}

fn read_units(bytes: usize) -> f64 {
    bytes.div_ceil(4096).max(1) as f64
}

struct Metered {
    meter: Arc<Meter>,
    table: Arc<dyn Table>,
    queue: Arc<dyn Queue>,
}

#[async_trait]
impl Table for Metered {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        let items = self.table.get(keys).await?;
        self.meter.count_read(items.iter().map(|item| read_units(item.as_ref().map_or(0, Item::size))).sum());
        Ok(items)
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        let page = self.table.query(query).await?;
        self.meter.count_read(read_units(page.items.iter().map(Item::size).sum()));
        Ok(page)
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        let page = self.table.query_index(index, query).await?;
        let size = |entry: &IndexEntry| {
            8 + query.partition.len() + entry.sort.len() + entry.item.partition.len() + entry.item.sort.len()
        };
        self.meter.count_read(read_units(page.items.iter().map(size).sum()) / 2.0);
        Ok(page)
    }

    fn check_room(&self) -> Result<(), TableError> {
        self.table.check_room()
    }

    async fn wait_for_stream(&self, source: &str, bytes: usize) -> Option<StreamRoom> {
        self.table.wait_for_stream(source, bytes).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        if self.meter.reading.lock().is_none() {
            return self.table.write(writes).await;
        }
        let olds = self.table.get(&writes.iter().map(|write| write.key().clone()).collect::<Vec<_>>()).await?;
        let result = self.table.write(writes).await;
        self.meter.count(|reading| {
            reading.table_writes += 1;
            for (write, old) in writes.iter().zip(&olds) {
                let old = old.as_ref();
                let new = if let Write::Put(item, _) = write { Some(item) } else { None };
                let kilobytes = old.into_iter().chain(new).map(Item::size).max().unwrap_or(1).div_ceil(1024) as u64;
                reading.bill(&write.key().partition, kilobytes * if writes.len() > 1 { 2 } else { 1 });
                let [old, new] = [old, new]
                    .map(|item| item.map_or([None, None], |item| [item.listed.as_ref(), item.timer.as_ref()]));
                for (old, new) in old.into_iter().zip(new).filter(|(old, new)| old != new && result.is_ok()) {
                    old.into_iter().chain(new).for_each(|entry| reading.bill(&format!("index {}", entry.partition), 1));
                }
            }
        });
        result
    }
}

#[async_trait]
impl Queue for Metered {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        let sends = messages.iter().filter(|message| message.queue == QueueName::Sends).count();
        self.meter.count(|reading| {
            reading.messages += messages.len() as u64;
            reading.queue_requests += (sends.div_ceil(SQS_BATCH) + (messages.len() - sends).div_ceil(SQS_BATCH)) as u64;
        });
        self.queue.send(messages).await
    }
}
