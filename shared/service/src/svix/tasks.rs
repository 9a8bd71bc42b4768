//! Background tasks: a recovery, a replay of what is missing, or a bulk replay. Each is a replay job.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::JobId;
use watchpost_domain::policy::Policy;
use watchpost_domain::profile::Profile;
use watchpost_domain::svix::{HasSvixId, MessageStatus, check_channel, check_name, is_status_code_class};
use watchpost_domain::text;
use watchpost_domain::time::{DAY, MINUTE, Timestamp};
use watchpost_store::ports::Index;
use watchpost_store::records::job::Job;
use watchpost_store::records::replay::{BulkFilters, Selection, Task};
use watchpost_store::{Range, keys};

use super::Application;
use super::page::{Order, Page, PageFiller, PageQuery};
use crate::endpoints::MAX_PATTERNS;
use crate::{Caller, Error, Result, Service};

/// A page ends short after passing over this many.
const MAX_TASKS_READ: usize = 2000;

#[derive(Clone, Copy)]
pub enum TaskKind {
    Recover,
    ReplayMissing,
    BulkReplay,
}

/// Only a bulk replay takes more than the two times.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskIn {
    since: Timestamp,
    until: Option<Timestamp>,
    event_types: Option<Vec<String>>,
    channel: Option<String>,
    tag: Option<String>,
    status: Option<u8>,
    status_code_class: Option<u16>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TaskOut {
    id: String,
    status: &'static str,
    task: &'static str,
    updated_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

pub struct TaskFilter {
    pub status: Option<String>,
    pub task: Option<String>,
}

impl TaskOut {
    fn of(job: &Job) -> Option<Self> {
        let (id, task) = job.task()?;
        Some(Self {
            id: id.svix_id(),
            status: if job.is_running() { "running" } else { "finished" },
            task: task.name(),
            updated_at: job.finished_at.unwrap_or(id.created_at()),
            data: Some(json!({"messagesSent": job.counts.queued})),
        })
    }
}

impl TaskIn {
    /// `kept` is how long the endpoint's deliveries are.
    fn selection(&self, kind: TaskKind, kept: Duration, now: Timestamp) -> Result<Selection> {
        let until = self.until.unwrap_or(now);
        let (since, task) = match kind {
            TaskKind::Recover if self.since + 14 * DAY + 5 * MINUTE < until => {
                return Err(Error::invalid_field("since", "recover at most 14 days at a time"));
            }
            // A message from before the range may have failed within it.
            TaskKind::Recover => (self.since - Policy::SVIX.round(), Task::Recover(self.since)),
            // An older message's delivery may have expired, and it would then seem never to have been sent.
            TaskKind::ReplayMissing => (self.since.max(now - kept), Task::ReplayMissing),
            TaskKind::BulkReplay => (self.since, Task::BulkReplay(self.filters()?)),
        };
        Ok(Selection::Task(since, until.min(now), task))
    }

    fn filters(&self) -> Result<BulkFilters> {
        let status =
            |number| MessageStatus::numbered(number).ok_or_else(|| Error::invalid_field("status", "give 0 to 4"));
        if self.status_code_class.is_some_and(|class| !is_status_code_class(class)) {
            return Err(Error::invalid_field("statusCodeClass", "give 0, 100, 200, 300, 400 or 500"));
        }
        Ok(BulkFilters {
            channel: self.channel.as_deref().map(|it| check_channel("channel", it).map(str::to_owned)).transpose()?,
            tag: self.tag.as_deref().map(|tag| text::tag("tag", tag)).transpose()?,
            status: self.status.map(status).transpose()?,
            status_code_class: self.status_code_class,
        })
    }

    fn types(&self, kind: TaskKind) -> Result<Vec<String>> {
        let (TaskKind::BulkReplay, Some(names)) = (kind, &self.event_types) else { return Ok(Vec::new()) };
        if names.len() > MAX_PATTERNS {
            return Err(Error::invalid_field("eventTypes", format!("give at most {MAX_PATTERNS}")));
        }
        names.iter().map(|name| Ok(check_name("eventTypes", name)?.to_owned())).collect()
    }
}

impl Service {
    pub async fn start_task(
        &self,
        app: &Application,
        endpoint: &str,
        kind: TaskKind,
        input: &TaskIn,
    ) -> Result<TaskOut> {
        let store = &self.store;
        let settings = store.settings().await?;
        let endpoint = app.endpoint(store, endpoint).await?;
        let kept = match endpoint.profile() {
            Profile::Native => settings.delivery_retention(),
            Profile::Svix => settings.payload_lifetime(),
        };
        let choose = || async { Ok((input.selection(kind, kept, store.now())?, input.types(kind)?)) };
        let id = self.start_replay(&app.caller, endpoint.id.as_str(), choose).await?.value.job_id;
        // A repeated request gets the same answer, however far the task has come.
        let started = load_task(self, &id).await?;
        Ok(TaskOut { status: "running", updated_at: id.created_at(), data: None, ..started.1 })
    }

    pub async fn get_task(&self, caller: &Caller, id: &str) -> Result<TaskOut> {
        let (job, task) = load_task(self, &JobId::from_svix_id(id).ok_or_else(no_task)?).await?;
        if caller.tenant.is_none() {
            caller.operator(Scope::Read)?;
        } else if job.owner.is_none_or(|owner| owner.tenant != caller.tenant) {
            return Err(no_task());
        } else {
            caller.customer(Scope::WebhooksRead)?;
        }
        Ok(task)
    }

    pub async fn list_tasks(&self, caller: &Caller, filter: &TaskFilter, query: &PageQuery) -> Result<Page<TaskOut>> {
        caller.operator(Scope::Read)?;
        let store = &self.store;
        let mut page = PageFiller::ordered(query, Order::Descending)?;
        let range = page.rest_of(Range::all(), page.start_as::<JobId>()?.as_ref().map(JobId::as_str));
        let mut scan = store.scan_index(Index::Listed, vec![keys::TASK_LIST.to_owned()], range, page.limit);
        let is_wanted = |task: &TaskOut| {
            filter.status.as_ref().is_none_or(|status| status == task.status)
                && filter.task.as_ref().is_none_or(|name| name == task.task)
        };
        let mut read = 0;
        loop {
            let entries = scan.take(page.limit + 1).await?;
            let Some(last) = entries.last().and_then(|entry| JobId::parse(&entry.sort)) else {
                return Ok(page.finish(true));
            };
            read += entries.len();
            let items = store.items(&Vec::from_iter(entries.into_iter().map(|entry| entry.item))).await?;
            let tasks = store.readable::<Job>(items.iter().flatten()).filter_map(|job| TaskOut::of(&job));
            if !tasks.filter(is_wanted).all(|task| page.offer(task.id.clone(), task)) {
                return Ok(page.finish(false));
            }
            if read >= MAX_TASKS_READ {
                return Ok(page.cut_short(last.svix_id()));
            }
        }
    }
}

fn no_task() -> Error {
    Error::not_found("background task")
}

async fn load_task(service: &Service, id: &JobId) -> Result<(Job, TaskOut)> {
    let job = service.store.load::<Job>(&keys::job(id.as_str())).await?.ok_or_else(no_task)?.row;
    let task = TaskOut::of(&job).ok_or_else(no_task)?;
    Ok((job, task))
}
