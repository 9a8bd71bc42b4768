//! A request as a receiver sees it.

use bytes::Bytes;
use serde_json::Value;
use watchpost_domain::signature::Secret;

#[derive(Clone, Debug)]
pub struct Received {
    pub headers: Vec<(String, String)>,
    pub body: Bytes,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("a body is JSON")
    }

    /// What was published.
    pub fn data(&self) -> Value {
        if self.header("svix-id").is_some() { self.json() } else { self.json()["data"].take() }
    }

    /// Whether both signatures are this secret's. In `webhook-signature`, a previous secret's may follow.
    pub fn is_signed_with(&self, secret: &str) -> bool {
        let secret = Secret::from_stored(secret.to_owned());
        let time = self.header("webhook-timestamp");
        let (Some(id), Some(time)) = (self.header("webhook-id"), time.and_then(|time| time.parse().ok())) else {
            return false;
        };
        if let Some(all) = self.header("svix-signature") {
            return self.header("svix-id") == Some(id) && all.starts_with(&secret.sign_svix(id, time, &[&self.body]));
        }
        self.header("x-webhook-signature") == Some(&secret.sign(time, &[&self.body]))
            && self
                .header("webhook-signature")
                .is_some_and(|all| all.starts_with(&secret.sign_standard(id, time, &[&self.body])))
    }
}
