//! The frame around every page.

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::Mode;
use watchpost_domain::portal::Theme;

use super::forms::action;
use super::icons::Icon;
use super::notice;
use crate::brand::{Brand, theme_link};
use crate::site::Site;
use crate::visit::Visit;
use crate::{assets, console, viewer};

#[derive(Clone, Copy)]
pub struct Section {
    name: fn() -> String,
    pub path: &'static str,
    pub icon: Icon,
}

pub const OVERVIEW: Section = Section::new(|| t!("section-overview"), "/dashboard", Icon::BARS);
pub const ENDPOINTS: Section = Section::new(|| t!("section-endpoints"), "/dashboard/endpoints", Icon::PLUG);
pub const DELIVERIES: Section = Section::new(|| t!("section-deliveries"), "/dashboard/deliveries", Icon::SEND);
pub const EVENT_TYPES: Section = Section::new(|| t!("section-event-types"), "/dashboard/event-types", Icon::BRACES);
pub const WATCHES: Section = Section::new(|| t!("section-watches"), "/dashboard/watches", Icon::AREA);
pub const HISTORY: Section = Section::new(|| t!("section-history"), "/dashboard/history", Icon::CLOCK);
pub const WATCHLISTS: Section = Section::new(|| t!("section-watchlists"), "/dashboard/watchlists", Icon::TAG);
pub const USAGE: Section = Section::new(|| t!("section-usage"), "/dashboard/usage", Icon::GAUGE);
pub const AUDIT: Section = Section::new(|| t!("section-audit"), "/dashboard/audit", Icon::LIST);

impl Section {
    pub const fn new(name: fn() -> String, path: &'static str, icon: Icon) -> Self {
        Self { name, path, icon }
    }

    pub fn name(self) -> String {
        (self.name)()
    }

    pub fn screen(self) -> Screen {
        let title = self.name();
        Screen { section: self, parent: None, title, about: html! {}, actions: html! {}, live: false }
    }

    /// A page below this section's own.
    pub fn titled(self, title: impl Into<String>) -> Screen {
        Screen { title: title.into(), ..self.screen() }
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
    pub fn under(self, name: impl Into<String>, path: &str) -> Self {
        Self { parent: Some((name.into(), path.to_owned())), ..self }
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
    let Brand { name, logo_url } = Brand::of(site);
    let title = name.map_or(title.to_owned(), |name| format!("{title} · {name}"));
    bare_document(site, &title, logo_url, body)
}

fn bare_document(site: Site, title: &str, icon_url: Option<String>, body: Markup) -> Html<String> {
    let viewer = viewer::current();
    let look = &viewer.look;
    let theme = look.theme.map(|theme| match theme {
        Theme::Light => "light",
        Theme::Dark => "dark",
        Theme::System => "system",
    });
    let page = html! {
        (DOCTYPE)
        html lang=(viewer.language) data-theme=[theme] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title { (title) }
                @if let Some(url) = icon_url { link rel="icon" href=(url); }
                link rel="stylesheet" href=(assets::url(site, "style.css"));
                (theme_link())
                script src=(assets::url(site, "script.js")) {}
            }
            body.no-navigation[look.hides_navigation].no-gutters[look.has_no_gutters] { (body) }
        }
    };
    Html(page.into_string())
}

fn brand(site: Site) -> Markup {
    let Brand { name: Some(name), logo_url } = Brand::of(site) else { return html! {} };
    html! {
        a.brand href=(site.root()) {
            @if let Some(url) = logo_url { img src=(url) alt="" height="26"; }
            strong { (name) }
            @if site == Site::Console { span.muted { "Console" } }
        }
    }
}

/// One card in the middle of the window, for whoever may not be signed in.
pub fn standalone(site: Site, title: &str, body: Markup) -> Html<String> {
    document(site, title, html! { main.standalone { (brand(site)) div.card.padded.stack { h1 { (title) } (body) } } })
}

/// The same for a customer's own customer, who has no dashboard to go to.
pub fn unbranded(title: &str, body: Markup) -> Html<String> {
    let body = html! { main.standalone { div.card.padded.stack { h1 { (title) } (body) } } };
    bare_document(Site::Dashboard, title, None, body)
}

pub fn signed_in(visit: &Visit, screen: Screen, body: Markup) -> Html<String> {
    let Screen { section, parent, title, about, actions, live } = screen;
    let page = html! {
        a.skip href="#main" { (t!("skip-to-content")) }
        div.shell {
            @if !viewer::current().look.hides_navigation { (sidebar(visit, section)) }
            main #main data-live[live && !visit.posted] data-posted[visit.posted] {
                @if visit.site == Site::Console { (console::search_box(visit)) }
                @if visit.caller.acts_for().is_some() { (viewing_as(visit)) }
                @if visit.caller.mode() == Some(Mode::Test) {
                    p.test-mode { strong { (t!("test-mode")) "." } " " (t!("test-mode-about")) }
                }
                header.page-head {
                    div {
                        @if title != section.name() {
                            nav.crumbs aria-label=(t!("breadcrumb")) {
                                a href=(section.path) { (section.name()) }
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
        div.viewing-as role="status" lang="en" {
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
        (WATCHES, visit.offering.feed && visit.can(Scope::WatchesRead)),
        (HISTORY, visit.offering.feed && visit.can(Scope::EventsRead)),
        (WATCHLISTS, visit.offering.prices && visit.can(Scope::WatchlistsRead)),
        (USAGE, true),
        (AUDIT, visit.sees_deliveries()),
    ];
    sections.into_iter().filter_map(|(section, visible)| visible.then_some(section)).collect()
}

fn sidebar(visit: &Visit, current: Section) -> Markup {
    let viewer = viewer::current();
    let standing = match visit.caller.mode() {
        Some(Mode::Live) => t!("live-mode"),
        Some(Mode::Test) => t!("test-mode"),
        None if visit.can(Scope::Admin) => "Admin key".into(),
        None => "Read-only key".into(),
    };
    html! {
        aside.sidebar {
            (brand(visit.site))
            nav aria-label=(t!("sections")) {
                @for section in sections(visit) {
                    a href=(section.path) aria-current=[(section.path == current.path).then_some("page")] {
                        (section.icon) (section.name())
                    }
                }
                @if let Some(url) = &viewer.return_url { a.return href=(url) target="_top" { (Icon::BACK) span { (way_back()) } } }
            }
            div.account {
                div.workspace {
                    strong title=(visit.name) { (visit.name) }
                    small { (standing) }
                }
                @if viewer.look.theme.is_none() {
                    button.ghost.scripted type="button" data-theme-switch aria-label=(t!("switch-theme"))
                        title=(t!("switch-theme")) { (Icon::THEME) }
                }
                // In a frame, signing out is for the page around it.
                @if !viewer.is_framed {
                    form method="post" action=(visit.site.path("sign-out")) {
                        (visit.tokens())
                        button.ghost aria-label=(t!("sign-out")) title=(t!("sign-out")) { (Icon::EXIT) }
                    }
                }
            }
        }
    }
}

pub fn way_back() -> String {
    match viewer::current().portal.as_ref().and_then(|portal| portal.name.as_ref()) {
        Some(name) => t!("back-to", name = name),
        None => t!("back-to-provider"),
    }
}
