//! Copying endpoints, with their secrets and headers.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};
use watchpost_domain::guard::Credentials;
use watchpost_domain::headers::CustomHeaders;

use super::report::{Kind, Outcome, Subject};
use super::server::{Server, if_there};
use super::{Import, either};
use crate::client::commands::text;

/// For each application. Creations in one application take turns, so more would gain little.
const AT_ONCE: usize = 2;
const GONE: &str = "It has been deleted in Svix.";

/// An endpoint on one side.
pub struct Endpoint {
    pub listed: Value,
    pub secret: String,
    pub headers: CustomHeaders,
    pub hidden_headers: Vec<String>,
}

impl Endpoint {
    async fn read(server: &Server, path: &[&str], listed: &Value) -> Result<Self> {
        let secret = server.get(&[path, &["secret"]].concat()).await?;
        let mut headers = server.get(&[path, &["headers"]].concat()).await?;
        Ok(Self {
            listed: listed.clone(),
            secret: text(&secret, "key").to_owned(),
            headers: serde_json::from_value(headers["headers"].take())?,
            hidden_headers: serde_json::from_value(headers["sensitive"].take())?,
        })
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.headers.keys().chain(&self.hidden_headers).any(|own| own.eq_ignore_ascii_case(name))
    }

    /// What `PUT` sets, spelt the same way for both sides.
    fn fields(&self) -> Value {
        let listed = &self.listed;
        let sorted =
            |names: &Value| serde_json::from_value::<BTreeSet<String>>(names.clone()).ok().filter(|it| !it.is_empty());
        let (url, credentials) = Credentials::split_from(text(listed, "url"));
        json!({
            "url": credentials.map_or_else(|| url.clone(), |credentials| credentials.put_into(&url)),
            "description": text(listed, "description"),
            "uid": listed["uid"],
            "disabled": listed["disabled"] == true,
            "pausedReason": listed["pausedReason"],
            "eventTypes": sorted(either(listed, "eventTypes", "filterTypes")),
            "channels": sorted(&listed["channels"]),
            "throttleRate": either(listed, "throttleRate", "rateLimit"),
            "version": listed["version"].as_u64().unwrap_or(1),
            "metadata": listed["metadata"].as_object().cloned().unwrap_or_default(),
        })
    }

    /// As a merge that gives `ours` the same headers, and leaves the hidden values that have been entered there.
    fn header_changes<'a>(&'a self, ours: &'a Self) -> BTreeMap<&'a String, Option<&'a String>> {
        let removed = ours.headers.keys().chain(&ours.hidden_headers).filter(|name| !self.has_header(name));
        let changed = self.headers.iter().filter(|(name, value)| ours.headers.get(*name) != Some(value));
        removed.map(|name| (name, None)).chain(changed.map(|(name, value)| (name, Some(value)))).collect()
    }
}

