//! After a change of plan, which may have ended a suspension: has each endpoint that holds deliveries sweep them.

use watchpost_domain::endpoint::Endpoint;
use watchpost_store::records::cursors::EndpointCursor;
use watchpost_store::records::endpoint::update_endpoint;
use watchpost_store::tasks::all;
use watchpost_store::{Result, Store};

use super::endpoints::next_endpoints;
use crate::progress::Progress;

pub async fn run_page(store: &Store, cursor: &mut EndpointCursor) -> Result<Progress> {
    let (endpoints, after) = next_endpoints(store, cursor).await?;
    // One without an alarm has nothing parked.
    let holding = endpoints.iter().filter(|endpoint| endpoint.timer.is_some());
    let sweep = |endpoint: &mut Endpoint| endpoint.timer.sweep_at(store.now());
    // All of them run even if one fails, and the job then comes back for that one.
    all(holding.map(|endpoint| update_endpoint(store, &endpoint.key, sweep))).await?;
    Ok(Progress::advance(&mut cursor.after, after))
}
