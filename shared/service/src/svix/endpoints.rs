//! Creating, changing and deleting an application's endpoints.

use std::collections::BTreeSet;

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::event_type::Audience;
use watchpost_domain::guard::Credentials;
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::{EndpointId, EndpointKind};
use watchpost_domain::json::present;
use watchpost_domain::metadata::Metadata;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::Secret;
use watchpost_domain::svix::{Operational, check_channels, check_imported_id, check_name, check_text, check_uid};
use watchpost_domain::text::quoted;
use watchpost_store::records::endpoint::endpoint_named;
use watchpost_store::records::endpoint_secrets::{open_credentials, seal_import_note};
use watchpost_store::records::missed_since::backdate_trouble_on_edit;
use watchpost_store::records::type_summary::load_summaries_of;
use watchpost_store::{Store, unless_unreadable};

use super::applications::read_throttle_rate;
use super::{Application, Edit, EndpointOut, Saved, found};
use crate::command::{Change, command};
use crate::endpoints::{
    CheckedUrl, Controls, Editing, MAX_PATTERNS, add_subscription, check_url, edit_endpoint, new_subscription,
    point_at, resume, set_controls, set_headers, set_secret, url_to_hold,
};
use crate::input::in_range;
use crate::workspaces::check_may_manage;
use crate::{Caller, Error, RefusalKind, Result, Service};

/// Svix sets no limit, and some customers tick every type of a large catalogue.
const MAX_EVENT_TYPES: usize = 5 * MAX_PATTERNS;

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EndpointFields {
    #[serde(deserialize_with = "present")]
    url: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    description: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    uid: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    disabled: Option<Option<bool>>,
    #[serde(deserialize_with = "present")]
    event_types: Option<Option<Vec<String>>>,
    #[serde(deserialize_with = "present")]
    filter_types: Option<Option<Vec<String>>>,
    #[serde(deserialize_with = "present")]
    channels: Option<Option<Vec<String>>>,
    #[serde(deserialize_with = "present")]
    throttle_rate: Option<Option<i64>>,
    #[serde(deserialize_with = "present")]
    rate_limit: Option<Option<i64>>,
    #[serde(deserialize_with = "present")]
    version: Option<Option<i64>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, String>>)]
    metadata: Option<Option<Metadata>>,
    // Only a new endpoint takes the rest.
    secret: Option<Secret>,
    #[schema(value_type = Option<HashMap<String, String>>)]
    headers: Option<CustomHeaders>,
    /// Ours, for an import: the id that it is to keep.
    imported_id: Option<String>,
    /// Ours, for an import: why it is `disabled`.
    paused_reason: Option<String>,
    /// Ours, for an import: its own note of what it copied.
    import_note: Option<String>,
}

impl EndpointFields {
    fn check_importer(&self, caller: &Caller) -> Result<()> {
        match caller.is_operator()
            || [&self.imported_id, &self.paused_reason, &self.import_note].iter().all(|it| it.is_none())
        {
            true => Ok(()),
            false => Err(Error::refused(RefusalKind::Forbidden, "insufficient_scope", "only the operator imports")),
        }
    }

    fn paused_reason(&self) -> Result<Option<String>> {
        let reason = self.paused_reason.as_deref().filter(|_| self.disabled == Some(Some(true)));
        Ok(reason.map(|text| check_text("pausedReason", text)).transpose()?.map(str::to_owned))
    }

    async fn read_url(&self, service: &Service, url: &str, profile: Profile) -> Result<CheckedUrl> {
        match self.paused_reason()? {
            Some(_) if profile == Profile::Svix => url_to_hold(url),
            _ => check_url(service, url, profile).await,
        }
    }

