//! Giving a repeated request its first answer again.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use watchpost_domain::ids::{EventId, Tenant, WorkspaceUid, digest};
use watchpost_domain::json::fingerprint;
use watchpost_domain::time::{DAY, Timestamp};
use watchpost_store::keys::{self, Kind};
use watchpost_store::ports::Key;
use watchpost_store::records::event::{Event, void_event, was_written};
use watchpost_store::records::idempotency::{Created, IdempotencyRecord, SealedAnswer};
use watchpost_store::records::workspace::workspace_exists;
use watchpost_store::{Row, Seen, Store, Tx};

use crate::{Caller, Error, RefusalKind, Result};

/// An `Idempotency-Key`, and the request that it came with.
#[derive(Clone, Debug)]
pub struct Idempotency {
    pub(crate) key: String,
    pub(crate) request: [u8; 32],
    /// Whether the first answer is given again even if what it created is gone.
    outlives_deletion: bool,
}

impl Idempotency {
    pub fn new(key: &str, method: &str, path: &str, body: &[u8]) -> Result<Self> {
        if !(1..=255).contains(&key.chars().count()) {
            return Err(Error::invalid_field("Idempotency-Key", "give 1 to 255 characters"));
        }
        let body = serde_json::from_slice(body).map_or_else(|_| digest(&[body]), fingerprint);
        let request = digest(&[method.as_bytes(), path.as_bytes(), &body]);
        Ok(Self { key: key.to_owned(), request, outlives_deletion: false })
    }

    /// As Svix has it: a key counts for one caller's token and one path with its query, whatever the body.
    pub fn of_svix(key: &[u8], caller: &Caller, target: &str) -> Self {
        let request = digest(&[key, &caller.credential, target.as_bytes()]);
        // No header holds a line break, so it is none of the native API's keys.
        Self { key: ["svix\n", &hex::encode(request)].concat(), request, outlives_deletion: true }
    }
}

/// What an idempotency key stands for so far.
pub(crate) enum Precedent<T> {
    Unused(Vacancy),
    /// For this same request, which has no answer yet.
    Reserved(Vacancy),
    Answered(T),
}

/// What a write of the key's row is conditional on.
pub(crate) struct Vacancy {
    seen: Seen,
    /// The event that the row promises, if it was never written.
    unwritten: Option<EventId>,
}

/// The answer to a publish whose key is written before its event. It reads as an `Accepted` too.
#[derive(Serialize, Deserialize)]
struct Promise {
    id: EventId,
    workspace: Option<WorkspaceUid>,
}

/// One caller's use of an idempotency key.
pub(crate) struct IdempotentRequest<'a> {
    store: &'a Store,
    row: Key,
    idempotency: &'a Idempotency,
}

impl<'a> IdempotentRequest<'a> {
    pub fn new(store: &'a Store, tenant: Option<&Tenant>, idempotency: &'a Idempotency) -> Self {
        Self { store, row: keys::idempotency(tenant, &idempotency.key), idempotency }
    }

    pub async fn precedent<T: DeserializeOwned>(&self) -> Result<Precedent<T>> {
        let (record, seen) = self.store.load_for_write::<IdempotencyRecord>(&self.row).await?;
        let Some(record) = record else { return Ok(Precedent::Unused(Vacancy { seen, unwritten: None })) };
        if let Some(unwritten) = self.unwritten_event(&record).await? {
            return Ok(Precedent::Unused(Vacancy { seen, unwritten: Some(unwritten) }));
        }
        if record.request != self.idempotency.request[..] {
            let reason = "it was used for a different request in the last 24 hours; send a new key";
            return Err(Error::conflict("idempotency_conflict", reason).at("Idempotency-Key"));
        }
        let Some(answer) = &record.answer else { return Ok(Precedent::Reserved(Vacancy { seen, unwritten: None })) };
        if let Some(created) = record.created.filter(|_| !self.idempotency.outlives_deletion)
            && !created.still_exists(self.store).await?
        {
            let reason = "what this Idempotency-Key created has been deleted; send a new key to create it again";
            return Err(Error::refused(RefusalKind::Gone, "resource_deleted", reason));
        }
        self.open(answer).await.map(Precedent::Answered)
    }

    async fn open<T: DeserializeOwned>(&self, answer: &SealedAnswer) -> Result<T> {
        let json = answer.open(self.store, &self.row).await?;
        serde_json::from_slice(&json).map_err(|_| Error::unreadable("a stored answer is damaged"))
    }

    /// The event that a record promises, if that was never written.
    async fn unwritten_event(&self, record: &IdempotencyRecord) -> Result<Option<EventId>> {
        let (Some(Created::Row(row)), Some(answer)) = (&record.created, &record.answer) else { return Ok(None) };
        if keys::kind_of(row) != Some(Kind::Event) {
            return Ok(None);
        }
        let Promise { id, workspace } = self.open(answer).await?;
        if was_written(self.store, &id).await? {
            return Ok(None);
        }
        // It may instead have been erased with its workspace, and must then not be published to the id's next holder.
        let may_be_erased = match &workspace {
            Some(workspace) => !workspace_exists(self.store, workspace).await?,
            None => false,
        };
        Ok((!may_be_erased).then_some(id))
    }

    /// Adds the answer to the commit that earns it.
    pub async fn add_answer(
        &self,
        tx: &mut Tx,
        vacancy: Vacancy,
        answer: &[u8],
        created: Option<Created>,
    ) -> Result<()> {
        let until = self.store.now() + DAY;
        let answer = SealedAnswer::seal(self.store, &self.row, answer, until).await?;
        self.add_record(tx, vacancy, Some(answer), created, until);
        Ok(())
    }

    /// Adds the answer for an event that is written after it, on the condition that the key is new.
    pub async fn add_promise_of(&self, tx: &mut Tx, event: &Event) -> Result<()> {
        let promise =
            Promise { id: event.id.clone(), workspace: event.tenant().map(|tenant| tenant.workspace.clone()) };
        let json = serde_json::to_vec(&promise).map_err(Error::unreadable)?;
        let vacancy = Vacancy { seen: Seen::ABSENT, unwritten: None };
        self.add_answer(tx, vacancy, &json, Some(Created::Row(event.key()))).await
    }

    /// Binds the key to this request, before work that takes several commits.
    pub async fn reserve(&self) -> Result<()> {
        let reserve = || async {
            let Precedent::<IgnoredAny>::Unused(vacancy) = self.precedent().await? else { return Ok(()) };
            let mut tx = self.store.tx();
            self.add_record(&mut tx, vacancy, None, None, self.store.now() + DAY);
            Ok(self.store.commit(tx).await?)
        };
        self.store.retrying(reserve).await
    }

    fn add_record(
        &self,
        tx: &mut Tx,
        vacancy: Vacancy,
        answer: Option<SealedAnswer>,
        created: Option<Created>,
        until: Timestamp,
    ) {
        let record = IdempotencyRecord { request: self.idempotency.request.to_vec().into(), answer, created };
        tx.put_at(self.row.clone(), &record, vacancy.seen, Some(until));
        if let Some(unwritten) = vacancy.unwritten {
            void_event(tx, unwritten, self.store.now());
        }
    }
}
