//! Two routes of our own, with which `watchpost import svix` learns what would be refused before it changes anything.

use axum::routing::post;
use serde::Deserialize;
use watchpost_service::svix::EventTypeFields;

use crate::Routes;
use crate::call::{Answer, Call, no_content};

pub fn routes() -> Routes {
    crate::routes([("/import/check-url", post(check_url)), ("/import/check-event-type", post(check_event_type))])
}

async fn check_url(call: Call) -> Answer {
    #[derive(Deserialize)]
    struct Body {
        url: String,
    }

    call.service.check_svix_url(&call.caller, &call.json::<Body>().await?.url).await?;
    no_content()
}

async fn check_event_type(call: Call) -> Answer {
    let fields: EventTypeFields = call.json().await?;
    let named = [(fields.name.clone().unwrap_or_default(), fields)];
    call.service.import_svix_event_types(&call.caller, &named, false, true).await?;
    no_content()
}
