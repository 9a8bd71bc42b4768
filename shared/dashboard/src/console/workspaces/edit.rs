//! The form that creates a workspace, or changes it and its plan.

use maud::{Markup, html};
use serde_json::{Map, Value, json};
use watchpost_domain::access::Scope;
use watchpost_domain::metadata::Metadata;
use watchpost_service::workspaces::{NewWorkspace, PlanView, WorkspacePatch, WorkspaceView};
use watchpost_service::{Error, Result};

use super::{NEW, load, subscreen};
use crate::console::{WORKSPACES, read_day, workspace_path};
use crate::failure::Page;
use crate::fields::Fields;
use crate::ui::format::iso_date;
use crate::ui::forms::{field, sheet};
use crate::ui::notice::Done;
use crate::visit::{Visit, done};

/// Each by its name in the API, with its label.
const LIMITS: [(&str, &str); 4] = [
    ("endpoint_limit", "Endpoints"),
    ("watch_item_limit", "Watch items"),
    ("watchlist_limit", "Watchlists"),
    ("event_read_limit", "History reads a month"),
];

/// The plan's fields as the form holds them.
fn plan_as_typed(plan: &PlanView) -> Vec<(&'static str, String)> {
    let values = json!(plan);
    let limit = |(name, _)| (name, values[name].as_u64().map(|limit| limit.to_string()).unwrap_or_default());
    let mut typed = Vec::from(LIMITS.map(limit));
    typed.push(("entitlements", plan.entitlements.join(", ")));
    typed.push(("expires_at", plan.expires_at.map(iso_date).unwrap_or_default()));
    typed
}

/// The form also carries the plan that it showed, so that saving it undoes no renewal that came in meanwhile.
fn fill_in_plan(form: &mut Fields, plan: &PlanView) {
    for (name, text) in plan_as_typed(plan) {
        form.add(name, &text);
        form.add(&shown(name), &text);
    }
}

fn shown(name: &str) -> String {
    format!("shown_{name}")
}

fn plan_fields() -> impl Iterator<Item = &'static str> {
    LIMITS.iter().map(|(name, _)| *name).chain(["entitlements", "expires_at"])
}

/// Only what was edited.
fn read_plan(form: &Fields) -> Result<Map<String, Value>> {
    let read = |name| match name {
        "entitlements" => Ok(form.words(name).collect()),
        "expires_at" => Ok(json!(read_day(form, name)?)),
        _ => (form.get(name).map(str::parse::<u64>).transpose().map(|limit| json!(limit)))
            .map_err(|_| Error::invalid_field(name, "give a whole number, or leave it empty for no limit")),
    };
    let edited = plan_fields().filter(|name| form.text(name) != form.text(&shown(name)));
    edited.map(|name| Ok((name.to_owned(), read(name)?))).collect()
}

fn read_metadata(form: &Fields) -> Result<Option<Metadata>> {
    let remedy = r#"give a JSON object whose values are text, like {"crm_id": "1234"}"#;
    form.get("metadata").map(serde_json::from_str).transpose().map_err(|_| Error::invalid_field("metadata", remedy))
}

fn fields(visit: &Visit, is_new: bool) -> Markup {
    html! {
        (field(visit, "name", "Name").required().input("text"))
        @if is_new { (field(visit, "id", "ID").hint("Your own id for this customer. One is made if you leave it empty.").input("text")) }
        (field(visit, "contact_email", "Contact").hint("Where notices about failing endpoints and suspensions are mailed.").input("email"))
        div.pair { @for (name, label) in LIMITS { (field(visit, name, label).example("No limit").input("number")) } }
        (field(visit, "entitlements", "Entitlements").hint("Without webhooks:manage it cannot create or change endpoints.").input("text"))
        (field(visit, "expires_at", "Plan ends").hint("At the start of this day, by UTC. Nothing is delivered after that. Leave it empty for never.").input("date"))
        (field(visit, "metadata", "Metadata").hint("Your own notes. The customer does not see them.").example(r#"{"crm_id": "1234"}"#).lines(4))
        @for name in plan_fields().map(shown) { input type="hidden" name=(name) value=(visit.form.text(&name)); }
    }
}

pub async fn new_form(mut visit: Visit) -> Page {
    visit.require(Scope::Admin)?;
    if !visit.posted {
        fill_in_plan(&mut visit.form, &PlanView::default());
    }
    let submit = html! { button.button.primary { "Create the workspace" } };
    visit.show(WORKSPACES.titled("New workspace"), sheet(&visit, NEW, WORKSPACES.path, fields(&visit, true), submit))
}

pub async fn create(visit: Visit) -> Page {
    let form = &visit.form;
    let created = async {
        let input = NewWorkspace {
            name: form.text("name").to_owned(),
            id: form.owned("id"),
            contact_email: form.owned("contact_email"),
            metadata: read_metadata(form)?,
            plan: Some(read_plan(form)?),
        };
        visit.service.create_workspace(&visit.caller, input).await
    };
    match created.await {
        Ok(created) => done(&workspace_path(&created.value.id), Done::CREATED),
        Err(error) => new_form(visit.refused(error)?).await,
    }
}

fn fill_in(form: &mut Fields, workspace: &WorkspaceView) {
    form.add("name", &workspace.name);
    form.add("contact_email", workspace.contact_email.as_deref().unwrap_or_default());
    if !workspace.metadata.is_empty() {
        form.add("metadata", &format!("{:#}", json!(workspace.metadata)));
    }
    fill_in_plan(form, &workspace.plan);
}

pub async fn edit_form(mut visit: Visit) -> Page {
    visit.require(Scope::Admin)?;
    let workspace = load(&visit).await?;
    if !visit.posted {
        fill_in(&mut visit.form, &workspace);
    }
    let path = workspace_path(&workspace.id);
    let submit = html! { button.button.primary { "Save" } };
    let body = sheet(&visit, &format!("{path}/edit"), &path, fields(&visit, false), submit);
    visit.show(subscreen(&workspace, "Edit the workspace"), body)
}

pub async fn save(visit: Visit) -> Page {
    let form = &visit.form;
    let saved = async {
        let patch = WorkspacePatch {
            name: Some(form.text("name").to_owned()),
            contact_email: Some(form.owned("contact_email")),
            metadata: Some(read_metadata(form)?),
            plan: Some(read_plan(form)?),
        };
        visit.service.update_workspace(&visit.caller, &visit.id, &patch).await
    };
    match saved.await {
        Ok(saved) => done(&workspace_path(&saved.id), Done::SAVED),
        Err(error) => edit_form(visit.refused(error)?).await,
    }
}
