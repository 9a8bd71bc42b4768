//! Ends the unsent deliveries of an event whose payload has been erased. No sender would send them any more, but one
//! that is parked would go on reading as pending. Also drops the data of an event that was never accepted.

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::Delivery;
use watchpost_domain::ids::EventId;
use watchpost_domain::limits::REPAIR_GRACE;
use watchpost_store::ports::Key;
use watchpost_store::records::cursors::PayloadErasure;
use watchpost_store::records::erasure::note_erasure;
use watchpost_store::records::event::load_event;
use watchpost_store::records::event_deliveries::{DeliveryCursor, EventDeliveries};
use watchpost_store::records::reply::erase_replies;
use watchpost_store::tasks::all;
use watchpost_store::{PAGE, Result, Row, Store, keys};

use crate::outcome::catch_up;
use crate::progress::Progress;

pub async fn run_page(store: &Store, erasure: &mut PayloadErasure) -> Result<Progress> {
    let Some(event) = load_event(store, &erasure.event).await? else { return Ok(Progress::Done) };
    let deliveries = EventDeliveries::all(store, &event);
    let mut examined = 0;
    while let Some(found) = deliveries.next(&mut erasure.deliveries).await? {
        let unsent = found.iter().filter(|delivery| delivery.ended_at().is_none());
        all(unsent.map(|delivery| store.retrying(|| cancel(store, delivery.key())))).await?;
        examined += found.len() + 1;
        if examined >= PAGE {
            return Ok(Progress::More);
        }
    }
    erase_replies(store, &event.id).await?;
    if erasure.is_second_pass {
        let mut tx = store.tx();
        note_erasure(&mut tx, erasure.settles_at - REPAIR_GRACE);
        store.commit(tx).await?;
        return Ok(Progress::Done);
    }
    erasure.is_second_pass = true;
    erasure.deliveries = DeliveryCursor::default();
    Ok(Progress::Until(erasure.settles_at))
}

pub async fn drop_staged(store: &Store, event: &EventId, is_claimed: &mut bool) -> Result<Progress> {
    if !std::mem::replace(is_claimed, true) {
        return Ok(Progress::More);
    }
    let were_gone = store.wipe(vec![keys::chunks(event.as_str())], &mut String::new(), PAGE).await?;
    Ok(if were_gone { Progress::Done } else { Progress::More })
}

async fn cancel(store: &Store, key: Key) -> Result<()> {
    let Some(delivery) = store.load::<Delivery>(&key).await? else { return Ok(()) };
    catch_up(store, delivery, Some(ErrorCode::PayloadErased), |_| ()).await.map(drop)
}
