//! Listing an endpoint's incidents, and acknowledging one.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::endpoint::{Incident, IncidentStatus};
use watchpost_domain::ids::IncidentId;
use watchpost_store::ports::Key;
use watchpost_store::{Range, keys};

use super::editing::{Editing, attached_endpoint, edit_endpoint};
use super::view::IncidentView;
use crate::listing::{Listing, Paging, list_rows};
use crate::{Answer, Caller, Error, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Acknowledgement {
    pub incident_id: String,
}

impl Service {
    pub async fn list_incidents(&self, caller: &Caller, id: &str, paging: &Paging) -> Result<Listing<IncidentView>> {
        let (tenant, id) = caller.endpoint(&self.store, id, Scope::to_read).await?;
        attached_endpoint(&self.store, tenant, &id).await?;
        let view = |incident: Incident| async { Ok(incident.into()) };
        list_rows(&self.store, vec![keys::incidents(&id)], Range::all(), paging, view).await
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
            Ok(editing.answer(incident.into()))
        };
        edit_endpoint(&self.store, caller, id, "incident.acknowledged", edit).await
    }
}
