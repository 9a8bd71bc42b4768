//! The frame around every page.

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_domain::language::Language;

use super::forms::action;
use super::icons::Icon;
use super::notice;
use crate::site::Site;
use crate::visit::Visit;
use crate::{assets, console};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Section {
    pub name: &'static str,
    pub path: &'static str,
    pub icon: Icon,
}

pub const OVERVIEW: Section = Section { name: "Overview", path: "/dashboard", icon: Icon::BARS };
pub const ENDPOINTS: Section = Section { name: "Endpoints", path: "/dashboard/endpoints", icon: Icon::PLUG };
pub const DELIVERIES: Section = Section { name: "Deliveries", path: "/dashboard/deliveries", icon: Icon::SEND };
pub const EVENT_TYPES: Section = Section { name: "Event types", path: "/dashboard/event-types", icon: Icon::BRACES };
pub const WATCHES: Section = Section { name: "Watches", path: "/dashboard/watches", icon: Icon::AREA };
pub const HISTORY: Section = Section { name: "History", path: "/dashboard/history", icon: Icon::CLOCK };
pub const WATCHLISTS: Section = Section { name: "Watchlists", path: "/dashboard/watchlists", icon: Icon::TAG };
pub const USAGE: Section = Section { name: "Usage", path: "/dashboard/usage", icon: Icon::GAUGE };
pub const AUDIT: Section = Section { name: "Audit log", path: "/dashboard/audit", icon: Icon::LIST };

impl Section {
    pub fn screen(self) -> Screen {
        let title = self.name.to_owned();
        Screen { section: self, parent: None, title, about: html! {}, actions: html! {}, live: false }
    }

    /// A page below this section's own.
    pub fn titled(self, title: &str) -> Screen {
        Screen { title: title.to_owned(), ..self.screen() }
    }
}

/// What stands above a page's body.
pub struct Screen {
    section: Section,
    parent: Option<(String, String)>,
    title: String,
    about: Markup,
    actions: Markup,
    live: bool,
}

impl Screen {
    pub fn under(self, name: &str, path: &str) -> Self {
        Self { parent: Some((name.to_owned(), path.to_owned())), ..self }
    }

    pub fn about(self, about: impl maud::Render) -> Self {
        Self { about: about.render(), ..self }
    }

    pub fn actions(self, actions: Markup) -> Self {
        Self { actions, ..self }
    }

    /// While a page is live, the script keeps it up to date.
    pub fn live_if(self, live: bool) -> Self {
        Self { live, ..self }
    }
}

fn document(site: Site, title: &str, body: Markup) -> Html<String> {
    document_in(site, Language::En, &format!("{title} · Watchpost"), body)
}

fn document_in(site: Site, language: Language, title: &str, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang=(language) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title { (title) }
                link rel="icon" href=(assets::url(site, "icon.svg"));
                link rel="stylesheet" href=(assets::url(site, "style.css"));
                script src=(assets::url(site, "script.js")) {}
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

fn brand(site: Site) -> Markup {
    html! {
        a.brand href=(site.root()) {
            img src=(assets::url(site, "icon.svg")) alt="" width="26" height="26";
            "Watchpost"
            @if site == Site::Console { span.muted { "Console" } }
        }
    }
}

/// One card in the middle of the window, for whoever may not be signed in.
pub fn standalone(site: Site, title: &str, body: Markup) -> Html<String> {
    document(site, title, html! { main.standalone { (brand(site)) div.card.padded.stack { h1 { (title) } (body) } } })
}

/// The same for a customer's own customer, who has no dashboard to go to.
pub fn unbranded(language: Language, title: &str, body: Markup) -> Html<String> {
    document_in(
        Site::Dashboard,
        language,
        title,
        html! { main.standalone { div.card.padded.stack { h1 { (title) } (body) } } },
    )
}

pub fn signed_in(visit: &Visit, screen: Screen, body: Markup) -> Html<String> {
    let Screen { section, parent, title, about, actions, live } = screen;
    let page = html! {
        a.skip href="#main" { "Skip to the content" }
        div.shell {
            (sidebar(visit, section))
            main #main data-live[live && !visit.posted] {
                @if visit.site == Site::Console { (console::search_box(visit)) }
                @if visit.caller.acts_for().is_some() { (viewing_as(visit)) }
                @if visit.caller.mode() == Some(Mode::Test) {
                    p.test-mode { strong { "Test mode." } " This data is kept apart from your live data, and nothing is sent." }
                }
                header.page-head {
                    div {
                        @if title != section.name {
                            nav.crumbs aria-label="Breadcrumb" {
                                a href=(section.path) { (section.name) }
                                @if let Some((name, path)) = &parent { a href=(path) { (name) } }
                            }
                        }
                        h1 { (title) }
                        div.about { (about) }
                    }
                    div.actions { (actions) }
                }
                (notice::of_visit(visit))
                (body)
            }
        }
    };
    document(visit.site, &title, page)
}

/// Stays in sight for as long as the operator is in a customer's dashboard.
fn viewing_as(visit: &Visit) -> Markup {
    html! {
        div.viewing-as role="status" {
            p {
                "You are viewing " strong { (visit.name) } " as the operator. "
                @if visit.can(Scope::WebhooksWrite) { "What you change is logged as yours, where they can see it." }
                @else { "Your key only reads." }
            }
            (action(visit, &visit.site.path("sign-out"), "Back to the console"))
        }
    }
}

fn sections(visit: &Visit) -> Vec<Section> {
    if visit.site == Site::Console {
        return console::SECTIONS.to_vec();
    }
    let sections = [
        (OVERVIEW, visit.sees_deliveries()),
        (ENDPOINTS, visit.can(Scope::WebhooksRead)),
        (DELIVERIES, visit.sees_deliveries()),
        (EVENT_TYPES, true),
        (WATCHES, visit.can(Scope::WatchesRead)),
        (HISTORY, visit.can(Scope::EventsRead)),
        (WATCHLISTS, visit.can(Scope::WatchlistsRead)),
        (USAGE, true),
        (AUDIT, visit.sees_deliveries()),
    ];
    sections.into_iter().filter_map(|(section, visible)| visible.then_some(section)).collect()
}

fn sidebar(visit: &Visit, current: Section) -> Markup {
    let standing = match visit.caller.mode() {
        Some(Mode::Live) => "Live mode",
        Some(Mode::Test) => "Test mode",
        None if visit.can(Scope::Admin) => "Admin key",
        None => "Read-only key",
    };
    html! {
        aside.sidebar {
            (brand(visit.site))
            nav aria-label="Sections" {
                @for section in sections(visit) {
                    a href=(section.path) aria-current=[(section == current).then_some("page")] {
                        (section.icon) (section.name)
                    }
                }
            }
            div.account {
                div.workspace {
                    strong title=(visit.name) { (visit.name) }
                    small { (standing) }
                }
                button.ghost.scripted type="button" data-theme-switch aria-label="Switch between light and dark"
                    title="Light or dark" { (Icon::THEME) }
                form method="post" action=(visit.site.path("sign-out")) {
                    (visit.tokens())
                    button.ghost aria-label="Sign out" title="Sign out" { (Icon::EXIT) }
                }
            }
        }
    }
}
