//! The operator's one search, for whatever a support request happens to name.

use futures::try_join;
use watchpost_domain::access::Scope;
use watchpost_domain::guard::host_of;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, Mode, Tenant, WatchId, WorkspaceUid};
use watchpost_domain::svix::HasSvixId;
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::endpoint::load_endpoint;
use watchpost_store::records::event::{Event, stream_source};
use watchpost_store::records::event_log::{EventLog, Walk, tagged_anywhere};
use watchpost_store::records::search::{filed_endpoints, find_delivery, workspaces_named};
use watchpost_store::records::workspace::{WorkspaceLookups, load_workspace_uid};
use watchpost_store::tasks::all;
use watchpost_store::{Store, keys};

use crate::endpoints::EndpointView;
use crate::events::EventView;
use crate::workspaces::WorkspaceView;
use crate::{Caller, Error, Result, Service};

/// Of each kind.
pub const MAX_FOUND: usize = 20;
const MAX_CHARACTERS: usize = 2048;

#[derive(Default)]
pub struct Found {
    pub workspaces: Vec<WorkspaceView>,
    pub endpoints: Vec<FoundEndpoint>,
    /// Newest first.
    pub events: Vec<EventView>,
    pub delivery: Option<FoundDelivery>,
}

pub struct FoundEndpoint {
    pub workspace_id: String,
    pub id: EndpointId,
    /// `None` if it has been deleted, or is a watch without a webhook.
    pub view: Option<EndpointView>,
}

pub struct FoundDelivery {
    pub workspace_id: String,
    pub id: DeliveryId,
    pub event_id: EventId,
}

impl Service {
    /// Takes any id, words of a workspace's name, a receiver's URL or host, or a tag. A workspace's id may stand before
    /// the tag.
    pub async fn search(&self, caller: &Caller, text: &str) -> Result<Found> {
        caller.operator(Scope::Read)?;
        if text.chars().count() > MAX_CHARACTERS {
            return Err(Error::invalid("search for something shorter"));
        }
        let search = Search { store: &self.store, workspaces: WorkspaceLookups::new(&self.store) };
        let text = text.trim();
        let id = native_id(text::unquoted(text)).unwrap_or_else(|| text::pasted_id(text));
        let (workspaces, endpoints, events, delivery) = try_join!(
            search.workspaces(text),
            search.endpoints(text, &id),
            search.events(text, &id),
            search.delivery(&id),
        )?;
        Ok(Found { workspaces, endpoints, events, delivery })
    }
}

/// For the id that Svix's API or a `svix-id` header gives a message or an endpoint.
fn native_id(text: &str) -> Option<String> {
    let event = EventId::from_svix_id(text).map(|id| id.to_string());
    event.or_else(|| EndpointId::from_svix_id(text).map(|id| id.to_string()))
}

struct Search<'a> {
    store: &'a Store,
    workspaces: WorkspaceLookups<'a>,
}

