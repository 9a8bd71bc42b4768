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
/// Bad rows come in runs, and the deployment reads a whole call to name one. So calls start small again, and double.
const ROWS_AFTER_A_REFUSAL: usize = 4;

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
    /// Of the calls that were accepted.
    pub answers: Vec<Value>,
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
        let mut receipt = Receipt::default();
        let mut most_rows = rows.len();
        while !rows.is_empty() && receipt.refusals.len() < self.most_refusals {
            let sent = most_rows.min(rows.len());
            match self.api.post_repeatable(self.path, self.body(&rows[..sent])).await {
                Ok(answer) => {
                    rows.drain(..sent);
                    receipt.accepted += sent as u64;
                    receipt.answers.push(answer);
                    most_rows = 2 * sent;
                }
                Err(error) => {
                    let (position, refusal) = self.blame(&error, &rows[..sent]).ok_or(error)?;
                    rows.remove(position);
                    receipt.refusals.push(refusal);
                    most_rows = ROWS_AFTER_A_REFUSAL;
                }
            }
        }
        Ok(receipt)
    }

    /// The row that a call was refused for, and its position. `None` if it failed for another reason.
    fn blame(&self, error: &anyhow::Error, rows: &[Row]) -> Option<(usize, Refusal)> {
        let Failure::Refused { status: 400..500, code, detail } = error.downcast_ref()? else { return None };
        let (position, why) = detail.strip_prefix(self.field)?.strip_prefix('[')?.split_once(']')?;
        let position: usize = position.parse().ok()?;
        let detail = why.trim_start_matches([':', '.', ' ']).to_owned();
        Some((position, Refusal { place: rows.get(position)?.place.clone(), code: code.clone(), detail }))
    }

    fn body(&self, rows: &[Row]) -> String {
        let mut body = spool::body(self.field, rows);
        if let Some(name) = self.event_type {
            body.insert_str("{".len(), &format!(r#""type":{},"#, json!(name)));
        }
        body
    }
}
