//! An erased payload is gone, and is sent no more.

use std::sync::Arc;

use watchpost_domain::limits::PAYLOAD_CACHE;
use watchpost_service::events::StoryQuery;

use super::{Check, Evidence, ensure};
use crate::api::Api;
use crate::memory::OPERATOR_KEY;
use crate::notes::{Arrival, REPLICA_LAG};
use crate::world::World;

pub(super) async fn left_no_data(world: &Arc<World>) -> Check {
    let erased = Vec::from_iter(world.notes.lock().erasures.keys().cloned());
    let mut api = Api::new(world, OPERATOR_KEY);
    for id in erased {
        let data = world.notes.lock().published[&id].data.to_string();
        let holds_it = |body: &[u8]| body.windows(data.len()).any(|bytes| bytes == data.as_bytes());
        let holder = world.table.0.lock().items.values().find(|item| holds_it(&item.body)).map(|item| item.key.clone());
        ensure!(holder.is_none(), "{holder:?} holds the erased data of {id}");
        // It may have expired since.
        if let Ok(story) = api.try_call(async |s, c| s.get_event(c, id.as_str(), &StoryQuery::default()).await).await {
            ensure!(story.event.payload_erased_at.is_some(), "{id} does not read as erased");
        }
    }
    Ok(())
}

impl Evidence<'_> {
    pub(super) fn came_before_any_erasure(&self, arrival: &Arrival) -> Check {
        let erasure = self.deliveries.get(arrival.delivery()).and_then(|it| self.notes.erasures.get(&it.event.id));
        let is_late =
            erasure.is_some_and(|call| call.to + REPLICA_LAG + PAYLOAD_CACHE + self.skew < arrival.invoked_at);
        ensure!(!is_late, "an attempt after its payload was erased in {erasure:?}");
        Ok(())
    }
}
