//! Finding an application's endpoint, and showing it as Svix does.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::ids::{EndpointId, EndpointKind};
use watchpost_domain::metadata::Metadata;
use watchpost_domain::profile::Profile;
use watchpost_domain::svix::{HasSvixId, Operational, SvixId, check_name};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::endpoint::endpoint_named;
use watchpost_store::records::endpoint_secrets::{open_credentials, open_import_note};
use watchpost_store::{Range, Store, keys, unless_unreadable};

use super::page::{Order, Page, PageFiller, PageQuery};
use super::{Application, unless_empty};
use crate::endpoints::attached_endpoint;
use crate::{Caller, Error, Result, Service};

/// It has the old and the new name of a field, since each library reads one of them.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EndpointOut {
    id: String,
    url: String,
    description: String,
    uid: Option<String>,
    disabled: bool,
    event_types: Option<Vec<String>>,
    filter_types: Option<Vec<String>>,
    channels: Option<Vec<String>>,
    throttle_rate: Option<u32>,
    rate_limit: Option<u32>,
    version: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub(super) metadata: Option<Metadata>,
    created_at: Timestamp,
    updated_at: Timestamp,
    /// Ours: an import's own note of what it copied. Only the operator is shown it.
    #[serde(skip_serializing_if = "Option::is_none")]
    import_note: Option<String>,
    /// Ours: why an import left it disabled.
    #[serde(skip_serializing_if = "Option::is_none")]
    paused_reason: Option<String>,
}

impl EndpointOut {
    pub(super) async fn of(store: &Store, caller: &Caller, endpoint: &Endpoint) -> Result<Self> {
        let Endpoint { routing, extras, .. } = endpoint;
        let credentials = match caller.may_see_secrets() {
            true => unless_unreadable(open_credentials(store, endpoint).await)?.flatten(),
            false => None,
        };
        let import_note = match caller.is_operator() && caller.may_see_secrets() {
            true => unless_unreadable(open_import_note(store, endpoint).await)?.flatten(),
            false => None,
        };
        let types = Vec::from_iter(routing.events.iter().map(|name| Operational::without_prefix(name).to_owned()));
        let types = Some(types).filter(|types| !types.iter().any(|name| name == "*"));
        let rate = match endpoint.profile() {
            Profile::Native => endpoint.rate_limit,
            Profile::Svix => extras.own_rate_limit.map(u32::from),
        };
        let id = endpoint.svix_id();
        let created_at = SvixId::parse(EndpointId::SVIX_PREFIX, &id).map_or(endpoint.id.created_at(), |id| id.time);
        Ok(Self {
            id,
            url: credentials.map_or_else(|| endpoint.url.clone(), |credentials| credentials.put_into(&endpoint.url)),
            description: endpoint.description.clone().unwrap_or_default(),
            uid: extras.uid.clone(),
            disabled: !routing.is_active(),
            event_types: types.clone(),
            filter_types: types,
            channels: unless_empty(&routing.extras.channels),
            throttle_rate: rate,
            rate_limit: rate,
            version: extras.version.unwrap_or(1),
            metadata: Some(extras.metadata.clone()),
            created_at,
            updated_at: extras.updated_at.unwrap_or(created_at),
            import_note,
            paused_reason: extras.paused_reason.clone(),
        })
    }
}

impl Application {
    /// By its id, its uid or the id that it was imported with.
    pub(super) async fn endpoint(&self, store: &Store, name: &str) -> Result<Endpoint> {
        let tenant = self.caller.customer(Scope::WebhooksRead)?;
        let missing = || Error::not_found("endpoint");
        let id = match endpoint_named(store, tenant, check_name("id", name).map_err(|_| missing())?).await? {
            Some(id) => id,
            None => EndpointId::from_svix_id(name).ok_or_else(missing)?,
        };
        Some(attached_endpoint(store, tenant, &id).await?.row).filter(|it| self.shows(it)).ok_or_else(missing)
    }

    /// The operator's native endpoints, such as its e-mail bridge, are no operational ones.
    fn shows(&self, endpoint: &Endpoint) -> bool {
        !self.is_operational() || endpoint.profile() == Profile::Svix
    }

    /// Where a list of endpoints goes on. A caller may give an imported id, which says nothing of where its row lies.
    pub(super) async fn start_of<T: Serialize>(
        &self,
        store: &Store,
        page: &PageFiller<T>,
    ) -> Result<Option<EndpointId>> {
        let (Some(id), Some(text)) = (page.start_as::<EndpointId>()?, &page.start) else { return Ok(None) };
        Ok(endpoint_named(store, &self.tenant, text).await?.or(Some(id)))
    }
}

impl Service {
    pub async fn get_svix_endpoint(&self, app: &Application, name: &str) -> Result<EndpointOut> {
        EndpointOut::of(&self.store, &app.caller, &app.endpoint(&self.store, name).await?).await
    }

    pub async fn list_svix_endpoints(&self, app: &Application, query: &PageQuery) -> Result<Page<EndpointOut>> {
        let store = &self.store;
        let tenant = app.caller.customer(Scope::WebhooksRead)?;
        let mut page = PageFiller::ordered(query, Order::Descending)?;
        let start = app.start_of(store, &page).await?;
        // The deleted ones sort before every id.
        let live = Range::all().from(&EndpointId::first_at(Timestamp::EPOCH));
        let range = page.rest_of(live, start.as_ref().map(EndpointId::as_str));
        let mut scan = store.scan(vec![keys::endpoints(tenant, EndpointKind::Subscription)], range, page.limit);
        while let Some((_, endpoint)) = scan.next_row::<Endpoint>().await? {
            if app.shows(&endpoint)
                && !page.offer(endpoint.id.svix_id(), EndpointOut::of(store, &app.caller, &endpoint).await?)
            {
                return Ok(page.finish(false));
            }
        }
        Ok(page.finish(true))
    }
}
