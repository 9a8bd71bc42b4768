//! Our ids for what a customer names as Svix's API does.

use watchpost_domain::ids::{EndpointId, EventId};

use super::Application;
use crate::workspaces::workspace_of;
use crate::{Caller, Result, Service};

impl Service {
    pub async fn own_endpoint_id(&self, caller: &Caller, name: &str) -> Result<EndpointId> {
        Ok(self.own_application(caller).await?.endpoint(&self.store, name).await?.id)
    }

    pub async fn own_message_id(&self, caller: &Caller, name: &str) -> Result<EventId> {
        Ok(self.own_application(caller).await?.message(&self.store, name).await?.id)
    }

    async fn own_application(&self, caller: &Caller) -> Result<Application> {
        let tenant = caller.any_customer()?;
        let workspace = workspace_of(&self.store, tenant).await?.row;
        Ok(Application { caller: caller.clone(), tenant: tenant.clone(), workspace })
    }
}
