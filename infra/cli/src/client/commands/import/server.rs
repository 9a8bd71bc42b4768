//! A server that has Svix's API: Svix, or this deployment.

use anyhow::Result;
use indicatif::ProgressBar;
use reqwest::{Method, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::client::api::{Api, Peer};
use crate::client::failure::Failure;
use crate::client::session::Session;

const ROOT: &[&str] = &["api", "v1"];

pub struct Server(Api);

#[derive(Deserialize)]
struct Page<T> {
    data: Vec<T>,
    iterator: Option<String>,
    done: bool,
}

impl Server {
    /// `base` may end with the API's own path, as Svix's examples for curl do.
    pub fn svix(mut base: Url, token: &str) -> Result<Self> {
        let path = base.path().trim_end_matches('/').trim_end_matches("/api/v1").to_owned();
        base.set_path(&path);
        Api::new(Peer { root: ROOT, name: "Svix", url_option: "--from" }, base, token).map(Self)
    }

    pub fn watchpost(session: &Session) -> Result<Self> {
        Api::new(Peer { root: ROOT, ..Peer::WATCHPOST }, session.api.base().clone(), &session.key).map(Self)
    }

    pub async fn get(&self, path: &[&str]) -> Result<Value> {
        self.0.call(Method::GET, path, |request| request).await
    }

    pub async fn send(&self, method: Method, path: &[&str], body: &impl Serialize) -> Result<()> {
        self.0.call::<Value>(method, path, |request| request.json(body)).await.map(drop)
    }

    pub async fn list<T: DeserializeOwned>(&self, path: &[&str], filters: &[(&str, &str)]) -> Result<Vec<T>> {
        self.list_counting(path, filters, &ProgressBar::hidden()).await
    }

    /// Empty where the server, or the customer's plan with it, lacks the feature.
    pub async fn list_if_offered(&self, path: &[&str]) -> Result<Vec<Value>> {
        Ok(if_offered(self.list(path, &[]).await)?.unwrap_or_default())
    }

    pub async fn list_counting<T: DeserializeOwned>(
        &self,
        path: &[&str],
        filters: &[(&str, &str)],
        bar: &ProgressBar,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut iterator = None;
        loop {
            let paging = [("limit", Some("250")), ("iterator", iterator.as_deref())];
            let page: Page<T> = self.0.call(Method::GET, path, |request| request.query(filters).query(&paging)).await?;
            bar.inc(page.data.len() as u64);
            all.extend(page.data);
            if page.done || page.iterator.is_none() {
                return Ok(all);
            }
            iterator = page.iterator;
        }
    }
}

pub fn if_there<T>(answer: Result<T>) -> Result<Option<T>> {
    unless_refused_with(&[404], answer)
}

/// The open-source server lacks many of the cloud's routes, and the cloud's plans lack some.
pub fn if_offered<T>(answer: Result<T>) -> Result<Option<T>> {
    unless_refused_with(&[402, 403, 404, 405, 501], answer)
}

fn unless_refused_with<T>(statuses: &[u16], answer: Result<T>) -> Result<Option<T>> {
    match answer.as_ref().map_err(anyhow::Error::downcast_ref) {
        Err(Some(Failure::Refused { status, .. })) if statuses.contains(status) => Ok(None),
        _ => answer.map(Some),
    }
}

/// The reason, if the server refused this one request.
pub fn refusal_in<T>(answer: Result<T>) -> Result<Result<T, String>> {
    match answer.map_err(anyhow::Error::downcast::<Failure>) {
        Ok(value) => Ok(Ok(value)),
        Err(Ok(failure)) if !failure.is_about_the_request() => Err(failure.into()),
        Err(Ok(Failure::Refused { detail, .. })) => Ok(Err(detail)),
        Err(other) => Err(other.map_or_else(|error| error, Into::into)),
    }
}
