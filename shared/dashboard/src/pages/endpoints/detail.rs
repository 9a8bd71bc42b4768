//! One endpoint: its state, traffic and settings.

use maud::{Markup, html};
use watchpost_domain::endpoint::{IncidentStatus, Status};
use watchpost_service::endpoints::{EndpointView, IncidentView, SvixDetails};

use super::{ask_why, health, load, may_change, name, path, recovery, secret, section, subpath, trouble};
use crate::failure::Page;
use crate::pages::traffic::Traffic;
use crate::pages::{deliveries, watches};
use crate::site::Site;
use crate::ui::explain::explain;
use crate::ui::format::{exact, number, relative};
use crate::ui::forms::action;
use crate::ui::icons::Icon;
use crate::ui::parts::{Tone, badge, card, chips, copyable, metadata};
use crate::visit::{Visit, first};

pub async fn show(visit: Visit) -> Page {
    let endpoint = load(&visit).await?;
    let traffic = Traffic::load(&visit, Some(&endpoint.id)).await?;
    let incidents = visit.service.list_incidents(&visit.caller, &visit.id, &first(5)).await?.result;
    let offer = recovery::offer(&visit, &endpoint).await?;
    let body = html! {
        (trouble::banners(&visit, &endpoint, &traffic.latest))
        (offer)
        (secret::pending(&visit, &endpoint))
        div.tiles { (traffic.tiles(&visit)) }
        div.columns {
            div.stack {
                (traffic.chart(&visit, &path(&endpoint.id)))
                (card(
                    "Latest deliveries",
                    html! { a href=(deliveries::of_endpoint(&endpoint.id)) { "View all" } },
                    deliveries::brief_table(&visit, &traffic.latest, None),
                ))
                (incident_history(&visit, &incidents))
            }
            div.stack {
                (settings(&visit, &endpoint))
                (ask_why(&endpoint.id))
                @if may_change(&visit, &endpoint) { (upkeep(&visit, &endpoint)) }
            }
        }
    };
    let screen =
        section(&endpoint).titled(&name(&endpoint)).about(html! { (health(&endpoint)) code { (endpoint.url) } });
    visit.show(screen.actions(buttons(&visit, &endpoint)).live_if(traffic.is_fresh(&visit)), body)
}

fn buttons(visit: &Visit, endpoint: &EndpointView) -> Markup {
    html! {
        @if may_change(visit, endpoint) {
            @if endpoint.status == Status::Active {
                (action(visit, &subpath(endpoint, "test"), html! { (Icon::SEND) "Send a test" }))
            }
            @if endpoint.enabled { (action(visit, &subpath(endpoint, "pause"), html! { (Icon::PAUSE) "Pause" })) }
            a.button href=(subpath(endpoint, "edit")) { "Edit" }
        }
    }
}

pub fn settings(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let facts = html! {
        dl.facts {
            dt { "ID" } dd { (copyable(&endpoint.id, "Copy the endpoint's id")) }
            @if let Some(svix) = &endpoint.svix { (svix_facts(visit, endpoint, svix)) }
            @match &endpoint.watch_id {
                Some(watch) => { dt { "Watch" } dd { a href=[(visit.site == Site::Dashboard).then(|| watches::path(watch))] { code { (watch) } } } },
                None => { dt { "Events" } dd { (chips(&endpoint.events, usize::MAX)) } },
            }
            dt { "Filter" }
            dd { @match &endpoint.filter { Some(filter) => code { (filter) }, None => span.muted { "None" } } }
            dt { "Headers" }
            dd {
                @if endpoint.header_names.is_empty() { span.muted { "None" } }
                @else { (chips(&endpoint.header_names, usize::MAX)) }
            }
            dt { "Rate limit" }
            dd {
                @match endpoint.rate_limit_per_second {
                    Some(limit) => { (number(limit.into())) " a second" },
                    None => span.muted { "None" },
                }
            }
            @if !endpoint.metadata.is_empty() { dt { "Metadata" } dd { (metadata(&endpoint.metadata)) } }
            dt { "Replies" }
            dd {
                @match (endpoint.keep_replies, endpoint.svix.is_some()) {
                    (true, true) => "Kept for all attempts",
                    (false, false) => span.muted { "Not kept" },
                    _ => "Kept for failed attempts",
                }
            }
            @if let Some(at) = endpoint.previous_secret_expires_at {
                dt { "Old secret" } dd { "Stops signing " (relative(at, visit.now)) }
            }
            dt { "Created" } dd { (relative(endpoint.created_at, visit.now)) }
        }
    };
    card("Settings", html! {}, facts)
}

fn svix_facts(visit: &Visit, endpoint: &EndpointView, svix: &SvixDetails) -> Markup {
    html! {
        dt { "ID in Svix's API" } dd { (copyable(&svix.id, "Copy the endpoint's id in Svix's API")) }
        @if let Some(uid) = &svix.uid { dt { "UID" } dd { code { (uid) } } }
        dt { "Format" } dd { "The payload alone, with " code { "svix-" } " headers" }
        @if visit.site == Site::Dashboard && visit.caller.may_see_secrets() {
            dt { "Secret" } dd { (action(visit, &subpath(endpoint, "secret"), "Show the secret")) }
        }
        @if !svix.channels.is_empty() { dt { "Channels" } dd { (chips(&svix.channels, usize::MAX)) } }
    }
}

fn upkeep(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let rows = html! {
        ul.rows {
            @if endpoint.pending_rotation.is_none() {
                li {
                    div { strong { "Signing secret" } small { "Make a new one, and switch when you are ready." } }
                    (action(visit, &subpath(endpoint, "rotate"), "Rotate"))
                }
            }
            @if endpoint.status == Status::Active {
                li {
                    div { strong { "Example event" } small { "Try your receiver on one type." } }
                    a.button href=(subpath(endpoint, "example")) { "Choose" }
                }
                li {
                    div { strong { "Recovery" } small { "Send failed and missed events again." } }
                    a.button href=(subpath(endpoint, "recover")) { "Recover" }
                }
                li {
                    div { strong { "Replay" } small { "Send a period's events again, delivered or not." } }
                    a.button href=(subpath(endpoint, "replay")) { "Replay" }
                }
            }
            li {
                div { strong { "Deletion" } small { "Its past deliveries stay readable." } }
                a.button.risky href=(subpath(endpoint, "delete")) { "Delete" }
            }
        }
    };
    card("Manage", html! {}, rows)
}

pub fn incident_history(visit: &Visit, incidents: &[IncidentView]) -> Markup {
    let rows = html! {
        ul.rows {
            @for incident in incidents {
                li {
                    div {
                        strong { (incident.error_code.map_or("Failures", |code| explain(code, None).title)) }
                        small {
                            "Opened " (exact(incident.opened_at))
                            @if let Some(at) = incident.resolved_at { ", resolved " (relative(at, visit.now)) }
                        }
                    }
                    @match incident.status {
                        IncidentStatus::Open => (badge(Tone::Bad, "Open")),
                        IncidentStatus::Acknowledged => (badge(Tone::Warn, "Acknowledged")),
                        IncidentStatus::Resolved => (badge(Tone::Good, "Resolved")),
                    }
                }
            }
        }
    };
    html! { @if !incidents.is_empty() { (card("Latest incidents", html! {}, rows)) } }
}
