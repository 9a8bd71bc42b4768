//! Sending one message to one endpoint on request: a resend, or an example.

use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::Invalid;
use watchpost_domain::access::{Capability, Scope};
use watchpost_domain::delivery::Resend;
use watchpost_domain::ids::EventId;
use watchpost_domain::svix::check_name;
use watchpost_domain::time::INSTANT;
use watchpost_store::Store;
use watchpost_store::records::event::{Event, Route, add_event};
use watchpost_store::records::event_data::LARGEST_INLINE_DATA;
use watchpost_store::records::event_deliveries::add_later_delivery;
use watchpost_store::records::workspace::standing_at;

use super::event_types::stored_type;
use super::{Application, MessageOut};
use crate::command::{Change, command};
use crate::endpoints::{Editing, add_test, edit_endpoint};
use crate::workspaces::plan_required;
use crate::{Caller, Error, Result, Service};

const PING: &str = "svix.ping";

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExampleIn {
    event_type: String,
    example_index: Option<usize>,
    /// In place of the type's example.
    #[schema(value_type = Option<Object>)]
    payload: Option<Box<RawValue>>,
}

impl ExampleIn {
    async fn data(&self, store: &Store) -> Result<String> {
        let name = check_name("eventType", &self.event_type)?;
        let examples = match stored_type(store, name).await? {
            Some(event_type) => event_type.extras.examples.clone(),
            None if name == PING => Vec::new(),
            None => return Err(Error::not_found("event type")),
        };
        match (self.payload.as_deref().map(RawValue::get), examples.get(self.example_index.unwrap_or(0))) {
            (Some(json), _) if json.starts_with('{') && json.len() <= LARGEST_INLINE_DATA => Ok(json.to_owned()),
            (Some(_), _) => Err(Error::invalid_field("payload", "give a JSON object of at most 256 KiB")),
            (None, Some(example)) => Ok(example.clone()),
            (None, None) if name == PING => Ok(r#"{"success": true}"#.to_owned()),
            (None, None) => {
                let reason = format!("{name} has no such example; add it to the `examples` of its schema \"1\"");
                Err(Invalid::new("invalid_scheme", reason).into())
            }
        }
    }
}

impl Service {
    /// Whatever the endpoint's filters say. As at Svix, a disabled one gets nothing and the caller is not told.
    pub async fn resend_message(&self, app: &Application, message: &str, endpoint: &str) -> Result<()> {
        let store = &self.store;
        let Application { caller, workspace, .. } = app;
        caller.customer(Scope::WebhooksWrite)?;
        caller.check_capability(Capability::CreateAttempts)?;
        let change = || async {
            let event = app.message(store, message).await?;
            let now = store.now();
            if !event.has_payload(now) {
                return Err(Invalid::new("missing_payload", "the message's payload has expired or was expunged").into());
            }
            let endpoint = app.endpoint(store, endpoint).await?;
            let mut tx = store.tx();
            if !endpoint.routing.is_active() {
                return Ok(Change::new(tx, ()));
            }
            let standing = standing_at(store, workspace, event.accepted_at()).await?;
            let was_suspended = standing.suspends(endpoint.id.kind(), app.tenant.mode, event.accepted_at());
            if was_suspended || workspace.suspends(&endpoint, now) {
                return Err(plan_required("the plan has expired, or had when the message was accepted"));
            }
            if matches!(&event.route, Route::Workspace(_, recipients) if !recipients.include(&endpoint.id)) {
                return Err(Error::conflict("conflict", "the message is an alert that was meant for other endpoints"));
            }
            // Whatever this clock says, its id must not be that of the event's own delivery.
            let created_at = now.max(event.accepted_at() + INSTANT);
            let delivery = store.settings().await?.new_delivery(endpoint.addressee(), event.to_ref(None), created_at);
            add_later_delivery(store, &mut tx, &event, &delivery.resent(Resend::Single).with_own_timer()).await?;
            Ok(Change::new(tx, ()).audited("endpoint.replayed", &endpoint.id))
        };
        command(store, caller, change).await.map(drop)
    }

    /// A real message for this endpoint alone, whatever its filters say. A disabled one gets nothing.
    pub async fn send_example(
        &self,
        operator: &Caller,
        app: &Application,
        endpoint: &str,
        input: &ExampleIn,
    ) -> Result<MessageOut> {
        operator.operator(Scope::Admin)?;
        let store = &self.store;
        let named = app.endpoint(store, endpoint).await?;
        let edit = |mut editing: Editing| async move {
            let data = input.data(store).await?;
            if editing.workspace.is_active(&editing.endpoint, editing.now) {
                let (event, _) = add_test(store, &mut editing, &input.event_type, data).await?;
                return Ok(editing.answer(event.id));
            }
            let route = Route::Direct(app.tenant.clone());
            let event = Event::new(store.new_id(EventId::new), &input.event_type, data, route);
            add_event(&mut editing.tx, &event, &*store.settings().await?);
            Ok(editing.answer(event.id))
        };
        let id = edit_endpoint(store, &app.caller, named.id.as_str(), "endpoint.tested", edit).await?.value;
        self.accepted_message(&id, true).await
    }
}
