//! The event of one changed record.

use serde_json::json;
use watchpost_domain::ids::Mode;
use watchpost_domain::matching::{Subject, merged_subject};
use watchpost_store::matching::Outlines;
use watchpost_store::records::event::Event;
use watchpost_store::records::segment::SourceRecord;
use watchpost_store::records::settings::Settings;
use watchpost_store::records::snapshot::{ChangeCounts, Snapshot};
use watchpost_store::records::subject::{NewSubject, Side, parse_subject};
use watchpost_store::tasks::compute;
use watchpost_store::{Error, LARGEST_INLINE, Result, Store};

/// A row's keys and small fields, and the outlines that may stand in for its subject.
const OTHER_BYTES: usize = 17 * 1024;

/// It has one side at least.
pub struct ChangeEvent {
    pub before: Option<SourceRecord>,
    pub after: Option<SourceRecord>,
}

impl ChangeEvent {
    fn sides(&self) -> impl Iterator<Item = &SourceRecord> {
        self.before.iter().chain(&self.after)
    }

    pub fn most_bytes_in_its_row(&self) -> usize {
        // A merged subject may spell its numbers out at greater length.
        let subjects: usize = self.sides().map(|record| 2 * record.subject.len()).sum();
        self.sides().map(|record| record.data.len()).sum::<usize>() + subjects.min(LARGEST_INLINE) + OTHER_BYTES
    }

    pub fn count_in(&self, counts: &mut ChangeCounts) {
        match (&self.before, &self.after) {
            (None, _) => counts.added += 1,
            (_, None) => counts.removed += 1,
            _ => counts.changed += 1,
        }
    }

    fn data(&self) -> String {
        let change = match (&self.before, &self.after) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        };
        let id = json!(self.sides().next().map(|record| &record.id));
        let [before, after] = [&self.before, &self.after].map(|side| side.as_ref().map_or("null", |it| &it.data));
        format!(r#"{{"change":"{change}","record_id":{id},"before":{before},"after":{after}}}"#)
    }

    pub async fn stage(
        self,
        store: &Store,
        snapshot: &Snapshot,
        outlines: &Outlines<'_>,
        settings: &Settings,
    ) -> Result<Event> {
        let data = self.data();
        let subjects = self.before.into_iter().chain(self.after).map(|record| record.subject).collect();
        let subject = covering(subjects, outlines).await?;
        let mut event = subject.stage(store, &snapshot.event_type, Mode::Live, true, settings).await?;
        event.data = data.into();
        event.occurred_at = snapshot.activated_at.into();
        Ok(event)
    }
}

/// The subject that covers a record's old place and its new one.
async fn covering(mut jsons: Vec<String>, outlines: &Outlines<'_>) -> Result<NewSubject> {
    jsons.dedup();
    let read = |jsons: Vec<String>| {
        let subjects: Vec<Subject> = jsons.iter().map(|json| parse_subject(json)).collect::<Result<_>>()?;
        let merged = if let [before, after] = &subjects[..] { merged_subject(before, after) } else { String::new() };
        Ok::<_, Error>((jsons.into_iter().zip(subjects), merged))
    };
    let (subjects, merged) = compute(jsons.iter().map(String::len).sum(), move || read(jsons)).await?;
    let mut sides = Vec::new();
    for (json, subject) in subjects {
        sides.push(Side { json: Some(json), stand_ins: outlines.stand_ins(&subject).await? });
    }
    match <[Side; 2]>::try_from(sides) {
        Ok(both) => Ok(NewSubject::moved(merged.into(), both)),
        Err(mut only) => {
            let Side { json, stand_ins } = only.remove(0);
            Ok(NewSubject::plain(json.unwrap_or_default().into(), stand_ins))
        }
    }
}
