//! Opening a customer's dashboard as the operator.

use axum::http::HeaderMap;
use maud::{Markup, html};
use watchpost_domain::ids::Mode;

use crate::console::{mode_of, workspace_path};
use crate::failure::Page;
use crate::pages::sign_in::enter_session;
use crate::site::Site;
use crate::ui::forms::post;
use crate::visit::Visit;

/// For the workspace that the route's `{id}` names. `next` is the page of the dashboard to begin at.
pub fn button(visit: &Visit, mode: Mode, next: Option<&str>) -> Markup {
    let content = html! {
        input type="hidden" name="mode" value=(mode.as_str());
        @if let Some(next) = next { input type="hidden" name="next" value=(next); }
        button.button { "View as this customer" }
    };
    post(visit, &format!("{}/view-as", workspace_path(&visit.id)), content)
}

/// Both sites are on one host, on AWS too, so the console can set the dashboard's cookie.
pub async fn begin(headers: HeaderMap, visit: Visit) -> Page {
    let token = visit.service.view_as_customer(&visit.caller, &visit.id, mode_of(&visit.form)).await?;
    Ok(enter_session(Site::Dashboard, &headers, &visit.form, &token))
}
