//! Successful answers.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tokio::sync::Semaphore;
use utoipa::ToSchema;
use watchpost_service::listing::Listing;
use watchpost_service::{Answer, Result};

use crate::Problem;

#[derive(Serialize, ToSchema)]
pub struct Success<T> {
    result: T,
}

/// What a use case gave, as HTTP.
pub struct Reply(Response);

impl Reply {
    fn of<T>(result: Result<T>, respond: impl FnOnce(T) -> Response) -> Self {
        Self(result.map_or_else(|error| Problem::from(error).into_response(), respond))
    }

    fn answer<T: Serialize>(status: StatusCode, answer: Result<Answer<T>>) -> Self {
        Self::of(answer, |Answer { value, replayed }| {
            (status, replayed.then_some([("idempotency-replayed", "true")]), Json(value)).into_response()
        })
    }

    fn wrapped<T: Serialize>(status: StatusCode, answer: Result<Answer<T>>) -> Self {
        Self::answer(
            status,
            answer.map(|answer| Answer { value: Success { result: answer.value }, replayed: answer.replayed }),
        )
    }

    pub fn ok<T: Serialize>(result: Result<T>) -> Self {
        Self::done(result.map(|value| Answer { value, replayed: false }))
    }

    pub(crate) fn done<T: Serialize>(answer: Result<Answer<T>>) -> Self {
        Self::wrapped(StatusCode::OK, answer)
    }

    pub(crate) fn created<T: Serialize>(answer: Result<Answer<T>>) -> Self {
        Self::wrapped(StatusCode::CREATED, answer)
    }

    pub(crate) fn queued<T: Serialize>(answer: Result<Answer<T>>) -> Self {
        Self::wrapped(StatusCode::ACCEPTED, answer)
    }

    pub(crate) fn deleted(result: Result<()>) -> Self {
        Self::of(result, |()| StatusCode::NO_CONTENT.into_response())
    }

    pub(crate) fn list<T: Serialize>(listing: Result<Listing<T>>) -> Self {
        Self::found(listing.map(|value| Answer { value, replayed: false }))
    }

    pub(crate) fn found<T: Serialize>(answer: Result<Answer<Listing<T>>>) -> Self {
        Self::answer(StatusCode::OK, answer)
    }

    pub fn bytes(content_type: &'static str, body: Result<impl IntoResponse>) -> Self {
        Self::of(body, |body| {
            ([("content-type", content_type), ("x-content-type-options", "nosniff")], body).into_response()
        })
    }
}

/// For an answer that can take megabytes to build, so that many at once do not exhaust the memory. There are more
/// turns than one workspace can take.
pub async fn in_turn<T>(build: impl Future<Output = T>) -> T {
    static TURNS: Semaphore = Semaphore::const_new(6);
    let _turn = TURNS.acquire().await;
    build.await
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        self.0
    }
}
