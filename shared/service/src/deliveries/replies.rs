//! Reading what a receiver said to a delivery's failed attempts.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::profile::Profile;
use watchpost_store::records::reply::{latest_replies, open_reply};
use watchpost_store::unless_unreadable;

use super::read::own_delivery;
use crate::{Caller, Result, Service};

/// More than a delivery has attempts by the default policies, and few enough for one answer.
const MAX_REPLIES: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Reply)]
pub struct ReplyView {
    /// Counts from 1, through all of the delivery's rounds.
    pub attempt: u32,
    pub http_status: u16,
    /// Its first 4 KiB, read as UTF-8.
    pub body: String,
    /// Whether there was more, or its end did not come in time.
    pub truncated: bool,
}

impl Service {
    /// Oldest first.
    pub async fn list_replies(&self, caller: &Caller, delivery: &str) -> Result<Vec<ReplyView>> {
        let store = &self.store;
        let delivery = own_delivery(store, caller, delivery, Scope::to_read).await?;
        let mut replies = Vec::new();
        let has_failed = delivery.history.iter().any(|attempt| attempt.error.is_some());
        if !has_failed && delivery.extras.profile == Profile::Native {
            return Ok(replies);
        }
        for kept in latest_replies(store, &delivery, MAX_REPLIES).await?.into_iter().rev() {
            let Some(body) = unless_unreadable(open_reply(store, &kept).await)? else { continue };
            replies.push(ReplyView {
                attempt: kept.attempt,
                http_status: kept.http_status,
                body,
                truncated: kept.truncated,
            });
        }
        Ok(replies)
    }
}
