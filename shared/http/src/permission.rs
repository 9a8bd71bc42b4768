//! Whose keys a route takes. Each handler names one of these in its extractor, as in `Call<Admin>`.
//!
//! Whoever has no business on a route is thus turned away before their input is read. The service checks scopes again,
//! since the dashboard calls it too.

use axum::http::{HeaderMap, header};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_service::{Caller, Error, Result, Service};

pub const WORKSPACE_HEADER: &str = "Watchpost-Workspace";
pub const MODE_HEADER: &str = "Watchpost-Mode";

/// What a route does when the operator names a workspace in a header.
pub enum Acting {
    Acts,
    /// So that one client can call both kinds of route.
    Ignores,
    /// Ignored, the headers would let a test's data out as live.
    Refuses,
}

pub trait Permission {
    const ACTING: Acting = Acting::Ignores;

    fn check(caller: &Caller) -> Result<()>;
}

/// An operator key with the scope `admin`.
pub enum Admin {}

/// An operator key that may publish.
pub enum Publisher {}

/// An operator key with the scope `admin` or `read`. Every `GET` of the operator's takes this or [`AnyOperator`].
pub enum Reader {}

/// An operator key with any scope.
pub enum AnyOperator {}

/// Any valid key. The scope that a customer needs may follow from an id in the request, so the service checks it.
pub enum AnyKey {}

impl Permission for Admin {
    fn check(caller: &Caller) -> Result<()> {
        caller.operator(Scope::Admin)
    }
}

impl Permission for Publisher {
    const ACTING: Acting = Acting::Refuses;

    fn check(caller: &Caller) -> Result<()> {
        caller.operator(Scope::Publish)
    }
}

impl Permission for Reader {
    fn check(caller: &Caller) -> Result<()> {
        caller.operator(Scope::Read)
    }
}

impl Permission for AnyOperator {
    fn check(caller: &Caller) -> Result<()> {
        caller.any_operator()
    }
}

impl Permission for AnyKey {
    const ACTING: Acting = Acting::Acts;

    fn check(_: &Caller) -> Result<()> {
        Ok(())
    }
}

pub async fn authenticate(service: &Service, headers: &HeaderMap) -> Result<Caller> {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.trim().split_once(' '));
    match credentials {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("Bearer") => service.authenticate(key).await,
        _ => Err(Error::unauthorized("send the header Authorization: Bearer KEY")),
    }
}

pub async fn authorize<P: Permission>(service: &Service, headers: &HeaderMap) -> Result<Caller> {
    let caller = authenticate(service, headers).await?;
    let sent = [WORKSPACE_HEADER, MODE_HEADER].into_iter().find(|name| headers.contains_key(*name));
    if let Some(name) = sent.filter(|_| !caller.is_operator()) {
        return Err(Error::invalid_field(name, "leave it out; a workspace's key has its own workspace and mode"));
    }
    P::check(&caller)?;
    match (sent, P::ACTING) {
        (None, _) | (_, Acting::Ignores) => Ok(caller),
        (Some(name), Acting::Refuses) => {
            Err(Error::invalid_field(name, "leave it out; an event names its workspace_id and mode in the body"))
        }
        (Some(_), Acting::Acts) => Box::pin(act_for_workspace(service, &caller, headers)).await,
    }
}

async fn act_for_workspace(service: &Service, operator: &Caller, headers: &HeaderMap) -> Result<Caller> {
    operator.operator(Scope::Read)?;
    let mode = match single(headers, MODE_HEADER)? {
        None => Mode::Live,
        Some(text) => (Mode::ALL.into_iter().find(|mode| text.eq_ignore_ascii_case(mode.as_str())))
            .ok_or_else(|| Error::invalid_field(MODE_HEADER, "give live or test"))?,
    };
    let id = single(headers, WORKSPACE_HEADER)?.filter(|id| !id.is_empty());
    let id = id.ok_or_else(|| Error::invalid_field(WORKSPACE_HEADER, "give the id of the workspace to act for"))?;
    service.acting_for(operator, &id, mode).await
}

fn single(headers: &HeaderMap, name: &str) -> Result<Option<String>> {
    if headers.get_all(name).iter().count() > 1 {
        return Err(Error::invalid_field(name, "send this header once"));
    }
    Ok(headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).trim().to_owned()))
}
