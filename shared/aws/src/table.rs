//! The table on DynamoDB.

use std::collections::HashMap;
use std::time::Duration;

use async_trait::async_trait;
use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::query::builders::QueryFluentBuilder;
use aws_sdk_dynamodb::types::{AttributeValue, Delete, KeysAndAttributes, Put, Select, TransactWriteItem};
use watchpost_store::ports::{
    Expect, Index, IndexEntry, Item, Key, Page, Query, Table, TableError, Write, check_keys, check_writes,
};

use crate::errors::{table_error, transaction_error};
use crate::row::{Row, index_layout};
use crate::turns::{TABLE_CALLS, Turns};

type Attributes = HashMap<String, AttributeValue>;

/// Before asking again for the keys that a batch left out, which DynamoDB does when a partition is busy.
const UNPROCESSED_PAUSE: Duration = Duration::from_millis(20);

pub struct DynamoTable {
    client: Client,
    name: String,
    turns: Turns,
}

impl DynamoTable {
    pub fn new(client: Client, table_name: String) -> Self {
        Self { client, name: table_name, turns: Turns::new(TABLE_CALLS) }
    }

    async fn get_items(&self, keys: &[Key], consistent: bool) -> Result<Vec<Option<Item>>, TableError> {
        check_keys(keys)?;
        match keys {
            [key] => Ok(vec![self.turns.take(|| self.get_one(key, consistent)).await?]),
            _ => self.turns.take(|| self.get_many(keys, consistent)).await,
        }
    }

    async fn get_one(&self, key: &Key, consistent: bool) -> Result<Option<Item>, TableError> {
        let request = self.client.get_item().table_name(&self.name).set_key(Some(key_attributes(key)));
        request.consistent_read(consistent).send().await.map_err(table_error)?.item.map(item).transpose()
    }

    async fn get_many(&self, keys: &[Key], consistent: bool) -> Result<Vec<Option<Item>>, TableError> {
        let mut found = HashMap::with_capacity(keys.len());
        let mut wanted: Vec<_> = keys.iter().map(key_attributes).collect();
        while !wanted.is_empty() {
            let asked = wanted.len();
            let batch = KeysAndAttributes::builder().set_keys(Some(wanted)).consistent_read(consistent).build();
            let request = self.client.batch_get_item().request_items(&self.name, batch.map_err(refused)?);
            let reply = request.send().await.map_err(table_error)?;
            for attributes in reply.responses.unwrap_or_default().into_values().flatten() {
                let item = item(attributes)?;
                found.insert(item.key.clone(), item);
            }
            wanted = reply.unprocessed_keys.unwrap_or_default().into_values().flat_map(|left| left.keys).collect();
            if wanted.len() >= asked {
                return Err(TableError::Throttled);
            } else if !wanted.is_empty() {
                tokio::time::sleep(UNPROCESSED_PAUSE).await;
            }
        }
        Ok(keys.iter().map(|key| found.remove(key)).collect())
    }

    fn range(&self, partition_key: &str, sort_key: &str, query: &Query) -> QueryFluentBuilder {
        self.client
            .query()
            .table_name(&self.name)
            .key_condition_expression(format!("{partition_key} = :partition AND {sort_key} BETWEEN :from AND :to"))
            .expression_attribute_values(":partition", text(&query.partition))
            .expression_attribute_values(":from", text(&query.from))
            .expression_attribute_values(":to", text(&query.to))
            .scan_index_forward(!query.descending)
            .limit(query.limit.try_into().unwrap_or(i32::MAX))
    }

    /// A plain write, which costs half of what it would in a transaction.
    async fn write_one(&self, write: &Write) -> Result<(), TableError> {
        let (expression, values) = condition(write.expect());
        match write {
            Write::Put(item, _) => {
                let put = self.client.put_item().table_name(&self.name).set_item(Some(attributes(item)?));
                let put = put.set_condition_expression(expression).set_expression_attribute_values(values);
                put.send().await.map(drop).map_err(table_error)
            }
            Write::Delete(key, _) => {
                let delete = self.client.delete_item().table_name(&self.name).set_key(Some(key_attributes(key)));
                let delete = delete.set_condition_expression(expression).set_expression_attribute_values(values);
                delete.send().await.map(drop).map_err(table_error)
            }
        }
    }

