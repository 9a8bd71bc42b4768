//! The list of workspaces.

use maud::html;
use watchpost_domain::access::Scope;

use super::{NEW, expired_badge};
use crate::console::{WORKSPACES, workspace_path};
use crate::failure::Page;
use crate::ui::format::relative;
use crate::ui::parts::{new_button, pager};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let page = visit.service.list_workspaces(&visit.caller, &visit.paging()).await?;
    let body = html! {
        section.card {
            table {
                thead { tr { th { "Workspace" } th.optional { span.unseen { "Plan" } } th.optional { "Contact" } th.end { "Created" } } }
                tbody {
                    @for workspace in &page.result {
                        tr.linked {
                            td.main {
                                a.row-link href=(workspace_path(&workspace.id)) { (workspace.name) }
                                small.clipped { code { (workspace.id) } }
                                div.phone-only { (expired_badge(&visit, workspace)) }
                            }
                            td.optional { (expired_badge(&visit, workspace)) }
                            td.optional { span.name.clipped.muted { (workspace.contact_email.as_deref().unwrap_or_default()) } }
                            td.end { (relative(workspace.created_at, visit.now)) }
                        }
                    }
                }
            }
        }
        (pager(&visit, WORKSPACES.path, &[], page.next_offset.as_deref()))
    };
    let create = html! { @if visit.can(Scope::Admin) { (new_button("New workspace", NEW)) } };
    visit.show(
        WORKSPACES
            .screen()
            .about("Your customers, newest first. To find one, search for its name or id.")
            .actions(create),
        body,
    )
}
