//! Loading records into a version.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::ids::digest;
use watchpost_domain::json::{at_most, fingerprint, minified};
use watchpost_domain::limits::MAX_RECORDS;
use watchpost_domain::matching::{Bounds, Subject, SubjectInput};
use watchpost_domain::{Invalid, text};
use watchpost_store::records::segment::{Packed, SourceRecord, VersionRecords};
use watchpost_store::tasks::compute_in_bulk;

use super::list::Holds;
use super::loading::{Loaded, loading_version};
use super::names::check_names;
use super::record_rules::{RecordRules, naming};
use crate::command::{Change, command};
use crate::events::check_not_empty;
use crate::{Answer, Caller, Error, Result, Service};

/// An event has a record's old and new sides, and must stay within an event's limits.
const MAX_DATA_BYTES: usize = 127 * 1024;
const MAX_SUBJECT_BYTES: usize = 1024 * 1024;
const MAX_ID_CHARACTERS: usize = 250;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRecords {
    #[schema(min_items = 1, max_items = 1000)]
    #[serde(deserialize_with = "at_most::<MAX_RECORDS, _, _>")]
    pub records: Vec<NewRecord>,
    /// The type that the version will be activated with. The records are then held to it now, and the activation of a
    /// large version need not read them again.
    #[serde(rename = "type")]
    pub event_type: Option<String>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRecord {
    /// The same in every version. A later call's record of this id replaces this one.
    pub id: String,
    #[schema(value_type = SubjectInput)]
    pub subject: Box<RawValue>,
    /// Any JSON value of up to 127 KiB.
    #[schema(value_type = Value)]
    pub data: Box<RawValue>,
}

/// The records of one call, in their order.
struct Read {
    records: Vec<(SourceRecord, Subject)>,
    distinct: usize,
    packed: Packed,
}

impl NewRecord {
    fn read(&self, coverage: &Bounds) -> Result<(SourceRecord, Subject)> {
        let id = text::line("id", &text::composed(&self.id), MAX_ID_CHARACTERS)?.to_owned();
        if self.data.get().len() > MAX_DATA_BYTES {
            return Err(Error::too_large("give at most 127 KiB; an event holds it twice").at("data"));
        }
        let subject = Subject::parse(self.subject.get(), coverage)?;
        check_not_empty(&subject)?;
        let compact = minified(self.subject.get());
        if compact.len() > MAX_SUBJECT_BYTES {
            return Err(Error::too_large("give at most 1 MiB; simplify the geometry").at("subject"));
        }
        Ok((SourceRecord { id, subject: compact, data: self.data.get().to_owned() }, subject))
    }
}

fn contents_of(subject: &Subject, data: &RawValue) -> [u8; 32] {
    digest(&[&subject.fingerprint(), &fingerprint(data)])
}

fn read_all(inputs: &[NewRecord], coverage: &Bounds) -> Result<Read> {
    if inputs.is_empty() {
        return Err(Error::invalid_field("records", format!("give 1 to {MAX_RECORDS} a call")));
    }
    let at = |position: usize, error: Error| naming(error, &inputs[position].id).at(&format!("records[{position}]"));
    let records =
        inputs.iter().enumerate().map(|(position, input)| input.read(coverage).map_err(|it| at(position, it)));
    let records: Vec<_> = records.collect::<Result<_>>()?;
    let contents: Vec<_> =
        inputs.iter().zip(&records).map(|(input, (_, subject))| contents_of(subject, &input.data)).collect();
    let mut by_id = BTreeMap::new();
    for (position, ((record, _), contents)) in records.iter().zip(&contents).enumerate() {
        if by_id.insert(&record.id, contents).is_some_and(|earlier| earlier != contents) {
            return Err(at(position, Invalid::request("it is given twice, with different contents").into()));
        }
    }
    let distinct = by_id.len();
    let packed = Packed::of(records.iter().map(|(record, _)| record).zip(contents));
    Ok(Read { records, distinct, packed })
}

impl Service {
    pub async fn load_records(
        &self,
        caller: &Caller,
        source: &str,
        name: &str,
        input: NewRecords,
    ) -> Result<Answer<Loaded>> {
        caller.operator(Scope::Publish)?;
        let store = &self.store;
        let inputs = Arc::new(input.records);
        let change = || async {
            let (source, name) = check_names(source, name)?;
            let coverage = store.settings().await?.coverage;
            let bytes = inputs.iter().map(|record| record.subject.get().len() + record.data.get().len()).sum();
            let inputs = inputs.clone();
            let Read { records, distinct, packed } =
                compute_in_bulk(bytes, move || read_all(&inputs, &coverage)).await?;
            let mut checked_by = None;
            if let Some(event_type) = &input.event_type {
                let rules = RecordRules::of(self, event_type).await?;
                if let Some((position, refusal)) = rules.breaches(&records).await?.into_iter().next() {
                    return Err(refusal.at(&format!("records[{position}]")));
                }
                checked_by = rules.hash();
            }
            drop(records);
            store.check_room()?;
            let begun_at = loading_version(store, source, name, Holds::Records).await?.begun_at;
            let version = VersionRecords { store, source, begun_at };
            store.bulk_step(bytes / 1024, version.add_segment(&packed, checked_by)).await?;
            // An activation that raced with this call has left these records out, and the caller must know.
            loading_version(store, source, name, Holds::Records).await?;
            Ok(Change::new(store.tx(), Loaded { accepted: distinct }))
        };
        command(store, caller, change).await
    }
}
