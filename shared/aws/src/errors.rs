//! What the SDK's errors mean to the service.

use std::error::Error;
use std::iter::successors;

use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use watchpost_store::ports::TableError;

/// A line for the log. The SDK's own long form quotes the raw reply, which may hold a row or a secret.
pub fn describe<E: Error + ProvideErrorMetadata + 'static>(error: &SdkError<E>) -> String {
    match error.code() {
        Some(code) => format!("{code}: {}", error.message().unwrap_or_default()),
        None => {
            let causes = successors(Some(error as &dyn Error), |&error| error.source());
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
        }
    }
}

pub fn table_error<E: Error + ProvideErrorMetadata + 'static>(error: SdkError<E>) -> TableError {
    let rejected = error.raw_response().is_some_and(|reply| reply.status().is_client_error());
    match error.code() {
        Some("ConditionalCheckFailedException") => TableError::ConditionFailed,
        Some("TransactionConflictException") => TableError::Conflict,
        Some("ProvisionedThroughputExceededException" | "RequestLimitExceeded" | "ThrottlingException") => {
            TableError::Throttled
        }
        Some("TransactionInProgressException") => TableError::Unknown(describe(&error)),
        _ if rejected => TableError::Refused(describe(&error)),
        _ => TableError::Unknown(describe(&error)),
    }
}

/// One exception stands for every way that a transaction is turned down, with a reason for each write.
pub fn transaction_error(error: SdkError<TransactWriteItemsError>) -> TableError {
    let Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) = error.as_service_error() else {
        return table_error(error);
    };
    let any = |code| cancelled.cancellation_reasons().iter().any(|reason| reason.code() == Some(code));
    if any("ConditionalCheckFailed") {
        TableError::ConditionFailed
    } else if any("TransactionConflict") {
        TableError::Conflict
    } else if any("ThrottlingError") || any("ProvisionedThroughputExceeded") {
        TableError::Throttled
    } else {
        TableError::Refused(describe(&error))
    }
}
