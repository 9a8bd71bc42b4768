//! The real adapter and SDK against dynoxide, an emulator that runs inside the test.

use std::sync::Arc;

use async_trait::async_trait;
use aws_sdk_dynamodb::types::*;
use serde_json::json;
use tokio::net::TcpListener;
use watchpost_aws::{DynamoTable, dynamodb_client};
use watchpost_domain::time::MINUTE;
use watchpost_store::ports::{Expect, Index, IndexEntry, Item, Key, Page, Ports, Query, Table, TableError, Write};
use watchpost_tests::app::App;
use watchpost_tests::client::text;

const NAME: &str = "watchpost";

/// An empty table with the keys and indexes of `template.yaml`.
pub async fn table() -> DynamoTable {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let client = dynamodb_client(&format!("http://{}", listener.local_addr().unwrap()));
    tokio::spawn(dynoxide::server::serve_on(listener, dynoxide::Database::memory().unwrap()));

    let key = |name: &str, kind| KeySchemaElement::builder().attribute_name(name).key_type(kind).build().unwrap();
    let keys = |partition, sort| Some(vec![key(partition, KeyType::Hash), key(sort, KeyType::Range)]);
    let index = |name: &str, partition, sort| {
        let keys_only = Projection::builder().projection_type(ProjectionType::KeysOnly).build();
        let index = GlobalSecondaryIndex::builder().index_name(name).set_key_schema(keys(partition, sort));
        index.projection(keys_only).build().unwrap()
    };
    let attributes = ["pk", "sk", "lp", "ls", "tp", "ts"].map(|name| {
        AttributeDefinition::builder().attribute_name(name).attribute_type(ScalarAttributeType::S).build().unwrap()
    });
    let create = client.create_table().table_name(NAME).billing_mode(BillingMode::PayPerRequest);
    let create = create.set_attribute_definitions(Some(attributes.into())).set_key_schema(keys("pk", "sk"));
    let indexes = vec![index("listed", "lp", "ls"), index("timers", "tp", "ts")];
    create.set_global_secondary_indexes(Some(indexes)).send().await.unwrap();
    DynamoTable::new(client, NAME.into())
}

/// Every read and condition is DynamoDB's. The embedded table stands in for its stream.
struct Streamed {
    table: DynamoTable,
    stream: Arc<dyn Table>,
}

#[async_trait]
impl Table for Streamed {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.table.get(keys).await
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        self.table.query(query).await
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        self.table.query_index(index, query).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        self.table.write(writes).await?;
        for write in writes {
            if let Write::Put(item @ Item { signal: true, .. }, _) = write {
                self.stream.write(&[Write::Put(item.clone(), Expect::Anything)]).await?;
            }
        }
        Ok(())
    }
}

#[tokio::test]
async fn the_product_retries_matches_and_lists_on_dynamodb() {
    let table = table().await;
    let app =
        App::start_with(|ports| Ports { table: Arc::new(Streamed { table, stream: ports.table }), ..ports }).await;
    let (hook, endpoint) = app.subscribe(&[500, 200]).await;
    app.publish("paid").await;
    app.advance(MINUTE).await;
    assert_eq!(hook.data(), ["paid", "paid"]);
    assert!(hook.received()[1].is_signed_with(&text(&endpoint["secret"])));
    assert_eq!(app.deliveries(&endpoint).await[0]["status"], "delivered");

    app.plan(json!({"watch_item_limit": 1, "event_read_limit": 1})).await;
    app.admin.put("/v1/admin/event-types/flood.changed", json!({"audience": "feed"})).await;
    let watch = app.api.idempotent("watch").post("/v1/watches", json!({"items": [{"key": "Łódź"}]})).await;
    let hook = app.receivers.hook(&[]);
    app.api.put(&format!("/v1/watches/{}/webhook", text(&watch["id"])), json!({"url": hook.url})).await;
    let event = json!({"type": "flood.changed", "subject": {"keys": ["Łódź"]}, "data": "rising"});
    app.admin.post("/v1/admin/events", event).await;
    app.settle().await;
    assert_eq!(hook.data(), ["rising"]);
    assert_eq!(app.api.get("/v1/events").await[0]["data"], "rising");
}
