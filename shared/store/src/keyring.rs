//! The deployment's secrets, and sealing values under its keyring so that a copy of the table reveals none.

use std::collections::BTreeMap;
use std::sync::Arc;

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use watchpost_domain::ids::digest;
use watchpost_domain::stored::Sealed;
use watchpost_domain::time::SECOND;

use crate::cache::Expiring;
use crate::ports::{Random, SecretName};
use crate::{Error, Result, Store};

const NONCE_BYTES: usize = 24;
const MIN_KEY_CHARACTERS: usize = 32;

/// The text of a keyring with one fresh key.
pub fn new_keyring(random: &(dyn Random + 'static)) -> String {
    format!("{{\"current\": \"1\", \"1\": \"{}\"}}\n", hex::encode(random.bytes::<32>()))
}

struct Keyring {
    current: String,
    ciphers: BTreeMap<String, XChaCha20Poly1305>,
}

impl Keyring {
    fn parse(text: &str) -> Option<Self> {
        let mut keys: BTreeMap<String, String> = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        let current = keys.remove("current")?;
        if !keys.contains_key(&current) || keys.values().any(|key| key.len() < MIN_KEY_CHARACTERS) {
            return None;
        }
        let cipher = |key: &str| XChaCha20Poly1305::new(&digest(&[b"keyring", key.as_bytes()]).into());
        let ciphers = keys.into_iter().map(|(version, key)| (version, cipher(&key))).collect();
        Some(Self { current, ciphers })
    }

    fn open(&self, place: &str, sealed: &Sealed) -> Option<Vec<u8>> {
        let (nonce, msg) = sealed.bytes.split_first_chunk::<NONCE_BYTES>()?;
        let cipher = self.ciphers.get(&sealed.key_version)?;
        cipher.decrypt(&(*nonce).into(), Payload { msg, aad: place.as_bytes() }).ok()
    }
}

pub(crate) struct SecretCache {
    texts: Expiring<SecretName, Option<Arc<str>>>,
    keyring: Expiring<(), Arc<Keyring>>,
}

impl Default for SecretCache {
    fn default() -> Self {
        Self { texts: Expiring::new(8, 30 * SECOND), keyring: Expiring::new(4, 30 * SECOND) }
    }
}

impl Store {
    /// At most 30 seconds old.
    pub async fn secret(&self, name: SecretName) -> Result<Option<Arc<str>>> {
        let load = || async { Ok(self.secrets.read(name).await?.map(|text| text.trim().into())) };
        self.secret_cache.texts.get(name, self.now(), load).await
    }

    /// Makes the next use read the keyring afresh.
    pub fn forget_keyring(&self) {
        self.secret_cache.keyring.forget(&());
    }

    async fn keyring(&self) -> Result<Arc<Keyring>> {
        let load = || async {
            let text = self.secrets.read(SecretName::Keyring).await?;
            let remedy = "the keyring needs `current` to name a key, and keys of 32 characters or more";
            text.as_deref().and_then(Keyring::parse).map(Arc::new).ok_or_else(|| Error::Unreadable(remedy.into()))
        };
        self.secret_cache.keyring.get((), self.now(), load).await
    }

    /// `place` names the row and field, so that a sealed value copied elsewhere does not open.
    pub(crate) async fn seal(&self, place: &str, plain: &[u8]) -> Result<Sealed> {
        let keyring = self.keyring().await?;
        let nonce = self.random.bytes::<NONCE_BYTES>();
        let payload = Payload { msg: plain, aad: place.as_bytes() };
        let encrypted = keyring.ciphers[&keyring.current].encrypt(&nonce.into(), payload);
        let encrypted = encrypted.map_err(|_| Error::Unreadable(format!("cannot seal {place}")))?;
        Ok(Sealed { key_version: keyring.current.clone(), bytes: [&nonce[..], &encrypted].concat().into() })
    }

    pub(crate) async fn unseal(&self, place: &str, sealed: &Sealed) -> Result<Vec<u8>> {
        let mut keyring = self.keyring().await?;
        if !keyring.ciphers.contains_key(&sealed.key_version) {
            self.forget_keyring();
            keyring = self.keyring().await?;
        }
        let plain = keyring.open(place, sealed);
        plain.ok_or_else(|| Error::Unreadable(format!("keyring version {} does not open {place}", sealed.key_version)))
    }

    /// Moves a sealed value to the current key, if it is under another.
    pub(crate) async fn reseal(&self, place: &str, sealed: &mut Sealed) -> Result<()> {
        if sealed.key_version != self.keyring().await?.current {
            *sealed = self.seal(place, &self.unseal(place, sealed).await?).await?;
        }
        Ok(())
    }
}
