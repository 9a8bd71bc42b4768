//! Creating, reading, changing and deleting endpoints.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::endpoint::{Endpoint, EndpointTimer};
use watchpost_domain::guard::{host_of, is_same_url};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::{EndpointId, EndpointKind, Mode};
use watchpost_domain::json::present;
use watchpost_domain::metadata::Metadata;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::Secret;
use watchpost_domain::svix::check_channels;
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::endpoint::add_endpoint;
use watchpost_store::records::idempotency::Created;
use watchpost_store::records::missed_since::backdate_trouble_on_edit;
use watchpost_store::records::operational::report_change;
use watchpost_store::records::workspace::Workspace;
use watchpost_store::{Range, Store, Tx, keys};

use super::controls::{CheckedUrl, Controls, check_url, point_at, resume, set_controls, set_secret};
use super::editing::{Editing, attached_endpoint, edit_endpoint};
use super::patterns::check_patterns;
use super::view::EndpointView;
use crate::command::{Change, command};
use crate::listing::{Listing, Paging, list_rows};
use crate::workspaces::{Slot, check_may_manage, use_slots, workspace_of};
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSubscription {
    pub url: String,
    /// Type names, `prefix.*`, or `*`.
    pub events: Vec<String>,
    pub description: Option<String>,
    /// Your own notes, of up to 4 KiB in all.
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Option<Metadata>,
    /// Up to 20 extra request headers. Their values are write-only.
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<CustomHeaders>,
    /// A CEL expression over `event.type` and `event.data`.
    pub filter: Option<String>,
    pub rate_limit_per_second: Option<u32>,
    /// Keeps the first 4 KiB of the reply to each failed attempt.
    pub keep_replies: Option<bool>,
    /// A secret that the receiver already has. One is made if it is left out.
    pub secret: Option<Secret>,
}

/// A real change of `url`, `events` or `filter` cancels what is queued, except in the `svix` profile. `null` removes a control.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EndpointPatch {
    pub url: Option<String>,
    pub events: Option<Vec<String>>,
    /// `true` also ends a cooldown and makes every pending delivery due.
    pub enabled: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    pub description: Option<Option<String>>,
    /// Replaces all the metadata.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Option<Option<Metadata>>,
    /// Replaces all the custom headers.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<Option<CustomHeaders>>,
    #[serde(default, deserialize_with = "present")]
    pub filter: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    pub rate_limit_per_second: Option<Option<u32>>,
    /// Keeps the first 4 KiB of the reply to each failed attempt.
    pub keep_replies: Option<bool>,
    /// For the dashboard, and only in the `svix` profile.
    #[serde(skip)]
    pub channels: Option<Vec<String>>,
}

impl EndpointPatch {
    fn audit_action(&self) -> &'static str {
        let changes_settings = self.url.is_some()
            || self.events.is_some()
            || self.description.is_some()
            || self.metadata.is_some()
            || self.headers.is_some()
            || self.filter.is_some()
            || self.keep_replies.is_some()
            || self.rate_limit_per_second.is_some();
        match self.enabled {
            Some(true) if !changes_settings => "endpoint.enabled",
            Some(false) if !changes_settings => "endpoint.paused",
            _ => "endpoint.updated",
        }
    }
}

impl Service {
    pub async fn create_subscription(&self, caller: &Caller, input: &NewSubscription) -> Result<Answer<EndpointView>> {
        self.create_in_profile(caller, input, Profile::Native).await
    }

    /// The dashboard's. In an application that was made through Svix's API, the customer expects what Svix would send.
    pub async fn create_like_its_workspace(
        &self,
        caller: &Caller,
        input: &NewSubscription,
    ) -> Result<Answer<EndpointView>> {
        self.create_in_profile(caller, input, self.profile_of_new_endpoints(caller).await?).await
    }

    pub async fn profile_of_new_endpoints(&self, caller: &Caller) -> Result<Profile> {
        let tenant = caller.any_customer()?;
        let profile = workspace_of(&self.store, tenant).await?.extras.profile;
        // An application is a live workspace.
        Ok(if tenant.mode == Mode::Live { profile } else { Profile::Native })
    }

