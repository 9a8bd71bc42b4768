//! Whole lists, for the pages that need more than one page of something.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::Audience;
use watchpost_service::Result;
use watchpost_service::endpoints::EndpointView;
use watchpost_service::events::EventTypeView;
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
    if !visit.can(Scope::WatchesRead) {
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

/// The types that something publishes, the operator's own first.
pub async fn event_types(visit: &Visit, audience: Audience) -> Result<Vec<EventTypeView>> {
    let mut types =
        gather(|paging| async move { visit.service.list_event_types(&visit.caller, &paging).await }).await?.result;
    types.retain(|event_type| event_type.audience == audience && event_type.has_producer);
    types.sort_by_key(|event_type| event_type.built_in);
    Ok(types)
}

pub fn as_choice(event_type: &EventTypeView) -> (&str, Markup, &str) {
    (&event_type.name, html! { code { (event_type.name) } }, event_type.description.as_deref().unwrap_or_default())
}
