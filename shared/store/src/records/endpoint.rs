//! An endpoint's row, and the rows that follow from it: its incidents and its earlier routings.

use std::borrow::Cow;

use bytes::Bytes;
use watchpost_domain::endpoint::{Endpoint, Incident, Routing};
use watchpost_domain::ids::{EndpointId, EndpointKind, Tenant};
use watchpost_domain::rate::Turnstile;
use watchpost_domain::svix::{HasSvixId, SvixId};
use watchpost_domain::time::Timestamp;

use super::search::file_endpoint;
use crate::ports::Key;
use crate::row::private::Marked;
use crate::row::{decode_with_trailers, encode_with_trailers, stored};
use crate::tasks::rare;
use crate::{HISTORY_LIFETIME, Result, Row, Seen, Store, Stored, Tx, encode, keys};

stored!(EndpointId, Incident, Routing, Turnstile);

impl Marked for Endpoint {
    fn to_body(&self) -> Bytes {
        let trailers = [
            self.slow_since.as_ref().map(encode),
            self.previous_secret.as_ref().map(encode),
            self.health.last_failure.as_ref().map(encode),
        ];
        encode_with_trailers(self, &trailers)
    }

    fn from_body(body: &[u8]) -> Result<Self> {
        let (mut endpoint, mut trailers) = decode_with_trailers::<Self>(body)?;
        endpoint.slow_since = trailers.read();
        endpoint.previous_secret = trailers.read();
        endpoint.health.last_failure = trailers.read();
        Ok(endpoint)
    }
}

impl Row for Endpoint {
    fn key(&self) -> Key {
        let mut key = keys::endpoint(&self.tenant, &self.id);
        if let (Some(deleted_at), EndpointKind::Subscription) = (self.retired_at, self.id.kind()) {
            key.sort.insert_str(0, &keys::deleted_since(deleted_at));
        }
        key
    }

    fn expires_at(&self) -> Option<Timestamp> {
        self.retired_at.map(|at| at + HISTORY_LIFETIME)
    }

    fn listed(&self) -> Option<Key> {
        let id = self.unresolved_incident().filter(|_| self.routing.attached)?.id.as_str();
        Some(keys::failing().key_by(id, id.to_owned()))
    }

    fn alarm(&self) -> Option<Timestamp> {
        self.timer.alarm
    }
}

pub async fn load_endpoint(store: &Store, tenant: &Tenant, id: &EndpointId) -> Result<Option<Stored<Endpoint>>> {
    store.load(&keys::endpoint(tenant, id)).await
}

pub fn add_endpoint(tx: &mut Tx, endpoint: &Endpoint) {
    tx.put(endpoint, Seen::ABSENT);
    file_endpoint(tx, None, endpoint);
    file_names(tx, None, endpoint);
}

/// Its uid and its imported id. A deletion frees both.
fn names_of(endpoint: &Endpoint) -> Vec<&String> {
    let names = endpoint.extras.uid.iter().chain(&endpoint.extras.imported_id);
    names.filter(|_| endpoint.routing.attached).collect()
}

/// The commit loses its race if another endpoint has taken one of them.
fn file_names(tx: &mut Tx, before: Option<&Endpoint>, after: &Endpoint) {
    let key = |name: &String| Key::new(keys::endpoint_names(&after.tenant), name);
    let old = before.map(names_of).unwrap_or_default();
    let new = names_of(after);
    old.iter().filter(|name| !new.contains(name)).for_each(|name| tx.delete(key(name), Seen::ANYTHING));
    new.iter().filter(|name| !old.contains(name)).for_each(|name| tx.put_at(key(name), &after.id, Seen::ABSENT, None));
}

/// By its uid or its imported id.
pub async fn endpoint_named(store: &Store, tenant: &Tenant, name: &str) -> Result<Option<EndpointId>> {
    Ok(store.load(&Key::new(keys::endpoint_names(tenant), name)).await?.map(|stored| stored.row))
}

/// Also as Svix's API shows it, which may be the id that it was imported with.
pub async fn any_endpoint_id(store: &Store, tenant: &Tenant, text: &str) -> Result<Option<EndpointId>> {
    let text = text.trim();
    if SvixId::parse(EndpointId::SVIX_PREFIX, text).is_none() {
        return Ok(EndpointId::parse(text));
    }
    Ok(endpoint_named(store, tenant, text).await?.or_else(|| EndpointId::from_svix_id(text)))
}

/// Also keeps the routing that it replaces, and files its incident.
pub fn save_endpoint(tx: &mut Tx, before: &Stored<Endpoint>, after: &Endpoint) {
    if after.routing_since != before.routing_since {
        tx.remember(after.id.as_str(), &before.routing, after.routing_since);
    }
    if after.incident != before.incident
        && let Some(incident) = &after.incident
    {
        let until = incident.resolved_at.map(|at| at + HISTORY_LIFETIME);
        tx.put_at(Key::new(keys::incidents(&after.id), incident.id.as_str()), incident, Seen::ANYTHING, until);
    }
    file_endpoint(tx, Some(before), after);
    file_names(tx, Some(before), after);
    if after.key() == before.key() {
        tx.put(after, before.seen);
    } else {
        tx.delete(before.key(), before.seen);
        tx.put(after, Seen::ABSENT);
    }
}

/// Applies a worker's change to an endpoint's row as it is now. Returns the result, unless the row is gone.
pub async fn update_endpoint(store: &Store, key: &Key, change: impl Fn(&mut Endpoint)) -> Result<Option<Endpoint>> {
    let update = || async {
        let Some(before) = store.load::<Endpoint>(key).await? else { return Ok(None) };
        let mut after = before.row.clone();
        change(&mut after);
        if after != before.row {
            let mut tx = store.tx();
            save_endpoint(&mut tx, &before, &after);
            store.commit(tx).await?;
        }
        Ok(Some(after))
    };
    store.retrying(update).await
}

/// The routing in force at a time, which is `None` before the endpoint's creation.
pub async fn routing_at<'a>(store: &Store, endpoint: &'a Endpoint, at: Timestamp) -> Result<Option<Cow<'a, Routing>>> {
    if at >= endpoint.routing_since {
        Ok(Some(Cow::Borrowed(&endpoint.routing)))
    } else if at < endpoint.id.created_at() {
        Ok(None)
    } else {
        Ok(rare(store.recall(endpoint.id.as_str(), at)).await?.map(Cow::Owned))
    }
}
