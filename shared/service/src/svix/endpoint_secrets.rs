//! An endpoint's secret and headers. Unlike a native endpoint's, a `svix` endpoint's can be read back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::ids::EndpointKind;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::Secret;
use watchpost_domain::svix::is_sensitive;
use watchpost_domain::time::SECOND;
use watchpost_store::Store;
use watchpost_store::records::endpoint_secrets::{open_headers, open_secret, seal_secret};

use super::{Application, Edit};
use crate::endpoints::{Editing, attached_endpoint, edit_endpoint, for_receivers, next_secret, set_headers};
use crate::input::in_range;
use crate::workspaces::check_may_manage;
use crate::{Caller, Error, RefusalKind, Result, Service};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct SecretOut {
    /// For ed25519, the public key.
    pub key: Secret,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RotationIn {
    key: Option<Secret>,
    grace_period_seconds: Option<i64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct HeadersIn {
    /// In a merge, `null` deletes a header.
    headers: BTreeMap<String, Option<String>>,
    delete_headers: Option<Vec<String>>,
}

#[derive(Serialize, ToSchema)]
pub struct HeadersOut {
    #[schema(value_type = HashMap<String, String>)]
    headers: CustomHeaders,
    /// The names of those whose values are not shown.
    sensitive: Vec<String>,
}

fn forbidden<T>(reason: &str) -> Result<T> {
    Err(Error::refused(RefusalKind::Forbidden, "insufficient_scope", reason))
}

async fn secret_of(store: &Store, caller: &Caller, endpoint: &Endpoint) -> Result<SecretOut> {
    if endpoint.profile() == Profile::Native {
        return forbidden("this endpoint was made natively, and its secret was shown only then");
    }
    if !caller.may_see_secrets() {
        return forbidden("use a key that may change endpoints, or a token with the capability ViewEndpointSecret");
    }
    Ok(SecretOut { key: for_receivers(endpoint, open_secret(store, endpoint).await?) })
}

impl Service {
    pub async fn get_svix_secret(&self, app: &Application, name: &str) -> Result<SecretOut> {
        secret_of(&self.store, &app.caller, &app.endpoint(&self.store, name).await?).await
    }

    /// The same by a native id, for the dashboard.
    pub async fn reveal_secret(&self, caller: &Caller, id: &str) -> Result<Secret> {
        let (tenant, id) = caller.endpoint(&self.store, id, Scope::to_read).await?;
        let endpoint = attached_endpoint(&self.store, tenant, &id).await?;
        Ok(secret_of(&self.store, caller, &endpoint).await?.key)
    }

    /// Returns the new secret, if the caller may see it.
    pub async fn rotate_svix_secret(
        &self,
        app: &Application,
        name: &str,
        input: &RotationIn,
    ) -> Result<Option<SecretOut>> {
        let store = &self.store;
        let named = app.endpoint(store, name).await?;
        let edit = |mut editing: Editing| async move {
            let endpoint = &mut editing.endpoint;
            check_may_manage(&editing.workspace, EndpointKind::Subscription)?;
            if endpoint.profile() == Profile::Native {
                return forbidden("this endpoint was made natively; use POST /v1/webhooks/{id}/secret-rotation");
            }
            let grace = in_range("gracePeriodSeconds", input.grace_period_seconds.unwrap_or(86_400), 0..=604_800_u32)?;
            let secret = match &input.key {
                Some(key) => Secret::import_svix(key.reveal()).map_err(|invalid| invalid.at("key"))?,
                None => next_secret(store, endpoint).await?,
            };
            endpoint.rotate_with_grace(
                seal_secret(store, &endpoint.id, &secret).await?,
                SECOND * grace,
                editing.now,
            )?;
            editing.note_update();
            let shown = app.caller.may_see_secrets().then(|| SecretOut { key: secret.for_receivers() });
            Ok(editing.answer(shown))
        };
        Ok(edit_endpoint(store, &app.caller, named.id.as_str(), "secret.rotated", edit).await?.value)
    }

    pub async fn get_svix_headers(&self, app: &Application, name: &str) -> Result<HeadersOut> {
        let endpoint = app.endpoint(&self.store, name).await?;
        let mut headers = CustomHeaders::new();
        if endpoint.profile() == Profile::Svix && app.caller.may_see_secrets() {
            headers = open_headers(&self.store, &endpoint).await?;
            headers.retain(|name, _| !is_sensitive(name));
        }
        let sensitive = endpoint.header_names.into_iter().filter(|name| !headers.contains_key(name)).collect();
        Ok(HeadersOut { headers, sensitive })
    }

    pub async fn edit_svix_headers(&self, app: &Application, name: &str, input: &HeadersIn, edit: Edit) -> Result<()> {
        let store = &self.store;
        let named = app.endpoint(store, name).await?;
        let change = |mut editing: Editing| async move {
            check_may_manage(&editing.workspace, EndpointKind::Subscription)?;
            let mut headers = match edit {
                Edit::Merge => open_headers(store, &editing.endpoint).await?,
                Edit::Replace if input.headers.values().all(Option::is_some) => CustomHeaders::new(),
                Edit::Replace => return Err(Error::invalid_field("headers", "give each a value; PATCH takes null")),
            };
            let named = || input.headers.keys().chain(input.delete_headers.iter().flatten());
            headers.retain(|name, _| !named().any(|named| named.trim().eq_ignore_ascii_case(name)));
            headers.extend(input.headers.iter().filter_map(|(name, value)| Some((name.clone(), value.clone()?))));
            set_headers(store, &mut editing.endpoint, &headers).await?;
            editing.note_update();
            Ok(editing.answer(()))
        };
        edit_endpoint(store, &app.caller, named.id.as_str(), "endpoint.updated", change).await.map(drop)
    }
}
