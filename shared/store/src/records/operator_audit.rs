//! What the operator's keys have done. An entry is a row of its own, so that no two commands contend.

use serde::{Deserialize, Serialize};
use watchpost_domain::extras::Extras;
use watchpost_domain::ids::{AuditId, Mode};
use watchpost_domain::time::{DAY, Timestamp};

use crate::ports::Key;
use crate::row::stored;
use crate::{Row, keys};

stored!(OperatorAction);

const LIFETIME_DAYS: u32 = 365;

/// It holds ids only, since it outlives the workspace that it is about.
#[derive(Debug, Serialize, Deserialize)]
pub struct OperatorAction {
    pub id: AuditId,
    pub action: String,
    pub actor: String,
    /// The name of the operator's key, which may be revoked before the entry is read.
    pub key_name: Option<String>,
    pub target_id: String,
    /// The operator's id for the workspace that it concerned.
    pub workspace_id: Option<String>,
    /// Set if it was done as that workspace.
    pub mode: Option<Mode>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras,
}

impl Row for OperatorAction {
    fn key(&self) -> Key {
        keys::operator_audit().key(self.id.as_str())
    }

    fn expires_at(&self) -> Option<Timestamp> {
        Some(self.id.created_at() + DAY * LIFETIME_DAYS)
    }

    fn listed(&self) -> Option<Key> {
        self.workspace_id.as_deref().map(|id| Key::new(keys::operator_audit_of(id), self.id.as_str()))
    }
}
