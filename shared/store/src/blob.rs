//! Values that may not fit in a row are staged in chunks first, and become visible with the row that points to them.

use bytes::Bytes;
use watchpost_domain::stored::Blob;
use watchpost_domain::time::Timestamp;

use crate::ports::{Item, Key};
use crate::tasks::all;
use crate::{Error, Result, Seen, Store, Stored, keys};

/// Small enough to share a row with the largest `data`.
pub const LARGEST_INLINE: usize = 96 * 1024;
const CHUNK_BYTES: usize = 350 * 1024;

pub(crate) fn chunk_keys(blob: &Blob) -> Vec<Key> {
    match blob {
        Blob::Inline(_) => Vec::new(),
        Blob::Chunks { partition, name, count } => {
            (0..*count).map(|number| keys::chunk(partition, name, number)).collect()
        }
    }
}

impl Store {
    /// `name` must be new, or stand for these same bytes.
    pub async fn stage(&self, partition: String, name: &str, bytes: Bytes, until: Option<Timestamp>) -> Result<Blob> {
        self.stage_above(LARGEST_INLINE, partition, name, bytes, until).await
    }

    /// The same for a row that has less room.
    pub(crate) async fn stage_above(
        &self,
        largest_inline: usize,
        partition: String,
        name: &str,
        bytes: Bytes,
        until: Option<Timestamp>,
    ) -> Result<Blob> {
        if bytes.len() <= largest_inline {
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

    /// The row that points to them says whether they have expired.
    pub async fn fetch(&self, blob: &Blob) -> Result<Bytes> {
        if let Blob::Inline(bytes) = blob {
            return Ok(bytes.clone());
        }
        let keys = chunk_keys(blob);
        let read = |(key, item): (&Key, Option<Item>)| {
            let item = item.ok_or_else(|| Error::Unreadable(format!("{} {} is missing", key.partition, key.sort)))?;
            Ok(Stored::<Bytes>::of(&item)?.row)
        };
        let chunks: Vec<Bytes> = keys.iter().zip(self.items(&keys).await?).map(read).collect::<Result<_>>()?;
        Ok(chunks.concat().into())
    }

    pub async fn fetch_text(&self, blob: &Blob) -> Result<String> {
        String::from_utf8(self.fetch(blob).await?.into()).map_err(|_| Error::Unreadable("a blob is not text".into()))
    }
}
