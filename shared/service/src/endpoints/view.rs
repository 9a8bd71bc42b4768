//! An endpoint and its incidents as their owner sees them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use watchpost_domain::attempt::ErrorCode;
use watchpost_domain::endpoint::{DisabledReason, Endpoint, Failure, Incident, IncidentStatus, Status};
use watchpost_domain::ids::{EndpointId, IncidentId, RotationId, WatchId};
use watchpost_domain::metadata::Metadata;
use watchpost_domain::profile::Profile;
use watchpost_domain::signature::Secret;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::workspace::Workspace;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Endpoint)]
pub struct EndpointView {
    pub id: EndpointId,
    pub url: String,
    pub description: Option<String>,
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    pub metadata: Metadata,
    pub events: Vec<String>,
    pub watch_id: Option<WatchId>,
    /// Only an endpoint of the `svix` profile has this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub svix: Option<SvixDetails>,
    pub enabled: bool,
    pub status: Status,
    pub disabled_reason: Option<DisabledReason>,
    /// False while it has an unresolved incident.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub healthy: Option<bool>,
    pub consecutive_failures: u32,
    /// Stays set, in the past, until a probe succeeds.
    pub cooldown_until: Option<Timestamp>,
    pub last_error_code: Option<ErrorCode>,
    /// For the dashboard, which explains it.
    #[serde(skip)]
    pub last_failure: Option<Failure>,
    /// The latest one.
    pub incident: Option<IncidentView>,
    /// When its latest trouble began: a pause, a disabling or an incident, or the oldest event undelivered by then.
    pub missed_since: Option<Timestamp>,
    /// The names of its custom headers. Their values are never shown.
    pub header_names: Vec<String>,
    pub filter: Option<String>,
    pub rate_limit_per_second: Option<u32>,
    /// Whether the reply to each failed attempt is kept.
    #[serde(default)]
    pub keep_replies: bool,
    pub pending_rotation: Option<PendingRotation>,
    /// Until then `webhook-signature` also carries a signature by the secret that the last rotation replaced.
    pub previous_secret_expires_at: Option<Timestamp>,
    pub created_at: Timestamp,
    /// Shown only in the answer that makes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<Secret>,
}

/// What Svix's API has set. The endpoint gets bare payloads with `svix-` headers, on Svix's schedule.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SvixDetails {
    /// Its id in that API.
    pub id: String,
    pub uid: Option<String>,
    /// If it has any, it gets only the messages that share one.
    pub channels: Vec<String>,
    /// Why an import left it paused.
    pub paused_reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PendingRotation {
    pub rotation_id: RotationId,
    pub expires_at: Timestamp,
}

impl EndpointView {
    pub(crate) fn of(endpoint: &Endpoint, workspace: &Workspace, now: Timestamp) -> Self {
        let routing = &endpoint.routing;
        let health = &endpoint.health;
        Self {
            id: endpoint.id.clone(),
            url: endpoint.url.clone(),
            description: endpoint.description.clone(),
            metadata: endpoint.extras.metadata.clone(),
            events: routing.events.clone(),
            watch_id: endpoint.id.watch(),
            svix: (endpoint.profile() == Profile::Svix).then(|| SvixDetails {
                id: endpoint.svix_id(),
                uid: endpoint.extras.uid.clone(),
                channels: routing.extras.channels.clone(),
                paused_reason: endpoint.extras.paused_reason.clone(),
            }),
            enabled: routing.is_active(),
            status: workspace.status_of(endpoint, now),
            disabled_reason: routing.disabled,
            healthy: Some(endpoint.unresolved_incident().is_none()),
            consecutive_failures: health.failures,
            cooldown_until: health.cooldown_until,
            last_error_code: health.last_error,
            last_failure: health.last_failure,
            incident: endpoint.incident.clone().map(IncidentView::from),
            missed_since: endpoint.missed_since,
            header_names: endpoint.header_names.clone(),
            filter: routing.filter.clone(),
            rate_limit_per_second: endpoint.rate_limit,
            pending_rotation: (endpoint.pending_rotation(now))
                .map(|rotation| PendingRotation { rotation_id: rotation.id.clone(), expires_at: rotation.expires_at }),
            keep_replies: endpoint.extras.keep_replies,
            previous_secret_expires_at: endpoint.overlapping_secrets(now).map(|previous| previous.expires_at).max(),
            created_at: endpoint.id.created_at(),
            secret: None,
        }
    }

    pub(crate) fn showing(self, secret: Secret) -> Self {
        Self { secret: Some(secret), ..self }
    }
}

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
