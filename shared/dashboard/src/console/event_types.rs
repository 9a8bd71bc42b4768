//! The event types: the customers' catalogue, with the retired ones, and forms to save and retire a type.

use axum::Router;
use axum::routing::get;
use maud::html;
use serde_json::value::RawValue;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{Audience, check_name};
use watchpost_domain::matching::SubjectField;
use watchpost_service::events::{EventTypeInput, EventTypeView, MAX_SCHEMA_BYTES};
use watchpost_service::{Error, Refusal, Result, Service};

use super::EVENT_TYPES;
use crate::failure::Page;
use crate::fields::Fields;
use crate::pages::event_types::{TypeList, badges, describe, path};
use crate::ui::forms::{checkbox, field, sheet};
use crate::ui::notice::Done;
use crate::ui::parts::new_button;
use crate::visit::{Visit, done, if_found};

/// Not below the list's path, where `new` is a type's name.
const NEW: &str = "/console/new-event-type";

pub fn routes() -> Router<Service> {
    Router::new()
        .route(EVENT_TYPES.path, get(list))
        .route(NEW, get(form).post(save))
        .route("/console/event-types/{id}", get(show))
        .route("/console/event-types/{id}/edit", get(form).post(save))
        .route("/console/event-types/{id}/retire", get(confirm_retirement).post(retire))
}

async fn list(visit: Visit) -> Page {
    let list = TypeList { path: EVENT_TYPES.path, takes: &|_| true, aside: &badges, if_none: "" };
    let create = html! { @if visit.can(Scope::Admin) { (new_button("New type", NEW)) } };
    let screen = EVENT_TYPES.screen().about("What you publish. Customers see all but the retired ones.");
    visit.show(screen.actions(create), list.show(&visit).await?)
}

async fn show(visit: Visit) -> Page {
    let event_type = visit.service.get_event_type(&visit.caller, &visit.id).await?;
    let page = path(visit.site, &event_type.name);
    let actions = html! {
        @if visit.can(Scope::Admin) && !event_type.built_in {
            @if event_type.retired_at.is_some() {
                a.button href={ (page) "/edit" } { "Bring it back" }
            } @else {
                a.button href={ (page) "/edit" } { "Edit" }
                a.button.risky href={ (page) "/retire" } { "Retire" }
            }
        }
    };
    visit.show(EVENT_TYPES.titled(&event_type.name).actions(actions), describe(&visit, &event_type))
}

fn filled_in(event_type: &EventTypeView) -> Fields {
    let mut form = Fields::default();
    form.add("description", event_type.description.as_deref().unwrap_or_default());
    form.add("audience", if event_type.audience == Audience::Feed { "feed" } else { "workspace" });
    if !event_type.has_producer {
        form.add("is_planned", "on");
    }
    if let Some(schema) = &event_type.schema {
        // Indented, a large schema would be more than a field takes.
        let indented = format!("{schema:#}");
        form.add("schema", &if indented.len() <= MAX_SCHEMA_BYTES { indented } else { schema.to_string() });
    }
    form.add("examples", &Vec::from_iter(event_type.examples.iter().map(|example| example.get())).join("\n"));
    event_type.subject_fields.iter().for_each(|carried| form.add("subject_fields", &carried.to_string()));
    form
}

