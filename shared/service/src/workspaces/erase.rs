//! Erasing a deleted workspace's rows, a page at a time.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::ids::{EndpointKind, EventId, Mode, Tenant, WorkspaceUid};
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_domain::time::Timestamp;

use crate::access::ApiKey;
use crate::events::{Event, Recipients, Route};
use crate::jobs::{PAGE, Progress};
use crate::prices::Watchlist;
use crate::store::{Range, Seen, Stored, all, decode, keys, unless_unreadable};
use crate::{Result, Service};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Erase {
    workspace: WorkspaceUid,
    /// Requests and attempts that were under way may write rows until then, so a second pass follows.
    settles_at: Timestamp,
    /// How far the walk over all events has come, once the rest is gone.
    events_after: Option<String>,
}

impl Erase {
    pub fn new(workspace: WorkspaceUid, now: Timestamp) -> Self {
        Self { workspace, settles_at: now + REPAIR_GRACE, events_after: None }
    }
}

impl Service {
    pub(crate) async fn erase_page(&self, erase: &mut Erase) -> Result<Progress> {
        if let Some(after) = &erase.events_after {
            erase.events_after = self.erase_events(erase, after).await?;
            return Ok(Progress::more_if(erase.events_after.is_some()));
        }
        let settled = erase.settles_at <= self.now();
        if self.erase_own_rows(&erase.workspace).await? > 0 {
            return Ok(Progress::More);
        }
        if !settled {
            return Ok(Progress::Until(erase.settles_at));
        }
        // From its creation, since an event may be kept longer than today's settings say.
        erase.events_after = Some(EventId::first_at(erase.workspace.created_at() - REPAIR_GRACE));
        Ok(Progress::More)
    }

    /// Returns how many rows went, which is zero only when none is left.
    async fn erase_own_rows(&self, uid: &WorkspaceUid) -> Result<usize> {
        let mut plain = vec![keys::usage(uid), keys::past(uid.as_str()), keys::billing(uid).partition];
        let mut erased =
            self.erase_with_pointers(keys::api_keys(Some(uid)), |key: &ApiKey| keys::credential(&key.hash)).await?;
        for tenant in Mode::ALL.map(|mode| Tenant { workspace: uid.clone(), mode }) {
            erased += self.erase_with_pointers(keys::watchlists(&tenant), Watchlist::pointer).await?;
            let partitions =
                [EndpointKind::Subscription, EndpointKind::Watch].map(|kind| keys::endpoints(&tenant, kind));
            let endpoints = self.store.scan(partitions.into(), Range::all(), 5).take(5).await?;
            for item in endpoints {
                erased += self.erase_endpoint(&decode(&item.body)?, item.key).await?;
            }
            plain.extend([
                keys::audit(&tenant),
                keys::metric_hours(&tenant),
                keys::metric_periods(&tenant),
                keys::watches(&tenant),
            ]);
            plain.extend([keys::deliveries(&tenant), keys::failed(&tenant)].iter().flat_map(keys::Sharded::partitions));
        }
        Ok(erased + self.store.wipe(plain, PAGE).await?)
    }

    async fn erase_with_pointers<R: serde::de::DeserializeOwned>(
        &self,
        partition: String,
        pointer: impl Fn(&R) -> crate::ports::Key,
    ) -> Result<usize> {
        let mut commits = Vec::new();
        for item in self.store.scan(vec![partition], Range::all(), PAGE).take(PAGE).await? {
            let mut tx = self.store.tx();
            tx.delete(pointer(&decode(&item.body)?), Seen::ANYTHING);
            tx.delete(item.key, Seen::ANYTHING);
            commits.push(self.store.commit(tx));
        }
        Ok(all(commits).await?.len())
    }

    /// Its own row goes last, since it is the only way to the others.
    async fn erase_endpoint(&self, endpoint: &Endpoint, key: crate::ports::Key) -> Result<usize> {
        let id = &endpoint.id;
        let mut partitions = vec![keys::incidents(id), keys::past(id.as_str())];
        partitions.extend(
            [keys::backlog(id), keys::missed(id), keys::attempts(id)].iter().flat_map(keys::Sharded::partitions),
        );
        let mut erased = 0;
        if let Some(watch) = id.watch() {
            partitions.push(keys::past(watch.as_str()));
            erased += self.erase_watch_parts(&watch).await?;
        }
        erased += self.store.wipe(partitions, PAGE).await?;
        if erased == 0 {
            self.store.delete(key, Seen::ANYTHING).await?;
        }
        Ok(erased.max(1))
    }

    /// Events are filed by time and not by workspace, which saves an index write on every publish.
    async fn erase_events(&self, erase: &Erase, after: &str) -> Result<Option<String>> {
        let range = Range::all().after(after).to(&EventId::first_at(erase.settles_at));
        let (items, after) = self.event_page(keys::events().partitions(), range).await?;
        let erasures = items.iter().map(|item| async {
            let Some(event) = unless_unreadable(Stored::<Event>::of(item))? else { return Ok(()) };
            let is_ours = event.tenant().is_some_and(|tenant| tenant.workspace == erase.workspace);
            if is_ours || self.is_mail_for_the_erased(&event).await? {
                self.store.delete(item.key.clone(), Seen::ANYTHING).await?;
            }
            Ok(())
        });
        all(erasures).await.map(|_| after)
    }

    /// A request for a mail is the operator's event, but holds an address of the workspace that it is about.
    async fn is_mail_for_the_erased(&self, event: &Event) -> Result<bool> {
        let is_notice = matches!(event.route, Route::Workspace(_, Recipients::About(_)));
        if event.event_type != EMAIL_REQUESTED || !(is_notice || event.crossing.is_some()) {
            return Ok(false);
        }
        let mail: Value = serde_json::from_slice(&event.data).unwrap_or_default();
        let about = &mail["data"];
        if let Some(id) = about["workspace_id"].as_str() {
            // The id may have been given to a new workspace since.
            let holder = self.store.load::<WorkspaceUid>(&keys::workspace_name(id)).await?;
            return Ok(holder.is_none_or(|uid| event.accepted_at() < uid.created_at()));
        }
        // A stored price alert may name only its watchlist, which is gone if its workspace is.
        let (Some(source), Some(watchlist)) = (&event.source, about["watchlist_id"].as_str()) else { return Ok(false) };
        Ok(self.store.item(&keys::watchlists_of_source(&source.source).key(watchlist)).await?.is_none())
    }
}
