//! A watch's own webhook, and the log of its attempts.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::json::present;
use watchpost_domain::signature::Secret;

use crate::access::Caller;
use crate::command::{Change, Created};
use crate::deliveries::WatchAttempt;
use crate::deliveries::rows::LoggedAttempt;
use crate::endpoints::{Controls, EndpointView};
use crate::listing::{Listing, Paging};
use crate::store::{Range, keys};
use crate::{Answer, Result, Service};

/// A control that is left out stays as it is, and `null` removes it.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookInput {
    pub url: String,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    pub headers: Option<Option<CustomHeaders>>,
    #[serde(default, deserialize_with = "present")]
    pub filter: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    pub rate_limit_per_second: Option<Option<u32>>,
    /// A secret that the receiver already has. A new one is made if it is left out.
    pub secret: Option<Secret>,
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
        let plan = || async {
            let watch = self.own_watch(caller, id, Scope::WatchesWrite).await?;
            let (url, workspace) = (self.check_url(&input.url).await?, self.workspace_of(tenant).await?);
            let before = self.webhook_row(&watch).await?;
            let (mut endpoint, mut tx, now) = (before.row.clone(), self.store.tx(), self.now());
            self.point_at(&mut endpoint, url, now);
            let (headers, filter) =
                (input.headers.as_ref().map(Option::as_ref), input.filter.as_ref().map(Option::as_deref));
            self.set_controls(
                &mut endpoint,
                None,
                Controls { headers, filter, rate_limit: input.rate_limit_per_second },
                now,
            )
            .await?;
            let secret = self.set_secret(&mut endpoint, input.secret.as_ref()).await?;
            self.backdate_trouble_on_edit(&before, &mut endpoint).await?;
            tx.save_endpoint(&before, &endpoint);
            let view = EndpointView::of(&endpoint, &workspace, now).showing(secret);
            Ok(Change::new(tx, view).audited("endpoint.created", &endpoint.id).creating(Created::endpoint(&endpoint)))
        };
        self.command(caller, plan).await
    }

    pub async fn list_watch_attempts(
        &self,
        caller: &Caller,
        id: &str,
        paging: &Paging,
    ) -> Result<Listing<WatchAttempt>> {
        let watch = self.own_watch(caller, id, Scope::WatchesRead).await?;
        let view = |LoggedAttempt { delivery, event, attempt }| async move {
            Ok(WatchAttempt { delivery_id: delivery, event_id: event, attempt: attempt.into() })
        };
        self.store.list((keys::attempts(&watch.id.webhook()).partitions(), Range::all()), paging, view).await
    }
}