async fn form(mut visit: Visit) -> Page {
    visit.require(Scope::Admin)?;
    let (screen, action, back) = if visit.id.is_empty() {
        (EVENT_TYPES.titled("New event type"), NEW.to_owned(), EVENT_TYPES.path.to_owned())
    } else {
        let event_type = visit.service.get_event_type(&visit.caller, &visit.id).await?;
        if !visit.posted {
            visit.form = filled_in(&event_type);
        }
        let page = path(visit.site, &event_type.name);
        (EVENT_TYPES.titled("Edit the type").under(&event_type.name, &page), format!("{page}/edit"), page)
    };
    let audiences =
        [("workspace", "One workspace's subscriptions"), ("feed", "Every watch that matches, and the history")];
    let subject_fields = SubjectField::ALL.map(|carried| carried.to_string());
    let planned = html! { "Nothing publishes it yet" };
    let fields = html! {
        @if visit.id.is_empty() { (field(&visit, "name", "Name").example("invoice.paid").required().input("text")) }
        (field(&visit, "description", "Description").hint("For your customers.").lines(3))
        (field(&visit, "audience", "Goes to").select(&audiences.map(|(value, label)| (value.into(), label.into()))))
        (field(&visit, "subject_fields", "Every subject has")
            .choices(subject_fields.iter().map(|name| (name.as_str(), html! { code { (name) } }, ""))))
        (field(&visit, "schema", "JSON Schema").hint("Optional. An event whose data does not satisfy it is refused.").lines(12))
        (field(&visit, "examples", "Examples")
            .example(r#"{"invoice": 7, "amount": "12.50"}"#)
            .hint("Optional. Values of data as JSON, one after another. A test event sends the first.")
            .lines(6))
        (checkbox("is_planned", "on", visit.form.get("is_planned").is_some(), planned, "Customers see it, and cannot choose it."))
    };
    visit.show(screen, sheet(&visit, &action, &back, fields, html! { button.button.primary { "Save" } }))
}

fn read_form(form: &Fields) -> Result<EventTypeInput> {
    let not_json = |name, error: serde_json::Error| Error::invalid_field(name, format!("it is not JSON: {error}"));
    let examples: serde_json::Result<Vec<Box<RawValue>>> =
        serde_json::Deserializer::from_str(form.text("examples")).into_iter().collect();
    let is_feed = form.has("audience", "feed");
    let is_carried = |carried: &SubjectField| is_feed && form.has("subject_fields", &carried.to_string());
    Ok(EventTypeInput {
        audience: if is_feed { Audience::Feed } else { Audience::Workspace },
        has_producer: Some(form.get("is_planned").is_none()),
        description: form.owned("description"),
        schema: form.get("schema").map(str::parse).transpose().map_err(|error| not_json("schema", error))?,
        examples: Some(examples.map_err(|error| not_json("examples", error))?),
        subject_fields: Some(SubjectField::ALL.into_iter().filter(is_carried).collect()),
    })
}

/// The API would replace a type of that name, which nobody means by "new".
async fn unused_name(visit: &Visit) -> Result<&str> {
    let name = check_name(visit.form.text("name")).map_err(|invalid| invalid.at("name"))?;
    match if_found(visit.service.get_event_type(&visit.caller, name).await)? {
        Some(_) => Err(Error::invalid_field("name", format!("{name} exists already; edit it on its own page"))),
        None => Ok(name),
    }
}

/// The API places a fault by a pointer like `examples/0/amount`, and the form has one field for all examples.
fn name_the_example(error: Error) -> Error {
    let Error::Refused(Refusal { detail, .. }) = &error else { return error };
    let Some(pointer) = detail.field().and_then(|field| field.strip_prefix("examples/")) else { return error };
    let (position, inside) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
    let number = position.parse().map_or(1, |position: usize| position + 1);
    let place = if inside.is_empty() { String::new() } else { format!(" at {inside}") };
    Error::invalid_field("examples", format!("example {number} does not satisfy the schema{place}: {}", detail.reason))
}

async fn save(visit: Visit) -> Page {
    visit.require(Scope::Admin)?;
    let saved = async {
        let name = if visit.id.is_empty() { unused_name(&visit).await? } else { &visit.id };
        visit.service.put_event_type(&visit.caller, name, &read_form(&visit.form)?).await
    };
    match saved.await {
        Ok(saved) => done(&path(visit.site, &saved.value.name), Done::SAVED),
        Err(error) => form(visit.refused(name_the_example(error))?).await,
    }
}

async fn confirm_retirement(visit: Visit) -> Page {
    visit.require(Scope::Admin)?;
    let name = visit.service.get_event_type(&visit.caller, &visit.id).await?.name;
    let page = path(visit.site, &name);
    let warning = html! {
        p { strong { "Publishing " code { (name) } " will be refused," } " and customers can no longer choose it." }
        p { "Subscriptions and watches that name it stay as they are, and waiting deliveries are still sent." }
    };
    let submit = html! { button.button.danger { "Retire the type" } };
    let body = sheet(&visit, &format!("{page}/retire"), &page, warning, submit);
    visit.show(EVENT_TYPES.titled("Retire this type?").under(&name, &page), body)
}

async fn retire(visit: Visit) -> Page {
    visit.service.retire_event_type(&visit.caller, &visit.id).await?;
    done(&path(visit.site, &visit.id), Done::RETIRED)
}
