//! Whose keys a route takes. Each handler names one of these in its extractor, as in `Call<Admin>`.
//!
//! Whoever has no business on a route is thus turned away before their input is read. The service checks scopes again,
//! since the dashboard calls it too.

use axum::http::{HeaderMap, header};
use watchpost_domain::access::Scope;
use watchpost_service::{Caller, Error, Result, Service};

pub trait Permission {
    fn check(caller: &Caller) -> Result<()>;
}

/// An operator key with the scope `admin`.
pub enum Admin {}

/// An operator key that may publish.
pub enum Publisher {}

/// Any valid key. The scope that a customer needs may follow from an id in the request, so the service checks it.
pub enum AnyKey {}

impl Permission for Admin {
    fn check(caller: &Caller) -> Result<()> {
        caller.operator(Scope::Admin)
    }
}

impl Permission for Publisher {
    fn check(caller: &Caller) -> Result<()> {
        caller.operator(Scope::Publish)
    }
}

impl Permission for AnyKey {
    fn check(_: &Caller) -> Result<()> {
        Ok(())
    }
}

pub async fn authorize<P: Permission>(service: &Service, headers: &HeaderMap) -> Result<Caller> {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.trim().split_once(' '));
    let caller = match credentials {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("Bearer") => service.authenticate(key).await?,
        _ => return Err(Error::unauthorized("send the header Authorization: Bearer KEY")),
    };
    P::check(&caller)?;
    Ok(caller)
}