    /// All but the URL and whether it is disabled.
    async fn apply(&self, store: &Store, app: &Application, edit: Edit, endpoint: &mut Endpoint) -> Result<()> {
        let events = match edit.of_either(&self.event_types, &self.filter_types) {
            Some(given) => Some(self.read_event_types(store, app, given, endpoint).await?),
            None => None,
        };
        let rate = edit.of_either(&self.throttle_rate, &self.rate_limit).map(read_throttle_rate).transpose()?;
        let channels = edit.of(&self.channels).map(|given| check_channels(given.map(Vec::as_slice))).transpose()?;
        let uid = edit.of(&self.uid).map(|uid| check_uid::<EndpointId>("uid", uid.map(String::as_str))).transpose()?;
        let version =
            edit.of(&self.version).map(|it| in_range("version", *it.unwrap_or(&1), 1..=u16::MAX)).transpose()?;
        if let Some(description) = edit.of(&self.description) {
            let description = description.map(|text| check_text("description", text)).transpose()?;
            endpoint.description = description.filter(|text| !text.is_empty()).map(str::to_owned);
        }

        let now = store.now();
        let mut controls = Controls { events, metadata: edit.of(&self.metadata), ..Controls::default() };
        if endpoint.profile() == Profile::Native {
            if uid.flatten().is_some() || channels.is_some_and(|channels| !channels.is_empty()) {
                return Err(Error::invalid("this endpoint was made natively, and takes neither a uid nor channels"));
            }
            controls.rate_limit = rate.map(|rate| rate.map(u32::from));
            return set_controls(store, endpoint, controls, now).await;
        }
        if let Some(uid) = uid.filter(|uid| *uid != endpoint.extras.uid) {
            claim_name(store, endpoint, uid.as_deref()).await?;
            endpoint.extras.uid = uid;
        }
        if let Some(note) = &self.import_note {
            endpoint.extras.import_note =
                Some(seal_import_note(store, &endpoint.id, check_text("importNote", note)?).await?);
        }
        if let Some(channels) = channels {
            endpoint.listen_to(channels, now);
        }
        endpoint.extras.own_rate_limit = rate.unwrap_or(endpoint.extras.own_rate_limit);
        endpoint.extras.version = version.or(endpoint.extras.version).filter(|version| *version != 1);
        set_controls(store, endpoint, controls, now).await
    }

    /// As a subscription's patterns. Those that the endpoint has may stay, whatever became of their types.
    async fn read_event_types(
        &self,
        store: &Store,
        app: &Application,
        given: Option<&Vec<String>>,
        endpoint: &Endpoint,
    ) -> Result<Vec<String>> {
        let field = if matches!(self.event_types, Some(Some(_))) { "eventTypes" } else { "filterTypes" };
        let Some(given) = given else {
            return Ok(vec![if app.is_operational() { Operational::wildcard() } else { "*".to_owned() }]);
        };
        let names = BTreeSet::from_iter(given);
        if !(1..=MAX_EVENT_TYPES).contains(&names.len()) {
            return Err(Error::invalid_field(
                field,
                format!("give 1 to {MAX_EVENT_TYPES} names, or null for all types"),
            ));
        }
        if app.is_operational() {
            let event_type = |name: &String| Ok(Operational::named(name).map_err(|it| it.at(field))?.event_type());
            return names.into_iter().map(event_type).collect();
        }
        let new =
            Vec::from_iter(names.iter().filter(|name| !endpoint.routing.events.contains(name)).map(|it| it.as_str()));
        new.iter().try_for_each(|name| check_name(field, name).map(drop))?;
        // An import copies what Svix has, where an endpoint keeps a type that is archived or removed.
        if self.imported_id.is_none() {
            for (name, known) in new.iter().zip(load_summaries_of(store, &new).await?) {
                if !known.is_some_and(|known| known.is_published() && known.audience == Audience::Workspace) {
                    let reason = format!("{} is not registered, or is archived; create the event type", quoted(name));
                    return Err(Error::invalid_field(field, reason));
                }
            }
        }
        Ok(names.into_iter().cloned().collect())
    }
}

/// For a uid or an imported id that the next commit takes.
async fn claim_name(store: &Store, endpoint: &Endpoint, name: Option<&str>) -> Result<()> {
    match name {
        Some(name) if endpoint_named(store, &endpoint.tenant, name).await?.is_some() => {
            Err(Error::conflict("conflict", format!("the application has an endpoint {name} already")))
        }
        _ => Ok(()),
    }
}

