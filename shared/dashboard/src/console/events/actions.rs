//! Sending an event again, resuming an endpoint that holds it, and erasing its payload.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EndpointId;
use watchpost_service::deliveries::NewReplay;
use watchpost_service::endpoints::EndpointPatch;
use watchpost_service::events::{EventView, StoryQuery};
use watchpost_service::{Caller, Result};

use super::story;
use crate::console::{WORKSPACES, event_path, mode_of, mode_parameter};
use crate::failure::Page;
use crate::fields::link;
use crate::ui::forms::{post, sheet};
use crate::ui::icons::Icon;
use crate::ui::notice::Done;
use crate::visit::{Visit, done, go_to};

pub fn resend_button(visit: &Visit, event: &EventView, workspace_id: &str, to: &EndpointId, label: &str) -> Markup {
    let button = html! { button.button { (Icon::REDO) (label) } };
    html! { @if event.payload_erased_at.is_none() { (form_for(visit, event, workspace_id, to, "resend", button)) } }
}

pub fn resume_button(visit: &Visit, event: &EventView, workspace_id: &str, to: &EndpointId, label: &str) -> Markup {
    let button = html! { button.button title="Sends all that waits for this endpoint" { (label) } };
    form_for(visit, event, workspace_id, to, "resume", button)
}

fn form_for(
    visit: &Visit,
    event: &EventView,
    workspace_id: &str,
    to: &EndpointId,
    action: &str,
    button: Markup,
) -> Markup {
    let content = html! {
        input type="hidden" name="workspace" value=(workspace_id);
        input type="hidden" name="mode" value=(event.mode.as_str());
        input type="hidden" name="endpoint" value=(to);
        (button)
    };
    html! { @if visit.can(Scope::Admin) { (post(visit, &format!("{}/{action}", event_path(&event.id)), content)) } }
}

/// The operator, acting for the workspace that the form names.
async fn customer(visit: &Visit) -> Result<Caller> {
    visit.require(Scope::Admin)?;
    visit.service.acting_for(&visit.caller, visit.form.text("workspace"), mode_of(&visit.form)).await
}

pub async fn resume(visit: Visit) -> Page {
    let resumed = async {
        let patch = EndpointPatch { enabled: Some(true), ..Default::default() };
        visit.service.update_endpoint(&customer(&visit).await?, visit.form.text("endpoint"), &patch).await
    };
    match resumed.await {
        Ok(_) => {
            let query = [("workspace", visit.form.get("workspace")), ("done", Some(Done::RESUMED.code))];
            go_to(&link(&event_path(&visit.id), &query))
        }
        Err(error) => story::show(visit.refused(error)?).await,
    }
}

pub async fn resend(visit: Visit) -> Page {
    let form = &visit.form;
    let queued = async {
        visit.service.replay(&customer(&visit).await?, form.text("endpoint"), &NewReplay::of_event(&visit.id)).await
    };
    match queued.await {
        Ok(queued) => {
            let query = [
                ("workspace", form.get("workspace")),
                mode_parameter(mode_of(form)),
                ("job", Some(queued.value.job_id.as_str())),
            ];
            go_to(&link(&event_path(&visit.id), &query))
        }
        Err(error) => story::show(visit.refused(error)?).await,
    }
}

pub async fn confirm_erasure(visit: Visit) -> Page {
    visit.require(Scope::Admin)?;
    let event = visit.service.get_event(&visit.caller, &visit.id, &StoryQuery::default()).await?.event;
    let path = event_path(&event.id);
    let warning = html! {
        p { "The data of " code { (event.id) } " and the replies kept for it will be erased. This cannot be undone." }
        @if event.workspace_id.is_none() { p { strong { "It is a feed event, so this is for every workspace." } } }
        p { strong { "Its unsent deliveries will be cancelled." } " Its type, tags and attempts stay, and so does what receivers already have." }
    };
    let form =
        sheet(&visit, &format!("{path}/erase"), &path, warning, html! { button.button.danger { "Erase the payload" } });
    visit.show(WORKSPACES.titled("Erase this payload?").under(&event.event_type, &path), form)
}

pub async fn erase(visit: Visit) -> Page {
    visit.service.erase_payload(&visit.caller, &visit.id).await?;
    done(&event_path(&visit.id), Done::ERASED)
}
