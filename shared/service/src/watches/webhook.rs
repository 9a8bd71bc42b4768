//! A watch's own webhook, and the log of its attempts.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::WatchId;
use watchpost_domain::json::present;
use watchpost_domain::metadata::Metadata;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::endpoint::save_endpoint;
use watchpost_store::records::idempotency::Created;
use watchpost_store::records::markers::LoggedAttempt;
use watchpost_store::records::missed_since::backdate_trouble_on_edit;
use watchpost_store::{Range, keys};

use super::find::{endpoint_of, own_watch};
use crate::command::{Change, command};
use crate::deliveries::WatchAttempt;
use crate::endpoints::{Controls, Editing, EndpointView, check_url, edit_endpoint, point_at, set_controls, set_secret};
use crate::listing::{Listing, Paging, list_rows};
use crate::workspaces::workspace_of;
use crate::{Answer, Caller, Result, Service};

/// A control that is left out stays as it is, and `null` removes it.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookInput {
    pub url: String,
    /// Replaces all the metadata.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub metadata: Option<Option<Metadata>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<Option<CustomHeaders>>,
    #[serde(default, deserialize_with = "present")]
    pub filter: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    pub rate_limit_per_second: Option<Option<u32>>,
    /// Keeps the first 4 KiB of the reply to each failed attempt.
    pub keep_replies: Option<bool>,
    /// A secret that the receiver already has. A new one is made if it is left out.
    pub secret: Option<Secret>,
}

/// The id of a watch's webhook, for the use cases that take an endpoint's id.
pub fn webhook_id(watch: &str) -> String {
    // Text that is no watch's id gives the id of a webhook that does not exist.
    WatchId::parse(watch).unwrap_or(WatchId::new(Timestamp::EPOCH, 0)).webhook().to_string()
}

impl Service {
    /// The watch starts from now, with a new secret, and its earlier queue is cancelled.
    pub async fn put_watch_webhook(
        &self,
        caller: &Caller,
        id: &str,
        input: &WebhookInput,
    ) -> Result<Answer<EndpointView>> {
        let tenant = caller.customer(Scope::WatchesWrite)?;
        let store = &self.store;
        let change = || async {
            let watch = own_watch(store, caller, id, Scope::WatchesWrite).await?;
            let url = check_url(self, &input.url, Profile::Native).await?;
            let workspace = workspace_of(store, tenant).await?;
            let before = endpoint_of(store, &watch).await?;

            let now = store.now();
            let mut endpoint = before.row.clone();
            point_at(store, &mut endpoint, url, now).await?;
            let controls = Controls {
                events: None,
                metadata: input.metadata.as_ref().map(Option::as_ref),
                headers: input.headers.as_ref().map(Option::as_ref),
                filter: input.filter.as_ref().map(Option::as_deref),
                rate_limit: input.rate_limit_per_second,
                keep_replies: input.keep_replies,
            };
            set_controls(store, &mut endpoint, controls, now).await?;
            let secret = set_secret(store, &mut endpoint, input.secret.as_ref()).await?;
            backdate_trouble_on_edit(store, &before, &mut endpoint).await?;

            let mut tx = store.tx();
            save_endpoint(&mut tx, &before, &endpoint);
            let view = EndpointView::of(&endpoint, &workspace, now).showing(secret);
            Ok(Change::new(tx, view).audited("endpoint.created", &endpoint.id).creating(Created::endpoint(&endpoint)))
        };
        command(store, caller, change).await
    }

    /// Puts a new secret in force at once. The queue is kept.
    pub async fn rotate_watch_secret(&self, caller: &Caller, watch: &str) -> Result<Answer<EndpointView>> {
        let store = &self.store;
        let edit = |mut editing: Editing| async move {
            let secret = set_secret(store, &mut editing.endpoint, None).await?;
            let view = editing.view().showing(secret);
            Ok(editing.answer(view))
        };
        edit_endpoint(store, caller, &webhook_id(watch), "secret.rotated", edit).await
    }

    pub async fn list_watch_attempts(
        &self,
        caller: &Caller,
        id: &str,
        paging: &Paging,
    ) -> Result<Listing<WatchAttempt>> {
        let watch = own_watch(&self.store, caller, id, Scope::WatchesRead).await?;
        let view = |LoggedAttempt { delivery, event, attempt }| async move {
            Ok(WatchAttempt { delivery_id: delivery, event_id: event, attempt: attempt.into() })
        };
        list_rows(&self.store, keys::attempts(&watch.id.webhook()).partitions(), Range::all(), paging, view).await
    }
}
