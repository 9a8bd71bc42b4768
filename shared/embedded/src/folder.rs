//! The data folder: its lock, and the files that stand in for Secrets Manager.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use watchpost_service::access::new_operator_key;
use watchpost_store::new_keyring;
use watchpost_store::ports::{SecretName, Secrets, SystemRandom, Unavailable};

use crate::OpenError;

pub const ADMIN_KEY_FILE: &str = "admin.key";
pub const KEYRING_FILE: &str = "keyring.json";
pub(crate) const STORE: &str = "store";

pub struct Folder {
    path: PathBuf,
    /// Whether this start wrote a new operator key.
    pub made_admin_key: bool,
    pub(crate) stripe_secret: Option<String>,
    _lock: File,
}

impl Folder {
    /// Locks it, and makes whatever a new one lacks.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        let lock = File::create(path.join("lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => OpenError::InUse,
            TryLockError::Error(error) => error.into(),
        })?;
        let mut folder = Self { path: path.to_owned(), made_admin_key: false, stripe_secret: None, _lock: lock };
        if folder.read(KEYRING_FILE)?.is_none() {
            if folder.store().try_exists()? {
                return Err(OpenError::KeyringMissing);
            }
            folder.write(KEYRING_FILE, &new_keyring(&SystemRandom))?;
        }
        if folder.read(ADMIN_KEY_FILE)?.is_none() {
            folder.write_new_admin_key()?;
            folder.made_admin_key = true;
        }
        // The folder itself may have existed, open to others, and the store holds customers' data.
        DirBuilder::new().recursive(true).mode(0o700).create(folder.store())?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.path.join(STORE)
    }

    pub fn write_new_admin_key(&self) -> io::Result<()> {
        self.write(ADMIN_KEY_FILE, &format!("{}\n", new_operator_key(&SystemRandom)))
    }

    pub fn read(&self, name: &str) -> io::Result<Option<String>> {
        match fs::read_to_string(self.path.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some),
        }
    }

    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        write_file(&self.path, name, text)
    }
}

/// Whole or not at all, durable, and with mode 0600.
pub(crate) fn write_file(folder: &Path, name: &str, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    File::open(folder)?.sync_all()
}

#[async_trait]
impl Secrets for Folder {
    async fn read(&self, name: SecretName) -> Result<Option<String>, Unavailable> {
        let file = match name {
            SecretName::Keyring => KEYRING_FILE,
            SecretName::OperatorKey => ADMIN_KEY_FILE,
            SecretName::Stripe => return Ok(self.stripe_secret.clone()),
        };
        Self::read(self, file).map_err(|error| Unavailable(format!("{file}: {error}")))
    }
}
