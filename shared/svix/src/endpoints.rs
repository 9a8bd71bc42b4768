//! Endpoints: an application's, and those of the operational webhooks.

use axum::http::header::USER_AGENT;
use axum::routing::{get, post};
use watchpost_service::svix::Edit;

use crate::Routes;
use crate::call::{Answer, Call, accepted, created, no_content, ok, saved};

pub fn routes() -> Routes {
    let mut routes = crate::routes([
        ("/app/{app}/endpoint/{endpoint}/stats", get(stats)),
        ("/app/{app}/endpoint/{endpoint}/send-example", post(send_example)),
    ]);
    for all in ["/app/{app}/endpoint", "/operational-webhook/endpoint"] {
        let one = get(show).put(|call| edit(call, Edit::Replace)).patch(|call| edit(call, Edit::Merge)).delete(delete);
        let headers = get(show_headers)
            .put(|call| edit_headers(call, Edit::Replace))
            .patch(|call| edit_headers(call, Edit::Merge));
        routes.extend([
            (all.to_owned(), get(list).post(create)),
            (format!("{all}/{{endpoint}}"), one),
            (format!("{all}/{{endpoint}}/secret"), get(show_secret)),
            (format!("{all}/{{endpoint}}/secret/rotate"), post(rotate_secret)),
            (format!("{all}/{{endpoint}}/headers"), headers),
        ]);
    }
    routes
}

async fn list(call: Call) -> Answer {
    ok(call.service.list_svix_endpoints(&call.app().await?, &call.query.page()?).await?)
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
