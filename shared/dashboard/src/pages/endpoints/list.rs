//! The list of subscriptions.

use maud::html;
use watchpost_domain::access::Scope;

use super::{NEW, health, summary};
use crate::failure::Page;
use crate::ui::format::relative;
use crate::ui::layout::ENDPOINTS;
use crate::ui::parts::{chips, empty, new_button, pager};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let page = visit.service.list_subscriptions(&visit.caller, &visit.paging()).await?;
    let create = html! { @if visit.can(Scope::WebhooksWrite) { (new_button("New endpoint", NEW)) } };
    let screen = ENDPOINTS.screen().about("The URLs that your events are sent to.");
    if page.result.is_empty() {
        let advice = "An endpoint is a URL on your server, and a choice of the events that we post to it.";
        return visit
            .show(screen, html! { section.card { (empty(ENDPOINTS.icon, "No endpoints yet", advice, create)) } });
    }
    let body = html! {
        section.card {
            table {
                thead { tr { th { "Endpoint" } th.optional { "Events" } th { "Status" } th.end.optional { "Created" } } }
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
