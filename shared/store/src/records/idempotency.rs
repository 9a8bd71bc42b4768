//! What an `Idempotency-Key` stands for: the request that first came with it, and the answer that it got.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::stored::{Blob, Sealed};
use watchpost_domain::time::Timestamp;

use crate::ports::Key;
use crate::row::stored;
use crate::{Result, Store, keys};

stored!(IdempotencyRecord);

#[derive(Serialize, Deserialize)]
pub struct IdempotencyRecord {
    /// A digest of the request.
    pub request: Bytes,
    /// A batch that is still under way has none.
    pub answer: Option<SealedAnswer>,
    pub created: Option<Created>,
}

/// An answer may show a secret or a key, so it is sealed.
#[derive(Serialize, Deserialize)]
pub struct SealedAnswer {
    key_version: String,
    bytes: Blob,
}

impl SealedAnswer {
    /// `record` is the key of the row that will hold it.
    pub async fn seal(store: &Store, record: &Key, json: &[u8], until: Timestamp) -> Result<Self> {
        let Sealed { key_version, bytes } = store.seal(&record.partition, json).await?;
        let name = format!("{:016x}", store.random().number());
        let bytes = store.stage(keys::chunks(&record.partition), &name, bytes, Some(until)).await?;
        Ok(Self { key_version, bytes })
    }

    pub async fn open(&self, store: &Store, record: &Key) -> Result<Vec<u8>> {
        let sealed = Sealed { key_version: self.key_version.clone(), bytes: store.fetch(&self.bytes).await? };
        store.unseal(&record.partition, &sealed).await
    }
}

/// What a request made, so that a replay can tell when it has been deleted since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Created {
    Row(Key),
    /// An endpoint's row outlives its deletion.
    Endpoint {
        key: Key,
        generation: u32,
    },
}

impl Created {
    pub fn endpoint(endpoint: &Endpoint) -> Self {
        Self::Endpoint { key: keys::endpoint(&endpoint.tenant, &endpoint.id), generation: endpoint.routing.generation }
    }

    pub async fn still_exists(&self, store: &Store) -> Result<bool> {
        match self {
            Self::Row(key) => Ok(store.item(key).await?.is_some()),
            Self::Endpoint { key, generation } => {
                let endpoint = store.load::<Endpoint>(key).await?;
                Ok(endpoint.is_some_and(|endpoint| *generation > endpoint.deleted_generation))
            }
        }
    }
}
