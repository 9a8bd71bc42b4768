//! Sealing and opening an endpoint's signing secret and custom headers.

use watchpost_domain::endpoint::{Endpoint, SealedField};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::EndpointId;
use watchpost_domain::signature::Secret;
use watchpost_domain::stored::Sealed;

use crate::{Error, Result, Store, decode, encode};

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
    let unreadable = || Error::Unreadable("the endpoint has no readable secret".into());
    let sealed = endpoint.secret.as_ref().ok_or_else(unreadable)?;
    let plain = store.unseal(&place(&endpoint.id, SealedField::Secret), sealed).await?;
    Ok(Secret::from_stored(String::from_utf8(plain).map_err(|_| unreadable())?))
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
    let id = endpoint.id.clone();
    for (field, sealed) in endpoint.sealed_fields() {
        store.reseal(&place(&id, field), sealed).await?;
    }
    Ok(())
}
