//! Counts at the ports what AWS would bill: DynamoDB's read and write units, and the wake-ups sent.
//!
//! A write costs a unit for each KB of the larger of the old and new item, twice that in a transaction, and the same
//! when its condition fails. An index entry that comes or goes costs a unit, and one that moves costs two. A
//! consistent read costs a unit for each 4 KB, of each item or of a query's page, and any other read half that.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use watchpost_store::ports::*;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub write_units: u64,
    pub read_units: f64,
    pub table_reads: u64,
    pub table_writes: u64,
    pub messages: u64,
    /// By partition key, of the table or of an index.
    pub write_units_by_partition: HashMap<String, u64>,
}

/// What a write takes of one partition.
pub struct Charge<'a> {
    pub index: Option<Index>,
    pub partition: &'a str,
    pub units: u64,
}

impl Reading {
    pub fn add_read(&mut self, units: f64) {
        self.table_reads += 1;
        self.read_units += units;
    }

    pub fn add_write(&mut self, charges: &[Charge]) {
        self.table_writes += 1;
        for Charge { index, partition, units } in charges {
            self.write_units += units;
            let name = [if index.is_some() { "index " } else { "" }, partition].concat();
            *self.write_units_by_partition.entry(name).or_default() += units;
        }
    }
}

/// `olds` are the items that the writes find.
pub fn write_charges<'a>(writes: &'a [Write], olds: &'a [Option<Item>]) -> Vec<Charge<'a>> {
    let succeeds =
        writes.iter().zip(olds).all(|(write, old)| write.expect().holds(old.as_ref().map(|old| old.version)));
    let entries =
        |item: Option<&'a Item>| item.map_or([None, None], |item| [item.listed.as_ref(), item.timer.as_ref()]);
    let mut charges = Vec::new();
    for (write, old) in writes.iter().zip(olds) {
        let new = if let Write::Put(item, _) = write { Some(item) } else { None };
        let kilobytes = old.iter().chain(new).map(Item::size).max().unwrap_or(1).div_ceil(1024) as u64;
        let units = kilobytes * if writes.len() > 1 { 2 } else { 1 };
        charges.push(Charge { index: None, partition: &write.key().partition, units });

        let changes = [Index::Listed, Index::Timers].into_iter().zip(entries(old.as_ref())).zip(entries(new));
        for ((index, old), new) in changes.filter(|((_, old), new)| succeeds && old != new) {
            let charge = |entry: &'a Key| Charge { index: Some(index), partition: &entry.partition, units: 1 };
            charges.extend(old.into_iter().chain(new).map(charge));
        }
    }
    charges
}

fn read_units(bytes: usize) -> f64 {
    bytes.div_ceil(4096).max(1) as f64
}

pub fn item_read_units(items: &[Option<Item>]) -> f64 {
    items.iter().map(|item| read_units(item.as_ref().map_or(0, Item::size))).sum()
}

pub fn page_read_units(page: &Page<Item>) -> f64 {
    read_units(page.items.iter().map(Item::size).sum())
}

pub fn index_read_units(query: &Query, page: &Page<IndexEntry>) -> f64 {
    let size = |entry: &IndexEntry| {
        8 + query.partition.len() + entry.sort.len() + entry.item.partition.len() + entry.item.sort.len()
    };
    read_units(page.items.iter().map(size).sum()) / 2.0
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

    fn count(&self, count: impl FnOnce(&mut Reading)) {
        self.reading.lock().as_mut().map(count);
    }

    fn count_read(&self, units: f64) {
        self.count(|reading| reading.add_read(units));
    }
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
        self.meter.count_read(item_read_units(&items));
        Ok(items)
    }

    async fn get_eventually(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        let items = self.table.get_eventually(keys).await?;
        self.meter.count_read(item_read_units(&items) / 2.0);
        Ok(items)
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        let page = self.table.query(query).await?;
        self.meter.count_read(page_read_units(&page));
        Ok(page)
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        let page = self.table.query_index(index, query).await?;
        self.meter.count_read(index_read_units(query, &page));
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
        self.meter.count(|reading| reading.add_write(&write_charges(writes, &olds)));
        self.table.write(writes).await
    }
}

#[async_trait]
impl Queue for Metered {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        self.meter.count(|reading| reading.messages += messages.len() as u64);
        self.queue.send(messages).await
    }
}
