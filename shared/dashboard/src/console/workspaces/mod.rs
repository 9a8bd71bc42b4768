//! Workspaces: their list, each one's page, their forms, and the way into a customer's dashboard.

mod detail;
mod edit;
mod list;
mod view_as;

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use watchpost_service::workspaces::WorkspaceView;
use watchpost_service::{Result, Service};

pub use self::view_as::button as view_as_button;
use super::{WORKSPACES, workspace_path};
use crate::ui::layout::Screen;
use crate::ui::parts::{Tone, badge};
use crate::visit::Visit;

/// Not below the list, where `new` could be a workspace's id.
const NEW: &str = "/console/new-workspace";

pub fn routes() -> Router<Service> {
    Router::new()
        .route(WORKSPACES.path, get(list::show))
        .route(NEW, get(edit::new_form).post(edit::create))
        .route("/console/workspaces/{id}", get(detail::show))
        .route("/console/workspaces/{id}/edit", get(edit::edit_form).post(edit::save))
        .route("/console/workspaces/{id}/view-as", post(view_as::begin))
}

/// The one that the route's `{id}` names.
pub async fn load(visit: &Visit) -> Result<WorkspaceView> {
    visit.service.get_workspace(&visit.caller, &visit.id).await
}

/// The head of a page below the workspace's own.
pub fn subscreen(workspace: &WorkspaceView, title: &str) -> Screen {
    WORKSPACES.titled(title).under(&workspace.name, &workspace_path(&workspace.id))
}

fn expired_badge(visit: &Visit, workspace: &WorkspaceView) -> Markup {
    html! { @if workspace.plan.expires_at.is_some_and(|expiry| expiry <= visit.now) { (badge(Tone::Bad, "Plan expired")) } }
}