impl Search<'_> {
    async fn with_id(&self, id: &str) -> Result<Option<WorkspaceUid>> {
        match text::name("id", id) {
            Ok(id) if !id.is_empty() => Ok(load_workspace_uid(self.store, id).await?),
            _ => Ok(None),
        }
    }

    async fn workspaces(&self, text: &str) -> Result<Vec<WorkspaceView>> {
        let exact = self.with_id(text).await?;
        let named = workspaces_named(self.store, text).await?.into_iter().filter(|uid| Some(uid) != exact.as_ref());
        let uids: Vec<_> = exact.clone().into_iter().chain(named).take(MAX_FOUND).collect();
        let workspaces = all(uids.iter().map(|uid| self.workspaces.get(uid))).await?;
        Ok(workspaces.iter().flatten().map(|workspace| (**workspace).clone().into()).collect())
    }

    async fn endpoints(&self, text: &str, id: &str) -> Result<Vec<FoundEndpoint>> {
        let filed_under = async |partition| filed_endpoints(self.store, partition, MAX_FOUND).await;
        // An id that came with an import is filed as a URL is.
        let typed = text::unquoted(text);
        let imported =
            if typed.starts_with(EndpointId::SVIX_PREFIX) { filed_under(keys::host(typed)).await? } else { Vec::new() };
        let id = imported
            .into_iter()
            .map(|(_, id)| id)
            .next()
            .or_else(|| EndpointId::parse(id))
            .or_else(|| WatchId::parse(id).map(|watch| watch.webhook()));
        let mut filed = match (&id, host_in(text)) {
            (Some(id), _) => filed_under(keys::lane(&id.lane())).await?,
            (None, Some(host)) => match filed_under(keys::host(text)).await? {
                at_the_url if !at_the_url.is_empty() || text == host => at_the_url,
                _ => filed_under(keys::host(&host)).await?,
            },
            (None, None) => Vec::new(),
        };
        filed.retain(|(_, other)| id.as_ref().is_none_or(|id| id == other));
        Ok(all(filed.into_iter().map(|(tenant, id)| self.endpoint(tenant, id))).await?.into_iter().flatten().collect())
    }

    async fn endpoint(&self, tenant: Tenant, id: EndpointId) -> Result<Option<FoundEndpoint>> {
        let Some(workspace) = self.workspaces.get(&tenant.workspace).await? else { return Ok(None) };
        let endpoint = load_endpoint(self.store, &tenant, &id).await?.filter(|endpoint| endpoint.routing.attached);
        let view = endpoint.map(|endpoint| EndpointView::of(&endpoint, &workspace, self.store.now()));
        Ok(Some(FoundEndpoint { workspace_id: workspace.id.clone(), id, view }))
    }

    async fn delivery(&self, id: &str) -> Result<Option<FoundDelivery>> {
        let Some(id) = DeliveryId::parse(id) else { return Ok(None) };
        let Some(delivery) = find_delivery(self.store, &id).await? else { return Ok(None) };
        let Some(workspace) = self.workspaces.get(&delivery.tenant.workspace).await? else { return Ok(None) };
        Ok(Some(FoundDelivery { workspace_id: workspace.id.clone(), id, event_id: delivery.event.id }))
    }

    async fn events(&self, text: &str, id: &str) -> Result<Vec<EventView>> {
        let (anywhere, in_workspace) = try_join!(self.tagged_anywhere(text), self.tagged_in_workspace(text))?;
        let mut ids: Vec<_> = EventId::parse(id).into_iter().chain(anywhere).chain(in_workspace).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids.dedup();
        let keys: Vec<_> = ids.iter().take(MAX_FOUND).map(keys::event).collect();
        let items = self.store.items(&keys).await?;
        let events: Vec<_> = self.store.readable::<Event>(items.iter().flatten()).filter(|it| !it.is_void()).collect();
        Ok(all(events.iter().map(|event| EventView::of(event, &self.workspaces)))
            .await?
            .into_iter()
            .flatten()
            .collect())
    }

    async fn tagged_anywhere(&self, text: &str) -> Result<Vec<EventId>> {
        let pages = all(spellings(text).iter().map(|tag| tagged_anywhere(self.store, tag, "", MAX_FOUND))).await?;
        Ok(pages.into_iter().flat_map(|(found, _)| found).map(|(_, id)| id).collect())
    }

    async fn tagged_in_workspace(&self, text: &str) -> Result<Vec<EventId>> {
        let Some((workspace, tag)) = text.split_once(char::is_whitespace) else { return Ok(Vec::new()) };
        // A phone's keyboard begins with a capital.
        let workspace = match self.with_id(workspace).await? {
            None if workspace.contains(char::is_uppercase) => self.with_id(&workspace.to_lowercase()).await?,
            found => found,
        };
        let Some(workspace) = workspace else { return Ok(Vec::new()) };
        let sources = Mode::ALL.map(|mode| stream_source(Some(&Tenant { workspace: workspace.clone(), mode }), mode));
        let walk = Walk { since: Timestamp::EPOCH, until: Timestamp::MAX, newest_first: true, after: String::new() };
        let mut ids = Vec::new();
        for tag in spellings(tag) {
            let mut log = EventLog::of_tag(self.store, &tag, &sources, walk.clone(), MAX_FOUND);
            ids.extend(log.page(MAX_FOUND, MAX_FOUND, |_| true).await?.0);
        }
        Ok(ids)
    }
}

fn host_in(text: &str) -> Option<String> {
    host_of(text).or_else(|| host_of(&format!("https://{text}")).filter(|host| host.contains('.')))
}

/// The tag as typed, and as `order:1234` if it was typed as `Order #1234`.
fn spellings(text: &str) -> Vec<String> {
    const SEPARATORS: [char; 3] = [' ', ':', '#'];
    let usual = text::unquoted(text)
        .split_once(SEPARATORS)
        .map(|(kind, value)| format!("{}:{}", kind.to_lowercase(), value.trim_start_matches(SEPARATORS)));
    let spellings = [text, text::unquoted(text)].into_iter().chain(usual.as_deref());
    let mut tags: Vec<_> = spellings.filter_map(|tag| text::tag("tag", tag).ok()).collect();
    tags.dedup();
    tags
}
