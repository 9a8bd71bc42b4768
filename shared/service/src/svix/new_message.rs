//! Accepting a message. It is published as any event is, but its type need not be registered.

use std::borrow::Cow;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::headers::{CustomHeaders, is_header_value};
use watchpost_domain::ids::{EventId, Mode, Tenant};
use watchpost_domain::json::check_nesting;
use watchpost_domain::svix::{check_channels, check_name, check_uid};
use watchpost_domain::text;
use watchpost_domain::time::{DAY, HOUR};
use watchpost_store::keys;
use watchpost_store::records::event::{Event, EventExtras, Labels};
use watchpost_store::records::settings::Settings;
use watchpost_store::tasks::rare;

use super::messages::{as_object, empty_object};
use super::{ApplicationFields, MessageOut};
use crate::events::{Addressee, Draft, OnRepeat, check_size};
use crate::input::in_range;
use crate::{Caller, Error, Result, Service};

const MAX_CONTENT_TYPE_BYTES: usize = 256;

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessageIn {
    event_type: String,
    #[serde(alias = "data")]
    #[schema(value_type = Object)]
    payload: Box<RawValue>,
    event_id: Option<String>,
    channels: Option<Vec<String>>,
    tags: Option<Vec<String>>,
    /// In days.
    payload_retention_period: Option<i64>,
    payload_retention_hours: Option<i64>,
    /// Created if the path names none.
    application: Option<Box<ApplicationFields>>,
    transformations_params: Option<RawParams>,
    /// Not supported, and so refused.
    #[schema(value_type = Option<String>)]
    deliver_at: Option<IgnoredAny>,
}

/// Its other fields are only for transformations, of which there are none.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RawParams {
    /// Takes the place of the payload, and need not be JSON.
    raw_payload: Option<String>,
    #[schema(value_type = Option<HashMap<String, String>>)]
    headers: Option<CustomHeaders>,
}

impl MessageIn {
    /// As JSON, and whether that is only a string around text.
    fn data(&self) -> Result<(Cow<'_, str>, bool)> {
        let payload = self.payload.get();
        if !payload.starts_with('{') {
            return Err(Error::invalid_field("payload", "give a JSON object"));
        }
        let Some(raw) = self.transformations_params.as_ref().and_then(|params| params.raw_payload.as_deref()) else {
            return check_size("payload", payload).map(|()| (payload.into(), false));
        };
        check_size("rawPayload", raw)?;
        if check_nesting(raw.as_bytes()).is_ok() && serde_json::from_str::<IgnoredAny>(raw).is_ok() {
            return Ok((raw.into(), false));
        }
        Ok((serde_json::Value::from(raw).to_string().into(), true))
    }

    fn content_type(&self) -> Result<Option<String>> {
        let refuse = |reason| Err(Error::invalid_field("headers", reason).at("transformationsParams"));
        let mut content_type = None;
        for (name, value) in self.transformations_params.iter().flat_map(|params| &params.headers).flatten() {
            if !name.eq_ignore_ascii_case("content-type") {
                return refuse("a message can set only content-type; set other headers on the endpoint");
            } else if value.len() > MAX_CONTENT_TYPE_BYTES || !is_header_value(value) {
                return refuse("content-type takes up to 256 printable ASCII characters");
            }
            content_type = Some(value.clone());
        }
        Ok(content_type)
    }

    /// `None` unless it is shorter than the deployment's.
    fn data_lifetime(&self, settings: &Settings) -> Result<Option<Duration>> {
        let asked = match (self.payload_retention_period, self.payload_retention_hours) {
            // Some libraries send 90 with every message.
            (None | Some(90), Some(hours)) => HOUR * in_range("payloadRetentionHours", hours, 1..=2160_u32)?,
            (Some(_), Some(_)) => {
                return Err(Error::invalid_field(
                    "payloadRetentionHours",
                    "give either this or payloadRetentionPeriod",
                ));
            }
            (Some(days), None) => DAY * in_range("payloadRetentionPeriod", days, 1..=90_u32)?,
            (None, None) => return Ok(None),
        };
        Ok(Some(asked).filter(|asked| *asked < settings.payload_lifetime()))
    }

    async fn draft(&self, service: &Service, caller: &Caller, app: &str, settings: &Settings) -> Result<Draft<'_>> {
        if self.deliver_at.is_some() {
            return Err(Error::invalid_field("deliverAt", "it is not supported; create the message when it is due"));
        }
        let event_type = check_name("eventType", &self.event_type)?;
        let (data, is_text) = self.data()?;
        let data_lifetime = self.data_lifetime(settings)?;
        let channels = check_channels(self.channels.as_deref())?;
        let extras = EventExtras { channels, is_text, content_type: self.content_type()?, ..EventExtras::default() };
        let labels = Labels {
            tags: text::tags(self.tags.as_deref().unwrap_or_default())?,
            dedupe_key: None,
            uid: check_uid::<EventId>("eventId", self.event_id.as_deref())?,
            traceparent: caller.traceparent.clone(),
        };
        // Last, so that a message which is refused creates no application.
        let workspace = service.application_or_new(caller, app, self.application.as_deref()).await?;
        let tenant = Tenant { workspace, mode: Mode::Live };
        let dedupe = labels.uid.as_ref().map(|uid| keys::message_uid(&tenant, uid));
        let addressee = Addressee::Workspace(tenant);
        Ok(Draft {
            event_type,
            data,
            data_lifetime,
            occurred_at: None,
            addressee,
            source: None,
            dedupe,
            labels,
            extras,
        })
    }
}

impl Service {
    pub async fn create_message(
        &self,
        caller: &Caller,
        app: &str,
        input: &MessageIn,
        with_content: bool,
    ) -> Result<MessageOut> {
        caller.operator(Scope::Publish)?;
        let settings = self.store.settings().await?;
        let draft = input.draft(self, caller, app, &settings).await;
        let answer = self.publish_draft(caller, &draft, OnRepeat::Refuse, &settings).await?;
        let id = answer.value.id;
        let Some(draft) = draft.ok().filter(|_| !answer.replayed) else {
            return rare(self.accepted_message(&id, with_content)).await;
        };
        let payload = match &input.transformations_params {
            _ if !with_content => empty_object(),
            None => input.payload.clone(),
            Some(_) => as_object(&draft.data)?,
        };
        Ok(MessageOut::new(&id, draft.event_type, &draft.labels, &draft.extras, payload))
    }

    /// For a repeated request. What is kept for its key is only the id, so that an erasure leaves no copy there.
    pub(super) async fn accepted_message(&self, id: &EventId, with_content: bool) -> Result<MessageOut> {
        let event = self.store.load::<Event>(&keys::event(id)).await?.ok_or_else(|| Error::not_found("message"))?;
        MessageOut::of(&self.store, &event, with_content).await
    }
}
