//! Two routes of our own, with which `watchpost import svix` learns what would be refused before it changes anything.

use serde::Deserialize;
use utoipa::ToSchema;
use watchpost_service::svix::EventTypeFields;

use crate::call::{Answer, Call, no_content};
use crate::operation::{Operation, operation};

pub fn operations() -> Vec<Operation> {
    vec![
        operation("POST /import/check-url", "Refuse a URL as an endpoint would", check_url).takes::<UrlIn>(),
        operation("POST /import/check-event-type", "Check a type, and save nothing", check_event_type)
            .takes::<EventTypeFields>(),
    ]
}

#[derive(Deserialize, ToSchema)]
struct UrlIn {
    url: String,
}

async fn check_url(call: Call) -> Answer {
    call.service.check_svix_url(&call.caller, &call.json::<UrlIn>().await?.url).await?;
    no_content()
}

async fn check_event_type(call: Call) -> Answer {
    let fields: EventTypeFields = call.json().await?;
    let named = [(fields.name.clone().unwrap_or_default(), fields)];
    call.service.import_svix_event_types(&call.caller, &named, false, true).await?;
    no_content()
}
