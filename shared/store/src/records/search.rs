//! The rows by which the operator finds a workspace from its name, and an endpoint without knowing its workspace.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use watchpost_domain::delivery::Delivery;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::guard::host_of;
use watchpost_domain::ids::{DeliveryId, EndpointId, Tenant, WorkspaceUid};
use watchpost_domain::text::folded;

use super::workspace::Workspace;
use crate::ports::{Item, Key};
use crate::row::stored;
use crate::tasks::all;
use crate::{Range, Result, Row, Seen, Store, Tx, keys};

stored!(Tenant, NameEntry);

/// Of a name, of an id, and of what is searched for. In Chinese or Japanese each character makes one.
const MAX_WORDS: usize = 256;
/// Each takes a row, and a new name replaces them all in one transaction. Later words only narrow a search.
const FILED_WORDS_OF_A_NAME: usize = 24;
const FILED_WORDS_OF_AN_ID: usize = 8;
const WORDS_LOOKED_UP: usize = 6;
const MAX_WORD_BYTES: usize = 40;
const ENTRIES_PER_WORD: usize = 50;
/// For several words that more workspaces have than that, since few may have them all.
const ENTRIES_OF_A_COMMON_WORD: usize = 5000;

/// Each of a workspace's filed words has one, which holds all its words.
#[derive(Serialize, Deserialize)]
pub struct NameEntry {
    pub workspace: WorkspaceUid,
    pub words: BTreeSet<String>,
}

fn words_of(text: &str) -> Vec<String> {
    let text = folded(text);
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.take(MAX_WORDS).map(|word| word[..word.len().min(MAX_WORD_BYTES)].to_owned()).collect()
}

/// An `app_` id has no words, and would put every application in one partition.
fn words_of_id(workspace: &Workspace) -> Vec<String> {
    words_of(workspace.svix_uid().unwrap_or_default())
}

impl NameEntry {
    fn of(workspace: &Workspace) -> Self {
        let words = words_of(&workspace.name).into_iter().chain(words_of_id(workspace)).collect();
        Self { workspace: workspace.uid.clone(), words }
    }
}

fn name_keys(workspace: &Workspace) -> Vec<Key> {
    let of_name = words_of(&workspace.name).into_iter().take(FILED_WORDS_OF_A_NAME);
    let words = BTreeSet::from_iter(of_name.chain(words_of_id(workspace).into_iter().take(FILED_WORDS_OF_AN_ID)));
    words.iter().map(|word| Key::new(keys::words_like(word), format!("{word}#{}", workspace.uid))).collect()
}

/// Replaces the rows of `before` by those of `after`.
pub fn file_name(tx: &mut Tx, before: Option<&Workspace>, after: Option<&Workspace>) {
    let entry = after.map(NameEntry::of);
    let current = after.map(name_keys).unwrap_or_default();
    delete_outdated(tx, before.map(name_keys).unwrap_or_default(), &current);
    if let Some(entry) = &entry {
        current.into_iter().for_each(|key| tx.put_at(key, entry, Seen::ANYTHING, None));
    }
}

fn delete_outdated(tx: &mut Tx, earlier: Vec<Key>, current: &[Key]) {
    earlier.into_iter().filter(|key| !current.contains(key)).for_each(|key| tx.delete(key, Seen::ANYTHING));
}

/// Some of the workspaces whose name or id has a word that begins with each of these. Whole words come first.
pub async fn workspaces_named(store: &Store, text: &str) -> Result<Vec<WorkspaceUid>> {
    let wanted = words_of(text);
    let mut pages =
        all(wanted.iter().take(WORDS_LOOKED_UP).map(|word| entries_under(store, word, ENTRIES_PER_WORD))).await?;
    let are_all_common = wanted.len() > 1 && pages.iter().all(|page| page.len() == ENTRIES_PER_WORD);
    if are_all_common && let Some(longest) = wanted.iter().max_by_key(|word| word.len()) {
        pages.push(entries_under(store, longest, ENTRIES_OF_A_COMMON_WORD).await?);
    }
    let items = pages.concat();
    let has_all = |entry: &NameEntry| wanted.iter().all(|start| entry.words.iter().any(|word| word.starts_with(start)));
    let partial_words = |entry: &NameEntry| wanted.iter().filter(|word| !entry.words.contains(*word)).count();
    let entries = store.readable::<NameEntry>(&items).filter(|entry| has_all(entry));
    let ranked = BTreeSet::from_iter(entries.map(|entry| (partial_words(&entry), entry.row.workspace)));
    Ok(ranked.into_iter().map(|(_, workspace)| workspace).collect())
}

async fn entries_under(store: &Store, word: &str, count: usize) -> Result<Vec<Item>> {
    store.scan(vec![keys::words_like(word)], Range::prefix(word), count).take(count).await
}

pub fn endpoint_entries(endpoint: &Endpoint) -> Vec<Key> {
    // Thousands of customers may share one host, so the whole URL is filed as if it were a host too.
    let addresses =
        host_of(&endpoint.url).into_iter().chain([endpoint.url.clone()]).chain(endpoint.extras.imported_id.clone());
    let addresses = addresses.filter(|_| endpoint.routing.attached).map(|address| keys::host(&address));
    let partitions = [keys::lane(&endpoint.id.lane())].into_iter().chain(addresses);
    partitions.map(|partition| Key::new(partition, endpoint.id.as_str())).collect()
}

/// Writes nothing unless the endpoint is new, moved or deleted.
pub fn file_endpoint(tx: &mut Tx, before: Option<&Endpoint>, after: &Endpoint) {
    let place = |endpoint: &Endpoint| (endpoint.routing.attached, endpoint.retired_at);
    if before.is_some_and(|before| before.url == after.url && place(before) == place(after)) {
        return;
    }
    let current = endpoint_entries(after);
    delete_outdated(tx, before.map(endpoint_entries).unwrap_or_default(), &current);
    current.into_iter().for_each(|key| tx.put_at(key, &after.tenant, Seen::ANYTHING, after.expires_at()));
}

/// The newest endpoints under [`keys::lane`] or [`keys::host`], each with its tenant.
pub async fn filed_endpoints(store: &Store, partition: String, count: usize) -> Result<Vec<(Tenant, EndpointId)>> {
    let items = store.scan(vec![partition], Range::all().newest_first(), count).take(count).await?;
    let read = |item: &Item| Some((store.readable::<Tenant>([item]).next()?.row, EndpointId::parse(&item.key.sort)?));
    Ok(items.iter().filter_map(read).collect())
}

/// In whichever workspace it is.
pub async fn find_delivery(store: &Store, id: &DeliveryId) -> Result<Option<Delivery>> {
    /// Two seldom share one.
    const ENDPOINTS_OF_A_LANE: usize = 20;
    let lane = keys::lane(DeliveryId::lane_of(id.as_str()));
    for (tenant, _) in filed_endpoints(store, lane, ENDPOINTS_OF_A_LANE).await? {
        if let Some(delivery) = store.load::<Delivery>(&keys::delivery(&tenant, id)).await? {
            return Ok(Some(delivery.row));
        }
    }
    Ok(None)
}
