//! The frame around every page.

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_domain::language::Language;

use super::icons::Icon;
use super::notice;
use crate::assets;
use crate::visit::Visit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Section {
    pub name: &'static str,
    pub path: &'static str,
    pub icon: Icon,
}

pub const OVERVIEW: Section = Section { name: "Overview", path: "/dashboard", icon: Icon::BARS };
pub const ENDPOINTS: Section = Section { name: "Endpoints", path: "/dashboard/endpoints", icon: Icon::PLUG };
pub const DELIVERIES: Section = Section { name: "Deliveries", path: "/dashboard/deliveries", icon: Icon::SEND };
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

fn document(title: &str, body: Markup) -> Html<String> {
    document_in(Language::En, &format!("{title} · Watchpost"), body)
}

fn document_in(language: Language, title: &str, body: Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang=(language) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title { (title) }
                link rel="icon" href=(assets::url("icon.svg"));
                link rel="stylesheet" href=(assets::url("style.css"));
                script src=(assets::url("script.js")) {}
            }
            body { (body) }
        }
    };
    Html(page.into_string())
}

fn brand() -> Markup {
    html! { a.brand href="/dashboard" { img src=(assets::url("icon.svg")) alt="" width="26" height="26"; "Watchpost" } }
}

/// One card in the middle of the window, for whoever may not be signed in.
pub fn standalone(title: &str, body: Markup) -> Html<String> {
    document(title, html! { main.standalone { (brand()) div.card.padded.stack { h1 { (title) } (body) } } })
}

/// The same for a customer's own customer, who has no dashboard to go to.
pub fn unbranded(language: Language, title: &str, body: Markup) -> Html<String> {
    document_in(language, title, html! { main.standalone { div.card.padded.stack { h1 { (title) } (body) } } })
}

pub fn signed_in(visit: &Visit, screen: Screen, body: Markup) -> Html<String> {
    let Screen { section, parent, title, about, actions, live } = screen;
    let page = html! {
        a.skip href="#main" { "Skip to the content" }
        div.shell {
            (sidebar(visit, section))
            main #main data-live[live && !visit.posted] {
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
    document(&title, page)
}

fn sidebar(visit: &Visit, current: Section) -> Markup {
    let sections = [
        (OVERVIEW, visit.sees_deliveries()),
        (ENDPOINTS, visit.can(Scope::WebhooksRead)),
        (DELIVERIES, visit.sees_deliveries()),
        (WATCHES, visit.can(Scope::WatchesRead)),
        (HISTORY, visit.can(Scope::EventsRead)),
        (WATCHLISTS, visit.can(Scope::WatchlistsRead)),
        (USAGE, true),
        (AUDIT, visit.sees_deliveries()),
    ];
    html! {
        aside.sidebar {
            (brand())
            nav aria-label="Sections" {
                @for (section, _) in sections.iter().filter(|(_, visible)| *visible) {
                    a href=(section.path) aria-current=[(*section == current).then_some("page")] {
                        (section.icon) (section.name)
                    }
                }
            }
            div.account {
                div.workspace {
                    strong title=(visit.workspace_name) { (visit.workspace_name) }
                    small { @if visit.caller.mode() == Some(Mode::Test) { "Test mode" } @else { "Live mode" } }
                }
                button.ghost.scripted type="button" data-theme-switch aria-label="Switch between light and dark"
                    title="Light or dark" { (Icon::THEME) }
                form method="post" action="/dashboard/sign-out" {
                    (visit.tokens())
                    button.ghost aria-label="Sign out" title="Sign out" { (Icon::EXIT) }
                }
            }
        }
    }
}
