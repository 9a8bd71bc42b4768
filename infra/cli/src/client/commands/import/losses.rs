//! What of an endpoint cannot be carried over. Delivering without it would break its receiver, so it waits, paused.

use anyhow::Result;
use reqwest::Method;
use serde_json::json;
use watchpost_domain::guard::{Credentials, ReceiverUrl};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::signature::{Secret, SignatureType};
use watchpost_domain::svix::check_headers;

use super::Import;
use super::endpoints::Endpoint;
use super::server::{if_offered, refusal_in};
use crate::client::commands::text;

/// In place of a URL that cannot even be stored. The guard refuses it, so the endpoint stays paused until it has another.
const NO_URL: &str = "https://0.0.0.0/";

impl Import<'_> {
    /// Takes out of `theirs` what would be refused. Returns a sentence for each loss that `ours` has not made good.
    pub(super) async fn take_losses(
        &self,
        path: &[&str],
        theirs: &mut Endpoint,
        ours: Option<&Endpoint>,
    ) -> Result<Vec<String>> {
        let mut losses = Vec::new();
        let url = text(&theirs.listed, "url");
        if let Err(reason) =
            refusal_in(self.here.send(Method::POST, &["import", "check-url"], &json!({"url": url})).await)?
        {
            losses.push(format!("Its URL is refused: {}.", reason.trim_start_matches("url: ")));
            if ReceiverUrl::parse(&Credentials::split_from(url).0).is_err() {
                theirs.listed["url"] = NO_URL.into();
            }
        }
        losses.extend(take_headers(theirs, ours));
        losses.extend(take_secret(theirs, ours));
        let transformation = if_offered(self.svix.get(&[path, &["transformation"]].concat()).await)?;
        if transformation.is_some_and(|it| it["enabled"] == true && !text(&it, "code").is_empty()) {
            losses.push("It has a transformation, and those are not supported.".to_owned());
        }
        Ok(losses)
    }
}

fn take_headers(theirs: &mut Endpoint, ours: Option<&Endpoint>) -> Vec<String> {
    let is_set_here = |name: &str| ours.is_some_and(|ours| ours.has_header(name));
    let hidden = theirs.hidden_headers.iter().filter(|name| !is_set_here(name));
    let mut losses = Vec::from_iter(hidden.map(|name| format!("Svix hides the value of its header {name}.")));
    let mut accepted = CustomHeaders::new();
    for (name, value) in &theirs.headers {
        let mut more = accepted.clone();
        more.insert(name.clone(), value.clone());
        match check_headers(&more) {
            Ok(more) => accepted = more,
            Err(_) => losses.push(format!("Its header {name} is refused.")),
        }
    }
    theirs.headers = accepted;
    losses
}

fn take_secret(theirs: &mut Endpoint, ours: Option<&Endpoint>) -> Option<String> {
    let refusal = match Secret::import_svix(&theirs.secret) {
        Ok(secret) => {
            secret.reveal().clone_into(&mut theirs.secret);
            return None;
        }
        // Whoever had the private key has given it.
        Err(_) if ours.is_some_and(|ours| ours.secret == theirs.secret) => return None,
        Err(_) if theirs.secret.starts_with("whpk_") => (SignatureType::Ed25519, "Svix hides its ed25519 private key"),
        Err(_) => (SignatureType::Hmac256, "Its secret is not 24 to 75 bytes long"),
    };
    let (kind, cause) = refusal;
    theirs.secret = match ours {
        Some(ours) => ours.secret.clone(),
        None => Secret::generate_svix(kind, rand::random()).reveal().to_owned(),
    };
    Some(format!("{cause}, so it has a new one, which its receiver needs."))
}
