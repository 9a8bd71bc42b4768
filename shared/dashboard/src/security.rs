//! What the browser is told and asked for: security headers, the session cookie, and where a form came from.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::header::{self, AsHeaderName};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::{AppendHeaders, IntoResponseParts, Response};
use cookie::{Cookie, SameSite};
use watchpost_domain::Detail;
use watchpost_domain::guard::is_public;
use watchpost_domain::portal::{policy_origin, web_url};
use watchpost_service::access::SESSION_LIFETIME;
use watchpost_service::{Options, Refusal, RefusalKind, Service};

use crate::failure::refusal_page;
use crate::pages::unsubscribe;
use crate::site::Site;
use crate::viewer;

/// Holds the session in a frame on another site, where a browser neither keeps nor sends the ordinary cookie.
const FRAME_COOKIE: &str = "dashboard_frame";

/// The content security policy. It allows nothing from other origins but map tiles and the icon of a link.
fn policy(options: &Options) -> HeaderValue {
    let viewer = viewer::current();
    let tiles = options.tile_url.as_ref().map(|url| url.origin.clone());
    let icon = viewer.look.icon_url.as_ref().and_then(|url| policy_origin(&web_url(url).ok()?));
    let images: String = [tiles, icon].iter().flatten().map(|origin| format!(" {origin}")).collect();
    let ancestors = match &viewer.portal {
        Some(portal) if !portal.frame_ancestors.is_empty() => portal.frame_ancestors.join(" "),
        _ => "'none'".to_owned(),
    };
    let policy = format!(
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'{images}; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors {ancestors}"
    );
    HeaderValue::try_from(policy).expect("an origin is plain ASCII")
}

pub async fn guard(State(service): State<Service>, request: Request, next: Next) -> Response {
    // Mail providers post to it, and its address holds a token that no other request may repeat.
    let is_unsubscribe = request.uri().path() == unsubscribe::PATH;
    let mut response = match request.method().is_safe() || is_unsubscribe || is_from_our_page(request.headers()) {
        true => next.run(request).await,
        false => refusal_page(Site::of(request.uri()), &forged(t!("form-from-another-site"))),
    };
    response.headers_mut().entry(header::CONTENT_SECURITY_POLICY).or_insert_with(|| policy(service.options()));
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // Elsewhere, `no-referrer` would blank the `Origin` that our own forms need.
        (header::REFERRER_POLICY, if is_unsubscribe { "no-referrer" } else { "same-origin" }),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub fn forged(detail: String) -> Refusal {
    Refusal { kind: RefusalKind::Forbidden, code: "forged_form", detail: Detail::new(detail) }
}

fn text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// This also covers the sign-in forms, which have no session to take a token from.
fn is_from_our_page(headers: &HeaderMap) -> bool {
    match (text(headers, "sec-fetch-site"), text(headers, header::ORIGIN)) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        // Browsers send no `Sec-Fetch-Site` over plain HTTP.
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(headers, header::HOST))
        }
        (None, None) => true,
    }
}

pub fn is_framed(headers: &HeaderMap) -> bool {
    matches!(text(headers, "sec-fetch-dest"), Some("iframe" | "frame"))
}

/// Both cookies come only from a frame on the dashboard's own site, and then the ordinary one is the newer.
pub fn session_token(site: Site, headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let cookies: Vec<_> = lines.flat_map(Cookie::split_parse).flatten().collect();
    let named = |name| cookies.iter().find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned());
    named(site.cookie()).or_else(|| named(FRAME_COOKIE).filter(|_| site == Site::Dashboard))
}

/// The `Set-Cookie` headers that begin a session, or with `None` end it.
pub fn session_cookies(site: Site, request: &HeaderMap, token: Option<&str>) -> impl IntoResponseParts + use<> {
    let seconds = token.map_or(0, |_| SESSION_LIFETIME.as_secs() as i64);
    let cookie = |name| {
        Cookie::build((name, token.unwrap_or_default()))
            .path(site.root())
            .http_only(true)
            .max_age(cookie::time::Duration::seconds(seconds))
    };
    // `Strict` would sign out whoever follows a link from a mail or from the operator's site.
    let mut cookies = vec![cookie(site.cookie()).same_site(SameSite::Lax).secure(!is_plain_http_nearby(request))];
    if site == Site::Dashboard && is_framed(request) {
        // A partitioned cookie is sent only under the site that framed it, so blocking third-party cookies spares it.
        cookies.push(cookie(FRAME_COOKIE).same_site(SameSite::None).secure(true).partitioned(true));
    }
    AppendHeaders(Vec::from_iter(cookies.iter().map(|cookie| (header::SET_COOKIE, cookie.to_string()))))
}

/// On a laptop or a LAN there is often no TLS, and a browser would drop a `Secure` cookie.
fn is_plain_http_nearby(headers: &HeaderMap) -> bool {
    let https = |name| text(headers, name).is_some_and(|value| value.starts_with("https"));
    let Some(authority) = text(headers, header::HOST).and_then(|host| host.parse::<Authority>().ok()) else {
        return false;
    };
    let host = authority.host().trim_matches(['[', ']']).to_ascii_lowercase();
    let local_name = |suffix: &&str| host.ends_with(suffix);
    let nearby = match host.parse::<IpAddr>() {
        Ok(address) => !is_public(address),
        Err(_) => {
            !host.contains('.') || [".localhost", ".local", ".lan", ".internal", ".home.arpa"].iter().any(local_name)
        }
    };
    nearby && !https("x-forwarded-proto") && !https("origin")
}
