//! Workspaces: the operator's customers, with their plans.

mod billing;
mod find;
mod manage;
mod plan;
mod usage;

pub use self::billing::StripeReceipt;
pub(crate) use self::find::{own_id, workspace_named, workspace_of, workspace_uid};
pub use self::manage::{NewWorkspace, OPERATOR, WorkspacePatch, WorkspaceView};
pub(crate) use self::manage::{claim_name, create_operator_workspace};
pub use self::plan::PlanView;
pub(crate) use self::plan::{Slot, SlotChange, check_may_manage, plan_required, use_slots};
pub use self::usage::{SuspensionView, Usage, UsageQuery};
