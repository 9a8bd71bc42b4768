//! Endpoints: subscriptions and watches' webhooks, and what their owners do to them.

mod controls;
mod editing;
mod explain;
mod incidents;
mod patterns;
mod rotation;
mod subscriptions;
mod test_event;
mod view;

pub(crate) use self::controls::{Controls, check_url, point_at, set_controls, set_secret};
pub(crate) use self::editing::{Editing, attached_endpoint, check_active, edit_endpoint};
pub(crate) use self::explain::explain_absence;
pub use self::explain::{ExplainQuery, Explanation, Reason};
pub use self::incidents::Acknowledgement;
pub use self::rotation::{ActivateRotation, CancelRotation, StagedRotation};
pub use self::subscriptions::{EndpointPatch, NewSubscription};
pub use self::test_event::{NewTest, QueuedTest};
pub use self::view::{EndpointView, IncidentView, PendingRotation};
