//! Creating, reading, changing and deleting endpoints.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::{Chores, Endpoint};
use watchpost_domain::event_type::{self, Audience, EMAIL_REQUESTED};
use watchpost_domain::guard::Target;
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::{EndpointId, EndpointKind, Tenant};
use watchpost_domain::json::present;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;
use watchpost_domain::{Invalid, text};

use super::{Controls, Editing, EndpointView};
use crate::access::Caller;
use crate::command::{Change, Created};
use crate::events::unknown_type;
use crate::listing::{Listing, Paging};
use crate::store::{Range, Seen, all, keys};
use crate::workspaces::Slot;
use crate::{Answer, Error, Result, Service};

const MAX_PATTERNS: usize = 200;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSubscription {
    pub url: String,
    /// Type names, `prefix.*`, or `*`.
    pub events: Vec<String>,
    pub description: Option<String>,
    /// Up to 20 extra request headers. Their values are write-only.
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<CustomHeaders>,
    /// A CEL expression over `event.type` and `event.data`.
    pub filter: Option<String>,
    pub rate_limit_per_second: Option<u32>,
    /// A secret that the receiver already has. One is made if it is left out.
    pub secret: Option<Secret>,
}

/// A real change of `url`, `events` or `filter` cancels what is queued. `null` removes a control.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EndpointPatch {
    pub url: Option<String>,
    pub events: Option<Vec<String>>,
    /// `true` also ends a cooldown and makes every pending delivery due.
    pub enabled: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    pub description: Option<Option<String>>,
    /// Replaces all the custom headers.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<Option<CustomHeaders>>,
    #[serde(default, deserialize_with = "present")]
    pub filter: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    pub rate_limit_per_second: Option<Option<u32>>,
}

impl Service {
    pub async fn create_subscription(&self, caller: &Caller, input: &NewSubscription) -> Result<Answer<EndpointView>> {
        let tenant = caller.customer(Scope::WebhooksWrite)?;
        let plan = || async {
            self.workspace_of(tenant).await?.check_may_manage(EndpointKind::Subscription)?;
            let (url, events) =
                (self.check_url(&input.url).await?, self.check_patterns(tenant, &input.events, &[]).await?);
            let (mut tx, now) = (self.store.tx(), self.now());
            let mut endpoint = Endpoint::new(tenant.clone(), EndpointId::new(now, self.random()));
            endpoint.description = text::description(input.description.clone())?;
            self.point_at(&mut endpoint, url, now);
            let (headers, filter) = (Some(input.headers.as_ref()), Some(input.filter.as_deref()));
            let controls = Controls { headers, filter, rate_limit: Some(input.rate_limit_per_second) };
            self.set_controls(&mut endpoint, Some(events), controls, now).await?;
            let secret = self.set_secret(&mut endpoint, input.secret.as_ref()).await?;
            // It has no past and no queue to tidy.
            (endpoint.routing_since, endpoint.chores) = (now, Chores::default());
            let workspace = self.use_slots(&mut tx, tenant, Slot::Endpoint, (1, 0)).await?;
            tx.put(&endpoint, Seen::ABSENT);
            let view = EndpointView::of(&endpoint, &workspace, now).showing(secret);
            Ok(Change::new(tx, view).audited("endpoint.created", &endpoint.id).creating(Created::endpoint(&endpoint)))
        };
        self.command(caller, plan).await
    }

    /// Returns them trimmed, sorted and without repeats. Those `held` already may stay, whatever became of their types.
    async fn check_patterns(&self, tenant: &Tenant, patterns: &[String], held: &[String]) -> Result<Vec<String>> {
        if !(1..=MAX_PATTERNS).contains(&patterns.len()) {
            return Err(Error::invalid(format!("events: give 1 to {MAX_PATTERNS} type names or wildcards")));
        }
        let mut patterns: Vec<_> = patterns.iter().map(|pattern| pattern.trim().to_owned()).collect();
        patterns.sort();
        patterns.dedup();
        all(patterns
            .iter()
            .filter(|pattern| !held.contains(pattern))
            .map(|pattern| self.check_pattern(tenant, pattern)))
        .await?;
        Ok(patterns)
    }

    async fn check_pattern(&self, tenant: &Tenant, pattern: &str) -> Result<()> {
        let is_prefix = |prefix: &str| event_type::check_name(prefix) == Ok(prefix);
        if pattern == "*" || pattern.strip_suffix(".*").is_some_and(is_prefix) {
            return Ok(());
        }
        if pattern == EMAIL_REQUESTED && !tenant.is_operator() {
            return Err(unknown_type("events", pattern).into());
        }
        let event_type = self.event_type("events", pattern).await?;
        event_type.check_has_producer().map_err(|invalid| invalid.at("events"))?;
        if event_type.audience == Audience::Feed {
            let detail = format!("events: {pattern} is a feed type; create a watch to receive it");
            return Err(Invalid::new("event_type_needs_watch", detail).into());
        }
        Ok(())
    }

