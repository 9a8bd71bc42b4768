//! What the operator's keys have done.

use maud::html;
use watchpost_domain::ids::{DeliveryId, EndpointId, EventId, Mode};
use watchpost_service::audit::{OperatorAuditEntry, OperatorAuditFilter};

use super::{AUDIT, endpoint_path, event_path, search, workspace_path};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::{audit, event_types};
use crate::site::Site;
use crate::ui::format::{exact, relative};
use crate::ui::parts::{empty, pager};
use crate::visit::Visit;

pub fn of_workspace(id: &str) -> String {
    link(AUDIT.path, &[("workspace", Some(id))])
}

pub async fn show(visit: Visit) -> Page {
    let filter = OperatorAuditFilter { workspace_id: visit.query.owned("workspace") };
    let page = visit.service.operator_audit_log(&visit.caller, &filter, &visit.paging()).await?;
    let body = html! {
        form.filters action=(AUDIT.path) {
            input type="search" name="workspace" value=[&filter.workspace_id] aria-label="Workspace" placeholder="A workspace's id, even a deleted one's";
            button.button { "Filter" }
        }
        section.card {
            @if page.result.is_empty() {
                (empty(AUDIT.icon, "Nothing is logged", "Changes made with an operator key are listed for a year.", html! {}))
            } @else {
                table {
                    thead { tr { th { "Action" } th.optional { "Workspace" } th.optional { "By" } th.end { "When" } } }
                    tbody {
                        @for entry in &page.result {
                            tr {
                                td.main {
                                    strong { (describe(&entry.action)) }
                                    small.clipped { a href=[page_of(entry)] { code { (entry.target_id) } } }
                                    small.clipped.phone-only {
                                        @if let Some(id) = &entry.workspace_id { (id) " · " }
                                        "by " (entry.key_name.as_ref().unwrap_or(&entry.actor))
                                    }
                                }
                                td.optional {
                                    @if let Some(id) = &entry.workspace_id { a.name.clipped href=(workspace_path(id)) { (id) } }
                                    @match entry.mode {
                                        Some(Mode::Live) => small { "As the customer" },
                                        Some(Mode::Test) => small { "As the customer, in test mode" },
                                        None => {},
                                    }
                                }
                                td.optional {
                                    @if let Some(name) = &entry.key_name { span.name.clipped title=(name) { (name) } }
                                    small { code { (entry.actor) } }
                                }
                                td.end { (relative(entry.created_at, visit.now)) small.optional { (exact(entry.created_at)) } }
                            }
                        }
                    }
                }
            }
        }
        (pager(&visit, AUDIT.path, &["workspace"], page.next_offset.as_deref()))
    };
    visit.show(AUDIT.screen().about("What was done with operator keys, apart from publishing and loading data."), body)
}

fn describe(action: &str) -> String {
    let words = match action {
        "event.payload_erased" => "Erased a payload",
        "event_type.retired" => "Retired an event type",
        "event_type.saved" => "Saved an event type",
        "key.created" => "Made a key",
        "key.revoked" => "Revoked a key",
        "portal_link.created" => "Made a sign-in link",
        "repair.started" => "Started a repair",
        "reseal.started" => "Started a reseal",
        "settings.updated" => "Changed the settings",
        "workspace.created" => "Created a workspace",
        "workspace.deleted" => "Deleted a workspace",
        "workspace.updated" => "Changed a workspace",
        other => return audit::describe(other),
    };
    words.to_owned()
}

fn page_of(entry: &OperatorAuditEntry) -> Option<String> {
    let target = &entry.target_id;
    if entry.action.starts_with("event_type.") {
        return Some(event_types::path(Site::Console, target));
    }
    if let Some(event) = EventId::parse(target) {
        return Some(event_path(event));
    }
    let workspace = entry.workspace_id.as_deref()?;
    (EndpointId::parse(target).map(|id| endpoint_path(workspace, id)))
        .or_else(|| DeliveryId::parse(target).map(search::path))
}