impl Service {
    pub async fn create_svix_endpoint(&self, app: &Application, fields: &EndpointFields) -> Result<EndpointOut> {
        let store = &self.store;
        let caller = &app.caller;
        caller.customer(Scope::WebhooksWrite)?;
        fields.check_importer(caller)?;
        if !caller.is_operator() && app.workspace.extras.profile == Profile::Native {
            let reason = "this workspace's endpoints are made with POST /v1/webhooks";
            return Err(Error::refused(RefusalKind::Forbidden, "insufficient_scope", reason));
        }
        let change = || async {
            let url = Edit::Replace.required("url", &fields.url)?.map_or("", String::as_str);
            let url = fields.read_url(self, url, Profile::Svix);
            let mut endpoint = new_subscription(self, caller, url, Profile::Svix).await?;
            set_secret(store, &mut endpoint, fields.secret.as_ref()).await?;
            set_headers(store, &mut endpoint, fields.headers.as_ref().unwrap_or(&CustomHeaders::new())).await?;
            fields.apply(store, app, Edit::Replace, &mut endpoint).await?;
            endpoint.extras.imported_id = check_imported_id::<EndpointId>(fields.imported_id.as_deref())?;
            claim_name(store, &endpoint, fields.imported_id.as_deref()).await?;
            if fields.disabled == Some(Some(true)) {
                endpoint.pause(store.now());
                endpoint.extras.paused_reason = fields.paused_reason()?;
            }
            let mut tx = store.tx();
            add_subscription(store, &mut tx, &mut endpoint).await?;
            let view = EndpointOut::of(store, caller, &endpoint).await?;
            Ok(Change::new(tx, view).audited("endpoint.created", &endpoint.id))
        };
        let answer = command(store, caller, change).await;
        store.forget_notice_subscribers(&app.tenant);
        Ok(answer?.value)
    }

    pub async fn edit_svix_endpoint(
        &self,
        app: &Application,
        name: &str,
        fields: &EndpointFields,
        edit: Edit,
    ) -> Result<Saved<EndpointOut>> {
        let store = &self.store;
        fields.check_importer(&app.caller)?;
        let named = match found(app.endpoint(store, name).await)? {
            None if edit == Edit::Replace => {
                return Ok(Saved { value: self.create_svix_endpoint(app, fields).await?, is_new: true });
            }
            named => named.ok_or_else(|| Error::not_found("endpoint"))?,
        };
        let change = |mut editing: Editing| async move {
            let before = editing.endpoint.clone();
            let endpoint = &mut editing.endpoint;
            if let Some(url) = edit.required("url", &fields.url)?
                && !has_url(store, app, endpoint, url).await?
            {
                let url = fields.read_url(self, url, endpoint.profile()).await?;
                point_at(store, endpoint, url, store.now()).await?;
            }
            fields.apply(store, app, edit, endpoint).await?;
            let disabled = edit.of(&fields.disabled).map(|disabled| disabled == Some(&true));
            let is_revived = disabled == Some(false) && !endpoint.routing.is_active();
            // Pausing needs no entitlement.
            if *endpoint != before || is_revived {
                check_may_manage(&editing.workspace, EndpointKind::Subscription)?;
            }
            if is_revived {
                resume(self, endpoint).await?;
            } else if disabled == Some(true) && endpoint.routing.is_active() {
                endpoint.pause(store.now());
            }
            endpoint.extras.paused_reason = match edit == Edit::Replace && fields.import_note.is_some() {
                true => fields.paused_reason()?,
                false => fields.paused_reason()?.or(endpoint.extras.paused_reason.take()),
            };
            backdate_trouble_on_edit(store, &before, endpoint).await?;
            editing.note_update();
            let view = EndpointOut::of(store, &app.caller, &editing.endpoint).await?;
            Ok(editing.answer(view))
        };
        let value = edit_endpoint(store, &app.caller, named.id.as_str(), "endpoint.updated", change).await?.value;
        Ok(Saved { value, is_new: false })
    }

    /// For an import's dry run, where there is no application yet.
    pub async fn check_svix_url(&self, caller: &Caller, url: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        check_url(self, url, Profile::Svix).await.map(drop)
    }

    pub async fn delete_svix_endpoint(&self, app: &Application, name: &str) -> Result<()> {
        self.delete_endpoint(&app.caller, app.endpoint(&self.store, name).await?.id.as_str()).await
    }
}

/// Whether this is its URL as the caller is shown it. One who is shown no credentials does not mean to remove them.
async fn has_url(store: &Store, app: &Application, endpoint: &Endpoint, given: &str) -> Result<bool> {
    let (url, credentials) = Credentials::split_from(given);
    if url != Credentials::split_from(&endpoint.url).0 {
        return Ok(false);
    }
    if !app.caller.may_see_secrets() {
        return Ok(credentials.is_none());
    }
    Ok(unless_unreadable(open_credentials(store, endpoint).await)? == Some(credentials))
}
