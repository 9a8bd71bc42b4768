//! Builds the service or the engine from the variables that `template.yaml` sets.

use std::sync::Arc;

use lambda_runtime::Error;
use watchpost_aws::{Clients, DynamoTable, QueueUrls, SecretIds, SecretsManager, SqsQueue};
use watchpost_domain::guard::Guard;
use watchpost_engine::Engine;
use watchpost_outbound::{Outbound, RootsError};
use watchpost_service::{Options, Service};
use watchpost_store::Store;
use watchpost_store::ports::{Ports, SystemClock, SystemRandom};

/// Makes no request, so a cold start waits for nothing.
pub async fn start_service() -> Result<Service, Error> {
    let (ports, guard) = start(|_| Ok(())).await?;
    let tile_url = optional("WATCHPOST_TILE_URL").map(|url| url.parse()).transpose();
    let tile_url = tile_url.map_err(|error| format!("WATCHPOST_TILE_URL: {error}"))?;
    // An instance sees only a part of a workspace's requests, so their rate is left to the gateway.
    let options = Options { guard, public_url: optional("WATCHPOST_PUBLIC_URL"), requests_per_second: None, tile_url };
    Ok(Service::new(Store::new(&ports), &ports, options))
}

/// Makes no request either.
pub async fn start_engine() -> Result<Engine, Error> {
    let (ports, _) = start(|_| Ok(())).await?;
    engine(&ports)
}

/// Also reads the root certificates, and fails if there are none.
pub async fn start_sender() -> Result<Engine, Error> {
    let (ports, _) = start(Outbound::check_roots).await?;
    engine(&ports)
}

fn engine(ports: &Ports) -> Result<Engine, Error> {
    Ok(Engine::new(Store::new(ports), ports, &required("WATCHPOST_PUBLIC_URL")?))
}

type NetworkCheck = fn(&Outbound) -> Result<(), RootsError>;

async fn start(check_network: NetworkCheck) -> Result<(Ports, Guard), Error> {
    crate::logs::init();
    configure(check_network).await.inspect_err(|error| tracing::error!(%error, "cannot start"))
}

async fn configure(check_network: NetworkCheck) -> Result<(Ports, Guard), Error> {
    let allowed = optional("WATCHPOST_ALLOW_RECEIVERS").unwrap_or_default();
    let guard: Guard = allowed.parse().map_err(|error| format!("WATCHPOST_ALLOW_RECEIVERS: {error}"))?;
    let network = Outbound::new(guard.clone());
    check_network(&network)?;
    let queues = QueueUrls {
        sends: required("WATCHPOST_SENDS_QUEUE")?,
        slow_sends: required("WATCHPOST_SLOW_SENDS_QUEUE")?,
        jobs: required("WATCHPOST_JOBS_QUEUE")?,
    };
    let secrets = SecretIds {
        keyring: optional("WATCHPOST_KEYRING_ID"),
        operator_key: optional("WATCHPOST_OPERATOR_KEY_ID"),
        stripe: optional("WATCHPOST_STRIPE_SECRET_ID"),
    };
    let clients = Clients::from_env().await;
    let ports = Ports {
        table: Arc::new(DynamoTable::new(clients.dynamodb, required("WATCHPOST_TABLE")?)),
        queue: Arc::new(SqsQueue::new(clients.sqs, queues, required("WATCHPOST_FAIR_QUEUES")? == "true")),
        secrets: Arc::new(SecretsManager::new(clients.secrets, secrets)),
        network: Arc::new(network),
        clock: Arc::new(SystemClock),
        random: Arc::new(SystemRandom),
    };
    Ok((ports, guard))
}

/// A template's parameter that is left out arrives as an empty variable.
pub fn optional(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String, String> {
    optional(name).ok_or_else(|| format!("{name} is not set; `sam deploy` sets it from template.yaml"))
}
