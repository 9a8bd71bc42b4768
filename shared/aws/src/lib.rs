//! The service's ports on DynamoDB, SQS and Secrets Manager. No other crate names the AWS SDK.

mod clients;
mod errors;
#[cfg(test)]
mod fake;
mod queue;
mod row;
mod secrets;
mod table;
mod turns;

pub use self::clients::{Clients, dynamodb_client};
pub use self::queue::{QueueUrls, SqsQueue, wakes_in};
pub use self::row::signalled_item;
pub use self::secrets::{SecretIds, SecretsManager};
pub use self::table::DynamoTable;
