//! Attempts.

use axum::routing::{delete, get};
use watchpost_http::in_turn;
use watchpost_service::svix::AttemptFilter;

use crate::Routes;
use crate::call::{Answer, Call, no_content, ok};
use crate::failure::Failure;

pub fn routes() -> Routes {
    crate::routes([
        ("/app/{app}/attempt/endpoint/{endpoint}", get(list_by_endpoint)),
        ("/app/{app}/attempt/msg/{msg}", get(list_by_message)),
        ("/app/{app}/msg/{msg}/attempt/{attempt}", get(show)),
        ("/app/{app}/msg/{msg}/attempt/{attempt}/content", delete(expunge)),
        // Older libraries list a message's attempts here.
        ("/app/{app}/msg/{msg}/attempt", get(list_by_message)),
        ("/app/{app}/msg/{msg}/endpoint/{endpoint}/attempt", get(list_by_message)),
    ])
}

fn filter_of(call: &Call) -> Result<AttemptFilter, Failure> {
    let query = &call.query;
    Ok(AttemptFilter {
        messages: query.messages()?,
        status: query.status()?,
        status_code_class: query.status_code_class()?,
        endpoint: call.optional_param("endpoint").map(str::to_owned).or_else(|| query.text("endpoint_id")),
        without_content: !query.with_content()?,
        with_msg: query.flag("with_msg", false)?,
    })
}

async fn list_by_endpoint(call: Call) -> Answer {
    let app = call.app().await?;
    let page = call.query.page()?;
    ok(in_turn(call.service.list_attempts_by_endpoint(&app, call.param("endpoint"), &filter_of(&call)?, &page)).await?)
}

async fn list_by_message(call: Call) -> Answer {
    let app = call.app().await?;
    let page = call.query.page()?;
    ok(in_turn(call.service.list_attempts_by_message(&app, call.param("msg"), &filter_of(&call)?, &page)).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.service.get_attempt(&call.app().await?, call.param("msg"), call.param("attempt")).await?)
}

async fn expunge(call: Call) -> Answer {
    call.service.expunge_attempt(&call.caller, &call.app().await?, call.param("msg"), call.param("attempt")).await?;
    no_content()
}
