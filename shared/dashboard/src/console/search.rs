//! The search box, and what it finds.

use std::fmt::Display;

use maud::{Markup, html};
use watchpost_service::search::{Found, FoundEndpoint, MAX_FOUND};
use watchpost_service::workspaces::WorkspaceView;

use super::{OVERVIEW, endpoint_path, event_path, events, workspace_path};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::endpoints::{health, name};
use crate::ui::icons::Icon;
use crate::ui::parts::{Tone, badge, card, empty};
use crate::visit::{Visit, go_to};

pub const PATH: &str = "/console/search";

pub fn path(text: impl Display) -> String {
    link(PATH, &[("q", Some(&text.to_string()))])
}

pub fn search_box(visit: &Visit) -> Markup {
    html! {
        form.finder role="search" action=(PATH) {
            (Icon::SEARCH)
            input type="search" name="q" value=[visit.query.get("q")] aria-label="Search" autocomplete="off" spellcheck="false"
                placeholder="Search by id, name, host or tag" required;
        }
    }
}

pub async fn show(visit: Visit) -> Page {
    let Found { workspaces, endpoints, events, delivery } =
        visit.service.search(&visit.caller, visit.query.text("q")).await?;
    if let Some(found) = delivery {
        return go_to(&format!("{}#{}", events::path_for(&found.event_id, Some(&found.workspace_id)), found.id));
    }
    match (&workspaces[..], &endpoints[..], &events[..]) {
        ([only], [], []) => return go_to(&workspace_path(&only.id)),
        ([], [only], []) if only.view.is_some() => return go_to(&endpoint_path(&only.workspace_id, &only.id)),
        ([], [], [only]) => return go_to(&event_path(&only.id)),
        _ => {}
    }
    let section = |title, count: usize, advice: &str, rows| {
        html! {
            @if count > 0 {
                (card(title, html! { @if count == MAX_FOUND { span.muted { "There may be more. " (advice) } } }, rows))
            }
        }
    };
    let body = html! {
        (section("Events", events.len(), "A workspace's Events page lists all of its own.", events::table(&visit, &events, None)))
        (section("Workspaces", workspaces.len(), "Add a word.", workspace_table(&workspaces)))
        (section("Endpoints", endpoints.len(), "These are the newest.", endpoint_table(&endpoints)))
        @if workspaces.is_empty() && endpoints.is_empty() && events.is_empty() {
            @let advice = "Search for a whole id, the start of a word in a workspace's name, a receiver's host, or a whole \
                tag such as order:1234. A tag must have been published with its event, and its case counts.";
            section.card { (empty(Icon::SEARCH, "Nothing was found", advice, html! {})) }
        }
    };
    visit.show(OVERVIEW.titled("Search"), body)
}

fn workspace_table(workspaces: &[WorkspaceView]) -> Markup {
    html! {
        table {
            tbody {
                @for workspace in workspaces {
                    tr.linked {
                        td.main {
                            a.row-link href=(workspace_path(&workspace.id)) { (workspace.name) }
                            small.clipped { code { (workspace.id) } }
                        }
                    }
                }
            }
        }
    }
}

fn endpoint_table(endpoints: &[FoundEndpoint]) -> Markup {
    html! {
        table {
            tbody {
                @for FoundEndpoint { workspace_id, id, view } in endpoints {
                    tr.linked {
                        @match view {
                            Some(endpoint) => {
                                td.main {
                                    a.row-link href=(endpoint_path(workspace_id, id)) { (name(endpoint)) }
                                    small.clipped { (endpoint.url) }
                                }
                                td { (health(endpoint)) }
                            },
                            None => {
                                td.main { a.row-link href=(workspace_path(workspace_id)) { code { (id) } } }
                                td { (badge(Tone::Neutral, if id.watch().is_some() { "No webhook" } else { "Deleted" })) }
                            },
                        }
                        td.end { span.name.clipped { (workspace_id) } }
                    }
                }
            }
        }
    }
}