impl Import<'_> {
    /// `app` is the application's id and name, unless they are the operational webhooks' endpoints.
    pub(super) async fn copy_endpoints(
        &self,
        app: Option<(&str, &str)>,
        all: &[&str],
        theirs: Vec<Value>,
    ) -> Result<()> {
        let ours: Vec<Value> = if_there(self.here.list(all, &[]).await)?.unwrap_or_default();
        let mut ours = BTreeMap::from_iter(ours.iter().map(|endpoint| (text(endpoint, "id"), endpoint)));
        let pairs = Vec::from_iter(theirs.iter().map(|endpoint| (endpoint, ours.remove(text(endpoint, "id")))));
        let subject = |id| Subject { kind: Kind::Endpoints, application: app.map(|(_, name)| name), id };
        // First, since a new endpoint may have taken the uid of a deleted one.
        for (id, endpoint) in ours.iter().filter(|(_, endpoint)| endpoint["imported"] == true) {
            self.report.record(subject(id), self.pause_deleted(all, subject(id), endpoint).await)?;
        }
        if let Some((id, _)) = app.filter(|_| pairs.iter().any(|(_, ours)| ours.is_none()) && !self.options.dry_run) {
            self.make_room(id, pairs.len() + ours.len()).await?;
        }
        // Svix lists the newest first, and ours are listed in the order of their creation.
        let copies = stream::iter(pairs.into_iter().rev()).map(async |(theirs, ours)| {
            let subject = subject(text(theirs, "id"));
            self.report.record(subject, self.copy_endpoint(all, subject, theirs, ours).await).map(drop)
        });
        copies.buffered(AT_ONCE).try_collect().await
    }

    /// Svix has no plans, and none of its endpoints is to be left behind for the default one's limit.
    async fn make_room(&self, app: &str, endpoints: usize) -> Result<()> {
        let path = ["admin", "workspaces", app];
        let limit = self.session.api.get(&path).await?["plan"]["endpoint_limit"].as_u64();
        if limit.is_some_and(|limit| limit < endpoints as u64) {
            self.session.api.patch(&path, &json!({"plan": {"endpoint_limit": 2 * endpoints}})).await?;
        }
        Ok(())
    }

    /// Its owner wants nothing more sent there. Deleting it is left to a person, since that cannot be undone.
    async fn pause_deleted(&self, all: &[&str], subject: Subject<'_>, ours: &Value) -> Result<Outcome> {
        self.report.paused(subject, GONE.to_owned());
        if ours["pausedReason"] == GONE {
            return Ok(Outcome::Unchanged);
        }
        if !self.options.dry_run {
            let pause = json!({"disabled": true, "pausedReason": GONE, "uid": null});
            self.here.send(Method::PATCH, &[all, &[subject.id]].concat(), &pause).await?;
        }
        Ok(Outcome::Updated)
    }

    async fn copy_endpoint(
        &self,
        all: &[&str],
        subject: Subject<'_>,
        theirs: &Value,
        ours: Option<&Value>,
    ) -> Result<Outcome> {
        let path = &[all, &[subject.id]].concat();
        let mut theirs = Endpoint::read(&self.svix, path, theirs).await?;
        let ours = match ours {
            Some(ours) => Some(Endpoint::read(&self.here, path, ours).await?),
            None => None,
        };
        let losses = self.take_losses(path, &mut theirs, ours.as_ref()).await?.join(" ");
        if !losses.is_empty() {
            theirs.listed["disabled"] = true.into();
            theirs.listed["pausedReason"] = losses.as_str().into();
        }
        let outcome = match &ours {
            None => self.create_endpoint(all, &theirs).await?,
            Some(ours) => self.update_endpoint(path, &theirs, ours).await?,
        };
        let has_been_resumed = outcome == Outcome::Kept && ours.is_some_and(|ours| ours.listed["disabled"] == false);
        if !losses.is_empty() && !has_been_resumed {
            self.report.paused(subject, losses);
        }
        Ok(outcome)
    }

    async fn create_endpoint(&self, all: &[&str], theirs: &Endpoint) -> Result<Outcome> {
        let mut new = theirs.fields();
        new["importedId"] = theirs.listed["id"].clone();
        new["secret"] = json!(theirs.secret);
        new["headers"] = json!(theirs.headers);
        if !self.options.dry_run {
            self.here.send(Method::POST, all, &new).await?;
        }
        Ok(Outcome::Created)
    }

    /// The steps are ordered so that it is resumed last, with all else in place.
    async fn update_endpoint(&self, path: &[&str], theirs: &Endpoint, ours: &Endpoint) -> Result<Outcome> {
        let (mut wanted, mut present) = (theirs.fields(), ours.fields());
        let headers = theirs.header_changes(ours);
        // A pause that an import made is the import's to lift, or to give another reason.
        let is_pause_outdated = !present["pausedReason"].is_null() && present["pausedReason"] != wanted["pausedReason"];
        if !present["pausedReason"].is_null() {
            ["disabled", "pausedReason"].into_iter().for_each(|name| present[name] = wanted[name].clone());
        }
        let differs = wanted != present || theirs.secret != ours.secret || !headers.is_empty();
        let outcome = match self.settle(&theirs.listed, &ours.listed, differs) {
            Outcome::Unchanged if is_pause_outdated => Outcome::Updated,
            outcome => outcome,
        };
        if outcome != Outcome::Updated || self.options.dry_run {
            return Ok(outcome);
        }
        if theirs.secret != ours.secret {
            let rotation = json!({"key": theirs.secret});
            self.here.send(Method::POST, &[path, &["secret", "rotate"]].concat(), &rotation).await?;
        }
        if !headers.is_empty() {
            self.here.send(Method::PATCH, &[path, &["headers"]].concat(), &json!({"headers": headers})).await?;
        }
        wanted["importedId"] = theirs.listed["id"].clone();
        self.here.send(Method::PUT, path, &wanted).await?;
        Ok(outcome)
    }
}
