//! Sending rows to a route that takes a whole batch or none of it, and names only the first bad row.

use std::io;
use std::pin::pin;

use anyhow::Result;
use futures::{Stream, StreamExt, TryStreamExt};
use serde_json::{Value, json};

use super::api::Api;
use super::failure::Failure;
use super::files::spool::{self, Row};

/// Enough to keep two cores busy. Each more is another batch in the deployment's memory.
const IN_FLIGHT: usize = 3;

pub struct Upload<'a> {
    pub api: &'a Api,
    pub path: &'a [&'a str],
    /// The body's list. A refusal of one row begins `<field>[N]`.
    pub field: &'static str,
    /// The body's `type`, if it has one.
    pub event_type: Option<&'a str>,
    /// The sending ends after so many. Each costs a request, and a fault of the whole file would refuse every row.
    pub most_refusals: usize,
}

pub struct Refusal {
    pub place: String,
    pub code: String,
    pub detail: String,
}

/// What became of one batch.
#[derive(Default)]
pub struct Receipt {
    pub accepted: u64,
    /// The answer to the call that was accepted, if one was.
    pub answer: Option<Value>,
    pub refusals: Vec<Refusal>,
}

#[derive(PartialEq)]
pub enum Ending {
    AllSent,
    TooManyRefusals,
}

impl Upload<'_> {
    /// `each` gets the receipts in the order of the batches.
    pub async fn run(
        &self,
        batches: impl Stream<Item = io::Result<Vec<Row>>>,
        mut each: impl FnMut(Receipt),
    ) -> Result<Ending> {
        let mut receipts = pin!(batches.map(|batch| async { self.send(batch?).await }).buffered(IN_FLIGHT));
        let mut refusals = 0;
        while let Some(receipt) = receipts.try_next().await? {
            refusals += receipt.refusals.len();
            each(receipt);
            if refusals >= self.most_refusals {
                return Ok(Ending::TooManyRefusals);
            }
        }
        Ok(Ending::AllSent)
    }

    /// Sends the batch again without each row that is refused, so that all the bad ones are named.
    async fn send(&self, mut rows: Vec<Row>) -> Result<Receipt> {
        let mut refusals = Vec::new();
        while !rows.is_empty() && refusals.len() < self.most_refusals {
            let error = match self.api.post_repeatable(self.path, self.body(&rows)).await {
                Ok(answer) => return Ok(Receipt { accepted: rows.len() as u64, answer: Some(answer), refusals }),
                Err(error) => error,
            };
            let Some(Failure::Refused { status: 400..500, code, detail }) = error.downcast_ref() else {
                return Err(error);
            };
            let Some((position, why)) = blamed_row(self.field, detail).filter(|(position, _)| *position < rows.len())
            else {
                return Err(error);
            };
            refusals.push(Refusal { place: rows.remove(position).place, code: code.clone(), detail: why.to_owned() });
        }
        Ok(Receipt { refusals, ..Receipt::default() })
    }

    fn body(&self, rows: &[Row]) -> String {
        let mut body = spool::body(self.field, rows);
        if let Some(name) = self.event_type {
            body.insert_str("{".len(), &format!(r#""type":{},"#, json!(name)));
        }
        body
    }
}

/// The row's position in its batch, and the rest of the message.
fn blamed_row<'a>(field: &str, detail: &'a str) -> Option<(usize, &'a str)> {
    let (position, why) = detail.strip_prefix(field)?.strip_prefix('[')?.split_once(']')?;
    Some((position.parse().ok()?, why.trim_start_matches([':', '.', ' '])))
}
