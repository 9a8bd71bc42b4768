//! Values that may not fit in a row are staged in chunks first, and become visible with the row that points to them.

use bytes::Bytes;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

use super::{Seen, Store, all, keys};
use crate::{Error, Result};

/// Small enough to share a row with the largest `data`.
const LARGEST_INLINE: usize = 96 * 1024;
const CHUNK_BYTES: usize = 350 * 1024;

impl Store {
    /// `name` must be new, or stand for these same bytes.
    pub async fn stage(&self, partition: String, name: &str, bytes: Bytes, until: Option<Timestamp>) -> Result<Blob> {
        if bytes.len() <= LARGEST_INLINE {
            return Ok(Blob::Inline(bytes));
        }
        let writes = bytes.chunks(CHUNK_BYTES).zip(0..).map(|(chunk, number)| {
            let mut tx = self.tx();
            tx.put_at(keys::chunk(&partition, name, number), &bytes.slice_ref(chunk), Seen::ANYTHING, until);
            self.commit(tx)
        });
        let count = all(writes).await?.len() as u32;
        Ok(Blob::Chunks { partition, name: name.to_owned(), count })
    }

    pub async fn fetch(&self, blob: &Blob) -> Result<Bytes> {
        let (partition, name, count) = match blob {
            Blob::Inline(bytes) => return Ok(bytes.clone()),
            Blob::Chunks { partition, name, count } => (partition, name, *count),
        };
        let keys: Vec<_> = (0..count).map(|number| keys::chunk(partition, name, number)).collect();
        let chunks = self.load_many::<Bytes>(&keys).await?.into_iter().map(|chunk| chunk.map(|chunk| chunk.row));
        let chunks = chunks.collect::<Option<Vec<_>>>();
        Ok(chunks.ok_or_else(|| Error::Unreadable(format!("a chunk of {name} is missing")))?.concat().into())
    }

    pub async fn fetch_text(&self, blob: &Blob) -> Result<String> {
        String::from_utf8(self.fetch(blob).await?.into()).map_err(|_| Error::Unreadable("a blob is not text".into()))
    }
}
