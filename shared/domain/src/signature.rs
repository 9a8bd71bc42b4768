//! Signing secrets, and the signatures on a request.

use std::fmt;

use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig, STANDARD};
use ed25519_dalek::{Signer, SigningKey};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::Invalid;

const PREFIX: &str = "whsec_";
const PRIVATE_KEY_PREFIX: &str = "whsk_";
const PUBLIC_KEY_PREFIX: &str = "whpk_";
const TOLERANCE_SECONDS: u64 = 300;
/// As forgiving as the receivers' libraries, which must arrive at the same key.
const IMPORTED_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(crate) fn mac(key: &[u8], parts: &[&[u8]]) -> Hmac<Sha256> {
    let mut mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    parts.iter().for_each(|part| mac.update(part));
    mac
}

/// The body is in parts, so that a large payload need not be copied into it.
fn mac_of_body(key: &[u8], stamp: &str, body: &[&[u8]]) -> Hmac<Sha256> {
    body.iter().fold(mac(key, &[stamp.as_bytes()]), Hmac::chain_update)
}

/// How a `svix` endpoint's requests are signed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SignatureType {
    #[default]
    Hmac256,
    Ed25519,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn generate(random: [u8; 32]) -> Self {
        Self(format!("{PREFIX}{}", STANDARD.encode(random)))
    }

    /// A secret that receivers already hold from another sender.
    pub fn import(text: &str) -> Result<Self, Invalid> {
        if !(16..=512).contains(&text.len()) || !text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err(Invalid::field("secret", "give 16 to 512 printable ASCII characters"));
        }
        if text.trim() != text {
            return Err(Invalid::field("secret", "remove the spaces around it, which would be part of the key"));
        }
        Ok(Self(text.to_owned()))
    }

    /// One that was generated or imported earlier.
    pub fn from_stored(text: String) -> Self {
        Self(text)
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// The value of `X-Webhook-Signature`.
    pub fn sign(&self, unix_seconds: u64, body: &[&[u8]]) -> String {
        let mac = mac_of_body(self.0.as_bytes(), &format!("{unix_seconds}."), body);
        format!("t={unix_seconds},v1={}", hex::encode(mac.finalize().into_bytes()))
    }

    /// The value of Standard Webhooks' `webhook-signature`: a signature for each key, with spaces between them.
    pub fn sign_standard(&self, id: &str, unix_seconds: u64, body: &[&[u8]]) -> String {
        let stamp = format!("{id}.{unix_seconds}.");
        let sign =
            |key: &Vec<u8>| format!("v1,{}", STANDARD.encode(mac_of_body(key, &stamp, body).finalize().into_bytes()));
        self.standard_keys().iter().map(sign).collect::<Vec<_>>().join(" ")
    }

    /// Every key that a receiver may have made of this secret. A secret in the standard's own form has just one.
    fn standard_keys(&self) -> Vec<Vec<u8>> {
        let decode = |text: &str| IMPORTED_BASE64.decode(text).ok();
        let after_prefix = self.0.strip_prefix(PREFIX);
        if let Some(key) = after_prefix.and_then(decode) {
            return vec![key];
        }
        // The standard's libraries decode a secret with or without the prefix. Those for Python, PHP and Ruby skip
        // the `-` and `_` of URL-safe base64 and the others refuse them, while Node's `Buffer` reads them properly.
        let encoded = after_prefix.unwrap_or(&self.0).trim_end_matches('=');
        let readings = [encoded.replace(['-', '_'], ""), encoded.replace('-', "+").replace('_', "/")];
        let mut keys = vec![self.0.as_bytes().to_vec()];
        keys.extend(readings.iter().filter_map(|reading| decode(reading)));
        keys.dedup();
        keys
    }
}

/// The secret of a `svix` endpoint, which may be an ed25519 key.
impl Secret {
    pub fn generate_svix(signature_type: SignatureType, random: [u8; 32]) -> Self {
        Self(match signature_type {
            SignatureType::Hmac256 => format!("{PREFIX}{}", STANDARD.encode(&random[..24])),
            SignatureType::Ed25519 => {
                format!("{PRIVATE_KEY_PREFIX}{}", STANDARD.encode(SigningKey::from_bytes(&random).to_keypair_bytes()))
            }
        })
    }

    pub fn import_svix(text: &str) -> Result<Self, Invalid> {
        let text = text.trim();
        let remedy = if text.starts_with(PRIVATE_KEY_PREFIX) {
            if Self(text.to_owned()).private_key().is_some() {
                return Ok(Self(text.to_owned()));
            }
            "after whsk_, give the base64 of an ed25519 seed and its own public key, 64 bytes in all"
        } else if text.starts_with(PUBLIC_KEY_PREFIX) {
            "whpk_ is a public key, which cannot sign; give the private one, which starts with whsk_"
        } else {
            match IMPORTED_BASE64.decode(text.strip_prefix(PREFIX).unwrap_or(text)) {
                Ok(key) if (24..=75).contains(&key.len()) => return Ok(Self([PREFIX, &STANDARD.encode(key)].concat())),
                _ => "give whsec_ and the base64 of 24 to 75 bytes",
            }
        };
        Err(Invalid::request(remedy))
    }

