//! The table: its partitions' throttles, and the shards of its stream.

use std::collections::VecDeque;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;
use watchpost_domain::ids::shard_of;
use watchpost_domain::time::Timestamp;
use watchpost_simulation::memory::MemoryTable;
use watchpost_store::ports::{Clock, Item, Table, TableError, Write};

use super::assumed::{NEW_TABLE_PARTITIONS, PARTITION_READ_UNITS, PARTITION_WRITE_UNITS, STREAM};
use super::cloud::Cloud;
use super::template::Template;
use crate::meter::{Charge, write_charges};

/// The table never grows by itself here, as a real one does under lasting load.
pub struct DynamoDb {
    pub items: MemoryTable,
    /// The table's partitions, and then those of each index.
    writing: Mutex<[Vec<Allowance>; 3]>,
    reading: Mutex<Allowance>,
    pub all_writes_throttled_until: Mutex<Timestamp>,
    pub shards: Vec<Shard>,
}

#[derive(Default)]
pub struct Shard {
    /// Each with the time from which it can be read, if all before it can.
    pub records: Mutex<VecDeque<(Instant, Item)>>,
    pub written: Notify,
}

/// Units that come at a steady rate, of which one second's can be saved up.
#[derive(Clone)]
struct Allowance {
    per_second: f64,
    left: f64,
    as_of: Instant,
}

impl Allowance {
    fn new(per_second: f64) -> Self {
        Self { per_second, left: per_second, as_of: Instant::now() }
    }

    fn is_spent(&mut self) -> bool {
        self.left = (self.left + self.per_second * self.as_of.elapsed().as_secs_f64()).min(self.per_second);
        self.as_of = Instant::now();
        self.left < 1.0
    }
}

impl DynamoDb {
    pub fn new(template: &Template) -> Self {
        let warm_units: f64 = template.parameter("WarmWriteUnits").parse().expect("a number");
        let partitions = NEW_TABLE_PARTITIONS.max((warm_units / PARTITION_WRITE_UNITS) as usize);
        let (_, batches_per_shard) = template.stream();
        Self {
            items: MemoryTable::default(),
            writing: Mutex::new([(); 3].map(|()| vec![Allowance::new(PARTITION_WRITE_UNITS); partitions])),
            reading: Allowance::new(PARTITION_READ_UNITS * partitions as f64).into(),
            all_writes_throttled_until: Mutex::default(),
            shards: (0..partitions * batches_per_shard).map(|_| Shard::default()).collect(),
        }
    }
}

impl Cloud {
    fn throttle<T>(&self) -> Result<T, TableError> {
        self.usage.lock().throttled_calls += 1;
        Err(TableError::Throttled)
    }

    pub fn admit_read(&self, units: f64) -> Result<(), TableError> {
        let mut allowance = self.table.reading.lock();
        if allowance.is_spent() {
            return self.throttle();
        }
        allowance.left -= units;
        self.usage.lock().table.add_read(units);
        Ok(())
    }

    pub async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        let table = &self.table;
        let olds = table.items.get(&Vec::from_iter(writes.iter().map(|write| write.key().clone()))).await?;
        let charges = write_charges(writes, &olds);
        if self.now() < *table.all_writes_throttled_until.lock() || !table.admit(&charges) {
            return self.throttle();
        }
        self.usage.lock().table.add_write(&charges);
        table.items.write(writes).await?;
        for item in std::mem::take(&mut table.items.0.lock().stream) {
            let shard = &table.shards[shard_of(&item.key.partition, table.shards.len())];
            shard.records.lock().push_back((Instant::now() + self.draw(STREAM), item));
            shard.written.notify_one();
        }
        Ok(())
    }
}

impl DynamoDb {
    /// An index that is out of units throttles the table's write too.
    fn admit(&self, charges: &[Charge]) -> bool {
        let mut allowances = self.writing.lock();
        let partitions = allowances[0].len();
        let place = |charge: &Charge| {
            (charge.index.map_or(0, |index| 1 + index as usize), shard_of(charge.partition, partitions))
        };
        if charges.iter().map(place).any(|(of, partition)| allowances[of][partition].is_spent()) {
            return false;
        }
        for charge in charges {
            let (of, partition) = place(charge);
            allowances[of][partition].left -= charge.units as f64;
        }
        true
    }
}
