//! Whole lists, for the pages that need more than one page of something.

use watchpost_domain::access::Scope;
use watchpost_service::Result;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::listing::{Listing, Paging};
use watchpost_service::watches::WatchView;

use crate::visit::Visit;

/// Bounds the work of one request, at up to 100 rows a page.
const MAX_PAGES: usize = 10;

/// `next_offset` is set if the list was cut short.
async fn gather<T, F: Future<Output = Result<Listing<T>>>>(page: impl Fn(Paging) -> F) -> Result<Listing<T>> {
    let mut all = Listing { result: Vec::new(), next_offset: None };
    for _ in 0..MAX_PAGES {
        let Listing { result, next_offset } = page(Paging { limit: Some(100), offset: all.next_offset }).await?;
        all.result.extend(result);
        all.next_offset = next_offset;
        if all.next_offset.is_none() {
            break;
        }
    }
    Ok(all)
}

pub async fn subscriptions(visit: &Visit) -> Result<Listing<EndpointView>> {
    if !visit.can(Scope::WebhooksRead) {
        return Ok(Listing { result: Vec::new(), next_offset: None });
    }
    gather(|paging| async move { visit.service.list_subscriptions(&visit.caller, &paging).await }).await
}

/// What `keep` takes from each watch. Whole watches, of up to 1,000 items each, would be too much to hold.
pub async fn watches<T>(visit: &Visit, keep: impl Fn(WatchView) -> T) -> Result<Listing<T>> {
    if !visit.offering.feed || !visit.can(Scope::WatchesRead) {
        return Ok(Listing { result: Vec::new(), next_offset: None });
    }
    let keep = &keep;
    gather(|paging| async move {
        let Listing { result, next_offset } =
            visit.service.list_watches_without_polygons(&visit.caller, &paging).await?;
        Ok(Listing { result: result.into_iter().map(keep).collect(), next_offset })
    })
    .await
}
