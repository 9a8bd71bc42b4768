//! What one button does to an endpoint.

use maud::html;
use watchpost_domain::access::Capability::ManageEndpoint;
use watchpost_domain::ids::{DeliveryId, EndpointId};
use watchpost_service::endpoints::{Acknowledgement, EndpointPatch, NewTest};

use super::{detail, load_to_change, path, subpath, subscreen};
use crate::failure::Page;
use crate::pages::{deliveries, watches};
use crate::ui::forms::sheet;
use crate::ui::layout::ENDPOINTS;
use crate::ui::notice::Done;
use crate::visit::{Visit, done};

/// Back to the endpoint's page, or to the delivery that the form names, with what was done or why it was not.
pub async fn conclude<T>(visit: Visit, outcome: watchpost_service::Result<T>, what: Done) -> Page {
    match outcome.map(drop) {
        Ok(()) => done(&DeliveryId::parse(visit.form.text("delivery")).map_or(path(&visit.id), deliveries::path), what),
        Err(error) => detail::show(visit.refused(error)?).await,
    }
}

async fn set_enabled(visit: Visit, enabled: bool, what: Done) -> Page {
    let patch = EndpointPatch { enabled: Some(enabled), ..Default::default() };
    let outcome = visit.service.update_endpoint(&visit.caller, &visit.id, &patch).await;
    conclude(visit, outcome, what).await
}

pub async fn pause(visit: Visit) -> Page {
    set_enabled(visit, false, Done::PAUSED).await
}

pub async fn resume(visit: Visit) -> Page {
    set_enabled(visit, true, Done::RESUMED).await
}

pub async fn acknowledge(visit: Visit) -> Page {
    let input = Acknowledgement { incident_id: visit.form.text("incident_id").to_owned() };
    let outcome = visit.service.acknowledge_incident(&visit.caller, &visit.id, &input).await;
    conclude(visit, outcome, Done::ACKNOWLEDGED).await
}

pub async fn test(visit: Visit) -> Page {
    let input = NewTest { confirm: true, event_type: visit.form.owned("event_type") };
    match visit.service.send_test(&visit.caller, &visit.id, &input).await {
        Ok(queued) => done(&deliveries::path(queued.value.delivery_id), Done::TESTED),
        Err(error) => detail::show(visit.refused(error)?).await,
    }
}

pub async fn confirm_deletion(visit: Visit) -> Page {
    let endpoint = load_to_change(&visit, ManageEndpoint).await?;
    let queue = deliveries::describe_queue(&visit, &endpoint.id).await?;
    let warning = html! {
        p { (t_html!("endpoints-delete-warning", url = html! { code { (endpoint.url) } })) }
        p { strong { (queue) } " " (t!("endpoints-delete-or-pause")) }
    };
    let submit = html! { button.button.danger { (t!("endpoints-delete-confirm")) } };
    let form = sheet(&visit, &subpath(&endpoint, "delete"), &path(&endpoint.id), warning, submit);
    visit.show(subscreen(&endpoint, t!("endpoints-delete-question")), form)
}

pub async fn delete(visit: Visit) -> Page {
    visit.service.delete_endpoint(&visit.caller, &visit.id).await?;
    let watch = EndpointId::parse(&visit.id).and_then(|id| id.watch());
    done(&watch.map_or(ENDPOINTS.path.to_owned(), watches::path), Done::DELETED)
}
