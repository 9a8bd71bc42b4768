//! The log lists each event that was published for a workspace, whether or not it reached anyone, and finds it by tag.

use std::collections::BTreeSet;
use std::sync::Arc;

use watchpost_domain::ids::{EventId, Mode};
use watchpost_domain::time::DAY;
use watchpost_service::events::EventFilter;
use watchpost_service::listing::Paging;

use super::{Check, ensure};
use crate::api::Api;
use crate::memory::OPERATOR_KEY;
use crate::operator::{TAGS, Tenant};
use crate::world::World;

pub(super) async fn lists_what_was_published(world: &Arc<World>, (position, tenant): (usize, &Tenant)) -> Check {
    let since = world.now() - 6 * DAY;
    for tag in TAGS.map(Some).into_iter().chain([None]) {
        let filter = EventFilter {
            workspace_id: Some(tenant.workspace.into()),
            mode: Some(if tenant.is_live { Mode::Live } else { Mode::Test }),
            event_type: Some("order.*".into()),
            tag: tag.map(str::to_owned),
            since: Some(since),
            ..EventFilter::default()
        };
        let listed = list(world, &filter).await;
        let notes = world.notes.lock();
        let own = notes.published.iter().filter(|(_, event)| event.tenant == Some(position));
        let expected = own.filter(|(id, event)| since <= id.created_at() && (tag.is_none() || tag == event.tag));
        let expected = BTreeSet::from_iter(expected.map(|(id, _)| id));
        ensure!(expected.iter().copied().rev().eq(&listed), "{filter:?} lists {listed:?} for {expected:?}");
    }
    Ok(())
}

async fn list(world: &Arc<World>, filter: &EventFilter) -> Vec<EventId> {
    let mut api = Api::new(world, OPERATOR_KEY);
    let mut paging = Paging { limit: Some(7), offset: None };
    let mut ids = Vec::new();
    loop {
        let page = api.call(async |service, caller| service.list_events(caller, filter, &paging).await).await;
        ids.extend(page.result.into_iter().map(|event| event.id));
        paging.offset = page.next_offset;
        if paging.offset.is_none() {
            return ids;
        }
    }
}