    async fn create_in_profile(
        &self,
        caller: &Caller,
        input: &NewSubscription,
        profile: Profile,
    ) -> Result<Answer<EndpointView>> {
        let tenant = caller.customer(Scope::WebhooksWrite)?;
        let store = &self.store;
        let change = || async {
            let url = check_url(self, &input.url, profile);
            let mut endpoint = new_subscription(self, caller, url, profile).await?;
            let controls = Controls {
                events: Some(check_patterns(store, &endpoint, &input.events).await?),
                metadata: Some(input.metadata.as_ref()),
                headers: Some(input.headers.as_ref()),
                filter: Some(input.filter.as_deref()),
                rate_limit: Some(input.rate_limit_per_second),
                keep_replies: input.keep_replies,
            };
            endpoint.description = text::description(input.description.clone())?;
            set_controls(store, &mut endpoint, controls, store.now()).await?;
            let secret = set_secret(store, &mut endpoint, input.secret.as_ref()).await?;

            let mut tx = store.tx();
            let workspace = add_subscription(store, &mut tx, &mut endpoint).await?;
            let view = EndpointView::of(&endpoint, &workspace, store.now()).showing(secret);
            Ok(Change::new(tx, view).audited("endpoint.created", &endpoint.id).creating(Created::endpoint(&endpoint)))
        };
        let answer = command(store, caller, change).await;
        store.forget_notice_subscribers(tenant);
        answer
    }

    pub async fn get_endpoint(&self, caller: &Caller, id: &str) -> Result<EndpointView> {
        let (tenant, id) = caller.endpoint(&self.store, id, Scope::to_read).await?;
        let endpoint = attached_endpoint(&self.store, tenant, &id).await?;
        let workspace = workspace_of(&self.store, tenant).await?;
        Ok(EndpointView::of(&endpoint, &workspace, self.now()))
    }

    pub async fn list_subscriptions(&self, caller: &Caller, paging: &Paging) -> Result<Listing<EndpointView>> {
        self.list_endpoints(caller, EndpointKind::Subscription, paging).await
    }

    pub async fn list_endpoints(
        &self,
        caller: &Caller,
        kind: EndpointKind,
        paging: &Paging,
    ) -> Result<Listing<EndpointView>> {
        let tenant = caller.customer(Scope::to_read(kind))?;
        let workspace = workspace_of(&self.store, tenant).await?;
        let partition = keys::endpoints(tenant, kind);
        // The deleted ones sort before every id.
        let live = Range::all().from(&EndpointId::first_at(Timestamp::EPOCH));
        let view = |endpoint: Endpoint| std::future::ready(Ok(EndpointView::of(&endpoint, &workspace, self.now())));
        let mut page = list_rows(&self.store, vec![partition], live, paging, view).await?;
        // A watch has a row here even while it has no webhook.
        page.result.retain(|endpoint| !endpoint.url.is_empty());
        Ok(page)
    }

    pub async fn update_endpoint(&self, caller: &Caller, id: &str, patch: &EndpointPatch) -> Result<EndpointView> {
        let edit = |mut editing: Editing| async move {
            apply_patch(self, &mut editing, patch).await?;
            editing.note_update();
            Ok(editing.answer_with_view())
        };
        Ok(edit_endpoint(&self.store, caller, id, patch.audit_action(), edit).await?.value)
    }

    /// Deletes a subscription, or takes a watch's webhook away.
    pub async fn delete_endpoint(&self, caller: &Caller, id: &str) -> Result<()> {
        let store = &self.store;
        let edit = |mut editing: Editing| async move {
            let endpoint = &mut editing.endpoint;
            endpoint.detach(editing.now);
            if endpoint.id.kind() == EndpointKind::Subscription {
                endpoint.retire();
                use_slots(store, &mut editing.tx, &endpoint.tenant, Slot::Endpoint.free(1)).await?;
            }
            Ok(editing.answer(()))
        };
        edit_endpoint(store, caller, id, "endpoint.deleted", edit).await.map(drop)
    }
}

