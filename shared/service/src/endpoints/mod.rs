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

pub(crate) use self::controls::{
    CheckedUrl, Controls, check_url, for_receivers, next_secret, point_at, resume, set_controls, set_headers,
    set_secret, url_to_hold,
};
pub(crate) use self::editing::{Editing, attached_endpoint, check_active, edit_endpoint};
pub(crate) use self::explain::explain_absence;
pub use self::explain::{ExplainQuery, Explanation, Reason};
pub use self::incidents::Acknowledgement;
pub(crate) use self::patterns::MAX_PATTERNS;
pub use self::rotation::{ActivateRotation, CancelRotation, StagedRotation};
pub use self::subscriptions::{EndpointPatch, NewSubscription};
pub(crate) use self::subscriptions::{add_subscription, new_subscription};
pub(crate) use self::test_event::add_test;
pub use self::test_event::{NewTest, QueuedTest};
pub use self::view::{EndpointView, IncidentView, PendingRotation, SvixDetails};
