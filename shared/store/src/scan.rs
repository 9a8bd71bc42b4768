//! Reading a range of sort keys across the shards of a partition, in order, a page at a time.

use std::cmp::Ordering;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};

use futures::future::BoxFuture;

use crate::ports::{Index, IndexEntry, Item, Page, Query, Table, TableError};
use crate::tasks::all;
use crate::{Record, Result, Store, Stored};

/// How many rows one page of long work takes.
pub const PAGE: usize = 500;
const LOWEST: &str = "\u{1}";
const HIGHEST: &str = "\u{10ffff}";
const LARGEST_PAGE: usize = 1000;

#[derive(Clone, Debug)]
pub struct Range {
    from: String,
    to: String,
    descending: bool,
    /// An end that is left out.
    except: Option<String>,
}

impl Range {
    pub fn all() -> Self {
        Self { from: LOWEST.into(), to: HIGHEST.into(), descending: false, except: None }
    }

    pub fn prefix(prefix: &str) -> Self {
        Self::all().from(prefix).to(&[prefix, HIGHEST].concat())
    }

    pub fn from(mut self, from: &str) -> Self {
        self.from = self.from.max(from.to_owned());
        self
    }

    pub fn to(mut self, to: &str) -> Self {
        self.to = self.to.min(to.to_owned());
        self
    }

    pub fn newest_first(self) -> Self {
        Self { descending: true, ..self }
    }

    /// Goes on after this key, in the range's direction. The empty key is the start.
    pub fn after(self, key: &str) -> Self {
        if key.is_empty() { self } else { Self { except: Some(key.to_owned()), ..self.starting_at(key) } }
    }

    fn starting_at(self, key: &str) -> Self {
        if self.descending { self.to(key) } else { self.from(key) }
    }

    fn precedes(&self, a: &str, b: &str) -> bool {
        if self.descending { a > b } else { a < b }
    }
}

/// What a scan yields: items of the table, or entries of an index.
pub trait Entry: Sized + Send + Sync {
    type Source: Copy + Send + Sync;

    fn sort(&self) -> &str;

    fn fetch<'a>(table: &'a dyn Table, source: Self::Source, query: &'a Query) -> Fetched<'a, Self>;
}

type Fetched<'a, T> = BoxFuture<'a, Result<Page<T>, TableError>>;

impl Entry for Item {
    type Source = ();

    fn sort(&self) -> &str {
        &self.key.sort
    }

    fn fetch<'a>(table: &'a dyn Table, (): (), query: &'a Query) -> Fetched<'a, Self> {
        table.query(query)
    }
}

impl Entry for IndexEntry {
    type Source = Index;

    fn sort(&self) -> &str {
        &self.sort
    }

    fn fetch<'a>(table: &'a dyn Table, index: Index, query: &'a Query) -> Fetched<'a, Self> {
        table.query_index(index, query)
    }
}

struct Shard<T> {
    partition: String,
    /// What is left to fetch, if anything.
    rest: Option<Range>,
    page_size: usize,
    fetched: VecDeque<T>,
    descending: bool,
}

pub struct Scan<'a, T: Entry> {
    store: &'a Store,
    source: T::Source,
    range: Range,
    first_page_size: usize,
    /// The shards that have entries at hand. It is a heap, since a search of the history may have thousands.
    ready: BinaryHeap<Shard<T>>,
    /// The others, until they prove to have no more.
    to_refill: Vec<Shard<T>>,
}

impl Store {
    /// `expected` is about how many items the caller will take. Pages grow if it takes more.
    pub fn scan(&self, partitions: Vec<String>, range: Range, expected: usize) -> Scan<'_, Item> {
        Scan::new(self, (), partitions, range, expected)
    }

    /// How many items a partition has, expired or not.
    pub async fn count(&self, partition: String) -> Result<u64> {
        let from = LOWEST.into();
        let to = HIGHEST.into();
        let mut query = Query { partition, from, to, descending: false, limit: 10 * LARGEST_PAGE };
        let mut total = 0;
        loop {
            let (count, last) = self.read(|| self.table.count(&query)).await?;
            total += count as u64;
            let Some(last) = last else { return Ok(total) };
            // The very next key, since none holds a NUL.
            query.from = last + LOWEST;
        }
    }

    pub fn scan_index(
        &self,
        index: Index,
        partitions: Vec<String>,
        range: Range,
        expected: usize,
    ) -> Scan<'_, IndexEntry> {
        Scan::new(self, index, partitions, range, expected)
    }
}

