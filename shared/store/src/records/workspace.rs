//! Workspaces: the operator's customers, with their plans.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use watchpost_domain::endpoint::{Endpoint, Status};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{JobId, WorkspaceUid};
use watchpost_domain::limits::{PUBLISHING_CACHE, REPAIR_GRACE};
use watchpost_domain::metadata::Metadata;
use watchpost_domain::plan::{Plan, Slots, Standing};
use watchpost_domain::profile::Profile;
use watchpost_domain::stripe::{Billing, Words};
use watchpost_domain::svix::HasSvixId;
use watchpost_domain::time::{INSTANT, Timestamp};

use super::cursors::EndpointCursor;
use super::job::{Job, Work};
use super::search::file_name;
use super::suspension::announcing_job;
use crate::cache::{Expiring, Memo};
use crate::ports::Key;
use crate::row::stored;
use crate::tasks::rare;
use crate::{Mark, Result, Row, Seen, Store, Stored, Tx, keys};

// The row of a workspace's id holds its uid.
stored!(Workspace, WorkspaceUid, Standing, Billing);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    /// Ours, and never used again.
    pub uid: WorkspaceUid,
    /// The operator's id for it.
    pub id: String,
    pub name: String,
    pub contact_email: Option<String>,
    pub created_at: Timestamp,
    pub plan: Plan,
    /// By mode. They share the plan's row, so that a limit holds under racing requests.
    pub slots: [Slots; 2],
    pub standing_since: Timestamp,
    /// What Stripe had said before the workspace got a [`Billing`] row.
    pub stripe: Words,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<WorkspaceExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkspaceExtras {
    pub metadata: Metadata,
    /// `Svix` if it was made through that API. Its id is then an `app_` id.
    pub profile: Profile,
    /// A second name, which finds it wherever its id does.
    pub alias: Option<String>,
    /// For each of its `svix` endpoints that has none of its own.
    pub rate_limit: Option<u16>,
    /// When it was last changed through Svix's API.
    pub updated_at: Option<Timestamp>,
}

impl Row for Workspace {
    fn key(&self) -> Key {
        keys::workspace(&self.uid)
    }

    fn listed(&self) -> Option<Key> {
        Some(Key::new(keys::WORKSPACE_LIST, self.uid.as_str()))
    }
}

impl Workspace {
    pub fn new(uid: WorkspaceUid, id: &str, created_at: Timestamp) -> Self {
        Self {
            uid,
            id: id.into(),
            name: id.into(),
            contact_email: None,
            created_at,
            plan: Plan::default(),
            slots: Default::default(),
            standing_since: Timestamp::EPOCH,
            stripe: Default::default(),
            extras: Default::default(),
        }
    }

    /// Its id as an application.
    pub fn svix_id(&self) -> String {
        match self.extras.profile {
            Profile::Native => self.uid.svix_id(),
            Profile::Svix => self.id.clone(),
        }
    }

    /// What Svix's API calls its uid.
    pub fn svix_uid(&self) -> Option<&str> {
        match self.extras.profile {
            Profile::Native => Some(&self.id),
            Profile::Svix => self.extras.alias.as_deref(),
        }
    }

    /// Each has a row that finds it.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.extras.alias)
    }

    pub(super) fn standing(&self) -> Standing {
        Standing::of(&self.plan, &self.slots)
    }

    /// Whether the plan keeps deliveries from one of its endpoints.
    pub fn suspends(&self, endpoint: &Endpoint, now: Timestamp) -> bool {
        self.standing().suspends(endpoint.id.kind(), endpoint.tenant.mode, now)
    }

    pub fn status_of(&self, endpoint: &Endpoint, now: Timestamp) -> Status {
        endpoint.status(self.suspends(endpoint, now))
    }

    /// Whether one of its endpoints has a URL, and is neither paused, disabled nor suspended.
    pub fn is_active(&self, endpoint: &Endpoint, now: Timestamp) -> bool {
        endpoint.routing.attached && self.status_of(endpoint, now) == Status::Active
    }

    /// The row that counts the events that it has read from the history in a month.
    pub fn reads_key(&self, month: &str) -> Key {
        Key::new(keys::usage(&self.uid), month)
    }
}

pub async fn load_workspace(store: &Store, uid: &WorkspaceUid) -> Result<Option<Stored<Workspace>>> {
    store.load(&keys::workspace(uid)).await
}

/// Reads each workspace once, for one batch or page of work.
pub struct WorkspaceLookups<'a> {
    store: &'a Store,
    workspaces: Memo<WorkspaceUid, Option<Arc<Workspace>>>,
}

impl<'a> WorkspaceLookups<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, workspaces: Memo::default() }
    }

    pub async fn get(&self, uid: &WorkspaceUid) -> Result<Option<Arc<Workspace>>> {
        let load = || async { Ok(load_workspace(self.store, uid).await?.map(|stored| Arc::new(stored.row))) };
        self.workspaces.get(uid, load).await
    }

    /// Reads these in a few calls instead of one each. Whatever fails here is met again by `get`.
    pub async fn preload(&self, uids: impl Iterator<Item = &WorkspaceUid>) {
        let keys: Vec<_> = BTreeSet::from_iter(uids).into_iter().map(keys::workspace).collect();
        let items = self.store.items(&keys).await.unwrap_or_default();
        for workspace in items.iter().filter_map(|item| self.store.open::<Workspace>(item.as_ref()).ok()?) {
            self.workspaces.set(workspace.uid.clone(), Some(Arc::new(workspace.row)));
        }
    }
}

