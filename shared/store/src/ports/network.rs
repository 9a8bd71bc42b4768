//! The way out to receivers.

use std::net::IpAddr;

use async_trait::async_trait;
use bytes::Bytes;
use watchpost_domain::attempt::Reply;

pub struct Post {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// In parts, so that all the requests for one event can share its data.
    pub body: [Bytes; 3],
}

#[async_trait]
pub trait Network: Send + Sync {
    /// Every address that the name stands for; none if the lookup fails.
    async fn resolve(&self, host: &str) -> Vec<IpAddr>;

    /// One attempt, behind the address guard and within `ATTEMPT_DEADLINE`.
    async fn post(&self, post: Post) -> Reply;
}
