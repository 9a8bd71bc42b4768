//! Sealing and opening an endpoint's signing secrets, custom headers and credentials.

use watchpost_domain::endpoint::{Endpoint, PreviousSecret, SealedField};
use watchpost_domain::guard::Credentials;
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::EndpointId;
use watchpost_domain::signature::Secret;
use watchpost_domain::stored::Sealed;

use crate::{Error, Result, Store, decode, encode, unless_unreadable};

fn place(endpoint: &EndpointId, field: SealedField) -> String {
    match field {
        SealedField::Secret => format!("{endpoint}/secret"),
        SealedField::Headers => format!("{endpoint}/headers"),
        SealedField::Credentials => format!("{endpoint}/credentials"),
        SealedField::ImportNote => format!("{endpoint}/import"),
    }
}

pub async fn seal_secret(store: &Store, endpoint: &EndpointId, secret: &Secret) -> Result<Sealed> {
    store.seal(&place(endpoint, SealedField::Secret), secret.reveal().as_bytes()).await
}

pub async fn open_secret(store: &Store, endpoint: &Endpoint) -> Result<Secret> {
    unseal_secret(store, &endpoint.id, endpoint.secret.as_ref().ok_or_else(no_secret)?).await
}

/// The secrets that rotations have replaced and that still sign. One that does not open holds up no delivery.
pub async fn open_previous_secrets(store: &Store, endpoint: &Endpoint) -> Result<Vec<Secret>> {
    let sealed: Vec<_> = endpoint.overlapping_secrets(store.now()).collect();
    let mut secrets = Vec::new();
    for previous in sealed {
        secrets.extend(open_previous(store, &endpoint.id, previous).await?);
    }
    Ok(secrets)
}

async fn open_previous(store: &Store, endpoint: &EndpointId, previous: &PreviousSecret) -> Result<Option<Secret>> {
    if previous.expires_at <= store.now() {
        return Ok(None);
    }
    unless_unreadable(unseal_secret(store, endpoint, &previous.secret).await)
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

pub async fn seal_credentials(store: &Store, endpoint: &EndpointId, credentials: &Credentials) -> Result<Sealed> {
    store.seal(&place(endpoint, SealedField::Credentials), &encode(&credentials.0)).await
}

pub async fn open_credentials(store: &Store, endpoint: &Endpoint) -> Result<Option<Credentials>> {
    let Some(sealed) = &endpoint.extras.credentials else { return Ok(None) };
    decode(&store.unseal(&place(&endpoint.id, SealedField::Credentials), sealed).await?).map(Credentials).map(Some)
}

pub async fn seal_import_note(store: &Store, endpoint: &EndpointId, note: &str) -> Result<Sealed> {
    store.seal(&place(endpoint, SealedField::ImportNote), &encode(&note)).await
}

pub async fn open_import_note(store: &Store, endpoint: &Endpoint) -> Result<Option<String>> {
    let Some(sealed) = &endpoint.extras.import_note else { return Ok(None) };
    decode(&store.unseal(&place(&endpoint.id, SealedField::ImportNote), sealed).await?).map(Some)
}

/// Moves every sealed field to the keyring's current key.
pub async fn reseal_endpoint(store: &Store, endpoint: &mut Endpoint) -> Result<()> {
    let id = endpoint.id.clone();
    if let Some(previous) = &endpoint.previous_secret
        && open_previous(store, &id, previous).await?.is_none()
    {
        endpoint.previous_secret = None;
    }
    for previous in std::mem::take(&mut endpoint.extras.earlier_secrets) {
        if open_previous(store, &id, &previous).await?.is_some() {
            endpoint.extras.earlier_secrets.push(previous);
        }
    }
    for (field, sealed) in endpoint.sealed_fields() {
        store.reseal(&place(&id, field), sealed).await?;
    }
    Ok(())
}
