//! Signing in with a key or a link, and signing out.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect};
use maud::{Markup, html};
use watchpost_service::Service;

use crate::failure::{Page, refusal};
use crate::fields::Fields;
use crate::security::{session_cookie, session_token};
use crate::ui::{layout, notice};
use crate::visit::Visit;

/// Anyone can post these forms, and they hold only a token and an address.
const MAX_FORM_BYTES: usize = 8 * 1024;

fn key_page(fields: &Fields, problem: Markup) -> Html<String> {
    let body = html! {
        p.muted { "Manage your webhook endpoints, and see what became of every delivery." }
        (problem)
        form.stack method="post" action="/dashboard/sign-in" {
            input type="hidden" name="next" value=(fields.text("next"));
            div.field {
                label for="key" { "API key" }
                input #key name="key" type="password" placeholder="wp_live_…" autocomplete="current-password" required autofocus;
                small { "You can see and do here what the key can." }
            }
            button.button.primary.wide { "Sign in" }
        }
        p.muted.small { "No key at hand? Ask your provider for a sign-in link." }
    };
    layout::standalone("Sign in", body)
}

pub async fn key_form(uri: Uri) -> Html<String> {
    key_page(&Fields::of_query(&uri), html! {})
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
    layout::standalone("Welcome", body)
}

pub async fn with_key(State(service): State<Service>, headers: HeaderMap, request: Request) -> Page {
    let form = Fields::of_body(request, MAX_FORM_BYTES).await?;
    let outcome = service.sign_in_with_key(form.text("key")).await;
    enter(&service, &headers, &form, outcome).await
}

pub async fn with_link(State(service): State<Service>, headers: HeaderMap, request: Request) -> Page {
    let form = Fields::of_body(request, MAX_FORM_BYTES).await?;
    let outcome = service.sign_in_with_link(form.text("token")).await;
    enter(&service, &headers, &form, outcome).await
}

async fn enter(
    service: &Service,
    headers: &HeaderMap,
    form: &Fields,
    token: watchpost_service::Result<String>,
) -> Page {
    let token = match token {
        Ok(token) => token,
        Err(error) => {
            let problem = notice::refused(&refusal(error)?.detail.reason);
            return Ok((StatusCode::UNAUTHORIZED, key_page(form, problem)).into_response());
        }
    };
    end_session(service, headers).await?;
    let is_ours = |next: &&str| {
        next.bytes().all(|byte| byte.is_ascii_graphic())
            && next.strip_prefix("/dashboard").is_some_and(|rest| rest.starts_with(['/', '?']))
    };
    let next = form.get("next").filter(is_ours).unwrap_or("/dashboard");
    Ok((session_cookie(headers, Some(&token)), Redirect::to(next)).into_response())
}

async fn end_session(service: &Service, headers: &HeaderMap) -> watchpost_service::Result<()> {
    match session_token(headers) {
        Some(token) => service.sign_out(&token).await,
        None => Ok(()),
    }
}

pub async fn sign_out(headers: HeaderMap, visit: Visit) -> Page {
    end_session(&visit.service, &headers).await?;
    Ok((session_cookie(&headers, None), Redirect::to("/dashboard/sign-in")).into_response())
}
