//! Starting a replay: a job that makes new deliveries of kept events, whatever became of them before.

use std::collections::BTreeSet;

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::ids::{EventId, JobId};
use watchpost_domain::text::quoted;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::job::Work;
use watchpost_store::records::replay::{Replay, Selection, replays_resume_at};
use watchpost_store::{Seen, Store};

use crate::command::{Change, command};
use crate::endpoints::{attached_endpoint, check_active};
use crate::events::any_event_id;
use crate::events::known_type_pattern;
use crate::input::{confirmed, end_time, read_period, start_time};
use crate::jobs::{QueuedJob, add_job};
use crate::workspaces::workspace_of;
use crate::{Answer, Caller, Error, RefusalKind, Result, Service};

const MAX_EVENTS: usize = 1000;
const MAX_TYPES: usize = 200;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReplay {
    /// Up to 1,000. Give these or `since`.
    pub event_ids: Option<Vec<String>>,
    /// Takes the events accepted then or later, as far back as deliveries are kept.
    #[serde(default, deserialize_with = "start_time")]
    pub since: Option<Timestamp>,
    #[serde(default, deserialize_with = "end_time")]
    pub until: Option<Timestamp>,
    /// Names or `prefix.*`. Without it, every type that the endpoint wants.
    pub types: Option<Vec<String>>,
    /// Must be `true`.
    pub confirm: bool,
}

impl NewReplay {
    /// A resend.
    pub fn of_event(id: impl ToString) -> Self {
        Self { event_ids: Some(vec![id.to_string()]), confirm: true, ..Self::default() }
    }

    fn selection(&self, now: Timestamp) -> Result<Selection> {
        match (&self.event_ids, self.since, self.until) {
            (Some(ids), None, None) => read_event_ids(ids).map(Selection::Events),
            (Some(_), ..) => Err(Error::invalid_field("event_ids", "give either these or `since` and `until`")),
            (None, None, _) => Err(Error::invalid_field("since", "give a time, or `event_ids`")),
            (None, since, until) => {
                let (since, until) = read_period(since, until)?.into_inner();
                Ok(Selection::Accepted(since, until.min(now)))
            }
        }
    }
}

fn read_event_ids(given: &[String]) -> Result<Vec<EventId>> {
    let refuse = |reason| Error::invalid_field("event_ids", reason);
    if !(1..=MAX_EVENTS).contains(&given.len()) {
        return Err(refuse(format!("give 1 to {MAX_EVENTS}")));
    }
    let read = |id: &String| {
        any_event_id(id).ok_or_else(|| refuse(format!("{} is not an event's id, which starts with evt_", quoted(id))))
    };
    Ok(given.iter().map(read).collect::<Result<BTreeSet<_>>>()?.into_iter().collect())
}

async fn read_types(store: &Store, given: &Option<Vec<String>>) -> Result<Vec<String>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    if !(1..=MAX_TYPES).contains(&given.len()) {
        return Err(Error::invalid_field("types", format!("give 1 to {MAX_TYPES}, or leave it out")));
    }
    let known = store.type_summaries().await?;
    given.iter().map(|text| known_type_pattern("types", text, &known)).collect()
}

impl Service {
    pub async fn replay(&self, caller: &Caller, id: &str, input: &NewReplay) -> Result<Answer<QueuedJob>> {
        let choose = || async {
            confirmed(input.confirm)?;
            Ok((input.selection(self.now())?, read_types(&self.store, &input.types).await?))
        };
        self.start_replay(caller, id, choose).await
    }

    /// `choose` gives the events, and the types to narrow them to.
    pub(crate) async fn start_replay<F: Future<Output = Result<(Selection, Vec<String>)>>>(
        &self,
        caller: &Caller,
        id: &str,
        choose: impl Fn() -> F,
    ) -> Result<Answer<QueuedJob>> {
        let (tenant, id) = caller.endpoint(&self.store, id, Scope::to_write).await?;
        caller.check_capability(Capability::CreateAttempts)?;
        let store = &self.store;
        let is_counted = caller.budget.is_some();
        let change = || async {
            let (selection, types) = choose().await?;
            let now = store.now();
            let endpoint = attached_endpoint(store, tenant, &id).await?;
            check_active(&endpoint, &workspace_of(store, tenant).await?.row, now)?;
            if is_counted && let Some(tomorrow) = replays_resume_at(store, &tenant.workspace).await? {
                let reason = "this workspace has replayed a million events today; try again after midnight UTC";
                return Err(Error::refused(RefusalKind::RateLimited(tomorrow.since(now)), "rate_limited", reason));
            }
            let job = JobId::new(now, store.random().number());
            let replay = Replay {
                job: job.clone(),
                tenant: tenant.clone(),
                endpoint: id.clone(),
                selection,
                types,
                is_counted,
                after: String::new(),
                generation: None,
            };
            let mut tx = store.tx();
            if let Some(job) = replay.second_look(endpoint.routing.generation) {
                tx.put(&job, Seen::ABSENT);
            }
            let queued = add_job(store, &mut tx, job, caller, Scope::to_read(id.kind()), Work::Replay(replay));
            Ok(Change::new(tx, queued).audited("endpoint.replayed", &id))
        };
        command(store, caller, change).await
    }
}
