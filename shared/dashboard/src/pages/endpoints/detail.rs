//! One endpoint: its state, traffic and settings.

use maud::{Markup, html};
use watchpost_domain::access::Capability::{CreateAttempts, ManageEndpoint, ManageEndpointSecret};
use watchpost_domain::endpoint::{IncidentStatus, Status};
use watchpost_service::endpoints::{EndpointView, IncidentView, SvixDetails};

use super::{ask_why, health, load, may, name, path, recovery, secret, section, subpath, trouble};
use crate::brand;
use crate::failure::Page;
use crate::pages::traffic::Traffic;
use crate::pages::{deliveries, watches};
use crate::site::Site;
use crate::ui::explain::explain;
use crate::ui::format::{exact, relative};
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
        (trouble::banners(&visit, &endpoint))
        (offer)
        (secret::pending(&visit, &endpoint))
        div.tiles { (traffic.tiles(&visit)) }
        div.columns {
            div.stack {
                (traffic.chart(&visit, &path(&endpoint.id)))
                (card(
                    t!("endpoints-latest-deliveries"),
                    html! { a href=(deliveries::of_endpoint(&endpoint.id)) { (t!("endpoints-view-all")) } },
                    deliveries::brief_table(&visit, &traffic.latest, None),
                ))
                (incident_history(&visit, &incidents))
            }
            div.stack {
                (settings(&visit, &endpoint))
                (ask_why(&endpoint.id))
                (upkeep(&visit, &endpoint))
            }
        }
    };
    let screen =
        section(&endpoint).titled(name(&endpoint)).about(html! { (health(&endpoint)) code { (endpoint.url) } });
    visit.show(screen.actions(buttons(&visit, &endpoint)).live_if(traffic.is_fresh(&visit)), body)
}

fn buttons(visit: &Visit, endpoint: &EndpointView) -> Markup {
    html! {
        @if endpoint.status == Status::Active && may(visit, endpoint, CreateAttempts) {
            (action(visit, &subpath(endpoint, "test"), html! { (Icon::SEND) (t!("endpoints-send-test")) }))
        }
        @if may(visit, endpoint, ManageEndpoint) {
            @if endpoint.enabled {
                (action(visit, &subpath(endpoint, "pause"), html! { (Icon::PAUSE) (t!("endpoints-pause")) }))
            }
            a.button href=(subpath(endpoint, "edit")) { (t!("endpoints-edit")) }
        }
    }
}

pub fn settings(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let facts = html! {
        dl.facts {
            dt { (t!("endpoints-id")) } dd { (copyable(&endpoint.id, t!("endpoints-copy-id"))) }
            @if let Some(svix) = &endpoint.svix { (svix_facts(visit, endpoint, svix)) }
            @match &endpoint.watch_id {
                Some(watch) => {
                    dt { (t!("endpoints-watch")) }
                    dd { a href=[(visit.site == Site::Dashboard).then(|| watches::path(watch))] { code { (watch) } } }
                },
                None => { dt { (t!("endpoints-events")) } dd { (chips(&endpoint.events, usize::MAX)) } },
            }
            dt { (t!("endpoints-filter")) }
            dd {
                @match &endpoint.filter {
                    Some(filter) => code { (filter) },
                    None => span.muted { (t!("endpoints-none")) },
                }
            }
            dt { (t!("endpoints-headers")) }
            dd {
                @if endpoint.header_names.is_empty() { span.muted { (t!("endpoints-none")) } }
                @else { (chips(&endpoint.header_names, usize::MAX)) }
            }
            dt { (t!("endpoints-rate-limit")) }
            dd {
                @match endpoint.rate_limit_per_second {
                    Some(limit) => (t!("endpoints-per-second", count = limit)),
                    None => span.muted { (t!("endpoints-none")) },
                }
            }
            @if !endpoint.metadata.is_empty() {
                dt { (t!("endpoints-metadata")) } dd { (metadata(&endpoint.metadata)) }
            }
            dt { (t!("endpoints-replies")) }
            dd {
                @match (endpoint.keep_replies, endpoint.svix.is_some()) {
                    (true, true) => (t!("endpoints-replies-all")),
                    (false, false) => span.muted { (t!("endpoints-replies-none")) },
                    _ => (t!("endpoints-replies-failed")),
                }
            }
            @if let Some(at) = endpoint.previous_secret_expires_at {
                dt { (t!("endpoints-old-secret")) }
                dd { (t_html!("endpoints-stops-signing", when = relative(at, visit.now))) }
            }
            dt { (t!("endpoints-created")) } dd { (relative(endpoint.created_at, visit.now)) }
        }
    };
    card(t!("endpoints-settings"), html! {}, facts)
}

