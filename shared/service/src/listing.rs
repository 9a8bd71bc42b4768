//! Pages of a list, newest first, with opaque cursors.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use watchpost_store::{Range, Record, Store, unless_unreadable};

use crate::{Error, Result};

const DEFAULT_LIMIT: usize = 25;
const MAX_LIMIT: usize = 100;
/// Leaves room for Lambda's escaping of the body within its 6 MiB.
pub(crate) const MAX_PAGE_BYTES: usize = 3 * 1024 * 1024;
const CURSOR_VERSION: &str = "1:";
const MAX_CURSOR_BYTES: usize = 300;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// 25 by default. More than 100 counts as 100.
    #[param(minimum = 1)]
    pub limit: Option<u64>,
    /// The `next_offset` of the page before.
    pub offset: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Listing<T> {
    pub result: Vec<T>,
    /// Set while there may be more, even after a short page.
    #[schema(required)]
    pub next_offset: Option<String>,
}

/// Fills one page.
pub(crate) struct Pager<T> {
    pub limit: usize,
    /// The key of the last row passed, taken or not.
    after: String,
    rows: Vec<T>,
    bytes: usize,
}

impl<T: Serialize> Pager<T> {
    pub fn new(paging: &Paging) -> Result<Self> {
        let limit = match paging.limit {
            Some(0) => return Err(Error::invalid_field("limit", "give 1 to 100")),
            limit => limit.map_or(DEFAULT_LIMIT, |limit| limit.min(MAX_LIMIT as u64) as usize),
        };
        let after = match paging.offset.as_deref().map(str::trim) {
            None | Some("" | "0") => String::new(),
            Some(offset) => read_cursor(offset)
                .ok_or_else(|| Error::invalid_field("offset", "send a page's next_offset as it is"))?,
        };
        Ok(Self { limit, after, rows: Vec::new(), bytes: 0 })
    }

    /// What is left of a range, newest first.
    pub fn rest_of(&self, range: Range) -> Range {
        range.newest_first().after(&self.after)
    }

    pub fn after(&self) -> &str {
        &self.after
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Takes the row, unless the page is full.
    pub fn offer(&mut self, key: &str, row: T) -> bool {
        if self.rows.len() == self.limit {
            return false;
        }
        self.bytes += serde_json::to_vec(&row).map_or(0, |json| json.len());
        if self.bytes > MAX_PAGE_BYTES && !self.rows.is_empty() {
            return false;
        }
        self.rows.push(row);
        self.pass(key);
        true
    }

    /// Moves past a row that a filter left out.
    pub fn pass(&mut self, key: &str) {
        key.clone_into(&mut self.after);
    }

    pub fn finish(self, more: bool) -> Listing<T> {
        let next_offset = more.then(|| URL_SAFE_NO_PAD.encode([CURSOR_VERSION, &self.after].concat()));
        Listing { result: self.rows, next_offset }
    }
}

fn read_cursor(offset: &str) -> Option<String> {
    let text = String::from_utf8(URL_SAFE_NO_PAD.decode(offset).ok()?).ok()?;
    let key = text.strip_prefix(CURSOR_VERSION)?;
    (key.len() <= MAX_CURSOR_BYTES && key.bytes().all(|byte| byte.is_ascii_graphic())).then(|| key.to_owned())
}

/// A page of the rows in a range, each shown by `view`.
pub(crate) async fn list_rows<R: Record, T: Serialize, F: Future<Output = Result<T>>>(
    store: &Store,
    partitions: Vec<String>,
    range: Range,
    paging: &Paging,
    view: impl Fn(R) -> F,
) -> Result<Listing<T>> {
    let mut pager = Pager::new(paging)?;
    let mut scan = store.scan(partitions, pager.rest_of(range), pager.limit);
    while let Some((key, stored)) = scan.next_row::<R>().await? {
        if pager.len() == pager.limit {
            return Ok(pager.finish(true));
        }
        let Some(shown) = unless_unreadable(view(stored.row).await)? else { continue };
        if !pager.offer(&key, shown) {
            return Ok(pager.finish(true));
        }
    }
    Ok(pager.finish(false))
}
