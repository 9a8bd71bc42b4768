//! Finding the workspaces that a request is about.

use serde::Serialize;
use watchpost_domain::ids::{Tenant, WorkspaceUid};
use watchpost_domain::{svix, text};
use watchpost_store::ports::Index;
use watchpost_store::records::workspace::{Workspace, load_workspace, load_workspace_uid};
use watchpost_store::tasks::all;
use watchpost_store::{Range, Store, Stored, keys};

use crate::listing::{Listing, Pager, Paging};
use crate::{Error, Result};

pub async fn workspace_of(store: &Store, tenant: &Tenant) -> Result<Stored<Workspace>> {
    load_workspace(store, &tenant.workspace).await?.ok_or_else(|| Error::not_found("workspace"))
}

/// By the operator's id for it.
pub async fn workspace_uid(store: &Store, id: &str) -> Result<WorkspaceUid> {
    let missing = || Error::not_found(&format!("workspace as {}", text::quoted(id)));
    let id = text::name("id", id).or_else(|_| svix::check_name("uid", id)).map_err(|_| missing())?;
    load_workspace_uid(store, id).await?.ok_or_else(missing)
}

/// By the operator's id for it.
pub async fn workspace_named(store: &Store, id: &str) -> Result<Stored<Workspace>> {
    load_workspace(store, &workspace_uid(store, id).await?).await?.ok_or_else(|| Error::not_found("workspace"))
}

/// The id of the workspace that has this name or alias. Without one, the name stands for a deleted or a new one.
pub async fn own_id(store: &Store, name: &str) -> Result<String> {
    match workspace_named(store, name).await {
        Err(Error::Refused(_)) => Ok(name.to_owned()),
        found => Ok(found?.row.id),
    }
}

/// A page of all workspaces, each shown by `view`.
pub async fn list_workspaces<T: Serialize, F: Future<Output = Result<T>>>(
    store: &Store,
    paging: &Paging,
    view: impl Fn(Workspace) -> F,
) -> Result<Listing<T>> {
    let mut pager = Pager::new(paging)?;
    let partition = vec![keys::WORKSPACE_LIST.to_owned()];
    let mut scan = store.scan_index(Index::Listed, partition, pager.rest_of(Range::all()), pager.limit);
    let (entries, after) = scan.page(pager.limit).await?;
    let keys: Vec<_> = entries.into_iter().map(|entry| entry.item).collect();
    let items = store.items(&keys).await?;
    let views = store.readable::<Workspace>(items.iter().flatten()).map(|workspace| {
        let uid = workspace.uid.clone();
        let view = view(workspace.row);
        async move { view.await.map(|view| (uid, view)) }
    });
    for (uid, view) in all(views).await? {
        pager.offer(uid.as_str(), view);
    }
    if let Some(after) = &after {
        pager.pass(after);
    }
    Ok(pager.finish(after.is_some()))
}
