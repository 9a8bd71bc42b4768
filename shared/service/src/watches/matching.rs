//! A feed event's fan-out: into the history, and to the watches that it concerns. Its cost follows what it finds.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{Mode, Tenant, WatchId};
use watchpost_domain::matching::terms::{self, Place};
use watchpost_domain::matching::{Selector, Shape, Subject};
use watchpost_domain::stored::Blob;

use super::Watch;
use super::parts::Shelved;
use crate::engine::fan_out::Waking;
use crate::engine::{EventMatcher, Router, Target};
use crate::events::{Event, Route};
use crate::jobs::PAGE;
use crate::store::{Mark, Range, Seen, Stored, all, keys, unless_unreadable};
use crate::{Error, Result, Service};

const LOOKUPS_PER_PAGE: usize = 128;
/// Small, since the dispatcher does the first page while other events wait.
const WATCHES_PER_PAGE: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FeedCursor {
    terms_filed: usize,
    lookups_done: usize,
    /// Within the next lookup.
    after: String,
}

impl Service {
    pub(crate) async fn read_subject(&self, subject: &Blob) -> Result<(String, Subject)> {
        let json = self.store.fetch_text(subject).await?;
        let subject =
            Subject::parse_stored(&json).map_err(|_| Error::Unreadable("a stored subject is damaged".into()))?;
        Ok((json, subject))
    }

    /// Returns whether there is more.
    pub(crate) async fn feed_page(&self, router: &Router<'_>, event: &Event, cursor: &mut FeedCursor) -> Result<bool> {
        let Route::Feed { mode, subject, notify } = &event.route else { return Ok(false) };
        let ((_, subject), until) = (self.read_subject(subject).await?, event.kept_until(&*self.settings().await?));
        let terms = terms::event_terms(&event.event_type, &subject);
        let filings = terms.iter().skip(cursor.terms_filed).take(PAGE).map(|term| {
            let mut tx = self.store.tx();
            tx.put_at(keys::history(*mode, term).key(event.id.as_str()), &Mark, Seen::ANYTHING, until);
            self.store.commit(tx)
        });
        let filings = all(filings);

        let lookups = if *notify { terms::item_lookups(&subject) } else { Vec::new() };
        let deliveries = async {
            let (candidates, matcher) =
                (self.next_candidates_of(*mode, &subject, &lookups, cursor).await?, EventMatcher::new(self, event));
            let targets = all(candidates.iter().map(|(tenant, watch)| async {
                let target = self.watch_target(router, (&matcher, event, &subject), tenant, watch).await;
                match unless_unreadable(target)? {
                    Some(target) => Ok(target),
                    None => self.put_off(&event.id, tenant, &watch.webhook()).await.map(|()| None),
                }
            }))
            .await?;
            self.serve(event, &targets.into_iter().flatten().collect::<Vec<_>>(), Waking::OwnTimer).await
        };
        let (filed, delivered) = futures::join!(filings, deliveries);
        delivered?;
        cursor.terms_filed += filed?.len();
        Ok(cursor.terms_filed < terms.len() || cursor.lookups_done < lookups.len())
    }

    /// The watches that the next lookups point to.
    async fn next_candidates_of(
        &self,
        mode: Mode,
        subject: &Subject,
        lookups: &[Place],
        cursor: &mut FeedCursor,
    ) -> Result<BTreeSet<(Tenant, WatchId)>> {
        // A lookup that has already filled a page is likely to fill the next alone.
        let (after, count) = (cursor.after.clone(), if cursor.after.is_empty() { LOOKUPS_PER_PAGE } else { 1 });
        let look_up = |place: &Place| {
            let (shelf, range) = (vec![keys::shelf(mode, place)], Range::prefix(&place.slot).after(&after));
            async move { self.store.scan(shelf, range, WATCHES_PER_PAGE).rows::<Shelved>(WATCHES_PER_PAGE).await }
        };
        let mut candidates = BTreeSet::new();
        for (entries, after) in all(lookups.iter().skip(cursor.lookups_done).take(count).map(look_up)).await? {
            let near = entries
                .into_iter()
                .filter(|entry| entry.bounds.is_none_or(|bounds| Selector::Area(bounds).matches(subject)));
            candidates.extend(near.map(|entry| (entry.row.tenant, entry.row.watch)));
            cursor.lookups_done += usize::from(after.is_none());
            cursor.after = after.unwrap_or_default();
            if !cursor.after.is_empty() || candidates.len() >= WATCHES_PER_PAGE {
                break;
            }
        }
        Ok(candidates)
    }

    pub(crate) async fn single_watch_target(
        &self,
        router: &Router<'_>,
        event: &Event,
        tenant: &Tenant,
        id: &WatchId,
    ) -> Result<Option<Target>> {
        let Route::Feed { subject, .. } = &event.route else { return Ok(None) };
        let (_, subject) = self.read_subject(subject).await?;
        self.watch_target(router, (&EventMatcher::new(self, event), event, &subject), tenant, id).await
    }

    /// Tests all the items that the watch had then, so it gets one delivery that names each that matched.
    async fn watch_target(
        &self,
        router: &Router<'_>,
        (matcher, event, subject): (&EventMatcher<'_>, &Event, &Subject),
        tenant: &Tenant,
        id: &WatchId,
    ) -> Result<Option<Target>> {
        let rows = self.store.items(&[keys::endpoint(tenant, &id.webhook()), keys::watch(tenant, id)]).await?;
        let Some(endpoint) = rows[0].as_ref().map(Stored::<Endpoint>::of).transpose()? else { return Ok(None) };
        let Some(target) = router.target(matcher, &endpoint).await? else { return Ok(None) };
        let items = match self.store.open::<Watch>(rows[1].as_ref())? {
            Some(watch) if watch.items_since <= event.accepted_at() => Some(watch.row.items),
            _ => self.store.recall(id.as_str(), event.accepted_at()).await?,
        };
        let Some(items) = items else { return Ok(None) };
        let mut matched = Vec::new();
        for item in self.read_items(&items).await? {
            if !item.takes(&event.event_type) || !item.selector.matches(subject) {
                continue;
            }
            if let Selector::Area(_) = item.selector {
                let shape = Shape::parse_stored(&self.polygon_of(id, &item.id).await?);
                if !subject
                    .touches(&shape.map_err(|_| Error::Unreadable(format!("the polygon of {} is damaged", item.id)))?)
                {
                    continue;
                }
            }
            matched.push(item.brief_view());
        }
        let json = serde_json::to_vec(&matched).map_err(|error| Error::Unreadable(error.to_string()))?;
        Ok((!matched.is_empty()).then(|| Target { matched: Some(json.into()), ..target }))
    }
}
