//! A version's records. A row for each would make a million writes of every daily export, so they are packed.
//!
//! Each call that loads records writes one **segment**. It has compressed **blocks** of the records themselves, and for
//! each of 16 **buckets** a list of the records whose ids fall into it, with hashes of their contents. Two versions are
//! compared by their lists, a bucket at a time, and only the blocks of what differs are ever read.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{digest, sortable};
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

use crate::keys::RECORD_BUCKETS;
use crate::ports::Key;
use crate::row::stored;
use crate::tasks::all;
use crate::{Error, Range, Result, Seen, Store, Stored, decode, encode, keys};

stored!(Segment);

/// Before compression. Larger ones compress better, and cost more to read for one record.
const BLOCK_BYTES: usize = 32 * 1024;
/// The fastest, which still shrinks GeoJSON to about a third.
const COMPRESSION_LEVEL: i32 = 1;
/// Long enough that no two of three million ids share one by chance.
type Hash = [u8; 12];
/// A record in a bucket's list: the hashes of its id and contents, its block, and its position there.
const LISTING_BYTES: usize = 2 * size_of::<Hash>() + 4;

/// One record. `subject` and `data` are JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceRecord {
    pub id: String,
    pub subject: String,
    pub data: String,
}

/// Written last, so a call that died leaves no part of its records in the version.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Segment {
    /// Segments sort by this in the order of their calls.
    pub name: String,
    pub blocks: u16,
    /// A hash of the rules that its records are known to keep.
    pub checked_by: Option<String>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

/// A segment that is ready to be written.
pub struct Packed {
    blocks: Vec<Bytes>,
    lists: [Vec<u8>; RECORD_BUCKETS],
}

/// A record as a bucket lists it.
#[derive(Clone, Copy, Debug)]
pub struct Listed {
    pub id: Hash,
    pub contents: Hash,
    pub at: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// Among the version's segments.
    pub segment: u32,
    pub block: u16,
    pub within: u16,
}

fn shortened(hash: [u8; 32]) -> Hash {
    *hash.first_chunk().expect("it is longer")
}

pub fn id_hash(id: &str) -> Hash {
    shortened(digest(&[id.as_bytes()]))
}

pub fn bucket_of(id: &Hash) -> usize {
    usize::from(id[0]) % RECORD_BUCKETS
}

impl Packed {
    /// Each record comes with a hash that is the same for equal contents.
    pub fn of<'a>(records: impl IntoIterator<Item = (&'a SourceRecord, [u8; 32])>) -> Self {
        let mut packed = Self { blocks: Vec::new(), lists: Default::default() };
        let mut block = Vec::new();
        let mut block_bytes = 0;
        for (record, contents) in records {
            if block_bytes >= BLOCK_BYTES {
                packed.add_block(&std::mem::take(&mut block));
                block_bytes = 0;
            }
            let id = id_hash(&record.id);
            let position = [packed.blocks.len(), block.len()].map(|number| (number as u16).to_le_bytes());
            packed.lists[bucket_of(&id)].extend([&id, &shortened(contents), position.as_flattened()].concat());
            block_bytes += record.id.len() + record.subject.len() + record.data.len();
            block.push(record);
        }
        packed.add_block(&block);
        packed
    }

    fn add_block(&mut self, records: &[&SourceRecord]) {
        let compressed = zstd::bulk::compress(&encode(records), COMPRESSION_LEVEL);
        self.blocks.push(compressed.expect("any bytes can be compressed").into());
    }
}

fn read_listing(bytes: &[u8; LISTING_BYTES], segment: u32) -> Listed {
    let hash = |at: usize| std::array::from_fn(|n| bytes[at + n]);
    let number = |at: usize| u16::from_le_bytes([bytes[at], bytes[at + 1]]);
    Listed { id: hash(0), contents: hash(12), at: Position { segment, block: number(24), within: number(26) } }
}

/// The rows of one version's records.
#[derive(Clone, Copy)]
pub struct VersionRecords<'a> {
    pub store: &'a Store,
    pub source: &'a str,
    pub begun_at: Timestamp,
}

