//! Messages, and what has become of them at each endpoint.

use serde_json::json;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_http::in_turn;
use watchpost_service::svix::{DestinationFilter, EndpointMessageOut, MessageEndpointOut, MessageIn, MessageOut};

use crate::call::{Answer, Call, accepted, no_content, ok};
use crate::operation::{Operation, operation};
use crate::query::MESSAGE_FILTERS;

pub fn operations() -> Vec<Operation> {
    let create = operation("POST /app/{app}/msg", "Send a message", create).with(&["with_content"]);
    let endpoints = operation("GET /app/{app}/msg/{msg}/endpoint", "List where a message went", list_endpoints);
    let of_endpoint =
        operation("GET /app/{app}/endpoint/{endpoint}/msg", "List an endpoint's messages", list_for_endpoint);
    vec![
        operation("GET /app/{app}/msg", "List messages", list).lists::<MessageOut>().with(MESSAGE_FILTERS),
        create.takes::<MessageIn>().answers::<MessageOut>(202),
        operation("GET /app/{app}/msg/{msg}", "Show a message", show)
            .with(&["with_content"])
            .answers::<MessageOut>(200),
        operation("DELETE /app/{app}/msg/{msg}/content", "Erase a message's payload", expunge),
        endpoints.lists::<MessageEndpointOut>().with(&["expanded_statuses"]),
        operation("POST /app/{app}/msg/{msg}/endpoint/{endpoint}/resend", "Resend a message", resend)
            .answers_an_object(202),
        of_endpoint.lists::<EndpointMessageOut>().with(MESSAGE_FILTERS).with(&["status", "expanded_statuses"]),
    ]
}

async fn create(call: Call) -> Answer {
    // Before a large body is parsed.
    call.caller.operator(Scope::Publish)?;
    let message = call.json_of_up_to(MAX_REQUEST_BYTES).await?;
    accepted(call.service.create_message(&call.caller, call.param("app"), &message, call.query.with_content()?).await?)
}

async fn list(call: Call) -> Answer {
    let Call { service, query, .. } = &call;
    let app = call.app().await?;
    ok(in_turn(service.list_messages(&app, &query.messages()?, &query.page_by_time()?, query.with_content()?)).await?)
}

async fn show(call: Call) -> Answer {
    ok(call.service.get_message(&call.app().await?, call.param("msg"), call.query.with_content()?).await?)
}

async fn expunge(call: Call) -> Answer {
    call.service.expunge_message(&call.caller, &call.app().await?, call.param("msg")).await?;
    no_content()
}

async fn list_endpoints(call: Call) -> Answer {
    let Call { service, query, .. } = &call;
    let app = call.app().await?;
    let expanded_statuses = query.flag("expanded_statuses", false)?;
    ok(service.list_message_endpoints(&app, call.param("msg"), &query.ordered_page()?, expanded_statuses).await?)
}

async fn resend(call: Call) -> Answer {
    call.service.resend_message(&call.app().await?, call.param("msg"), call.param("endpoint")).await?;
    accepted(json!({}))
}

async fn list_for_endpoint(call: Call) -> Answer {
    let Call { service, query, .. } = &call;
    let app = call.app().await?;
    let filter = DestinationFilter {
        messages: query.messages()?,
        status: query.status()?,
        with_content: query.with_content()?,
        expanded_statuses: query.flag("expanded_statuses", false)?,
    };
    ok(in_turn(service.list_endpoint_messages(&app, call.param("endpoint"), &filter, &query.page_by_time()?)).await?)
}