impl<'a, T: Entry> Scan<'a, T> {
    fn new(store: &'a Store, source: T::Source, partitions: Vec<String>, range: Range, expected: usize) -> Self {
        let share = expected / partitions.len().max(1);
        let page_size = (share + share / 2 + 2).min(expected + 2).min(LARGEST_PAGE);
        let shard = |partition| Shard {
            partition,
            rest: Some(range.clone()),
            page_size,
            fetched: VecDeque::new(),
            descending: range.descending,
        };
        let to_refill = partitions.into_iter().map(shard).collect();
        Self { store, source, range, first_page_size: page_size, ready: BinaryHeap::new(), to_refill }
    }

    /// Until every shard has shown its next entry, any of them may have the first.
    async fn refill(&mut self) -> Result<()> {
        while !self.to_refill.is_empty() {
            let (store, source) = (self.store, self.source);
            let refilled = all(self.to_refill.iter_mut().map(|shard| shard.refill(store, source))).await;
            // Some may have been refilled even if one failed.
            self.ready.extend(self.to_refill.extract_if(.., |shard| !shard.fetched.is_empty()));
            self.to_refill.retain(|shard| shard.rest.is_some());
            refilled?;
        }
        Ok(())
    }

    pub async fn peek(&mut self) -> Result<Option<&T>> {
        self.refill().await?;
        Ok(self.ready.peek().and_then(|shard| shard.fetched.front()))
    }

    pub async fn next(&mut self) -> Result<Option<T>> {
        self.refill().await?;
        Ok(self.pop())
    }

    fn pop(&mut self) -> Option<T> {
        let mut first = self.ready.peek_mut()?;
        let entry = first.fetched.pop_front();
        if first.fetched.is_empty() {
            self.to_refill.extend(Some(PeekMut::pop(first)).filter(|shard| shard.rest.is_some()));
        }
        entry
    }

    pub async fn take(&mut self, count: usize) -> Result<Vec<T>> {
        let mut entries = Vec::new();
        while entries.len() < count {
            let Some(entry) = self.next().await? else { break };
            entries.push(entry);
        }
        Ok(entries)
    }

    /// Up to `count` entries, and the key to go on after unless they were the last.
    pub async fn page(&mut self, count: usize) -> Result<(Vec<T>, Option<String>)> {
        let entries = self.take(count).await?;
        let is_last_page = self.peek().await?.is_none();
        let after = if is_last_page { None } else { entries.last().map(|last| last.sort().to_owned()) };
        Ok((entries, after))
    }

    /// Passes over everything before `key`, without reading it.
    pub fn skip_to(&mut self, key: &str) {
        while self.ready.peek().and_then(Shard::head).is_some_and(|head| self.range.precedes(head, key)) {
            self.pop();
        }
        for shard in &mut self.to_refill {
            shard.rest = shard.rest.take().map(|rest| rest.starting_at(key));
            shard.page_size = self.first_page_size;
        }
    }
}

impl Scan<'_, Item> {
    /// The next row that has not expired and can be read, with its sort key.
    pub async fn next_row<R: Record>(&mut self) -> Result<Option<(String, Stored<R>)>> {
        while let Some(item) = self.next().await? {
            let row = self.store.readable([&item]).next();
            if let Some(row) = row {
                return Ok(Some((item.key.sort, row)));
            }
        }
        Ok(None)
    }

    /// Like [`Scan::page`], decoded, expired or not. It fails if one cannot be read.
    pub async fn rows<R: Record>(&mut self, count: usize) -> Result<(Vec<Stored<R>>, Option<String>)> {
        let (items, after) = self.page(count).await?;
        Ok((items.iter().map(Stored::of).collect::<Result<_>>()?, after))
    }
}

impl<T: Entry> Shard<T> {
    fn head(&self) -> Option<&str> {
        self.fetched.front().map(T::sort)
    }

    async fn refill(&mut self, store: &Store, source: T::Source) -> Result<()> {
        let Some(rest) = self.rest.clone().filter(|rest| rest.from <= rest.to) else {
            self.rest = None;
            return Ok(());
        };
        let partition = self.partition.clone();
        let from = rest.from.clone();
        let to = rest.to.clone();
        let query = Query { partition, from, to, descending: rest.descending, limit: self.page_size };
        let page = store.read(|| T::fetch(&*store.table, source, &query)).await?;
        self.rest = if page.more { page.items.last().map(|last| rest.clone().after(last.sort())) } else { None };
        self.fetched = page.items.into_iter().filter(|entry| Some(entry.sort()) != rest.except.as_deref()).collect();
        self.page_size = (self.page_size * 2).min(LARGEST_PAGE);
        Ok(())
    }
}

/// The shard whose entry comes first is the greatest.
impl<T: Entry> Ord for Shard<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_head = self.head().cmp(&other.head());
        (if self.descending { by_head } else { by_head.reverse() }).then_with(|| other.partition.cmp(&self.partition))
    }
}

impl<T: Entry> PartialOrd for Shard<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Entry> PartialEq for Shard<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T: Entry> Eq for Shard<T> {}
