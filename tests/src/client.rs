//! Calls the real router, with no socket in between.

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Request};
use bytes::Bytes;
use serde_json::Value;
use tower::ServiceExt;

#[derive(Clone)]
pub struct Client {
    pub router: Router,
    pub key: String,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    #[track_caller]
    pub fn result(&self) -> Value {
        assert!((200..300).contains(&self.status), "{self:?}");
        self.json()["result"].take()
    }

    /// Returns the problem's detail.
    #[track_caller]
    pub fn assert_refused(&self, status: u16, code: &str) -> String {
        assert_eq!((self.status, self.json()["code"].as_str()), (status, Some(code)), "{self:?}");
        text(&self.json()["detail"])
    }

    /// A 400 `invalid_request` whose detail has these words.
    #[track_caller]
    pub fn assert_invalid(&self, words: &str) {
        let detail = self.assert_refused(400, "invalid_request");
        assert!(detail.contains(words), "{detail:?} does not say {words:?}");
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).and_then(|value| value.to_str().ok())
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string")).to_owned()
}

/// `value` with `fields` laid over it.
pub fn merged(mut value: Value, fields: Value) -> Value {
    watchpost_domain::json::merge(&mut value, fields);
    value
}

impl Client {
    pub fn new(router: Router, key: &str) -> Self {
        Self { router, key: key.to_owned(), headers: Vec::new() }
    }

    pub fn with_key(&self, key: &str) -> Self {
        Self::new(self.router.clone(), key)
    }

    pub fn idempotent(&self, key: &str) -> Self {
        self.with_header("idempotency-key", key)
    }

    pub fn acting_for(&self, workspace: &str) -> Self {
        self.with_header("watchpost-workspace", workspace)
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| *other != name);
        client.headers.push((name, value.to_owned()));
        client
    }

    /// Sends a request just as it is.
    pub async fn send(&self, request: Request<Body>) -> Reply {
        let Ok(response) = self.router.clone().oneshot(request).await;
        let (head, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.expect("the body is in memory");
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }

    /// `body` is JSON text, or a value that displays as such.
    pub async fn call(&self, method: &str, path: &str, body: impl ToString) -> Reply {
        let request =
            Request::builder().method(method).uri(path).header("authorization", format!("Bearer {}", self.key));
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        self.send(request.body(body.to_string().into()).expect("the path is a valid URI")).await
    }

    pub async fn get(&self, path: &str) -> Value {
        self.call("GET", path, "").await.result()
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        self.call("POST", path, body).await.result()
    }

    pub async fn put(&self, path: &str, body: Value) -> Value {
        self.call("PUT", path, body).await.result()
    }

    pub async fn patch(&self, path: &str, body: Value) -> Value {
        self.call("PATCH", path, body).await.result()
    }

    pub async fn delete(&self, path: &str) {
        let reply = self.call("DELETE", path, "").await;
        assert_eq!(reply.status, 204, "{reply:?}");
    }

    /// Every page of a list.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        let mut rows = Vec::new();
        let mut offset = Some(String::new());
        while let Some(from) = offset {
            let separator = if path.contains('?') { '&' } else { '?' };
            let reply = self.call("GET", &format!("{path}{separator}limit=100&offset={from}"), "").await;
            rows.extend(reply.result().as_array().expect("a list").iter().cloned());
            offset = reply.json()["next_offset"].as_str().map(str::to_owned);
        }
        rows
    }
}
