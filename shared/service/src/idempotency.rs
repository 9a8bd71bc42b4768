//! Giving a repeated request its first answer again.

use serde::de::{DeserializeOwned, IgnoredAny};
use watchpost_domain::ids::{Tenant, digest};
use watchpost_domain::json::fingerprint;
use watchpost_domain::time::DAY;
use watchpost_store::ports::Key;
use watchpost_store::records::idempotency::{Created, IdempotencyRecord, SealedAnswer};
use watchpost_store::{Seen, Store, Tx, keys};

use crate::{Error, RefusalKind, Result};

/// An `Idempotency-Key`, and the request that it came with.
#[derive(Clone, Debug)]
pub struct Idempotency {
    pub(crate) key: String,
    pub(crate) request: [u8; 32],
}

impl Idempotency {
    pub fn new(key: &str, method: &str, path: &str, body: &[u8]) -> Result<Self> {
        if !(1..=255).contains(&key.chars().count()) {
            return Err(Error::invalid_field("Idempotency-Key", "give 1 to 255 characters"));
        }
        let body = serde_json::from_slice(body).map_or_else(|_| digest(&[body]), fingerprint);
        Ok(Self { key: key.to_owned(), request: digest(&[method.as_bytes(), path.as_bytes(), &body]) })
    }
}

/// What an idempotency key stands for so far.
pub(crate) enum Precedent<T> {
    Unused(Seen),
    /// For this same request, which has no answer yet.
    Reserved(Seen),
    Answered(T),
}

/// One caller's use of an idempotency key.
pub(crate) struct IdempotentRequest<'a> {
    store: &'a Store,
    row: Key,
    digest: &'a [u8; 32],
}

impl<'a> IdempotentRequest<'a> {
    pub fn new(store: &'a Store, tenant: Option<&Tenant>, idempotency: &'a Idempotency) -> Self {
        Self { store, row: keys::idempotency(tenant, &idempotency.key), digest: &idempotency.request }
    }

    pub async fn precedent<T: DeserializeOwned>(&self) -> Result<Precedent<T>> {
        let (record, seen) = self.store.load_for_write::<IdempotencyRecord>(&self.row).await?;
        let Some(record) = record else { return Ok(Precedent::Unused(seen)) };
        if record.request != self.digest[..] {
            let reason = "it was used for a different request in the last 24 hours; send a new key";
            return Err(Error::conflict("idempotency_conflict", reason).at("Idempotency-Key"));
        }
        let Some(answer) = record.answer else { return Ok(Precedent::Reserved(seen)) };
        if let Some(created) = record.created
            && !created.still_exists(self.store).await?
        {
            let reason = "what this Idempotency-Key created has been deleted; send a new key to create it again";
            return Err(Error::refused(RefusalKind::Gone, "resource_deleted", reason));
        }
        let json = answer.open(self.store, &self.row).await?;
        let value = serde_json::from_slice(&json).map_err(|_| Error::unreadable("a stored answer is damaged"))?;
        Ok(Precedent::Answered(value))
    }

    /// Adds the answer to the commit that earns it.
    pub async fn add_answer(&self, tx: &mut Tx, seen: Seen, json: &[u8], created: Option<Created>) -> Result<()> {
        let until = self.store.now() + DAY;
        let answer = SealedAnswer::seal(self.store, &self.row, json, until).await?;
        let record = IdempotencyRecord { request: self.digest.to_vec().into(), answer: Some(answer), created };
        tx.put_at(self.row.clone(), &record, seen, Some(until));
        Ok(())
    }

    /// Binds the key to this request, before work that takes several commits.
    pub async fn reserve(&self) -> Result<()> {
        let reserve = || async {
            let Precedent::<IgnoredAny>::Unused(seen) = self.precedent().await? else { return Ok(()) };
            let record = IdempotencyRecord { request: self.digest.to_vec().into(), answer: None, created: None };
            let mut tx = self.store.tx();
            tx.put_at(self.row.clone(), &record, seen, Some(self.store.now() + DAY));
            Ok(self.store.commit(tx).await?)
        };
        self.store.retrying(reserve).await
    }
}
