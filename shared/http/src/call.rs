//! Reading a request: who calls, with which query and body. Anything unknown in either is refused.

use std::marker::PhantomData;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, header};
use bytes::Bytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};
use watchpost_domain::json::check_nesting;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_domain::text::quoted;
use watchpost_service::listing::Paging;
use watchpost_service::{Caller, Error, Idempotency, Result, Service, Turn, compute, parse_json};

use crate::Problem;
use crate::permission::{Permission, authorize};
use crate::upload::UploadTurn;

/// Far above any valid body of a route that takes no bulk. Parsed, a body can take a hundred times its size.
pub const MAX_ORDINARY_BODY_BYTES: usize = 512 * 1024;
const LARGE_BODY_BYTES: usize = 256 * 1024;
/// Bounds the memory that customers' large bodies take once parsed. It has more room than one workspace can take. The
/// operator's are mostly events, which wait for room in the stream instead.
static LARGE_BODIES: Semaphore = Semaphore::const_new(6);

/// No query, or no body.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nothing {}

/// A valid `traceparent` header. A host that exports traces puts it among a request's extensions.
#[derive(Clone)]
pub struct Traceparent(pub String);

/// A request from a caller with the permission `P`, with the JSON body `B` and the query `Q`.
pub struct Call<P, B = Nothing, Q = Nothing, const MAX_JSON_BYTES: usize = MAX_ORDINARY_BODY_BYTES> {
    pub service: Service,
    pub caller: Caller,
    pub body: B,
    pub query: Q,
    _turns: Turns,
    _permission: PhantomData<fn(P)>,
}

/// What a request holds of its caller's budgets, until it is dropped.
pub struct Turns {
    _upload: Option<UploadTurn>,
    _turn: Turn,
    _room: Option<SemaphorePermit<'static>>,
}

/// For a route that takes events, prices or geometry. The types in `B` must then bound what parsing builds.
pub type BulkCall<P, B> = Call<P, B, Nothing, MAX_REQUEST_BYTES>;

/// A request for a page of a list, from a caller with the permission `P`, with the filter `Q`.
pub struct ListCall<P, Q = Nothing> {
    pub service: Service,
    pub caller: Caller,
    pub paging: Paging,
    pub filter: Q,
    _turn: Turn,
    _permission: PhantomData<fn(P)>,
}

pub fn parse_query<Q: DeserializeOwned>(query: &str) -> Result<Q> {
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
            Err(Error::invalid_field(
                "Content-Encoding",
                format!("{encoding} is not supported; send the body uncompressed"),
            ))
        }
        _ => Ok(()),
    }
}

impl<P, B, Q, const MAX_JSON_BYTES: usize> FromRequest<Service> for Call<P, B, Q, MAX_JSON_BYTES>
where
    P: Permission,
    B: DeserializeOwned + Send + 'static,
    Q: DeserializeOwned + Send,
{
    type Rejection = Problem;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Problem> {
        let (mut parts, body) = request.into_parts();
        let mut caller = with_trace(authorize::<P>(service, &parts.headers).await?, &mut parts);
        let query = parse_query(parts.uri.query().unwrap_or_default())?;
        let (bytes, _turns) = receive(service, &caller, &parts.headers, body).await?;
        let counted_bytes = counted_bytes(&caller, &bytes);
        let (body, idempotency) = compute(counted_bytes, move || parse_body(&parts, &bytes, MAX_JSON_BYTES)).await?;
        if let Some(idempotency) = idempotency {
            caller = caller.with_idempotency(idempotency);
        }
        Ok(Self { service: service.clone(), caller, body, query, _turns, _permission: PhantomData })
    }
}

pub fn with_trace(caller: Caller, parts: &mut Parts) -> Caller {
    match parts.extensions.remove() {
        Some(Traceparent(header)) => caller.with_traceparent(header),
        None => caller,
    }
}

/// Reads a body in its caller's turn.
pub async fn receive(service: &Service, caller: &Caller, headers: &HeaderMap, body: Body) -> Result<(Bytes, Turns)> {
    let _upload = UploadTurn::take(service, caller, body.size_hint().exact()).await;
    let bytes = read_body(headers, body, MAX_REQUEST_BYTES).await?;
    // Only once the body is here, so that an upload that stalls keeps nobody waiting.
    let _turn = caller.take_turn().await;
    let _room = match counted_bytes(caller, &bytes) {
        ..LARGE_BODY_BYTES => None,
        _ => LARGE_BODIES.acquire().await.ok(),
    };
    Ok((bytes, Turns { _upload, _turn, _room }))
}

/// The operator's bodies wait in no line with the customers'.
pub fn counted_bytes(caller: &Caller, body: &[u8]) -> usize {
    if caller.mode().is_some() { body.len() } else { 0 }
}

/// A body's JSON, which is an empty object if there is none.
pub fn json_in(bytes: &[u8], limit: usize) -> Result<&[u8]> {
    let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii() {
        b"" => b"{}",
        json => json,
    };
    if json.len() > limit {
        return Err(Error::invalid("the body is far larger than this route's fields allow; shorten them"));
    }
    check_nesting(json)?;
    Ok(json)
}

/// Where the request came in, for links to the dashboard.
pub fn origin_of(headers: &HeaderMap) -> String {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let scheme = text("x-forwarded-proto").filter(|scheme| *scheme == "https").unwrap_or("http");
    format!("{scheme}://{}", text(header::HOST.as_str()).unwrap_or("localhost"))
}

fn parse_body<B: DeserializeOwned>(parts: &Parts, bytes: &[u8], limit: usize) -> Result<(B, Option<Idempotency>)> {
    let json = json_in(bytes, limit)?;
    let body = parse_json(json)?;
    let (Some(key), &Method::POST | &Method::PUT) = (parts.headers.get("idempotency-key"), &parts.method) else {
        return Ok((body, None));
    };
    let key = String::from_utf8_lossy(key.as_bytes());
    Ok((body, Some(Idempotency::new(&key, parts.method.as_str(), parts.uri.path(), json)?)))
}

impl<P: Permission, Q: DeserializeOwned> FromRequestParts<Service> for ListCall<P, Q> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Problem> {
        let caller = authorize::<P>(service, &parts.headers).await?;
        let is_paging = |pair: &&str| matches!(pair.split('=').next(), Some("limit" | "offset"));
        let (paging, filter): (Vec<_>, Vec<_>) = parts.uri.query().unwrap_or_default().split('&').partition(is_paging);
        Ok(Self {
            service: service.clone(),
            _turn: caller.take_turn().await,
            caller,
            paging: parse_query(&paging.join("&"))?,
            filter: parse_query(&filter.join("&"))?,
            _permission: PhantomData,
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
