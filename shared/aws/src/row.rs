//! An item's attributes. Their names are short because every write pays for them; `Item::size` counts them.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Index, Item, Key};

pub const SIGNAL: &str = "sig";

/// An index's name, and the attributes of its partition and sort keys.
pub fn index_layout(index: Index) -> (&'static str, &'static str, &'static str) {
    match index {
        Index::Listed => ("listed", "lp", "ls"),
        Index::Timers => ("timers", "tp", "ts"),
    }
}

#[derive(Serialize, Deserialize)]
pub struct Row {
    pk: String,
    sk: String,
    v: u64,
    b: Bytes,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lp: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ls: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tp: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ts: Option<String>,
    /// A string, since a stream's filter cannot test a number.
    #[serde(skip_serializing_if = "Option::is_none")]
    sig: Option<String>,
}

impl From<Item> for Row {
    fn from(item: Item) -> Self {
        let parts = |key: Option<Key>| key.map(|key| (key.partition, key.sort)).unzip();
        let (lp, ls) = parts(item.listed);
        let (tp, ts) = parts(item.timer);
        let ttl = item.expires_at.map(Timestamp::secs);
        let sig = item.signal.then(|| "1".to_owned());
        Self { pk: item.key.partition, sk: item.key.sort, v: item.version, b: item.body, ttl, lp, ls, tp, ts, sig }
    }
}

impl From<Row> for Item {
    fn from(row: Row) -> Self {
        let key = |partition: Option<String>, sort: Option<String>| Some(Key::new(partition?, sort?));
        Self {
            key: Key::new(row.pk, row.sk),
            version: row.v,
            body: row.b,
            expires_at: row.ttl.map(Timestamp::from_secs),
            listed: key(row.lp, row.ls),
            timer: key(row.tp, row.ts),
            signal: row.sig.is_some(),
        }
    }
}

/// The item in a stream record's new image, or `None` if that write is not for the dispatcher.
pub fn signalled_item(image: serde_dynamo::Item) -> Option<Result<Item, serde_dynamo::Error>> {
    image.contains_key(SIGNAL).then(|| serde_dynamo::from_item::<_, Row>(image).map(Item::from))
}
