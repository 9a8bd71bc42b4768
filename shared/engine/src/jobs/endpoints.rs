//! For the jobs that walk every endpoint of a workspace, or every workspace.

use watchpost_domain::ids::{EndpointKind, Mode, Tenant, WorkspaceUid};
use watchpost_store::ports::{Index, Item};
use watchpost_store::records::cursors::EndpointCursor;
use watchpost_store::{PAGE, Range, Result, Scan, Store, keys};

/// The next page of them, and the key to go on after.
pub async fn next_endpoints(store: &Store, cursor: &EndpointCursor) -> Result<(Vec<Item>, Option<String>)> {
    scan_endpoints(store, cursor, PAGE).page(PAGE).await
}

pub fn scan_endpoints<'a>(store: &'a Store, cursor: &EndpointCursor, expected: usize) -> Scan<'a, Item> {
    let tenants = Mode::ALL.map(|mode| Tenant { workspace: cursor.workspace.clone(), mode });
    let kinds = [EndpointKind::Subscription, EndpointKind::Watch];
    let partitions = tenants.iter().flat_map(|tenant| kinds.map(|kind| keys::endpoints(tenant, kind))).collect();
    store.scan(partitions, Range::all().after(&cursor.after), expected)
}

pub async fn next_workspace(store: &Store, after: &WorkspaceUid) -> Result<Option<WorkspaceUid>> {
    let later = Range::all().after(after.as_str());
    let next = store.scan_index(Index::Listed, vec![keys::WORKSPACE_LIST.to_owned()], later, 1).next().await?;
    Ok(next.and_then(|entry| WorkspaceUid::parse(&entry.sort)))
}
