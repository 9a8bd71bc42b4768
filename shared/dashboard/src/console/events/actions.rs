//! Sending an event again, and erasing its payload.

use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::EndpointId;
use watchpost_service::deliveries::NewReplay;
use watchpost_service::events::{EventView, StoryQuery};

use super::story;
use crate::console::{WORKSPACES, event_path, mode_of, mode_parameter};
use crate::failure::Page;
use crate::fields::link;
use crate::ui::forms::{post, sheet};
use crate::ui::icons::Icon;
use crate::ui::notice::Done;
use crate::visit::{Visit, done, go_to};

pub fn resend_button(visit: &Visit, event: &EventView, workspace_id: &str, to: &EndpointId, label: &str) -> Markup {
    if !visit.can(Scope::Admin) || event.payload_erased_at.is_some() {
        return html! {};
    }
    let content = html! {
        input type="hidden" name="workspace" value=(workspace_id);
        input type="hidden" name="mode" value=(event.mode.as_str());
        input type="hidden" name="endpoint" value=(to);
        button.button { (Icon::REDO) (label) }
    };
    post(visit, &format!("{}/resend", event_path(&event.id)), content)
}

pub async fn resend(visit: Visit) -> Page {
    let form = &visit.form;
    let queued = async {
        let customer = visit.service.acting_for(&visit.caller, form.text("workspace"), mode_of(form)).await?;
        visit.service.replay(&customer, form.text("endpoint"), &NewReplay::of_event(&visit.id)).await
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
