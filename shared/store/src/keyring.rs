//! Sealing values under the deployment's keyring, so that a copy of the table reveals none.

use std::collections::BTreeMap;
use std::sync::Arc;

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use serde::{Deserialize, Serialize};
use watchpost_domain::ids::digest;
use watchpost_domain::stored::Sealed;

use crate::ports::{Random, SecretName};
use crate::tasks::rare;
use crate::{Error, Result, Store};

const NONCE_BYTES: usize = 24;
const MIN_KEY_CHARACTERS: usize = 32;

/// The text of a keyring with one fresh key.
pub fn new_keyring(random: &(dyn Random + 'static)) -> String {
    format!("{{\"current\": \"1\", \"1\": \"{}\"}}\n", hex::encode(random.bytes::<32>()))
}

/// A keyring as it is written down.
#[derive(Serialize, Deserialize)]
pub struct KeyringText {
    pub current: String,
    /// By version.
    #[serde(flatten)]
    keys: BTreeMap<String, String>,
}

impl KeyringText {
    pub fn parse(text: Option<&str>) -> Result<Self> {
        let is_usable = |keyring: &Self| {
            keyring.keys.contains_key(&keyring.current)
                && keyring.keys.values().all(|key| key.len() >= MIN_KEY_CHARACTERS)
        };
        let keyring = text.and_then(|text| serde_json::from_str(text.trim_start_matches('\u{feff}')).ok());
        let remedy = "the keyring needs `current` to name a key, and keys of 32 characters or more";
        keyring.filter(is_usable).ok_or_else(|| Error::Unreadable(remedy.into()))
    }

    /// Adds a fresh key, and makes it the current one.
    pub fn rotate(&mut self, random: &(dyn Random + 'static)) {
        let newest = self.keys.keys().filter_map(|version| version.parse::<u32>().ok()).max();
        self.current = (u64::from(newest.unwrap_or(0)) + 1).to_string();
        self.keys.insert(self.current.clone(), hex::encode(random.bytes::<32>()));
    }

    /// Returns their versions.
    pub fn drop_old_keys(&mut self) -> Vec<String> {
        self.keys.extract_if(.., |version, _| *version != self.current).map(|(version, _)| version).collect()
    }
}

pub(crate) struct Keyring {
    current: String,
    ciphers: BTreeMap<String, XChaCha20Poly1305>,
}

impl Keyring {
    fn of(KeyringText { current, keys }: KeyringText) -> Self {
        let cipher = |key: &str| XChaCha20Poly1305::new(&digest(&[b"keyring", key.as_bytes()]).into());
        Self { current, ciphers: keys.into_iter().map(|(version, key)| (version, cipher(&key))).collect() }
    }

    fn open(&self, place: &str, sealed: &Sealed) -> Option<Vec<u8>> {
        let (nonce, msg) = sealed.bytes.split_first_chunk::<NONCE_BYTES>()?;
        let cipher = self.ciphers.get(&sealed.key_version)?;
        cipher.decrypt(&(*nonce).into(), Payload { msg, aad: place.as_bytes() }).ok()
    }
}

impl Store {
    async fn read_keyring(&self) -> Result<Keyring> {
        let text = self.secrets.read(SecretName::Keyring).await?;
        KeyringText::parse(text.as_deref()).map(Keyring::of)
    }

    /// For sealing, which must follow a rotation.
    async fn keyring(&self) -> Result<Arc<Keyring>> {
        self.secret_cache.keyring.recent(self.clock(), || self.read_keyring()).await
    }

    /// Reads the keyring now, however recent this process's copy is.
    pub async fn refresh_keyring(&self) -> Result<()> {
        let cache = &self.secret_cache.keyring;
        cache.newer_than(cache.last().as_ref(), self.clock(), self.read_keyring()).await.map(drop)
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

    /// A copy of any age will do as long as it opens the value, so a sender reads the keyring about once in its life.
    pub(crate) async fn unseal(&self, place: &str, sealed: &Sealed) -> Result<Vec<u8>> {
        let cache = &self.secret_cache.keyring;
        let last = cache.last();
        if let Some(plain) = last.as_ref().and_then(|keyring| keyring.open(place, sealed)) {
            return Ok(plain);
        }
        let plain = rare(cache.newer_than(last.as_ref(), self.clock(), self.read_keyring())).await?.open(place, sealed);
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
