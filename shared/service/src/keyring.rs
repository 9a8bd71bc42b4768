//! Sealing secrets under the versioned keyring, so that a copy of the table reveals none.

use std::collections::BTreeMap;
use std::sync::Arc;

use chacha20poly1305::aead::{Aead, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use watchpost_domain::ids::digest;
use watchpost_domain::stored::Sealed;

use crate::ports::{Random, SecretName};
use crate::{Error, Result, Service};

const NONCE_BYTES: usize = 24;
const MIN_KEY_CHARACTERS: usize = 32;

pub struct Keyring {
    current: String,
    ciphers: BTreeMap<String, XChaCha20Poly1305>,
}

/// The text of a keyring with one fresh key.
pub fn new_keyring(random: &(dyn Random + 'static)) -> String {
    format!("{{\"current\": \"1\", \"1\": \"{}\"}}\n", hex::encode(random.bytes::<32>()))
}

impl Keyring {
    fn parse(text: &str) -> Option<Self> {
        let mut keys: BTreeMap<String, String> = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        let current = keys.remove("current")?;
        let sound = keys.contains_key(&current) && keys.values().all(|key| key.len() >= MIN_KEY_CHARACTERS);
        let cipher = |key: &str| XChaCha20Poly1305::new(&digest(&[b"keyring", key.as_bytes()]).into());
        sound.then(|| Self {
            current,
            ciphers: keys.into_iter().map(|(version, key)| (version, cipher(&key))).collect(),
        })
    }
}

impl Service {
    pub(crate) async fn secret(&self, name: SecretName) -> Result<Option<Arc<str>>> {
        let load = async { Ok(self.ports.secrets.read(name).await?.map(|text| text.trim().into())) };
        self.caches.secrets.get(name, self.now(), load).await
    }

    async fn keyring(&self) -> Result<Arc<Keyring>> {
        let load = async {
            let text = self.ports.secrets.read(SecretName::Keyring).await?;
            let remedy = "the keyring needs `current` to name a key, and keys of 32 characters or more";
            text.as_deref().and_then(Keyring::parse).map(Arc::new).ok_or_else(|| Error::Unreadable(remedy.into()))
        };
        self.caches.keyring.get((), self.now(), load).await
    }

    /// `place` names the row and field, so that a sealed value copied elsewhere does not open.
    pub(crate) async fn seal(&self, place: &str, plain: &[u8]) -> Result<Sealed> {
        let (keyring, nonce) = (self.keyring().await?, self.ports.random.bytes::<NONCE_BYTES>());
        let sealed =
            keyring.ciphers[&keyring.current].encrypt(&nonce.into(), Payload { msg: plain, aad: place.as_bytes() });
        let sealed = sealed.map_err(|_| Error::Unreadable(format!("cannot seal {place}")))?;
        Ok(Sealed { key_version: keyring.current.clone(), bytes: [&nonce[..], &sealed].concat().into() })
    }

    pub(crate) async fn unseal(&self, place: &str, sealed: &Sealed) -> Result<Vec<u8>> {
        let mut keyring = self.keyring().await?;
        if !keyring.ciphers.contains_key(&sealed.key_version) {
            self.caches.keyring.forget(&());
            keyring = self.keyring().await?;
        }
        let open = || {
            let (nonce, msg) = sealed.bytes.split_first_chunk::<NONCE_BYTES>()?;
            keyring
                .ciphers
                .get(&sealed.key_version)?
                .decrypt(&(*nonce).into(), Payload { msg, aad: place.as_bytes() })
                .ok()
        };
        open().ok_or_else(|| Error::Unreadable(format!("keyring version {} does not open {place}", sealed.key_version)))
    }

    /// Moves a sealed value to the current key, if it is under another.
    pub(crate) async fn reseal(&self, place: &str, sealed: &mut Sealed) -> Result<()> {
        if sealed.key_version != self.keyring().await?.current {
            *sealed = self.seal(place, &self.unseal(place, sealed).await?).await?;
        }
        Ok(())
    }
}