    fn private_key(&self) -> Option<SigningKey> {
        let pair = IMPORTED_BASE64.decode(self.0.strip_prefix(PRIVATE_KEY_PREFIX)?).ok()?;
        SigningKey::from_keypair_bytes(&pair.try_into().ok()?).ok()
    }

    pub fn signature_type(&self) -> SignatureType {
        if self.0.starts_with(PRIVATE_KEY_PREFIX) { SignatureType::Ed25519 } else { SignatureType::Hmac256 }
    }

    /// What a receiver verifies with: the secret itself, or the public half of a key.
    pub fn for_receivers(self) -> Self {
        match self.private_key() {
            Some(key) => Self(format!("{PUBLIC_KEY_PREFIX}{}", STANDARD.encode(key.verifying_key()))),
            None => self,
        }
    }

    /// One of the signatures in `svix-signature`.
    pub fn sign_svix(&self, id: &str, unix_seconds: u64, body: &[&[u8]]) -> String {
        let Some(key) = self.private_key() else { return self.sign_standard(id, unix_seconds, body) };
        let mut signed = format!("{id}.{unix_seconds}.").into_bytes();
        body.iter().for_each(|part| signed.extend_from_slice(part));
        format!("v1a,{}", STANDARD.encode(key.sign(&signed).to_bytes()))
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

/// Checks a `t=…,v1=…` header as a receiver does. Ours and Stripe's have the same form.
pub fn verify(secret: &str, header: &str, body: &[u8], now_seconds: u64) -> bool {
    let values = |name: &'static str| header.split(',').filter_map(move |part| part.trim().strip_prefix(name));
    let Some(time) = values("t=").next() else { return false };
    let expected = mac(secret.as_bytes(), &[time.as_bytes(), b".", body]);
    is_fresh(time, now_seconds)
        && values("v1=").filter_map(|hex| hex::decode(hex).ok()).any(|tag| expected.clone().verify_slice(&tag).is_ok())
}

/// Checks Standard Webhooks' `webhook-signature` as a receiver does. `id` and `time` are the other two headers.
pub fn verify_standard(secret: &Secret, id: &str, time: &str, header: &str, body: &[u8], now_seconds: u64) -> bool {
    let stamp = format!("{id}.{time}.");
    let tags = || header.split(' ').filter_map(|part| STANDARD.decode(part.strip_prefix("v1,")?).ok());
    let has_signed = |key: &Vec<u8>| {
        let expected = mac_of_body(key, &stamp, &[body]);
        tags().any(|tag| expected.clone().verify_slice(&tag).is_ok())
    };
    is_fresh(time, now_seconds) && secret.standard_keys().iter().any(has_signed)
}

fn is_fresh(time: &str, now_seconds: u64) -> bool {
    time.parse::<u64>().is_ok_and(|time| time.abs_diff(now_seconds) <= TOLERANCE_SECONDS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_standard_webhooks_vector() {
        let secret = Secret::import("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let signature =
            secret.sign_standard("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, &[br#"{"test": 2432232314}"#]);
        assert_eq!(signature, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    #[test]
    fn the_published_vector_holds_without_the_prefix_too() {
        let secret = Secret::import("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let signature =
            secret.sign_standard("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, &[br#"{"test": 2432232314}"#]);
        assert_eq!(
            signature.split(' ').skip(1).collect::<Vec<_>>(),
            ["v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="]
        );
    }

    #[test]
    fn the_vectors_that_the_sdks_run() {
        let vectors: serde_json::Value = serde_json::from_str(include_str!("../../../sdk/vectors.json")).unwrap();
        let vectors = vectors["valid"].as_array().unwrap();
        assert!(!vectors.is_empty());
        for vector in vectors {
            let text = |field: &str| vector[field].as_str().unwrap();
            let secret = Secret::import(text("secret")).unwrap();
            let time = vector["timestamp"].as_u64().unwrap();
            assert_eq!(secret.sign(time, &[text("body").as_bytes()]), text("x_webhook_signature"));
            assert_eq!(secret.sign_standard(text("id"), time, &[text("body").as_bytes()]), text("webhook_signature"));
        }
    }

    #[test]
    fn standard_verification_takes_the_published_vector_and_nothing_near_it() {
        let secret = Secret::import("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let id = "msg_p5jXN8AQM9LWM0D4loKWxJek";
        let header = "v1,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
        let body = br#"{"test": 2432232314}"#;
        let check = |secret, id, body: &[u8], age: u64| {
            verify_standard(secret, id, "1614265330", header, body, 1_614_265_330 + age)
        };
        let other = Secret::generate([7; 32]);
        assert!(check(&secret, id, body, 300));
        assert!(!check(&secret, id, body, 301) && !check(&other, id, body, 0));
        assert!(!check(&secret, "msg_other", body, 0) && !check(&secret, id, b"{}", 0));
    }

    #[test]
    fn verification_needs_the_secret_the_body_and_a_fresh_time() {
        let secret = Secret::generate([7; 32]);
        let header = secret.sign(1000, &[b"{}"]);
        assert!(verify(secret.reveal(), &header, b"{}", 1300));
        assert!(!verify(secret.reveal(), &header, b"{}", 1301));
        assert!(!verify(secret.reveal(), &header, b"{ }", 1000) && !verify("other", &header, b"{}", 1000));
    }
}
