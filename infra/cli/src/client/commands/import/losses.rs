//! What of an endpoint cannot be carried over. Delivering without it would break its receiver, so it waits, paused.

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};
use watchpost_domain::guard::{Credentials, ReceiverUrl};
use watchpost_domain::headers::CustomHeaders;
use watchpost_domain::signature::{Secret, SignatureType};
use watchpost_domain::svix::check_headers;

use super::Import;
use super::parts::{HEADER, HIDDEN, LOSS, Parts, SECRET, header};
use super::server::{if_offered, refusal_in};
use crate::client::commands::text;

/// In place of a URL that cannot even be stored. The guard refuses it, so the endpoint stays paused until it has another.
const NO_URL: &str = "https://0.0.0.0/";

/// Svix's parts, less what would be refused.
pub fn storable(whole: &Parts, ours: Option<&Parts>) -> Parts {
    let mut parts = whole.clone();
    if ReceiverUrl::parse(&Credentials::split_from(whole.text("url")).0).is_err() {
        parts.set("url", NO_URL.into());
    }
    let mut accepted = CustomHeaders::new();
    for (name, part) in whole.under(HEADER) {
        let Some(value) = part[1].as_str() else { continue };
        let more = accepted.clone().into_iter().chain([(name.to_owned(), value.to_owned())]).collect();
        match check_headers(&more) {
            Ok(more) => {
                parts.set(&header(name), json!([part[0], more.get(name)]));
                accepted = more;
            }
            Err(_) => parts.set(&header(name), Value::Null),
        }
    }
    let secret = match (Secret::import_svix(whole.text(SECRET)), ours) {
        (Ok(secret), _) => secret.reveal().into(),
        (Err(_), Some(ours)) => ours.get(SECRET).clone(),
        (Err(_), None) => Secret::generate_svix(kind_of(whole.text(SECRET)), rand::random()).reveal().into(),
    };
    parts.set(SECRET, secret);
    parts
}

fn kind_of(secret: &str) -> SignatureType {
    if secret.starts_with("whpk_") { SignatureType::Ed25519 } else { SignatureType::Hmac256 }
}

impl Import<'_> {
    /// What `merged` lacks of Svix's `whole` endpoint, as one part for each sentence.
    pub(super) async fn losses(
        &self,
        path: &[&str],
        whole: &Parts,
        storable: &Parts,
        merged: &Parts,
        ours: &Parts,
    ) -> Result<Parts> {
        let mut sentences = Vec::new();
        let url = Some(merged.text("url")).filter(|url| *url != NO_URL).unwrap_or(whole.text("url"));
        if let Err(reason) =
            refusal_in(self.here.send(Method::POST, &["import", "check-url"], &json!({"url": url})).await)?
        {
            sentences.push(format!("Its URL is refused: {}.", reason.trim_start_matches("url: ")));
        }
        for (name, part) in whole.under(HEADER) {
            if part == HIDDEN && ours.get(&header(name)).is_null() {
                sentences.push(format!("Svix hides the value of its header {name}."));
            } else if storable.get(&header(name)).is_null() {
                sentences.push(format!("Its header {name} is refused."));
            }
        }
        // If they are the same, whoever had the private key has given it.
        if Secret::import_svix(whole.text(SECRET)).is_err() && whole.get(SECRET) != ours.get(SECRET) {
            let cause = match kind_of(whole.text(SECRET)) {
                SignatureType::Ed25519 => "Svix hides its ed25519 private key",
                SignatureType::Hmac256 => "Its secret is not 24 to 75 bytes long",
            };
            sentences.push(format!("{cause}, so it has a new one, which its receiver needs."));
        }
        let transformation = if_offered(self.svix.get(&[path, &["transformation"]].concat()).await)?;
        if transformation.is_some_and(|it| it["enabled"] == true && !text(&it, "code").is_empty()) {
            sentences.push("It has a transformation, and those are not supported.".to_owned());
        }
        Ok(as_parts(sentences.iter().map(String::as_str)))
    }
}

pub fn as_parts<'a>(sentences: impl Iterator<Item = &'a str>) -> Parts {
    let mut parts = Parts::default();
    sentences.for_each(|sentence| parts.set(&[LOSS, sentence].concat(), true.into()));
    parts
}
