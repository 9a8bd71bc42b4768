//! Signing in with a link.

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect};
use maud::html;
use watchpost_domain::portal::Look;
use watchpost_service::{Result, Service};

use super::sign_in::{MAX_FORM_BYTES, browser_zone, enter, first_page, turn_away, zone_field};
use crate::brand::{LOOK_OPTIONS, read_look};
use crate::failure::Page;
use crate::fields::Fields;
use crate::site::Site;
use crate::ui::layout;
use crate::viewer::{self, SignIn, Viewer};

pub const PATH: &str = "/dashboard/link";

/// Mail scanners and chat previews fetch links, so only the form uses one up.
///
/// In a frame the script sends the form at once. A site that may not frame the dashboard never gets that far, so it
/// can neither spend a link nor sign anyone in.
pub async fn show(State(service): State<Service>, Extension(SignIn(session)): Extension<SignIn>, uri: Uri) -> Page {
    let query = Fields::of_query(&uri);
    let token = query.text("token");
    // A frame that is reloaded, or come back to, asks for its link again.
    if session.is_ok_and(|session| session.is_some_and(|session| session.began_with_link(token))) {
        return Ok(Redirect::to(&first_page(Site::Dashboard, &query)).into_response());
    }
    let viewer = viewer_of(&service, &query).await?;
    let page = || {
        let body = html! {
            p.muted { (t!("link-about")) }
            form method="post" action=(PATH) data-send-if-framed {
                @for name in ["token", "next"].iter().chain(LOOK_OPTIONS) {
                    @if let Some(value) = query.get(name) { input type="hidden" name=(name) value=(value); }
                }
                (zone_field())
                button.button.primary.wide autofocus[viewer::may_autofocus()] { (t!("link-open")) }
            }
        };
        layout::standalone(Site::Dashboard, &t!("link-title"), body)
    };
    Ok(viewer::viewed_by(viewer, page).into_response())
}

pub async fn sign_in(State(service): State<Service>, headers: HeaderMap, request: Request) -> Page {
    let form = Fields::of_body(request, MAX_FORM_BYTES).await?;
    let outcome = service.sign_in_with_link(form.text("token"), browser_zone(&form), &read_look(&form)).await;
    match outcome {
        Ok(token) => enter(&service, Site::Dashboard, &headers, &form, &token).await,
        Err(error) => viewer::viewed_by(viewer_of(&service, &form).await?, || turn_away(Site::Dashboard, &form, error)),
    }
}

/// Who the link is for, before it has begun a session.
async fn viewer_of(service: &Service, link: &Fields) -> Result<Viewer> {
    let visitor = service.visitor_of(link.text("token")).await?;
    let current = viewer::current();
    Ok(Viewer {
        language: visitor.language.unwrap_or(current.language),
        return_url: visitor.return_url,
        // The policy allows an icon's origin only once there is a session.
        look: Look { icon_url: None, ..read_look(link) },
        ..Viewer::clone(&current)
    })
}
