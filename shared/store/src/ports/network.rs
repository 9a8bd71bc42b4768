//! The way out to receivers.

use std::net::IpAddr;

use async_trait::async_trait;
use bytes::Bytes;
use watchpost_domain::attempt::{ErrorDetail, Reply};
use watchpost_domain::guard::UrlRule;

pub struct Post {
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// In parts, so that all the requests for one event can share its data.
    pub body: [Bytes; 3],
    pub url_rule: UrlRule,
    /// Whether header names go out as they are spelt here, and not in title case.
    pub keeps_case: bool,
    pub read_reply: ReadReply,
    /// Whether `read_reply` holds for a success too.
    pub reads_success: bool,
}

/// Whether to read the body of a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadReply {
    Never,
    /// Unless it comes from a range that the operator has opened.
    IfPublic,
    Always,
}

/// What came of a [`Post`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub reply: Reply,
    pub detail: Option<ErrorDetail>,
    pub body: Option<ReplyBody>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplyBody {
    /// At most `MAX_REPLY_BYTES`.
    pub text: String,
    /// Whether there was more, or its end did not come.
    pub truncated: bool,
}

impl From<Reply> for Response {
    fn from(reply: Reply) -> Self {
        Self { reply, detail: None, body: None }
    }
}

#[async_trait]
pub trait Network: Send + Sync {
    /// Every address that the name stands for; none if the lookup fails.
    async fn resolve(&self, host: &str) -> Vec<IpAddr>;

    /// One attempt, behind the address guard and within `ATTEMPT_DEADLINE`.
    async fn post(&self, post: Post) -> Response;
}
