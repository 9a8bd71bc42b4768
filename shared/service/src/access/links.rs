//! Links that sign in to a workspace's dashboard once.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{Mode, Tenant};
use watchpost_domain::portal::{Look, Theme, Visitor, time_zone, web_url};
use watchpost_domain::text;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::access::{Credential, Grant, load_credential, sign_in_generation};
use watchpost_store::{Seen, Tx, keys};

use super::sessions::{Session, begin_session, has_been_ended};
use super::tokens::{grant, hash, new_token};
use crate::command::{Change, command};
use crate::settings::read_language;
use crate::workspaces::workspace_uid;
use crate::{Answer, Caller, Error, Result, Service};

pub(super) const LINK_PREFIX: &str = "wp_link_";
const LINK_LIFETIME: Duration = Duration::from_secs(10 * 60);

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPortalLink {
    /// `live` if left out.
    pub mode: Option<Mode>,
    /// All of a workspace's scopes if left out.
    pub scopes: Option<Vec<Scope>>,
    /// Who it is for, such as an e-mail address. The audit log shows it beside what they change.
    pub user: Option<String>,
    /// The dashboard links back to it.
    pub return_url: Option<String>,
    /// `en`, `fi` or `pl`. The browser's if left out.
    pub language: Option<String>,
    /// Like `Europe/Warsaw`. The browser's if left out.
    pub time_zone: Option<String>,
}

impl NewPortalLink {
    fn visitor(&self) -> Result<Visitor> {
        let return_url = self.return_url.as_deref().map(web_url).transpose().map_err(|it| it.at("return_url"))?;
        self.time_zone.as_deref().map(time_zone).transpose().map_err(|it| it.at("time_zone"))?;
        Ok(Visitor {
            user: text::optional_line("user", self.user.as_deref())?,
            return_url: return_url.map(String::from),
            language: read_language(self.language.as_deref())?,
            time_zone: self.time_zone.clone(),
            ..Visitor::default()
        })
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct PortalLink {
    /// Signs in once.
    pub url: String,
    pub expires_at: Timestamp,
}

impl Session {
    pub fn began_with_link(&self, token: &str) -> bool {
        self.visitor.link == Some(hash(token))
    }
}

impl Service {
    /// `origin` is where this request came in, and serves when no public URL is set.
    pub async fn create_portal_link(
        &self,
        caller: &Caller,
        id: &str,
        input: &NewPortalLink,
        origin: &str,
    ) -> Result<Answer<PortalLink>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let workspace = workspace_uid(store, id).await?;
            let visitor = Visitor { generation: sign_in_generation(store, &workspace).await?, ..input.visitor()? };
            let tenant = Tenant { workspace, mode: input.mode.unwrap_or_default() };
            let token = new_token(LINK_PREFIX, store.random());
            let expires_at = store.now() + LINK_LIFETIME;
            let mut grant = grant(&token, Some(tenant), input.scopes.as_deref().unwrap_or(&Scope::WORKSPACE))?;
            grant.extras.visitor = Some(visitor.into());
            let actor = grant.actor.clone();
            let mut tx = store.tx();
            let link = PortalLink { url: self.add_link(&mut tx, &token, grant, expires_at, origin), expires_at };
            Ok(Change::new(tx, link).audited("portal_link.created", actor).concerning(Some(id)))
        };
        command(store, caller, change).await
    }

    /// Returns its URL.
    pub(super) fn add_link(&self, tx: &mut Tx, token: &str, grant: Grant, until: Timestamp, origin: &str) -> String {
        tx.put_at(keys::credential(&hash(token)), &Credential::Link(grant), Seen::ABSENT, Some(until));
        let origin = self.options.public_url.as_deref().unwrap_or(origin).trim_end_matches('/');
        format!("{origin}/dashboard/link?token={token}")
    }

    /// Of a link or a session, even one that has been ended, so that the page which says so can be in its language.
    pub async fn visitor_of(&self, token: &str) -> Result<Visitor> {
        let grant = match load_credential(&self.store, &hash(token)).await? {
            Some(Credential::Link(grant) | Credential::Session { grant, .. }) => Some(grant),
            _ => None,
        };
        Ok(grant.and_then(|grant| grant.extras.visitor.as_deref().cloned()).unwrap_or_default())
    }

    /// Uses the link up, and returns the token of a new session.
    pub async fn sign_in_with_link(&self, token: &str, browser_zone: Option<&str>, look: &Look) -> Result<String> {
        let store = &self.store;
        let key = keys::credential(&hash(token));
        let spent = || Error::unauthorized("the link has been used or has expired; ask for a new one");
        let redeem = || async {
            let (Some(Credential::Link(mut grant)), seen) = store.load_for_write(&key).await? else {
                return Err(spent());
            };
            if has_been_ended(store, &grant).await? {
                return Err(spent());
            }
            let parent = grant.extras.portal_token.as_ref().map(|token| token.hash);
            let visitor = grant.extras.visitor.get_or_insert_default();
            visitor.link = Some(hash(token));
            visitor.time_zone = visitor.time_zone.take().or(browser_zone.map(str::to_owned));
            // Svix's portal is light unless it is told otherwise.
            visitor.look = Look { theme: look.theme.or(parent.and(Some(Theme::Light))), ..look.clone() };
            let mut tx = store.tx();
            tx.delete(key.clone(), seen);
            begin_session(store, tx, grant, parent).await
        };
        store.retrying(redeem).await
    }
}
