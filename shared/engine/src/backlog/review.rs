//! Bringing the deliveries behind backlog markers up to date.

use watchpost_domain::delivery::Delivery;
use watchpost_store::ports::Item;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::markers::BacklogMarker;
use watchpost_store::records::missed_since::note_undelivered;
use watchpost_store::tasks::all;
use watchpost_store::{Result, Seen, Store, Stored, unless_unreadable};

use crate::destination::Destination;
use crate::outcome::catch_up;

#[derive(Clone, Copy, PartialEq)]
pub enum Reviewed {
    All,
    /// It had to pass over a delivery that cannot be read.
    AllButUnreadable,
}

pub async fn review_page(store: &Store, markers: &[Item], to: Option<&Destination>) -> Result<Reviewed> {
    let cancellations = CancellationLookups::new(store);
    let reviews =
        markers.iter().map(|marker| async { unless_unreadable(review(store, marker, to, &cancellations).await) });
    let reviewed = all(reviews).await?;
    Ok(if reviewed.iter().all(Option::is_some) { Reviewed::All } else { Reviewed::AllButUnreadable })
}

/// Ends a marker's delivery if it is cancelled. Given its endpoint, it also ends it if its time is up, and releases it
/// if the gate is open. Returns the delivery as it then is, unless it is gone.
pub async fn review(
    store: &Store,
    marker: &Item,
    to: Option<&Destination>,
    cancellations: &CancellationLookups<'_>,
) -> Result<Option<Stored<Delivery>>> {
    let key = Stored::<BacklogMarker>::of(marker)?.delivery_key();
    let once = || async {
        let Some(delivery) = store.load::<Delivery>(&key).await? else {
            store.delete(marker.key.clone(), Seen::ANYTHING).await?;
            return Ok(None);
        };
        let cancellation = cancellations.look_up_cancellation(&delivery).await?;
        let Some(to) = to else { return catch_up(store, delivery, cancellation, |_| ()).await.map(Some) };
        if cancellation.is_some() {
            note_undelivered(store, &to.endpoint, &delivery).await?;
        }
        let review = |delivery: &mut Delivery| delivery.review(&to.endpoint, to.suspended, store.now());
        catch_up(store, delivery, cancellation, review).await.map(Some)
    };
    store.retrying(once).await
}
