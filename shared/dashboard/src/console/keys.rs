//! Listing, making and revoking keys. The pages are the same for the operator's and a workspace's.

use axum::Router;
use axum::routing::{get, post};
use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_service::access::{ApiKeyView, NewOperatorKey, NewWorkspaceKey};
use watchpost_service::workspaces::WorkspaceView;
use watchpost_service::{Result, Service};

use super::{KEYS, mode_of, read_day, workspace_path, workspaces};
use crate::failure::Page;
use crate::ui::format::relative;
use crate::ui::forms::{self, field, sheet};
use crate::ui::layout::Screen;
use crate::ui::notice::Done;
use crate::ui::parts::{Tone, badge, card, copyable, new_button, pager};
use crate::visit::{Visit, done, first};

const ON_A_WORKSPACES_PAGE: u64 = 10;

pub fn routes() -> Router<Service> {
    let under = |prefix: &str, of_workspace: bool| {
        let pages = Router::new()
            .route(prefix, get(move |visit| list(visit, of_workspace)))
            .route(&format!("{prefix}/{{key}}/revoke"), post(move |visit| revoke(visit, of_workspace)));
        let new = get(move |visit| form(visit, of_workspace)).post(move |visit| create(visit, of_workspace));
        pages.route(&format!("{prefix}/new"), new)
    };
    under(KEYS.path, false).merge(under("/console/workspaces/{id}/keys", true))
}

/// Whose keys they are: a workspace's, or with `None` the operator's.
struct Owner(Option<WorkspaceView>);

impl Owner {
    async fn load(visit: &Visit, of_workspace: bool) -> Result<Self> {
        Ok(Self(if of_workspace { Some(workspaces::load(visit).await?) } else { None }))
    }

    fn id(&self) -> Option<&str> {
        self.0.as_ref().map(|workspace| workspace.id.as_str())
    }

    fn path(&self) -> String {
        path(self.id())
    }

    fn screen(&self, title: &str) -> Screen {
        self.0.as_ref().map_or_else(|| KEYS.titled(title), |workspace| workspaces::subscreen(workspace, title))
    }

    fn scopes(&self) -> &'static [Scope] {
        if self.0.is_some() { &Scope::WORKSPACE } else { &Scope::OPERATOR }
    }
}

fn path(workspace_id: Option<&str>) -> String {
    workspace_id.map_or(KEYS.path.to_owned(), |id| format!("{}/keys", workspace_path(id)))
}

fn table(visit: &Visit, path: &str, keys: &[ApiKeyView]) -> Markup {
    html! {
        @if keys.is_empty() { p.padded.ruled.muted { "None." } }
        ul.rows.keys { @for key in keys { li { (row(visit, path, key)) } } }
    }
}

fn row(visit: &Visit, path: &str, key: &ApiKeyView) -> Markup {
    let scopes: Vec<_> = key.scopes.iter().map(Scope::to_string).collect();
    let has_expired = key.expires_at.is_some_and(|expiry| expiry <= visit.now);
    html! {
        div {
            strong.clipped { (key.name.as_deref().unwrap_or(key.id.as_str())) }
            small { @if key.scopes == Scope::WORKSPACE { "All scopes" } @else { (scopes.join(", ")) } }
            small {
                "Made " (relative(key.created_at, visit.now))
                @if let Some(expiry) = key.expires_at {
                    @if has_expired { " · expired " } @else { " · expires " } (relative(expiry, visit.now))
                }
                " · logged as " code { (key.actor) }
            }
        }
        @if has_expired { (badge(Tone::Bad, "Expired")) }
        @if key.mode == Some(Mode::Test) { (badge(Tone::Warn, "Test mode")) }
        @if key.actor == visit.caller.actor() { (badge(Tone::Info, "Signed in")) }
        @if visit.can(Scope::Admin) {
            details.confirm {
                summary.button.risky { "Revoke" }
                (forms::post(visit, &format!("{path}/{}/revoke", key.id), html! { button.button.danger { "Revoke for good" } }))
            }
        }
    }
}

/// The newest, for the workspace's page.
pub async fn newest(visit: &Visit, workspace_id: &str) -> Result<Markup> {
    let page = visit.service.list_keys(&visit.caller, Some(workspace_id), &first(ON_A_WORKSPACES_PAGE)).await?;
    let path = path(Some(workspace_id));
    let links = html! {
        @if page.next_offset.is_some() { a href=(path) { "View all" } }
        @if visit.can(Scope::Admin) { a.button href={ (path) "/new" } { "New key" } }
    };
    Ok(card("Keys", links, table(visit, &path, &page.result)))
}

