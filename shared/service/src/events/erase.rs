//! Erasing one event's payload. The event stays, so that what became of it can still be told.

use watchpost_domain::access::Scope;
use watchpost_store::records::cursors::PayloadErasure;
use watchpost_store::records::event::{Event, erase_data};
use watchpost_store::records::job::{Job, Work};
use watchpost_store::records::reply::erase_replies;
use watchpost_store::records::workspace::load_workspace;
use watchpost_store::{Seen, Stored, keys};

use super::log::event_id;
use crate::command::{Change, command};
use crate::{Caller, Error, RefusalKind, Result, Service};

pub fn payload_erased() -> Error {
    Error::refused(RefusalKind::Gone, "payload_erased", "this event's payload has been erased")
}

impl Service {
    pub async fn erase_payload(&self, caller: &Caller, id: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let id = event_id(id)?;
        let change = || async {
            // One that has expired may still lie in the table.
            let item = store.item(&keys::event(&id)).await?.ok_or_else(|| Error::not_found("event"))?;
            let event = Stored::<Event>::of(&item)?.row;
            let mut tx = store.tx();
            if event.is_void() {
                return Err(Error::not_found("event"));
            } else if event.is_erased() {
                return Ok(Change::new(tx, ()));
            }
            let workspace = match event.tenant() {
                Some(tenant) => load_workspace(store, &tenant.workspace).await?,
                None => None,
            };
            let now = store.now();
            let work = Work::ErasePayload(PayloadErasure::new(id.clone(), now));
            erase_data(&mut tx, &item, event, now);
            tx.put(&Job::new(format!("payload#{id}"), work, now), Seen::ANYTHING);
            Ok(Change::new(tx, ())
                .audited("event.payload_erased", &id)
                .concerning(workspace.as_ref().map(|it| it.id.as_str())))
        };
        command(store, caller, change).await?;
        // The job does this too, but a reader must not meet a reply once this call has answered.
        Ok(erase_replies(store, &id).await?)
    }
}
