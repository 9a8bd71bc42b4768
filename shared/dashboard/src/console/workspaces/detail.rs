//! One workspace: its plan, usage, endpoints and keys.

use futures::try_join;
use maud::{Markup, html};
use watchpost_domain::access::Scope;
use watchpost_domain::ids::{EndpointKind, Mode};
use watchpost_domain::suspension::SuspensionReason;
use watchpost_service::workspaces::{Usage, WorkspaceView};

use super::{expired_badge, load, view_as_button};
use crate::console::{WORKSPACES, audit, endpoints, keys, mode_of, mode_parameter, workspace_path};
use crate::failure::Page;
use crate::fields::link;
use crate::pages::usage::meters;
use crate::ui::format::{exact, relative};
use crate::ui::notice::banner;
use crate::ui::parts::{Tone, card, chips, copyable, metadata};
use crate::visit::Visit;

pub async fn show(visit: Visit) -> Page {
    let mode = mode_of(&visit.query);
    let (workspace, customer) = try_join!(load(&visit), visit.service.acting_for(&visit.caller, &visit.id, mode))?;
    let (usage, subscriptions, watches, keys) = try_join!(
        visit.service.usage(&customer, None),
        endpoints::newest(&visit, &customer, EndpointKind::Subscription),
        endpoints::newest(&visit, &customer, EndpointKind::Watch),
        keys::newest(&visit, &workspace.id),
    )?;
    let path = workspace_path(&workspace.id);
    let body = html! {
        (suspension(&visit, &usage))
        div.columns {
            div.stack { (subscriptions) (watches) (keys) }
            (facts(&visit, &workspace))
        }
        (meters(&visit, &usage))
    };
    let buttons = html! {
        nav.switch aria-label="Mode" {
            @for (each, label) in [(Mode::Live, "Live"), (Mode::Test, "Test")] {
                a href=(link(&path, &[mode_parameter(each)])) aria-current=[(each == mode).then_some("true")] { (label) }
            }
        }
        a.button href=(link(&format!("{path}/events"), &[mode_parameter(mode)])) { "Events" }
        a.button href=(audit::of_workspace(&workspace.id)) { "Audit log" }
        (view_as_button(&visit, mode, None))
    };
    let about = html! { (copyable(&workspace.id, "Copy the workspace's id")) (expired_badge(&visit, &workspace)) };
    visit.show(WORKSPACES.titled(&workspace.name).about(about).actions(buttons), body)
}

fn suspension(visit: &Visit, usage: &Usage) -> Markup {
    let Some(current) = usage.suspensions.first().filter(|latest| latest.until.is_none()) else { return html! {} };
    let detail = html! {
        "It began " (relative(current.from, visit.now)) ", because "
        @if current.reason == SuspensionReason::PlanExpired { "the plan has expired. " }
        @else { "its watches have more items than the plan allows. " }
        "What it misses meanwhile cannot be sent later."
    };
    banner(Tone::Bad, "This workspace has a suspension", detail, html! {})
}

fn facts(visit: &Visit, workspace: &WorkspaceView) -> Markup {
    let none = html! { span.muted { "None" } };
    let plan = &workspace.plan;
    let facts = html! {
        dl.facts {
            dt { "Plan ends" } dd { @match plan.expires_at { Some(expiry) => (exact(expiry)), None => span.muted { "Never" } } }
            dt { "Entitlements" } dd { @if plan.entitlements.is_empty() { (none) } @else { (chips(&plan.entitlements, usize::MAX)) } }
            dt { "Contact" } dd { @match &workspace.contact_email { Some(address) => (address), None => (none) } }
            dt { "Metadata" } dd { @if workspace.metadata.is_empty() { (none) } @else { (metadata(&workspace.metadata)) } }
            dt { "Created" } dd { (exact(workspace.created_at)) }
        }
    };
    let edit =
        html! { @if visit.can(Scope::Admin) { a.button href={ (workspace_path(&workspace.id)) "/edit" } { "Edit" } } };
    card("Plan and details", edit, facts)
}
