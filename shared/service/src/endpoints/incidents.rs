//! Incidents, and the notices that tell of them.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::endpoint::{Endpoint, Incident, IncidentStatus, Notice};
use watchpost_domain::event_type::EMAIL_REQUESTED;
use watchpost_domain::ids::{IncidentId, Tenant};
use watchpost_domain::time::Timestamp;

use super::Editing;
use crate::access::Caller;
use crate::events::{Event, Recipients, Route};
use crate::listing::{Listing, Paging};
use crate::ports::Key;
use crate::store::{Range, Tx, keys};
use crate::{Answer, Error, Result, Service};

/// A notice may tell of the failure of a notice, in a chain of at most this many.
const MAX_NOTICE_DEPTH: u8 = 4;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Incident)]
pub struct IncidentView {
    pub id: IncidentId,
    pub status: IncidentStatus,
    /// The failure that opened it.
    pub error_code: Option<ErrorCode>,
    pub opened_at: Timestamp,
    pub resolved_at: Option<Timestamp>,
}

impl From<Incident> for IncidentView {
    fn from(Incident { id, status, cause, resolved_at, .. }: Incident) -> Self {
        Self { opened_at: id.created_at(), id, status, error_code: cause, resolved_at }
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Acknowledgement {
    pub incident_id: String,
}

impl Service {
    pub async fn list_incidents(&self, caller: &Caller, id: &str, paging: &Paging) -> Result<Listing<IncidentView>> {
        let (tenant, id) = caller.endpoint(id, Scope::to_read)?;
        self.attached_endpoint(tenant, &id).await?;
        let view = |incident: Incident| async { Ok(incident.into()) };
        self.store.list((vec![keys::incidents(&id)], Range::all()), paging, view).await
    }

    /// Stops the reminders and nothing else. An incident that is already resolved stays so.
    pub async fn acknowledge_incident(
        &self,
        caller: &Caller,
        id: &str,
        input: &Acknowledgement,
    ) -> Result<Answer<IncidentView>> {
        let edit = |mut editing: Editing| async move {
            let missing = || Error::not_found("incident on this endpoint");
            let wanted = IncidentId::parse(&input.incident_id).ok_or_else(missing)?;
            let earlier = Key::new(keys::incidents(&editing.endpoint.id), wanted.as_str());
            let incident = match editing.endpoint.incident.as_mut().filter(|latest| latest.id == wanted) {
                Some(latest) => {
                    if latest.status == IncidentStatus::Open {
                        latest.status = IncidentStatus::Acknowledged;
                    }
                    latest.clone()
                }
                None => self.store.load(&earlier).await?.ok_or_else(missing)?.row,
            };
            Ok((editing, incident.into()))
        };
        self.edit_endpoint(caller, id, "incident.acknowledged", edit).await
    }

    /// Adds the events for these notices to the commit that causes them. `depth` is that of the cause.
    pub(crate) async fn announce(&self, tx: &mut Tx, endpoint: &Endpoint, notices: &[Notice], depth: u8) -> Result<()> {
        // A customer's mail is sent at any depth, since it reaches only the operator's endpoints and ends there.
        let is_too_deep = depth >= MAX_NOTICE_DEPTH;
        if notices.is_empty() || is_too_deep && endpoint.tenant.is_operator() {
            return Ok(());
        }
        let Some(workspace) = self.load_workspace(&endpoint.tenant.workspace).await? else { return Ok(()) };
        let (settings, incident) = (self.settings().await?, endpoint.incident.as_ref());
        let data = json!({
            "workspace_id": workspace.id,
            "endpoint_id": endpoint.id,
            "watch_id": endpoint.id.watch(),
            "incident_id": incident.map(|incident| &incident.id),
            "error_code": endpoint.health.last_error.or(incident.and_then(|incident| incident.cause)),
            "disabled_reason": endpoint.routing.disabled,
        });
        let mut publish = |event_type: &str, data: String, tenant: Tenant| {
            let route = Route::Workspace(tenant, Recipients::About(endpoint.id.clone()));
            Event { notice_depth: depth + 1, ..Event::new(self.new_event_id(), event_type, data, route) }
                .add_to(tx, &settings);
        };
        for notice in notices {
            if !is_too_deep {
                publish(notice.event_type(), data.to_string(), endpoint.tenant.clone());
            }
            if let Some(to) = &workspace.contact_email {
                let mail = json!({"to": to, "template": notice.event_type(), "data": data});
                publish(EMAIL_REQUESTED, mail.to_string(), Tenant::operator(endpoint.tenant.mode));
            }
        }
        Ok(())
    }
}
