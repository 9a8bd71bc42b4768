//! Reading a request, and answering it. Unlike in the native API, unknown fields and parameters are ignored.

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use watchpost_http::{MAX_ORDINARY_BODY_BYTES, Turns, authenticate, counted_bytes, json_in, receive, with_trace};
use watchpost_service::svix::{Application, Saved};
use watchpost_service::{Caller, Error, Idempotency, Service, compute, parse_json};

use crate::failure::Failure;
use crate::query::Query;

pub type Answer = Result<Response, Failure>;

pub struct Call {
    pub service: Service,
    pub caller: Caller,
    pub query: Query,
    pub headers: HeaderMap,
    params: RawPathParams,
    body: Bytes,
    _turns: Turns,
}

impl FromRequest<Service> for Call {
    type Rejection = Failure;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Failure> {
        let (mut parts, body) = request.into_parts();
        let mut caller = with_trace(authenticate(service, &parts.headers).await?, &mut parts);
        // A path that is not even text names nothing.
        let params = RawPathParams::from_request_parts(&mut parts, service).await;
        let params = params.map_err(|_| Error::not_found("resource"))?;
        if let Some(key) = parts.headers.get("idempotency-key").filter(|key| !key.is_empty())
            && parts.method == Method::POST
        {
            let target = [parts.uri.path().trim_end_matches('/'), parts.uri.query().unwrap_or_default()].join("?");
            let idempotency = Idempotency::of_svix(key.as_bytes(), &caller, &target);
            caller = caller.with_idempotency(idempotency);
        }
        let (body, _turns) = receive(service, &caller, &parts.headers, body).await?;
        let query = Query::parse(parts.uri.query().unwrap_or_default());
        Ok(Self { service: service.clone(), caller, query, headers: parts.headers, params, body, _turns })
    }
}

impl Call {
    pub fn optional_param(&self, name: &str) -> Option<&str> {
        self.params.iter().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn param(&self, name: &str) -> &str {
        self.optional_param(name).unwrap_or_default()
    }

    /// The one in the path. The routes of the operational webhooks name none.
    pub async fn app(&self) -> Result<Application, Error> {
        match self.optional_param("app") {
            Some(name) => self.service.application(&self.caller, name).await,
            None => self.service.operational_application(&self.caller).await,
        }
    }

    pub async fn json<B: DeserializeOwned + Send + 'static>(&self) -> Result<B, Failure> {
        self.json_of_up_to(MAX_ORDINARY_BODY_BYTES).await
    }

    pub async fn json_of_up_to<B: DeserializeOwned + Send + 'static>(&self, limit: usize) -> Result<B, Failure> {
        let body = self.body.clone();
        let parsed = compute(counted_bytes(&self.caller, &body), move || parse_json(json_in(&body, limit)?)).await;
        parsed.map_err(Failure::undecodable)
    }
}

fn with_status(status: StatusCode, value: impl Serialize) -> Answer {
    Ok((status, Json(value)).into_response())
}

pub fn ok(value: impl Serialize) -> Answer {
    with_status(StatusCode::OK, value)
}

pub fn created(value: impl Serialize) -> Answer {
    with_status(StatusCode::CREATED, value)
}

pub fn accepted(value: impl Serialize) -> Answer {
    with_status(StatusCode::ACCEPTED, value)
}

pub fn saved(Saved { value, is_new }: Saved<impl Serialize>) -> Answer {
    if is_new { created(value) } else { ok(value) }
}

pub fn no_content() -> Answer {
    Ok(StatusCode::NO_CONTENT.into_response())
}
