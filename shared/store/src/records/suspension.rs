//! A workspace's suspensions, and the job that announces them.

use watchpost_domain::ids::{WorkspaceUid, sortable, time_at_start};
use watchpost_domain::plan::Standing;
use watchpost_domain::suspension::SuspensionLog;
use watchpost_domain::time::Timestamp;

use super::job::{Job, Work};
use super::workspace::Workspace;
use crate::row::stored;
use crate::{Range, Result, Seen, Store, Stored, keys};

stored!(SuspensionLog);

/// The log as of now, which may be ahead of its row, and what a write of it is conditional on.
pub async fn current_suspensions(store: &Store, workspace: &Workspace) -> Result<(SuspensionLog, Seen)> {
    let (log, seen) = store.load_for_write::<SuspensionLog>(&keys::suspensions(&workspace.uid)).await?;
    let mut log = log.unwrap_or_default();
    log.settled_to = log.settled_to.max(workspace.created_at);
    let mut replaced = Vec::new();
    if log.settled_to < workspace.standing_since {
        let unsettled = Range::all().after(&sortable(log.settled_to)).to(&sortable(workspace.standing_since));
        for item in store.scan(vec![keys::past(workspace.uid.as_str())], unsettled, 10).take(usize::MAX).await? {
            replaced.push((Stored::<Standing>::of(&item)?.row, time_at_start(&item.key.sort)));
        }
        // The earlier standings have expired, so nothing is known of the time before this one.
        if replaced.is_empty() {
            replaced.push((Standing::default(), workspace.standing_since));
        }
    }
    log.bring_up_to(store.now(), &replaced, &workspace.standing());
    Ok((log, seen))
}

/// There is one to a workspace, so a new one takes the place of the last.
pub fn announcing_job(uid: &WorkspaceUid, now: Timestamp) -> Job {
    Job::new(format!("standing#{uid}"), Work::AnnounceSuspensions(uid.clone()), now)
}