async fn list(visit: Visit, of_workspace: bool) -> Page {
    let owner = Owner::load(&visit, of_workspace).await?;
    let page = visit.service.list_keys(&visit.caller, owner.id(), &visit.paging()).await?;
    let path = owner.path();
    let body = html! {
        section.card { (table(&visit, &path, &page.result)) }
        (pager(&visit, &path, &[], page.next_offset.as_deref()))
    };
    let create = html! { @if visit.can(Scope::Admin) { (new_button("New key", &format!("{path}/new"))) } };
    let screen = owner.screen(if of_workspace { "Keys" } else { "Operator keys" });
    visit.show(screen.about("A key itself is shown only once, when it is made.").actions(create), body)
}

fn explain(scope: Scope) -> &'static str {
    match scope {
        Scope::Admin => "Everything, for every workspace.",
        Scope::Publish => "Publish events and load data.",
        Scope::Read => "See everything but secrets, and change nothing.",
        Scope::WebhooksRead => "See endpoints and their deliveries.",
        Scope::WebhooksWrite => "Also change, retry and recover them.",
        Scope::WatchesRead => "See watches and their deliveries.",
        Scope::WatchesWrite => "Also change watches and their webhooks.",
        Scope::WatchlistsRead => "See price watchlists.",
        Scope::WatchlistsWrite => "Also change price watchlists.",
        Scope::EventsRead => "Search the history, which is metered.",
    }
}

async fn form(mut visit: Visit, of_workspace: bool) -> Page {
    visit.require(Scope::Admin)?;
    let owner = Owner::load(&visit, of_workspace).await?;
    if !visit.posted {
        let chosen = if of_workspace { owner.scopes() } else { &[Scope::Read] };
        chosen.iter().for_each(|scope| visit.form.add("scopes", &scope.to_string()));
    }
    let scopes: Vec<_> = owner.scopes().iter().map(|scope| (scope.to_string(), explain(*scope))).collect();
    let modes = [("live".into(), "Live".into()), ("test".into(), "Test".into())];
    let fields = html! {
        (field(&visit, "name", "Name").hint("Who or what holds it.").input("text"))
        @if of_workspace { (field(&visit, "mode", "Mode").select(&modes)) }
        (field(&visit, "scopes", "Scopes").choices(scopes.iter().map(|(name, about)| (name.as_str(), html! { code { (name) } }, *about))))
        (field(&visit, "expires_at", "Expires").hint("At the start of this day, by UTC. Leave it empty for never.").input("date"))
    };
    let submit = html! { button.button.primary { "Make the key" } };
    let body = sheet(&visit, &format!("{}/new", owner.path()), &owner.path(), fields, submit);
    visit.show(owner.screen("New key"), body)
}

async fn make(visit: &Visit, owner: &Owner) -> Result<ApiKeyView> {
    let Visit { service, caller, form, .. } = visit;
    let scopes = owner.scopes().iter().copied().filter(|scope| form.has("scopes", &scope.to_string())).collect();
    let name = form.owned("name");
    let expires_at = read_day(form, "expires_at")?;
    let made = match owner.id() {
        Some(id) => {
            let input = NewWorkspaceKey { mode: mode_of(form), scopes: Some(scopes), name, expires_at };
            service.create_workspace_key(caller, id, &input).await?
        }
        None => service.create_operator_key(caller, &NewOperatorKey { scopes, name, expires_at }).await?,
    };
    Ok(made.value)
}

/// Its answer is no redirect, so the key never enters an address.
async fn create(visit: Visit, of_workspace: bool) -> Page {
    let owner = Owner::load(&visit, of_workspace).await?;
    let made = match make(&visit, &owner).await {
        Ok(made) => made,
        Err(error) => return form(visit.refused(error)?, of_workspace).await,
    };
    let body = html! {
        section.card.sheet {
            div.padded.field {
                strong { (made.name.as_deref().unwrap_or(made.id.as_str())) }
                div.secret { (copyable(made.key.unwrap_or_default(), "Copy the key")) }
                small { "Copy it now. It is not shown again once you leave this page." }
            }
            footer { a.button.primary href=(owner.path()) { "Done" } }
        }
    };
    visit.show(owner.screen("The key is ready"), body)
}

async fn revoke(visit: Visit, of_workspace: bool) -> Page {
    let owner = Owner::load(&visit, of_workspace).await?;
    match visit.service.revoke_key(&visit.caller, owner.id(), visit.parameter("key")).await {
        Ok(()) => done(&owner.path(), Done::REVOKED),
        Err(error) => list(visit.refused(error)?, of_workspace).await,
    }
}
