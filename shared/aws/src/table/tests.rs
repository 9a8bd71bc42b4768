//! What a busy DynamoDB does and no emulator will. The conformance suite covers the rest.

use serde_json::{Value, json};

use super::*;
use crate::fake::Fake;

fn failure(status: u16, kind: &str) -> (u16, Value) {
    (status, json!({"__type": format!("com.amazonaws.dynamodb.v20120810#{kind}"), "message": "no"}))
}

fn cancelled(second_reason: &str) -> (u16, Value) {
    let (status, mut body) = failure(400, "TransactionCanceledException");
    body["CancellationReasons"] = json!([{"Code": "None"}, {"Code": second_reason}]);
    (status, body)
}

/// The error of a write of so many items, which must have been sent just once.
async fn write_error(items: usize, reply: (u16, Value)) -> TableError {
    let fake = Fake::answering([reply]).await;
    let writes: Vec<_> = (0..items).map(|n| Write::Delete(Key::new("p", n.to_string()), Expect::Absent)).collect();
    let error = DynamoTable::new(fake.clients().dynamodb, "t".into()).write(&writes).await.unwrap_err();
    assert_eq!(fake.requests().len(), 1);
    error
}

#[tokio::test]
async fn a_plain_write_tells_its_failures_apart() {
    for (kind, expected) in [
        ("ConditionalCheckFailedException", TableError::ConditionFailed),
        ("TransactionConflictException", TableError::Conflict),
        ("ProvisionedThroughputExceededException", TableError::Throttled),
        ("ThrottlingException", TableError::Throttled),
        ("AccessDeniedException", TableError::Refused("AccessDeniedException: no".into())),
    ] {
        assert_eq!(write_error(1, failure(400, kind)).await, expected);
    }
}

#[tokio::test]
async fn a_cancelled_transaction_is_read_by_its_reasons() {
    assert_eq!(write_error(2, cancelled("ConditionalCheckFailed")).await, TableError::ConditionFailed);
    assert_eq!(write_error(2, cancelled("TransactionConflict")).await, TableError::Conflict);
    assert_eq!(write_error(2, cancelled("ThrottlingError")).await, TableError::Throttled);
    assert!(matches!(write_error(2, cancelled("ValidationError")).await, TableError::Refused(_)));
}

#[tokio::test]
async fn a_write_that_may_have_happened_is_unknown() {
    assert!(matches!(write_error(1, failure(500, "InternalServerError")).await, TableError::Unknown(_)));
    assert!(matches!(write_error(2, failure(400, "TransactionInProgressException")).await, TableError::Unknown(_)));
}

fn batch(found: &[&str], unprocessed: &[&str]) -> (u16, Value) {
    let row = |sort| json!({"pk": {"S": "p"}, "sk": {"S": sort}, "v": {"N": u64::MAX.to_string()}, "b": {"B": ""}});
    let rows: Vec<_> = found.iter().map(row).collect();
    let keys: Vec<_> = unprocessed.iter().map(|sort| json!({"pk": {"S": "p"}, "sk": {"S": sort}})).collect();
    (200, json!({"Responses": {"t": rows}, "UnprocessedKeys": {"t": {"Keys": keys}}}))
}

#[tokio::test]
async fn an_unprocessed_key_is_asked_for_again_and_never_taken_for_missing() {
    let fake = Fake::answering([batch(&["c"], &["a"]), batch(&["a"], &[]), batch(&[], &["a", "b", "c"])]).await;
    let table = DynamoTable::new(fake.clients().dynamodb, "t".into());
    let keys = ["a", "b", "c"].map(|sort| Key::new("p", sort));

    let found: Vec<_> = table.get(&keys).await.unwrap().into_iter().map(|item| Some(item?.key.sort)).collect();
    assert_eq!(found, [Some("a".into()), None, Some("c".into())]);
    let again = json!({"Keys": [{"pk": {"S": "p"}, "sk": {"S": "a"}}], "ConsistentRead": true});
    assert_eq!(fake.requests()[1]["RequestItems"]["t"], again);

    assert_eq!(table.get(&keys).await, Err(TableError::Throttled));
}
