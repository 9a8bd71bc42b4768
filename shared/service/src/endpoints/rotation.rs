//! Replacing a signing secret in stages.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::endpoint::{PreviousSecret, Rotation};
use watchpost_domain::ids::RotationId;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::{DAY, Timestamp};
use watchpost_store::records::endpoint_secrets::seal_secret;

use super::controls::{for_receivers, next_secret};
use super::editing::{Editing, edit_endpoint};
use super::view::EndpointView;
use crate::input::confirmed;
use crate::workspaces::check_may_manage;
use crate::{Answer, Caller, Error, Result, Service};

/// How long the old secret goes on signing beside the new one.
const SIGNATURE_OVERLAP: Duration = DAY;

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

impl Service {
    /// Makes a new secret, which signs nothing until it is activated.
    pub async fn stage_rotation(&self, caller: &Caller, id: &str) -> Result<Answer<StagedRotation>> {
        let store = &self.store;
        let edit = |mut editing: Editing| async move {
            let endpoint = &mut editing.endpoint;
            check_may_manage(&editing.workspace, endpoint.id.kind())?;
            if let Some(pending) = endpoint.pending_rotation(editing.now) {
                let remedy = format!("activate or cancel the rotation {} first", pending.id);
                return Err(Error::conflict("rotation_pending", remedy));
            }
            let rotation_id = RotationId::new(editing.now, store.random().number());
            let expires_at = editing.now + DAY;
            let secret = next_secret(store, endpoint).await?;
            let sealed = seal_secret(store, &endpoint.id, &secret).await?;
            endpoint.rotation = Some(Rotation { id: rotation_id.clone(), secret: sealed, expires_at });
            let secret = for_receivers(endpoint, secret);
            Ok(editing.answer(StagedRotation { rotation_id, secret, expires_at }))
        };
        edit_endpoint(store, caller, id, "rotation.staged", edit).await
    }

    pub async fn activate_rotation(
        &self,
        caller: &Caller,
        id: &str,
        input: &ActivateRotation,
    ) -> Result<Answer<EndpointView>> {
        let edit = |mut editing: Editing| async move {
            confirmed(input.confirm)?;
            let staged = take_rotation(&mut editing, &input.rotation_id)?.secret;
            let endpoint = &mut editing.endpoint;
            if endpoint.profile() == Profile::Svix {
                endpoint.rotate_with_grace(staged, SIGNATURE_OVERLAP, editing.now)?;
            } else {
                let expires_at = editing.now + SIGNATURE_OVERLAP;
                let replaced = endpoint.secret.replace(staged);
                endpoint.previous_secret = replaced.map(|secret| PreviousSecret { secret, expires_at });
            }
            editing.note_update();
            Ok(editing.answer_with_view())
        };
        edit_endpoint(&self.store, caller, id, "rotation.activated", edit).await
    }

    pub async fn cancel_rotation(
        &self,
        caller: &Caller,
        id: &str,
        input: &CancelRotation,
    ) -> Result<Answer<EndpointView>> {
        let edit = |mut editing: Editing| async move {
            take_rotation(&mut editing, &input.rotation_id)?;
            Ok(editing.answer_with_view())
        };
        edit_endpoint(&self.store, caller, id, "rotation.cancelled", edit).await
    }
}

fn take_rotation(editing: &mut Editing, id: &str) -> Result<Rotation> {
    let is_pending = |rotation: &mut Rotation| rotation.id.as_str() == id.trim() && editing.now < rotation.expires_at;
    editing.endpoint.rotation.take_if(is_pending).ok_or_else(|| {
        let reason = "it is unknown, expired, cancelled or already active; start a new rotation";
        Error::conflict("rotation_not_pending", reason).at("rotation_id")
    })
}
