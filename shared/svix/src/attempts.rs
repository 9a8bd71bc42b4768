//! Attempts.

use watchpost_http::in_turn;
use watchpost_service::svix::{AttemptFilter, AttemptOut};

use crate::call::{Answer, Call, no_content, ok};
use crate::failure::Failure;
use crate::operation::{Operation, operation};
use crate::query::MESSAGE_FILTERS;

pub fn operations() -> Vec<Operation> {
    let listing = |it: Operation| {
        it.lists::<AttemptOut>().with(MESSAGE_FILTERS).with(&["status", "status_code_class", "with_msg"])
    };
    let by_message = |request, summary| listing(operation(request, summary, list_by_message).with(&["endpoint_id"]));
    vec![
        listing(operation(
            "GET /app/{app}/attempt/endpoint/{endpoint}",
            "List an endpoint's attempts",
            list_by_endpoint,
        )),
        by_message("GET /app/{app}/attempt/msg/{msg}", "List a message's attempts"),
        by_message("GET /app/{app}/msg/{msg}/attempt", "List a message's attempts, as older libraries do"),
        by_message("GET /app/{app}/msg/{msg}/endpoint/{endpoint}/attempt", "List a message's attempts at one endpoint"),
        operation("GET /app/{app}/msg/{msg}/attempt/{attempt}", "Show an attempt", show).answers::<AttemptOut>(200),
        operation("DELETE /app/{app}/msg/{msg}/attempt/{attempt}/content", "Erase an attempt's reply", expunge),
    ]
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
    let page = call.query.page_by_time()?;
    ok(in_turn(call.service.list_attempts_by_endpoint(&app, call.param("endpoint"), &filter_of(&call)?, &page)).await?)
}

async fn list_by_message(call: Call) -> Answer {
    let app = call.app().await?;
    let page = call.query.page_by_time()?;
    ok(in_turn(call.service.list_attempts_by_message(&app, call.param("msg"), &filter_of(&call)?, &page)).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.service.get_attempt(&call.app().await?, call.param("msg"), call.param("attempt")).await?)
}

async fn expunge(call: Call) -> Answer {
    call.service.expunge_attempt(&call.caller, &call.app().await?, call.param("msg"), call.param("attempt")).await?;
    no_content()
}
