//! The list of subscriptions.

use maud::html;
use watchpost_domain::access::Capability::ManageEndpoint;
use watchpost_domain::access::Scope;

use super::{NEW, health, summary};
use crate::failure::Page;
use crate::ui::format::relative;
use crate::ui::layout::ENDPOINTS;
use crate::ui::parts::{chips, empty, new_button, pager};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let page = visit.service.list_subscriptions(&visit.caller, &visit.paging()).await?;
    let may_create = visit.can(Scope::WebhooksWrite) && visit.caller.is_capable_of(ManageEndpoint);
    let create = html! { @if may_create { (new_button(t!("endpoints-new"), NEW)) } };
    let screen = ENDPOINTS.screen().about(t!("endpoints-about"));
    if page.result.is_empty() {
        let nothing = empty(ENDPOINTS.icon, t!("endpoints-none-yet"), t!("endpoints-none-yet-advice"), create);
        return visit.show(screen, html! { section.card { (nothing) } });
    }
    let body = html! {
        section.card {
            table {
                thead {
                    tr {
                        th { (t!("endpoints-endpoint")) } th.optional { (t!("endpoints-events")) }
                        th { (t!("endpoints-status")) } th.end.optional { (t!("endpoints-created")) }
                    }
                }
                tbody {
                    @for endpoint in &page.result {
                        tr.linked {
                            td.main { (summary(endpoint)) }
                            td.optional { (chips(&endpoint.events, 2)) }
                            td { (health(endpoint)) }
                            td.end.optional { (relative(endpoint.created_at, visit.now)) }
                        }
                    }
                }
            }
        }
        (pager(&visit, ENDPOINTS.path, &[], page.next_offset.as_deref()))
    };
    visit.show(screen.actions(create), body)
}
