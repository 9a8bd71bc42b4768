//! The one way that callers change anything: the effect, its audit entry and its idempotency record commit together.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::digest;
use watchpost_domain::json::fingerprint;
use watchpost_domain::stored::{Blob, Sealed};
use watchpost_domain::time::{DAY, Timestamp};

use crate::access::Caller;
use crate::ports::Key;
use crate::store::{Seen, Tx, keys};
use crate::{Error, RefusalKind, Result, Service};

/// An `Idempotency-Key`, and the request that it came with.
#[derive(Clone, Debug)]
pub struct Idempotency {
    pub(crate) key: String,
    pub(crate) request: [u8; 32],
}

impl Idempotency {
    pub fn new(key: &str, method: &str, path: &str, body: &[u8]) -> Result<Self> {
        if !(1..=255).contains(&key.chars().count()) {
            return Err(Error::invalid("Idempotency-Key: give 1 to 255 characters"));
        }
        let body = serde_json::from_slice(body).map_or_else(|_| digest(&[body]), fingerprint);
        Ok(Self { key: key.to_owned(), request: digest(&[method.as_bytes(), path.as_bytes(), &body]) })
    }
}

#[derive(Debug)]
pub struct Answer<T> {
    pub value: T,
    /// It is the first answer to the same idempotent request, given again.
    pub replayed: bool,
}

/// The body of a request that only asks "are you sure?".
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Confirmation {
    /// Must be `true`.
    pub confirm: bool,
}

pub(crate) fn confirmed(confirm: bool) -> Result<()> {
    if confirm { Ok(()) } else { Err(Error::invalid("confirm: set it to true to go ahead")) }
}

/// What a request made, so that a replay can tell when it has been deleted since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Created {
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
}

pub(crate) struct Change<T> {
    tx: Tx,
    answer: T,
    audit: Option<(&'static str, String)>,
    created: Option<Created>,
}

impl<T> Change<T> {
    pub fn new(tx: Tx, answer: T) -> Self {
        Self { tx, answer, audit: None, created: None }
    }

    pub fn audited(self, action: &'static str, target: impl ToString) -> Self {
        Self { audit: Some((action, target.to_string())), ..self }
    }

    pub fn creating(self, created: Created) -> Self {
        Self { created: Some(created), ..self }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    request: bytes::Bytes,
    /// The keyring version and the sealed answer. A batch that is still under way has none.
    answer: Option<(String, Blob)>,
    created: Option<Created>,
}

/// What an idempotency key stands for so far.
enum Precedent<T> {
    Answered(T),
    Open { seen: Seen, begun: bool },
}

impl Service {
    /// Commits what `plan` works out, planning again after a lost race. The caller has checked its scope.
    pub(crate) async fn command<T, F>(&self, caller: &Caller, plan: impl Fn() -> F) -> Result<Answer<T>>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = Result<Change<T>>>,
    {
        let once = || async {
            let Some(idempotency) = &caller.idempotency else {
                return self.apply(caller, plan().await?).await;
            };
            Box::pin(self.apply_once(caller, idempotency, plan())).await
        };
        self.store.retrying(once).await
    }

    async fn apply<T>(&self, caller: &Caller, mut change: Change<T>) -> Result<Answer<T>> {
        if let Some((action, target)) = change.audit {
            Box::pin(self.add_audit_entry(&mut change.tx, caller, action, target)).await?;
        }
        self.store.commit(change.tx).await?;
        Ok(Answer { value: change.answer, replayed: false })
    }

    async fn apply_once<T: Serialize + DeserializeOwned>(
        &self,
        caller: &Caller,
        idempotency: &Idempotency,
        plan: impl Future<Output = Result<Change<T>>>,
    ) -> Result<Answer<T>> {
        let key = keys::idempotency(caller.tenant.as_ref(), &idempotency.key);
        let seen = match self.precedent(&key, idempotency).await? {
            Precedent::Answered(value) => return Ok(Answer { value, replayed: true }),
            Precedent::Open { seen, .. } => seen,
        };
        let mut change = match plan.await {
            // The refusal may come from what a racing twin has just made.
            Err(refusal @ Error::Refused(_)) => {
                return match self.precedent(&key, idempotency).await? {
                    Precedent::Answered(value) => Ok(Answer { value, replayed: true }),
                    Precedent::Open { .. } => Err(refusal),
                };
            }
            other => other?,
        };
        let until = Some(self.now() + DAY);
        let answer = self.seal_answer(&key, &change.answer, until).await?;
        let record = Record {
            request: idempotency.request.to_vec().into(),
            answer: Some(answer),
            created: change.created.take(),
        };
        change.tx.put_at(key, &record, seen, until);
        self.apply(caller, change).await
    }

    /// Binds the caller's idempotency key to this request before work that takes several commits.
    pub(crate) async fn reserve_idempotency_key(&self, caller: &Caller) -> Result<()> {
        let Some(idempotency) = &caller.idempotency else { return Ok(()) };
        let key = keys::idempotency(caller.tenant.as_ref(), &idempotency.key);
        let reserve = || async {
            let mut tx = self.store.tx();
            if let Precedent::<serde::de::IgnoredAny>::Open { seen, begun: false } =
                self.precedent(&key, idempotency).await?
            {
                let record = Record { request: idempotency.request.to_vec().into(), answer: None, created: None };
                tx.put_at(key.clone(), &record, seen, Some(self.now() + DAY));
            }
            self.store.commit(tx).await
        };
        self.store.retrying(reserve).await
    }

    async fn seal_answer<T: Serialize>(
        &self,
        key: &Key,
        answer: &T,
        until: Option<Timestamp>,
    ) -> Result<(String, Blob)> {
        let json = serde_json::to_vec(answer).map_err(|error| Error::Unreadable(error.to_string()))?;
        let Sealed { key_version, bytes } = self.seal(&key.partition, &json).await?;
        let name = format!("{:016x}", self.random());
        Ok((key_version, self.store.stage(keys::chunks(&key.partition), &name, bytes, until).await?))
    }

    async fn precedent<T: DeserializeOwned>(&self, key: &Key, idempotency: &Idempotency) -> Result<Precedent<T>> {
        let (record, seen) = self.store.slot::<Record>(key).await?;
        let Some(record) = record else { return Ok(Precedent::Open { seen, begun: false }) };
        if record.request != idempotency.request[..] {
            let detail = "Idempotency-Key: it was used for a different request in the last 24 hours; send a new key";
            return Err(Error::conflict("idempotency_conflict", detail));
        }
        let Some((key_version, blob)) = record.answer else { return Ok(Precedent::Open { seen, begun: true }) };
        if !self.still_exists(record.created).await? {
            let detail = "what this Idempotency-Key created has been deleted; send a new key to create it again";
            return Err(Error::refused(RefusalKind::Gone, "resource_deleted", detail));
        }
        let json = self.unseal(&key.partition, &Sealed { key_version, bytes: self.store.fetch(&blob).await? }).await?;
        let value =
            serde_json::from_slice(&json).map_err(|_| Error::Unreadable("a stored answer is damaged".into()))?;
        Ok(Precedent::Answered(value))
    }

    async fn still_exists(&self, created: Option<Created>) -> Result<bool> {
        Ok(match created {
            None => true,
            Some(Created::Row(key)) => self.store.item(&key).await?.is_some(),
            Some(Created::Endpoint { key, generation }) => self
                .store
                .load::<Endpoint>(&key)
                .await?
                .is_some_and(|endpoint| generation > endpoint.deleted_generation),
        })
    }
}
