//! Recovery: a job that retries what failed, and makes new deliveries for what was missed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Cargo, Delivery, RETRY_WINDOW, Status};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, ItemId, JobId, Tenant};
use watchpost_domain::time::{SECOND, Timestamp};

use super::Fates;
use crate::access::Caller;
use crate::command::{Change, confirmed};
use crate::endpoints::check_active;
use crate::engine::EventMatcher;
use crate::events::Event;
use crate::jobs::{Counts, PAGE, Progress, QueuedJob, Work};
use crate::ports::{Index, Key};
use crate::store::{Mark, Range, Row, Seen, Tx, all, keys, unless_unreadable};
use crate::workspaces::Workspace;
use crate::{Answer, Error, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Recover {
    /// Only the last seven days can be recovered.
    pub since: Timestamp,
    pub until: Option<Timestamp>,
    pub include: Vec<RecoverKind>,
    /// Must be `true`.
    pub confirm: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RecoverKind {
    /// Deliveries that failed. If the endpoint has changed since, new ones take their place.
    Failed,
    /// Events that a pause or a disabling skipped, or that a change of the endpoint cancelled.
    Missed,
}

/// The hidden row that an event leaves when a pause or a disabling skips it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Missed {
    pub endpoint: EndpointId,
    pub generation: u32,
    pub cargo: Cargo,
    pub recovered_by: Option<JobId>,
}

impl Row for Missed {
    fn key(&self) -> Key {
        keys::missed(&self.endpoint).key(self.cargo.event.as_str())
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.cargo.event.created_at() + RETRY_WINDOW)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Recovery {
    job: JobId,
    tenant: Tenant,
    endpoint: EndpointId,
    since: Timestamp,
    until: Timestamp,
    include: Vec<RecoverKind>,
    /// The deliveries are walked first, and then the hidden rows.
    deliveries_done: bool,
    after: String,
}

/// What one page of a recovery reads once.
struct Scene<'a> {
    recovery: &'a Recovery,
    endpoint: Endpoint,
    workspace: Workspace,
    /// For a watch, the items that it still has.
    items: Option<BTreeSet<ItemId>>,
    fates: Fates,
}

impl Recovery {
    fn takes(&self, kind: RecoverKind, time: Timestamp) -> bool {
        self.include.contains(&kind) && (self.since..=self.until).contains(&time)
    }

    /// A page that is run again after a crash counts what it queued the first time.
    fn counted(&self, recovered_by: &JobId) -> Option<bool> {
        (*recovered_by == self.job).then_some(true)
    }
}

impl Service {
    pub async fn recover(&self, caller: &Caller, id: &str, input: &Recover) -> Result<Answer<QueuedJob>> {
        let (tenant, id) = caller.endpoint(id, Scope::to_write)?;
        let plan = || async {
            confirmed(input.confirm)?;
            if input.include.is_empty() {
                return Err(Error::invalid("include: give \"failed\", \"missed\" or both"));
            }
            if input.until.is_some_and(|until| until < input.since) {
                return Err(Error::invalid("until: give a time after `since`"));
            }
            let (endpoint, now) = (self.attached_endpoint(tenant, &id).await?, self.now());
            check_active(&endpoint, &self.workspace_of(tenant).await?.row, now)?;
            let job = JobId::new(now, self.random());
            let recovery = Recovery {
                job: job.clone(),
                tenant: tenant.clone(),
                endpoint: id.clone(),
                since: input.since,
                until: input.until.map_or(now, |until| until.min(now)),
                include: [RecoverKind::Failed, RecoverKind::Missed]
                    .into_iter()
                    .filter(|kind| input.include.contains(kind))
                    .collect(),
                deliveries_done: false,
                after: String::new(),
            };
            let mut tx = self.store.tx();
            let queued = self.add_job(&mut tx, job, caller, Scope::to_read(id.kind()), Work::Recover(recovery));
            Ok(Change::new(tx, queued).audited("endpoint.recovered", &id))
        };
        self.command(caller, plan).await
    }

    pub(crate) async fn recover_page(&self, recovery: &mut Recovery, counts: &mut Counts) -> Result<Progress> {
        let (tenant, id) = (&recovery.tenant, &recovery.endpoint);
        let endpoint = self.load_endpoint(tenant, id).await?.filter(|endpoint| endpoint.routing.attached);
        let (Some(endpoint), Some(workspace)) = (endpoint, self.load_workspace(&tenant.workspace).await?) else {
            return Ok(Progress::Done);
        };
        let items = match id.watch() {
            Some(watch) => Some(self.current_item_ids(tenant, &watch).await?),
            None => None,
        };
        let scene =
            Scene { recovery, endpoint: endpoint.row, workspace: workspace.row, items, fates: Fates::default() };
        let after = if recovery.deliveries_done {
            let range =
                Range::all().from(&EventId::first_at(recovery.since)).to(&EventId::first_at(recovery.until + SECOND));
            let (rows, after) =
                self.store.scan(keys::missed(id).partitions(), range.after(&recovery.after), PAGE).page(PAGE).await?;
            counts.add(all(rows.iter().map(|row| self.recover_one(|| self.recover_missed(&scene, &row.key)))).await?);
            after
        } else {
            // Deliveries made after the job began, its own among them, are none of its business.
            let range = Range::all()
                .from(&DeliveryId::first_at(recovery.since))
                .to(&DeliveryId::first_at(recovery.job.created_at()));
            let partitions = keys::deliveries_to(tenant, id).partitions();
            let (entries, after) =
                self.store.scan_index(Index::Listed, partitions, range.after(&recovery.after), PAGE).page(PAGE).await?;
            counts.add(
                all(entries.iter().map(|entry| self.recover_one(|| self.recover_delivery(&scene, &entry.item))))
                    .await?,
            );
            after
        };
        let finished =
            after.is_none() && (recovery.deliveries_done || !recovery.include.contains(&RecoverKind::Missed));
        recovery.deliveries_done |= after.is_none();
        recovery.after = after.unwrap_or_default();
        Ok(Progress::more_if(!finished))
    }

    /// A row that cannot be read counts as skipped.
    async fn recover_one<F: Future<Output = Result<Option<bool>>>>(&self, run: impl Fn() -> F) -> Result<Option<bool>> {
        Ok(unless_unreadable(self.store.retrying(run).await)?.unwrap_or(Some(false)))
    }

    /// `Some(true)` if it was queued, `Some(false)` if a rule forbade that, and `None` if it needed no recovery.
    async fn recover_delivery(&self, scene: &Scene<'_>, key: &Key) -> Result<Option<bool>> {
        let Some(before) = self.store.load::<Delivery>(key).await? else { return Ok(None) };
        let (recovery, mut tx) = (scene.recovery, self.store.tx());
        if before.recovered_by.as_ref() == Some(&recovery.job) {
            return Ok(Some(true));
        }
        let mut after = before.row.clone();
        after.cancel_for(self.cancellation(&before, Some(&scene.endpoint), &scene.fates).await?, self.now());
        let has_failed = after.status() == Status::Failed && recovery.takes(RecoverKind::Failed, after.id.created_at());
        let was_cancelled = after.last_error == Some(ErrorCode::EndpointChanged)
            && recovery.takes(RecoverKind::Missed, after.cargo.event.created_at());
        if after.replaced || !(has_failed || was_cancelled) {
            return Ok(None);
        }
        if scene.endpoint.cancels(&after) == Some(ErrorCode::EndpointChanged) {
            // It cannot go to the endpoint as that is now, so a new delivery takes its place.
            if after.cargo.is_test {
                return Ok(None);
            }
            if !self.add_replacement(&mut tx, scene, &after.cargo, after.generation).await? {
                return Ok(Some(false));
            }
            after.replaced = true;
        } else {
            match self.retried(&after, Some(&scene.endpoint), &scene.workspace, &scene.fates).await? {
                Ok(retried) => after = retried,
                Err(_) => return Ok(Some(false)),
            }
        }
        after.recovered_by = Some(recovery.job.clone());
        self.commit_delivery(tx, Some(&before), after).await.map(|_| Some(true))
    }

    async fn recover_missed(&self, scene: &Scene<'_>, key: &Key) -> Result<Option<bool>> {
        let Some(missed) = self.store.load::<Missed>(key).await? else { return Ok(None) };
        let (recovery, event, mut tx) = (scene.recovery, &missed.cargo.event, self.store.tx());
        if let Some(job) = &missed.recovered_by {
            return Ok(recovery.counted(job));
        }
        // An event that raced with the pause may have been both queued and, by a replay, skipped.
        let original = keys::delivery(&recovery.tenant, &DeliveryId::of(event, &recovery.endpoint, event.created_at()));
        if !recovery.takes(RecoverKind::Missed, event.created_at()) || self.store.item(&original).await?.is_some() {
            return Ok(None);
        }
        if !self.add_replacement(&mut tx, scene, &missed.cargo, missed.generation).await? {
            return Ok(Some(false));
        }
        tx.put(&Missed { recovered_by: Some(recovery.job.clone()), ..missed.row.clone() }, missed.seen);
        self.store.commit(tx).await.map(|()| Some(true))
    }

    /// Adds a new delivery of a missed event, if the endpoint still wants it.
    async fn add_replacement(&self, tx: &mut Tx, scene: &Scene<'_>, cargo: &Cargo, generation: u32) -> Result<bool> {
        let (endpoint, settings, now) = (&scene.endpoint, self.settings().await?, self.now());
        let (to, policy) = ((endpoint.id.clone(), endpoint.routing.generation), settings.policy(endpoint.id.kind()));
        let created_at = now.max(scene.recovery.job.created_at());
        let delivery = Delivery::new(endpoint.tenant.clone(), to, cargo.clone(), created_at, policy).with_own_timer();
        let Some(event) = self.store.load::<Event>(&keys::event(&cargo.event)).await? else { return Ok(false) };
        let wanted = generation > endpoint.deleted_generation
            && now.since(event.accepted_at()) <= RETRY_WINDOW
            && self.cancellation(&delivery, Some(endpoint), &scene.fates).await?.is_none()
            && EventMatcher::new(self, &event).wants(endpoint, &endpoint.routing).await?
            && self.still_watched(scene.items.as_ref(), cargo).await?;
        if wanted {
            self.add_delivery(tx, None, &delivery).await?;
            let link = Key::new(keys::recovered(&delivery.tenant, &cargo.event), delivery.id.as_str());
            tx.put_at(link, &Mark, Seen::ANYTHING, Some(now + settings.payload_lifetime()));
        }
        Ok(wanted)
    }

    async fn still_watched(&self, items: Option<&BTreeSet<ItemId>>, cargo: &Cargo) -> Result<bool> {
        #[derive(Deserialize)]
        struct Matched {
            id: ItemId,
        }

        let (Some(items), Some(matched)) = (items, &cargo.matched) else { return Ok(true) };
        let matched: Vec<Matched> = serde_json::from_slice(&self.store.fetch(matched).await?).unwrap_or_default();
        Ok(matched.iter().any(|item| items.contains(&item.id)))
    }
}
