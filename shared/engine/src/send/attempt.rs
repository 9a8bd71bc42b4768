//! One attempt, in its stages.

use watchpost_domain::attempt::{ErrorCode, Reply};
use watchpost_domain::delivery::{Delivery, Status, Timing};
use watchpost_domain::endpoint::Probe;
use watchpost_domain::limits::LEASE;
use watchpost_store::ports::Response;
use watchpost_store::records::delivery::commit_delivery;
use watchpost_store::records::endpoint::save_endpoint;
use watchpost_store::records::event::Event;
use watchpost_store::tasks::rare;
use watchpost_store::{Result, Store, Stored};

use super::batch::Batch;
use super::record::{Sent, Started, record_attempt};
use super::request::{Request, build_request};
use crate::Engine;
use crate::destination::Destination;
use crate::notices::add_failure_notice;
use crate::queues::Next;

pub async fn attempt(
    batch: &Batch<'_>,
    delivery: Stored<Delivery>,
    event: &Event,
    to: &Destination,
    is_only_wake_up: bool,
) -> Result<Next> {
    let store = batch.store();
    let request = build_request(store, &delivery, event, to).await?;
    if batch.is_too_late_to_start() {
        return Ok(Next::Again(store.now()));
    }
    // The queue keeps the only wake-up from every other sender, and marks it if it has to bring it back.
    let needs_claim = !is_only_wake_up || !to.endpoint.is_untroubled() || delivery.jumps_cooldown();
    let started =
        if needs_claim { rare(claim(store, &delivery, to)).await? } else { Started::new(delivery, None, &to.endpoint) };
    let sent = send_request(batch.engine, request, to).await;
    record_attempt(batch.engine, &started, event, &sent, to).await
}

pub async fn fail_without_payload(store: &Store, delivery: &Stored<Delivery>) -> Result<Next> {
    let mut failed = delivery.row.clone();
    failed.end(Status::Failed, Some(ErrorCode::PayloadExpired), store.now());
    let mut tx = store.tx();
    add_failure_notice(store, &mut tx, delivery, &failed).await?;
    commit_delivery(store, tx, Some(delivery), failed).await?;
    Ok(Next::Done)
}

/// Takes the lease. Of two senders that try at once, one loses the race and sends nothing.
pub async fn claim(store: &Store, delivery: &Stored<Delivery>, to: &Destination) -> Result<Started> {
    let now = store.now();
    let owner = store.random().number();
    let mut claimed = delivery.row.clone();
    claimed.claim(owner, to.endpoint.resume_count, now);
    let mut tx = store.tx();
    // A probe renews its place on the endpoint's row, so that no second one is chosen while it is out.
    if to.endpoint.is_probed_by(delivery, now) {
        let mut probed = to.endpoint.row.clone();
        probed.health.probe = Some(Probe { delivery: delivery.id.clone(), until: now + LEASE });
        save_endpoint(&mut tx, &to.endpoint, &probed);
    }
    let claimed = commit_delivery(store, tx, Some(delivery), claimed).await?;
    Ok(Started::new(claimed, Some(owner), &to.endpoint))
}

pub async fn send_request(engine: &Engine, request: Request, to: &Destination) -> Sent {
    let store = &engine.store;
    let started_at = store.now();
    let Response { reply, detail, body } = match request {
        Request::Signed(post) => engine.network.post(post).await,
        Request::Unsignable { delivery, why } => {
            tracing::error!(%delivery, why, "cannot open the endpoint's secret");
            Reply::Failed(ErrorCode::EncryptionError).into()
        }
    };
    let timing = Timing { started_at, now: store.now(), wall: store.clock().wall(), jitter: store.random().fraction() };
    to.speed.note(timing.now.since(started_at));
    Sent { reply, detail, body, timing }
}
