//! Requests to a deployment. One that fails for a passing reason is sent again, in a way that cannot repeat its effect.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Method, RequestBuilder, Url};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use watchpost_domain::ids::Mode;
use watchpost_http::{MODE_HEADER, WORKSPACE_HEADER};

use super::failure::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Activating a version counts its products first.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);
pub const MAX_PAGE: usize = 100;

/// How long one request may wait in all between its tries.
#[derive(Clone, Copy)]
pub struct Patience {
    left: Duration,
    next: Duration,
}

impl Patience {
    /// Someone is waiting at the prompt.
    const BRIEF: Self = Self { left: Duration::from_secs(4), next: Duration::from_millis(250) };
    /// Long work, which would be a pity to begin again.
    pub const LONG: Self = Self { left: Duration::from_secs(130), ..Self::BRIEF };

    /// Waits before another try, or returns `false` if there is to be none.
    pub async fn wait(&mut self, asked: Option<Duration>) -> bool {
        let wait = self.next.max(asked.unwrap_or_default());
        let Some(left) = self.left.checked_sub(wait) else { return false };
        self.left = left;
        self.next *= 2;
        tokio::time::sleep(wait).await;
        true
    }
}

#[derive(Deserialize)]
pub struct Page<T> {
    pub result: Vec<T>,
    pub next_offset: Option<String>,
}

pub struct ActingFor {
    pub workspace: String,
    pub mode: Mode,
}

/// Which API it is, and what a message tells the user to check if something else answers.
#[derive(Clone, Copy)]
pub struct Peer {
    pub root: &'static [&'static str],
    pub name: &'static str,
    pub url_option: &'static str,
}

impl Peer {
    pub const WATCHPOST: Self = Self { root: &["v1"], name: "Watchpost", url_option: "WATCHPOST_URL" };
}

pub struct Api {
    peer: Peer,
    pub acting_for: Option<ActingFor>,
    http: reqwest::Client,
    base: Url,
    /// Until it has, a refused connection more likely means a wrong address than an outage.
    has_answered: AtomicBool,
}

