//! One request from someone who is signed in, to the dashboard or the console.

use std::collections::HashMap;

use axum::RequestExt;
use axum::extract::{FromRequest, Path, Request};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::digest;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_domain::time::Timestamp;
use watchpost_http::status_of;
use watchpost_service::access::Session;
use watchpost_service::listing::Paging;
use watchpost_service::offering::Offering;
use watchpost_service::{Caller, Error, Idempotency, Refusal, RefusalKind, Service, Turn};

use crate::failure::{Failure, Page, refusal};
use crate::fields::{Fields, link};
use crate::security::forged;
use crate::site::Site;
use crate::ui::layout::{self, Screen};
use crate::ui::notice::Done;
use crate::viewer::SignIn;

/// Taking this is what makes a handler require a session, and a posted form its CSRF token.
pub struct Visit {
    pub service: Service,
    pub site: Site,
    /// In the console it is the operator, as itself.
    pub caller: Caller,
    /// Of the workspace, or in the console of the key.
    pub name: String,
    pub offering: Offering,
    pub now: Timestamp,
    /// The `{id}` of the route, if it has one.
    pub id: String,
    /// The route's other parameters.
    parameters: HashMap<String, String>,
    pub query: Fields,
    /// What was posted, or what a page has filled in for its form.
    pub form: Fields,
    pub posted: bool,
    /// Why the posted form was refused.
    pub refusal: Option<Refusal>,
    csrf_token: String,
    _turn: Turn,
}

impl FromRequest<Service> for Visit {
    type Rejection = Response;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Response> {
        let site = Site::of(request.uri());
        let page = request.uri().path_and_query().map(|page| page.as_str());
        let next = page.filter(|page| request.method() == Method::GET && *page != site.root());
        let sign_in = Redirect::to(&link(&site.path("sign-in"), &[("next", next)]));
        match request.extensions().get().cloned() {
            Some(SignIn(Ok(Some(session)))) => {
                Self::read(request, service, session).await.map_err(IntoResponse::into_response)
            }
            Some(SignIn(Err(error))) => Err(Failure(error).into_response()),
            _ => Err(sign_in.into_response()),
        }
    }
}

impl Visit {
    async fn read(mut request: Request, service: &Service, session: Session) -> Result<Self, Failure> {
        let Session { mut caller, name, csrf_token, .. } = session;
        let mut parameters: HashMap<String, String> =
            request.extract_parts().await.map(|Path(all)| all).unwrap_or_default();
        let id = parameters.remove("id").unwrap_or_default().trim().to_owned();
        let uri = request.uri().clone();
        let posted = request.method() == Method::POST;
        let mut form = Fields::default();
        if posted {
            form = Fields::of_body(request, MAX_REQUEST_BYTES).await?;
            // Comparing digests tells an observer of the timing nothing about the token.
            if digest(&[form.text("csrf").as_bytes()]) != digest(&[csrf_token.as_bytes()]) {
                return Err(Error::Refused(forged(t!("form-of-earlier-sign-in"))).into());
            }
            // The same copy of a form, with the same content, has one effect however often it is sent.
            if form.get("once").is_some() {
                let key = format!("dashboard {} {}", hex::encode(digest(&[uri.path().as_bytes()])), form.fingerprint());
                caller = caller.with_idempotency(Idempotency::new(&key, "POST", uri.path(), &[])?);
            }
        }
        let _turn = caller.take_turn().await;
        let service = service.clone();
        let now = service.now();
        let query = Fields::of_query(&uri);
        let site = Site::of(&uri);
        let offering = service.offering().await?;
        Ok(Self {
            service,
            site,
            caller,
            name,
            offering,
            now,
            id,
            parameters,
            query,
            form,
            posted,
            refusal: None,
            csrf_token,
            _turn,
        })
    }

    /// A parameter of the route, other than `{id}`.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", |value| value.trim())
    }

    pub fn can(&self, scope: Scope) -> bool {
        self.caller.can(scope)
    }

    /// For a form that makes several changes, since an idempotency key stands for one.
    pub fn caller_for_step(&self, step: usize) -> Result<Caller, Error> {
        if self.form.get("once").is_none() {
            return Ok(self.caller.clone());
        }
        let key = format!("dashboard step {step} {}", self.form.fingerprint());
        Ok(self.caller.clone().with_idempotency(Idempotency::new(&key, "POST", "", &[])?))
    }

    /// Whether there are any endpoints, and so deliveries, that this visitor may see.
    pub fn sees_deliveries(&self) -> bool {
        self.can(Scope::WebhooksRead) || self.can(Scope::WatchesRead)
    }

    /// For a page that is only a form, so that nobody fills it in for nothing.
    pub fn require(&self, scope: Scope) -> Result<(), Error> {
        let lacking = || t!("lacks-scope", scope = scope.to_string());
        self.can(scope)
            .then_some(())
            .ok_or_else(|| Error::refused(RefusalKind::Forbidden, "insufficient_scope", lacking()))
    }

    pub fn paging(&self) -> Paging {
        Paging { limit: None, offset: self.query.owned("offset") }
    }

    /// For a list that has more below it on its page.
    pub fn short_paging(&self) -> Paging {
        Paging { limit: Some(25), ..self.paging() }
    }

    /// The same visit, for showing its page again with the reason for a refusal.
    pub fn refused(self, error: Error) -> Result<Self, Failure> {
        Ok(Self { refusal: Some(refusal(error)?), ..self })
    }

    /// The hidden fields of every posted form.
    pub fn tokens(&self) -> Markup {
        html! {
            input type="hidden" name="csrf" value=(self.csrf_token);
            input type="hidden" name="once" value=(format!("{:016x}", self.service.random()));
        }
    }

    pub fn show(&self, screen: Screen, body: Markup) -> Page {
        let status = self.refusal.as_ref().map_or(StatusCode::OK, status_of);
        Ok((status, layout::signed_in(self, screen, body)).into_response())
    }
}

pub fn go_to(path: &str) -> Page {
    Ok(Redirect::to(path).into_response())
}

/// Sends the browser on to a page that says what was done.
pub fn done(path: &str, what: Done) -> Page {
    go_to(&link(path, &[("done", Some(what.code))]))
}

pub fn first(limit: u64) -> Paging {
    Paging { limit: Some(limit), offset: None }
}

/// `None` for what has been deleted or has expired.
pub fn if_found<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Refused(Refusal { kind: RefusalKind::NotFound | RefusalKind::Gone, .. })) => Ok(None),
        other => other.map(Some),
    }
}
