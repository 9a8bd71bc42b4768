//! Starting a recovery: a job that retries what failed, and makes new deliveries for what was missed.

use std::collections::BTreeSet;

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::ids::JobId;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::cursors::{Recovery, Undelivered};
use watchpost_store::records::job::Work;

use crate::command::{Change, command};
use crate::endpoints::{attached_endpoint, check_active};
use crate::input::{confirmed, end_time, read_period, required_start_time};
use crate::jobs::{QueuedJob, add_job};
use crate::workspaces::workspace_of;
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Recover {
    /// Only the last seven days can be recovered.
    #[serde(deserialize_with = "required_start_time")]
    pub since: Timestamp,
    #[serde(default, deserialize_with = "end_time")]
    pub until: Option<Timestamp>,
    pub include: Vec<RecoverKind>,
    /// Must be `true`.
    pub confirm: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RecoverKind {
    /// Deliveries that failed. If the endpoint has changed since, new ones take their place.
    Failed,
    /// Events that a pause or a disabling skipped, or that a change of the endpoint cancelled.
    Missed,
}

impl From<RecoverKind> for Undelivered {
    fn from(kind: RecoverKind) -> Self {
        match kind {
            RecoverKind::Failed => Self::Failed,
            RecoverKind::Missed => Self::Missed,
        }
    }
}

impl Recover {
    fn check(&self) -> Result<()> {
        confirmed(self.confirm)?;
        if self.include.is_empty() {
            return Err(Error::invalid_field("include", "give \"failed\", \"missed\" or both"));
        }
        read_period(Some(self.since), self.until).map(drop)
    }
}

impl Service {
    pub async fn recover(&self, caller: &Caller, id: &str, input: &Recover) -> Result<Answer<QueuedJob>> {
        let (tenant, id) = caller.endpoint(&self.store, id, Scope::to_write).await?;
        caller.check_capability(Capability::CreateAttempts)?;
        let store = &self.store;
        let change = || async {
            input.check()?;
            let endpoint = attached_endpoint(store, tenant, &id).await?;
            let now = store.now();
            check_active(&endpoint, &workspace_of(store, tenant).await?.row, now)?;
            let job = JobId::new(now, store.random().number());
            let include: BTreeSet<Undelivered> = input.include.iter().map(|kind| (*kind).into()).collect();
            let recovery = Recovery {
                job: job.clone(),
                tenant: tenant.clone(),
                endpoint: id.clone(),
                since: input.since,
                until: input.until.map_or(now, |until| until.min(now)),
                include: include.into_iter().collect(),
                deliveries_done: false,
                after: String::new(),
            };
            let mut tx = store.tx();
            let queued = add_job(store, &mut tx, job, caller, Scope::to_read(id.kind()), Work::Recover(recovery));
            Ok(Change::new(tx, queued).audited("endpoint.recovered", &id))
        };
        command(store, caller, change).await
    }
}