impl Api {
    pub fn new(peer: Peer, base: Url, key: &str) -> Result<Self> {
        let mut bearer = HeaderValue::try_from(format!("Bearer {key}"))?;
        bearer.set_sensitive(true);
        let http = reqwest::Client::builder()
            .default_headers(HeaderMap::from_iter([(AUTHORIZATION, bearer)]))
            .user_agent(concat!("watchpost-cli/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(REQUEST_TIMEOUT)
            .build()?;
        Ok(Self { peer, acting_for: None, http, base, has_answered: AtomicBool::new(false) })
    }

    pub fn base(&self) -> &Url {
        &self.base
    }

    pub async fn get(&self, path: &[&str]) -> Result<Value> {
        self.query(path, &[]).await
    }

    pub async fn query<T: DeserializeOwned>(&self, path: &[&str], filters: &[(&str, Option<&str>)]) -> Result<T> {
        result(&self.send(self.request(Method::GET, path)?.query(filters), Patience::BRIEF).await?)
    }

    pub async fn get_bytes(&self, path: &[&str]) -> Result<Vec<u8>> {
        self.send(self.request(Method::GET, path)?, Patience::BRIEF).await
    }

    pub async fn page<T: DeserializeOwned>(
        &self,
        path: &[&str],
        filters: &[(&str, Option<&str>)],
        limit: usize,
        offset: Option<&str>,
    ) -> Result<Page<T>> {
        let request = self.request(Method::GET, path)?.query(filters).query(&[("offset", offset)]);
        decode(&self.send(request.query(&[("limit", limit.min(MAX_PAGE))]), Patience::BRIEF).await?)
    }

    /// A page of a metered search. Under its idempotency key, a try whose answer is lost is not counted again.
    pub async fn post_for_page<T: DeserializeOwned>(&self, path: &[&str], body: &Value) -> Result<Page<T>> {
        let request = with_idempotency_key(self.request(Method::POST, path)?.json(body));
        decode(&self.send(request, Patience::LONG).await?)
    }

    pub async fn post(&self, path: &[&str], body: &Value) -> Result<Value> {
        self.once(self.request(Method::POST, path)?.json(body)).await
    }

    /// For a request that names what it creates, so that a repeat is refused.
    pub async fn post_without_idempotency_key(&self, path: &[&str], body: &Value) -> Result<Value> {
        result(&self.send(self.request(Method::POST, path)?.json(body), Patience::BRIEF).await?)
    }

    pub async fn put(&self, path: &[&str], body: &impl Serialize) -> Result<Value> {
        self.once(self.request(Method::PUT, path)?.json(body)).await
    }

    pub async fn patch(&self, path: &[&str], body: &Value) -> Result<Value> {
        result(&self.send(self.request(Method::PATCH, path)?.json(body), Patience::BRIEF).await?)
    }

    pub async fn delete(&self, path: &[&str]) -> Result<()> {
        self.send(self.request(Method::DELETE, path)?, Patience::BRIEF).await.map(drop)
    }

    /// For a step of an import, which is harmless to repeat and so needs no idempotency key.
    pub async fn post_repeatable<T: DeserializeOwned>(&self, path: &[&str], json: String) -> Result<T> {
        self.post_counting_tries(path, json, &mut 0).await
    }

    /// The same, for a step whose answer depends on whether an earlier try took effect.
    pub async fn post_counting_tries<T: DeserializeOwned>(
        &self,
        path: &[&str],
        json: String,
        tries: &mut u32,
    ) -> Result<T> {
        let request = self.request(Method::POST, path)?.header(CONTENT_TYPE, "application/json").body(json);
        result(&self.send_counting_tries(request, Patience::LONG, tries).await?)
    }

    /// For an API whose answers have no envelope, in long work. An answer with no body reads as `null`.
    pub async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<T> {
        let body = self.send(with_idempotency_key(fill(self.request(method, path)?)), Patience::LONG).await?;
        let Peer { name, url_option, .. } = self.peer;
        serde_json::from_slice(if body.is_empty() { b"null" } else { &body })
            .map_err(|_| Failure::usage(format!("the answer from {} is not {name}'s; check {url_option}", self.base)))
    }

    async fn once(&self, request: RequestBuilder) -> Result<Value> {
        result(&self.send(with_idempotency_key(request), Patience::BRIEF).await?)
    }

    /// Each part of `path` stays one segment, whatever the user typed in it.
    fn request(&self, method: Method, path: &[&str]) -> Result<RequestBuilder> {
        let segments = path.iter().map(|segment| segment.trim());
        if let Some(segment) = segments.clone().find(|segment| !stays_one_segment(segment)) {
            return Err(Failure::usage(format!("{segment:?} is not an id")));
        }
        let mut url = self.base.clone();
        url.path_segments_mut()
            .ok()
            .context("the URL has no path")?
            .pop_if_empty()
            .extend(self.peer.root)
            .extend(segments);
        let request = self.http.request(method, url);
        Ok(match &self.acting_for {
            Some(ActingFor { workspace, mode }) => {
                request.header(WORKSPACE_HEADER, workspace).header(MODE_HEADER, mode.as_str())
            }
            None => request,
        })
    }

    async fn send(&self, request: RequestBuilder, patience: Patience) -> Result<Vec<u8>> {
        self.send_counting_tries(request, patience, &mut 0).await
    }

    async fn send_counting_tries(
        &self,
        request: RequestBuilder,
        mut patience: Patience,
        tries: &mut u32,
    ) -> Result<Vec<u8>> {
        loop {
            *tries += 1;
            let copy = request.try_clone().context("the request cannot be built")?;
            let (failure, is_passing, asked) = match self.exchange(copy).await {
                Ok((200..300, _, body)) => return Ok(body),
                Ok((status, asked, body)) => {
                    let (failure, is_passing) = self.refusal(status, &body);
                    (failure, is_passing, asked)
                }
                Err(error) => {
                    let is_passing = !error.is_connect() || self.has_answered.load(Relaxed);
                    let error = anyhow::Error::from(error);
                    let base = &self.base;
                    let cause = error.root_cause();
                    let option = self.peer.url_option;
                    let why = format!("no answer from {base}: {cause}; check {option} and that it is running");
                    (Failure::Unavailable(why), is_passing, None)
                }
            };
            if !is_passing || !patience.wait(asked).await {
                return Err(failure.into());
            }
        }
    }

    /// The status, the wait that `Retry-After` asks for, and the body.
    async fn exchange(&self, request: RequestBuilder) -> reqwest::Result<(u16, Option<Duration>, Vec<u8>)> {
        let reply = request.send().await?;
        self.has_answered.store(true, Relaxed);
        let seconds = reply.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Ok((reply.status().as_u16(), seconds.map(Duration::from_secs), reply.bytes().await?.into()))
    }

    /// Also tells whether it may pass.
    fn refusal(&self, status: u16, body: &[u8]) -> (Failure, bool) {
        #[derive(Deserialize)]
        struct Problem {
            code: String,
            detail: String,
        }

        // Svix's API has another shape for bad input.
        let bad_input = || {
            let body: Value = serde_json::from_slice(body).ok()?;
            let field = body["detail"][0]["loc"].as_array()?.last()?.as_str()?;
            let detail = format!("{field}: {}", body["detail"][0]["msg"].as_str()?);
            Some(Problem { code: "invalid_request".to_owned(), detail })
        };
        let Peer { name, url_option, .. } = self.peer;
        let Problem { code, detail } =
            serde_json::from_slice(body).ok().or_else(bad_input).unwrap_or_else(|| Problem {
                code: format!("HTTP {status}"),
                detail: format!("something other than {name} answered at {}; check {url_option}", self.base),
            });
        let detail = match status {
            403 if detail.contains(WORKSPACE_HEADER) => "use a workspace's key, or add --workspace ID".to_owned(),
            _ => detail,
        };
        let is_passing = matches!(status, 429 | 502..=504) || code == "idempotency_in_progress";
        (Failure::Refused { status, code, detail }, is_passing)
    }
}

fn with_idempotency_key(request: RequestBuilder) -> RequestBuilder {
    request.header("Idempotency-Key", hex::encode(rand::random::<[u8; 16]>()))
}

/// Encoding is not enough: a URL parser drops tabs and line breaks, and API Gateway decodes a path before it is routed.
fn stays_one_segment(text: &str) -> bool {
    text.contains(|c| c != '.') && !text.contains(|c: char| c.is_control() || r"/\?#%".contains(c))
}

fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(body).context("the answer is not Watchpost's; check WATCHPOST_URL")
}

fn result<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    #[derive(Deserialize)]
    struct Success<T> {
        result: T,
    }

    decode::<Success<T>>(body).map(|success| success.result)
}
