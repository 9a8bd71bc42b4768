//! What activating a version of records takes: counting them, holding them to their type, and fixing which they are.

use std::collections::BTreeMap;

use watchpost_domain::limits::MAX_RECORDS_IN_A_VERSION;
use watchpost_domain::stored::Blob;
use watchpost_store::keys::RECORD_BUCKETS;
use watchpost_store::records::segment::{Position, Segment, VersionRecords, bucket_of, id_hash};
use watchpost_store::records::snapshot::stage_segment_names;
use watchpost_store::records::subject::parse_subject;
use watchpost_store::tasks::{all, compute_in_bulk, concurrently};

use super::record_rules::{RecordRules, TIME_FOR_CHECKS};
use crate::{Error, RefusalKind, Result};

const BUCKETS_AT_ONCE: usize = 4;
const SEGMENTS_AT_ONCE: usize = 4;

/// The segments that a version had when its activation began.
pub struct LoadedRecords<'a> {
    version: VersionRecords<'a>,
    segments: Vec<Segment>,
    names: Vec<String>,
    pub count: u64,
}

impl<'a> LoadedRecords<'a> {
    pub async fn of(version: VersionRecords<'a>) -> Result<Self> {
        let segments = version.segments().await?;
        let names: Vec<_> = segments.iter().map(|segment| segment.name.clone()).collect();
        let count_in = async |bucket| version.bucket(&names, bucket).await.map(|records| records.len() as u64);
        let counts = concurrently(BUCKETS_AT_ONCE, (0..RECORD_BUCKETS).map(count_in)).await;
        let count = counts.into_iter().sum::<Result<u64, _>>()?;
        if count > MAX_RECORDS_IN_A_VERSION {
            let most = MAX_RECORDS_IN_A_VERSION;
            return Err(Error::too_large(format!(
                "a version has at most {most} records; split the layer into sources"
            )));
        }
        Ok(Self { version, segments, names, count })
    }

    /// Each segment that passes is marked, so a request that runs out of time is taken up where it ended.
    pub async fn check(&self, rules: &RecordRules<'_>) -> Result<()> {
        let Some(hash) = rules.hash() else { return Ok(()) };
        let store = self.version.store;
        let stop_at = store.now() + TIME_FOR_CHECKS;
        let unchecked: Vec<_> =
            (0..).zip(&self.segments).filter(|(_, it)| it.checked_by.as_ref() != Some(&hash)).collect();
        for some in unchecked.chunks(SEGMENTS_AT_ONCE) {
            if stop_at < store.now() {
                let reason = "its records are still being held to the type; send this again until it is accepted, \
                              and next time give `type` with the records";
                return Err(Error::refused(RefusalKind::Unfinished, "unavailable", reason));
            }
            all(some.iter().map(|(number, segment)| self.check_segment(*number, segment, rules))).await?;
        }
        Ok(())
    }

    async fn check_segment(&self, number: u32, segment: &Segment, rules: &RecordRules<'_>) -> Result<()> {
        let blocks = all((0..segment.blocks).map(|block| self.version.block(&segment.name, block))).await?;
        let mut positions = Vec::new();
        for (block, records) in (0..).zip(&blocks) {
            positions.extend((0..records.len() as u16).map(|within| Position { segment: number, block, within }));
        }
        let bytes = blocks.iter().flatten().map(|record| record.subject.len()).sum();
        let read = move || {
            let records = blocks.into_iter().flatten();
            records.map(|record| parse_subject(&record.subject).map(|subject| (record, subject))).collect()
        };
        let records: Result<Vec<_>, _> = compute_in_bulk(bytes, read).await;
        let records = records?;

        // A later call may have replaced a bad record with a good one.
        let mut by_bucket = BTreeMap::<_, Vec<_>>::new();
        for (at, refusal) in rules.breaches(&records).await? {
            let id = id_hash(&records[at].0.id);
            by_bucket.entry(bucket_of(&id)).or_default().push((id, positions[at], refusal));
        }
        for (bucket, breaches) in by_bucket {
            let listed = self.version.bucket(&self.names, bucket).await?;
            for (id, at, refusal) in breaches {
                if listed.binary_search_by_key(&id, |listed| listed.id).is_ok_and(|found| listed[found].at == at) {
                    return Err(refusal);
                }
            }
        }
        Ok(self.version.save_segment(&Segment { checked_by: rules.hash(), ..segment.clone() }).await?)
    }

    pub async fn stage_names(&self) -> Result<Blob> {
        let VersionRecords { store, source, begun_at } = self.version;
        Ok(stage_segment_names(store, source, begun_at, &self.names).await?)
    }
}
