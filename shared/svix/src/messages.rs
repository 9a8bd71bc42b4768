//! Messages, and what has become of them at each endpoint.

use axum::routing::{delete, get, post};
use serde_json::json;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_http::in_turn;
use watchpost_service::svix::DestinationFilter;

use crate::Routes;
use crate::call::{Answer, Call, accepted, no_content, ok};

pub fn routes() -> Routes {
    crate::routes([
        ("/app/{app}/msg", get(list).post(create)),
        ("/app/{app}/msg/{msg}", get(show)),
        ("/app/{app}/msg/{msg}/content", delete(expunge)),
        ("/app/{app}/msg/{msg}/endpoint", get(list_endpoints)),
        ("/app/{app}/msg/{msg}/endpoint/{endpoint}/resend", post(resend)),
        ("/app/{app}/endpoint/{endpoint}/msg", get(list_for_endpoint)),
    ])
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
    ok(in_turn(service.list_messages(&app, &query.messages()?, &query.page()?, query.with_content()?)).await?)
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
    ok(service.list_message_endpoints(&app, call.param("msg"), &query.page()?, expanded_statuses).await?)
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
    ok(in_turn(service.list_endpoint_messages(&app, call.param("endpoint"), &filter, &query.page()?)).await?)
}