impl VersionRecords<'_> {
    pub fn partitions(self) -> Vec<String> {
        let sharded = [keys::record_blocks(self.source, self.begun_at), keys::record_lists(self.source, self.begun_at)];
        let segments = keys::segments(self.source, self.begun_at);
        sharded.iter().flat_map(keys::Sharded::partitions).chain([segments]).collect()
    }

    fn block_key(self, segment: &str, block: u16) -> Key {
        keys::record_blocks(self.source, self.begun_at).key(&format!("{segment}.{block}"))
    }

    pub async fn add_segment(self, packed: &Packed, checked_by: Option<String>) -> Result<()> {
        let store = self.store;
        let name = format!("{}{:08x}", sortable(store.now()), store.random().number() as u32);
        let blocks = packed.blocks.iter().zip(0..).map(|(block, number)| {
            let key = self.block_key(&name, number);
            async move {
                let blob = store.stage(key.partition.clone(), &key.sort, block.clone(), None).await?;
                let mut tx = store.tx();
                tx.put_at(key, &blob, Seen::ANYTHING, None);
                store.commit(tx).await
            }
        });
        let lists = packed.lists.iter().enumerate().filter(|(_, list)| !list.is_empty()).map(|(bucket, list)| {
            let key = Key::new(keys::record_lists(self.source, self.begun_at).partition(bucket), &name);
            let mut tx = store.tx();
            tx.put_at(key, &Bytes::copy_from_slice(list), Seen::ANYTHING, None);
            store.commit(tx)
        });
        let (blocks, lists) = futures::join!(all(blocks), all(lists));
        blocks.and(lists)?;
        let blocks = packed.blocks.len() as u16;
        self.save_segment(&Segment { name, blocks, checked_by, extras: Extras::default() }).await
    }

    pub async fn save_segment(self, segment: &Segment) -> Result<()> {
        let key = Key::new(keys::segments(self.source, self.begun_at), &segment.name);
        let mut tx = self.store.tx();
        tx.put_at(key, segment, Seen::ANYTHING, None);
        self.store.commit(tx).await
    }

    /// Those that are whole by now, in order.
    pub async fn segments(self) -> Result<Vec<Segment>> {
        let mut scan = self.store.scan(vec![keys::segments(self.source, self.begun_at)], Range::all(), 1000);
        Ok(scan.rows(usize::MAX).await?.0.into_iter().map(|segment| segment.row).collect())
    }

    /// The records of a bucket that these segments hold, in order of their ids' hashes. Of two with one id, the later
    /// counts.
    pub async fn bucket(self, segments: &[String], bucket: usize) -> Result<Vec<Listed>> {
        let partition = keys::record_lists(self.source, self.begun_at).partition(bucket);
        let mut lists = self.store.scan(vec![partition], Range::all(), 200);
        let mut records = Vec::new();
        while let Some(item) = lists.next().await? {
            let Ok(segment) = segments.binary_search(&item.key.sort) else { continue };
            let list = Stored::<Bytes>::of(&item)?.row;
            records.extend(list.as_chunks().0.iter().map(|bytes| read_listing(bytes, segment as u32)));
            tokio::task::coop::consume_budget().await;
        }
        records.sort_unstable_by_key(|record| (record.id, std::cmp::Reverse(record.at)));
        records.dedup_by_key(|record| record.id);
        Ok(records)
    }

    pub async fn block(self, segment: &str, block: u16) -> Result<Vec<SourceRecord>> {
        let key = self.block_key(segment, block);
        let damaged = || Error::Unreadable(format!("{} {} is missing or damaged", key.partition, key.sort));
        let blob = self.store.load::<Blob>(&key).await?.ok_or_else(damaged)?;
        decode(&zstd::decode_all(&self.store.fetch(&blob).await?[..]).map_err(|_| damaged())?)
    }

    /// Reads each block once.
    pub async fn records(
        self,
        segments: &[String],
        positions: impl Iterator<Item = Position>,
    ) -> Result<BTreeMap<Position, SourceRecord>> {
        let mut by_block = BTreeMap::<_, Vec<_>>::new();
        positions.for_each(|at| by_block.entry((at.segment, at.block)).or_default().push(at));
        let reads = by_block.into_iter().map(|((segment, block), positions)| async move {
            let records = self.block(&segments[segment as usize], block).await?;
            Ok::<_, Error>(Vec::from_iter(
                positions.into_iter().map(|at| (at, records[usize::from(at.within)].clone())),
            ))
        });
        Ok(all(reads).await?.into_iter().flatten().collect())
    }
}
