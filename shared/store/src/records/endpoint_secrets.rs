//! Sealing and opening an endpoint's signing secret and custom headers.

use watchpost_domain::endpoint::{Endpoint, SealedField};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::EndpointId;
use watchpost_domain::signature::Secret;
use watchpost_domain::stored::Sealed;

use crate::{Error, Result, Store, decode, encode, unless_unreadable};

fn place(endpoint: &EndpointId, field: SealedField) -> String {
    match field {
        SealedField::Secret => format!("{endpoint}/secret"),
        SealedField::Headers => format!("{endpoint}/headers"),
    }
}

pub async fn seal_secret(store: &Store, endpoint: &EndpointId, secret: &Secret) -> Result<Sealed> {
    store.seal(&place(endpoint, SealedField::Secret), secret.reveal().as_bytes()).await
}

pub async fn open_secret(store: &Store, endpoint: &Endpoint) -> Result<Secret> {
    unseal_secret(store, &endpoint.id, endpoint.secret.as_ref().ok_or_else(no_secret)?).await
}

/// The secret that a rotation has replaced, while it still signs. One that does not open holds up no delivery.
pub async fn open_previous_secret(store: &Store, endpoint: &Endpoint) -> Result<Option<Secret>> {
    let Some(previous) = endpoint.overlapping_secret(store.now()) else { return Ok(None) };
    unless_unreadable(unseal_secret(store, &endpoint.id, &previous.secret).await)
}

async fn unseal_secret(store: &Store, endpoint: &EndpointId, sealed: &Sealed) -> Result<Secret> {
    let plain = store.unseal(&place(endpoint, SealedField::Secret), sealed).await?;
    Ok(Secret::from_stored(String::from_utf8(plain).map_err(|_| no_secret())?))
}

fn no_secret() -> Error {
    Error::Unreadable("the endpoint has no readable secret".into())
}

pub async fn seal_headers(store: &Store, endpoint: &EndpointId, headers: &CustomHeaders) -> Result<Sealed> {
    store.seal(&place(endpoint, SealedField::Headers), &encode(headers)).await
}

pub async fn open_headers(store: &Store, endpoint: &Endpoint) -> Result<CustomHeaders> {
    let Some(sealed) = &endpoint.headers else { return Ok(CustomHeaders::new()) };
    decode(&store.unseal(&place(&endpoint.id, SealedField::Headers), sealed).await?)
}

/// Moves every sealed field to the keyring's current key.
pub async fn reseal_endpoint(store: &Store, endpoint: &mut Endpoint) -> Result<()> {
    if open_previous_secret(store, endpoint).await?.is_none() {
        endpoint.previous_secret = None;
    }
    let id = endpoint.id.clone();
    for (field, sealed) in endpoint.sealed_fields() {
        store.reseal(&place(&id, field), sealed).await?;
    }
    Ok(())
}