    async fn write_many(&self, writes: &[Write]) -> Result<(), TableError> {
        let actions = writes.iter().map(|write| self.action(write)).collect::<Result<_, _>>()?;
        let transaction = self.client.transact_write_items().set_transact_items(Some(actions));
        transaction.send().await.map(drop).map_err(transaction_error)
    }

    fn action(&self, write: &Write) -> Result<TransactWriteItem, TableError> {
        let (expression, values) = condition(write.expect());
        let action = match write {
            Write::Put(item, _) => {
                let put = Put::builder().table_name(&self.name).set_item(Some(attributes(item)?));
                let put = put.set_condition_expression(expression).set_expression_attribute_values(values);
                TransactWriteItem::builder().put(put.build().map_err(refused)?)
            }
            Write::Delete(key, _) => {
                let delete = Delete::builder().table_name(&self.name).set_key(Some(key_attributes(key)));
                let delete = delete.set_condition_expression(expression).set_expression_attribute_values(values);
                TransactWriteItem::builder().delete(delete.build().map_err(refused)?)
            }
        };
        Ok(action.build())
    }
}

#[async_trait]
impl Table for DynamoTable {
    async fn get(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.get_items(keys, true).await
    }

    async fn get_eventually(&self, keys: &[Key]) -> Result<Vec<Option<Item>>, TableError> {
        self.get_items(keys, false).await
    }

    async fn query(&self, query: &Query) -> Result<Page<Item>, TableError> {
        self.turns.take(|| page(self.range("pk", "sk", query).consistent_read(true), item)).await
    }

    async fn query_index(&self, index: Index, query: &Query) -> Result<Page<IndexEntry>, TableError> {
        let (name, partition_key, sort_key) = index_layout(index);
        let entry = |mut keys: Attributes| {
            let mut take = |name: &str| match keys.remove(name) {
                Some(AttributeValue::S(text)) => Ok(text),
                _ => Err(refused(format!("an index entry has no {name}"))),
            };
            Ok(IndexEntry { sort: take(sort_key)?, item: Key::new(take("pk")?, take("sk")?) })
        };
        self.turns.take(|| page(self.range(partition_key, sort_key, query).index_name(name), entry)).await
    }

    async fn count(&self, query: &Query) -> Result<(usize, Option<String>), TableError> {
        let count = || async {
            let request = self.range("pk", "sk", query).consistent_read(true).select(Select::Count);
            let reply = request.send().await.map_err(table_error)?;
            let last = reply.last_evaluated_key.and_then(|key| key.get("sk")?.as_s().ok().cloned());
            Ok((reply.count as usize, last))
        };
        self.turns.take(count).await
    }

    async fn write(&self, writes: &[Write]) -> Result<(), TableError> {
        check_writes(writes)?;
        match writes {
            [write] => self.turns.take(|| self.write_one(write)).await,
            _ => self.turns.take(|| self.write_many(writes)).await,
        }
    }
}

async fn page<T>(
    request: QueryFluentBuilder,
    read: impl Fn(Attributes) -> Result<T, TableError>,
) -> Result<Page<T>, TableError> {
    let reply = request.send().await.map_err(table_error)?;
    let items = reply.items.unwrap_or_default().into_iter().map(read).collect::<Result<_, _>>()?;
    Ok(Page { items, more: reply.last_evaluated_key.is_some_and(|key| !key.is_empty()) })
}

fn condition(expect: Expect) -> (Option<String>, Option<Attributes>) {
    match expect {
        Expect::Anything => (None, None),
        Expect::Absent => (Some("attribute_not_exists(pk)".to_owned()), None),
        Expect::Version(version) => {
            (Some("v = :v".to_owned()), Some([(":v".to_owned(), AttributeValue::N(version.to_string()))].into()))
        }
    }
}

fn text(text: &str) -> AttributeValue {
    AttributeValue::S(text.to_owned())
}

fn key_attributes(key: &Key) -> Attributes {
    [("pk".to_owned(), text(&key.partition)), ("sk".to_owned(), text(&key.sort))].into()
}

fn attributes(item: &Item) -> Result<Attributes, TableError> {
    serde_dynamo::to_item(Row::from(item.clone())).map_err(refused)
}

fn item(attributes: Attributes) -> Result<Item, TableError> {
    serde_dynamo::from_item::<_, Row>(attributes).map(Item::from).map_err(refused)
}

fn refused(why: impl ToString) -> TableError {
    TableError::Refused(why.to_string())
}

#[cfg(test)]
mod tests;