/// One that has its URL, and is yet to be given the rest.
/// `url` is awaited last, so that no name is looked up for a caller who is refused.
pub async fn new_subscription(
    service: &Service,
    caller: &Caller,
    url: impl Future<Output = Result<CheckedUrl>>,
    profile: Profile,
) -> Result<Endpoint> {
    let store = &service.store;
    let tenant = caller.customer(Scope::WebhooksWrite)?;
    caller.check_capability(Capability::ManageEndpoint)?;
    check_may_manage(&workspace_of(store, tenant).await?.row, EndpointKind::Subscription)?;
    let url = url.await?;
    let now = store.now();
    let mut endpoint = Endpoint::new(tenant.clone(), EndpointId::new(now, store.random().number()));
    endpoint.routing.extras.profile = profile;
    point_at(store, &mut endpoint, url, now).await?;
    Ok(endpoint)
}

/// Adds a new one to `tx`, in a slot of its plan. Returns the workspace as it will be.
pub async fn add_subscription(store: &Store, tx: &mut Tx, endpoint: &mut Endpoint) -> Result<Workspace> {
    let workspace = use_slots(store, tx, &endpoint.tenant, Slot::Endpoint.take(1)).await?;
    if endpoint.profile() == Profile::Svix {
        endpoint.throttle(workspace.extras.rate_limit, store.now());
    }
    // It has no past and no queue to tidy.
    endpoint.routing_since = endpoint.id.created_at();
    endpoint.timer = EndpointTimer::default();
    add_endpoint(tx, endpoint);
    // Svix has told of an imported one.
    if endpoint.extras.imported_id.is_none() {
        report_change(store, tx, None, endpoint).await?;
    }
    Ok(workspace)
}

async fn apply_patch(service: &Service, editing: &mut Editing, patch: &EndpointPatch) -> Result<()> {
    let store = &service.store;
    let endpoint = &mut editing.endpoint;
    let before = endpoint.clone();
    let new_url = match &patch.url {
        Some(url) if !is_same_url(url, &before.url) => Some(check_url(service, url, before.profile()).await?),
        _ => None,
    };
    let events = match &patch.events {
        Some(_) if before.id.kind() == EndpointKind::Watch => {
            return Err(Error::invalid_field("events", "a watch's items choose its events"));
        }
        Some(events) => Some(check_patterns(store, &before, events).await?),
        None => None,
    };

    // The checks above may have waited for a lookup.
    let now = store.now();
    if let Some(url) = new_url {
        point_at(store, endpoint, url, now).await?;
        // This API shows no credentials, so leaving them out does not mean to remove them.
        if endpoint.extras.credentials.is_none() && host_of(&endpoint.url) == host_of(&before.url) {
            endpoint.extras.credentials.clone_from(&before.extras.credentials);
        }
    }
    let controls = Controls {
        events,
        metadata: patch.metadata.as_ref().map(Option::as_ref),
        headers: patch.headers.as_ref().map(Option::as_ref),
        filter: patch.filter.as_ref().map(Option::as_deref),
        rate_limit: patch.rate_limit_per_second,
        keep_replies: patch.keep_replies,
    };
    set_controls(store, endpoint, controls, now).await?;
    if let Some(channels) = patch.channels.as_deref().filter(|_| before.profile() == Profile::Svix) {
        endpoint.listen_to(check_channels(Some(channels).filter(|channels| !channels.is_empty()))?, now);
    }
    // Svix's API may have given it a longer one.
    if let Some(description) = patch.description.as_ref().filter(|given| **given != before.description) {
        endpoint.description = text::description(description.clone())?;
    }
    // Pausing needs no entitlement.
    if *endpoint != before || patch.enabled == Some(true) {
        check_may_manage(&editing.workspace, before.id.kind())?;
    }
    match patch.enabled {
        Some(true) => resume(service, endpoint).await?,
        Some(false) => endpoint.pause(now),
        None => {}
    }
    Ok(backdate_trouble_on_edit(store, &before, endpoint).await?)
}
