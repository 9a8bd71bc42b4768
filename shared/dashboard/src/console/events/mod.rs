//! Events: a workspace's log, each event's story, and what support can do about one.

mod actions;
mod deliveries;
mod list;
mod story;
mod unreached;

use std::fmt::Display;

use axum::Router;
use axum::routing::{get, post};
use watchpost_service::Service;

pub use self::list::table;
use super::event_path;
use crate::fields::link;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/console/workspaces/{id}/events", get(list::show))
        .route("/console/events/{id}", get(story::show))
        .route("/console/events/{id}/resend", post(actions::resend))
        .route("/console/events/{id}/resume", post(actions::resume))
        .route("/console/events/{id}/erase", get(actions::confirm_erasure).post(actions::erase))
}

/// An event's page, as far as it concerns one workspace.
pub fn path_for(id: impl Display, workspace_id: Option<&str>) -> String {
    link(&event_path(id), &[("workspace", workspace_id)])
}
