//! The replies to attempts, for the endpoints that keep them.
//!
//! A reply may quote the payload, so it is sealed, and filed under its event, with whose payload it is erased. The listed
//! index finds a workspace's replies, to erase or reseal them.

use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::{Delivery, RETRY_WINDOW};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{DeliveryId, EventId, WorkspaceUid};
use watchpost_domain::stored::Sealed;
use watchpost_domain::time::Timestamp;

use super::erasure::note_erasure;
use super::settings::Settings;
use super::stored_bytes::{BYTES_PER_DAY, STEP_BYTES, bytes_stored_today, count_bytes_stored};
use crate::ports::{Index, Key, ReplyBody};
use crate::row::stored;
use crate::tasks::all;
use crate::{PAGE, Range, Result, Row, Seen, Store, Tx, keys};

stored!(KeptReply);

/// Replies stop at half of a day's storage, so that an outage never keeps a customer from mending an endpoint.
pub const REPLY_BYTES_PER_DAY: u64 = BYTES_PER_DAY / 2;
/// About what a row and its index entry take beside the text.
const ROW_BYTES: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptReply {
    pub workspace: WorkspaceUid,
    pub event: EventId,
    pub delivery: DeliveryId,
    /// Counts from 1, through all of the delivery's rounds.
    pub attempt: u32,
    pub http_status: u16,
    pub text: Sealed,
    pub truncated: bool,
    pub expires_at: Timestamp,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl Row for KeptReply {
    fn key(&self) -> Key {
        reply_key(&self.event, &self.delivery, self.attempt)
    }

    fn listed(&self) -> Option<Key> {
        Some(keys::replies_of(&self.workspace).key(&self.key().sort))
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.expires_at)
    }
}

pub fn reply_key(event: &EventId, delivery: &DeliveryId, attempt: u32) -> Key {
    keys::replies(event).key_by(delivery.as_str(), format!("{delivery}#{attempt:05}"))
}

fn place(delivery: &DeliveryId) -> String {
    format!("{delivery}/reply")
}

/// A reply that waits for the commit of its attempt.
pub struct SealedReply {
    text: Sealed,
    truncated: bool,
}

/// `None` if the workspace has stored too much today.
pub async fn seal_reply(store: &Store, delivery: &Delivery, body: &ReplyBody) -> Result<Option<SealedReply>> {
    let workspace = &delivery.tenant.workspace;
    if bytes_stored_today(store, workspace).await? >= REPLY_BYTES_PER_DAY {
        return Ok(None);
    }
    // A sender may not live to store a whole step, so each reply counts as one with the chance that its size gives it.
    if store.random().fraction() * (STEP_BYTES as f64) < (body.text.len() + ROW_BYTES) as f64 {
        count_bytes_stored(store, workspace, STEP_BYTES).await?;
    }
    let text = store.seal(&place(&delivery.id), body.text.as_bytes()).await?;
    Ok(Some(SealedReply { text, truncated: body.truncated }))
}

/// Adds it as the reply to the delivery's last attempt.
pub fn add_reply(tx: &mut Tx, delivery: &Delivery, reply: &SealedReply, settings: &Settings) {
    if let Some(http_status) = delivery.history.last().and_then(|attempt| attempt.http_status) {
        put_reply(tx, delivery, delivery.attempts, http_status, reply, settings);
    }
}

/// Puts Svix's word for an erased reply in the place of an attempt's, kept or not.
pub async fn expunge_reply(store: &Store, tx: &mut Tx, delivery: &Delivery, attempt: u32, status: u16) -> Result<()> {
    let text = store.seal(&place(&delivery.id), b"EXPUNGED").await?;
    put_reply(tx, delivery, attempt, status, &SealedReply { text, truncated: false }, &*store.settings().await?);
    note_erasure(tx, store.now());
    Ok(())
}

/// It is kept for as long as a retry could keep the delivery.
fn put_reply(
    tx: &mut Tx,
    delivery: &Delivery,
    attempt: u32,
    http_status: u16,
    reply: &SealedReply,
    settings: &Settings,
) {
    let last_round_ends = delivery.id.created_at() + RETRY_WINDOW + settings.policy_of(delivery).round();
    let kept = KeptReply {
        workspace: delivery.tenant.workspace.clone(),
        event: delivery.event.id.clone(),
        delivery: delivery.id.clone(),
        attempt,
        http_status,
        text: reply.text.clone(),
        truncated: reply.truncated,
        expires_at: settings.delivery_kept_until(delivery, last_round_ends.max(delivery.round_deadline)),
        extras: Extras::default(),
    };
    tx.put(&kept, Seen::ANYTHING);
}

/// Up to `count` of a delivery's replies, newest first.
pub async fn latest_replies(store: &Store, delivery: &Delivery, count: usize) -> Result<Vec<KeptReply>> {
    let Key { partition, sort } = keys::replies(&delivery.event.id).key(delivery.id.as_str());
    let items = store.scan(vec![partition], Range::prefix(&sort).newest_first(), count).take(count).await?;
    Ok(store.readable(&items).map(|reply| reply.row).collect())
}

pub async fn open_reply(store: &Store, reply: &KeptReply) -> Result<String> {
    Ok(String::from_utf8_lossy(&store.unseal(&place(&reply.delivery), &reply.text).await?).into_owned())
}

/// Moves it to the keyring's current key.
pub async fn reseal_reply(store: &Store, reply: &mut KeptReply) -> Result<()> {
    store.reseal(&place(&reply.delivery), &mut reply.text).await
}

/// Deletes the replies to all of an event's deliveries.
pub async fn erase_replies(store: &Store, event: &EventId) -> Result<()> {
    let mut cursor = String::new();
    while !store.wipe(keys::replies(event).partitions(), &mut cursor, PAGE).await? {}
    Ok(())
}

/// The keys of a page of a workspace's replies, and the key to go on after.
pub async fn reply_keys(store: &Store, workspace: &WorkspaceUid, after: &str) -> Result<(Vec<Key>, Option<String>)> {
    let partitions = keys::replies_of(workspace).partitions();
    let (entries, after) =
        store.scan_index(Index::Listed, partitions, Range::all().after(after), PAGE).page(PAGE).await?;
    Ok((entries.into_iter().map(|entry| entry.item).collect(), after))
}

/// Deletes a page of a workspace's replies, and returns whether it had none.
pub async fn erase_workspace_replies(store: &Store, workspace: &WorkspaceUid, cursor: &mut String) -> Result<bool> {
    let (keys, after) = reply_keys(store, workspace, cursor).await?;
    let had_none = keys.is_empty() && cursor.is_empty();
    all(keys.into_iter().map(|key| store.delete(key, Seen::ANYTHING))).await?;
    *cursor = after.unwrap_or_default();
    Ok(had_none)
}
