//! Revoking the operator key that is in the deployment's secret, for a host that is about to replace it.

use watchpost_store::records::access::ApiKey;
use watchpost_store::{PAGE, Range, keys};

use super::tokens::{OPERATOR_PREFIX, hash};
use crate::{Caller, Result, Service};

impl Service {
    /// It does no harm if the key is revoked already.
    pub async fn revoke_first_key(&self, caller: &Caller) -> Result<()> {
        self.store.forget_operator_key();
        let Some(secret) = self.store.operator_key().await? else { return Ok(()) };
        let token = [OPERATOR_PREFIX, secret.trim_start_matches(OPERATOR_PREFIX)].concat();
        // A key that was never used has no row to revoke until this. One that is refused needs none.
        let _ = self.authenticate(&token).await;
        let mut operator_keys = self.store.scan(vec![keys::api_keys(None)], Range::all(), PAGE);
        while let Some((id, key)) = operator_keys.next_row::<ApiKey>().await? {
            if key.hash == hash(&token) {
                return self.revoke_key(caller, None, &id).await;
            }
        }
        Ok(())
    }
}
