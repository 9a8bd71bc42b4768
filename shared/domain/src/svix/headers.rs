//! The headers of a request to a `svix` endpoint.

use crate::Invalid;
use crate::headers::{CustomHeaders, HeaderRules};
use crate::signature::Secret;

/// Firewalls that let Svix through go by its start.
const USER_AGENT: &str = "Svix-Webhooks/1.100.0";

/// Svix's own list, and then the names that belong to the connection.
const REFUSED: [&str; 23] = [
    "age",
    "cache-control",
    "clear-site-data",
    "content-encoding",
    "content-language",
    "content-length",
    "content-location",
    "content-type",
    "expires",
    "keep-alive",
    "pragma",
    "proxy-authenticate",
    "proxy-authorization",
    "te",
    "trailers",
    "transfer-encoding",
    "upgrade",
    "user-agent",
    "warning",
    "connection",
    "expect",
    "host",
    "http2-settings",
];
const REFUSED_PREFIXES: [&str; 9] =
    ["svix-", "x-svix-", "x-amz-", "x-amzn-", "x-google", "x-goog-", "x-gfe", "x-azure-", "x-fd-"];
const SIGNATURE_HEADERS: [[&str; 3]; 2] =
    [["svix-id", "svix-timestamp", "svix-signature"], ["webhook-id", "webhook-timestamp", "webhook-signature"]];
const SENSITIVE: [&str; 6] =
    ["authorization", "proxy-authenticate", "proxy-authorization", "www-authenticate", "x-api-key", "x-auth-token"];

/// What the headers of one attempt say.
pub struct SvixStamp<'a> {
    pub secret: &'a Secret,
    /// Those that rotations have replaced and that still sign.
    pub earlier_secrets: &'a [Secret],
    pub message_id: &'a str,
    pub unix_seconds: u64,
    pub content_type: Option<&'a str>,
}

impl SvixStamp<'_> {
    /// Svix names the signature's headers in one of two ways, by a setting. Sending both suits every receiver.
    pub fn headers(&self, body: &[&[u8]], custom: CustomHeaders) -> Vec<(String, String)> {
        let secrets = [self.secret].into_iter().chain(self.earlier_secrets);
        let signatures: Vec<_> =
            secrets.map(|secret| secret.sign_svix(self.message_id, self.unix_seconds, body)).collect();
        let values = [self.message_id.to_owned(), self.unix_seconds.to_string(), signatures.join(" ")];
        let mut headers = vec![
            ("content-type".to_owned(), self.content_type.unwrap_or("application/json").to_owned()),
            ("user-agent".to_owned(), USER_AGENT.to_owned()),
        ];
        for names in SIGNATURE_HEADERS {
            headers.extend(names.map(str::to_owned).into_iter().zip(values.clone()));
        }
        headers.extend(custom);
        headers
    }
}

pub fn check_headers(headers: &CustomHeaders) -> Result<CustomHeaders, Invalid> {
    let is_reserved = |name: &str| {
        let name = name.to_ascii_lowercase();
        REFUSED.iter().chain(SIGNATURE_HEADERS.as_flattened()).any(|refused| *refused == name)
            || REFUSED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };
    HeaderRules { most: 50, longest_value: 4096, takes_any_text: true, is_reserved: &is_reserved }.check(headers)
}

/// Whether Svix hides its value.
pub fn is_sensitive(name: &str) -> bool {
    SENSITIVE.iter().any(|sensitive| sensitive.eq_ignore_ascii_case(name))
}
