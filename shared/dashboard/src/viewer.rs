//! Who a page is made for: their language, their time zone and the look that they were promised.
//!
//! Nearly every part of a page has words or a time in it, so these belong to the request's task and are not passed
//! around. Code that runs on another thread must leave the wording to its caller.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::middleware::Next;
use axum::response::Response;
use jiff::tz::TimeZone;
use watchpost_domain::language::Language;
use watchpost_domain::portal::{Look, Portal, Visitor, time_zone};
use watchpost_service::access::Session;
use watchpost_service::{Error, Refusal, RefusalKind, Result, Service};

use crate::security::{is_framed, session_token};
use crate::site::Site;

tokio::task_local! {
    static VIEWER: Arc<Viewer>;
}

#[derive(Clone, Default)]
pub struct Viewer {
    pub language: Language,
    /// UTC if it is not known.
    pub zone: Option<TimeZone>,
    /// `None` if the settings could not be read. The page then has no brand, rather than the wrong one.
    pub portal: Option<Portal>,
    pub look: Look,
    /// Of the operator's page that a portal link came from.
    pub return_url: Option<String>,
    pub is_framed: bool,
}

/// What the request's cookie stands for.
#[derive(Clone)]
pub struct SignIn(pub Result<Option<Session>>);

pub fn current() -> Arc<Viewer> {
    VIEWER.try_with(Arc::clone).unwrap_or_default()
}

pub fn language() -> Language {
    current().language
}

pub fn zone() -> TimeZone {
    current().zone.clone().unwrap_or(TimeZone::UTC)
}

/// A browser refuses `autofocus` to a frame from another site, and logs an error. There the script moves the focus.
pub fn may_autofocus() -> bool {
    !current().is_framed
}

pub fn viewed_by<T>(viewer: Viewer, make: impl FnOnce() -> T) -> T {
    VIEWER.sync_scope(Arc::new(viewer), make)
}

pub fn in_language<T>(language: Language, make: impl FnOnce() -> T) -> T {
    viewed_by(Viewer { language, ..Viewer::clone(&current()) }, make)
}

/// Finds the session, and runs the rest of the request for its viewer.
pub async fn identify(State(service): State<Service>, site: Site, mut request: Request, next: Next) -> Response {
    let headers = request.headers();
    let token = session_token(site, headers);
    let session = load_session(&service, site, token.as_deref()).await;
    let viewer = match site {
        Site::Console => Viewer { portal: Some(Portal::default()), ..Viewer::default() },
        Site::Dashboard => {
            let visitor = match (&session, token) {
                (Ok(Some(session)), _) => session.visitor.clone(),
                (Ok(None), Some(ended)) => service.visitor_of(&ended).await.unwrap_or_default(),
                _ => Visitor::default(),
            };
            let portal = service.portal().await.ok();
            let setting = portal.as_ref().map(|portal| portal.language);
            Viewer {
                language: visitor.language.or_else(|| browser_language(headers)).or(setting).unwrap_or_default(),
                zone: visitor.time_zone.and_then(|name| time_zone(&name).ok()),
                portal,
                look: visitor.look,
                return_url: visitor.return_url,
                is_framed: is_framed(headers),
            }
        }
    };
    request.extensions_mut().insert(SignIn(session));
    VIEWER.scope(Arc::new(viewer), next.run(request)).await
}

async fn load_session(service: &Service, site: Site, token: Option<&str>) -> Result<Option<Session>> {
    let Some(token) = token else { return Ok(None) };
    let session = match site {
        Site::Dashboard => service.session(token).await,
        Site::Console => service.console_session(token).await,
    };
    match session {
        Err(Error::Refused(Refusal { kind: RefusalKind::Unauthorized, .. })) => Ok(None),
        session => session.map(Some),
    }
}

/// The one of ours that the browser likes best.
fn browser_language(headers: &HeaderMap) -> Option<Language> {
    let wanted = accept_language::parse_with_quality(headers.get(ACCEPT_LANGUAGE)?.to_str().ok()?);
    wanted.iter().filter(|(_, quality)| *quality > 0.0).find_map(|(tag, _)| Language::of_tag(tag))
}
