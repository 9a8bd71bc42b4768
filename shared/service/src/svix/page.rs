//! Svix's lists, which can be walked both ways from any row.

use std::ops::RangeInclusive;

use serde::Serialize;
use watchpost_domain::svix::{HasSvixId, SvixId};
use watchpost_domain::time::{INSTANT, Timestamp};
use watchpost_store::Range;

use crate::listing::MAX_PAGE_BYTES;
use crate::{Error, Result};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 250;
/// Before an iterator, it asks for the page before.
const BACKWARDS: &str = "-";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

#[derive(Default)]
pub struct PageQuery {
    pub limit: Option<usize>,
    pub iterator: Option<String>,
    pub order: Option<Order>,
    pub before: Option<Timestamp>,
    pub after: Option<Timestamp>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    pub data: Vec<T>,
    pub iterator: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prev_iterator: Option<String>,
    /// Nothing lies further in the direction of travel.
    pub done: bool,
}

/// Fills one page. Rows are offered in the direction of travel, each with the iterator that stands for it.
pub struct PageFiller<T> {
    pub limit: usize,
    /// The direction of travel.
    pub is_descending: bool,
    is_backwards: bool,
    /// The iterator to go on after, without its direction.
    pub start: Option<String>,
    /// Both ends are included.
    pub period: RangeInclusive<Timestamp>,
    rows: Vec<T>,
    first: Option<String>,
    last: Option<String>,
    bytes: usize,
}

impl<T: Serialize> PageFiller<T> {
    /// For a list that takes `order`.
    pub fn ordered(query: &PageQuery, usual: Order) -> Result<Self> {
        Self::new(query, query.order.unwrap_or(usual), false, Timestamp::EPOCH..=Timestamp::MAX)
    }

    /// For a list that is newest first. With `after` alone, the page holds the oldest rows from that time on.
    pub fn by_time(query: &PageQuery) -> Result<Self> {
        let since = query.after.unwrap_or(Timestamp::EPOCH);
        let until = query.before.map_or(Timestamp::MAX, |before| before - INSTANT);
        Self::new(query, Order::Descending, query.after.is_some() && query.before.is_none(), since..=until)
    }

    fn new(query: &PageQuery, order: Order, starts_backwards: bool, period: RangeInclusive<Timestamp>) -> Result<Self> {
        let limit = query.limit.unwrap_or(DEFAULT_LIMIT);
        if limit > MAX_LIMIT {
            return Err(Error::invalid_field("limit", format!("give at most {MAX_LIMIT}")));
        }
        let iterator = query.iterator.as_deref().filter(|iterator| !iterator.is_empty());
        let is_backwards = iterator.map_or(starts_backwards, |iterator| iterator.starts_with(BACKWARDS));
        Ok(Self {
            limit,
            is_descending: (order == Order::Descending) != is_backwards,
            is_backwards,
            start: iterator.map(|iterator| iterator.strip_prefix(BACKWARDS).unwrap_or(iterator).to_owned()),
            period,
            rows: Vec::new(),
            first: None,
            last: None,
            bytes: 0,
        })
    }

    pub fn start_id(&self, prefix: &str) -> Result<Option<SvixId>> {
        let refuse = || Error::invalid_field("iterator", "send a page's iterator or prevIterator as it is");
        self.start.as_deref().map(|start| SvixId::parse(prefix, start).ok_or_else(refuse)).transpose()
    }

    /// As one of our own ids, which is where its row lies.
    pub fn start_as<Id: HasSvixId>(&self) -> Result<Option<Id>> {
        Ok(self.start_id(Id::SVIX_PREFIX)?.map(Id::of_svix))
    }

    /// What is left of a range after this key, in the direction of travel.
    pub fn rest_of(&self, range: Range, after: Option<&str>) -> Range {
        (if self.is_descending { range.newest_first() } else { range }).after(after.unwrap_or_default())
    }

    /// Those of `rows` that lie ahead of `start`, in the direction of travel.
    pub fn ahead<K: Ord, R>(&self, mut rows: Vec<(K, R)>, start: Option<&K>) -> Vec<(K, R)> {
        let direction = |a: &K, b: &K| if self.is_descending { b.cmp(a) } else { a.cmp(b) };
        rows.retain(|(key, _)| start.is_none_or(|start| direction(start, key).is_lt()));
        rows.sort_by(|(a, _), (b, _)| direction(a, b));
        rows.dedup_by(|(a, _), (b, _)| a == b);
        rows
    }

    /// How many more rows it would take to tell whether this page is the last.
    pub fn wanted(&self) -> usize {
        self.limit + 1 - self.rows.len()
    }

    /// Takes the row, unless the page is full.
    pub fn offer(&mut self, iterator: String, row: T) -> bool {
        self.bytes += serde_json::to_vec(&row).map_or(0, |json| json.len());
        if self.rows.len() == self.limit || (self.bytes > MAX_PAGE_BYTES && !self.rows.is_empty()) {
            return false;
        }
        self.rows.push(row);
        self.first.get_or_insert_with(|| iterator.clone());
        self.last = Some(iterator);
        true
    }

    pub fn finish(mut self, done: bool) -> Page<T> {
        if self.is_backwards {
            self.rows.reverse();
            std::mem::swap(&mut self.first, &mut self.last);
        }
        let prev_iterator = self.first.map(|first| [BACKWARDS, &first].concat());
        Page { data: self.rows, iterator: self.last, prev_iterator, done }
    }

    /// For a search that has read all it may. The next page goes on after `position`, even if this one is empty.
    pub fn cut_short(mut self, position: String) -> Page<T> {
        self.first.get_or_insert_with(|| position.clone());
        self.last = Some(position);
        self.finish(false)
    }
}
