//! Tells the operator, and the workspace's contact, when a suspension begins and when it ends.
//!
//! A plan expires with no request to notice it, so the job then waits for the next expiry.

use serde_json::json;
use watchpost_domain::event_type::{EMAIL_REQUESTED, WORKSPACE_RESUMED, WORKSPACE_SUSPENDED};
use watchpost_domain::ids::WorkspaceUid;
use watchpost_domain::limits::LONGEST_TIMER;
use watchpost_domain::suspension::Suspension;
use watchpost_store::records::suspension::current_suspensions;
use watchpost_store::records::workspace::{Workspace, load_workspace};
use watchpost_store::{Result, Store, Tx, keys};

use crate::notices::add_operator_notice;
use crate::progress::Progress;

/// With a mail each, they fit in one transaction.
const NOTICES_PER_PAGE: usize = 40;

pub async fn run_page(store: &Store, uid: &WorkspaceUid) -> Result<Progress> {
    store.retrying(|| announce(store, uid)).await
}

async fn announce(store: &Store, uid: &WorkspaceUid) -> Result<Progress> {
    let began = store.now();
    let Some(workspace) = load_workspace(store, uid).await? else { return Ok(Progress::Done) };
    let (mut log, seen) = current_suspensions(store, &workspace).await?;
    // The plan has changed since it was read, and another run has seen that.
    if log.settled_to > workspace.standing_since.max(workspace.created_at) {
        return Ok(Progress::More);
    }
    let news: Vec<_> = std::iter::from_fn(|| log.next_announcement(store.now())).take(NOTICES_PER_PAGE).collect();
    let mut tx = store.tx();
    for suspension in &news {
        add_notices(store, &mut tx, &workspace, suspension).await?;
    }
    tx.put_at(keys::suspensions(uid), &log, seen, None);
    store.commit(tx).await?;
    Ok(match workspace.plan.expires_at {
        _ if news.len() == NOTICES_PER_PAGE => Progress::More,
        Some(expiry) if began < expiry => Progress::Until(expiry.min(began + LONGEST_TIMER)),
        _ => Progress::Done,
    })
}

async fn add_notices(store: &Store, tx: &mut Tx, workspace: &Workspace, suspension: &Suspension) -> Result<()> {
    let Suspension { from, until, reason } = suspension;
    let event_type = if until.is_some() { WORKSPACE_RESUMED } else { WORKSPACE_SUSPENDED };
    let data = json!({"workspace_id": workspace.id, "reason": reason, "from": from, "until": until});
    add_operator_notice(store, tx, event_type, &data).await?;
    let Some(to) = &workspace.contact_email else { return Ok(()) };
    add_operator_notice(store, tx, EMAIL_REQUESTED, &json!({"to": to, "template": event_type, "data": data})).await
}
