//! SDK clients with bounded waits.

use std::time::Duration;

use aws_config::environment::{EnvironmentVariableCredentialsProvider, EnvironmentVariableRegionProvider};
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_dynamodb::config::{Credentials, SharedCredentialsProvider, SharedHttpClient};
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;

use crate::turns::TABLE_CALLS;

/// The SDK's own default is to wait for minutes, far beyond any function's life.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(4);
const OPERATION_TIMEOUT: Duration = Duration::from_secs(9);
/// Lambda and AWS's servers both drop idle connections, and a frozen process does not hear of it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);

pub struct Clients {
    pub dynamodb: aws_sdk_dynamodb::Client,
    pub sqs: aws_sdk_sqs::Client,
    pub secrets: aws_sdk_secretsmanager::Client,
}

impl Clients {
    /// Takes the credentials and region that Lambda puts in the environment. `AWS_ENDPOINT_URL` is honoured.
    pub async fn from_env() -> Self {
        let loader = aws_config::defaults(behavior())
            .credentials_provider(EnvironmentVariableCredentialsProvider::new())
            .region(EnvironmentVariableRegionProvider::new())
            .http_client(http_client())
            .timeout_config(timeouts());
        Self::new(&loader.load().await)
    }

    /// For an emulator, which takes any credentials.
    pub(crate) fn at(endpoint_url: &str) -> Self {
        let config = SdkConfig::builder()
            .behavior_version(behavior())
            .endpoint_url(endpoint_url)
            .region(Region::new("us-east-1"))
            .credentials_provider(SharedCredentialsProvider::new(Credentials::new("test", "test", None, None, "dummy")))
            .http_client(http_client())
            .timeout_config(timeouts());
        Self::new(&config.build())
    }

    fn new(config: &SdkConfig) -> Self {
        // After a lost reply, a blind retry of a conditional write would fail on that write's own effect.
        let table = aws_sdk_dynamodb::config::Builder::from(config).retry_config(RetryConfig::disabled());
        Self {
            dynamodb: aws_sdk_dynamodb::Client::from_conf(table.build()),
            sqs: aws_sdk_sqs::Client::new(config),
            secrets: aws_sdk_secretsmanager::Client::new(config),
        }
    }
}

/// A client for a DynamoDB emulator, set up as the functions' own is.
pub fn dynamodb_client(endpoint_url: &str) -> aws_sdk_dynamodb::Client {
    Clients::at(endpoint_url).dynamodb
}

/// Named, so that an SDK update cannot change defaults unnoticed.
fn behavior() -> BehaviorVersion {
    BehaviorVersion::v2026_12_14()
}

fn timeouts() -> TimeoutConfig {
    TimeoutConfig::builder().operation_attempt_timeout(ATTEMPT_TIMEOUT).operation_timeout(OPERATION_TIMEOUT).build()
}

fn http_client() -> SharedHttpClient {
    let pool = aws_smithy_http_client::Builder::new().pool_idle_timeout(IDLE_TIMEOUT);
    pool.pool_max_idle_per_host(TABLE_CALLS).tls_provider(Provider::Rustls(CryptoMode::AwsLc)).build_https()
}