fn svix_facts(visit: &Visit, endpoint: &EndpointView, svix: &SvixDetails) -> Markup {
    let (id_label, copy_label) = if brand::is_the_operators() {
        (t!("endpoints-api-id"), t!("endpoints-copy-api-id"))
    } else {
        (t!("endpoints-svix-id"), t!("endpoints-copy-svix-id"))
    };
    html! {
        dt { (id_label) } dd { (copyable(&svix.id, copy_label)) }
        @if let Some(uid) = &svix.uid { dt { (t!("endpoints-uid")) } dd { code { (uid) } } }
        dt { (t!("endpoints-format")) }
        dd { (t_html!("endpoints-format-bare", prefix = html! { code { "svix-" } })) }
        @if visit.site == Site::Dashboard && visit.caller.may_see_secrets() {
            dt { (t!("endpoints-secret")) }
            dd { (action(visit, &subpath(endpoint, "secret"), t!("endpoints-show-secret"))) }
        }
        @if !svix.channels.is_empty() { dt { (t!("endpoints-channels")) } dd { (chips(&svix.channels, usize::MAX)) } }
    }
}

fn upkeep(visit: &Visit, endpoint: &EndpointView) -> Markup {
    let may_rotate = endpoint.pending_rotation.is_none() && may(visit, endpoint, ManageEndpointSecret);
    let may_send = endpoint.status == Status::Active && may(visit, endpoint, CreateAttempts);
    let may_delete = may(visit, endpoint, ManageEndpoint);
    let rows = html! {
        ul.rows {
            @if may_rotate {
                li {
                    div { strong { (t!("endpoints-signing-secret")) } small { (t!("endpoints-rotate-about")) } }
                    (action(visit, &subpath(endpoint, "rotate"), t!("endpoints-rotate")))
                }
            }
            @if may_send {
                li {
                    div { strong { (t!("endpoints-example")) } small { (t!("endpoints-example-about")) } }
                    a.button href=(subpath(endpoint, "example")) { (t!("endpoints-choose")) }
                }
                li {
                    div { strong { (t!("endpoints-recovery")) } small { (t!("endpoints-recovery-about")) } }
                    a.button href=(subpath(endpoint, "recover")) { (t!("endpoints-recover")) }
                }
                li {
                    div { strong { (t!("endpoints-replay")) } small { (t!("endpoints-replay-about")) } }
                    a.button href=(subpath(endpoint, "replay")) { (t!("endpoints-replay-button")) }
                }
            }
            @if may_delete {
                li {
                    div { strong { (t!("endpoints-deletion")) } small { (t!("endpoints-deletion-about")) } }
                    a.button.risky href=(subpath(endpoint, "delete")) { (t!("endpoints-delete")) }
                }
            }
        }
    };
    html! { @if may_rotate || may_send || may_delete { (card(t!("endpoints-manage"), html! {}, rows)) } }
}

pub fn incident_history(visit: &Visit, incidents: &[IncidentView]) -> Markup {
    let rows = html! {
        ul.rows {
            @for incident in incidents {
                li {
                    div {
                        strong {
                            @match incident.error_code {
                                Some(code) => (explain(code, None).title),
                                None => (t!("endpoints-failures")),
                            }
                        }
                        small { (incident_period(visit, incident)) }
                    }
                    @match incident.status {
                        IncidentStatus::Open => (badge(Tone::Bad, t!("endpoints-open"))),
                        IncidentStatus::Acknowledged => (badge(Tone::Warn, t!("endpoints-acknowledged"))),
                        IncidentStatus::Resolved => (badge(Tone::Good, t!("endpoints-resolved"))),
                    }
                }
            }
        }
    };
    html! { @if !incidents.is_empty() { (card(t!("endpoints-latest-incidents"), html! {}, rows)) } }
}

fn incident_period(visit: &Visit, incident: &IncidentView) -> Markup {
    let opened = exact(incident.opened_at);
    match incident.resolved_at {
        Some(at) => t_html!("endpoints-opened-resolved", opened = opened, resolved = relative(at, visit.now)),
        None => t_html!("endpoints-opened", opened = opened),
    }
}
