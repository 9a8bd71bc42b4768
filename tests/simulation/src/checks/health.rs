//! The list of incidents across workspaces holds what the endpoints themselves say.

use std::collections::BTreeSet;
use std::sync::Arc;

use watchpost_domain::endpoint::Endpoint;
use watchpost_service::listing::Paging;
use watchpost_store::keys::{self, Kind};

use super::{Check, ensure};
use crate::api::Api;
use crate::memory::OPERATOR_KEY;
use crate::world::{World, row};

fn unresolved_incidents(world: &World) -> BTreeSet<String> {
    let table = world.table.0.lock();
    let endpoints = table.items.values().filter(|item| keys::kind_of(&item.key) == Some(Kind::Endpoint));
    let has_workspace = |it: &Endpoint| table.items.contains_key(&keys::workspace(&it.tenant.workspace));
    let attached = endpoints.map(row::<Endpoint>).filter(|it| it.routing.attached && has_workspace(it));
    attached.filter_map(|endpoint| Some(endpoint.unresolved_incident()?.id.to_string())).collect()
}

pub(super) async fn incidents_are_listed(world: &Arc<World>) -> Check {
    let paging = Paging { limit: Some(100), offset: None };
    let mut api = Api::new(world, OPERATOR_KEY);
    let page = api.call(async |service, caller| service.list_open_incidents(caller, &paging).await).await;
    let listed = BTreeSet::from_iter(page.result.iter().map(|incident| incident.id.to_string()));
    let unresolved = unresolved_incidents(world);
    ensure!(listed == unresolved, "the incidents {unresolved:?} are unresolved, and {listed:?} are listed");
    Ok(())
}
