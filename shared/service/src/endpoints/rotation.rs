//! Replacing a signing secret: in stages, or for a watch at once.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::endpoint::Rotation;
use watchpost_domain::ids::RotationId;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::{DAY, Timestamp};

use super::{Editing, EndpointView, secret_place};
use crate::access::Caller;
use crate::command::confirmed;
use crate::{Answer, Error, Result, Service};

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct StagedRotation {
    pub rotation_id: RotationId,
    pub secret: Secret,
    pub expires_at: Timestamp,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ActivateRotation {
    pub rotation_id: String,
    /// Must be `true`.
    pub confirm: bool,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CancelRotation {
    pub rotation_id: String,
}

impl Editing {
    fn take_rotation(&mut self, id: &str) -> Result<Rotation> {
        let rotation = self
            .endpoint
            .rotation
            .take_if(|rotation| rotation.id.as_str() == id.trim() && self.now < rotation.expires_at);
        let detail = "rotation_id: it is unknown, expired, cancelled or already active; start a new rotation";
        rotation.ok_or_else(|| Error::conflict("rotation_not_pending", detail))
    }
}

impl Service {
    /// Makes a new secret, which signs nothing until it is activated.
    pub async fn stage_rotation(&self, caller: &Caller, id: &str) -> Result<Answer<StagedRotation>> {
        let edit = |mut editing: Editing| async move {
            let endpoint = &mut editing.endpoint;
            editing.workspace.check_may_manage(endpoint.id.kind())?;
            if let Some(pending) = endpoint.pending_rotation(editing.now) {
                return Err(Error::conflict(
                    "rotation_pending",
                    format!("activate or cancel the rotation {} first", pending.id),
                ));
            }
            let (rotation_id, expires_at) = (RotationId::new(editing.now, self.random()), editing.now + DAY);
            let secret = Secret::generate(self.ports.random.bytes());
            let sealed = self.seal(&secret_place(&endpoint.id), secret.reveal().as_bytes()).await?;
            endpoint.rotation = Some(Rotation { id: rotation_id.clone(), secret: sealed, expires_at });
            Ok((editing, StagedRotation { rotation_id, secret, expires_at }))
        };
        self.edit_endpoint(caller, id, "rotation.staged", edit).await
    }

    pub async fn activate_rotation(
        &self,
        caller: &Caller,
        id: &str,
        input: &ActivateRotation,
    ) -> Result<Answer<EndpointView>> {
        let edit = |mut editing: Editing| async move {
            confirmed(input.confirm)?;
            editing.endpoint.secret = Some(editing.take_rotation(&input.rotation_id)?.secret);
            editing.answer_with_view()
        };
        self.edit_endpoint(caller, id, "rotation.activated", edit).await
    }

    pub async fn cancel_rotation(
        &self,
        caller: &Caller,
        id: &str,
        input: &CancelRotation,
    ) -> Result<Answer<EndpointView>> {
        let edit = |mut editing: Editing| async move {
            editing.take_rotation(&input.rotation_id)?;
            editing.answer_with_view()
        };
        self.edit_endpoint(caller, id, "rotation.cancelled", edit).await
    }

    /// Puts a new secret in force at once. The queue is kept.
    pub async fn rotate_watch_secret(&self, caller: &Caller, watch: &str) -> Result<Answer<EndpointView>> {
        let edit = |mut editing: Editing| async move {
            let secret = self.set_secret(&mut editing.endpoint, None).await?;
            editing.answer_with_view().map(|(editing, view)| (editing, view.showing(secret)))
        };
        self.edit_endpoint(caller, &crate::watches::webhook_id(watch), "secret.rotated", edit).await
    }
}
