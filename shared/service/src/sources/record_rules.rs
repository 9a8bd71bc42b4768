//! Holding records to the event type that their changes are published as.

use std::time::Duration;

use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::digest;
use watchpost_domain::matching::Subject;
use watchpost_domain::text::quoted;
use watchpost_store::matching::Outlines;
use watchpost_store::records::event_type::EventType;
use watchpost_store::records::segment::SourceRecord;

use crate::events::{check_carries, current_type};
use crate::{Error, Result, Service};

/// Well within the 29 seconds that a request has on AWS.
pub const TIME_FOR_CHECKS: Duration = Duration::from_secs(12);

pub struct RecordRules<'a> {
    service: &'a Service,
    pub event_type: EventType,
}

/// Says which record a refusal is about.
pub fn naming(error: impl Into<Error>, id: &str) -> Error {
    error.into().at(&format!("the record {}", quoted(id)))
}

impl<'a> RecordRules<'a> {
    pub async fn of(service: &'a Service, name: &str) -> Result<Self> {
        let event_type = current_type(&service.store, name).await.map_err(|error| error.at("type"))?;
        if event_type.audience != Audience::Feed {
            return Err(Error::invalid_field(
                "type",
                format!("{} is a workspace type; give a feed type", event_type.name),
            ));
        }
        Ok(Self { service, event_type })
    }

    /// The same for types that ask the same. `None` if this one asks nothing.
    pub fn hash(&self) -> Option<String> {
        let EventType { schema, subject_fields, .. } = &self.event_type;
        if schema.is_none() && subject_fields.is_empty() {
            return None;
        }
        let schema = schema.as_ref().map_or("", |schema| &schema.json);
        let fields: String = subject_fields.iter().map(ToString::to_string).collect();
        Some(hex::encode(&digest(&[schema.as_bytes(), fields.as_bytes()])[..12]))
    }

    /// Returns the refusal of each record that breaks them, with its position.
    pub async fn breaches(&self, records: &[(SourceRecord, Subject)]) -> Result<Vec<(usize, Error)>> {
        let outlines = Outlines::new(&self.service.store);
        let lacks_a_field = |subject: &Subject| !self.event_type.subject_fields.iter().all(|field| subject.has(*field));
        let mut places = Vec::new();
        for (_, subject) in records.iter().filter(|(_, subject)| lacks_a_field(subject)) {
            places.extend(outlines.places_to_stand_in(subject).await?);
        }
        outlines.preload(places).await?;

        let mut breaches = Vec::new();
        for (position, (record, subject)) in records.iter().enumerate() {
            let check = async {
                self.service.schemas.check(&self.event_type, &record.data)?;
                if !lacks_a_field(subject) {
                    return Ok(());
                }
                check_carries(&outlines, &self.event_type, subject, &outlines.stand_ins(subject).await?).await
            };
            match check.await {
                Err(refusal @ Error::Refused(_)) => breaches.push((position, naming(refusal, &record.id))),
                checked => checked?,
            }
            tokio::task::coop::consume_budget().await;
        }
        Ok(breaches)
    }
}
