//! The secrets in Secrets Manager.

use async_trait::async_trait;
use aws_sdk_secretsmanager::Client;
use watchpost_store::ports::{SecretName, Secrets, Unavailable};

use crate::errors::describe;
use crate::turns::{SECRET_CALLS, Turns};

/// Names or ARNs. A function is given only those that its role may read.
pub struct SecretIds {
    pub keyring: Option<String>,
    pub operator_key: Option<String>,
    pub stripe: Option<String>,
}

pub struct SecretsManager {
    client: Client,
    ids: SecretIds,
    turns: Turns,
}

impl SecretsManager {
    pub fn new(client: Client, ids: SecretIds) -> Self {
        Self { client, ids, turns: Turns::new(SECRET_CALLS) }
    }
}

#[async_trait]
impl Secrets for SecretsManager {
    async fn read(&self, name: SecretName) -> Result<Option<String>, Unavailable> {
        let id = match name {
            SecretName::Keyring => &self.ids.keyring,
            SecretName::OperatorKey => &self.ids.operator_key,
            SecretName::Stripe => &self.ids.stripe,
        };
        let Some(id) = id else { return Ok(None) };
        let reply = self.turns.take(|| self.client.get_secret_value().secret_id(id).send()).await;
        let reply = reply.map_err(|error| Unavailable(format!("the secret {id}: {}", describe(&error))))?;
        let text = reply.secret_string.ok_or_else(|| Unavailable(format!("the secret {id} is binary, not text")))?;
        // A value stored from a file ends in a line break.
        Ok(Some(text.trim().to_owned()))
    }
}
