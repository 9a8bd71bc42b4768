//! Changing the keyring and the first operator key while traffic flows.
//!
//! The server does this itself. It is the only process that has read them, so nothing has to wait for a change to spread.

use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use watchpost_domain::time::{DAY, HOUR, MINUTE, Timestamp};
use watchpost_embedded::{ADMIN_KEY_FILE, Folder, KEYRING_FILE};
use watchpost_service::jobs::JobStatus;
use watchpost_service::{Caller, Service};
use watchpost_store::{KeyringText, Store};

/// The answers kept for an `Idempotency-Key` are sealed too. They are not resealed, and expire after a day.
const OLD_KEY_LIFETIME: Duration = DAY.saturating_add(MINUTE);

pub struct Keys {
    pub folder: Arc<Folder>,
    pub store: Arc<Store>,
    pub service: Service,
}

impl Keys {
    pub async fn rotate_keyring(&self) -> Result<String> {
        let mut keyring = self.read_keyring()?;
        keyring.rotate(self.store.random());
        self.write_keyring(&keyring).await?;
        let version = keyring.current;
        tracing::info!(version, "rotated the keyring");
        let remark = self.reseal().await?;
        Ok(format!("Stored secrets are now sealed with key {version}.{remark} Run drop-old-keys after 24 hours."))
    }

    pub async fn drop_old_keys(&self) -> Result<String> {
        let mut keyring = self.read_keyring()?;
        let versions = keyring.drop_old_keys().join(", ");
        if versions.is_empty() {
            return Ok("The keyring has no old keys.".into());
        }
        let changed_at =
            Timestamp::EPOCH + self.keyring_file()?.metadata()?.modified()?.duration_since(SystemTime::UNIX_EPOCH)?;
        let left = (changed_at + OLD_KEY_LIFETIME).since(self.store.now());
        let hours = (left.div_duration_f64(HOUR) * 10.0).ceil() / 10.0;
        ensure!(left.is_zero(), "answers kept for Idempotency-Key may still need the old keys; wait {hours} hours");
        // In case the rotation was cut short before its own reseal.
        let remark = self.reseal().await?;
        self.write_keyring(&keyring).await?;
        tracing::info!(versions, "dropped old keys from the keyring");
        Ok(format!("Dropped key {versions}.{remark}"))
    }

    /// Revokes first, so that the leak ends at once and a run that is cut short can be repeated.
    pub async fn replace_operator_key(&self) -> Result<String> {
        self.service.revoke_first_key(&Caller::folder_owner()).await?;
        self.folder.write_new_admin_key()?;
        self.store.forget_operator_key();
        tracing::info!("replaced the first operator key");
        Ok(format!("The old key is revoked. The new one is in the data folder's {ADMIN_KEY_FILE}."))
    }

    fn keyring_file(&self) -> Result<File> {
        Ok(File::open(self.folder.path().join(KEYRING_FILE))?)
    }

    fn read_keyring(&self) -> Result<KeyringText> {
        Ok(KeyringText::parse(self.folder.read(KEYRING_FILE)?.as_deref())?)
    }

    async fn write_keyring(&self, keyring: &KeyringText) -> Result<()> {
        self.folder.write(KEYRING_FILE, &format!("{}\n", serde_json::to_string(keyring)?))?;
        self.store.refresh_keyring().await?;
        // Dated by the service's clock, since that is what the kept answers expire by.
        let now = SystemTime::UNIX_EPOCH + self.store.now().since(Timestamp::EPOCH);
        Ok(self.keyring_file()?.set_modified(now)?)
    }

    /// Returns a sentence about what it had to skip, or nothing.
    async fn reseal(&self) -> Result<String> {
        let caller = Caller::folder_owner();
        let id = self.service.start_reseal(&caller).await?.value.job_id;
        loop {
            let job = self.service.get_job(&caller, id.as_str()).await?;
            match (job.status, job.skipped) {
                (JobStatus::Running, _) => tokio::time::sleep(Duration::from_millis(50)).await,
                (JobStatus::Done, 0) => return Ok(String::new()),
                (JobStatus::Done, skipped) => {
                    return Ok(format!(" The reseal skipped {skipped} that could not be read, which the log names."));
                }
            }
        }
    }
}
