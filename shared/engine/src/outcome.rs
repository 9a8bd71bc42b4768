//! Committing what became of a delivery, together with what that does to its endpoint and the notices that follow.

use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::{Endpoint, Report};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::cancellation::CancellationLookups;
use watchpost_store::records::delivery::{commit_delivery, save_delivery};
use watchpost_store::records::endpoint::{load_endpoint, save_endpoint};
use watchpost_store::records::missed_since::backdate_trouble;
use watchpost_store::records::operational::report_change;
use watchpost_store::tasks::rare;
use watchpost_store::{Result, Store, Stored, Tx};

use crate::notices::{add_failure_notice, add_notices};
use crate::operational::report_delivery;

/// Applies a dead worker or a cancellation to a delivery, and then `also`, which may end its round.
pub async fn catch_up(
    store: &Store,
    before: Stored<Delivery>,
    cancellation: Option<ErrorCode>,
    also: impl FnOnce(&mut Delivery),
) -> Result<Stored<Delivery>> {
    let settings = store.settings().await?;
    let policy = settings.policy_of(&before);
    let mut after = before.row.clone();
    after.catch_up(cancellation, policy, store.now());
    also(&mut after);
    if after == before.row {
        Ok(before)
    } else if after.ran_out(policy) {
        rare(commit_outcome(store, store.tx(), &before, after, None, store.now())).await
    } else {
        save_delivery(store, &before, after).await
    }
}

/// Commits `tx` with a delivery's new state, and its effect on the endpoint as that is now. `report` is the attempt that
/// led to it, if one did.
pub async fn commit_outcome(
    store: &Store,
    mut tx: Tx,
    before: &Stored<Delivery>,
    mut after: Delivery,
    report: Option<&Report>,
    happened_at: Timestamp,
) -> Result<Stored<Delivery>> {
    let endpoint = load_endpoint(store, &after.tenant, &after.endpoint).await?;
    let cancellation = CancellationLookups::new(store).cancellation(&after, endpoint.as_deref()).await?;
    after.cancel_for(cancellation, happened_at);
    add_failure_notice(store, &mut tx, before, &after).await?;
    if let Some(endpoint) = &endpoint {
        add_effect_on_endpoint(store, &mut tx, endpoint, &after, report, happened_at).await?;
        report_delivery(store, &mut tx, endpoint, before, &after).await?;
    }
    commit_delivery(store, tx, Some(before), after).await
}

/// It may begin or end a cooldown, disable the endpoint, and open or resolve an incident.
async fn add_effect_on_endpoint(
    store: &Store,
    tx: &mut Tx,
    before: &Stored<Endpoint>,
    delivery: &Delivery,
    report: Option<&Report>,
    happened_at: Timestamp,
) -> Result<()> {
    let settings = store.settings().await?;
    let policy = settings.policy_of(delivery);
    let mut after = before.row.clone();
    let mut notices = Vec::new();
    // What happens to a delivery for an earlier URL says nothing about this one.
    if before.cancels(delivery).is_none() {
        if let Some(report) = report {
            notices.extend(after.record_outcome(report, policy, happened_at, store.random().number()));
        }
        if delivery.ran_out(policy) {
            notices.extend(after.record_exhaustion(delivery.last_error, policy, happened_at, store.random().number()));
        }
    }
    backdate_trouble(store, before, &mut after).await?;
    if delivery.status() != Status::Delivered {
        after.note_undelivered(delivery.event.id.created_at());
    }
    if after != before.row {
        after.date_routing_from(before, store.now());
        save_endpoint(tx, before, &after);
        add_notices(store, tx, &after, &notices, delivery.event.notice_depth).await?;
        report_change(store, tx, Some(before), &after).await?;
    }
    Ok(())
}