    pub async fn get_endpoint(&self, caller: &Caller, id: &str) -> Result<EndpointView> {
        let (tenant, id) = caller.endpoint(id, Scope::to_read)?;
        let endpoint = self.attached_endpoint(tenant, &id).await?;
        Ok(EndpointView::of(&endpoint, &self.workspace_of(tenant).await?.row, self.now()))
    }

    pub async fn list_subscriptions(&self, caller: &Caller, paging: &Paging) -> Result<Listing<EndpointView>> {
        let tenant = caller.customer(Scope::WebhooksRead)?;
        let workspace = self.workspace_of(tenant).await?;
        let live = (
            vec![keys::endpoints(tenant, EndpointKind::Subscription)],
            Range::all().from(&EndpointId::first_at(Timestamp::EPOCH)),
        );
        let view = |endpoint: Endpoint| std::future::ready(Ok(EndpointView::of(&endpoint, &workspace, self.now())));
        self.store.list(live, paging, view).await
    }

    pub async fn update_endpoint_settings(
        &self,
        caller: &Caller,
        id: &str,
        patch: &EndpointPatch,
    ) -> Result<EndpointView> {
        let EndpointPatch {
            url: None,
            events: None,
            description: None,
            headers: None,
            filter: None,
            rate_limit_per_second: None,
            enabled,
        } = patch
        else {
            return self.patch_endpoint(caller, id, "endpoint.updated", patch).await;
        };
        let action =
            enabled.map_or("endpoint.updated", |enabled| if enabled { "endpoint.enabled" } else { "endpoint.paused" });
        self.patch_endpoint(caller, id, action, patch).await
    }

    async fn patch_endpoint(
        &self,
        caller: &Caller,
        id: &str,
        action: &'static str,
        patch: &EndpointPatch,
    ) -> Result<EndpointView> {
        let edit = |mut editing: Editing| async move {
            let (endpoint, kind) = (&mut editing.endpoint, EndpointKind::of(id.trim()));
            let before = endpoint.clone();
            let same_url = |url: &&String| {
                Target::parse(url)
                    .ok()
                    .is_some_and(|new| Target::parse(&before.url).is_ok_and(|old| old.url() == new.url()))
            };
            let url = match patch.url.as_ref().filter(|url| !same_url(url)) {
                Some(url) => Some(self.check_url(url).await?),
                None => None,
            };
            let events = match &patch.events {
                Some(_) if kind == EndpointKind::Watch => {
                    return Err(Error::invalid("events: a watch's items choose its events"));
                }
                Some(events) => Some(self.check_patterns(&endpoint.tenant, events, &before.routing.events).await?),
                None => None,
            };
            // The checks above may have waited for a lookup.
            let now = self.now();
            url.into_iter().for_each(|url| self.point_at(endpoint, url, now));
            let (headers, filter) =
                (patch.headers.as_ref().map(Option::as_ref), patch.filter.as_ref().map(Option::as_deref));
            self.set_controls(
                endpoint,
                events,
                Controls { headers, filter, rate_limit: patch.rate_limit_per_second },
                now,
            )
            .await?;
            if let Some(description) = &patch.description {
                endpoint.description = text::description(description.clone())?;
            }
            if *endpoint != before || patch.enabled == Some(true) {
                editing.workspace.check_may_manage(kind)?;
            }
            match patch.enabled {
                Some(true) => endpoint.enable(now),
                Some(false) => endpoint.pause(now),
                None => {}
            }
            self.backdate_trouble_on_edit(&before, endpoint).await?;
            editing.answer_with_view()
        };
        Ok(self.edit_endpoint(caller, id, action, edit).await?.value)
    }

    /// Deletes a subscription, or takes a watch's webhook away.
    pub async fn delete_endpoint(&self, caller: &Caller, id: &str) -> Result<()> {
        let edit = |mut editing: Editing| async move {
            let endpoint = &mut editing.endpoint;
            endpoint.detach(editing.now);
            if endpoint.id.kind() == EndpointKind::Subscription {
                endpoint.retire();
                self.use_slots(&mut editing.tx, &endpoint.tenant, Slot::Endpoint, (0, 1)).await?;
            }
            Ok((editing, ()))
        };
        self.edit_endpoint(caller, id, "endpoint.deleted", edit).await.map(drop)
    }
}
