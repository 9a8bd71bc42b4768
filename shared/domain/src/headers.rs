//! The headers of a request to a receiver: ours, and the customer's own.

use std::collections::BTreeMap;

use crate::Invalid;
use crate::ids::{DeliveryId, EndpointId};
use crate::signature::Secret;
use crate::text::quoted;

pub type CustomHeaders = BTreeMap<String, String>;

const MAX_TOTAL_BYTES: usize = 16 * 1024;
const RESERVED: [&str; 15] = [
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "expect",
    "host",
    "http2-settings",
    "idempotency-key",
    "keep-alive",
    "te",
    "trailer",
    "trailers",
    "transfer-encoding",
    "upgrade",
    "user-agent",
];

/// What the headers of one attempt say.
pub struct Stamp<'a> {
    pub secret: &'a Secret,
    /// It signs only `webhook-signature`, since verifiers of the other header may expect one signature.
    pub previous_secret: Option<&'a Secret>,
    /// The `id` in the body.
    pub body_id: &'a str,
    pub delivery: &'a DeliveryId,
    pub endpoint: &'a EndpointId,
    pub brand: Option<&'a str>,
    pub unix_seconds: u64,
    /// Nothing else tells a type's example from a real event.
    pub is_test: bool,
}

impl Stamp<'_> {
    pub fn headers(&self, body: &[&[u8]], custom: CustomHeaders) -> Vec<(String, String)> {
        let signature = self.secret.sign(self.unix_seconds, body);
        let secrets = [self.secret].into_iter().chain(self.previous_secret);
        let standard: Vec<_> =
            secrets.map(|secret| secret.sign_standard(self.body_id, self.unix_seconds, body)).collect();
        let mut headers = vec![
            ("Content-Type".to_owned(), "application/json".to_owned()),
            ("User-Agent".to_owned(), concat!("Watchpost/", env!("CARGO_PKG_VERSION")).to_owned()),
            ("Idempotency-Key".to_owned(), self.body_id.to_owned()),
            ("webhook-id".to_owned(), self.body_id.to_owned()),
            ("webhook-timestamp".to_owned(), self.unix_seconds.to_string()),
            ("webhook-signature".to_owned(), standard.join(" ")),
        ];
        // A second copy under the same name would give the signature two `v1`.
        for brand in ["Webhook"].into_iter().chain(self.brand.filter(|brand| !brand.eq_ignore_ascii_case("Webhook"))) {
            headers.push((format!("X-{brand}-Signature"), signature.clone()));
            headers.push((format!("X-{brand}-Delivery"), self.delivery.to_string()));
            headers.push((format!("X-{brand}-Endpoint"), self.endpoint.to_string()));
        }
        headers.extend(self.is_test.then(|| ("X-Webhook-Test".to_owned(), "true".to_owned())));
        // The brand may have been set after the customer's headers were checked.
        headers.extend(custom.into_iter().filter(|(name, _)| !is_reserved(name, self.brand)));
        headers
    }
}

fn is_reserved(name: &str, brand: Option<&str>) -> bool {
    let name = name.to_ascii_lowercase();
    let branded = brand.and_then(|brand| name.strip_prefix(&format!("x-{}-", brand.to_ascii_lowercase())));
    RESERVED.contains(&name.as_str())
        || ["proxy-", "webhook-", "x-webhook-"].iter().any(|prefix| name.starts_with(prefix))
        || matches!(branded, Some("signature" | "delivery" | "endpoint"))
}

pub fn check_custom(headers: &CustomHeaders, brand: Option<&str>) -> Result<CustomHeaders, Invalid> {
    HeaderRules {
        most: 20,
        longest_value: MAX_TOTAL_BYTES,
        takes_any_text: false,
        is_reserved: &|name| is_reserved(name, brand),
    }
    .check(headers)
}

/// What a profile allows of a customer's headers.
pub(crate) struct HeaderRules<'a> {
    pub most: usize,
    pub longest_value: usize,
    /// Whether a value may have tabs, and letters beyond ASCII, which are sent as UTF-8.
    pub takes_any_text: bool,
    pub is_reserved: &'a dyn Fn(&str) -> bool,
}

impl HeaderRules<'_> {
    /// Returns them trimmed. No message repeats a value, since values are secrets.
    pub fn check(&self, headers: &CustomHeaders) -> Result<CustomHeaders, Invalid> {
        let size: usize = headers.iter().map(|(name, value)| name.len() + value.len()).sum();
        if headers.len() > self.most || size > MAX_TOTAL_BYTES {
            return Err(Invalid::field("headers", format!("give at most {}, of 16 KiB in all", self.most)));
        }
        let mut checked = CustomHeaders::new();
        for (name, value) in headers {
            let name = name.trim();
            let value = value.trim_matches([' ', '\t']);
            let token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
            let fault = if name.is_empty() || !name.bytes().all(token) {
                "is not a header name; use letters, digits and hyphens"
            } else if (self.is_reserved)(name) {
                "is set by the sender or belongs to the connection; choose another name"
            } else if checked.keys().any(|earlier| earlier.eq_ignore_ascii_case(name)) {
                "is given twice; names ignore case"
            } else if self.takes_any_text && value.contains(|c: char| c.is_control() && c != '\t') {
                "needs a value on one line, with no control characters"
            } else if !self.takes_any_text && !is_header_value(value) {
                "needs a value of printable ASCII, on one line"
            } else if value.len() > self.longest_value {
                &format!("needs a value of at most {} bytes", self.longest_value)
            } else {
                checked.insert(name.to_owned(), value.to_owned());
                continue;
            };
            return Err(Invalid::field("headers", format!("{} {fault}", quoted(name))));
        }
        Ok(checked)
    }
}

pub fn is_header_value(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_names_hop_by_hop_names_and_line_breaks_are_refused() {
        let check = |name: &str, value: &str| check_custom(&[(name.into(), value.into())].into(), Some("Landfeed"));
        assert!(check("Authorization", "Bearer x").is_ok() && check("X-Landfeed-Tenant", "1").is_ok());
        for name in ["HOST", "Webhook-Id", "x-landfeed-signature", "Proxy-Authorization", "a b", "a:", ""] {
            assert!(check(name, "x").is_err(), "{name}");
        }
        assert!(check("X-A", "x\r\nHost: y").is_err());
    }
}
