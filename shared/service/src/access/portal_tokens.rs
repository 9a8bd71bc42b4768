//! Svix's application portal: a token for one application, and a link that signs in to the dashboard with its rights.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::ids::{Mode, Tenant};
use watchpost_domain::text;
use watchpost_domain::time::SECOND;
use watchpost_store::records::access::{Credential, Grant};
use watchpost_store::records::portal_token::{LONGEST_TOKEN_LIFETIME, PortalToken, end_tokens};
use watchpost_store::{Seen, keys};

use super::links::LINK_PREFIX;
use super::tokens::{grant, hash, new_token};
use crate::command::{Change, command};
use crate::input::in_range;
use crate::svix::{ApplicationFields, application_named, read_feature_flags};
use crate::{Caller, Error, RefusalKind, Result, Service};

const MAX_FEATURE_FLAGS: usize = 100;
/// Each is a write of one transaction.
const MAX_SESSIONS_ENDED: usize = 90;

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PortalAccessIn {
    application: Option<ApplicationFields>,
    feature_flags: Option<Vec<String>>,
    /// In seconds.
    expiry: Option<i64>,
    session_id: Option<String>,
    read_only: Option<bool>,
    capabilities: Option<Vec<Capability>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PortalAccess {
    url: String,
    token: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TokenExpiryIn {
    /// In seconds from now.
    expiry: Option<i64>,
    session_ids: Option<Vec<String>>,
}

impl PortalAccessIn {
    fn capabilities(&self) -> Result<Vec<Capability>> {
        let viewing = [Capability::ViewBase, Capability::ViewEndpointSecret];
        let given = self.capabilities.clone().unwrap_or_else(|| [&viewing[..], &Capability::WRITING].concat());
        if !given.contains(&Capability::ViewBase) {
            return Err(Error::invalid_field("capabilities", "include ViewBase"));
        }
        let writing = if self.read_only == Some(true) { &[][..] } else { &Capability::WRITING };
        Ok(viewing.iter().chain(writing).copied().filter(|capability| given.contains(capability)).collect())
    }

    fn grant(&self, service: &Service, token: &str, tenant: Tenant) -> Result<Grant> {
        let longest = LONGEST_TOKEN_LIFETIME.as_secs() as u32;
        let seconds = self.expiry.map_or(Ok(longest), |seconds| in_range("expiry", seconds, 3600..=longest))?;
        let portal_token = PortalToken {
            hash: hash(token),
            issued_at: service.now(),
            session_id: self.session_id.as_deref().map(|id| session_id("sessionId", id)).transpose()?,
            capabilities: self.capabilities()?,
            feature_flags: read_feature_flags(self.feature_flags.as_deref().unwrap_or_default(), MAX_FEATURE_FLAGS)?,
        };
        let writes = portal_token.capabilities.iter().any(|capability| Capability::WRITING.contains(capability));
        let mut grant = grant(token, Some(tenant), &[if writes { Scope::WebhooksWrite } else { Scope::WebhooksRead }])?;
        grant.extras.expires_at = Some(portal_token.issued_at + SECOND * seconds);
        grant.extras.portal_token = Some(portal_token);
        Ok(grant)
    }
}

fn session_id(field: &str, id: &str) -> Result<String> {
    Ok(text::line(field, id, 256)?.to_owned())
}

impl Service {
    /// `origin` is where this request came in, and serves when no public URL is set.
    pub async fn create_portal_access(
        &self,
        caller: &Caller,
        app: &str,
        input: &PortalAccessIn,
        origin: &str,
    ) -> Result<PortalAccess> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let workspace = self.application_or_new(caller, app, input.application.as_ref()).await?;
            let token = new_token("wp_app_", store.random());
            let grant = input.grant(self, &token, Tenant { workspace, mode: Mode::Live })?;
            let until = grant.extras.expires_at.unwrap_or_default();
            let actor = grant.actor.clone();
            let mut tx = store.tx();
            tx.put_at(keys::credential(&hash(&token)), &Credential::Key(grant.clone()), Seen::ABSENT, Some(until));
            let url = self.add_link(&mut tx, &new_token(LINK_PREFIX, store.random()), grant, until, origin);
            Ok(Change::new(tx, PortalAccess { url, token }).audited("portal_link.created", actor).concerning(Some(app)))
        };
        Ok(command(store, caller, change).await?.value)
    }

    /// Also ends their links and sign-ins. A workspace's API keys are left alone.
    pub async fn expire_portal_tokens(&self, caller: &Caller, app: &str, input: &TokenExpiryIn) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let after = SECOND * in_range("expiry", input.expiry.unwrap_or(0), 0..=259_200_u32)?;
            let given = input.session_ids.iter().flatten().map(|id| session_id("sessionIds", id).map(Some));
            let mut sessions = given.collect::<Result<BTreeSet<_>>>()?;
            if sessions.len() > MAX_SESSIONS_ENDED {
                return Err(Error::invalid_field("sessionIds", format!("give at most {MAX_SESSIONS_ENDED}")));
            } else if sessions.is_empty() {
                sessions.insert(None);
            }
            let workspace = application_named(store, app).await?;
            let mut tx = store.tx();
            for session in &sessions {
                end_tokens(store, &mut tx, &workspace.uid, session.as_deref(), after).await?;
            }
            Ok(Change::new(tx, ()).audited("portal_tokens.ended", &workspace.id).concerning(Some(app)))
        };
        command(store, caller, change).await.map(drop)
    }

    /// Ends the caller's own token, with its link and sign-in.
    pub async fn log_out(&self, caller: &Caller) -> Result<()> {
        let Some(token) = &caller.portal_token else {
            let reason = "only a token from app-portal-access logs out; an API key is revoked by the operator";
            return Err(Error::refused(RefusalKind::Forbidden, "insufficient_scope", reason));
        };
        self.store.delete(keys::credential(&token.hash), Seen::ANYTHING).await?;
        self.callers.0.forget(&token.hash);
        Ok(())
    }
}
