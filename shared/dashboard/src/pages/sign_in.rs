//! Signing in with a key, beginning a session, and signing out.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use maud::{Markup, html};
use watchpost_domain::portal::time_zone;
use watchpost_service::Service;

use super::svix_paths;
use crate::failure::{Page, refusal, wording};
use crate::fields::{Fields, link};
use crate::security::{session_cookies, session_token};
use crate::site::Site;
use crate::ui::{layout, notice};
use crate::visit::Visit;
use crate::{brand, console, viewer};

/// Anyone can post these forms, and they hold only a token and a few addresses.
pub const MAX_FORM_BYTES: usize = 8 * 1024;

/// The script fills it in.
pub fn zone_field() -> Markup {
    html! { input type="hidden" name="browser_zone"; }
}

pub fn browser_zone(form: &Fields) -> Option<&str> {
    form.get("browser_zone").filter(|name| time_zone(name).is_ok())
}

fn key_page(site: Site, fields: &Fields, problem: Markup) -> Html<String> {
    let viewer = viewer::current();
    // Whoever came by a link seldom has a key, and gets a new link from the operator's page.
    if viewer.is_framed || viewer.return_url.is_some() && !fields.has("with", "key") {
        let with_key = link(&site.path("sign-in"), &[("with", Some("key")), ("next", fields.get("next"))]);
        let body = html! {
            (problem)
            @if viewer.is_framed { p.muted { (t!("signed-out-in-frame")) } }
            @if let Some(url) = &viewer.return_url {
                a.button.primary.wide href=(url) target="_top" { (layout::way_back()) }
            }
            @if !viewer.is_framed { p.muted.small { a href=(with_key) { (t!("signed-out-use-key")) } } }
        };
        return layout::standalone(site, &t!("signed-out"), body);
    }
    let [purpose, label, example, advice] = match site {
        Site::Dashboard => {
            let example = if brand::is_the_operators() { "" } else { "wp_live_…" };
            [t!("sign-in-purpose"), t!("sign-in-key"), example.into(), t!("sign-in-no-key")]
        }
        Site::Console => [
            "See who is failing, follow any event, and manage your customers.",
            "Operator key",
            "wp_admin_…",
            "It needs the scope admin, or read to see without changing.",
        ]
        .map(String::from),
    };
    let body = html! {
        p.muted { (purpose) }
        (problem)
        form.stack method="post" action=(site.path("sign-in")) {
            input type="hidden" name="next" value=(fields.text("next"));
            input type="hidden" name="with" value="key";
            (zone_field())
            div.field {
                label for="key" { (label) }
                input #key name="key" type="password" placeholder=(example) autocomplete="current-password" required autofocus;
                small { (t!("sign-in-key-hint")) }
            }
            button.button.primary.wide { (t!("sign-in")) }
        }
        p.muted.small { (advice) }
    };
    layout::standalone(site, &t!("sign-in"), body)
}

pub fn turn_away(site: Site, form: &Fields, error: watchpost_service::Error) -> Page {
    let problem = notice::refused(&wording(&refusal(error)?).reason);
    Ok((StatusCode::UNAUTHORIZED, key_page(site, form, problem)).into_response())
}

pub async fn key_form(site: Site, uri: Uri) -> Html<String> {
    key_page(site, &Fields::of_query(&uri), html! {})
}

pub async fn with_key(State(service): State<Service>, site: Site, headers: HeaderMap, request: Request) -> Page {
    let form = Fields::of_body(request, MAX_FORM_BYTES).await?;
    let outcome = match site {
        Site::Dashboard => service.sign_in_with_key(form.text("key"), browser_zone(&form)).await,
        Site::Console => service.sign_in_to_console(form.text("key")).await,
    };
    match outcome {
        Ok(token) => enter(&service, site, &headers, &form, &token).await,
        Err(error) => turn_away(site, &form, error),
    }
}

/// The new session takes the place of the browser's last.
pub async fn enter(service: &Service, site: Site, headers: &HeaderMap, form: &Fields, token: &str) -> Page {
    end_session(service, site, headers).await?;
    Ok(enter_session(site, headers, form, token))
}

/// Gives the browser the session's cookie, and sends it on.
pub fn enter_session(site: Site, headers: &HeaderMap, form: &Fields, token: &str) -> Response {
    (session_cookies(site, headers, Some(token)), Redirect::to(&first_page(site, form))).into_response()
}

/// Where `next` leads, which is always a page of the site.
pub fn first_page(site: Site, fields: &Fields) -> String {
    let next = fields.text("next");
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic());
    match next.strip_prefix(site.root()) {
        Some(rest) if is_plain && rest.starts_with(['/', '?']) => next.to_owned(),
        None if site == Site::Dashboard && svix_paths::is_known(next) => link(svix_paths::PATH, &[("to", Some(next))]),
        _ => site.root().to_owned(),
    }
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
    Ok((session_cookies(visit.site, &headers, None), Redirect::to(&next)).into_response())
}
