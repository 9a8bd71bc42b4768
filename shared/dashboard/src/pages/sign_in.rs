//! Signing in with a key or a link, and signing out.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::{Markup, html};
use watchpost_service::Service;

use crate::console;
use crate::failure::{Page, refusal};
use crate::fields::Fields;
use crate::security::{session_cookie, session_token};
use crate::site::Site;
use crate::ui::{layout, notice};
use crate::visit::Visit;

/// Anyone can post these forms, and they hold only a token and an address.
const MAX_FORM_BYTES: usize = 8 * 1024;

fn key_page(site: Site, fields: &Fields, problem: Markup) -> Html<String> {
    let (purpose, label, example, advice) = match site {
        Site::Dashboard => (
            "Manage your webhook endpoints, and see what became of every delivery.",
            "API key",
            "wp_live_…",
            "No key at hand? Ask your provider for a sign-in link.",
        ),
        Site::Console => (
            "See who is failing, follow any event, and manage your customers.",
            "Operator key",
            "wp_admin_…",
            "It needs the scope admin, or read to see without changing.",
        ),
    };
    let body = html! {
        p.muted { (purpose) }
        (problem)
        form.stack method="post" action=(site.path("sign-in")) {
            input type="hidden" name="next" value=(fields.text("next"));
            div.field {
                label for="key" { (label) }
                input #key name="key" type="password" placeholder=(example) autocomplete="current-password" required autofocus;
                small { "You can see and do here what the key can." }
            }
            button.button.primary.wide { "Sign in" }
        }
        p.muted.small { (advice) }
    };
    layout::standalone(site, "Sign in", body)
}

pub async fn key_form(site: Site, uri: Uri) -> Html<String> {
    key_page(site, &Fields::of_query(&uri), html! {})
}

/// Mail scanners and chat previews fetch links, so only the button uses one up.
pub async fn link_form(uri: Uri) -> Html<String> {
    let body = html! {
        p.muted { "This link signs you in once, and then stops working." }
        form method="post" action="/dashboard/link" {
            input type="hidden" name="token" value=(Fields::of_query(&uri).text("token"));
            button.button.primary.wide autofocus { "Open the dashboard" }
        }
    };
    layout::standalone(Site::Dashboard, "Welcome", body)
}

pub async fn with_key(State(service): State<Service>, site: Site, headers: HeaderMap, request: Request) -> Page {
    let form = Fields::of_body(request, MAX_FORM_BYTES).await?;
    let outcome = match site {
        Site::Dashboard => service.sign_in_with_key(form.text("key")).await,
        Site::Console => service.sign_in_to_console(form.text("key")).await,
    };
    enter(&service, site, &headers, &form, outcome).await
}

pub async fn with_link(State(service): State<Service>, headers: HeaderMap, request: Request) -> Page {
    let form = Fields::of_body(request, MAX_FORM_BYTES).await?;
    let outcome = service.sign_in_with_link(form.text("token")).await;
    enter(&service, Site::Dashboard, &headers, &form, outcome).await
}

async fn enter(
    service: &Service,
    site: Site,
    headers: &HeaderMap,
    form: &Fields,
    token: watchpost_service::Result<String>,
) -> Page {
    let token = match token {
        Ok(token) => token,
        Err(error) => {
            let problem = notice::refused(&refusal(error)?.detail.reason);
            return Ok((StatusCode::UNAUTHORIZED, key_page(site, form, problem)).into_response());
        }
    };
    end_session(service, site, headers).await?;
    Ok(enter_session(site, headers, form, &token))
}

/// Gives the browser the session's cookie, and sends it on to the form's `next` if that is a page of the site.
pub fn enter_session(site: Site, headers: &HeaderMap, form: &Fields, token: &str) -> Response {
    let is_ours = |next: &&str| {
        next.bytes().all(|byte| byte.is_ascii_graphic())
            && next.strip_prefix(site.root()).is_some_and(|rest| rest.starts_with(['/', '?']))
    };
    let next = form.get("next").filter(is_ours).unwrap_or(site.root());
    (session_cookie(site, headers, Some(token)), Redirect::to(next)).into_response()
}

async fn end_session(service: &Service, site: Site, headers: &HeaderMap) -> watchpost_service::Result<()> {
    match session_token(site, headers) {
        Some(token) => service.sign_out(&token).await,
        None => Ok(()),
    }
}

pub async fn sign_out(headers: HeaderMap, visit: Visit) -> Page {
    end_session(&visit.service, visit.site, &headers).await?;
    // An operator who viewed a customer's dashboard goes back to where they came from.
    let next = visit.caller.acts_for().map_or_else(|| visit.site.path("sign-in"), console::workspace_path);
    Ok((session_cookie(visit.site, &headers, None), Redirect::to(&next)).into_response())
}
