//! Receivers in memory, in place of the network.

use std::collections::{BTreeMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{OwnedRwLockWriteGuard, RwLock};
use watchpost_domain::attempt::{ErrorCode, Reply};
pub use watchpost_simulation::received::Received;
use watchpost_store::ports::{Network, Post, ReadReply, Response};

#[derive(Default)]
struct Script {
    replies: VecDeque<Response>,
    received: Vec<Received>,
}

/// One URL. It gives its replies in turn, and repeats the last.
#[derive(Clone)]
pub struct Hook {
    pub url: String,
    script: Arc<Mutex<Script>>,
    gate: Arc<RwLock<()>>,
}

impl Hook {
    pub fn answer(&self, statuses: &[u16]) {
        self.reply(statuses.iter().map(|status| Reply::status(*status)));
    }

    pub fn reply(&self, replies: impl IntoIterator<Item = impl Into<Response>>) {
        self.script.lock().replies = replies.into_iter().map(Into::into).collect();
    }

    /// Requests stay on the wire, unanswered, until the guard is dropped. The app cannot settle meanwhile.
    pub async fn hold(&self) -> OwnedRwLockWriteGuard<()> {
        self.gate.clone().write_owned().await
    }

    /// For requests that are held. Otherwise settle the app.
    pub async fn wait_for(&self, count: usize) {
        let arrived = async {
            while self.script.lock().received.len() < count {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(120), arrived).await.expect("the requests never arrive");
    }

    pub fn received(&self) -> Vec<Received> {
        self.script.lock().received.clone()
    }

    /// The `data` of each request so far.
    pub fn data(&self) -> Vec<Value> {
        self.received().iter().map(Received::data).collect()
    }
}

#[derive(Default)]
pub struct Receivers {
    hooks: Mutex<BTreeMap<String, Hook>>,
    /// A name that is not here does not resolve, which registration accepts.
    pub names: Mutex<BTreeMap<String, Vec<IpAddr>>>,
}

impl Receivers {
    /// A new URL, on a host of its own, that answers 200 unless given other statuses.
    pub fn hook(&self, statuses: &[u16]) -> Hook {
        let mut hooks = self.hooks.lock();
        let hook = Hook {
            url: format!("https://receiver{}.example/hook", hooks.len()),
            script: Arc::default(),
            gate: Arc::default(),
        };
        hook.answer(statuses);
        hooks.insert(hook.url.clone(), hook.clone());
        hook
    }
}

#[async_trait]
impl Network for Receivers {
    async fn resolve(&self, host: &str) -> Vec<IpAddr> {
        self.names.lock().get(host).cloned().unwrap_or_default()
    }

    /// A URL reaches a hook whatever its query.
    async fn post(&self, Post { url, headers, body, read_reply, reads_success, .. }: Post) -> Response {
        let Some(hook) = self.hooks.lock().get(url.split('?').next().unwrap_or_default()).cloned() else {
            return Reply::Failed(ErrorCode::DnsError).into();
        };
        hook.script.lock().received.push(Received { headers, body: body.concat().into() });
        let _answering = hook.gate.read().await;
        let mut script = hook.script.lock();
        let reply = if script.replies.len() > 1 { script.replies.pop_front() } else { script.replies.front().cloned() };
        let response = reply.unwrap_or(Reply::status(200).into());
        let is_read = read_reply != ReadReply::Never
            && (reads_success || !matches!(response.reply.http_status(), Some(200..300)));
        Response { body: response.body.filter(|_| is_read), ..response }
    }
}
