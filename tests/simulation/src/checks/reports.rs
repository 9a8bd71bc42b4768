//! Each key lists its own deliveries and no others, and the metrics equal the list.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use watchpost_domain::delivery::Delivery;
use watchpost_domain::profile::Profile;
use watchpost_domain::time::{DAY, SECOND};
use watchpost_service::deliveries::DeliveryFilter;
use watchpost_service::metrics::MetricsFilter;

use super::{Check, ensure};
use crate::api::Api;
use crate::operator::Tenant;
use crate::world::World;

fn count<T: Ord>(values: impl Iterator<Item = T>) -> BTreeMap<T, u64> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}

pub(super) async fn lists_and_metrics_agree(
    world: &Arc<World>,
    (position, tenant): (usize, &Tenant),
    stored: &[Delivery],
) -> Check {
    let endpoints = world.notes.lock().endpoints.clone();
    let own: Vec<_> = endpoints.into_iter().filter(|(_, (tenant, _))| *tenant == position).map(|(id, _)| id).collect();
    let mut api = Api::new(world, &tenant.key);
    for endpoints in own.chunks(1).chain([&own[..]]) {
        let subscription_id = if let [id] = endpoints { Some(id.to_string()) } else { None };
        let filter = MetricsFilter { subscription_id: subscription_id.clone() };
        let mut listed = api.deliveries(DeliveryFilter { subscription_id, ..DeliveryFilter::default() }).await;
        let expected = stored.iter().filter(|delivery| endpoints.contains(&delivery.endpoint));
        let week_ago = world.now() - 7 * DAY;
        let has_its_payload = |delivery: &Delivery| world.now() < delivery.event.id.created_at() + 24 * DAY;
        let expected = expected.filter(|delivery| {
            delivery.ended_at().is_none_or(|at| week_ago < at)
                || delivery.extras.profile == Profile::Svix && has_its_payload(delivery)
        });
        let expected: BTreeSet<_> = expected.map(|delivery| &delivery.id).collect();
        ensure!(listed.iter().map(|delivery| &delivery.id).rev().eq(expected), "the list for {filter:?} is wrong");

        let metrics = api.call(async |service, caller| service.delivery_metrics(caller, &filter).await).await;
        listed.retain(|delivery| week_ago.floor(20 * SECOND) < delivery.created_at.floor(20 * SECOND));
        let by_status = count(listed.iter().map(|delivery| delivery.status));
        let by_error_code = count(listed.iter().filter_map(|delivery| delivery.last_error_code));
        let agree = (&metrics.by_status, &metrics.by_error_code) == (&by_status, &by_error_code);
        ensure!(agree, "the list has {by_status:?} and {by_error_code:?}, against {metrics:?}");
    }
    Ok(())
}
