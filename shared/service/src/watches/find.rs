//! Finding the watch that a request is about.

use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::WatchId;
use watchpost_store::records::endpoint::load_endpoint;
use watchpost_store::records::watch::{Watch, load_watch};
use watchpost_store::{Store, Stored};

use crate::{Caller, Error, Result};

pub async fn own_watch(store: &Store, caller: &Caller, id: &str, scope: Scope) -> Result<Stored<Watch>> {
    let tenant = caller.customer(scope)?;
    let id = WatchId::parse(id).ok_or_else(|| Error::not_found("watch"))?;
    load_watch(store, tenant, &id).await?.ok_or_else(|| Error::not_found("watch"))
}

/// With or without a URL.
pub async fn endpoint_of(store: &Store, watch: &Watch) -> Result<Stored<Endpoint>> {
    let endpoint = load_endpoint(store, &watch.tenant, &watch.id.webhook()).await?;
    endpoint.filter(|endpoint| endpoint.retired_at.is_none()).ok_or_else(|| Error::not_found("watch"))
}