pub async fn workspace_exists(store: &Store, uid: &WorkspaceUid) -> Result<bool> {
    Ok(store.item(&keys::workspace(uid)).await?.is_some())
}

/// By the operator's id for it, its alias, or its id as an application.
pub async fn load_workspace_uid(store: &Store, id: &str) -> Result<Option<WorkspaceUid>> {
    let named = store.load(&keys::workspace_name(id)).await?.map(|stored| stored.row);
    match (named, WorkspaceUid::from_svix_id(id)) {
        (None, Some(uid)) => Ok(workspace_exists(store, &uid).await?.then_some(uid)),
        (named, _) => Ok(named),
    }
}

pub(crate) struct NameCache(Expiring<String, WorkspaceUid>);

impl Default for NameCache {
    fn default() -> Self {
        Self(Expiring::new(8192, PUBLISHING_CACHE))
    }
}

impl Store {
    /// For publishing: what `load` gave for this id within the last moments, or gives now.
    pub async fn recent_workspace_uid<E, F>(&self, id: &str, load: impl FnOnce() -> F) -> Result<WorkspaceUid, E>
    where
        F: Future<Output = Result<WorkspaceUid, E>>,
    {
        self.name_cache.0.get(id.trim().to_owned(), self.now(), load).await
    }

    /// Makes this process see at once that it has been deleted, or has lost its alias.
    pub fn forget_workspace(&self, workspace: &Workspace) {
        workspace.names().chain([&workspace.uid.svix_id()]).for_each(|name| self.name_cache.0.forget(name));
    }
}

/// Deletes a workspace's row, and frees its id.
pub fn remove_workspace(tx: &mut Tx, workspace: &Stored<Workspace>, now: Timestamp) {
    tx.delete(workspace.key(), workspace.seen);
    file_name(tx, Some(workspace), None);
    workspace.names().for_each(|name| free_name(tx, name, now));
}

fn free_name(tx: &mut Tx, name: &str, now: Timestamp) {
    tx.delete(keys::workspace_name(name), Seen::ANYTHING);
    tx.put_at(keys::freed_name(name), &Mark, Seen::ANYTHING, Some(now + REPAIR_GRACE));
}

fn take_name(tx: &mut Tx, name: &str, uid: &WorkspaceUid) {
    tx.put_at(keys::workspace_name(name), uid, Seen::ABSENT, None);
}

/// Before a free id is used again, every process must have forgotten its last holder. One that had not would accept
/// the new workspace's events for the deleted one.
pub async fn wait_until_forgotten(store: &Store, id: &str) -> Result<()> {
    if store.load::<Mark>(&keys::freed_name(id)).await?.is_some() {
        store.clock().sleep(PUBLISHING_CACHE).await;
    }
    Ok(())
}

pub fn add_workspace(tx: &mut Tx, workspace: &Workspace) {
    workspace.names().for_each(|name| take_name(tx, name, &workspace.uid));
    tx.put(workspace, Seen::ABSENT);
    file_name(tx, None, Some(workspace));
    if workspace.plan.expires_at.is_some() {
        tx.put(&announcing_job(&workspace.uid, workspace.created_at), Seen::ANYTHING);
    }
}

/// Also keeps the standing that it replaces, and starts the jobs that announce a suspension and release what one held.
pub fn save_workspace(store: &Store, tx: &mut Tx, before: &Stored<Workspace>, mut after: Workspace) {
    if after.standing() != before.standing() {
        after.standing_since = store.now().max(before.standing_since + INSTANT);
        tx.remember(after.uid.as_str(), &before.standing(), after.standing_since);
        let work = Work::Resume(EndpointCursor::new(after.uid.clone()));
        tx.put(&Job::new(store.new_id(JobId::new), work, store.now()), Seen::ABSENT);
        tx.put(&announcing_job(&after.uid, store.now()), Seen::ANYTHING);
    }
    if after.extras.alias != before.extras.alias {
        before.extras.alias.iter().for_each(|alias| free_name(tx, alias, store.now()));
        after.extras.alias.iter().for_each(|alias| take_name(tx, alias, &after.uid));
    }
    if (&after.name, &after.extras.alias) != (&before.name, &before.extras.alias) {
        file_name(tx, Some(before), Some(&after));
    }
    tx.put(&after, before.seen);
}

pub async fn standing_at(store: &Store, workspace: &Workspace, at: Timestamp) -> Result<Standing> {
    if at < workspace.standing_since
        && let Some(earlier) = rare(store.recall(workspace.uid.as_str(), at)).await?
    {
        return Ok(earlier);
    }
    Ok(workspace.standing())
}
