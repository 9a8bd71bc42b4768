//! Endpoints: an application's, and those of the operational webhooks.

use axum::http::header::USER_AGENT;
use watchpost_service::svix::{
    Edit, EndpointFields, EndpointOut, EndpointStats, ExampleIn, HeadersIn, HeadersOut, MessageOut, RotationIn,
    SecretOut,
};

use crate::call::{Answer, Call, accepted, created, no_content, ok, saved};
use crate::operation::{Operation, operation};

pub fn operations() -> Vec<Operation> {
    let stats = operation("GET /app/{app}/endpoint/{endpoint}/stats", "Count an endpoint's deliveries", stats);
    let example = operation("POST /app/{app}/endpoint/{endpoint}/send-example", "Send a type's example", send_example);
    let mut all = vec![
        stats.with(&["since", "until"]).answers::<EndpointStats>(200),
        example.takes::<ExampleIn>().answers::<MessageOut>(202),
    ];
    for root in ["/app/{app}/endpoint", "/operational-webhook/endpoint"] {
        all.extend(operations_on_endpoints().map(|it| Operation { path: format!("{root}{}", it.path), ..it }));
    }
    all
}

fn operations_on_endpoints() -> [Operation; 11] {
    let saves = |it: Operation, status| it.takes::<EndpointFields>().answers::<EndpointOut>(status);
    let [replace_headers, merge_headers] =
        [Edit::Replace, Edit::Merge].map(|edit| move |call| edit_headers(call, edit));
    [
        operation("GET ", "List endpoints", list).lists::<EndpointOut>().with(&["order"]),
        saves(operation("POST ", "Create an endpoint", create), 201),
        operation("GET /{endpoint}", "Show an endpoint", show).answers::<EndpointOut>(200),
        saves(operation("PUT /{endpoint}", "Replace or create an endpoint", |call| edit(call, Edit::Replace)), 200),
        saves(operation("PATCH /{endpoint}", "Change an endpoint", |call| edit(call, Edit::Merge)), 200),
        operation("DELETE /{endpoint}", "Delete an endpoint", delete),
        operation("GET /{endpoint}/secret", "Show an endpoint's secret", show_secret).answers::<SecretOut>(200),
        operation("POST /{endpoint}/secret/rotate", "Replace an endpoint's secret", rotate_secret)
            .takes::<RotationIn>(),
        operation("GET /{endpoint}/headers", "Show an endpoint's headers", show_headers).answers::<HeadersOut>(200),
        operation("PUT /{endpoint}/headers", "Replace an endpoint's headers", replace_headers).takes::<HeadersIn>(),
        operation("PATCH /{endpoint}/headers", "Change an endpoint's headers", merge_headers).takes::<HeadersIn>(),
    ]
}

async fn list(call: Call) -> Answer {
    ok(call.service.list_svix_endpoints(&call.app().await?, &call.query.ordered_page()?).await?)
}

async fn create(call: Call) -> Answer {
    created(call.service.create_svix_endpoint(&call.app().await?, &call.json().await?).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.service.get_svix_endpoint(&call.app().await?, call.param("endpoint")).await?)
}

async fn edit(call: Call, edit: Edit) -> Answer {
    let app = call.app().await?;
    saved(call.service.edit_svix_endpoint(&app, call.param("endpoint"), &call.json().await?, edit).await?)
}

async fn delete(call: Call) -> Answer {
    call.service.delete_svix_endpoint(&call.app().await?, call.param("endpoint")).await?;
    no_content()
}

async fn show_secret(call: Call) -> Answer {
    ok(call.service.get_svix_secret(&call.app().await?, call.param("endpoint")).await?)
}

async fn rotate_secret(call: Call) -> Answer {
    let app = call.app().await?;
    match call.service.rotate_svix_secret(&app, call.param("endpoint"), &call.json().await?).await? {
        Some(secret) if library_version(&call).is_some_and(|major| major >= 2) => ok(secret),
        _ => no_content(),
    }
}

/// The major one. No answer to a rotation suits them all: the first demands 204, and the second reads a body.
fn library_version(call: &Call) -> Option<u32> {
    let agent = call.headers.get(USER_AGENT)?.to_str().ok()?;
    agent.split_once("svix-libs/")?.1.split('.').next()?.parse().ok()
}

async fn show_headers(call: Call) -> Answer {
    ok(call.service.get_svix_headers(&call.app().await?, call.param("endpoint")).await?)
}

async fn edit_headers(call: Call, edit: Edit) -> Answer {
    call.service.edit_svix_headers(&call.app().await?, call.param("endpoint"), &call.json().await?, edit).await?;
    no_content()
}

async fn stats(call: Call) -> Answer {
    let app = call.app().await?;
    let since = call.query.time("since")?;
    ok(call.service.endpoint_stats(&app, call.param("endpoint"), since, call.query.time("until")?).await?)
}

async fn send_example(call: Call) -> Answer {
    let app = call.app().await?;
    accepted(call.service.send_example(&call.caller, &app, call.param("endpoint"), &call.json().await?).await?)
}
