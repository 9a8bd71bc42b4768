//! Reading a request: who calls, with which query and body. Anything unknown in either is refused.

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, header};
use bytes::Bytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};
use watchpost_domain::access::Scope;
use watchpost_domain::json::check_nesting;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_domain::text::quoted;
use watchpost_service::access::Caller;
use watchpost_service::listing::Paging;
use watchpost_service::{Error, Idempotency, Result, Service, parse_json};

use crate::Problem;

/// Far above any valid body of a route that takes no bulk. Parsed, a body can take a hundred times its size.
const MAX_ORDINARY_BODY_BYTES: usize = 512 * 1024;
const LARGE_BODY_BYTES: usize = 256 * 1024;
/// Bound the memory that large bodies take once parsed. Customers have their own, apart from the operator's.
static LARGE_BODIES: [Semaphore; 2] = [Semaphore::const_new(4), Semaphore::const_new(4)];

/// No query, or no body.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// An authenticated request with the JSON body `B` and the query `Q`.
pub struct Call<B = Nothing, Q = Nothing> {
    pub service: Service,
    pub caller: Caller,
    pub body: B,
    pub query: Q,
    _room: Option<SemaphorePermit<'static>>,
}

/// An authenticated request for a page of a list, with the filter `Q`.
pub struct ListCall<Q = Nothing> {
    pub service: Service,
    pub caller: Caller,
    pub paging: Paging,
    pub filter: Q,
}

pub async fn authenticate(service: &Service, headers: &HeaderMap) -> Result<Caller> {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.trim().split_once(' '));
    match credentials {
        Some((scheme, key)) if scheme.eq_ignore_ascii_case("Bearer") => service.authenticate(key).await,
        _ => Err(Error::unauthorized("send the header Authorization: Bearer KEY")),
    }
}

fn is_for_publishers(path: &str) -> bool {
    path.starts_with("/v1/admin/events") || path.starts_with("/v1/admin/sources/")
}

/// Whether the route takes events, prices or geometry. Its body's types then bound what parsing builds.
fn takes_bulk(path: &str) -> bool {
    is_for_publishers(path)
        || path == "/v1/events/query"
        || path.starts_with("/v1/watches") && !path.contains("/webhook")
}

/// Whoever has no business on an operator's route is turned away before their input is looked at.
async fn caller_of(service: &Service, parts: &Parts) -> Result<Caller> {
    let (caller, path) = (authenticate(service, &parts.headers).await?, parts.uri.path());
    if path.starts_with("/v1/admin/") {
        caller.operator(if is_for_publishers(path) { Scope::Publish } else { Scope::Admin })?;
    }
    Ok(caller)
}

fn parse_query<Q: DeserializeOwned>(query: &str) -> Result<Q> {
    let pairs = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(pairs).map_err(|error| Error::invalid(format!("the query: {error}")))
}

pub async fn read_body(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes> {
    let too_large = || Error::too_large(format!("the body is larger than {} KiB; split it", limit / 1024));
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    // The other way to fail is a broken connection, and then nobody reads the answer.
    let bytes = axum::body::to_bytes(body, limit).await.map_err(|_| too_large())?;
    check_not_compressed(headers, &bytes).map(|()| bytes)
}

/// Text is read whatever the header says, since some clients put their charset there and a proxy may have unpacked it.
pub fn check_not_compressed(headers: &HeaderMap, body: &[u8]) -> Result<()> {
    let mut encodings = headers.get_all(header::CONTENT_ENCODING).iter();
    match encodings.find(|encoding| !encoding.as_bytes().eq_ignore_ascii_case(b"identity")) {
        Some(encoding) if str::from_utf8(body).is_err() => {
            let encoding = quoted(&String::from_utf8_lossy(encoding.as_bytes()));
            Err(Error::invalid(format!("Content-Encoding: {encoding} is not supported; send the body uncompressed")))
        }
        _ => Ok(()),
    }
}

impl<B: DeserializeOwned, Q: DeserializeOwned + Send> FromRequest<Service> for Call<B, Q> {
    type Rejection = Problem;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Problem> {
        let (parts, body) = request.into_parts();
        let mut caller = caller_of(service, &parts).await?;
        let query = parse_query(parts.uri.query().unwrap_or_default())?;
        let bytes = read_body(&parts.headers, body, MAX_REQUEST_BYTES).await?;
        // Only once the body is here, so that an upload that stalls keeps nobody waiting.
        let room = match bytes.len() {
            ..LARGE_BODY_BYTES => None,
            _ => LARGE_BODIES[usize::from(caller.mode().is_some())].acquire().await.ok(),
        };
        let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii() {
            b"" => b"{}",
            json => json,
        };
        if json.len() > MAX_ORDINARY_BODY_BYTES && !takes_bulk(parts.uri.path()) {
            return Err(Error::invalid("the body is far larger than this route's fields allow; shorten them").into());
        }
        check_nesting(json).map_err(Error::from)?;
        let body = parse_json(json)?;
        if let (Some(key), &Method::POST | &Method::PUT) = (parts.headers.get("idempotency-key"), &parts.method) {
            let key = String::from_utf8_lossy(key.as_bytes());
            caller = caller.with_idempotency(Idempotency::new(&key, parts.method.as_str(), parts.uri.path(), json)?);
        }
        Ok(Self { service: service.clone(), caller, body, query, _room: room })
    }
}

impl<Q: DeserializeOwned> FromRequestParts<Service> for ListCall<Q> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Problem> {
        let caller = caller_of(service, parts).await?;
        let is_paging = |pair: &&str| matches!(pair.split('=').next(), Some("limit" | "offset"));
        let (paging, filter): (Vec<_>, Vec<_>) = parts.uri.query().unwrap_or_default().split('&').partition(is_paging);
        Ok(Self {
            service: service.clone(),
            caller,
            paging: parse_query(&paging.join("&"))?,
            filter: parse_query(&filter.join("&"))?,
        })
    }
}

/// The ids in a path. One that is not even text names nothing.
pub struct Path<T = String>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Service> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Problem> {
        let path = axum::extract::Path::from_request_parts(parts, service).await;
        Ok(Self(path.map_err(|_| Error::not_found("resource"))?.0))
    }
}
